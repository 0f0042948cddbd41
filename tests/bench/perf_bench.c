/* Importing perf's text, and how true and how prompt a real recording is.
 *
 * PERF_BENCH_MB sets the size of the generated files. */
#include "core/base/arith.h"
#include "import/perf/syntax.h"
#include "tests/support/bench.h"
#include "tests/support/perf_recording.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

#define INPUT "perf.txt"
#define DATABASE "imported.db"
#define CPUS 8
#define THREADS 64
#define FUNCTIONS 20000
#define PERIOD_NS 250000

struct generator {
    FILE *file;
    struct rng rng;
    int64_t now_ns;
    int turn[CPUS]; /* which of its threads each CPU runs */
    int64_t sample_count;
};

static int tid_on(const struct generator *generator, int cpu)
{
    return 5000 + cpu + CPUS * (generator->turn[cpu] % (THREADS / CPUS));
}

static int begin_heading(struct generator *generator)
{
    const int cpu = (int)rng_below(&generator->rng, CPUS), tid = tid_on(generator, cpu);
    generator->now_ns += 1000 * (1 + rng_below(&generator->rng, 60));
    fprintf(generator->file, "    worker %5d  5000/%-5d [%03d] %5" PRId64 ".%06" PRId64 ": ", tid,
            tid, cpu, generator->now_ns / NS_PER_S, generator->now_ns % NS_PER_S / 1000);
    return cpu;
}

static void write_frame(FILE *file, int64_t function, int64_t offset)
{
    fprintf(file,
            "%16" PRIx64 " engine::Stage%" PRId64 "::process+0x%" PRIx64
            " (/opt/demo/lib/libpart%d.so)\n",
            0x10000 + function * 256 + offset, function, offset, (int)(function % 16));
}

/* As in a real program, a few paths are hot, and the leaves vary most. */
static void write_sample(struct generator *generator, bool has_chain)
{
    begin_heading(generator);
    fprintf(generator->file, "%10d cpu-clock:%s", PERIOD_NS, has_chain ? " \n\t" : "  ");
    const int64_t path = rng_below(&generator->rng, 1 + rng_below(&generator->rng, FUNCTIONS));
    write_frame(generator->file, path, 4 * rng_below(&generator->rng, 8));
    for (int64_t depth = has_chain ? 8 + path % 24 : 0; depth > 0; depth--) {
        fputc('\t', generator->file);
        write_frame(generator->file,
                    ((path >> (depth < 14 ? 14 - depth : 0)) * 31 + depth) % FUNCTIONS, 64);
    }
    if (has_chain)
        fputc('\n', generator->file);
    generator->sample_count++;
}

static void write_switch(struct generator *generator)
{
    const int cpu = begin_heading(generator), previous = tid_on(generator, cpu);
    generator->turn[cpu]++;
    const int next = tid_on(generator, cpu);
    fprintf(generator->file,
            "sched:sched_switch: prev_comm=worker %d prev_pid=%d prev_prio=120 prev_state=S ==> "
            "next_comm=worker %d next_pid=%d next_prio=120\n",
            previous, previous, next, next);
}

static void write_wake(struct generator *generator)
{
    const int cpu = begin_heading(generator);
    const int woken = 5000 + (tid_on(generator, cpu) - 5000 + CPUS) % THREADS;
    fprintf(generator->file, "sched:sched_waking: comm=worker %d pid=%d prio=120 target_cpu=%03d\n",
            woken, woken, cpu);
}

static double ask(const char *query)
{
    return strtod(SQL(query, DATABASE), NULL);
}

static void measure_import(const char *what, int64_t size_mb, bool has_chains)
{
    struct generator generator = {.file = fopen(INPUT, "w"), .rng = {1}, .now_ns = 900 * NS_PER_S};
    if (!generator.file)
        exit(EXIT_FAILURE);
    while (ftello(generator.file) < size_mb * 1000000 && !ferror(generator.file)) {
        for (int i = 0; i < 100; i++) {
            write_sample(&generator, has_chains);
            write_wake(&generator);
            write_switch(&generator);
        }
    }
    fclose(generator.file);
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
                  fabs((double)generator.sample_count - ask("SELECT count(*) FROM samples")), 0,
                  "");
    bench_at_most("  warnings", ask("SELECT count(*) FROM warnings"), 0, "");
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
