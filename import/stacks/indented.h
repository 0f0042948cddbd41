/* A call tree written a node to a line, parents first, with children further in. A node's own
 * weight is added once its children have been seen. */
#ifndef IMPORT_STACKS_INDENTED_H
#define IMPORT_STACKS_INDENTED_H

#include "import/stacks/clockless.h"

#define NO_SELF INT64_C(-1)

struct tree_row {
    size_t indent;
    int64_t total;
    int64_t self;     /* or NO_SELF, to take what the children leave of the total */
    int64_t rounding; /* how far the two together may be from the truth */

    /* What the row stands for: one of these. */
    frame_id frame;
    owner_id owner;
    enum state state;
};

/* Start with `reader` set. */
struct indented {
    struct clockless *reader;
    ARRAY(struct open_node) path;
    bool is_inverted;       /* children are callers; found out from the weights */
    int64_t missing_weight; /* that is in totals, and in no self weight below them */
    int64_t first_short_line;
};

/* Closes the rows that are no parents of one with this indent, and gives the place of its parent.
 * It has no stack if that is a thread, a process or nothing. */
struct call_site indented_close_to(struct indented *tree, size_t indent);

void indented_add(struct indented *tree, struct tree_row row);

/* Closes all rows. The tree may then be used again. */
void indented_finish(struct indented *tree);

#endif
