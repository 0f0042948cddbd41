#include "core/query/ranges.h"

#include "core/base/arith.h"

void range_set_add(struct range_set *set, struct range range)
{
    if (range_length(range) > 0)
        ARRAY_PUSH(set, range);
}

static int compare_starts(const void *a, const void *b)
{
    return COMPARE(((const struct range *)a)->start_ns, ((const struct range *)b)->start_ns);
}

void range_set_tidy(struct range_set *set)
{
    ARRAY_SORT(set, compare_starts);
    size_t kept = 0;
    ARRAY_EACH (const struct range, range, set) {
        if (kept && range->start_ns <= set->items[kept - 1].end_ns)
            set->items[kept - 1].end_ns = MAX(set->items[kept - 1].end_ns, range->end_ns);
        else
            set->items[kept++] = *range;
    }
    set->count = kept;
}

/* It gallops from `low`, since the answer is most often near. */
static size_t first_ending_after(const struct range_set *set, size_t low, int64_t time_ns)
{
    size_t high = low;
    for (size_t stride = 1; high < set->count && set->items[high].end_ns <= time_ns; stride *= 2) {
        low = high + 1;
        high = MIN(high + stride, set->count);
    }
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (set->items[middle].end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static struct range common_part(struct range a, struct range b)
{
    return (struct range){MAX(a.start_ns, b.start_ns), MIN(a.end_ns, b.end_ns)};
}

void range_set_intersect(struct range_set *set, const struct range_set *other)
{
    struct range_set common = {0};
    ARRAY_EACH (const struct range, range, set)
        for (size_t i = first_ending_after(other, 0, range->start_ns);
             i < other->count && other->items[i].start_ns < range->end_ns; i++)
            range_set_add(&common, common_part(*range, other->items[i]));
    ARRAY_CLEAR(set);
    *set = common;
}

int64_t range_set_length(const struct range_set *set)
{
    return range_set_overlap(set, ALL_TIME);
}

int64_t range_set_overlap(const struct range_set *set, struct range range)
{
    int64_t overlap_ns = 0;
    for (size_t i = first_ending_after(set, 0, range.start_ns);
         i < set->count && set->items[i].start_ns < range.end_ns; i++)
        overlap_ns += range_length(common_part(range, set->items[i]));
    return overlap_ns;
}

bool range_set_meets(const struct range_set *set, struct range range)
{
    const size_t i = first_ending_after(set, 0, range.start_ns);
    return i < set->count && range_length(common_part(range, set->items[i])) > 0;
}

struct range range_set_hull(const struct range_set *set)
{
    if (!set->count)
        return (struct range){0};
    return (struct range){set->items[0].start_ns, set->items[set->count - 1].end_ns};
}

static void seek(struct scan *scan, int row)
{
    const struct range rest = {scan->time->items[scan->position].start_ns,
                               range_set_hull(scan->time).end_ns};
    track_cursor_clear(&scan->cursor);
    track_cursor_init(&scan->cursor, track_at(scan->tracks, row), rest);
    pace_steps(scan->pace, STEPS_PER_SEEK);
}

static const struct mark *next_in_row(struct scan *scan)
{
    const struct mark *mark = &scan->cursor.mark;
    for (int misses = 0; pace_step(scan->pace) && track_cursor_next(&scan->cursor);) {
        /* The cursor stops at the end of the last range, so this stops at that range. */
        if (scan->time->items[scan->position].end_ns <= mark->start_ns)
            scan->position = first_ending_after(scan->time, scan->position, mark->start_ns);
        if (mark->start_ns < scan->seen_to_ns)
            continue;
        if (mark_touches(mark, scan->time->items[scan->position]))
            return mark;
        if (++misses == MARKS_PER_CHUNK) {
            misses = 0;
            scan->seen_to_ns = mark->start_ns + 1;
            seek(scan, scan->cursor.track.row);
        }
    }
    return NULL;
}

const struct mark *scan_next(struct scan *scan)
{
    for (;;) {
        const struct mark *mark = scan->is_in_row ? next_in_row(scan) : NULL;
        if (mark)
            return mark;
        scan->is_in_row =
            scan->next_row < scan->tracks.count && scan->time->count && !scan->pace->is_cancelled;
        if (!scan->is_in_row)
            return NULL;
        scan->position = 0;
        scan->seen_to_ns = 0;
        seek(scan, scan->next_row++);
    }
}

void scan_clear(struct scan *scan)
{
    track_cursor_clear(&scan->cursor);
}
