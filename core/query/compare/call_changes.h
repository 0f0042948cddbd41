/* How the two sides of a call tree differ, at any node, line or caller.
 *
 * The tree's functions are judged as `diff` judges them, and any other part by what they show.
 * Where `diff` also tests signposts, hangs or memory, it shares its false alarms among more lists,
 * so its margin is a few percent wider than the screen's. */
#ifndef CORE_QUERY_COMPARE_CALL_CHANGES_H
#define CORE_QUERY_COMPARE_CALL_CHANGES_H

#include "core/query/compare/sides.h"

struct tree_terms {
    enum unit unit;
    bool are_samples; /* or else events or blocks, which are all recorded */
    struct count_doubt doubt;
};

/* All that it takes to turn two sums into a difference. It must stay where it is. */
struct yardstick {
    struct comparison comparison;
    struct judge *judge; /* NULL while it is zeroed */
    struct tree_terms terms;
    figure_id whole;
};

/* Replaces what it held. The tree has the sides' profiles. False if it was cancelled. */
bool yardstick_make(struct yardstick *yardstick, const struct calltree *tree,
                    const struct sides *sides, struct tree_terms terms,
                    const struct progress *progress);
void yardstick_clear(struct yardstick *yardstick);

struct difference difference_in_whole(const struct yardstick *yardstick);
struct difference difference_in_total(const struct yardstick *yardstick, struct sums before,
                                      struct sums after);
struct difference difference_in_self(const struct yardstick *yardstick, struct sums before,
                                     struct sums after);

#endif
