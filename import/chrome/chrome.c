/* Chrome's Trace Event format, which Perfetto, Node, clang, CMake, PyTorch and many others write:
 *
 *   [{"ph":"X","name":"load","cat":"io","pid":1,"tid":2,"ts":10.5,"dur":4,"args":{"bytes":80}},
 *
 * The array need not end. Or it is the "traceEvents" of an object, beside "stackFrames", "samples"
 * and facts about the recording. Times are microseconds. */
#include "import/chrome/chrome.h"

#include "import/chrome/importer.h"
#include "import/common/json/extent.h"

/* No machine has been up for the 31 years from 1970 to this. */
#define EARLIEST_DATE_NS (1000000000 * NS_PER_S)

enum section {
    SECTION_EVENTS,
    SECTION_SAMPLES,
    SECTION_FRAMES,
};

enum event_key {
    KEY_PHASE,
    KEY_TIME,
    KEY_PID,
    KEY_TID,
    KEY_NAME,
    KEY_CATEGORY,
    KEY_ARGS,
    KEY_DURATION,
    KEY_ID,
    KEY_SCOPED_ID,
    KEY_ID_SCOPE,
    KEY_INSTANT_SCOPE,
    KEY_FRAME_ID,
    KEY_FRAMES,
    KEY_WEIGHT,
    KEY_CPU,
    KEY_OWN,
    KEY_LIMIT,
};

static const struct text keys[KEY_LIMIT + 1] = {
    [KEY_PHASE] = JSON_KEY("ph"),       [KEY_TIME] = JSON_KEY("ts"),
    [KEY_PID] = JSON_KEY("pid"),        [KEY_TID] = JSON_KEY("tid"),
    [KEY_NAME] = JSON_KEY("name"),      [KEY_CATEGORY] = JSON_KEY("cat"),
    [KEY_ARGS] = JSON_KEY("args"),      [KEY_DURATION] = JSON_KEY("dur"),
    [KEY_ID] = JSON_KEY("id"),          [KEY_SCOPED_ID] = JSON_KEY("id2"),
    [KEY_ID_SCOPE] = JSON_KEY("scope"), [KEY_INSTANT_SCOPE] = JSON_KEY("s"),
    [KEY_FRAME_ID] = JSON_KEY("sf"),    [KEY_FRAMES] = JSON_KEY("stack"),
    [KEY_WEIGHT] = JSON_KEY("weight"),  [KEY_CPU] = JSON_KEY("cpu"),
    [KEY_OWN] = JSON_KEY("lanescope"),
};

static const struct json_section sections[] = {
    [SECTION_EVENTS] = {"traceEvents", keys},
    [SECTION_SAMPLES] = {"samples", keys},
    [SECTION_FRAMES] = {"stackFrames"},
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

static void set_property(struct chrome *chrome, struct json_member member)
{
    char *name = text_copy(member.key);
    writer_set_property(chrome->writer, name, json_word(member.value));
    free(name);
}

static void read_fact(struct chrome *chrome, struct text key, struct json value)
{
    if (text_is(key, "beginningOfTime")) { /* clang's */
        int64_t zero_unix_ns;
        if (json_microseconds(value, &zero_unix_ns) && zero_unix_ns >= 0 && !chrome->is_own) {
            chrome->clock->kind = ON_WALL_CLOCK;
            chrome->clock->zero_unix_ns = zero_unix_ns;
        }
    } else if (text_is(key, "metadata") || text_is(key, "otherData")) {
        JSON_EACH_MEMBER (member, value)
            set_property(chrome, member);
    } else if (text_is(key, "systemTraceEvents")) {
        if (json_text(value).length || json_has_members(value))
            writer_warn(chrome->writer, "chrome-system-trace",
                        "\"systemTraceEvents\", the kernel's own trace, was not loaded");
    } else if (!text_is(key, "displayTimeUnit")) {
        writer_report(chrome->writer, SEVERITY_NOTE, "chrome-other-member", 1,
                      "members beside the events were not loaded, the first being \"%.*s\"",
                      TEXT_ARGS(key));
    }
}

static char phase_of(const struct json_item *item)
{
    const struct text phase = json_text(item->members[KEY_PHASE]);
    if (item->section == &sections[SECTION_SAMPLES])
        return 'P';
    return (char)(phase.length == 1 ? phase.data[0] : '\0');
}

static void prepare(void *context, const struct json_item *item, struct buffer *out)
{
    bool *is_own = context;
    const struct json *members = item->members;
    const char phase = phase_of(item);
    if (phase == 'M' && json_exists(members[KEY_OWN]) &&
        text_is(json_text(members[KEY_NAME]), "process_name"))
        *is_own = true;
    chrome_prepare_arguments(out, phase, json_text(members[KEY_CATEGORY]), members[KEY_ARGS],
                             *is_own);
}

static struct chrome_event event_of(const struct json_item *item)
{
    const struct json *members = item->members;
    return (struct chrome_event){
        .phase = phase_of(item),
        .name = json_word(members[KEY_NAME]),
        .category = json_text(members[KEY_CATEGORY]),
        .time = members[KEY_TIME],
        .duration = members[KEY_DURATION],
        .pid = members[KEY_PID],
        .tid = members[KEY_TID],
        .args = members[KEY_ARGS],
        .id = members[KEY_ID],
        .scoped_id = members[KEY_SCOPED_ID],
        .id_scope = members[KEY_ID_SCOPE],
        .instant_scope = members[KEY_INSTANT_SCOPE],
        .frame_id = members[KEY_FRAME_ID],
        .frames = members[KEY_FRAMES],
        .weight = members[KEY_WEIGHT],
        .cpu = members[KEY_CPU],
        .own = members[KEY_OWN],
        .prepared = item->prepared,
    };
}

static void read_item(struct chrome *chrome, const struct json_item *item)
{
    if (!item->section) {
        read_fact(chrome, item->key, item->value);
    } else if (item->section == &sections[SECTION_FRAMES]) {
        chrome_read_frame(chrome, item->key, item->value);
    } else if (json_has_members(item->value)) { /* many end with {}, to spare a comma */
        const struct chrome_event event = event_of(item);
        chrome_read_event(chrome, &event);
    }
}

static struct chrome *chrome_new(struct import *import)
{
    struct writer *writer = import->writer;
    struct chrome *chrome = xcalloc(1, sizeof *chrome);
    *chrome = (struct chrome){.writer = writer, .weight_unit = UNIT_SAMPLES};
    /* Any event may be the earliest, so a stream that is being watched keeps its own clock. */
    event_sorter_init_for_inputs(&chrome->sorter, import, TIME_LIMIT_NS);
    chrome->sorter.nests_signposts = true;
    chrome->slice_kind = event_sorter_add_kind(
        &chrome->sorter,
        (struct interval_kind){writer_name(writer, TEXT("slice")),
                               writer_name(writer, TEXT("Slices")), PLACE_IN_THREAD});
    return chrome;
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    if (!*import->gathered)
        *import->gathered = chrome_new(import);
    struct chrome *chrome = *import->gathered;
    const struct text json = json_after_preamble(input->head);
    chrome->reader = (struct json_reader){input->source,
                                          chrome->writer,
                                          (size_t)(json.data - input->head.data),
                                          sections,
                                          is_wrapped(json),
                                          .may_read_ahead = true,
                                          .prepare = prepare,
                                          .context = &chrome->is_own_ahead};
    struct input_clock *clock = chrome->clock = clocks_current(&import->clocks);
    chrome->frame_tree++;
    chrome->is_own = chrome->is_own_ahead = false;
    chrome->metric = 0;
    map_clear(&chrome->track_positions);
    for (struct json_item item; json_next(&chrome->reader, &item);)
        read_item(chrome, &item);
    if (clock->kind == ON_MACHINE_CLOCK && clock->earliest_ns >= EARLIEST_DATE_NS) {
        clock->kind = ON_WALL_CLOCK;
        clock->zero_unix_ns = 0;
    }
    return json_finish(&chrome->reader, error);
}

static bool write_gathered(void *gathered, struct error *error)
{
    struct chrome *chrome = gathered;
    if (chrome->has_profiles && chrome->has_samples)
        writer_warn(chrome->writer, "chrome-mixed-samples",
                    "V8's samples weigh their time, beside which the other samples weigh little");
    writer_set_weight_unit(chrome->writer, chrome->weight_unit);
    return event_sorter_finish(&chrome->sorter, error);
}

static void free_gathered(void *gathered)
{
    struct chrome *chrome = gathered;
    event_sorter_clear(&chrome->sorter);
    buffer_clear(&chrome->text);
    interner_clear(&chrome->id_names);
    map_clear(&chrome->track_positions);
    ARRAY_CLEAR(&chrome->tracks);
    map_clear(&chrome->counters);
    free(chrome);
}

const struct importer chrome_importer = {
    .description = "Chrome Trace Event JSON",
    .probe = probe,
    .load = load,
    .streams = true,
    .may_begin_late = true,
    .clock = ON_MACHINE_CLOCK,
    .write_gathered = write_gathered,
    .free_gathered = free_gathered,
};
