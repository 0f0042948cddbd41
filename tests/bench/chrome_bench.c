/* Importing 1 GB of Chrome's JSON, and exporting it again. BENCH_CHROME_MB sets another size.
 *
 * The events are mixed as in a browser's trace, about 170 bytes each, and come a thread's buffer
 * at a time, so that they are far from being in order. */
#include "tests/support/bench.h"

#include <inttypes.h>
#include <stdio.h>

#define THREAD_COUNT 24
#define TASKS_PER_BUFFER 500

struct generator {
    FILE *file;
    struct rng rng;
    int64_t clocks_us[THREAD_COUNT];
    int64_t task_count;
    int64_t slice_count, slice_us, signpost_count;
};

static void begin_event(struct generator *generator, int thread, char phase, const char *category,
                        int64_t time_us)
{
    fprintf(generator->file,
            "{\"pid\":%d,\"tid\":%d,\"ts\":%" PRId64
            ",\"ph\":\"%c\",\"cat\":\"%s\",\"tts\":%" PRId64 ",",
            14000 + thread / 8, 14100 + thread, INT64_C(452159000000) + time_us, phase, category,
            time_us / 3);
}

static void write_slices(struct generator *generator, int thread, int64_t start_us, int length_us)
{
    FILE *file = generator->file;
    const int site = (int)rng_below(&generator->rng, 400);
    begin_event(generator, thread, 'X', "toplevel", start_us);
    fprintf(file,
            "\"name\":\"MessageLoop::RunTask\",\"dur\":%d,\"tdur\":%d,\"args\":{\"src_file\":"
            "\"../../content/renderer/module_%d.cc\",\"src_func\":\"OnTask%d\"}},\n",
            length_us, length_us - 1, site / 8, site);
    begin_event(generator, thread, 'X', "cc,benchmark", start_us + 1);
    fprintf(file, "\"name\":\"Layer::Step%d\",\"dur\":4,\"tdur\":3,\"args\":{}},\n", site);
    begin_event(generator, thread, 'X', "gpu", start_us + 6);
    fprintf(file, "\"name\":\"Flush\",\"dur\":2,\"tdur\":2,\"args\":{\"offset\":%" PRId64 "}},\n",
            generator->task_count);
    generator->slice_count += 3;
    generator->slice_us += length_us + 4 + 2;
}

static void write_others(struct generator *generator, int thread, int64_t start_us)
{
    FILE *file = generator->file;
    for (int is_end = 0; is_end < 2; is_end++) {
        begin_event(generator, thread, is_end ? 'E' : 'B', "v8", start_us + 9 + is_end);
        fputs("\"name\":\"V8.Execute\",\"args\":{}},\n", file);
        begin_event(generator, (thread + is_end) % THREAD_COUNT, is_end ? 'e' : 'b', "net",
                    start_us + (is_end ? 900 : 0));
        fprintf(file, "\"name\":\"Request\",\"id\":\"0x%" PRIx64 "\",\"args\":{}},\n",
                (uint64_t)generator->task_count);
    }
    begin_event(generator, thread, 'C', "memory", start_us);
    fprintf(file, "\"name\":\"heap\",\"args\":{\"value\":%" PRId64 "}},\n",
            rng_below(&generator->rng, 1 << 30));
    generator->slice_count++;
    generator->slice_us++;
    generator->signpost_count++;
}

static double write_trace(struct generator *generator, const char *path, long size_bytes)
{
    FILE *file = generator->file = fopen(path, "w");
    if (!file)
        exit(EXIT_FAILURE);
    fputs("{\"traceEvents\":[", file);
    while (ftell(file) < size_bytes && !ferror(file)) {
        const int thread = (int)rng_below(&generator->rng, THREAD_COUNT);
        for (int i = 0; i < TASKS_PER_BUFFER; i++) {
            const int length_us = 12 + (int)rng_below(&generator->rng, 500);
            write_slices(generator, thread, generator->clocks_us[thread], length_us);
            if (++generator->task_count % 8 == 0)
                write_others(generator, thread, generator->clocks_us[thread]);
            generator->clocks_us[thread] += length_us + rng_below(&generator->rng, 2000);
        }
    }
    fputs("{}]}\n", file);
    const double megabytes = (double)ftell(file) / 1e6;
    if (fclose(file) != 0)
        exit(EXIT_FAILURE);
    return megabytes;
}

static void check_totals(const struct generator *generator, const char *database)
{
    char *wanted = string_printf("%" PRId64 "|%" PRId64 "|%" PRId64, generator->slice_count,
                                 generator->slice_us * NS_PER_US, generator->signpost_count);
    const char *found = SQL("SELECT count(*), sum(duration_ns), (SELECT count(*) FROM signposts"
                            " WHERE duration_ns = 900000) FROM intervals",
                            database);
    bench_at_most("  totals that differ from those written", strcmp(found, wanted) != 0, 0, "");
    free(wanted);
}

int main(void)
{
    bench_begin("Chrome JSON");
    const char *size = getenv("BENCH_CHROME_MB");
    const long wanted_mb = size ? strtol(size, NULL, 10) : 1000;
    struct generator generator = {.rng = {1}};
    const double megabytes = write_trace(&generator, "trace.json", wanted_mb * 1000000);
    const struct cost import = MEASURE(1, "lanescope", "import", "-o", "trace.db", "trace.json");
    bench_show("input", megabytes, "MB");
    bench_at_least("  import", megabytes / import.seconds, 40, "MB/s");
    bench_at_most("  peak memory", import.peak_mb, 300, "MB");

    const struct cost export = MEASURE(1, "lanescope", "export", "--to=chrome", "trace.db");
    bench_show("  export", export.seconds, "s");
    bench_at_most("  peak memory of the export", export.peak_mb, 300, "MB");
    check_totals(&generator, "trace.db");
    return bench_end();
}
