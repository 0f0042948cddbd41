#include "core/query/calls/describe.h"

#include <inttypes.h>

bool frame_is_own(const struct frame_info *frame)
{
    return !frame->is_system && (frame->image[0] || !frame_lacks_symbol(frame));
}

void describe_source(struct buffer *out, const struct frame_info *frame)
{
    buffer_add(out, text_basename(text_of(frame->file)));
    if (frame->file[0] && frame->line)
        buffer_printf(out, ":%" PRIu32, frame->line);
}

static bool is_named_for_image(const struct frame_info *frame)
{
    const struct text name = text_of(frame->name);
    return text_starts_with(name, frame->image) &&
           text_starts_with(text_skip(name, strlen(frame->image)), " + 0x");
}

bool frame_lacks_symbol(const struct frame_info *frame)
{
    return text_starts_with(text_of(frame->name), "0x") || is_named_for_image(frame);
}

void describe_frame(struct buffer *out, const struct frame_info *frame)
{
    buffer_printf(out, "%s%s", frame->name, frame->is_inlined ? INLINED_MARK : "");
    if (frame->image[0] && !is_named_for_image(frame))
        buffer_printf(out, "  (%s)", frame->image);
    if (frame->file[0])
        buffer_add_string(out, "  ");
    describe_source(out, frame);
}
