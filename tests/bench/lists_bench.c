/* Lists, groups and trees of one thread's 800,000 system calls. Each figure is a whole run of
 * `render`. */
#include "tests/support/bench.h"
#include "tests/support/sketch.h"

#include <inttypes.h>

#define CALL_COUNT 800000
#define STACK_COUNT 2000

static void write_calls(const char *path)
{
    static const char *const names[] = {"read", "write", "select", "kevent", "ulock_wait"};
    struct rng rng = {1};
    struct writer *writer = sketch_begin(path);
    const struct interval_kind kind = {writer_name(writer, TEXT("syscall")), 0, PLACE_IN_THREAD};
    const owner_id thread = sketch_thread(writer, 1, 1, "main");
    writer_set_main_thread(writer, thread);
    stack_id stacks[STACK_COUNT];
    for (size_t i = 0; i < STACK_COUNT; i++)
        stacks[i] = sketch_stack(
            writer, label_printf("main;a%zu;b%zu;c%zu;sys`trap", i % 7, i % 100, i).text);
    for (int64_t i = 0; i < CALL_COUNT; i++) {
        const struct label fields = label_printf("{\"arg1\":%" PRId64 "}", rng_below(&rng, 1000));
        writer_add_interval(writer, &kind,
                            &(struct interval){
                                .start_ns = i * 50000,
                                .duration_ns = rng_below(&rng, 50000),
                                .name = writer_name(writer, text_of(names[rng_below(&rng, 5)])),
                                .fields = writer_text(writer, text_of(fields.text)),
                                .owner = thread,
                                .stack = stacks[rng_below(&rng, STACK_COUNT)],
                                .cpu = NO_CPU,
                            });
    }
    trace_close(finish_database(writer, path));
}

int main(void)
{
    static const struct {
        const char *what, *keys;
        double most_seconds, most_mb;
    } steps[] = {
        {"open the list", "4G", 0.2, 100},
        {"sort by duration", "4s", 0.3, 100},
        {"the first filter", "4&ulock<Enter>", 1, 100},
        {"group by name", "4b<Enter>", 0.3, 100},
        {"group by a field", "4b&arg1<Enter><Enter>", 1, 120},
        {"their call tree", "2", 0.5, 100},
    };
    bench_begin("Events view, 800,000 system calls");
    write_calls("calls.db");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const struct cost cost =
            MEASURE(3, "lanescope", "render", "--keys", steps[i].keys, "calls.db");
        bench_at_most(steps[i].what, cost.seconds, steps[i].most_seconds, "s");
        bench_at_most("  peak memory", cost.peak_mb, steps[i].most_mb, "MB");
    }
    return bench_end();
}
