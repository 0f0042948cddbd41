/* A source read as lines of text, as they arrive.
 *
 * A line comes without its LF, CRLF or CR, which may be mixed. How the bytes were split on their
 * way makes no difference. One past MAX_LINE_BYTES is left out, with a warning. */
#ifndef IMPORT_COMMON_IO_LINES_H
#define IMPORT_COMMON_IO_LINES_H

#include "core/write/writer.h"
#include "import/common/io/line_splitter.h"

/* Start with `source`, `writer` and `stage` set. */
struct lines {
    struct source *source;
    struct writer *writer;
    const char *stage; /* for writer_progress() */
    int64_t number;    /* of the line last given, from 1 */
    bool is_unended;   /* that line was the last and had no end, so it may have been cut */
    char last_byte;    /* of that line, or NUL if it is empty */
    uint32_t text_id;  /* see lines_read_ahead(); or 0 */

    struct line_splitter splitter;
    struct lines_ahead *ahead; /* or NULL */
    struct error error;
};

/* Before the first line, has another thread do the reading, unless the source is a pipe. Lines that
 * begin with a tab then mostly have a small `text_id`, which is the same for the same text. */
void lines_read_ahead(struct lines *lines);

/* The text is valid until the next call. */
bool lines_next(struct lines *lines, struct text *line);

/* Frees the reader, and warns if the source broke. False if the import cannot go on. */
bool lines_finish(struct lines *lines, struct error *error);

/* The same for text in memory, such as an input's head: takes the first line off `*rest`. */
bool lines_take(struct text *rest, struct text *line);

static inline char last_byte_of(struct text line)
{
    return (char)(line.length ? line.data[line.length - 1] : 0);
}

#endif
