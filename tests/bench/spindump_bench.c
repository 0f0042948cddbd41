/* A timeline of a whole machine, in which most threads wait through every step. */
#include "tests/support/bench.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SIZE_BYTES 30000000
#define STEP_COUNT 1000
#define STEP_NS (10 * NS_PER_MS)
#define IMAGE_COUNT 12
#define IMAGE_BYTES 0x1000000
#define THREADS_PER_PROCESS 6
#define BUSY_ONE_IN 60

struct generator {
    FILE *file;
    struct rng rng;
    int64_t thread_count, running_count;
};

static void write_frames(struct generator *generator, int depth, int end, int first, int last,
                         const char *state)
{
    for (; depth < end; depth++) {
        const int64_t image = rng_below(&generator->rng, IMAGE_COUNT);
        const int64_t offset = 64 * rng_below(&generator->rng, 2000) + 4 * depth;
        fprintf(generator->file,
                "%*s%d  -[Controller%" PRId64 " handle:with:] + 40 (Library%" PRId64 " + %" PRId64
                ") [0x%" PRIx64 "]%s %d-%d\n",
                2 + 2 * depth, "", last - first + 1, offset / 64, image, offset,
                (image + 1) * IMAGE_BYTES + offset, depth + 1 == end ? state : "", first, last);
    }
}

static void write_thread(struct generator *generator)
{
    const bool is_busy = generator->thread_count++ % BUSY_ONE_IN == 0;
    fprintf(generator->file,
            "  Thread 0x%" PRIx64 "    %d samples (1-%d)    priority 31 (base 31)\n",
            generator->thread_count, STEP_COUNT, STEP_COUNT);
    write_frames(generator, 0, 12, 1, STEP_COUNT, "");
    for (int first = 1; is_busy && first <= STEP_COUNT; first += 4) {
        const bool runs = rng_below(&generator->rng, 3) > 0;
        write_frames(generator, 12, 20, first, first + 3, runs ? " (running)" : "");
        generator->running_count += runs ? 4 : 0;
    }
    fputc('\n', generator->file);
}

static void write_report(struct generator *generator, const char *path)
{
    FILE *file = generator->file = fopen(path, "w");
    if (!file)
        exit(EXIT_FAILURE);
    fprintf(file,
            "Date/Time: 2020-01-02 03:04:05.000 +0000\nPID: 1\nEvent: hang\n"
            "Steps: %d (10ms sampling interval)\nTimeline format: stacks are sorted\n",
            STEP_COUNT);
    for (int pid = 1; ftell(file) < SIZE_BYTES && !ferror(file); pid++) {
        fprintf(file, "\nProcess: program%d [%d]\n\n", pid, pid);
        for (int i = 0; i < THREADS_PER_PROCESS; i++)
            write_thread(generator);
        fputs("  Binary Images:\n", file);
        for (int i = 0; i < IMAGE_COUNT; i++)
            fprintf(file, "    0x%x - ???  Library%d <%032x>  /usr/lib/Library%d\n",
                    (i + 1) * IMAGE_BYTES, i, i, i);
    }
    if (fclose(file) != 0)
        exit(EXIT_FAILURE);
}

int main(void)
{
    bench_begin("spindump");
    struct generator generator = {.rng = {1}};
    write_report(&generator, "report.hang");
    const struct cost open = MEASURE(3, "lanescope", "render", "--no-cache", "report.hang");
    bench_show("threads in 30 MB", (double)generator.thread_count, "");
    bench_at_most("  first frame", open.seconds, 1, "s");
    bench_at_most("  peak memory", open.peak_mb, 200, "MB");

    char *wanted =
        string_printf("%" PRId64 "|%" PRId64, generator.thread_count * STEP_COUNT * STEP_NS,
                      generator.running_count * STEP_NS);
    const char *found = SQL("SELECT sum(weight), sum(weight * (state = 'Running')) FROM samples",
                            "--no-cache", "report.hang");
    bench_at_most("  totals that differ from those written", strcmp(found, wanted) != 0, 0, "");
    free(wanted);
    return bench_end();
}
