/* What a call tree weighs: the samples of the range, or the bytes that were allocated in it. */
#ifndef TUI_VIEWS_CALLTREE_WEIGHTS_H
#define TUI_VIEWS_CALLTREE_WEIGHTS_H

#include "core/query/calls/profile.h"
#include "core/query/calls/stack_table.h"
#include "core/query/memory/memory.h"
#include "tui/app/app.h"

struct weights {
    bool is_bytes;
    bool offers_bytes;
    struct memory_filter blocks; /* which, if it is bytes; the range is always the app's */
    char *category, *caption;    /* for `blocks` to borrow, and what it picks in words; or NULL */
    bool keeps_to_lane;          /* the one that is selected on the timeline */

    /* What `profile` was gathered for. */
    bool is_gathered;
    struct range range;
    int64_t edition; /* see live.h */
    lane_id lane;

    struct profile profile;
    enum unit unit;
    const char *remark;   /* why the profile is empty, or what to bear in mind; or NULL */
    struct buffer advice; /* for `remark` to borrow */
};

/* Samples, unless the trace has only blocks. */
void weights_init(struct weights *weights, struct trace *trace);
void weights_clear(struct weights *weights);

void weights_use_samples(struct weights *weights);

/* Copies both. With no caption, the heading does not say which blocks they are. */
void weights_use_blocks(struct weights *weights, const struct memory_filter *blocks,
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
