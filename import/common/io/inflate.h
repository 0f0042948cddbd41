/* The limit on compressed input. Deflate can make 1,032 bytes of one, so that a few megabytes would
 * keep an import busy for an hour. Real recordings make 10 to 50, except where they hold padding.
 */
#ifndef IMPORT_COMMON_IO_INFLATE_H
#define IMPORT_COMMON_IO_INFLATE_H

#include "import/common/io/source.h"

/* A stream is judged a stretch of its output at a time, so a shorter one may inflate as it likes.
 * Instruments pads some files with 100 MiB of zeros, and others with 5. */
#define MAX_INFLATION 250
#define STRETCH_BYTES (UINT64_C(20) << 20)
#define PADDED_STRETCH_BYTES (UINT64_C(256) << 20)

/* Nor may the files of an archive together, if they make more than this. */
#define PADDED_ARCHIVE_BYTES (UINT64_C(2) << 30)

/* Notes what a source has just taken and made, and fails it if that passes the limit. */
void inflation_count(struct source *source, uint64_t taken_bytes, uint64_t made_bytes);

/* Says that the limit was passed, and returns false. */
bool inflation_fail(struct error *error);

/* A stream ends where it passes the limit, as a damaged one does. This tells the two apart: it
 * fails for the first, whose rows are not worth keeping. */
bool inflation_check(const struct source *source, struct error *error);

/* source_inflate() with the longer stretch. */
struct source *source_inflate_padded(struct source *source);

#endif
