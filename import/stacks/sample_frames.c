#include "import/stacks/sample_frames.h"

#include "import/common/slices.h"
#include "import/stacks/numerals.h"

#define ADDRESS_CHARACTERS DIGITS "abcdefABCDEFx"

struct binary_image {
    char *path;
    uint64_t start, last;
    image_id id; /* once a frame is in it */
    bool has_uuid;
    uint8_t uuid[UUID_BYTES];
};

static bool scan_address(struct scanner *in, uint64_t *address)
{
    scan_span(in, " \t");
    return parse_address(scan_span(in, ADDRESS_CHARACTERS), address);
}

void binary_images_add(struct binary_images *images, struct text line)
{
    struct binary_image image = {0};
    struct scanner in = {line};
    struct text path, uuid;
    if (!scan_address(&in, &image.start) || !scan_accept(&in, " -"))
        return;
    if (!scan_address(&in, &image.last))
        image.last = UINT64_MAX; /* it may be given as ??? */
    if (!cut_at_last(&in.rest, "> ", &path) || !cut_at_last(&in.rest, "<", &uuid))
        return;
    path = text_trim(path);
    bool is_new;
    interner_add(&images->names, text_basename(path), &is_new);
    if (is_new) {
        image.has_uuid = parse_uuid(uuid, image.uuid);
        image.path = text_copy(path);
        ARRAY_PUSH(&images->list, image);
    }
}

void binary_images_clear(struct binary_images *images)
{
    ARRAY_EACH (struct binary_image, image, &images->list)
        free(image->path);
    ARRAY_CLEAR(&images->list);
    interner_clear(&images->names);
}

/* Takes the addresses, and the source line after them, off the label. */
static void take_place(struct text *label, struct frame *frame)
{
    struct text rest = *label, addresses, file, digits;
    if (!cut_at_last(&rest, " [0x", &addresses))
        return;
    struct scanner in = {text_skip(*label, rest.length + strlen(" ["))};
    if (!scan_address(&in, &frame->address))
        return;
    if (scan_peek(&in) == ',')
        frame->pc_kind = PC_VAGUE; /* several addresses, so symbols can give it no one line */
    scan_span(&in, ADDRESS_CHARACTERS ",.]");
    file = text_trim(in.rest);
    int64_t line;
    if (cut_at_last(&file, ":", &digits) && parse_count(digits, &line) && line <= UINT32_MAX &&
        !text_starts_with(file, "/<") && !text_starts_with(file, "<")) {
        frame->file = file;
        frame->line = (uint32_t)line;
    }
    *label = rest;
}

static void place_in_image(struct writer *writer, struct binary_images *images, struct text name,
                           struct frame *frame)
{
    const uint32_t number = interner_find(&images->names, name);
    if (!number) {
        frame->image = writer_image(writer, &(struct image){.path = name});
        return;
    }
    struct binary_image *image = &images->list.items[number - 1];
    if (!image->id)
        image->id = writer_image(
            writer, &(struct image){text_of(image->path), image->has_uuid ? image->uuid : NULL});
    frame->image = image->id;
    if (!frame->has_offset && frame->address >= image->start && frame->address <= image->last) {
        frame->has_offset = true;
        frame->image_offset = frame->address - image->start;
    }
}

frame_id sample_frame(struct writer *writer, struct binary_images *images, struct text label,
                      bool has_callees)
{
    struct frame frame = {.pc_kind = has_callees ? PC_RETURN : PC_EXACT};
    struct text image, offset = NO_TEXT;
    take_place(&label, &frame);

    if (cut_at_last(&label, " (in ", &image)) {
        cut_at_last(&image, ")", &offset);
        if (text_contains(offset, TEXT("load address")))
            frame.has_offset = parse_address(take_last_word(&offset), &frame.image_offset);
        if (!text_is(image, "<unknown binary>"))
            place_in_image(writer, images, image, &frame);
    }
    label = text_trim(label);
    const bool is_unnamed = text_is(label, "???") ? frame.address || frame.has_offset
                                                  : parse_address(label, &frame.address);
    if (!is_unnamed)
        frame.raw_symbol = label;
    return writer_frame(writer, &frame);
}
