/* What differs between two recordings, or between one instance of a signpost and the others, and
 * whether chance could explain it. */
#ifndef CORE_QUERY_COMPARE_CHANGES_H
#define CORE_QUERY_COMPARE_CHANGES_H

#include "core/query/calls/calltree.h"
#include "core/query/compare/noise.h"
#include "core/query/events/signposts.h"

struct difference {
    int64_t before, after;

    /* Chance alone moves any figure of the list further than its noise about one time in twenty.
     * NOISE_UNKNOWN where there is nothing to judge that by. */
    int64_t noise;
};

enum verdict {
    VERDICT_SAME,
    VERDICT_NOISE, /* within it */
    VERDICT_UNKNOWN,
    VERDICT_SLOWER, /* or larger */
    VERDICT_FASTER,
};

enum verdict difference_verdict(struct difference difference);

/* "slower", or for bytes "larger", and so on. */
const char *verdict_name(enum verdict verdict, enum unit unit);

/* Whether it is slower or faster. */
bool difference_is_real(struct difference difference);

/* For a footing in doubt: `total`, but with its noise unknown if it is real and `rate` does not
 * bear it out. */
struct difference difference_unless_doubted(struct difference total, struct difference rate);

/* Of the mean lengths of two groups, either of which may be NULL, in a list of so many figures. */
struct difference difference_of_groups(const struct group *before, const struct group *after,
                                       size_t figure_count);

/* From `before`; infinite if that is 0 and `after` is not. */
double difference_percent(struct difference difference);

struct sampled {
    int64_t weight, count;
};

/* `before` is the sum of `before_count` things like `after`. The noise is `errors` standard errors
 * of sampling. */
struct difference sampled_difference(struct sampled before, double before_count,
                                     struct sampled after, double errors);

/* The names are borrowed from the trees' stacks. */
struct function_change {
    struct function function;
    function_id after_id; /* in the stacks of `after`, or 0 if it is not in that tree */
    struct difference self, total;
    frame_id after_frame; /* for its file and line; 0 if `after_id` is */
};

struct function_changes {
    struct difference whole;
    ARRAY(struct function_change) functions; /* by the change in self, then total, largest first */
};

/* Matches functions by name and image, so the trees may be of different traces. The weights of
 * `before` are divided by `before_count`: 1, or an instance's `other_count`. */
void changes_of_functions(struct function_changes *changes, const struct calltree *before,
                          double before_count, const struct calltree *after);

/* One of `before` and `after` may be NULL. They point into the lists that were compared. */
struct signpost_change {
    const struct group *before, *after;
    struct difference mean_ns;
};

struct signpost_changes {
    struct signpost_change *items;
    size_t count, capacity;
};

/* Matches signposts that have a length by identity. The largest change in the mean comes first. */
void changes_of_signposts(struct signpost_changes *changes, const struct signpost_summary *before,
                          const struct signpost_summary *after);

#endif
