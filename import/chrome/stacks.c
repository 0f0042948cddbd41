/* The stacks of Chrome's traces, which come in three ways:
 *
 *   "stack":["main","0x1f00"]   in the event, outermost first
 *   "sf":7                      one of the "stackFrames":{"7":{"name","category","parent"}}
 *   V8's profiles               a "Profile" event on the sampled thread, and then "ProfileChunk"s
 *                               with more "nodes", "samples" and "timeDeltas"; or one "CpuProfile"
 */
#include "import/chrome/chrome.h"

static frame_id frame_named(struct writer *writer, struct frame frame, struct text image)
{
    if (image.length)
        frame.image = writer_image(writer, &(struct image){image});
    return writer_frame(writer, &frame);
}

static uint32_t line_of(struct json line, int64_t first_line)
{
    const int64_t number = json_int_or(line, -1);
    return number >= first_line && number < INT32_MAX ? (uint32_t)(number - first_line + 1) : 0;
}

void chrome_read_frame(struct chrome *chrome, struct text id, struct json object)
{
    struct calls *calls = &chrome->sorter.calls;
    const struct frame frame = {.raw_symbol = json_member_text(object, "name"),
                                .file = json_member_text(object, "file"),
                                .line = line_of(json_member(object, "line"), 1)};
    if (!id.length || !frame.raw_symbol.data) {
        json_reject(&chrome->reader, "is a stack frame with no id or no \"name\"");
        return;
    }
    /* A whole path tells a library of the system. */
    struct text image = json_member_text(object, "category");
    if (chrome->is_own && json_has(object, "system")) {
        buffer_truncate(&chrome->text, 0);
        buffer_printf(&chrome->text, "/System/%.*s", TEXT_ARGS(image));
        image = buffer_text(&chrome->text);
    }
    const call_id call = calls_named(calls, chrome->frame_tree, id);
    calls_describe(calls, call, frame_named(chrome->writer, frame, image), STATE_NONE);
    if (chrome->is_own && json_has(object, "inlined"))
        calls_set_inlined(calls, call);
    calls_set_parent(
        calls, call,
        calls_named(calls, chrome->frame_tree, json_word(json_member(object, "parent"))));
}

call_id chrome_call_of(struct chrome *chrome, const struct chrome_event *event)
{
    if (json_exists(event->frame_id))
        return calls_named(&chrome->sorter.calls, chrome->frame_tree, json_word(event->frame_id));
    stack_id stack = 0;
    JSON_EACH (name, event->frames) {
        const struct frame frame = {.raw_symbol = json_word(name)};
        stack = writer_stack_push(chrome->writer, stack, writer_frame(chrome->writer, &frame));
    }
    return calls_of_stack(&chrome->sorter.calls, stack);
}

/* ---- V8 ---- */

static struct json data_of(const struct chrome_event *event)
{
    return json_member(event->args, "data");
}

bool chrome_is_profile(const struct chrome_event *event)
{
    if (event->phase == 'P')
        return text_is(event->name, "Profile") || text_is(event->name, "ProfileChunk");
    return text_is(event->name, "CpuProfile") && json_has(data_of(event), "cpuProfile");
}

static void read_node(struct chrome *chrome, uint64_t profile, struct json node)
{
    struct calls *calls = &chrome->sorter.calls;
    const struct json place = json_member(node, "callFrame");
    const struct json children = json_member(node, "children");
    const struct text name = json_member_text(place, "functionName");
    const struct frame frame = {.raw_symbol = name.length ? name : TEXT("(anonymous)"),
                                .file = json_member_text(place, "url"),
                                .line = line_of(json_member(place, "lineNumber"), 0)};
    const call_id call = calls_named(calls, profile, json_word(json_member(node, "id")));
    calls_describe(calls, call,
                   text_is(name, "(root)") ? 0 : frame_named(chrome->writer, frame, frame.file),
                   text_is(name, "(idle)") ? STATE_IDLE : STATE_RUNNING);
    calls_set_parent(calls, call,
                     calls_named(calls, profile, json_word(json_member(node, "parent"))));
    JSON_EACH (child, children)
        calls_set_parent(calls, calls_named(calls, profile, json_word(child)), call);
}

static struct text read_steps(struct chrome *chrome, uint64_t profile, struct json samples,
                              struct json deltas)
{
    buffer_truncate(&chrome->text, 0);
    JSON_EACH (sample, samples) {
        struct profile_step step = {
            .call = calls_named(&chrome->sorter.calls, profile, json_word(sample))};
        struct json delta;
        if (!json_take_element(&deltas, &delta) || !json_microseconds(delta, &step.delta_ns)) {
            json_reject(&chrome->reader, "has samples with no \"timeDeltas\"");
            break;
        }
        buffer_add(&chrome->text, (struct text){(const char *)&step, sizeof step});
    }
    return buffer_text(&chrome->text);
}

void chrome_read_profile(struct chrome *chrome, const struct chrome_event *event,
                         struct pending_event *pending)
{
    const bool is_whole = event->phase != 'P';
    const struct json profile = json_member(data_of(event), "cpuProfile");
    const struct json nodes = json_member(profile, "nodes");
    const struct json timing = is_whole ? profile : data_of(event);
    const uint64_t key[] = {
        (uint64_t)writer_pid(chrome->writer, pending->owner),
        is_whole ? hash_combine(pending->owner, (uint64_t)pending->time_ns)
                 : hash_text(json_word(event->id)),
    };
    pending->type = PENDING_PROFILE;
    pending->key = hash_text(KEY_OF(key));
    if (!text_is(event->name, "ProfileChunk")) {
        pending->part = PART_BEGIN;
        json_microseconds(json_member(timing, "startTime"), &pending->time_ns);
    }
    JSON_EACH (node, nodes)
        read_node(chrome, pending->key, node);
    chrome->has_profiles = true;
    chrome->weight_unit = UNIT_NS;
    writer_set_weight_unit(chrome->writer, UNIT_NS);
    event_sorter_add(&chrome->sorter, pending,
                     read_steps(chrome, pending->key, json_member(profile, "samples"),
                                json_member(timing, "timeDeltas")));
}
