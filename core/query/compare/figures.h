/* A comparison of some recordings with some others, figure by figure.
 *
 *     comparison_add_recording(&comparison, (struct recording){SIDE_OLD, exposure});
 *     measure_tree(&comparison, ...);      and the others of measures.h; then the next recording
 *     comparison_judge(&comparison, PER_DEFAULT);
 *
 * Figures are matched by their names, so it holds nothing of the traces. A zeroed one is empty. */
#ifndef CORE_QUERY_COMPARE_FIGURES_H
#define CORE_QUERY_COMPARE_FIGURES_H

#include "core/query/calls/sample_counts.h"
#include "core/query/compare/changes.h"
#include "core/query/compare/footing.h"

enum recording_side {
    SIDE_OLD,
    SIDE_NEW,
};

/* Each is one list, with an equal share of the false alarms. */
enum figure_kind {
    FIGURE_TOTAL,
    FIGURE_SIGNPOST,
    FIGURE_EVENT,
    FIGURE_HANGS,
    FIGURE_HITCHES,
    FIGURE_LAUNCH,
    FIGURE_MEMORY,
    FIGURE_LEAKS,
    FIGURE_FUNCTION,
    FIGURE_KIND_LIMIT,
};

const char *figure_kind_name(enum figure_kind kind);

struct recording {
    enum recording_side side;
    struct exposure exposure;
    struct spread instances;  /* the lengths of those that the exposure counts, or zeroed */
    struct count_doubt doubt; /* of its samples */
};

/* What a figure is made of, which decides how it is scaled and what tells its noise. */
enum figure_model {
    MODEL_SAMPLED, /* a sum of samples, which grows with the exposure */
    MODEL_SUM,     /* likewise, of things that are all recorded */
    MODEL_STOCK,   /* a sum of what is left at the end, which may or may not grow */
    MODEL_MEAN,    /* of the lengths of instances */
    MODEL_UNENDED, /* how many of them never end */
    MODEL_SINGLE,  /* a recording has just one, such as a peak */
};

/* An instance with no end may only have been under way when the recording stopped. It is overdue
 * once it has lasted this many times as long as the longest that did end. */
#define OVERDUE_FACTOR 2

/* A figure in one recording. It is zeroed in those that lack the figure. */
struct reading {
    bool is_taken;
    double value;
    double squares;        /* of a sum's terms, added up */
    struct spread lengths; /* MODEL_MEAN */

    /* MODEL_UNENDED. */
    double instance_count; /* with those that ended */
    int64_t longest_ns;    /* that an instance lasted without being overdue */
    int64_t open_ns;       /* how long the first with no end has lasted; or INT64_MAX, for ever */
};

typedef uint32_t figure_id; /* a position, from 1; 0 means none */

struct figure_name {
    enum figure_kind kind;
    const char *measure;                             /* a constant */
    const char *name, *image, *subsystem, *category; /* NULL where they do not apply */
};

struct figure {
    struct figure_name name;
    enum figure_model model;
    enum unit unit;
    figure_id whole;                /* that it is a part of */
    bool is_share;                  /* it overlaps no other part with its measure */
    char *source;                   /* "Parser.swift:12", for a function of the new side; or NULL */
    ARRAY(struct reading) readings; /* by recording */
    bool is_left_out; /* some recordings have nothing of its kind, so it is neither shown nor fails
                       */

    /* From comparison_judge(). */
    struct difference difference;
    bool is_one_sided; /* of which no more can be said */
    bool is_doubted;   /* it is unknown only because a longer recording would explain it */
    bool fails;
};

struct comparison {
    ARRAY(struct recording) recordings;
    ARRAY(struct figure) figures;
    bool is_of_one_run; /* the sides are parts of one, so they differ only by sampling */
    struct footing footing;
    struct interner names;
};

void comparison_clear(struct comparison *comparison);

/* The readings that follow are of this one. */
void comparison_add_recording(struct comparison *comparison, struct recording recording);

/* Takes the members of `like` up to `is_share`, and copies its names. */
figure_id comparison_add_reading(struct comparison *comparison, const struct figure *like,
                                 struct reading reading);

static inline struct figure *comparison_figure(const struct comparison *comparison, figure_id id)
{
    return &comparison->figures.items[id - 1];
}

static inline struct recording *comparison_latest(const struct comparison *comparison)
{
    return &comparison->recordings.items[comparison->recordings.count - 1];
}

struct reading figure_reading(const struct figure *figure, size_t recording);

size_t comparison_count_recordings(const struct comparison *comparison, enum recording_side side);

/* The mean of a side's recordings. It was stopped if any of them was. */
struct exposure comparison_exposure(const struct comparison *comparison, enum recording_side side);

/* ---- judge.c ---- */

/* Sets the footing, and each figure's difference. Each side needs a recording. */
void comparison_judge(struct comparison *comparison, enum per wish);

/* The same, but it keeps what it has learnt of them, so that more can be judged by it. */
struct judge *judge_new(struct comparison *comparison, enum per wish);
void judge_free(struct judge *judge);

/* Sets the difference of a sum that is not in the comparison, but is part of a whole that is. */
void judge_sum(const struct judge *judge, struct figure *figure);

/* Marks the figures that really grew by more than that, and returns how many. */
int64_t comparison_fail_over(struct comparison *comparison, double percent);

/* Whether it would be worth more recordings: it might fail, but its noise is unknown. */
bool figure_is_undecided(const struct comparison *comparison, const struct figure *figure,
                         double percent);

#endif
