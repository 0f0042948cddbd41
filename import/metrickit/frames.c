#include "import/metrickit/frames.h"

#include "core/base/arith.h"
#include "import/common/stack_limit.h"

#define PAGE_BYTES 4096
#define LOWEST_LOAD_ADDRESS (UINT64_C(1) << 32)

/* So that no sum of counts can overflow. */
#define MAX_SAMPLE_COUNT INT32_MAX

struct open_frame {
    struct json callees; /* those still to come */
    stack_id stack;
    int64_t rest; /* of its count, after its callees so far */
};

static int64_t count_of(struct json frame)
{
    const int64_t count = json_int_or(json_member(frame, "sampleCount"), 1);
    return CLAMP(count, 0, MAX_SAMPLE_COUNT);
}

static struct json first_below(struct json frame)
{
    return json_element(json_member(frame, "subFrames"), 0);
}

/* There are no paths, but the system's libraries lie in the shared cache, of arm64 or of x86-64. */
static bool is_in_system(struct text name, uint64_t address)
{
    return (address >= 0x180000000 && address < 0x300000000) || address >= 0x7ff800000000 ||
           text_is(name, "dyld");
}

static image_id image_of(struct writer *writer, struct json frame, uint64_t address)
{
    uint8_t uuid[UUID_BYTES];
    const struct text digits = json_member_text(frame, "binaryUUID");
    const struct text name = json_member_text(frame, "binaryName");
    const bool has_uuid = parse_uuid(digits, uuid);
    if (!has_uuid && !name.length)
        return 0;
    struct buffer path = {0};
    buffer_add_string(&path, is_in_system(name, address) ? SYSTEM_FOLDER : "");
    buffer_add(&path, name.length ? name : digits);
    const image_id image =
        writer_image(writer, &(struct image){buffer_text(&path), has_uuid ? uuid : NULL});
    buffer_clear(&path);
    return image;
}

static frame_id frame_of(struct writer *writer, struct json json, bool is_caller)
{
    const struct json offset = json_member(json, "offsetIntoBinaryTextSegment");
    struct frame frame = {
        .address = (uint64_t)json_int_or(json_member(json, "address"), 0),
        .image_offset = (uint64_t)json_int_or(offset, 0),
    };
    frame.image = image_of(writer, json, frame.address);
    frame.has_offset = frame.image && json_exists(offset);
    /* Some releases write the load address in the offset's place. */
    if (frame.image_offset >= LOWEST_LOAD_ADDRESS && frame.image_offset <= frame.address)
        frame.image_offset = frame.address - frame.image_offset;
    /* Others have taken 1 off a caller's offset, and not off its address. */
    const bool is_within_call = (frame.address - frame.image_offset) % PAGE_BYTES == 1;
    frame.pc_kind = is_caller && !is_within_call ? PC_RETURN : PC_EXACT;
    return writer_frame(writer, &frame);
}

bool metrickit_is_snapshot(struct json root)
{
    for (struct json frame = root; json_exists(frame); frame = first_below(frame))
        if (count_of(frame) != 1 || json_length(json_member(frame, "subFrames")) > 1)
            return false;
    return true;
}

void metrickit_add_crash(struct writer *writer, struct sample model, struct json root)
{
    ARRAY(frame_id) frames = {0};
    for (struct json frame = root; json_has_members(frame) && stack_has_room(writer, frames.count);
         frame = first_below(frame)) {
        const frame_id id = frame_of(writer, frame, frames.count > 0);
        ARRAY_PUSH(&frames, id);
        if (json_length(json_member(frame, "subFrames")) > 1)
            writer_warn(writer, "crash-branches",
                        "frames of a crash have several callers, and only the first was kept");
    }
    model.stack = writer_stack(writer, frames.items, frames.count);
    model.weight = count_of(root);
    writer_add_sample(writer, &model);
    ARRAY_CLEAR(&frames);
}

static struct open_frame open_frame(struct writer *writer, stack_id caller, struct json frame)
{
    const frame_id id = frame_of(writer, frame, json_exists(first_below(frame)));
    return (struct open_frame){json_member(frame, "subFrames"),
                               writer_stack_push(writer, caller, id), count_of(frame)};
}

void metrickit_add_tree(struct writer *writer, struct sample model, struct json root)
{
    ARRAY(struct open_frame) path = {0};
    ARRAY_PUSH(&path, open_frame(writer, 0, root));
    while (path.count) {
        struct open_frame *open = &path.items[path.count - 1];
        struct json callee;
        if (json_take_element(&open->callees, &callee) && stack_has_room(writer, path.count)) {
            const struct open_frame next = open_frame(writer, open->stack, callee);
            open->rest -= next.rest;
            ARRAY_PUSH(&path, next);
            continue;
        }
        model.stack = open->stack;
        model.weight = open->rest;
        if (open->rest > 0)
            writer_add_sample(writer, &model);
        else if (open->rest < 0)
            writer_warn(writer, "calls-outweigh-caller",
                        "calls have more samples than their caller, whose total is now theirs");
        path.count--;
    }
    ARRAY_CLEAR(&path);
}
