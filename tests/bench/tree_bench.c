/* Call trees of two million samples, whose stacks wander as those of make-trace do. */
#include "core/base/arith.h"
#include "core/query/compare/call_changes.h"
#include "tests/support/bench.h"

#include <math.h>

#define SAMPLE_COUNT 2000000
#define THREAD_COUNT 64
#define FUNCTION_COUNT 5000
#define LEAST_DEPTH 8
#define MOST_DEPTH 40
#define RUNS 3

struct walker {
    int depth;
    int64_t functions[MOST_DEPTH];
    stack_id stacks[MOST_DEPTH];
};

static void call(struct writer *writer, struct walker *walker, int64_t function)
{
    const stack_id caller = walker->depth ? walker->stacks[walker->depth - 1] : 0;
    walker->functions[walker->depth] = function;
    walker->stacks[walker->depth++] = writer_stack_push(writer, caller, (frame_id)function + 1);
}

static void wander(struct writer *writer, struct walker *walker, struct rng *rng)
{
    const int returns = 1 + (int)rng_below(rng, 8);
    walker->depth = MAX(walker->depth - returns, 4);
    for (int64_t calls = 1 + rng_below(rng, 9); calls-- && walker->depth < MOST_DEPTH;) {
        const int64_t choice = (int64_t)(-log((double)(1 + rng_below(rng, 1000000)) / 1e6) / 0.9);
        call(writer, walker,
             (walker->functions[walker->depth - 1] * 7 + 1 + choice) % FUNCTION_COUNT);
    }
    for (int64_t function = 0; walker->depth < LEAST_DEPTH; function++)
        call(writer, walker, function);
}

static struct trace *write_profile(const char *path, uint64_t seed)
{
    struct writer *writer = begin_database(path);
    writer_set_weight_unit(writer, UNIT_NS);
    const image_id image = writer_image(writer, &(struct image){TEXT("/tmp/demo")});
    for (int i = 0; i < FUNCTION_COUNT; i++) {
        const struct label name = label_printf("demo::Stage%d::step_%d()", i % 50, i);
        writer_frame(writer, &(struct frame){text_of(name.text), image});
    }
    struct rng rng = {seed};
    struct walker *walkers = xcalloc(THREAD_COUNT, sizeof *walkers);
    for (int64_t i = 0; i < SAMPLE_COUNT; i++) {
        struct walker *walker = &walkers[i % THREAD_COUNT];
        while (walker->depth < LEAST_DEPTH)
            call(writer, walker, walker->depth);
        if (rng_below(&rng, 2))
            wander(writer, walker, &rng);
        const int64_t luck = rng_below(&rng, 10);
        const enum state state = luck < 6   ? STATE_RUNNING
                                 : luck < 9 ? STATE_BLOCKED
                                            : STATE_RUNNABLE;
        writer_add_sample(writer,
                          &(struct sample){i / THREAD_COUNT * NS_PER_MS,
                                           writer_thread(writer, 1, i % THREAD_COUNT), NO_CPU,
                                           state, NS_PER_MS, walker->stacks[walker->depth - 1]});
    }
    free(walkers);
    return finish_database(writer, path);
}

/* How long a key would wait: the longest stretch with no report of progress. */
struct watch {
    int64_t start_ns, latest_ns, longest_gap_ns;
};

static bool note_time(void *context, const char *stage, double fraction)
{
    (void)stage, (void)fraction;
    struct watch *watch = context;
    const int64_t now_ns = monotonic_ns();
    watch->longest_gap_ns = MAX(watch->longest_gap_ns, now_ns - watch->latest_ns);
    watch->latest_ns = now_ns;
    return true;
}

/* All that the Tree view does before it draws. */
static struct watch open_tree(struct stack_table *stacks, struct range range,
                              const struct tree_options *options)
{
    struct watch watch = {monotonic_ns(), monotonic_ns()};
    const struct progress progress = {note_time, &watch};
    struct selection selection;
    struct profile profile = {0};
    struct calltree tree = {0};
    selection_init(&selection, stacks->frames->trace, range);
    profile_add_samples(&profile, &selection, &progress);
    calltree_build(&tree, stacks, &profile, options, &progress);
    calltree_heaviest(&tree, ROOT_NODE);
    note_time(&watch, NULL, 0);
    calltree_clear(&tree);
    profile_clear(&profile);
    selection_clear(&selection);
    return watch;
}

static double measure(const char *what, struct stack_table *stacks, struct range range,
                      struct tree_options options, bool is_first)
{
    int64_t least_ns = INT64_MAX, gap_ns = INT64_MAX;
    for (int run = 0; run < RUNS; run++) {
        if (is_first) {
            stack_table_clear(stacks);
            frames_clear(stacks->frames);
        }
        const struct watch watch = open_tree(stacks, range, &options);
        least_ns = MIN(least_ns, watch.latest_ns - watch.start_ns);
        gap_ns = MIN(gap_ns, watch.longest_gap_ns);
    }
    bench_at_most(what, (double)least_ns / 1e9, 0.5, "s");
    return (double)gap_ns / 1e6;
}

/* All that the Tree view does before it draws a comparison, from the reading of both sides' stacks.
 */
static struct watch open_difference(struct trace *old, struct trace *new, enum tree_shape shape)
{
    struct watch watch = {monotonic_ns(), monotonic_ns()};
    const struct progress progress = {note_time, &watch};
    struct frames old_frames = {old}, frames = {new};
    struct stack_table old_stacks = {&old_frames}, stacks = {&frames, .merges_unnamed = true};
    struct profile old_profile = {.keeps_weights_apart = true}, profile = old_profile;
    struct sides sides = {0};
    struct calltree tree = {0};
    struct yardstick yardstick = {0};
    sides_select(&sides, (struct baseline){old, ALL_TIME}, new, ALL_TIME, &progress,
                 &(struct error){0});
    profile_add_samples(&old_profile, &sides.before.selection, &progress);
    profile_add_samples(&profile, &sides.after.selection, &progress);
    calltree_build_against(
        &tree, &stacks, &profile,
        &(struct tree_baseline){&old_stacks, &old_profile, sides.footing.before_count},
        &(struct tree_options){shape, .all_states = true}, &progress);
    yardstick_make(&yardstick, &tree, &sides, (struct tree_terms){UNIT_NS, true}, &progress);
    calltree_heaviest(&tree, ROOT_NODE);
    note_time(&watch, NULL, 0);
    yardstick_clear(&yardstick);
    calltree_clear(&tree);
    sides_clear(&sides);
    profile_clear(&profile);
    profile_clear(&old_profile);
    stack_table_clear(&stacks);
    stack_table_clear(&old_stacks);
    frames_clear(&frames);
    frames_clear(&old_frames);
    return watch;
}

static void measure_difference(const char *what, struct trace *old, struct trace *new,
                               enum tree_shape shape)
{
    int64_t least_ns = INT64_MAX;
    for (int run = 0; run < RUNS; run++) {
        const struct watch watch = open_difference(old, new, shape);
        least_ns = MIN(least_ns, watch.latest_ns - watch.start_ns);
    }
    bench_at_most(what, (double)least_ns / 1e9, 1, "s");
}

int main(void)
{
    bench_begin("Call trees of 2 million samples");
    struct trace *trace = write_profile("profile.db", 1);
    struct frames frames = {trace};
    struct stack_table stacks = {&frames};
    const struct range whole = trace->extent, third = {whole.end_ns / 3, whole.end_ns / 3 * 2};
    const struct {
        const char *what;
        struct range range;
        struct tree_options options;
    } cases[] = {
        {"first tree, with reading the stacks", whole},
        {"whole trace", whole},
        {"a third of it", third},
        {"all states", whole, {.all_states = true}},
        {"all states, inverted", whole, {TREE_INVERTED, .all_states = true}},
        {"all states, top functions", whole, {TREE_TOP_FUNCTIONS, .all_states = true}},
        {"by thread and state", whole, {.by_thread = true, .by_state = true}},
    };
    double gap_ms = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        gap_ms =
            fmax(gap_ms, measure(cases[i].what, &stacks, cases[i].range, cases[i].options, !i));
    bench_at_most("longest wait for a key meanwhile", gap_ms, 100, "ms");
    bench_show("distinct stack prefixes", (double)stacks.links.count / 1e6, "million");
    stack_table_clear(&stacks);
    frames_clear(&frames);

    struct trace *other = write_profile("other.db", 2);
    measure_difference("difference of two recordings, all states", other, trace, TREE_TOP_DOWN);
    measure_difference("the same, inverted", other, trace, TREE_INVERTED);
    trace_close(other);
    trace_close(trace);
    return bench_end();
}
