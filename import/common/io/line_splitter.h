/* Finds the lines in a source. It knows nothing of the writer, so it can run on any thread. */
#ifndef IMPORT_COMMON_IO_LINE_SPLITTER_H
#define IMPORT_COMMON_IO_LINE_SPLITTER_H

#include "import/common/io/source.h"

/* A folded stack of 10,000 frames fits. */
#define MAX_LINE_BYTES ((size_t)16 << 20)

/* Start with the first three set, and clear `block` at the end. */
struct line_splitter {
    struct source *source;
    bool (*may_read)(void *context);
    void *context;
    bool is_unended; /* the line last given had no end */
    bool is_stopped;

    struct buffer block;
    size_t taken;        /* of the block */
    size_t searched;     /* no line ends between `taken` and here */
    size_t next_return;  /* nor does a CR lie between `searched` and here */
    bool follows_return; /* so an LF that comes next ends no line */
};

/* The text is valid until the next call. A line that is too long is given as NO_TEXT. */
bool line_split(struct line_splitter *splitter, struct text *line);

#endif
