/* Chrome's Trace Event format, which Perfetto, Node, clang, CMake, PyTorch and many others write:
 *
 *   [{"ph":"X","name":"load","cat":"io","pid":1,"tid":2,"ts":10.5,"dur":4,"args":{"bytes":80}},
 *
 * The array need not end. Or it is the "traceEvents" of an object, beside "stackFrames", "samples"
 * and facts about the recording. Times are microseconds. */
#include "import/json/chrome.h"

#include "import/json/extent.h"
#include "import/json/formats.h"

enum section {
    SECTION_EVENTS,
    SECTION_SAMPLES,
    SECTION_FRAMES,
};

static const struct json_section sections[] = {
    [SECTION_EVENTS] = {"traceEvents"},
    [SECTION_SAMPLES] = {"samples"},
    [SECTION_FRAMES] = {"stackFrames", .is_keyed = true},
    {NULL},
};

/* The events may come after more than a probe sees, and then what precedes them must tell. */
static bool is_wrapped(struct text json)
{
    if (!text_starts_with(json, "{"))
        return false;
    const struct text metadata = json_glance(json, 1, "metadata");
    return text_starts_with(json_glance(json, 1, "traceEvents"), "[") ||
           text_starts_with(json_glance(json, 1, "stackFrames"), "{") ||
           json_glance(json, 1, "systemTraceEvents").data ||
           json_glance(json, 1, "displayTimeUnit").data ||
           text_starts_with(json_glance(metadata, 1, "source"), "\"DevTools\"");
}

static bool has_event(struct text json, int depth)
{
    const struct text phase = json_glance(json, depth, "ph");
    return phase.length > 2 && phase.data[0] == '"' && phase.data[2] == '"' &&
           (json_glance(json, depth, "ts").data || json_glance(json, depth, "pid").data);
}

static bool probe(const struct input *input)
{
    const struct text json = json_after_preamble(input->head);
    return is_wrapped(json) || json_lists(json, has_event);
}

static void set_property(struct chrome *chrome, const char *name, struct json_object *value)
{
    writer_set_property(chrome->writer, name, json_word(value));
}

static void read_fact(struct chrome *chrome, struct text key, struct json_object *value)
{
    if (text_is(key, "beginningOfTime")) { /* clang's */
        json_microseconds(value, &chrome->clock_zero_unix_ns);
    } else if (text_is(key, "metadata") || text_is(key, "otherData")) {
        for (const struct lh_entry *member = json_first_member(value); member;
             member = member->next)
            set_property(chrome, member_key(member), member_value(member));
    } else if (text_is(key, "systemTraceEvents")) {
        if (json_text(value).length || json_first_member(value))
            writer_warn(chrome->writer, "chrome-system-trace",
                        "\"systemTraceEvents\", the kernel's own trace, was not loaded");
    } else if (!text_is(key, "displayTimeUnit")) {
        writer_report(chrome->writer, SEVERITY_NOTE, "chrome-other-member", 1,
                      "members beside the events were not loaded, the first being \"%.*s\"",
                      TEXT_ARGS(key));
    }
}

static void read_item(struct chrome *chrome, const struct json_item *item)
{
    if (!item->section) {
        read_fact(chrome, item->key, item->value);
    } else if (item->section == &sections[SECTION_FRAMES]) {
        chrome_read_frame(chrome, item->key, item->value);
    } else if (json_first_member(item->value)) { /* many end with {}, to spare a comma */
        struct chrome_event event = chrome_event_of(item->value);
        if (item->section == &sections[SECTION_SAMPLES])
            event.phase = 'P';
        chrome_read_event(chrome, &event);
    }
}

static bool finish(struct chrome *chrome, struct error *error)
{
    json_finish(&chrome->reader, error);
    buffer_clear(&chrome->text);
    interner_clear(&chrome->id_names);
    map_clear(&chrome->track_positions);
    ARRAY_CLEAR(&chrome->tracks);
    map_clear(&chrome->counters);
    if (!relay_finish(&chrome->relay, error))
        return false;
    if (chrome->clock_zero_unix_ns >= 0)
        writer_set_start_date(chrome->writer, chrome->clock_zero_unix_ns + chrome->relay.origin_ns);
    if (chrome->has_profiles && chrome->has_samples)
        writer_warn(chrome->writer, "chrome-mixed-samples",
                    "V8's samples weigh their time, beside which the other samples weigh little");
    return true;
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    struct writer *writer = import->writer;
    const struct text json = json_after_preamble(input->head);
    struct chrome chrome = {
        .writer = writer,
        .reader = {input->source, writer, (size_t)(json.data - input->head.data), sections,
                   is_wrapped(json)},
        .clock_zero_unix_ns = NO_TIME,
    };
    /* Any event may be the earliest, so a stream that is being watched keeps its own clock. */
    relay_init(&chrome.relay, import, TIME_LIMIT_NS);
    chrome.slice_kind =
        relay_kind(&chrome.relay,
                   (struct interval_kind){writer_name(writer, TEXT("slice")),
                                          writer_name(writer, TEXT("Slices")), PLACE_IN_THREAD});
    for (struct json_item item; json_next(&chrome.reader, &item);)
        read_item(&chrome, &item);
    return finish(&chrome, error);
}

const struct importer chrome_importer = {"Chrome Trace Event JSON", probe, load,
                                         .is_streamed = true};
