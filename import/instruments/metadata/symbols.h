/* Turns the addresses of a run into frames, by whichever of the two schemes the bundle uses. */
#ifndef IMPORT_INSTRUMENTS_METADATA_SYMBOLS_H
#define IMPORT_INSTRUMENTS_METADATA_SYMBOLS_H

#include "import/instruments/metadata/bundle.h"

enum address_kind {
    ADDRESS_PC,
    ADDRESS_RETURN,   /* just past its call, which may be past the end of its function */
    ADDRESS_ANALYSED, /* one or the other throughout a stack, by the version of Instruments */
};

struct symbols *symbols_new(const struct bundle *bundle);
void symbols_free(struct symbols *symbols);

/* Says whether analysed addresses lie one past their instruction. Without this, the version of the
 * symbol archives decides. */
void symbols_set_bias(struct symbols *symbols, bool is_one_past);

frame_id symbols_frame(struct symbols *symbols, int64_t pid, uint64_t address,
                       enum address_kind kind);

/* An image whose __TEXT dyld put at this address. Add all before asking for a frame. The path is
 * borrowed. */
void symbols_add_image(struct symbols *symbols, int64_t pid, struct image image, uint64_t address);

/* The frame of a call that returns to this offset in an image. */
frame_id symbols_caller(struct symbols *symbols, const uint8_t *uuid, uint32_t return_offset);

/* After the last frame. */
void symbols_warn_if_absent(const struct symbols *symbols);

#endif
