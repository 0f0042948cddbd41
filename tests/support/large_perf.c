#include "tests/support/large_traces.h"

#include <inttypes.h>
#include <stdio.h>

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

int64_t write_large_perf(const char *path, int64_t size_mb, bool has_chains)
{
    struct generator generator = {fopen(path, "w"), .rng = {1}, .now_ns = 900 * NS_PER_S};
    assert_non_null(generator.file);
    while (ftello(generator.file) < size_mb * 1000000 && !ferror(generator.file)) {
        for (int i = 0; i < 100; i++) {
            write_sample(&generator, has_chains);
            write_wake(&generator);
            write_switch(&generator);
        }
    }
    assert_int_equal(fclose(generator.file), 0);
    return generator.sample_count;
}
