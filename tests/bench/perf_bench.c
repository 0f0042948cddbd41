/* Importing perf's text, and how true and how prompt a real recording is.
 *
 * PERF_BENCH_MB sets the size of the generated files. */
#include "core/base/arith.h"
#include "import/perf/syntax.h"
#include "tests/support/bench.h"
#include "tests/support/large_traces.h"
#include "tests/support/perf_recording.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

#define INPUT "perf.txt"
#define DATABASE "imported.db"

static double ask(const char *query)
{
    return strtod(SQL(query, DATABASE), NULL);
}

static void measure_import(const char *what, int64_t size_mb, bool has_chains)
{
    const int64_t sample_count = write_large_perf(INPUT, size_mb, has_chains);
    const struct cost cost = MEASURE(2, "lanescope", "import", "-o", DATABASE, INPUT);
    remove(INPUT);
    const struct label title = label_printf("%" PRId64 " MB %s: import", size_mb, what);
    /* Without chains, some 80 bytes of text make a row, and writing rows sets the pace. */
    if (has_chains)
        bench_at_least(title.text, (double)size_mb / cost.seconds, 150, "MB/s");
    else
        bench_show(title.text, (double)size_mb / cost.seconds, "MB/s");
    bench_at_most("  peak memory", cost.peak_mb, 300, "MB");
    bench_at_most("  samples missing",
                  fabs((double)sample_count - ask("SELECT count(*) FROM samples")), 0, "");
    /* The wake-ups have no stacks, which is rightly warned of. */
    bench_at_most("  warnings",
                  ask("SELECT count(*) FROM warnings WHERE name != 'perf-waker-unsure'"), 0, "");
}

static int compare_delays(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* Saves the text, and returns the median time from an event to its line's arrival. */
static double save_recording(FILE *text)
{
    ARRAY(int64_t) delays_ns = {0};
    struct buffer all = {0};
    for (char line[4096]; fgets(line, sizeof line, text);) {
        struct perf_heading heading;
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        if (perf_read_timed_heading(text_of(line), false, &heading) && heading.clock_ns)
            ARRAY_PUSH(&delays_ns, now.tv_sec * NS_PER_S + now.tv_nsec - heading.clock_ns);
        buffer_add_string(&all, line);
    }
    write_file(INPUT, buffer_text(&all));
    buffer_clear(&all);
    ARRAY_SORT(&delays_ns, compare_delays);
    const size_t middle = delays_ns.count / 2;
    const double median_ms =
        delays_ns.count ? (double)delays_ns.items[middle] / (double)NS_PER_MS : INFINITY;
    ARRAY_CLEAR(&delays_ns);
    return median_ms;
}

static void compare_with_cpu_clocks(void)
{
    FILE *text = record_workers("-F 999 -k mono", 400);
    if (!text) {
        puts("  skipped: perf record is not allowed here");
        return;
    }
    bench_at_most("perf's pipeline: median delay of an event", save_recording(text), 100, "ms");
    pclose(text);
    MEASURE(1, "lanescope", "import", "-o", DATABASE, INPUT);
    struct buffer clocks = {0};
    read_file(CLOCKS_FILE, &clocks);
    char *rest = clocks.data;
    for (int i = 0; i < WORKER_COUNT; i++) {
        const long tid = strtol(rest, &rest, 10);
        const double clock_ns = strtod(rest, &rest);
        char *query = string_printf("SELECT sum(duration_ns) FROM intervals WHERE tid = %ld"
                                    " AND kind = 'thread-state' AND name = 'Running'",
                                    tid);
        bench_at_most("  a thread's Running time off its CPU clock",
                      fabs(ask(query) / clock_ns - 1) * 100, 2, "%");
        free(query);
    }
    buffer_clear(&clocks);
}

int main(void)
{
    work_if_recorded();
    bench_begin("perf script text");
    const char *size = getenv("PERF_BENCH_MB");
    const int64_t size_mb = size ? strtol(size, NULL, 10) : 1000;
    measure_import("with call chains", size_mb, true);
    measure_import("of one-line events", size_mb, false);
    compare_with_cpu_clocks();
    return bench_end();
}
