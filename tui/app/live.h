/* Browsing a trace while it arrives: keeping up with it, its status line, and saving it. */
#ifndef TUI_APP_LIVE_H
#define TUI_APP_LIVE_H

#include "core/live/stream.h"
#include "tui/screen/grid.h"

struct app;
struct document;

enum following {
    FOLLOWS_NOTHING,
    FOLLOWS_START,  /* the viewport widens until it spans some seconds, and then slides */
    FOLLOWS_NEWEST, /* it keeps its zoom, and slides */
    FOLLOWS_ALL,    /* it widens, to keep the whole trace in view */
};

/* A zeroed one stands for a trace that was whole when it was opened. */
struct live {
    struct stream *stream; /* borrowed */
    struct stream_status status;
    bool is_only_copy; /* the input cannot be read again */
    bool is_saved;
    bool has_warned_of_quitting;

    /* Views other than the timeline see the trace end here. It moves only now and then, and only
     * while following, so that they can be read. */
    int64_t horizon_ns;
    int64_t revision;        /* of the trace, when that last moved */
    int64_t edition;         /* moves with it or the metric, and makes stale what was worked out */
    int64_t next_horizon_ns; /* on the machine's clock */
};

/* The app's trace must be the stream's. */
void live_begin(struct app *app, struct stream *stream, bool is_only_copy);

/* Call the first before sleeping, and the second before the next input or draw. */
void live_rest(struct document *document);
void live_catch_up(struct app *app);

bool live_is_reading(const struct live *live);
void live_draw_status(struct app *app, struct area row);

/* Actions. */
void live_follow(struct app *app, int unused);
void live_stop(struct app *app, int unused);

/* If quitting would lose a capture or bookmarks, says so and returns false; but not twice in a row.
 */
bool live_allows_quitting(struct app *app);

#endif
