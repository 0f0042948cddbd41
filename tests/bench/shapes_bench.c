/* Traces that have very many of one thing. Ten times as many may take twelve times as long, and the
 * first frame of the saved database must not wait for them. The misses that were profiled have no
 * hot spot, so the likely cause is that their tables outgrow the processor's caches. */
#include "core/base/arith.h"
#include "core/state/bookmarks.h"
#include "tests/support/bench.h"
#include "tests/support/sketch.h"

#include <sys/wait.h>
#include <unistd.h>

#define GROWTH 10
#define MOST_RATIO 12
#define RUNS 2
#define LONG_SECONDS 1 /* a run that takes this long is steady enough alone */
#define MOST_WORDS 8
#define MOST_COMMANDS 20

#define CHAIN_ROUNDS 100
#define SAMPLES_PER_METRIC 2000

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

/* Each slice has a name of its own, and a field with a value of its own. */
static void write_groups(FILE *file, int count)
{
    for (int i = 0; i < count; i++)
        fprintf(file,
                "%c{\"ph\":\"X\",\"name\":\"job%d\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":%d,"
                "\"args\":{\"path\":\"/data/%d\",\"bytes\":%d}}\n",
                i ? ',' : '[', i, 10 * i, 1 + i % 9, i, i);
    fputs("]\n", file);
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

/* The main thread runs, waits in a system call for a worker, and runs again, in each instance. */
static void add_instances(struct writer *writer, int count)
{
    const owner_id thread = sketch_thread(writer, 1, 1, "Main Thread");
    const owner_id worker = sketch_thread(writer, 1, 2, "worker");
    for (int64_t start_ns = 0; start_ns < 3 * MS * count; start_ns += 3 * MS) {
        const struct range wait = {start_ns + MS, start_ns + 2 * MS};
        const int64_t end_ns = wait.end_ns + MS;
        sketch_state(writer, thread, STATE_RUNNING, (struct range){start_ns, wait.start_ns}, 0);
        sketch_state(writer, thread, STATE_BLOCKED, wait, 0);
        sketch_state(writer, thread, STATE_RUNNING, (struct range){wait.end_ns, end_ns}, worker);
        sketch_system_call(writer, thread, "read", wait, "main;load;sys`read");
        sketch_samples(writer, thread, STATE_RUNNING, start_ns, 1, "main;load");
        sketch_state(writer, worker, STATE_RUNNING, wait, thread);
        sketch_state(writer, worker, STATE_BLOCKED, (struct range){wait.end_ns, end_ns + MS}, 0);
        sketch_samples(writer, worker, STATE_RUNNING, wait.start_ns, 1, "work;decode");
        sketch_signpost(writer, thread, "work", "load", (struct range){start_ns, end_ns - 1});
    }
}

/* Every instance begins before the first has ended. */
static void add_overlapping_instances(struct writer *writer, int count)
{
    const owner_id thread = sketch_thread(writer, 1, 1, "Main Thread");
    for (int i = 0; i < 2 * count; i++) {
        sketch_state(writer, thread, i % 2 ? STATE_BLOCKED : STATE_RUNNING,
                     (struct range){i * MS, (i + 1) * MS}, 0);
        sketch_samples(writer, thread, STATE_RUNNING, i * MS, i % 2 == 0, "main;load");
    }
    for (int i = 0; i < count; i++)
        sketch_signpost(writer, thread, "work", "load", (struct range){i * MS, (count + i) * MS});
}

/* In each round, every thread waits for the next. */
static void add_chain(struct writer *writer, int length)
{
    const int64_t round_ns = 2 * MS * length;
    for (int i = 0; i < length; i++) {
        const owner_id thread = sketch_thread(writer, 1, 1 + i, i ? "worker" : "Main Thread");
        const owner_id next = i + 1 < length ? writer_thread(writer, 1, 2 + i) : 0;
        for (int64_t start_ns = 0; start_ns < CHAIN_ROUNDS * round_ns; start_ns += round_ns) {
            const struct range wait = {start_ns + (i + 1) * MS, start_ns + round_ns - (i + 1) * MS};
            sketch_state(writer, thread, STATE_RUNNING,
                         (struct range){wait.start_ns - MS, wait.start_ns}, 0);
            sketch_samples(writer, thread, STATE_RUNNING, wait.start_ns - MS, 1, "main;relay");
            if (next)
                sketch_state(writer, thread, STATE_BLOCKED, wait, 0);
            sketch_state(writer, thread, STATE_RUNNING,
                         (struct range){wait.end_ns, wait.end_ns + MS}, next);
            if (!i)
                sketch_signpost(writer, thread, "work", "round",
                                (struct range){start_ns, start_ns + round_ns});
        }
    }
}

/* One function is sampled on each of its lines, each time from another caller. */
static void add_lines(struct writer *writer, int count)
{
    struct sample sample = {0, sketch_thread(writer, 1, 1, "Main Thread"), NO_CPU, STATE_RUNNING,
                            MS};
    struct frame frame = {TEXT("parse"), .file = TEXT("parse.c")};
    struct buffer source = {0};
    for (int i = 0; i < count; i++, sample.time_ns += MS) {
        const stack_id caller = sketch_stack(writer, label_printf("main;step%d", i).text);
        frame.line = (uint32_t)i + 1;
        sample.stack = writer_stack_push(writer, caller, writer_frame(writer, &frame));
        writer_add_sample(writer, &sample);
        buffer_printf(&source, "    take(%d);\n", i);
    }
    writer_add_source(writer, frame.file, buffer_text(&source));
    buffer_clear(&source);
}

static void add_metrics(struct writer *writer, int count)
{
    struct sample sample = {0, sketch_thread(writer, 1, 1, "Main Thread"), NO_CPU, STATE_RUNNING};
    for (int i = 0; i < SAMPLES_PER_METRIC; i++, sample.time_ns += MS) {
        sample.stack = sketch_stack(writer, label_printf("main;step%d", i).text);
        for (sample.weight = 1; sample.weight <= count; sample.weight++) {
            const struct label name = label_printf("event%d", (int)sample.weight);
            sample.metric = writer_metric(writer, &(struct metric){text_of(name.text), UNIT_COUNT});
            writer_add_sample(writer, &sample);
        }
    }
}

static void add_one_thread(struct writer *writer, int count)
{
    sketch_samples(writer, sketch_thread(writer, 1, 1, "Main Thread"), STATE_RUNNING, 0, count,
                   "main;serve");
}

static void save_bookmarks(int count)
{
    struct bookmarks bookmarks = {0};
    for (int i = 0; i < count; i++)
        ARRAY_PUSH(&bookmarks.all,
                   (struct bookmark){string_printf("mark-%d", i), {i * MS, (i + 1) * MS}});
    assert_true(bookmarks_save(&bookmarks, SAVED, &(struct error){0}));
    bookmarks_clear(&bookmarks);
}

/* ---- Shapes ---- */

struct shape {
    const char *things;
    int count;                                     /* the larger of the two */
    void (*write)(FILE *file, int count);          /* a text to import */
    void (*add)(struct writer *writer, int count); /* or else the events themselves */
    void (*amend)(int count);                      /* changes what `add` has saved, or NULL */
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
                  {"diff", SAVED},
                  {"render", "--keys=7"},
                  {"render", "--baseline", SAVED, "--view=threads"}}},
    {"processes", 100000, write_processes,
     .commands = {{"summary"}, {"top", "--by-image"}, {"threads"}}},
    {"functions", 1000000, write_functions, .commands = {{"top"}, {"callers", "--focus=main"}}},
    {"lines and callers of a function", 100000, .add = add_lines,
     .commands = {{"source", "--focus=parse"},
                  {"callers", "--focus=parse"},
                  {"summary"},
                  {"diff", SAVED},
                  {"render", "--focus=parse", "--view=source"},
                  {"render", "--focus=parse", "--view=callers"},
                  {"render", "--baseline", SAVED, "--view=tree"},
                  {"render", "--baseline", SAVED, "--view=flame"},
                  {"render", "--baseline", SAVED, "--focus=parse", "--view=source"},
                  {"render", "--baseline", SAVED, "--focus=parse", "--view=callers"}}},
    {"groups of events", 100000, write_groups,
     .commands = {{"events", "--kind=slice", "--group-by=name"},
                  {"events", "--kind=slice", "--group-by=path", "--sum=bytes"},
                  {"events", "--kind=slice", "--filter=data"},
                  {"diff", "--kind=slice", SAVED},
                  {"render", "--keys=4b<Enter>"},
                  {"render", "--baseline", SAVED, "--view=events"}}},
    {"instances of a signpost", 100000, .add = add_instances,
     .commands = {{"why", "--signpost=load"},
                  {"why", "--signpost=load", "--steps"},
                  {"why", "--during=syscall"},
                  {"top", "--during=signposts:load"},
                  {"threads", "--during=syscall"},
                  {"events", "--kind=syscall", "--during=signposts:load", "--group-by=name"},
                  {"summary", "--during=syscall"},
                  {"signposts"},
                  {"diff", "--signpost=load", SAVED},
                  {"render", "--signpost=load", "--view=why"},
                  {"render", "--baseline-signpost=load"}}},
    {"overlapping instances", 20000, .add = add_overlapping_instances,
     .commands = {{"why", "--signpost=load"},
                  {"top", "--during=signposts:load"},
                  {"summary"},
                  {"signposts"},
                  {"diff", SAVED},
                  {"render", "--baseline-signpost=load"}}},
    {"threads in a chain of wake-ups", 1000, .add = add_chain,
     .commands = {{"why", "--signpost=round"},
                  {"why", "--signpost=round", "--steps"},
                  {"summary"},
                  {"render", "--signpost=round", "--view=why"}}},
    {"metrics", 250, .add = add_metrics,
     .commands = {{"top", "--metric=all"}, {"info"}, {"summary"}, {"diff", SAVED}}},
    {"bookmarks", 1000, .add = add_one_thread, .amend = save_bookmarks,
     .commands = {{"top", "--range=@mark-1"}, {"render", "--keys='"}}},
    {"signpost names", 100000, .add = add_signpost_names,
     .commands = {{"summary"},
                  {"diff", SAVED},
                  {"events", "--kind=signposts", "--group-by=name"},
                  {"render", "--keys=4"},
                  {"render", "--baseline", SAVED}}},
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
        if (shape->amend)
            shape->amend(count);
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
