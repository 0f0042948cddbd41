#include "core/model/viewport.h"

#include "core/base/arith.h"

/* A fitted cell is up to 15 buckets: that leaves at most a ninth of the screen unused. */
#define FIT_BITS 4

static int64_t power_of_two_at_most(int64_t number)
{
    return INT64_C(1) << (63 - __builtin_clzll((uint64_t)MAX(number, 1)));
}

static int64_t round_up_to_fit(int64_t cell_ns)
{
    const int64_t bucket_ns = MAX(power_of_two_at_most(cell_ns) >> (FIT_BITS - 1), 1);
    return (cell_ns + bucket_ns - 1) / bucket_ns * bucket_ns;
}

static int64_t cells_spanned(struct range range, int64_t cell_ns)
{
    return (range.end_ns - 1) / cell_ns - range.start_ns / cell_ns + 1;
}

static int64_t fitting_cell_ns(struct range range, int columns)
{
    int64_t cell_ns = round_up_to_fit(MAX((range_length(range) + columns - 1) / columns, 1));
    /* The grid may cut the range once more than its length suggests. One column cannot help it. */
    while (columns > 1 && cells_spanned(range, cell_ns) > columns)
        cell_ns = round_up_to_fit(cell_ns + 1);
    return cell_ns;
}

static struct cells place(int64_t first_cell, int64_t cell_ns, int columns, struct range extent)
{
    const int64_t last_first_cell = (extent.end_ns - 1) / cell_ns - columns + 1;
    first_cell = CLAMP(first_cell, extent.start_ns / cell_ns, last_first_cell);
    return (struct cells){first_cell * cell_ns, cell_ns, columns};
}

struct cells viewport_fit(struct range range, int columns, struct range extent)
{
    columns = MAX(columns, 1);
    range.start_ns = CLAMP(range.start_ns, extent.start_ns, extent.end_ns - 1);
    range.end_ns = CLAMP(range.end_ns, range.start_ns + 1, extent.end_ns);
    const int64_t cell_ns = fitting_cell_ns(range, columns);
    const int64_t spare = columns - cells_spanned(range, cell_ns);
    return place(range.start_ns / cell_ns - spare / 2, cell_ns, columns, extent);
}

struct cells viewport_restore(struct range shown, int columns, struct range extent)
{
    const int64_t cell_ns = range_length(shown) / columns;
    const bool is_viewport = cell_ns > 0 && cell_ns * columns == range_length(shown) &&
                             cell_ns == round_up_to_fit(cell_ns) &&
                             cell_ns / 4 <= fitting_cell_ns(extent, columns);
    return is_viewport ? place(shown.start_ns / cell_ns, cell_ns, columns, extent)
                       : viewport_fit(shown, columns, extent);
}

struct cells viewport_zoom(struct cells view, int steps_in, int64_t anchor_ns, struct range extent)
{
    const int column = CLAMP(viewport_column(view, anchor_ns), 0, view.count - 1);
    const int64_t widest_ns = fitting_cell_ns(extent, view.count);
    int64_t cell_ns = view.cell_ns;
    for (; steps_in > 0; steps_in--)
        cell_ns = power_of_two_at_most(cell_ns - cell_ns / 3 - 1);
    for (; steps_in < 0 && cell_ns < widest_ns; steps_in++)
        cell_ns = 2 * power_of_two_at_most(cell_ns + cell_ns / 3);
    cell_ns = MIN(cell_ns, widest_ns);
    return place(anchor_ns / cell_ns - column, cell_ns, view.count, extent);
}

struct cells viewport_pan(struct cells view, int64_t columns, struct range extent)
{
    return place(view.start_ns / view.cell_ns + columns, view.cell_ns, view.count, extent);
}

struct cells viewport_reveal(struct cells view, int64_t time_ns, int column, struct range extent)
{
    const int present = viewport_column(view, time_ns);
    if (present >= 0 && present < view.count)
        return view;
    return place(time_ns / view.cell_ns - column, view.cell_ns, view.count, extent);
}

bool viewport_shows_all(struct cells view, struct range extent)
{
    return view.start_ns <= extent.start_ns && cells_range(view).end_ns >= extent.end_ns;
}

int viewport_column(struct cells view, int64_t time_ns)
{
    if (time_ns < view.start_ns)
        return -1;
    return (int)MIN((time_ns - view.start_ns) / view.cell_ns, view.count);
}

struct range viewport_cell(struct cells view, int column)
{
    const int64_t start_ns = view.start_ns + column * view.cell_ns;
    return (struct range){start_ns, start_ns + view.cell_ns};
}

int64_t viewport_tick_ns(struct cells view, int columns)
{
    const int64_t least_ns = MIN(saturating_multiply(view.cell_ns, columns), TIME_LIMIT_NS);
    int64_t decade_ns = 1;
    while (5 * decade_ns < least_ns)
        decade_ns *= 10;
    return decade_ns * (decade_ns >= least_ns ? 1 : 2 * decade_ns >= least_ns ? 2 : 5);
}
