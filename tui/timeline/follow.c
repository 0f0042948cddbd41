/* Keeping the newest event in view while a stream adds to the trace. */
#include "tui/timeline/internal.h"

/* 67 ms: a screen is some seconds, and moves often enough to look smooth. */
#define FIRST_CELL_NS (INT64_C(1) << 26)

void timeline_begin_following(struct app *app)
{
    app->place.viewport.cell_ns = FIRST_CELL_NS;
    app->place.following = FOLLOWS_NEWEST;
    timeline_keep_following(app);
}

void timeline_resume_following(struct app *app)
{
    struct place *place = &app->place;
    if (!place->following)
        app_remember(app);
    place->following = FOLLOWS_NEWEST;
    place->has_range = place->has_item = false;
    timeline_of(app)->is_selecting = false;
    timeline_of(app)->hovered_lane = 0;
    timeline_keep_following(app);
}

/* The cursor rides on the newest event, unless the pointer holds it at a column. */
void timeline_keep_following(struct app *app)
{
    struct place *place = &app->place;
    const struct timeline *timeline = timeline_of(app);
    const struct range extent = app->trace->extent;
    const struct cells before = place->viewport;
    if (!place->following)
        return;
    /* Whoever has only watched gets the whole trace at its end, as if from a file. */
    if (place->following == FOLLOWS_ALL || (!app->trace->is_growing && !timeline->has_cursor))
        place->viewport = viewport_fit(extent, before.count, extent);
    else
        place->viewport = viewport_pan(before, TIME_LIMIT_NS / before.cell_ns, extent);

    const int column = viewport_column(before, place->cursor_ns);
    const int64_t hovered_ns = viewport_cell(place->viewport, column).start_ns;
    place->cursor_ns = timeline->hovered_lane
                           ? CLAMP(hovered_ns, extent.start_ns, extent.end_ns - 1)
                           : MAX(extent.end_ns - 2, extent.start_ns);
    if (app->trace->is_growing)
        return;
    place->following = FOLLOWS_NOTHING;
    if (!timeline->has_cursor)
        place->cursor_ns = extent.start_ns + range_length(extent) / 2;
}
