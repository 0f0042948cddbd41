/* What the importers of call trees with no clock share: reading lines, naming frames, and adding
 * weights. */
#ifndef IMPORT_TEXT_CLOCKLESS_H
#define IMPORT_TEXT_CLOCKLESS_H

#include "core/base/hash.h"
#include "import/importer.h"
#include "import/io/lines.h"

/* The weight of deeper calls goes to their caller at this depth, with a warning. */
#define MAX_CALL_DEPTH 16384

struct clockless {
    struct writer *writer;
    struct lines lines;
    int64_t total_weight;
    struct interner labels;
    ARRAY(frame_id) frame_of_label;
};

struct clockless clockless_begin(struct import *import, const struct input *input,
                                 const char *stage);

/* Frees the reader. If no weight was added, fails with `if_empty`. */
bool clockless_finish(struct clockless *reader, const char *if_empty, struct error *error);

/* The frame of `symbol`, `0x1f40`, or either after an image's name and a backquote. */
frame_id clockless_frame(struct clockless *reader, struct text label);

/* A weight of 0 adds nothing. */
void clockless_add(struct clockless *reader, owner_id owner, stack_id stack, int64_t weight);

/* Counts the current line in `warnings`. `expected` completes "the line is not ...". */
void clockless_skip_line(struct clockless *reader, const char *expected);

/* Whether a call at this depth, from 0, may be kept. Warns if not. */
bool clockless_admits_depth(struct clockless *reader, size_t depth);

#endif
