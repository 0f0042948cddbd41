/* A tally stands for everything in one stretch of time: a stored bucket, or a cell on screen.
 *
 * Tallies add up exactly and in any order, so a cell is the same whether it was made from marks or
 * from buckets of any size. */
#ifndef CORE_INDEX_TALLY_H
#define CORE_INDEX_TALLY_H

#include "core/index/mark.h"
#include "core/model/viewport.h"

/* A zeroed tally is empty. */
struct tally {
    bool is_occupied;
    int64_t starts;              /* marks that begin here */
    int64_t amount[STATE_LIMIT]; /* by state: nanoseconds covered, or the weight of points */
    double low;                  /* the least level; the greatest is `top.level` */
    struct mark top;             /* the mark that speaks for the rest: the longest or highest */
};

/* A tally for each cell, while marks are added. Start with the first three members set. */
struct tally_row {
    struct tally *tallies;
    struct cells cells;
    bool may_overlap; /* so that any number of marks can each cover most cells */

    /* What covers whole cells, as a segment tree: node n stands for 2n and 2n + 1, and the cells
     * are the nodes from `cells.count` on. */
    struct tally *covers;
};

/* Counts the part of a mark that lies in `window`, which the mark touches and the cells cover. */
void tally_row_add(struct tally_row *row, struct range window, const struct mark *mark);

/* The tallies are complete only after this. */
void tally_row_finish(struct tally_row *row);

void tally_add(struct tally *sum, const struct tally *part);

int64_t tally_total(const struct tally *tally);
int64_t tally_cpu(const struct tally *tally);
enum state tally_dominant_state(const struct tally *tally);

/* Like marks, tallies are coded against the one before: `*previous_top` starts zeroed. */
void tally_encode(struct buffer *out, struct mark *previous_top, const struct tally *tally);
bool tally_decode_into(struct bytes *in, struct mark *previous_top, struct tally *sum);

#endif
