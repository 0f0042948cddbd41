/* The two selections of a comparison, in one trace or in two, and what answers to what. */
#ifndef CORE_QUERY_COMPARE_SIDES_H
#define CORE_QUERY_COMPARE_SIDES_H

#include "core/query/compare/figures.h"
#include "core/query/events/sources.h"

/* What some range of a trace is set against. A zeroed baseline is none. */
struct baseline {
    struct trace *trace; /* that one, or another recording */
    struct range range;  /* of it */

    /* A lane of the new trace, or 0. Each side keeps to its instances, and none counts twice. */
    lane_id signpost;

    /* Between ranges of two recordings, with no signpost, PER_INSTANCE makes each one instance. */
    enum per per;
};

bool baselines_are_equal(struct baseline a, struct baseline b);

struct compared_side {
    struct selection selection;
    struct recording recording;
};

struct sides {
    struct compared_side before, after;
    enum per wish;
    struct footing footing;
};

/* Replaces what it held, and chooses in the baseline's trace the metric that is chosen in `trace`.
 * False with no error if it was cancelled. */
bool sides_select(struct sides *sides, struct baseline baseline, struct trace *trace,
                  struct range range, const struct progress *progress, struct error *error);

/* Adds a side to a comparison, the old one first. Its readings may then be added. */
void sides_add_recording(const struct sides *sides, enum recording_side side,
                         struct comparison *comparison);
void sides_clear(struct sides *sides);

/* Whether both have samples that weigh the same thing. */
bool sides_have_like_samples(const struct sides *sides, struct error *error);

/* The one lane of `other` with the same name, under the same names, or 0. */
lane_id lane_counterpart(struct trace *other, struct trace *trace, lane_id lane);

/* Turn a lane or a source of the new side into the old side's. */
bool sides_find_lane(const struct sides *sides, lane_id *lane, struct error *error);
bool sides_find_source(const struct sides *sides, struct event_source *source, struct error *error);

#endif
