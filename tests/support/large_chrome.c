#include "tests/support/large_traces.h"

#include <inttypes.h>
#include <stdio.h>

#define THREAD_COUNT 24
#define TASKS_PER_BUFFER 500

struct generator {
    FILE *file;
    struct rng rng;
    int64_t clocks_us[THREAD_COUNT];
    bool has_fractions;
    int64_t task_count;
    struct chrome_totals totals;
};

static void begin_event(struct generator *generator, int thread, char phase, const char *category,
                        int64_t time_us)
{
    fprintf(generator->file,
            "{\"pid\":%d,\"tid\":%d,\"ts\":%" PRId64
            "%s,\"ph\":\"%c\",\"cat\":\"%s\",\"tts\":%" PRId64 ",",
            14000 + thread / 8, 14100 + thread, INT64_C(452159000000) + time_us,
            generator->has_fractions ? ".125" : "", phase, category, time_us / 3);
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
    generator->totals.slice_count += 3;
    generator->totals.slice_us += length_us + 4 + 2;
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
    generator->totals.slice_count++;
    generator->totals.slice_us++;
    generator->totals.signpost_count++;
}

struct chrome_totals write_large_chrome(const char *path, int64_t size_mb, bool has_fractions)
{
    struct generator generator = {fopen(path, "w"), .rng = {1}, .has_fractions = has_fractions};
    assert_non_null(generator.file);
    fputs("{\"traceEvents\":[", generator.file);
    while (ftello(generator.file) < size_mb * 1000000 && !ferror(generator.file)) {
        const int thread = (int)rng_below(&generator.rng, THREAD_COUNT);
        for (int i = 0; i < TASKS_PER_BUFFER; i++) {
            const int length_us = 12 + (int)rng_below(&generator.rng, 500);
            write_slices(&generator, thread, generator.clocks_us[thread], length_us);
            if (++generator.task_count % 8 == 0)
                write_others(&generator, thread, generator.clocks_us[thread]);
            generator.clocks_us[thread] += length_us + rng_below(&generator.rng, 2000);
        }
    }
    fputs("{}]}\n", generator.file);
    assert_int_equal(fclose(generator.file), 0);
    return generator.totals;
}
