/* The unified log, as `log show` and `log stream` write it with `--style json` or `ndjson`:
 *
 *   {"eventType":"signpostEvent","signpostType":"begin","signpostName":"load","signpostID":1,
 *    "signpostScope":"process","subsystem":"org.example","category":"io","processID":501,
 *    "threadID":4097,"timestamp":"2026-01-02 03:04:05.001200+0100","eventMessage":"bytes=4096"}
 *
 * Apple does not document it; this follows published output. `machTimestamp` is finer than
 * `timestamp`, but nothing says how long its tick is. */
#include "import/oslog/log_show.h"

#include "core/base/arith.h"
#include "import/common/event_sorter.h"
#include "import/common/json/extent.h"
#include "import/common/json/reader.h"
#include "import/common/numbers.h"

/* `log stream` gives the events of different processes slightly out of order. */
#define STREAM_LEAD_NS NS_PER_S

enum log_key {
    KEY_TYPE,
    KEY_TIME,
    KEY_PID,
    KEY_TID,
    KEY_SUBSYSTEM,
    KEY_CATEGORY,
    KEY_MESSAGE,
    KEY_LEVEL,
    KEY_SIGNPOST_TYPE,
    KEY_SIGNPOST_NAME,
    KEY_SIGNPOST_ID,
    KEY_SIGNPOST_SCOPE,
    KEY_BACKTRACE,
    KEY_PROCESS_PATH,
    KEY_PROCESS_UUID,
    KEY_SENDER_PATH,
    KEY_SENDER_UUID,
    KEY_FINISHED,
    KEY_LIMIT,
};

static const struct text keys[KEY_LIMIT + 1] = {
    [KEY_TYPE] = JSON_KEY("eventType"),
    [KEY_TIME] = JSON_KEY("timestamp"),
    [KEY_PID] = JSON_KEY("processID"),
    [KEY_TID] = JSON_KEY("threadID"),
    [KEY_SUBSYSTEM] = JSON_KEY("subsystem"),
    [KEY_CATEGORY] = JSON_KEY("category"),
    [KEY_MESSAGE] = JSON_KEY("eventMessage"),
    [KEY_LEVEL] = JSON_KEY("messageType"),
    [KEY_SIGNPOST_TYPE] = JSON_KEY("signpostType"),
    [KEY_SIGNPOST_NAME] = JSON_KEY("signpostName"),
    [KEY_SIGNPOST_ID] = JSON_KEY("signpostID"),
    [KEY_SIGNPOST_SCOPE] = JSON_KEY("signpostScope"),
    [KEY_BACKTRACE] = JSON_KEY("backtrace"),
    [KEY_PROCESS_PATH] = JSON_KEY("processImagePath"),
    [KEY_PROCESS_UUID] = JSON_KEY("processImageUUID"),
    [KEY_SENDER_PATH] = JSON_KEY("senderImagePath"),
    [KEY_SENDER_UUID] = JSON_KEY("senderImageUUID"),
    [KEY_FINISHED] = JSON_KEY("finished"),
};

struct log_import {
    struct writer *writer;
    struct json_reader reader;
    struct event_sorter sorter;
    struct map is_named;       /* by process */
    ARRAY(struct json) frames; /* of the event being read, innermost first */
};

static frame_id frame_of(struct writer *writer, const struct json *event, struct json frame)
{
    const struct text id = json_member_text(frame, "imageUUID");
    uint8_t uuid[UUID_BYTES];
    struct image image = {.uuid = parse_uuid(id, uuid) ? uuid : NULL};
    if (text_equal(id, json_text(event[KEY_SENDER_UUID])))
        image.path = json_text(event[KEY_SENDER_PATH]);
    else if (text_equal(id, json_text(event[KEY_PROCESS_UUID])))
        image.path = json_text(event[KEY_PROCESS_PATH]);
    const int64_t offset = json_int_or(json_member(frame, "imageOffset"), -1);
    return writer_frame(writer, &(struct frame){.image = writer_image(writer, &image),
                                                .has_offset = offset >= 0,
                                                .image_offset = (uint64_t)MAX(offset, 0),
                                                .pc_kind = PC_RETURN});
}

static call_id call_of(struct log_import *log, const struct json *event)
{
    log->frames.count = 0;
    JSON_EACH (frame, json_member(event[KEY_BACKTRACE], "frames"))
        ARRAY_PUSH(&log->frames, frame);
    stack_id stack = 0;
    for (size_t i = log->frames.count; i-- > 0;)
        stack = writer_stack_push(log->writer, stack,
                                  frame_of(log->writer, event, log->frames.items[i]));
    return calls_of_stack(&log->sorter.calls, stack);
}

static owner_id owner_of(struct log_import *log, const struct json *event)
{
    const int64_t pid = json_int_or(event[KEY_PID], NO_PID);
    const owner_id process = writer_process(log->writer, pid);
    const struct text path = json_text(event[KEY_PROCESS_PATH]);
    if (path.length && !map_get(&log->is_named, process)) {
        writer_name_owner(log->writer, process, text_basename(path), NAME_RECORDED);
        map_put(&log->is_named, process, true);
    }
    return writer_thread(log->writer, pid, json_int_or(event[KEY_TID], NO_TID));
}

/* The log writes "" for what it lacks. */
static struct text text_if_any(struct json value)
{
    const struct text text = json_text(value);
    return text.length ? text : NO_TEXT;
}

static bool read_signpost(struct log_import *log, const struct json *event,
                          struct pending_event *pending)
{
    const struct text type = json_text(event[KEY_SIGNPOST_TYPE]);
    pending->type = PENDING_SIGNPOST;
    pending->part = text_is(type, "begin") ? PART_BEGIN
                    : text_is(type, "end") ? PART_END
                                           : PART_WHOLE;
    pending->name = writer_name(log->writer, text_if_any(event[KEY_SIGNPOST_NAME]));
    pending->key =
        signpost_part_key(log->writer, pending, hash_text(json_word(event[KEY_SIGNPOST_ID])),
                          json_text(event[KEY_SIGNPOST_SCOPE]));
    return pending->part != PART_WHOLE || text_is(type, "event");
}

/* Activities, state dumps and the rest are lines too, and their type is their level. */
static string_id level_of(struct log_import *log, const struct json *event, struct text type)
{
    const struct text level = text_if_any(event[KEY_LEVEL]);
    return writer_name(log->writer, level.data || text_is(type, "logEvent") ? level : type);
}

static void read_event(struct log_import *log, const struct json *event)
{
    struct writer *writer = log->writer;
    const struct text type = json_text(event[KEY_TYPE]);
    struct pending_event pending = {.type = PENDING_LOG, .duration_ns = NO_DURATION};
    if (!type.length && json_exists(event[KEY_FINISHED]))
        return; /* the closing count */
    if (!parse_date(json_text(event[KEY_TIME]), &pending.time_ns) ||
        pending.time_ns > TIME_LIMIT_NS) {
        json_reject(&log->reader, "has no \"timestamp\" that can be read");
        return;
    }
    /* These mark boots and changes of the clock, and may be dated long before the rest. */
    if (text_is(type, "timesyncEvent")) {
        writer_report(writer, SEVERITY_NOTE, "log-timesync", 1, "timesync events were not loaded");
        return;
    }
    if (text_is(type, "lossEvent"))
        writer_warn_of_loss(writer, "log-events-lost",
                            "the log says that it lost events, first at %.*s",
                            TEXT_ARGS(json_text(event[KEY_TIME])));
    pending.owner = owner_of(log, event);
    pending.subsystem = writer_name(writer, text_if_any(event[KEY_SUBSYSTEM]));
    pending.category = writer_name(writer, text_if_any(event[KEY_CATEGORY]));
    pending.call = call_of(log, event);
    if (!text_is(type, "signpostEvent")) {
        pending.name = level_of(log, event, type);
    } else if (!read_signpost(log, event, &pending)) {
        json_reject(&log->reader, "has no \"signpostType\" of begin, end or event");
        return;
    }
    pending.message = event_sorter_text(&log->sorter, text_if_any(event[KEY_MESSAGE]));
    event_sorter_add(&log->sorter, &pending, NO_TEXT);
}

static bool has_event(struct text json, int depth)
{
    static const char *const types[] = {
        "\"signpostEvent\"",           "\"logEvent\"",        "\"activityCreateEvent\"",
        "\"timesyncEvent\"",           "\"stateEvent\"",      "\"lossEvent\"",
        "\"activityTransitionEvent\"", "\"userActionEvent\"", "\"traceEvent\"",
    };
    return TEXT_STARTS_WITH_ANY(json_glance(json, depth, "eventType"), types);
}

static bool probe(const struct input *input)
{
    return json_lists(json_after_preamble(input->head), has_event);
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    static const struct json_section sections[] = {{"events", keys}, {NULL}};
    const size_t preamble_bytes =
        (size_t)(json_after_preamble(input->head).data - input->head.data);
    struct log_import *log = *import->gathered;
    if (!log) {
        log = *import->gathered = xcalloc(1, sizeof *log);
        log->writer = import->writer;
        event_sorter_init_for_inputs(&log->sorter, import, STREAM_LEAD_NS);
    }
    log->reader = (struct json_reader){input->source, log->writer, preamble_bytes, sections,
                                       .may_read_ahead = true};
    for (struct json_item item; json_next(&log->reader, &item);)
        read_event(log, item.members);
    return json_finish(&log->reader, error);
}

static bool write_gathered(void *gathered, struct error *error)
{
    struct log_import *log = gathered;
    return event_sorter_finish(&log->sorter, error);
}

static void free_gathered(void *gathered)
{
    struct log_import *log = gathered;
    event_sorter_clear(&log->sorter);
    map_clear(&log->is_named);
    ARRAY_CLEAR(&log->frames);
    free(log);
}

const struct importer log_show_importer = {
    .description = "`log show` JSON",
    .probe = probe,
    .load = load,
    .streams = true,
    .origin = &log_origin,
    .clock = ON_WALL_CLOCK,
    .write_gathered = write_gathered,
    .free_gathered = free_gathered,
};
