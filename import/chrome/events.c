/* What each phase of Chrome's events becomes. */
#include "import/chrome/chrome.h"

/* Words that stand for a pid or a tid are numbered from here, above those of any system. */
#define FIRST_NAMED_ID 2000000000

/* Past this, the names of slices are taken to be messages, which may never repeat. */
#define MAX_NAME_BYTES ((size_t)32 << 20)
#define NAME_COST_BYTES 64

/* ---- Threads ---- */

static int64_t id_of(struct chrome *chrome, struct json id, struct text *name)
{
    const int64_t number = json_int_or(id, INT64_MIN);
    if (number != INT64_MIN || !json_text(id).data)
        return number == INT64_MIN ? 0 : number;
    *name = json_text(id);
    return FIRST_NAMED_ID + (int64_t)interner_add(&chrome->id_names, *name, NULL);
}

static owner_id thread_of(struct chrome *chrome, const struct chrome_event *event)
{
    struct writer *writer = chrome->writer;
    struct text process_name = NO_TEXT, thread_name = NO_TEXT;
    const int64_t pid = id_of(chrome, event->pid, &process_name);
    const int64_t tid = json_exists(event->tid) ? id_of(chrome, event->tid, &thread_name) : pid;
    if (chrome->latest.thread && pid == chrome->latest.pid && tid == chrome->latest.tid)
        return chrome->latest.thread;
    const owner_id thread = writer_thread(writer, pid, tid);
    chrome->latest = (struct chrome_thread){pid, tid, thread};
    if (process_name.data)
        writer_name_owner(writer, writer_process(writer, pid), process_name, NAME_FALLBACK);
    writer_name_owner(writer, thread, thread_name, NAME_FALLBACK);
    return thread;
}

static struct chrome_track track_of(struct chrome *chrome, const struct chrome_event *event)
{
    const owner_id thread = thread_of(chrome, event);
    const uint32_t position = map_get(&chrome->track_positions, thread);
    return position ? chrome->tracks.items[position - 1]
                    : (struct chrome_track){thread, chrome->slice_kind};
}

static owner_id process_of(struct chrome *chrome, owner_id owner)
{
    return writer_process(chrome->writer, writer_pid(chrome->writer, owner));
}

static void read_metadata(struct chrome *chrome, const struct chrome_event *event)
{
    const struct text name = json_word(json_member(event->args, "name"));
    owner_id thread = thread_of(chrome, event);
    if (text_is(event->name, "thread_name")) {
        if (!json_exists(event->own) || chrome_read_own_track(chrome, &thread, event->own))
            writer_name_owner(chrome->writer, thread, name, NAME_RECORDED);
    } else if (text_is(event->name, "process_name") && json_exists(event->own)) {
        chrome_read_own_run(chrome, event->own);
    } else if (text_is(event->name, "process_name")) {
        writer_name_owner(chrome->writer, process_of(chrome, thread), name, NAME_RECORDED);
    } else {
        writer_report(chrome->writer, SEVERITY_NOTE, "chrome-other-metadata", 1,
                      "metadata other than names was not loaded, the first being \"%.*s\"",
                      TEXT_ARGS(event->name));
    }
}

/* ---- Slices ---- */

static string_id slice_name(struct chrome *chrome, struct text name)
{
    if (!name.length)
        return 0;
    if (chrome->name_bytes > MAX_NAME_BYTES)
        return event_sorter_text(&chrome->sorter, name);
    const string_id id = writer_name(chrome->writer, name);
    if (id > chrome->latest_name) {
        chrome->latest_name = id;
        chrome->name_bytes += name.length + NAME_COST_BYTES;
    }
    return id;
}

static void add(struct chrome *chrome, const struct chrome_event *event,
                struct pending_event *pending, struct text payload)
{
    if (chrome->is_own)
        chrome_read_own_event(chrome, event, pending);
    event_sorter_add(&chrome->sorter, pending, payload);
}

static void add_slice(struct chrome *chrome, const struct chrome_event *event,
                      struct pending_event *pending, enum event_part part)
{
    pending->type = PENDING_INTERVAL;
    pending->part = (uint8_t)part;
    pending->key = pending->owner;
    pending->name = slice_name(chrome, event->name);
    if (!chrome->is_own)
        pending->message = chrome_detail_of(chrome, event);
    const struct text fields = chrome_fields_of(chrome, event);
    if (part == PART_WHOLE)
        pending->fields = event_sorter_text(&chrome->sorter, fields);
    add(chrome, event, pending, part == PART_WHOLE ? NO_TEXT : fields);
}

/* Chrome leaves the length out of what had not ended, and Perfetto writes -1. */
static void add_complete_slice(struct chrome *chrome, const struct chrome_event *event,
                               struct pending_event *pending)
{
    int64_t duration_ns = -NS_PER_US;
    if ((json_exists(event->duration) && !json_microseconds(event->duration, &duration_ns)) ||
        (duration_ns < 0 && duration_ns != -NS_PER_US)) {
        json_reject(&chrome->reader, "has a \"dur\" that is no length");
        return;
    }
    pending->is_open = duration_ns < 0;
    pending->duration_ns = pending->is_open ? NO_DURATION : duration_ns;
    add_slice(chrome, event, pending, PART_WHOLE);
}

/* ---- Signposts and counters ---- */

static void add_signpost(struct chrome *chrome, const struct chrome_event *event,
                         struct pending_event *pending, enum event_part part)
{
    const struct json local = json_member(event->scoped_id, "local");
    const struct json id = json_exists(event->id) ? event->id
                           : json_exists(local)   ? local
                                                  : json_member(event->scoped_id, "global");
    pending->type = PENDING_SIGNPOST;
    pending->part = (uint8_t)part;
    pending->name = event->name.length ? writer_name(chrome->writer, event->name) : 0;
    pending->subsystem = 0;
    pending->category = event->category.length ? writer_name(chrome->writer, event->category) : 0;
    pending->message = chrome_message_of(chrome, event);
    const uint64_t key[] = {hash_text(json_word(id)), hash_text(json_text(event->id_scope)),
                            pending->category,
                            json_exists(local) ? process_of(chrome, pending->owner) : 0};
    pending->key = hash_text(KEY_OF(key));
    add(chrome, event, pending, NO_TEXT);
}

static void add_instant(struct chrome *chrome, const struct chrome_event *event,
                        struct pending_event *pending)
{
    const struct text scope = json_text(event->instant_scope);
    if (chrome->is_own && json_has(event->own, "log"))
        chrome_read_own_log(chrome, event, pending);
    else if (text_is(scope, "g") || text_is(scope, "p") || event->phase == 'R')
        add_signpost(chrome, event, pending, PART_WHOLE);
    else
        add_slice(chrome, event, pending, PART_WHOLE);
}

/* "name", "name series" or "name[id] series". */
static lane_id counter_of(struct chrome *chrome, const struct chrome_event *event, owner_id owner,
                          struct text series)
{
    struct buffer *name = &chrome->text;
    buffer_set(name, event->name);
    if (json_word(event->id).length)
        buffer_printf(name, "[%.*s]", TEXT_ARGS(json_word(event->id)));
    if (!name->length || (!text_is(series, "value") && !text_equal(event->name, series))) {
        buffer_add_string(name, name->length ? " " : "");
        buffer_add(name, series);
    }
    struct counter counter = {.name = writer_name(chrome->writer, buffer_text(name)),
                              .process = process_of(chrome, owner),
                              .role = ROLE_PLAIN};
    const uint64_t key = map_key(counter.name, counter.process);
    if (json_exists(event->own))
        chrome_read_own_counter(chrome, event->own, &counter);
    if (json_exists(event->own) || !map_get(&chrome->counters, key))
        map_put(&chrome->counters, key, writer_counter(chrome->writer, &counter));
    return map_get(&chrome->counters, key);
}

static void add_values(struct chrome *chrome, const struct chrome_event *event,
                       struct pending_event *pending)
{
    bool is_sound = json_has_members(event->args);
    pending->type = PENDING_VALUE;
    JSON_EACH_MEMBER (member, event->args) {
        if (json_to_real(member.value, &pending->value)) {
            pending->counter = counter_of(chrome, event, pending->owner, member.key);
            event_sorter_add(&chrome->sorter, pending, NO_TEXT);
        } else {
            is_sound = false;
        }
    }
    if (!is_sound)
        json_reject(&chrome->reader, "is a counter with a value that is no number");
}

static void add_sample(struct chrome *chrome, const struct chrome_event *event,
                       struct pending_event *pending)
{
    pending->type = PENDING_SAMPLE;
    pending->weight = json_int_or(event->weight, 1);
    pending->metric = chrome->metric;
    chrome->has_samples = true;
    add(chrome, event, pending, NO_TEXT);
}

/* ---- Phases ---- */

/* True for the phases that no table has a place for. */
static bool count_if_left_out(struct chrome *chrome, const struct chrome_event *event)
{
    static const struct {
        const char *phases, *name, *what;
    } kinds[] = {
        {"stf", "chrome-flows", "flow events, the arrows between slices,"},
        {"NOD", "chrome-objects", "objects and their snapshots"},
        {"Vv", "chrome-memory-dumps", "memory dumps"},
        {"c()=", "chrome-bookkeeping", "clock syncs, contexts and links between ids"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strchr(kinds[i].phases, event->phase)) {
            writer_report(chrome->writer, SEVERITY_NOTE, kinds[i].name, 1, "%s were not loaded",
                          kinds[i].what);
            return true;
        }
    }
    return false;
}

static void read_timed(struct chrome *chrome, const struct chrome_event *event,
                       struct pending_event *pending)
{
    switch (event->phase) {
    case 'X':
        add_complete_slice(chrome, event, pending);
        break;
    case 'B':
    case 'E':
        /* In lanescope's export, these only draw the samples for other viewers. */
        if (!chrome->is_own)
            add_slice(chrome, event, pending, event->phase == 'B' ? PART_BEGIN : PART_END);
        break;
    case 'i':
    case 'I':
    case 'R':
        add_instant(chrome, event, pending);
        break;
    case 'b':
    case 'S':
        add_signpost(chrome, event, pending, PART_BEGIN);
        break;
    case 'e':
    case 'F':
        add_signpost(chrome, event, pending, PART_END);
        break;
    case 'n':
    case 'T':
    case 'p':
        add_signpost(chrome, event, pending, PART_WHOLE);
        break;
    case 'C':
        add_values(chrome, event, pending);
        break;
    case 'P':
        add_sample(chrome, event, pending);
        break;
    default:
        if (!count_if_left_out(chrome, event))
            json_reject(&chrome->reader, "has a \"ph\" that is not known");
    }
}

void chrome_read_event(struct chrome *chrome, const struct chrome_event *event)
{
    struct pending_event pending = {.duration_ns = NO_DURATION};
    if (!event->phase) {
        json_reject(&chrome->reader, "has no \"ph\" of one letter");
    } else if (event->phase == 'M') {
        read_metadata(chrome, event);
    } else if (!json_microseconds(event->time, &pending.time_ns)) {
        json_reject(&chrome->reader, "has no \"ts\" that is a time");
    } else {
        const struct chrome_track track = track_of(chrome, event);
        const int64_t cpu = json_int_or(event->cpu, NO_CPU);
        pending.owner = track.owner;
        pending.kind = track.kind;
        pending.cpu = cpu >= 0 && cpu <= INT32_MAX ? (int32_t)cpu : NO_CPU;
        pending.call = chrome_call_of(chrome, event);
        if (chrome_is_profile(event))
            chrome_read_profile(chrome, event, &pending);
        else
            read_timed(chrome, event, &pending);
    }
}
