/* A minute of kdebug at a million records a second, named by the recorder's own queue and namer,
 * and piped into the real program on a terminal.
 *
 * The lag is read off the screen: the time since a record was due to be sent, less the time at the
 * cursor, which rides on the newest event. It is taken every few milliseconds, so it includes the
 * wait between frames. LIVE_SECONDS sets another length, and LIVE_THREADS another machine: the
 * default has ten times the threads at work of the busiest real capture at hand. */
#include "core/base/arith.h"
#include "core/base/thread.h"
#include "import/record/name_stage.h"
#include "tests/support/bench.h"
#include "tests/support/macho_writer.h"
#include "tests/support/pty.h"
#include "tests/support/traffic.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define RECORD_NS 1000
#define STEP_NS (5 * NS_PER_MS)
#define QUEUE_BYTES (64 << 20)
#define WARM_UP_NS (2 * NS_PER_S)

struct sender {
    struct traffic traffic;
    int descriptor;
    int64_t start_ns, duration_ns, elapsed_ns;
    atomic_bool is_done;
    struct name_stage names;
    struct output_queue *queue;
};

static bool never(void)
{
    return false;
}

/* Returns the path of the program that the traffic runs. */
static char *write_program(void)
{
    write_macho("App", &(struct fixture_image){{TRAFFIC_UUID},
                                               .symbols = {{"_main", 0x1000, FIXTURE_EXTERNAL},
                                                           {"_serve", 0x1800, FIXTURE_EXTERNAL},
                                                           {"_parse", 0x1C00, FIXTURE_LOCAL},
                                                           {"_reply", 0x1C40, FIXTURE_LOCAL}}});
    return realpath("App", NULL);
}

/* Sends the header and the first record. */
static void start_naming(struct sender *sender)
{
    struct kernel_threads threads = {0};
    struct buffer opening = {0};
    for (uint64_t i = 0; i < (uint64_t)sender->traffic.thread_count; i++)
        ARRAY_PUSH(&threads, (struct kernel_thread){TRAFFIC_FIRST_TID + i,
                                                    traffic_pid_of(TRAFFIC_FIRST_TID + i)});
    name_stage_start(&sender->names, &(struct kernel){0}, &(struct invoker){0}, &threads, 0);
    traffic_add(&sender->traffic, 1, &opening);
    sender->queue = output_queue_new(
        sender->descriptor, QUEUE_BYTES,
        name_stage_for_queue(&sender->names, opening.length, RECORD_NS), &(struct error){0});
    assert_true(sender->queue && output_queue_offer(sender->queue, buffer_text(&opening)));
    buffer_clear(&opening);
    ARRAY_CLEAR(&threads);
}

static void *send_at_pace(void *context)
{
    struct sender *sender = context;
    struct buffer bytes = {0};
    for (int64_t due_ns = STEP_NS; due_ns <= sender->duration_ns; due_ns += STEP_NS) {
        buffer_truncate(&bytes, 0);
        traffic_add(&sender->traffic, STEP_NS / RECORD_NS, &bytes);
        const int64_t early_ns = sender->start_ns + due_ns - monotonic_ns();
        if (early_ns > 0)
            nanosleep(&(struct timespec){.tv_nsec = (long)early_ns}, NULL);
        while (!output_queue_offer(sender->queue, buffer_text(&bytes)) &&
               !output_queue_failure(sender->queue))
            poll(NULL, 0, 1);
    }
    output_queue_drain(sender->queue, never);
    sender->elapsed_ns = monotonic_ns() - sender->start_ns;
    output_queue_free(sender->queue);
    name_stage_stop(&sender->names);
    buffer_clear(&bytes);
    sender->is_done = true;
    return NULL;
}

static double resident_mb(pid_t pid)
{
    struct buffer numbers = {0};
    read_file(label_printf("/proc/%d/statm", (int)pid).text, &numbers);
    const double pages = strtod(strchr(buffer_string(&numbers), ' '), NULL);
    buffer_clear(&numbers);
    return pages * (double)sysconf(_SC_PAGESIZE) / 1e6;
}

static int compare_doubles(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* The largest resident size in each third of the stream. */
struct readings {
    ARRAY(double) lags_ms;
    double peaks_mb[3];
};

static void watch(struct pty *pty, struct sender *sender, struct readings *readings)
{
    double shown_s = 0;
    while (!sender->is_done) {
        const int64_t now_ns = monotonic_ns() - sender->start_ns;
        if (now_ns > WARM_UP_NS)
            ARRAY_PUSH(&readings->lags_ms, (double)now_ns / 1e6 - 1e3 * shown_s);
        double *peak_mb = &readings->peaks_mb[MIN(3 * now_ns / sender->duration_ns, 2)];
        const double now_mb = resident_mb(pty->child);
        *peak_mb = MAX(*peak_mb, now_mb);
        if (!pty_read(pty, 10))
            continue;
        pty_settle(pty, 1);
        buffer_truncate(&pty->output, 0);
        const char *cursor = strstr(pty_screen(pty), "── at ");
        if (cursor)
            shown_s = strtod(cursor + strlen("── at "), NULL);
    }
}

static void await_long(struct pty *pty, const char *text)
{
    while (!strstr(pty_screen(pty), text) && pty_read(pty, PTY_PATIENCE_MS))
        buffer_truncate(&pty->output, 0);
    pty_await(pty, text);
}

/* `query` is what follows SELECT, and begins with the number. */
static int64_t ask(struct pty *pty, const char *name, const char *query)
{
    char *keys = string_printf(":sql SELECT '%s ' || %s\r", name, query);
    const struct label answer = label_printf("> %s ", name);
    pty_type(pty, keys);
    free(keys);
    await_long(pty, answer.text);
    pty_settle(pty, 200);
    return strtoll(strstr(pty_screen(pty), answer.text) + strlen(answer.text), NULL, 10);
}

int main(void)
{
    bench_begin("A live stream");
    const char *asked = getenv("LIVE_SECONDS");
    const char *seconds = asked ? asked : "60";
    asked = getenv("LIVE_THREADS");
    const int thread_count = (int)strtol(asked ? asked : "1600", NULL, 10) /
                             TRAFFIC_THREADS_PER_PROCESS * TRAFFIC_THREADS_PER_PROCESS;
    struct pty pty = PTY_START("exec \"$LANESCOPE\" --max-disk 16G -", .columns = 200, .rows = 50,
                               .pipes_stdin = true);
    fcntl(pty.feed, F_SETFL, 0);
    char *program = write_program();
    struct sender sender = {{thread_count, RECORD_NS, program},
                            pty.feed,
                            monotonic_ns(),
                            strtol(seconds, NULL, 10) * NS_PER_S};
    pthread_t thread;
    start_naming(&sender);
    assert_true(thread_start(&thread, send_at_pace, &sender));
    pty_await(&pty, "LIVE");
    pty_type(&pty, "w"); /* for a cursor, and times to the millisecond */
    struct readings readings = {0};
    watch(&pty, &sender, &readings);
    pthread_join(thread, NULL);

    unlink(program); /* so that the viewer cannot name what the recorder has not */
    free(program);
    const int64_t ended_ns = monotonic_ns();
    pty_end_feed(&pty);
    await_long(&pty, "Stream ended  :save");
    const double indexing_s = (double)(monotonic_ns() - ended_ns) / 1e9;
    const int64_t call_count = ask(&pty, "calls",
                                   "count(*) FROM ls_interval WHERE lane IN"
                                   " (SELECT id FROM ls_lane WHERE title = 'System calls')");
    const int64_t unnamed_count =
        ask(&pty, "unnamed", "count(*) FROM ls_frame WHERE symbol ISNULL");
    pty_type(&pty, "qq");
    pty_finish(&pty);

    ARRAY_SORT(&readings.lags_ms, compare_doubles);
    const size_t count = readings.lags_ms.count;
    if (!count)
        return EXIT_FAILURE;
    bench_at_least(label_printf("%s s from %d threads: taken in", seconds, thread_count).text,
                   (double)sender.traffic.record_count * 1e3 / (double)sender.elapsed_ns, 0.995,
                   "M/s");
    bench_at_most("  lag on the screen, median", readings.lags_ms.items[count / 2], 200, "ms");
    bench_at_most("  99th percentile", readings.lags_ms.items[count * 99 / 100], 500, "ms");
    bench_show("  worst", readings.lags_ms.items[count - 1], "ms");
    bench_at_most("  system calls lost", (double)llabs(sender.traffic.call_count - call_count), 0,
                  "");
    bench_at_most("  frames without a name", (double)unnamed_count, 0, "");
    bench_show("  peak memory in the middle third", readings.peaks_mb[1], "MB");
    bench_at_most("  and in the last", readings.peaks_mb[2], readings.peaks_mb[1] * 1.05, "MB");
    bench_show("  indexing at the end, while browsing goes on", indexing_s, "s");
    ARRAY_CLEAR(&readings.lags_ms);
    traffic_clear(&sender.traffic);
    return bench_end();
}
