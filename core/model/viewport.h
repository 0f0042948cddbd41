/* Which stretch of a trace is on screen: pan and zoom, with no screen in sight.
 *
 * A viewport is a `struct cells` whose cell width is a small multiple of a power of two, so that
 * the stored summaries fit it exactly. Each function keeps it within `extent`. */
#ifndef CORE_MODEL_VIEWPORT_H
#define CORE_MODEL_VIEWPORT_H

#include "core/model/model.h"

/* Adjacent cells of equal width. Their edges lie on multiples of that width, which is what lets
 * stored buckets fit them, and keeps a pan from reshuffling them. */
struct cells {
    int64_t start_ns;
    int64_t cell_ns;
    int count;
};

static inline struct range cells_range(struct cells cells)
{
    return (struct range){cells.start_ns, cells.start_ns + cells.cell_ns * cells.count};
}

/* The closest view of `columns` cells that shows all of `range`, with that in its middle. */
struct cells viewport_fit(struct range range, int columns, struct range extent);

/* The viewport whose cells_range() that is, if there can be one; or else the closest view. */
struct cells viewport_restore(struct range shown, int columns, struct range extent);

/* Each step about halves or doubles the cells. `anchor_ns` stays in its column. */
struct cells viewport_zoom(struct cells view, int steps_in, int64_t anchor_ns, struct range extent);

struct cells viewport_pan(struct cells view, int64_t columns, struct range extent);

/* Leaves the view as it is if it shows the time, and otherwise pans to put that at `column`. */
struct cells viewport_reveal(struct cells view, int64_t time_ns, int column, struct range extent);

bool viewport_shows_all(struct cells view, struct range extent);

/* -1 for any time before the view, and `count` for any after it. */
int viewport_column(struct cells view, int64_t time_ns);

struct range viewport_cell(struct cells view, int column);

/* The least of 1, 2, 5, 10, 20... ns that is at least `columns` wide. */
int64_t viewport_tick_ns(struct cells view, int columns);

#endif
