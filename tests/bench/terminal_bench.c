/* What the real program sends to a terminal of 256 colours, and how it keeps up with a held key. */
#include "core/base/arith.h"
#include "tests/support/bench.h"
#include "tests/support/pty.h"

#include <time.h>

#define ZOOMS 10
#define ZOOM_KEYS "ww"
#define PAN_KEYS "ddaa"
#define QUIET_MS 60
#define REPEAT_NS (NS_PER_S / 60)
#define REPEATS 90
#define IDLE_MS 2000

/* What the keys cause, which may be nothing. */
static size_t bytes_after(struct pty *pty, const char *keys)
{
    pty_type(pty, keys);
    pty_read(pty, 10 * QUIET_MS);
    pty_settle(pty, QUIET_MS);
    return pty->output.length;
}

/* From a zoom at which the whole trace no longer fits, down by steps. */
static void measure_pans(struct pty *pty)
{
    double total_kb = 0, worst_kb = 0;
    int total_count = 0;
    for (int zoom = 0; zoom < ZOOMS; zoom++) {
        bytes_after(pty, ZOOM_KEYS);
        double kb = 0;
        int count = 0;
        for (const char *key = PAN_KEYS; *key; key++) {
            const size_t bytes = bytes_after(pty, (char[]){*key, '\0'});
            kb += (double)bytes / 1e3;
            count += bytes > 0;
        }
        worst_kb = MAX(worst_kb, kb / MAX(count, 1));
        total_kb += kb;
        total_count += count;
    }
    bench_at_most("  a pan, on average", total_kb / MAX(total_count, 1), 15, "kB");
    bench_at_most("  a pan, on average at the busiest zoom", worst_kb, 15, "kB");
}

/* From the release of a key that repeats 60 times a second until the next key shows. */
static double lag_ms(struct pty *pty, const char *setup_keys, const char *held_key)
{
    bytes_after(pty, setup_keys);
    pty_settle(pty, 10 * QUIET_MS);
    for (int64_t i = 0, due_ns = monotonic_ns(); i < REPEATS; i++, due_ns += REPEAT_NS) {
        while (monotonic_ns() < due_ns)
            pty_read(pty, 1);
        pty_type(pty, held_key);
    }
    const int64_t release_ns = monotonic_ns();
    pty_type(pty, ":released");
    pty_await(pty, ":released");
    const int64_t shown_ns = monotonic_ns();
    pty_type(pty, "\3");
    pty_await_gone(pty, ":released");
    return (double)(shown_ns - release_ns) / 1e6;
}

static void measure_held_keys(struct pty *pty)
{
    static const char *const cases[][3] = {
        {"pan", "0wwwwwwww", "d"}, {"next event", "0", "."},        {"next lane", "0", "j"},
        {"tree rows", "x02", "j"}, {"event pages", "4", "\033[6~"}, {"event order", "4", ">"},
        {"thread rows", "5", "j"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        bench_at_most(label_printf("  lag after a held key: %s", cases[i][0]).text,
                      lag_ms(pty, cases[i][1], cases[i][2]), 250, "ms");
}

static void measure_idling(struct pty *pty)
{
    pty_type(pty, "");
#ifdef __linux__
    clockid_t clock;
    struct timespec before, after;
    assert_int_equal(clock_getcpuclockid(pty->child, &clock), 0);
    clock_gettime(clock, &before);
    pty_settle(pty, IDLE_MS);
    clock_gettime(clock, &after);
    bench_at_most("  CPU time in 2 idle seconds",
                  1e3 * (double)(after.tv_sec - before.tv_sec) +
                      (double)(after.tv_nsec - before.tv_nsec) / 1e6,
                  0, "ms");
#else
    pty_settle(pty, IDLE_MS);
#endif
    bench_at_most("  sent in 2 idle seconds", (double)pty->output.length, 0, "bytes");
}

int main(void)
{
    static const char *const traces[] = {
        "corpus/bundles/xcode-26-system-trace-partial.trace.zip",
        "corpus/bundles/xcode-10.1-ios-waiting-threads.trace.zip",
        "corpus/bundles/xcode-16.3-arm64-time-profile.trace.zip",
        "corpus/bundles/xcode-26-logging-signposts-partial.trace.zip",
        "corpus/kdebug/macos-arm64-sched.kdebug",
    };
    bench_begin("A terminal of 200x50");
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        char *path = bench_shared_path(traces[i]);
        if (!path)
            continue;
        printf("%.*s\n", TEXT_ARGS(text_basename(text_of(path))));
        setenv("TRACE", path, 1);
        struct pty pty = PTY_START("exec \"$LANESCOPE\" \"$TRACE\"", .columns = 200, .rows = 50);
        pty_await(&pty, "? help");
        measure_pans(&pty);
        if (i == 0) {
            measure_idling(&pty);
            measure_held_keys(&pty);
        }
        pty_type(&pty, "q");
        pty_finish(&pty);
        free(path);
    }
    return bench_end();
}
