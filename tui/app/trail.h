/* The way to the present screen, as a script of keys. `Y` and the last visit both use it.
 *
 * The timeline can say all that it shows in words (see spot.h), so what is done there leaves no
 * record. Each stay in the other views is a leg: the spot where it began, and the keys since. So a
 * view needs no code to be reopened, whatever state it has. */
#ifndef TUI_APP_TRAIL_H
#define TUI_APP_TRAIL_H

#include "core/base/alloc.h"
#include "tui/app/view.h"

struct leg {
    struct buffer spot, keys;
    size_t depth;    /* of the app's history at the spot */
    uint32_t views;  /* a bit for each that it went through */
    bool is_lasting; /* it changed what every view may see, such as the lanes */
};

struct trail {
    ARRAY(struct leg) legs;
    size_t floor;      /* how much of the app's history is older than the trail */
    bool is_on_leg;    /* the last one goes on */
    int width, height; /* of the screen on that leg */
    bool has_moved;    /* since the trace was opened */

    /* Of the input that is being handled. */
    struct buffer typed; /* its keys, if it ended a prompt */
    bool is_left_out;
};

/* Forgets the way so far. */
void trail_restart(struct app *app);

/* Has the input handled, and notes it if it is part of the way. */
void trail_follow(struct app *app, const struct user_input *input,
                  void (*handle)(struct app *app, const struct user_input *input));

/* For an action that is not to be done again, such as writing a file. If it moves the place, it
 * calls the second, and a new leg starts from wherever that is. */
void trail_leave_out(struct app *app);
void trail_jump(struct app *app);

/* Views take back their own steps in turn with the app's, so they go by how many those are. */
void trail_set_depth(struct app *app, size_t depth);

/* Go to the spot, and press the keys. */
struct route {
    struct buffer spot, keys;
    bool is_exact; /* false if the way was too long, and its start is left out */
};

struct route trail_route(struct app *app);
void route_clear(struct route *route);

#endif
