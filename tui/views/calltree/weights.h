/* What a call tree weighs: the range's samples, its events of one sort, or the bytes allocated in
 * it. In a comparison, the same of the baseline too. */
#ifndef TUI_VIEWS_CALLTREE_WEIGHTS_H
#define TUI_VIEWS_CALLTREE_WEIGHTS_H

#include "core/query/compare/call_changes.h"
#include "core/query/events/event_stacks.h"
#include "core/query/memory/memory.h"
#include "tui/app/app.h"

struct weights {
    bool is_bytes;
    bool offers_bytes;
    bool keeps_to_lane;          /* the one that is selected on the timeline */
    struct memory_filter blocks; /* which, if it is bytes; the range is always the app's */
    char *category, *caption;    /* for `blocks` to borrow, and what it picks in words; or NULL */

    /* Unless it is bytes. They follow the selected lane until the user chooses. */
    struct event_source events; /* zeroed for samples */
    bool is_chosen, by_count;
    struct {
        lane_id lane;
        bool is_item_range;
        size_t lane_count;
    } followed;

    /* Time that another view picked out. It stands in for all else at the place that names it. */
    struct {
        uint32_t number;
        struct range range;
        struct profile profile;
        struct buffer caption;
    } excerpt;

    /* What `profile` was gathered for. */
    bool is_excerpt;
    bool is_gathered;
    bool has_pushed_stacks; /* which last only as long as the trace has `revision` */
    struct range range;
    int64_t edition; /* see live.h */
    int64_t revision;
    lane_id lane;
    struct baseline baseline;

    struct profile profile;
    enum unit unit;
    const char *remark;   /* why the profile is empty, or what to bear in mind; or NULL */
    struct buffer advice; /* for `remark` to borrow */

    /* A comparison that is refused leaves both profiles empty, and `remark` says why. */
    bool is_compared, is_refused;
    struct profile old_profile;
    struct stack_table *old_stacks;
    struct tree_terms terms;
    double divisor; /* of the old weights */
};

/* Samples, unless the trace has only blocks. */
void weights_init(struct weights *weights, struct trace *trace);
void weights_clear(struct weights *weights);

void weights_use_samples(struct weights *weights);

/* Copies both. With no caption, the heading does not say which blocks they are. */
void weights_use_blocks(struct weights *weights, const struct memory_filter *blocks,
                        const char *caption);

static inline bool weights_are_events(const struct weights *weights)
{
    return !weights->is_bytes && !weights->is_excerpt && weights->events.lane;
}

static inline bool weights_are_stock(const struct weights *weights)
{
    return weights->is_bytes && weights->blocks.lifespan == LIFESPAN_PERSISTENT;
}

/* A source of samples, or a zeroed one, means the samples. */
void weights_use_events(struct weights *weights, struct event_source source);

/* Goes round the samples and each sort of event that makes a tree. False if there is no other. */
bool weights_use_next(struct weights *weights, struct trace *trace);

/* Call before asking whether they are current. */
void weights_follow_lane(struct weights *weights, const struct app *app);

/* "block", "event" or "sample". */
const char *weights_noun(const struct weights *weights);

/* Takes the profile. */
void weights_use_excerpt(struct weights *weights, struct app *app, struct profile *profile,
                         const char *caption);

bool weights_are_current(const struct weights *weights, const struct app *app);

/* False if it was interrupted. */
bool weights_gather(struct weights *weights, struct app *app, const struct progress *progress);

/* Which part of the weights a node of the tree stands for. */
struct whereabouts {
    struct stack_test test;
    owner_id thread; /* or 0 for any */
    unsigned states; /* a bit for each enum state */
};

/* Adds a lane over the whole trace: its samples, or the live bytes of its blocks. */
void weights_show(const struct weights *weights, struct app *app, struct whereabouts *part);

#endif
