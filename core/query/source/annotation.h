/* A function's source with its weights beside it: the rows of the Source view and of `source`. */
#ifndef CORE_QUERY_SOURCE_ANNOTATION_H
#define CORE_QUERY_SOURCE_ANNOTATION_H

#include "core/query/calls/breakdown.h"
#include "core/query/source/files.h"

/* A function's lines are nearly always in one file. Of more than this, the rest get no text. */
#define MAX_ANNOTATED_FILES 8

#define WHOLE_FILES UINT32_MAX

struct annotated_line {
    const struct source_file *file; /* or NULL, if it has none or was not looked for */
    struct line_weight weight;      /* with no frame if no stack holds the line */
    struct text text;               /* or NO_TEXT */
    bool follows_gap;               /* lines of text before it are left out */
};

/* It borrows from the breakdown and the files. */
struct annotation {
    /* The heaviest file first, and each in order. Lines that are not known come last. */
    ARRAY(struct annotated_line) lines;
    size_t file_count;
    size_t hottest;       /* the position of the known line of the greatest rank, or else 0 */
    int64_t lineless;     /* the total of the lines that are not known */
    struct buffer remark; /* what is missing or doubtful, and what to do; may be empty */
};

/* Replaces what it held. It has the lines that have weight, that of `anchor` unless it is 0, and
 * `context_count` lines of text around each. */
void annotation_make(struct annotation *annotation, const struct breakdown *breakdown,
                     struct frames *frames, struct source_files *files, frame_id anchor,
                     uint32_t context_count);
void annotation_clear(struct annotation *annotation);

/* The position of a frame's line, or else of the hottest. */
size_t annotation_find(const struct annotation *annotation, const struct frame_info *frame);

#endif
