#include "core/index/sweep.h"

#include "core/base/arith.h"
#include "core/base/min_heap.h"

#include <math.h>

struct load_end {
    int64_t time_ns;
    int64_t weight;
};

void sweep_init(struct sweep *sweep, lane_id lane, stretch_sink *put, void *context)
{
    *sweep = (struct sweep){put, context, .stretch = {.lane = lane, .state = STATE_RUNNING}};
}

static void advance_with_same_load(struct sweep *sweep, int64_t to_ns)
{
    if (to_ns <= sweep->now_ns)
        return;
    if (sweep->load != sweep->stretch.weight) {
        if (sweep->stretch.weight)
            sweep->put(sweep->context, &sweep->stretch);
        sweep->stretch.start_ns = sweep->now_ns;
        sweep->stretch.weight = sweep->load;
        sweep->stretch.event++;
    }
    sweep->stretch.duration_ns = to_ns - sweep->stretch.start_ns;
    sweep->now_ns = to_ns;
}

static bool ends_earlier(const void *a, const void *b)
{
    return ((const struct load_end *)a)->time_ns < ((const struct load_end *)b)->time_ns;
}

void sweep_advance(struct sweep *sweep, int64_t to_ns)
{
    while (sweep->endings.count && sweep->endings.items[0].time_ns <= to_ns) {
        advance_with_same_load(sweep, sweep->endings.items[0].time_ns);
        sweep->load -= sweep->endings.items[0].weight;
        MIN_HEAP_POP(&sweep->endings, ends_earlier);
    }
    advance_with_same_load(sweep, to_ns);
}

static void begin_span(struct sweep *sweep, struct load_end ending)
{
    sweep->load += ending.weight;
    MIN_HEAP_PUSH(&sweep->endings, &ending, ends_earlier);
}

void sweep_add(struct sweep *sweep, const struct mark *mark, int64_t sample_ns)
{
    if (!state_uses_cpu(mark->state))
        return;
    if (mark->shape == MARK_POINT) {
        /* On a grid, the samples of a busy thread join into one stretch despite their jitter. */
        sweep_advance(sweep, mark->start_ns - mark->start_ns % sample_ns);
        begin_span(sweep, (struct load_end){MIN(sweep->now_ns + sample_ns, TIME_LIMIT_NS), 1});
    } else if (mark->duration_ns) {
        sweep_advance(sweep, mark->start_ns);
        begin_span(sweep, (struct load_end){mark_end(mark), mark->weight});
    }
}

void sweep_clear(struct sweep *sweep)
{
    ARRAY_CLEAR(&sweep->endings);
}

/* Whole CPUs, forgiving the jitter that lifts one busy thread just over one. */
double load_scale(double peak)
{
    return fmax(1, ceil(peak - 0.1));
}
