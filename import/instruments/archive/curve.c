#include "import/instruments/archive/curve.h"

#include "core/base/arith.h"
#include "core/write/allocations.h"

/* Slices end by count and by time, so there can be twice as many. */
#define SLICE_COUNT 50000

/* Slices of so few points would lose detail and save next to nothing. */
#define LEAST_SLICE_POINTS 4

struct curve curve_for(uint64_t point_count, int64_t duration_ns)
{
    const size_t slice_limit = (size_t)(point_count / SLICE_COUNT);
    return (struct curve){.slice_limit = slice_limit < LEAST_SLICE_POINTS ? 0 : slice_limit,
                          .slice_limit_ns = duration_ns / SLICE_COUNT};
}

/* A counter has one value at a time, so what would fall again at once is given a nanosecond. */
static void keep(struct curve *curve, struct live_bytes point)
{
    struct live_bytes *last = curve->kept.count ? &curve->kept.items[curve->kept.count - 1] : NULL;
    if (last && point.heap == last->heap && point.vm == last->vm)
        return;
    if (last && point.time_ns <= last->time_ns) {
        const bool is_peak = last->heap > point.heap || last->vm > point.vm;
        point.time_ns = last->time_ns + is_peak;
        curve->kept.count -= !is_peak;
    }
    ARRAY_PUSH(&curve->kept, point);
}

static int64_t measure(const struct live_bytes *point, enum allocation_kind kind)
{
    return kind == ALLOCATION_HEAP ? point->heap
           : kind == ALLOCATION_VM ? point->vm
                                   : saturating_add(point->heap, point->vm);
}

static const enum allocation_kind drawn_kinds[] = {ALLOCATION_HEAP, ALLOCATION_VM,
                                                   ALLOCATION_TOTAL};

static void end_slice(struct curve *curve)
{
    const struct live_bytes *points = curve->slice.items;
    const size_t count = curve->slice.count;
    if (!count)
        return;
    /* Ties go to the last point, which stays in any case. */
    size_t extremes[2 * COUNT_OF(drawn_kinds)];
    for (size_t k = 0; k < COUNT_OF(drawn_kinds); k++) {
        size_t low = count - 1, high = count - 1;
        for (size_t i = 0; i < count; i++) {
            const int64_t bytes = measure(&points[i], drawn_kinds[k]);
            low = bytes < measure(&points[low], drawn_kinds[k]) ? i : low;
            high = bytes > measure(&points[high], drawn_kinds[k]) ? i : high;
        }
        extremes[2 * k] = low;
        extremes[2 * k + 1] = high;
    }
    for (size_t i = 0; i < count; i++) {
        bool is_kept = i == count - 1;
        for (size_t k = 0; k < COUNT_OF(extremes); k++)
            is_kept |= extremes[k] == i;
        if (is_kept)
            keep(curve, points[i]);
    }
    curve->slice.count = 0;
}

void curve_add(struct curve *curve, struct live_bytes point)
{
    if (curve->slice.count &&
        (curve->slice.count >= curve->slice_limit ||
         point.time_ns - curve->slice.items[0].time_ns > curve->slice_limit_ns))
        end_slice(curve);
    ARRAY_PUSH(&curve->slice, point);
}

void curve_write(struct curve *curve, struct writer *writer, bool has_vm)
{
    end_slice(curve);
    for (size_t k = 0; k < (has_vm ? COUNT_OF(drawn_kinds) : 1); k++) {
        const lane_id lane = writer_live_bytes(writer, drawn_kinds[k]);
        ARRAY_EACH (const struct live_bytes, point, &curve->kept)
            writer_add_value(writer, lane, point->time_ns, NO_DURATION,
                             (double)measure(point, drawn_kinds[k]));
    }
}

void curve_clear(struct curve *curve)
{
    ARRAY_CLEAR(&curve->slice);
    ARRAY_CLEAR(&curve->kept);
}
