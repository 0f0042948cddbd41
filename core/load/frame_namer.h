/* Adds names, files, lines and inlined calls to the frames of a finished database.
 *
 * This is to --symbols what the writer is to an import: the caller knows the symbol files, and no
 * SQL. Adding the same again changes nothing. */
#ifndef CORE_LOAD_FRAME_NAMER_H
#define CORE_LOAD_FRAME_NAMER_H

#include "core/base/alloc.h"
#include "core/write/writer.h"

struct frame_namer;

/* `path` is a private copy, which the caller removes if anything fails. */
struct frame_namer *frame_namer_begin(const char *path, const struct progress *progress,
                                      struct error *error);
bool frame_namer_finish(struct frame_namer *namer, struct error *error);
void frame_namer_free(struct frame_namer *namer);

/* It says to stop once the user has cancelled or a write has failed, and finishing then fails. */
struct progress frame_namer_progress(struct frame_namer *namer);

/* ---- Names and paths, by number. 0 is none. One is stored only if a frame comes to use it. ----
 */

typedef uint32_t name_number;

name_number frame_namer_name(struct frame_namer *namer, struct text text);

/* Valid until the next name is added. */
struct text frame_namer_text(const struct frame_namer *namer, name_number name);

/* ---- What the database has ---- */

/* One function of a chain, and the place in it. */
struct named_call {
    name_number raw_symbol, symbol, file;
    uint32_t line;
};

/* A frame that stacks hold. The rest of its fields are as in `struct frame`. */
struct stored_frame {
    int64_t id, image_id;
    struct named_call call;
    bool has_inlined, has_offset;
    enum pc_kind pc_kind;
    uint64_t image_offset, address, function_address, file_offset;
};

struct stored_frames {
    struct stored_frame *items;
    size_t count, capacity;
};

/* All that share a UUID are one. */
struct stored_image {
    char *name;
    bool has_uuid;
    uint8_t uuid[UUID_BYTES];
    struct stored_frames frames; /* empty until frame_namer_read_frames() */
};

struct stored_images {
    struct stored_image *items;
    size_t count, capacity;
};

const struct stored_images *frame_namer_images(const struct frame_namer *namer);
bool frame_namer_has_image(const struct frame_namer *namer, const uint8_t *uuid);

/* Reads those of all images, the first time. Call it before adding any name. */
void frame_namer_read_frames(struct frame_namer *namer);

/* ---- Adding ---- */

/* Gives a frame what it lacks of a chain, whose first call must be of the frame's own function.
 * Where the recording tells another story, the frame stays as it is. Returns whether it changed. */
bool frame_namer_add(struct frame_namer *namer, struct stored_frame *frame,
                     const struct named_call *chain, size_t count);

/* Likewise, but the chain's lines and inlined calls take the place of those that were recorded. */
bool frame_namer_replace(struct frame_namer *namer, struct stored_frame *frame,
                         const struct named_call *chain, size_t count);

/* Says that frames got lines from a file that may be of another build, and so stays with them. */
#define WARNING_SYMBOLS_UNPROVEN "symbols-unproven"

/* Adds a row to `warnings`. The name must begin with "symbols-": all other such rows than that one
 * are dropped when the database is named again, since they speak of other files. */
void frame_namer_report(struct frame_namer *namer, enum severity severity, const char *name,
                        size_t count, const char *format, ...) PRINTF_LIKE(5, 6);

#endif
