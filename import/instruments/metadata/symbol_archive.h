/* A .symbolsarchive, from Xcode 13 on: the symbols of one image that a recording hit. */
#ifndef IMPORT_INSTRUMENTS_METADATA_SYMBOL_ARCHIVE_H
#define IMPORT_INSTRUMENTS_METADATA_SYMBOL_ARCHIVE_H

#include "core/base/alloc.h"
#include "core/write/writer.h"

struct archived_ranges {
    struct archived_range *items; /* sorted by offset */
    size_t count, capacity;
};

/* A zeroed archive has no symbols. */
struct symbol_archive {
    struct buffer bytes;
    uint32_t version;
    struct text segments, inlines, strings;
    struct archived_ranges symbols, lines;
};

/* Indexes `archive->bytes`. Any version is accepted whose sizes check out. */
bool symbol_archive_parse(struct symbol_archive *archive);

/* Fills in the frame's symbol, file, line and inlined calls, as far as they are known. The calls go
 * into `room`, which holds MAX_INLINE_DEPTH. */
void symbol_archive_describe(const struct symbol_archive *archive, struct text segment_name,
                             uint64_t offset_in_segment, struct frame *frame,
                             struct inlined_call *room);

/* 0 if the archive does not say. */
uint64_t symbol_archive_segment_bytes(const struct symbol_archive *archive, struct text name);

void symbol_archive_clear(struct symbol_archive *archive);

#endif
