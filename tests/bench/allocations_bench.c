/* Ten million events of Allocations, whose blocks live for any length of time. */
#include "core/query/memory/memory.h"
#include "tests/support/bench.h"
#include "tests/support/heap.h"

#define EVENT_COUNT 10000000
#define STEP_NS 6000

static void measure_import(const char *what, int create_percent)
{
    struct heap heap = {0};
    heap_churn(&heap, &(struct rng){1}, EVENT_COUNT, STEP_NS, create_percent);
    heap_save(&heap, "big.trace");
    heap_clear(&heap);
    remove_tree("big.db");
    const struct cost cost = MEASURE(1, "lanescope", "import", "-o", "big.db", "big.trace");
    bench_at_least(label_printf("import, %s", what).text, EVENT_COUNT / 1e6 / cost.seconds, 1,
                   "M/s");
    bench_at_most("  peak memory", cost.peak_mb, 400, "MB");
}

static double ms_since(int64_t start_ns)
{
    return (double)(monotonic_ns() - start_ns) / 1e6;
}

static void ignore_point(void *context, int64_t time_ns, int64_t live_bytes)
{
    (void)context, (void)time_ns, (void)live_bytes;
}

static void measure_queries(struct trace *trace, const char *what, struct range range)
{
    const struct memory_filter filter = {.range = range};
    struct memory_categories categories = {0};
    struct profile profile = {0};
    int64_t start_ns = monotonic_ns();
    memory_categories(trace, &filter, &(struct progress){0}, &categories);
    bench_show(label_printf("categories of %s", what).text, ms_since(start_ns), "ms");
    start_ns = monotonic_ns();
    profile_add_blocks(&profile, trace, &filter, &(struct progress){0});
    bench_show(label_printf("bytes by stack of %s", what).text, ms_since(start_ns), "ms");
    memory_categories_clear(&categories);
    profile_clear(&profile);
}

int main(void)
{
    bench_begin("Allocations, 10 million events");
    measure_import("every block kept", 100);
    measure_import("most blocks freed", 52);

    struct error error = {0};
    struct trace *trace = trace_open("big.db", &error);
    if (!trace || trace->warning_count || memory_level(trace) != LEVEL_EVENTS)
        return EXIT_FAILURE;
    measure_queries(trace, "the run", trace->extent);
    measure_queries(trace, "1 s of 60", (struct range){30 * NS_PER_S, 31 * NS_PER_S});
    const int64_t start_ns = monotonic_ns();
    memory_live_bytes(trace, "CFString", &(struct progress){0}, ignore_point, NULL);
    bench_show("live bytes of one category", ms_since(start_ns), "ms");
    trace_close(trace);
    return bench_end();
}
