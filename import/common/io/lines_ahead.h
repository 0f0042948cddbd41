/* Splits a file into lines on a thread of its own, for lines.c.
 *
 * Lines that begin with a tab are frames, and most of a profile is the same ones again and again.
 * Those get ids here, so that the reader need not so much as look at their text. */
#ifndef IMPORT_COMMON_IO_LINES_AHEAD_H
#define IMPORT_COMMON_IO_LINES_AHEAD_H

#include "import/common/io/lines.h"

struct lines_ahead *lines_ahead_new(struct source *source);

/* As line_split(), and it sets `is_unended`, `text_id` and `last_byte`. */
bool lines_ahead_next(struct lines *lines, struct text *line);

void lines_ahead_free(struct lines_ahead *ahead);

#endif
