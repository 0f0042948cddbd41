/* Gives names to the frames of a finished database that have only an image and an offset.
 *
 * This is to --symbols what the writer is to an import: the caller knows the symbol files, and no
 * SQL. A frame that has a name keeps it. */
#ifndef CORE_LOAD_FRAME_NAMER_H
#define CORE_LOAD_FRAME_NAMER_H

#include "core/write/writer.h"

struct frame_namer;

/* `path` is a private copy, which the caller removes if anything fails. */
struct frame_namer *frame_namer_begin(const char *path, const struct progress *progress,
                                      struct error *error);
bool frame_namer_finish(struct frame_namer *namer, struct error *error);
void frame_namer_free(struct frame_namer *namer);

/* False, with the error set, once the user has cancelled or a write has failed. */
bool frame_namer_progress(struct frame_namer *namer, double fraction, struct error *error);

/* Whether the trace has an image with this UUID, and how many of its frames still lack a name. */
bool frame_namer_has_image(const struct frame_namer *namer, const uint8_t *uuid);
size_t frame_namer_count_unnamed(const struct frame_namer *namer, const uint8_t *uuid);

struct frame_name {
    struct text raw_symbol;
    struct text symbol;
};

/* False if no symbol holds the offset. The texts need last only until the next call. */
typedef bool symbol_finder(void *context, uint64_t image_offset, struct frame_name *name);

/* Asks for each unnamed frame of the image, by rising offset, until done or cancelled. Returns how
 * many were named. */
size_t frame_namer_apply(struct frame_namer *namer, const uint8_t *uuid, symbol_finder *find,
                         void *context);

/* Adds a row to `warnings`. The name must begin with "symbols-": such rows are dropped when the
 * database is named again, since they speak of other files. */
void frame_namer_report(struct frame_namer *namer, enum severity severity, const char *name,
                        size_t count, const char *format, ...) PRINTF_LIKE(5, 6);

#endif
