/* How soon the first frame comes, and how long each one after it takes. */
#include "core/base/arith.h"
#include "import/import.h"
#include "tests/support/bench.h"
#include "tui/app/app.h"

#include <sys/wait.h>
#include <unistd.h>

#define WIDTH 200
#define HEIGHT 50
#define STATE_COUNT 10000000
#define THREAD_COUNT 40
#define DESCENTS 6

static int compare_doubles(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

struct frame_times {
    double *items;
    size_t count, capacity;
};

static void time_key(struct app *app, struct grid *grid, uint32_t key, struct frame_times *times)
{
    const int64_t start_ns = monotonic_ns();
    app_handle(app, &(struct user_input){.key = key});
    app_draw(app, grid, WIDTH, HEIGHT);
    ARRAY_PUSH(times, (double)(monotonic_ns() - start_ns) / 1e6);
}

/* From the whole trace down to a nanosecond, at several places, panning at each zoom. */
static double frame_p99_ms(const char *path)
{
    const struct load_request request = {.inputs = {&path, 1}};
    struct error error = {0};
    struct trace *trace = load_trace(&import_loader, &request, &error);
    assert_string_equal(error.message, "");
    struct app app;
    struct grid grid = {.palette = PALETTE_256};
    struct frame_times times = {0};
    struct rng rng = {1};
    app_init(&app, document_new(trace, &import_loader, &request));
    app_draw(&app, &grid, WIDTH, HEIGHT);
    for (int descent = 0; descent < DESCENTS; descent++) {
        app.place.cursor_ns = trace->extent.start_ns + rng_below(&rng, range_length(trace->extent));
        while (app.place.viewport.cell_ns > 1)
            for (const char *key = "wdal"; *key; key++)
                time_key(&app, &grid, (uint32_t)*key, &times);
        time_key(&app, &grid, '0', &times);
    }
    ARRAY_SORT(&times, compare_doubles);
    const double p99_ms = times.items[times.count * 99 / 100];
    ARRAY_CLEAR(&times);
    grid_clear(&grid);
    trace_close(app_finish(&app));
    return p99_ms;
}

static void measure_browsing(const char *path)
{
    const struct cost cached = MEASURE(6, "lanescope", "render", "--size=200x50", path);
    bench_at_most("  cached open, to the first frame", 1e3 * cached.seconds, 50, "ms");
}

struct bundle {
    const char *name;
    double most_seconds, most_mb; /* 0 where there is no target */
};

static void measure_opening(const struct bundle *bundle, const char *path)
{
    const struct cost cost = MEASURE(3, "lanescope", "render", "--no-cache", "--size=200x50", path);
    printf("  %s\n", bundle->name);
    if (bundle->most_seconds > 0)
        bench_at_most("  uncached, to the first frame", cost.seconds, bundle->most_seconds, "s");
    else
        bench_show("  uncached, to the first frame", cost.seconds, "s");
    if (bundle->most_mb > 0)
        bench_at_most("  its peak memory", cost.peak_mb, bundle->most_mb, "MB");
    measure_browsing(path);
}

/* In a process of its own, since a child's peak memory counts what its parent held. */
static void write_states(const char *path)
{
    static const int64_t typical_ns[] = {
        [STATE_RUNNING] = 400000, [STATE_RUNNABLE] = 20000, [STATE_BLOCKED] = 1500000};
    static const enum state cycle[] = {STATE_RUNNABLE, STATE_RUNNING, STATE_BLOCKED};
    if (fork() != 0) {
        wait(NULL);
        return;
    }
    struct writer *writer = begin_database(path);
    const struct interval_kind kind = {writer_name(writer, TEXT("thread-state")), 0,
                                       PLACE_THREAD_STATE};
    int64_t now_ns[THREAD_COUNT] = {0};
    struct rng rng = {1};
    for (int i = 0; i < STATE_COUNT; i++) {
        const int thread = i % THREAD_COUNT;
        const enum state state = cycle[i / THREAD_COUNT % 3];
        const struct interval interval = {.start_ns = now_ns[thread],
                                          .duration_ns = 1 + rng_below(&rng, 2 * typical_ns[state]),
                                          .name = state,
                                          .owner = writer_thread(writer, 1, 1 + thread),
                                          .cpu = NO_CPU};
        writer_add_interval(writer, &kind, &interval);
        now_ns[thread] += interval.duration_ns;
    }
    trace_close(finish_database(writer, path));
    _exit(0);
}

int main(void)
{
    static const struct bundle bundles[] = {
        {"xcode-16.3-arm64-time-profile", 0.3, 0},
        {"xcode-26-system-trace-partial", 2, 250},
        {"xcode-26-logging-signposts-partial", 0, 0},
        {"xcode-10.1-ios-waiting-threads", 0, 0},
    };
    static const char descent[] =
        "--keys=wdawdawdawdawdawdawdawdawdawdawdawdawdawda0LLLLwdwdwdwdwdwdwdwdwdwd";
    char *paths[COUNT_OF(bundles)];
    bench_begin("Opening");
    for (size_t i = 0; i < COUNT_OF(bundles); i++) {
        char *name = string_printf("corpus/bundles/%s.trace.zip", bundles[i].name);
        paths[i] = bench_shared_path(name);
        if (paths[i])
            measure_opening(&bundles[i], paths[i]);
        free(name);
    }
    write_states("states.db");
    printf("  10 million thread states, of %d threads\n", THREAD_COUNT);
    measure_browsing("states.db");
    bench_at_most("  peak memory while browsing",
                  MEASURE(1, "lanescope", "render", "--size=200x50", descent, "states.db").peak_mb,
                  100, "MB");

    printf("\nA key and its %dx%d frame, at every zoom, p99\n", WIDTH, HEIGHT);
    for (size_t i = 0; i < COUNT_OF(bundles); i++) {
        if (paths[i])
            bench_at_most(bundles[i].name, frame_p99_ms(paths[i]), 8, "ms");
        free(paths[i]);
    }
    bench_at_most("10 million thread states", frame_p99_ms("states.db"), 8, "ms");
    return bench_end();
}
