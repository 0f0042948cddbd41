/* Frames as text, so that every view and report words them alike. */
#ifndef CORE_QUERY_CALLS_DESCRIBE_H
#define CORE_QUERY_CALLS_DESCRIBE_H

#include "core/query/calls/frames.h"

/* Follows the name of an inlined function. */
#define INLINED_MARK " [inlined]"
#define SHORT_INLINED_MARK " [i]"

/* Whether its name is only an address, or an image and an offset. */
bool frame_lacks_symbol(const struct frame_info *frame);

/* Whether it is the program's. An address in no image could be anyone's, or the unwinder's slip. */
bool frame_is_own(const struct frame_info *frame);

/* "Decoder.swift:12", or as much of that as the trace has, which may be nothing. */
void describe_source(struct buffer *out, const struct frame_info *frame);

/* "decode() [inlined]  (PhotoLab)  Decoder.swift:12". */
void describe_frame(struct buffer *out, const struct frame_info *frame);

#endif
