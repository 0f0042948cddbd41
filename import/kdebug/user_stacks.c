/* From the addresses that kperf logs to frames, with the images and names that are known. */
#include "core/base/arith.h"
#include "import/kdebug/machine.h"

/* Without symbols, two addresses closer than this are taken to be in one function. */
#define NEAR_BYTES 1024

/* The last word is the link register or the top of the stack, saved in case the leaf has no frame.
 */
size_t raw_stack_depth(const struct raw_stack *stack)
{
    return stack->count - (stack->count > 1 && stack->count == stack->stated_count);
}

static image_id id_of_image(struct machine *machine, struct loaded_image *image)
{
    if (!image->id)
        image->id = writer_image(machine->writer,
                                 &(struct image){writer_name_text(machine->writer, image->path),
                                                 image->has_uuid ? image->uuid : NULL});
    return image->id;
}

struct code_place {
    struct loaded_image *image; /* or NULL */
    uint32_t function;          /* see sent_names.h */
};

static struct code_place place_of(struct machine *machine, int64_t pid, uint64_t address)
{
    struct loaded_image *image = images_find(&machine->images, pid, address);
    const uint32_t function = image && (image->path || image->has_uuid)
                                  ? sent_names_find(&machine->names, image, address)
                                  : IN_NO_IMAGE;
    return (struct code_place){function == IN_NO_IMAGE ? NULL : image, function};
}

static frame_id user_frame(struct machine *machine, int64_t pid, uint64_t address, bool is_leaf)
{
    struct frame frame = {.address = address};
    const uint64_t instruction = address - !is_leaf; /* a return address is just past its call */
    const struct code_place place = place_of(machine, pid, instruction);
    if (place.image) {
        frame.raw_symbol = sent_names_symbol(&machine->names, place.function);
        frame.image = id_of_image(machine, place.image);
        frame.has_offset = true;
        frame.image_offset = instruction - place.image->address;
    }
    return writer_frame(machine->writer, &frame);
}

static bool are_in_one_function(struct machine *machine, int64_t pid, uint64_t a, uint64_t b)
{
    const struct code_place at_a = place_of(machine, pid, a), at_b = place_of(machine, pid, b);
    const struct loaded_image *image = at_a.image;
    if (image != at_b.image || at_a.function != at_b.function)
        return false;
    if (at_a.function > IN_NO_IMAGE)
        return true;
    if (image && image->has_uuid) {
        const struct image named = {writer_name_text(machine->writer, image->path), image->uuid};
        const char *of_a = symbol_files_find(&machine->symbols, &named, a - image->address);
        const char *of_b = symbol_files_find(&machine->symbols, &named, b - image->address);
        if (of_a || of_b)
            return of_a == of_b;
    }
    return MAX(a, b) - MIN(a, b) < NEAR_BYTES;
}

/* Where a leaf that has no frame will return to, or 0. Only arm64, which alone counts at 24 MHz,
 * has that in a register. A leaf with a frame leaves in it its caller, which is then the next frame
 * too, or the place after its own last call. */
static uint64_t unframed_caller(struct machine *machine, int64_t pid, const struct raw_stack *stack)
{
    const size_t depth = raw_stack_depth(stack);
    if (depth == stack->count ||
        machine->timebase.numerator * UINT64_C(3) != machine->timebase.denominator * UINT64_C(125))
        return 0;
    const uint64_t leaf = stack->items[0], next = depth > 1 ? stack->items[1] : 0;
    const uint64_t link = strip_signature(stack->items[depth], leaf, next);
    const bool is_code = link % 4 == 0 && (link >> 32 || place_of(machine, pid, link - 1).image);
    return is_code && link != next && !are_in_one_function(machine, pid, leaf, link - 1) ? link : 0;
}

stack_id user_stack(struct machine *machine, int64_t pid, const struct raw_stack *raw)
{
    stack_id stack = 0;
    for (size_t i = raw_stack_depth(raw); i-- > 0;) {
        const uint64_t caller = i ? 0 : unframed_caller(machine, pid, raw);
        if (caller)
            stack =
                writer_stack_push(machine->writer, stack, user_frame(machine, pid, caller, false));
        if (raw->items[i])
            stack = writer_stack_push(machine->writer, stack,
                                      user_frame(machine, pid, raw->items[i], i == 0));
    }
    return stack;
}
