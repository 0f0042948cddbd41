/* What a call tree weighs: the samples of the range, or the bytes that were allocated in it. */
#ifndef TUI_EXPLORER_WEIGHTS_H
#define TUI_EXPLORER_WEIGHTS_H

#include "core/query/profile.h"
#include "core/query/stack_table.h"
#include "tui/app.h"

struct weights {
    bool is_bytes;
    bool keeps_to_lane; /* the one that is selected on the timeline */

    /* What `profile` was gathered for. Clear `is_gathered` after changing the above. */
    bool is_gathered;
    struct range range;
    lane_id lane;

    struct profile profile;
    enum unit unit;
    const char *remark; /* why the profile is empty, or what to bear in mind; or NULL */
};

void weights_clear(struct weights *weights);

bool weights_are_current(const struct weights *weights, const struct app *app);

/* False if it was interrupted. */
bool weights_gather(struct weights *weights, struct app *app, const struct progress *progress);

/* Which part of the weights a node of the tree stands for. */
struct whereabouts {
    struct stack_test test;
    owner_id thread; /* or 0 for any */
    unsigned states; /* a bit for each enum state */
};

/* Shows it on the timeline, over the whole trace. */
void weights_show(const struct weights *weights, struct app *app, struct whereabouts *part);

#endif
