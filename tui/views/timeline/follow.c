/* Keeping the newest event in view while a stream adds to the trace. */
#include "tui/views/timeline/internal.h"

/* 67 ms: a screen is some seconds, and moves often enough to look smooth. */
#define SLIDING_CELL_NS (INT64_C(1) << 26)

static void resume(struct app *app)
{
    struct place *place = &app->place;
    if (!place->following) {
        app_remember(app);
        place->following = FOLLOWS_NEWEST;
    }
    place->has_range = place->has_item = false;
    timeline_of(app)->is_selecting = false;
    timeline_of(app)->hovered_lane = 0;
}

/* Widening goes by doubling, so that the picture stands still in between. */
static int64_t following_cell_ns(const struct place *place, struct range extent)
{
    if (place->following == FOLLOWS_NEWEST)
        return place->viewport.cell_ns;
    int64_t cell_ns = 1;
    while (cell_ns <= range_length(extent) / MAX(place->viewport.count - 1, 1))
        cell_ns *= 2;
    return place->following == FOLLOWS_START ? MIN(cell_ns, SLIDING_CELL_NS) : cell_ns;
}

/* The cursor rides on the newest event, unless the pointer holds it at a column. */
static void keep_up(struct app *app)
{
    struct place *place = &app->place;
    const struct timeline *timeline = timeline_of(app);
    const struct range extent = app_trace(app)->extent;
    const struct cells before = place->viewport;
    if (!place->following)
        return;
    const struct cells first = {0, following_cell_ns(place, extent), before.count};
    place->viewport = viewport_pan(first, TIME_LIMIT_NS / first.cell_ns, extent);
    /* Whoever has not zoomed gets the whole trace at its end, as if from a file. */
    if (!app_trace(app)->is_growing && place->following != FOLLOWS_NEWEST)
        place->viewport = viewport_fit(extent, before.count, extent);

    const int column = viewport_column(before, place->cursor_ns);
    const int64_t hovered_ns = viewport_cell(place->viewport, column).start_ns;
    place->cursor_ns = timeline->hovered_lane
                           ? CLAMP(hovered_ns, extent.start_ns, extent.end_ns - 1)
                           : MAX(extent.end_ns - 2, extent.start_ns);
    if (app_trace(app)->is_growing)
        return;
    place->following = FOLLOWS_NOTHING;
    if (!timeline->has_cursor)
        place->cursor_ns = extent.start_ns + range_length(extent) / 2;
}

void timeline_follow(struct app *app, enum follow_step step)
{
    if (step == FOLLOW_BEGIN)
        app->place.following = FOLLOWS_START;
    else if (step == FOLLOW_RESUME)
        resume(app);
    keep_up(app);
}
