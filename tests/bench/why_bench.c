/* The critical path in 10 million states: 64 threads in chains of four, each of which waits for the
 * next. Each figure is a whole run of `why`. */
#include "tests/support/bench.h"
#include "tests/support/sketch.h"

#define STATE_COUNT 10000000
#define CHAIN_COUNT 16
#define CHAIN_LENGTH 4
#define INSTANCE_COUNT 10000
#define MARKED_EVERY 40 /* rounds, which spreads the instances over the trace */
#define STATES_PER_ROUND (6 * CHAIN_LENGTH - 1)
#define TURN_NS (100 * NS_PER_US)

/* A thread runs, wakes the next and sleeps until that is done. Returns when it ends its own turn.
 */
static int64_t take_turn(struct writer *writer, const owner_id *thread, int depth, int64_t *idle_ns,
                         int64_t now_ns, struct rng *rng)
{
    const enum state states[] = {STATE_RUNNABLE, STATE_RUNNING, STATE_BLOCKED, STATE_RUNNABLE,
                                 STATE_RUNNING};
    const bool is_last = depth == CHAIN_LENGTH - 1;
    if (now_ns > idle_ns[0])
        sketch_state(writer, thread[0], STATE_BLOCKED, (struct range){idle_ns[0], now_ns}, 0);
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        struct range range = {now_ns, now_ns + 1 + rng_below(rng, TURN_NS)};
        if (states[i] == STATE_BLOCKED && !is_last)
            range.end_ns = take_turn(writer, thread + 1, depth + 1, idle_ns + 1, now_ns, rng);
        const owner_id waker = i == 0 && depth ? thread[-1] : i == 3 && !is_last ? thread[1] : 0;
        sketch_state(writer, thread[0], states[i], range, waker);
        now_ns = range.end_ns;
    }
    return idle_ns[0] = now_ns;
}

static void write_chains(const char *path)
{
    struct rng rng = {1};
    struct writer *writer = sketch_begin(path);
    const int round_count = STATE_COUNT / CHAIN_COUNT / STATES_PER_ROUND + 1;
    for (int chain = 0; chain < CHAIN_COUNT; chain++) {
        owner_id threads[CHAIN_LENGTH];
        int64_t idle_ns[CHAIN_LENGTH] = {0}, now_ns = 0;
        for (int i = 0; i < CHAIN_LENGTH; i++)
            threads[i] = sketch_thread(writer, 1, 1 + chain * CHAIN_LENGTH + i, "worker");
        for (int round = 0; round < round_count; round++) {
            const int64_t start_ns = now_ns;
            now_ns = take_turn(writer, threads, 0, idle_ns, now_ns, &rng);
            if (round % MARKED_EVERY == 0 && round / MARKED_EVERY < INSTANCE_COUNT / CHAIN_COUNT)
                sketch_signpost(writer, threads[0], "work", "round",
                                (struct range){start_ns, now_ns});
        }
    }
    trace_close(finish_database(writer, path));
}

int main(void)
{
    bench_begin("The critical path, 10 million states");
    write_chains("chains.db");
    const struct cost second =
        MEASURE(3, "lanescope", "why", "--thread", "1", "--range", "10s..11s", "chains.db");
    bench_at_most("1 s of a thread", second.seconds * 1000, 50, "ms");
    const struct cost all = MEASURE(3, "lanescope", "why", "--signpost", "round", "chains.db");
    bench_at_most("10,000 instances", all.seconds, 1, "s");
    bench_at_most("  peak memory", all.peak_mb, 100, "MB");
    return bench_end();
}
