#include "import/perf/events.h"

#include "core/base/arith.h"
#include "import/perf/arguments.h"

enum meaning {
    MEANS_COUNTER,
    MEANS_TRACEPOINT,
    MEANS_SWITCH,
    MEANS_WAKE,
    MEANS_EXITING,
    MEANS_SWITCH_RECORD,
    MEANS_WIDE_SWITCH_RECORD,
    MEANS_COMM_RECORD,
    MEANS_FORK_RECORD,
    MEANS_EXIT_RECORD,
    MEANS_LOST_RECORD,
    MEANS_OTHER_RECORD,
};

struct event_type {
    enum meaning meaning;
    string_id name;
    metric_id metrics[2]; /* of a counter, without a period and with one; 0 until it is needed */
    int64_t earliest_ns;  /* of its samples, on perf's clock */
    int64_t copy_count;
};

/* One event, with all that has been looked up for it. */
struct perf_event {
    const struct perf_heading *heading;
    struct event_type *type;
    enum meaning meaning;
    struct task *task;
    struct perf_stack stack;
    struct text arguments;
};

static struct interval_kind make_kind(struct writer *writer, const char *name, const char *title,
                                      enum placement placement)
{
    const string_id name_id = writer_name(writer, text_of(name));
    return (struct interval_kind){name_id, writer_name(writer, text_of(title)), placement};
}

void perf_events_init(struct perf_events *events, struct writer *writer)
{
    *events = (struct perf_events){.writer = writer, .target_pid = NO_PID};
    tasks_init(&events->tasks, writer);
    events->point = make_kind(writer, "perf-event", "Events", PLACE_IN_THREAD);
    events->lifecycle = make_kind(writer, "lifecycle", "Processes and threads", PLACE_GENERIC);
    events->gap = make_kind(writer, "lost-events", "Lost events", PLACE_HANGS);
}

void perf_events_clear(struct perf_events *events)
{
    tasks_clear(&events->tasks);
    interner_clear(&events->names);
    map_clear(&events->described_counts);
    ARRAY_CLEAR(&events->types);
    buffer_clear(&events->json);
}

/* ---- Types of event ---- */

static enum meaning meaning_of(struct text name)
{
    static const struct {
        const char *name;
        enum meaning meaning;
    } known[] = {
        {"sched_switch", MEANS_SWITCH},
        {"sched_waking", MEANS_WAKE},
        {"sched_wakeup", MEANS_WAKE},
        {"sched_wakeup_new", MEANS_WAKE},
        {"sched_process_exit", MEANS_EXITING},
        {"PERF_RECORD_SWITCH", MEANS_SWITCH_RECORD},
        {"PERF_RECORD_SWITCH_CPU_WIDE", MEANS_WIDE_SWITCH_RECORD},
        {"PERF_RECORD_COMM", MEANS_COMM_RECORD},
        {"PERF_RECORD_FORK", MEANS_FORK_RECORD},
        {"PERF_RECORD_EXIT", MEANS_EXIT_RECORD},
        {"PERF_RECORD_LOST", MEANS_LOST_RECORD},
    };
    struct text bare = text_starts_with(name, "sched:") ? text_skip(name, strlen("sched:")) : name;
    perf_take_until(&(struct text){bare.data, bare.length}, TEXT("/"), &bare);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_is(bare, known[i].name))
            return known[i].meaning;
    if (perf_is_record(name))
        return MEANS_OTHER_RECORD;
    return perf_is_tracepoint(name) ? MEANS_TRACEPOINT : MEANS_COUNTER;
}

static struct event_type *type_of(struct perf_events *events, struct text name)
{
    bool is_new;
    const uint32_t number = interner_add(&events->names, name, &is_new);
    if (is_new) {
        const string_id id = writer_name(events->writer, name);
        ARRAY_PUSH(&events->types, (struct event_type){meaning_of(name), id, .copy_count = 1});
    }
    return &events->types.items[number - 1];
}

/* ---- Samples and points ---- */

/* The counter that fired first is the default metric, in whatever order the parts of a recording
 * come. Those of a group fire together, and perf prints its leader first. */
static metric_id metric_of(struct perf_events *events, const struct perf_event *event)
{
    const struct perf_heading *heading = event->heading;
    struct event_type *type = event->type;
    const bool has_period = heading->period != NO_PERIOD;
    if (type->metrics[has_period] && heading->clock_ns >= type->earliest_ns)
        return type->metrics[has_period];
    if (!events->has_samples)
        writer_set_property(events->writer, "Sampled event", heading->event);
    events->has_samples = true;

    struct buffer name = {0};
    perf_add_metric_name(&name, heading->event);
    const enum unit unit = has_period ? perf_unit_of_period(buffer_text(&name)) : UNIT_SAMPLES;
    if (!name.length)
        buffer_add_string(&name, unit_name(unit));
    const int64_t rank = -saturating_add(heading->clock_ns, type - events->types.items);
    type->earliest_ns = heading->clock_ns;
    type->metrics[has_period] =
        writer_metric(events->writer, &(struct metric){buffer_text(&name), unit, rank});
    buffer_clear(&name);
    return type->metrics[has_period];
}

static void add_sample(struct perf_events *events, const struct perf_event *event)
{
    const struct perf_heading *heading = event->heading;
    const struct sample sample = {
        .time_ns = heading->clock_ns == NO_TIME ? NO_TIME : events->tasks.now_ns,
        .owner = task_owner(event->task),
        .cpu = heading->cpu,
        .state = heading->tid == IDLE_TID ? STATE_IDLE : STATE_RUNNING,
        .weight = heading->period != NO_PERIOD ? heading->period / event->type->copy_count : 1,
        .stack = event->stack.id,
        .metric = metric_of(events, event),
    };
    writer_add_sample(events->writer, &sample);
}

static struct interval point_now(const struct perf_events *events, const struct task *task)
{
    return (struct interval){.start_ns = events->tasks.now_ns,
                             .duration_ns = NO_DURATION,
                             .owner = task_owner(task),
                             .cpu = events->tasks.cpu};
}

static string_id write_fields(struct perf_events *events, const struct perf_event *event)
{
    struct buffer *json = &events->json;
    buffer_truncate(json, 0);
    perf_add_fields(json, event->arguments);
    return json->length ? writer_text(events->writer, buffer_text(json)) : 0;
}

static void add_point(struct perf_events *events, const struct perf_event *event)
{
    struct interval point = point_now(events, event->task);
    point.name = event->type->name;
    point.stack = event->stack.id;
    if (event->arguments.length) {
        point.detail = writer_text(events->writer, event->arguments);
        struct recent_fields *recent = &events->recent[point.detail % COUNT_OF(events->recent)];
        if (recent->arguments != point.detail)
            *recent = (struct recent_fields){point.detail, write_fields(events, event)};
        point.fields = recent->fields;
    }
    writer_add_interval(events->writer, &events->point, &point);
}

/* ---- The scheduler ---- */

static string_id wait_reason(struct perf_events *events, const struct perf_event *event,
                             char letter)
{
    if (event->stack.system_call)
        return event->stack.system_call;
    return letter == 'D' ? writer_name(events->writer, TEXT("uninterruptible sleep")) : 0;
}

/* `rival` may be NULL. */
static string_id scheduling_fields(struct perf_events *events, int64_t prio,
                                   const struct task *rival, int64_t rival_prio)
{
    if (prio == NO_PRIO)
        return 0;
    struct buffer *json = &events->json;
    buffer_set(json, TEXT("{\"prio\":"));
    buffer_add_int(json, prio);
    if (rival && rival->tid != IDLE_TID) {
        buffer_add_string(json, ",\"preempted-by-thread\":");
        buffer_add_int(json, rival->tid);
        if (rival_prio != NO_PRIO) {
            buffer_add_string(json, ",\"preempted-by-prio\":");
            buffer_add_int(json, rival_prio);
        }
    }
    buffer_add_char(json, '}');
    return writer_name(events->writer, buffer_text(json));
}

static bool add_switch(struct perf_events *events, const struct perf_event *event)
{
    struct tasks *tasks = &events->tasks;
    struct perf_switch change;
    if (!perf_read_switch(event->arguments, &change))
        return false;
    /* In a container the arguments have the host's ids. But a lone id in the heading can also
     * differ because it is the process's, and a task that has exited has none. */
    struct task *previous = event->task;
    if (previous && previous->tid != IDLE_TID &&
        (event->heading->pid != NO_PID || tasks->has_switch_records))
        tasks_alias(tasks, previous, change.previous.tid);
    else if (!previous || previous->tid != change.previous.tid)
        previous =
            tasks_meet(tasks, NO_PID, tasks_mention(tasks, change.previous.tid, NO_TEXT)->tid,
                       change.previous.name);

    const char letter = change.state_letter;
    const enum state state = letter == 'R'                                     ? STATE_PREEMPTED
                             : letter == 'X' || letter == 'Z' || letter == 'x' ? STATE_TERMINATED
                                                                               : STATE_BLOCKED;
    struct task *next = tasks_mention(tasks, change.next.tid, change.next.name);
    const string_id own_fields = scheduling_fields(events, change.previous.prio, NULL, NO_PRIO);
    tasks_describe(previous, STATE_RUNNING, own_fields);
    tasks_switch_out(tasks, previous, state,
                     state == STATE_BLOCKED ? wait_reason(events, event, letter) : 0,
                     event->stack.id);
    tasks_describe(previous, state,
                   state == STATE_PREEMPTED
                       ? scheduling_fields(events, change.previous.prio, next, change.next.prio)
                       : own_fields);
    tasks_switch_in(tasks, next);
    return true;
}

static bool add_wake(struct perf_events *events, const struct perf_event *event)
{
    struct perf_task woken;
    if (!perf_read_wake(event->arguments, &woken))
        return false;
    const enum wake_source source = event->stack.is_in_interrupt ? WAKE_BY_INTERRUPT
                                    : event->stack.names_kernel  ? WAKE_BY_TASK
                                                                 : WAKE_UNSURE;
    tasks_wake(&events->tasks, tasks_mention(&events->tasks, woken.tid, woken.name), event->task,
               source);
    if (source == WAKE_UNSURE && task_owner(event->task) && event->task->tid != IDLE_TID)
        writer_report(events->writer, SEVERITY_NOTE, WARNING_WAKER_UNSURE, 1,
                      "wake-ups have no kernel stack, so an interrupt can be taken for the thread "
                      "that it interrupted; record with -g, and print with -F +ip,+sym,+dso");
    add_point(events, event);
    return true;
}

/* "IN", "OUT" or "OUT preempt". The other task, if one is named, has a record of its own. */
static bool add_switch_record(struct perf_events *events, const struct perf_event *event)
{
    struct tasks *tasks = &events->tasks;
    struct text rest = event->arguments;
    const struct text direction = take_word(&rest);
    tasks->has_switch_records = true;
    tasks->is_partial = event->meaning == MEANS_SWITCH_RECORD;
    if (text_is(direction, "IN")) {
        tasks_switch_in(tasks, event->task);
        return true;
    }
    if (!text_is(direction, "OUT"))
        return false;
    struct task *task = event->task ? event->task : tasks_current(tasks);
    if (event->task || (task && task->is_exiting))
        tasks_switch_out(tasks, task,
                         text_is(take_word(&rest), "preempt") ? STATE_PREEMPTED
                         : task->is_exiting                   ? STATE_TERMINATED
                                                              : STATE_BLOCKED,
                         0, 0);
    return true;
}

/* ---- Side-band records ---- */

static void add_lifecycle(struct perf_events *events, const struct perf_event *event,
                          const struct task *task, const char *name)
{
    events->tasks.has_task_records = true;
    if (perf_is_backdated(event->heading))
        return;
    struct interval point = point_now(events, task);
    point.name = writer_name(events->writer, text_of(name));
    point.detail = writer_text(events->writer, buffer_text(&task->name));
    writer_add_interval(events->writer, &events->lifecycle, &point);
}

/* The command that perf starts is called perf-exec until it is executed. */
static bool add_comm(struct perf_events *events, const struct perf_event *event)
{
    struct perf_task named;
    if (!perf_read_comm(event->arguments, &named))
        return false;
    struct task *task = tasks_meet(&events->tasks, named.pid, named.tid, named.name);
    const bool is_exec = text_starts_with(event->arguments, "exec");
    if (text_is(named.name, "perf-exec") && events->target_pid == NO_PID) {
        events->target_pid = named.pid;
        writer_set_target(events->writer, named.pid);
    } else if (is_exec && named.pid == events->target_pid) {
        writer_name_target(events->writer, named.name);
    }
    if (!perf_is_backdated(event->heading))
        tasks_see_running(&events->tasks, event->task);
    add_lifecycle(events, event, task, is_exec ? "exec" : "thread named");
    return true;
}

static bool add_fork_or_exit(struct perf_events *events, const struct perf_event *event)
{
    struct perf_task subject;
    if (!perf_read_fork_or_exit(event->arguments, &subject))
        return false;
    const bool is_fork = event->meaning == MEANS_FORK_RECORD;
    const bool is_process = subject.pid == subject.tid;
    struct task *task = tasks_meet(&events->tasks, subject.pid, subject.tid,
                                   is_fork ? event->heading->comm : NO_TEXT);
    if (is_fork) {
        /* The work of a shell or of make is done by others, so the busiest should lead. */
        if (is_process && event->task && event->task->pid == events->target_pid)
            writer_set_target(events->writer, NO_PID);
        add_lifecycle(events, event, task, is_process ? "fork" : "thread created");
    } else {
        tasks_see_running(&events->tasks, task);
        tasks_exit(&events->tasks, task);
        add_lifecycle(events, event, task, is_process ? "exit" : "thread ended");
    }
    return true;
}

/* "lost 123" */
static void add_loss(struct perf_events *events, const struct perf_event *event)
{
    const int64_t count = perf_leading_id(text_skip(event->arguments, strlen("lost ")));
    struct interval gap = point_now(events, NULL);
    gap.start_ns = tasks_break(&events->tasks);
    if (gap.start_ns < events->tasks.now_ns)
        gap.duration_ns = events->tasks.now_ns - gap.start_ns;
    gap.name = events->gap.title;
    gap.detail = writer_text(events->writer, event->arguments);
    gap.tint = TINT_RED;
    writer_add_interval(events->writer, &events->gap, &gap);
    writer_report(events->writer, SEVERITY_LOSS, "perf-events-lost", MAX(count, 1),
                  "the kernel dropped events, first at %s; record with a larger buffer (-m) or a "
                  "lower rate (-F)",
                  format_time(gap.start_ns, NS_PER_US).text);
}

/* ---- Any event ---- */

static void advance(struct perf_events *events, const struct perf_heading *heading)
{
    if (heading->clock_ns == NO_TIME || perf_is_backdated(heading))
        return;
    if (heading->clock_ns < events->origin_ns)
        writer_warn(events->writer, "perf-out-of-order",
                    "events from before the first of the stream were moved to its time, one by %s",
                    format_duration(events->origin_ns - heading->clock_ns).text);
    tasks_advance(&events->tasks, MAX(heading->clock_ns - events->origin_ns, 0), heading->cpu);
}

static bool dispatch(struct perf_events *events, const struct perf_event *event)
{
    switch (event->meaning) {
    case MEANS_COUNTER:
        add_sample(events, event);
        break;
    case MEANS_EXITING:
        if (event->task)
            event->task->is_exiting = true;
        add_point(events, event);
        break;
    case MEANS_TRACEPOINT:
        add_point(events, event);
        break;
    case MEANS_SWITCH:
        return add_switch(events, event);
    case MEANS_WAKE:
        return add_wake(events, event);
    case MEANS_SWITCH_RECORD:
    case MEANS_WIDE_SWITCH_RECORD:
        return add_switch_record(events, event);
    case MEANS_COMM_RECORD:
        return add_comm(events, event);
    case MEANS_FORK_RECORD:
    case MEANS_EXIT_RECORD:
        return add_fork_or_exit(events, event);
    case MEANS_LOST_RECORD:
        add_loss(events, event);
        break;
    case MEANS_OTHER_RECORD:
        writer_report(events->writer, SEVERITY_NOTE, "perf-records-unused", 1,
                      "records such as %.*s add nothing to the timeline",
                      TEXT_ARGS(event->heading->event));
        break;
    }
    return true;
}

bool perf_events_add(struct perf_events *events, const struct perf_heading *heading,
                     struct perf_stack stack)
{
    struct perf_event event = {
        .heading = heading,
        .type = type_of(events, heading->event.length ? heading->event : TEXT("samples")),
        .stack = stack,
        .arguments = text_trim(heading->rest),
    };
    const bool is_record = perf_is_record(heading->event);
    /* With no clock there is only a call tree to show, whatever was counted. */
    event.meaning =
        heading->clock_ns == NO_TIME && !is_record ? MEANS_COUNTER : event.type->meaning;
    advance(events, heading);
    if (!perf_is_backdated(heading))
        event.task = tasks_meet(&events->tasks, heading->pid, heading->tid, heading->comm);
    if (!is_record && event.meaning != MEANS_SWITCH)
        tasks_see_running(&events->tasks, event.task);
    return dispatch(events, &event);
}

/* "2026-01-02 03:04:05.6 = 1767323045.6 (TOD) = 11840.876657271 (monotonic)" */
static void read_reference_time(struct perf_events *events, struct text rest)
{
    struct text skipped;
    int64_t unix_ns, clock_ns;
    if (perf_take_until(&rest, TEXT("="), &skipped) &&
        perf_read_seconds(take_word(&rest), &unix_ns) &&
        perf_take_until(&rest, TEXT("="), &skipped) &&
        perf_read_seconds(take_word(&rest), &clock_ns) && unix_ns > clock_ns)
        events->clock_to_unix_ns = unix_ns - clock_ns;
}

/* "name = cpu-clock, , id = { 1, 2 }, type = 1, size = 128, { sample_period, ...". The samples of
 * an event that was opened twice cannot be told apart, but each half of them stands for all its
 * work.
 */
static void read_event_description(struct perf_events *events, struct text rest)
{
    struct text skipped, name, attributes;
    if (!perf_take_until(&rest, TEXT("name = "), &skipped) ||
        !perf_take_until(&rest, TEXT(", "), &name) ||
        !perf_take_until(&rest, TEXT("}"), &skipped) ||
        !perf_take_until(&rest, TEXT("{"), &attributes))
        return;
    const uint64_t key = hash_combine(hash_text(name), hash_text(attributes));
    const uint32_t count = map_get(&events->described_counts, key) + 1;
    map_put(&events->described_counts, key, count);
    if (count < 2)
        return;
    type_of(events, name)->copy_count = count;
    writer_warn(events->writer, "perf-event-twice",
                "%.*s was recorded more than once, so its periods are divided among the copies",
                TEXT_ARGS(name));
}

void perf_events_add_comment(struct perf_events *events, struct text comment)
{
    static const struct {
        const char *key, *property;
    } facts[] = {
        {"captured on", "Captured"}, {"hostname", "Host"}, {"os release", "Kernel"},
        {"perf version", "perf"},    {"cpudesc", "CPU"},   {"cmdline", "Command"},
    };
    struct text key;
    if (!perf_take_until(&comment, TEXT(":"), &key))
        return;
    key = text_trim(key);
    if (text_is(key, "captured on"))
        map_clear(&events->described_counts);
    if (text_is(key, "event"))
        read_event_description(events, comment);
    if (text_is(key, "reference time"))
        read_reference_time(events, comment);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (text_is(key, facts[i].key))
            writer_set_property(events->writer, facts[i].property, text_trim(comment));
}
