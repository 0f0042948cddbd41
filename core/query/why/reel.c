#include "core/query/why/reel.h"

#include "core/base/arith.h"

#define MAX_MARKS_KEPT (4 * (size_t)MARKS_PER_CHUNK)

static int64_t reach_of(const struct mark *mark)
{
    return mark->start_ns + MAX(mark->duration_ns, 1);
}

static int64_t reach_of_reel(const struct reel *reel)
{
    return reel->marks.count ? reach_of(&reel->marks.items[reel->marks.count - 1]) : reel->from_ns;
}

static void seek(struct reel *reel, int64_t time_ns)
{
    merge_clear(&reel->rest);
    for (int row = reel->first_row; row < reel->first_row + reel->row_count; row++)
        merge_add_track(&reel->rest, track_at(reel->tracks, row),
                        (struct range){time_ns, ALL_TIME.end_ns});
    reel->marks.count = 0;
    reel->from_ns = time_ns;
    reel->is_open = true;
    reel->is_spent = false;
}

static void read_one(struct reel *reel)
{
    struct marks *marks = &reel->marks;
    if (marks->count == MAX_MARKS_KEPT) {
        marks->count /= 2;
        reel->from_ns = reach_of(&marks->items[marks->count - 1]);
        memcpy(marks->items, marks->items + marks->count, marks->count * sizeof *marks->items);
    }
    const struct mark *next = merge_next(&reel->rest);
    reel->is_spent = !next;
    /* A span of no length covers nothing, and must not hide the one that begins with it. */
    if (next && reach_of(next) > reach_of_reel(reel) &&
        (next->duration_ns || next->shape != MARK_SPAN))
        ARRAY_PUSH(marks, *next);
}

bool reel_find(struct reel *reel, int64_t time_ns, struct mark *mark)
{
    time_ns = MAX(time_ns, 0);
    if (!reel->is_open || time_ns < reel->from_ns)
        seek(reel, time_ns);
    for (size_t read = 0; !reel->is_spent && reach_of_reel(reel) <= time_ns; read++) {
        if (read == MARKS_PER_CHUNK)
            seek(reel, time_ns);
        read_one(reel);
    }
    /* Most often it is the one that was read last. */
    const size_t count = reel->marks.count;
    size_t low = count > 1 && reach_of(&reel->marks.items[count - 2]) <= time_ns ? count - 1 : 0;
    for (size_t high = reel->marks.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (reach_of(&reel->marks.items[middle]) > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    if (low == reel->marks.count)
        return false;
    *mark = reel->marks.items[low];
    return true;
}

bool reel_find_covering(struct reel *reel, int64_t time_ns, struct mark *mark)
{
    return reel_find(reel, time_ns, mark) && mark->start_ns <= time_ns && mark->duration_ns;
}

void reel_clear(struct reel *reel)
{
    merge_clear(&reel->rest);
    ARRAY_CLEAR(&reel->marks);
}
