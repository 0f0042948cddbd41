/* Traces that have very many of one thing. Ten times as many may take twelve times as long, and the
 * first frame of the saved database must not wait for them. */
#include "core/base/arith.h"
#include "tests/support/bench.h"
#include "tests/support/sketch.h"

#include <sys/wait.h>
#include <unistd.h>

#define GROWTH 10
#define MOST_RATIO 12
#define RUNS 2
#define LONG_SECONDS 1 /* a run that takes this long is steady enough alone */
#define MOST_WORDS 8
#define MOST_COMMANDS 16

/* In a command, the saved database. It comes last too. */
#define SAVED "saved.db"

/* ---- Inputs ---- */

static void write_overlapping(FILE *file, int count)
{
    for (int i = 0; i < count; i++)
        fprintf(file,
                "%c{\"ph\":\"X\",\"name\":\"job\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":%d}\n",
                i ? ',' : '[', i, count);
    fputs("]\n", file);
}

static void write_never_ended(FILE *file, int count)
{
    for (int i = 0; i < count; i++)
        fprintf(file, "%c{\"ph\":\"B\",\"name\":\"job\",\"pid\":1,\"tid\":1,\"ts\":%d}\n",
                i ? ',' : '[', i);
    fputs("]\n", file);
}

static void write_processes(FILE *file, int count)
{
    for (int i = 0; i < 2 * count; i++)
        fprintf(file,
                "job%d %d/%d [000] %d.%06d: 1000000 cpu-clock:\n"
                "\t1100 step%d+0x10 (/bin/job)\n\t1000 main+0x10 (/bin/job)\n\n",
                i % count, 1 + i % count, 1 + i % count, 1 + i / 1000, i % 1000 * 1000, i % 100);
}

static void write_functions(FILE *file, int count)
{
    for (int i = 0; i < count; i++)
        fprintf(file, "main;step%d %d\n", i, 1 + i % 97);
}

/* One stack of distinct functions, and one of a recursion through seven. */
static void write_deep_stacks(FILE *file, int depth)
{
    for (int stack = 0; stack < 2; stack++) {
        fputs("main", file);
        for (int i = 1; i < depth; i++)
            fprintf(file, ";%s%d", stack ? "visit" : "step", stack ? i % 7 : i);
        fputs(" 1\n", file);
    }
}

/* Each thread runs, and then waits in a system call for the next. One signpost covers them all. */
static void add_threads(struct writer *writer, int count)
{
    const int64_t end_ns = 2 * MS * count;
    for (int i = 0; i < count; i++) {
        const owner_id thread = sketch_thread(writer, 1, 1 + i, i ? "worker" : "Main Thread");
        const owner_id next = i + 1 < count ? writer_thread(writer, 1, 2 + i) : 0;
        const struct range wait = {(i + 1) * MS, end_ns - (i + 1) * MS};
        sketch_state(writer, thread, STATE_RUNNING, (struct range){i * MS, wait.start_ns}, 0);
        sketch_samples(writer, thread, STATE_RUNNING, i * MS, 1,
                       label_printf("main;step%d", i).text);
        if (next) {
            sketch_state(writer, thread, STATE_BLOCKED, wait, 0);
            sketch_system_call(writer, thread, "read", wait, "main;sys`read");
        }
        sketch_state(writer, thread, STATE_RUNNING, (struct range){wait.end_ns, wait.end_ns + MS},
                     next);
    }
    sketch_signpost(writer, writer_thread(writer, 1, 1), "work", "all", (struct range){0, end_ns});
}

static void add_signpost_names(struct writer *writer, int count)
{
    const owner_id thread = sketch_thread(writer, 1, 1, "Main Thread");
    sketch_samples(writer, thread, STATE_RUNNING, 0, count, "main;serve");
    for (int i = 0; i < count; i++)
        sketch_signpost(writer, thread, "work", label_printf("request %d", i).text,
                        (struct range){i * MS, i * MS + (1 + i % 900) * NS_PER_US});
}

/* ---- Shapes ---- */

struct shape {
    const char *things;
    int count;                                     /* the larger of the two */
    void (*write)(FILE *file, int count);          /* a text to import */
    void (*add)(struct writer *writer, int count); /* or else the events themselves */
    const char *commands[MOST_COMMANDS][MOST_WORDS];
};

static const struct shape shapes[] = {
    {"overlapping intervals", 100000, write_overlapping, .commands = {{"summary"}}},
    {"intervals that never end", 100000, write_never_ended, .commands = {{"summary"}}},
    {"threads", 100000, .add = add_threads,
     .commands = {{"tree", "--by-thread", "--min-percent=0"},
                  {"tree", "--by-thread", "--top-functions"},
                  {"tree", "--kind=syscall"},
                  {"export", "--to=folded", "--by-thread"},
                  {"summary"},
                  {"why", "--signpost=all"},
                  {"events", "--kind=syscall", "--group-by=thread"},
                  {"render", "--keys=7"}}},
    {"processes", 100000, write_processes,
     .commands = {{"summary"}, {"top", "--by-image"}, {"threads"}}},
    {"functions", 1000000, write_functions, .commands = {{"top"}, {"callers", "--focus=main"}}},
    {"signpost names", 100000, .add = add_signpost_names,
     .commands = {{"summary"}, {"diff", SAVED}, {"render", "--keys=4"}}},
    {"frames in a stack", 10000, write_deep_stacks,
     .commands = {{"tree", "--top-functions"},
                  {"tree", "--fold-recursion"},
                  {"callers", "--focus=visit1"},
                  {"source", "--focus=visit1"},
                  {"summary"}}},
};

/* In a process of its own, since a child's peak memory counts what its parent held. */
static double add_events(const struct shape *shape, int count)
{
    const int64_t start_ns = monotonic_ns();
    if (fork() == 0) {
        struct writer *writer = sketch_begin(SAVED);
        shape->add(writer, count);
        trace_close(finish_database(writer, SAVED));
        _exit(0);
    }
    int status = -1;
    wait(&status);
    assert_int_equal(status, 0);
    return (double)(monotonic_ns() - start_ns) / 1e9;
}

/* Returns the seconds that it took. */
static double save(const struct shape *shape, int count)
{
    unlink(SAVED);
    if (shape->add)
        return add_events(shape, count);
    FILE *file = fopen("input", "w");
    assert_non_null(file);
    shape->write(file, count);
    fclose(file);
    return MEASURE(1, "lanescope", "import", "--no-cache", "-o", SAVED, "input").seconds;
}

static double run(const char *const *command)
{
    const char *arguments[MOST_WORDS + 2] = {"lanescope"};
    size_t count = 1;
    while (*command)
        arguments[count++] = *command++;
    arguments[count] = SAVED;
    const double seconds = bench_measure(1, "/dev/null", arguments).seconds;
    if (seconds > LONG_SECONDS)
        return seconds;
    const double again = bench_measure(RUNS, "/dev/null", arguments).seconds;
    return MIN(seconds, again);
}

static void judge(const char *const *command, double small_seconds, double seconds)
{
    struct buffer what = {0};
    buffer_add_char(&what, ' ');
    while (*command)
        buffer_printf(&what, " %s", *command++);
    buffer_printf(&what, " (%.2f s)", seconds);
    bench_at_most(what.data, seconds / small_seconds, MOST_RATIO, "times");
    buffer_clear(&what);
}

static void measure(const struct shape *shape)
{
    const int small_count = shape->count / GROWTH;
    printf("  %s %s, against %s\n", format_count(shape->count).text, shape->things,
           format_count(small_count).text);
    const double small_save_seconds = save(shape, small_count);
    double small_seconds[MOST_COMMANDS] = {0};
    for (size_t i = 0; shape->commands[i][0]; i++)
        small_seconds[i] = run(shape->commands[i]);

    judge((const char *const[]){"import", NULL}, small_save_seconds, save(shape, shape->count));
    for (size_t i = 0; shape->commands[i][0]; i++)
        judge(shape->commands[i], small_seconds[i], run(shape->commands[i]));
    const struct cost frame = MEASURE(5, "lanescope", "render", "--size=200x50", SAVED);
    bench_at_most("  first frame", 1e3 * frame.seconds, 50, "ms");
    bench_at_most("  its peak memory", frame.peak_mb, 50, "MB");
}

int main(void)
{
    bench_begin("Growth with the input");
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        measure(&shapes[i]);
    return bench_end();
}
