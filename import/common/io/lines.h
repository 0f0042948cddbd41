/* A source read as lines of text, as they arrive.
 *
 * A line comes without its LF, CRLF or CR, which may be mixed. How the bytes were split on their
 * way makes no difference. */
#ifndef IMPORT_COMMON_IO_LINES_H
#define IMPORT_COMMON_IO_LINES_H

#include "core/write/writer.h"
#include "import/common/io/source.h"

/* A folded stack of 10,000 frames fits. A longer line is left out, with a warning. */
#define MAX_LINE_BYTES ((size_t)16 << 20)

/* Start with `source`, `writer` and `stage` set. */
struct lines {
    struct source *source;
    struct writer *writer;
    const char *stage; /* for writer_progress() */
    int64_t number;    /* of the line last given, from 1 */
    bool is_unended;   /* that line was the last and had no end, so it may have been cut */

    struct buffer block;
    size_t taken;        /* of the block */
    size_t searched;     /* no line ends between `taken` and here */
    size_t next_return;  /* nor does a CR lie between `searched` and here */
    bool follows_return; /* so an LF that comes next ends no line */
    struct error error;
};

/* The text is valid until the next call. */
bool lines_next(struct lines *lines, struct text *line);

/* Frees the reader, and warns if the source broke. False if the import cannot go on. */
bool lines_finish(struct lines *lines, struct error *error);

/* The same for text in memory, such as an input's head: takes the first line off `*rest`. */
bool lines_take(struct text *rest, struct text *line);

#endif
