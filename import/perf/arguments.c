#include "import/perf/arguments.h"

#include "import/perf/syntax.h"

/* Beyond this a double, and so much that reads JSON, loses digits. */
#define MAX_JSON_DIGITS 15

bool perf_is_tracepoint(struct text event)
{
    struct text group;
    return perf_take_until(&event, TEXT(":"), &group) && !memchr(group.data, '/', group.length) &&
           event.length && !perf_consists_of(event, "ukhpPGHSDIWebRX");
}

void perf_add_metric_name(struct buffer *name, struct text event)
{
    /* A hybrid processor has a unit for each kind of core, and they count the same things. */
    const bool is_of_cores = text_starts_with(event, "cpu/") || text_starts_with(event, "cpu_") ||
                             text_starts_with(event, "armv") || text_starts_with(event, "apple_");
    struct text modifiers = event, unit, counter;
    if (!is_of_cores || !perf_take_until(&modifiers, TEXT("/"), &unit) ||
        !perf_take_until(&modifiers, TEXT("/"), &counter)) {
        buffer_add(name, event);
        return;
    }
    buffer_add(name, counter);
    if (modifiers.length && modifiers.data[0] != ':')
        buffer_add_char(name, ':');
    buffer_add(name, modifiers);
}

enum unit perf_unit_of_period(struct text metric)
{
    /* Settings or modifiers may follow: "cpu-clock/freq=99/", "cycles:u". */
    struct text counter = {metric.data, 0};
    while (counter.length < metric.length && !strchr("/:,", metric.data[counter.length]))
        counter.length++;
    if (text_is(counter, "cpu-clock") || text_is(counter, "task-clock"))
        return UNIT_NS;
    return text_is(counter, "cycles") || text_ends_with(counter, "-cycles") ? UNIT_CYCLES
                                                                            : UNIT_EVENTS;
}

/* Takes "NAME:ID" apart at its last colon, since names have them too: "kworker/0:1:42". */
static bool split_name(struct text text, struct text *name, struct text *id)
{
    size_t start = text.length;
    while (start && text.data[start - 1] != ':')
        start--;
    *name = (struct text){text.data, start ? start - 1 : 0};
    *id = text_skip(text, start);
    return start > 0;
}

/* Takes "NAME:TID [PRIORITY]" off `*rest`. A bracket in a name follows no such number. */
static bool take_short_task(struct text *rest, struct perf_task *task)
{
    const char *const start = rest->data;
    struct text part, id;
    uint64_t number;
    while (perf_take_until(rest, TEXT(" ["), &part)) {
        if (!split_name(part, &task->name, &id) || !text_to_uint(id, &number))
            continue;
        task->name = (struct text){start, (size_t)(id.data - 1 - start)};
        task->tid = perf_leading_id(id);
        task->prio = perf_leading_id(*rest);
        return task->tid != NO_TID && perf_take_until(rest, TEXT("]"), &part);
    }
    return false;
}

static bool take_task(struct text *rest, struct text name_key, struct text id_key,
                      struct perf_task *task)
{
    if (rest->length < name_key.length || memcmp(rest->data, name_key.data, name_key.length) != 0)
        return take_short_task(rest, task);
    *rest = text_skip(*rest, name_key.length);
    if (!perf_take_until(rest, id_key, &task->name))
        return false;
    task->tid = perf_leading_id(*rest);
    struct text after = *rest, skipped;
    task->prio =
        perf_take_until(&after, TEXT("prio="), &skipped) ? perf_leading_id(after) : NO_PRIO;
    return task->tid != NO_TID;
}

bool perf_read_switch(struct text arguments, struct perf_switch *change)
{
    struct text state, skipped;
    if (!take_task(&arguments, TEXT("prev_comm="), TEXT(" prev_pid="), &change->previous) ||
        !perf_take_until(&arguments, TEXT(" ==> "), &state))
        return false;
    perf_take_until(&state, TEXT("prev_state="), &skipped);
    state = text_trim(state);
    if (!state.length)
        return false;
    change->state_letter = state.data[0];
    return take_task(&arguments, TEXT("next_comm="), TEXT(" next_pid="), &change->next);
}

bool perf_read_wake(struct text arguments, struct perf_task *woken)
{
    return take_task(&arguments, TEXT("comm="), TEXT(" pid="), woken);
}

static bool read_ids(struct text text, struct text separator, struct perf_task *task)
{
    struct text pid;
    if (!perf_take_until(&text, separator, &pid))
        return false;
    task->pid = perf_leading_id(pid);
    task->tid = perf_leading_id(text);
    return task->tid != NO_TID;
}

bool perf_read_comm(struct text arguments, struct perf_task *task)
{
    struct text skipped, ids;
    return perf_take_until(&arguments, TEXT(": "), &skipped) &&
           split_name(arguments, &task->name, &ids) && read_ids(ids, TEXT("/"), task);
}

bool perf_read_fork_or_exit(struct text arguments, struct perf_task *task)
{
    return text_starts_with(arguments, "(") && read_ids(text_skip(arguments, 1), TEXT(":"), task);
}

/* ---- Fields ---- */

static bool is_key_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/* The key that starts the text, or an empty one. */
static struct text key_of(struct text text, char sign)
{
    size_t length = 0;
    while (length < text.length && is_key_letter(text.data[length]))
        length++;
    return (struct text){text.data, length < text.length && text.data[length] == sign ? length : 0};
}

static void add_value(struct buffer *json, struct text value)
{
    value = text_trim(value);
    value.length -= value.length && value.data[value.length - 1] == ',';
    const bool is_negative = value.length && value.data[0] == '-';
    uint64_t number;
    if (value.length <= MAX_JSON_DIGITS && text_to_uint(text_skip(value, is_negative), &number))
        buffer_add_int(json, is_negative ? -(int64_t)number : (int64_t)number);
    else
        buffer_add_json_string(json, value);
}

void perf_add_fields(struct buffer *json, struct text arguments)
{
    const char sign = key_of(arguments, '=').length ? '=' : ':';
    struct text key = key_of(arguments, sign);
    for (char opening = '{'; key.length; opening = ',') {
        buffer_add_char(json, opening);
        buffer_add_char(json, '"');
        buffer_add(json, key);
        buffer_add(json, TEXT("\":"));
        const struct text value = arguments = text_skip(arguments, key.length + 1);
        struct text skipped;
        key = NO_TEXT;
        while (!key.length && perf_take_until(&arguments, TEXT(" "), &skipped))
            key = key_of(arguments, sign);
        add_value(json,
                  (struct text){value.data, value.length - (key.length ? arguments.length : 0)});
        if (!key.length)
            buffer_add_char(json, '}');
    }
}
