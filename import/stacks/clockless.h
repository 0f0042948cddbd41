/* What the importers of call trees with no clock share: reading lines, naming frames, and adding
 * weights. */
#ifndef IMPORT_STACKS_CLOCKLESS_H
#define IMPORT_STACKS_CLOCKLESS_H

#include "core/base/hash.h"
#include "import/common/importer.h"
#include "import/common/io/lines.h"
#include "import/common/stack_limit.h"

/* Text with more than this before a tree is a document that quotes one. */
#define MAX_PREAMBLE_LINES 60

struct clockless {
    struct writer *writer;
    struct lines lines;
    int64_t line_number; /* that warnings name */
    int64_t total_weight;
    struct interner labels;
    ARRAY(frame_id) frame_of_label;
};

/* Where a weight belongs. Any member may be 0. */
struct call_site {
    owner_id owner;
    enum state state;
    stack_id stack;
};

struct clockless clockless_begin(struct import *import, const struct input *input,
                                 const char *stage);

/* The text is valid until the next call. */
bool clockless_next_line(struct clockless *reader, struct text *line);

/* Frees the reader. If no weight was added, fails with `if_empty`. */
bool clockless_finish(struct clockless *reader, const char *if_empty, struct error *error);

/* The frame of a symbol, or of an address such as 0x1f40. The image may be empty. */
frame_id clockless_frame_in(struct clockless *reader, struct text image, struct text name);

/* Of a label in DTrace's manner, "libc.so.1`read"; no text if it names none. */
struct text image_of_label(struct text label);

/* The frame of a label, with or without an image. */
frame_id clockless_frame(struct clockless *reader, struct text label);

/* A weight of 0 adds nothing. */
void clockless_add(struct clockless *reader, struct call_site site, int64_t weight);

/* Counts the current line in `warnings`. `expected` completes "the line is not ...". */
void clockless_skip_line(struct clockless *reader, const char *expected);

#endif
