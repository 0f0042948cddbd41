/* The critical path against its definition, worked out afresh for every nanosecond of seeded random
 * traces. Their wake-ups are arbitrary, so they hold cycles, gaps and wakers that were not running.
 */
#include "core/base/arith.h"
#include "core/query/why/causes.h"
#include "tests/support/sketch.h"

#define THREAD_COUNT 5
#define LENGTH_NS 6000
#define SEED_COUNT 12
#define SUBJECT_COUNT 30
#define MANY_SUBJECTS 300

struct world {
    owner_id threads[THREAD_COUNT];
    enum state states[THREAD_COUNT][LENGTH_NS + 1];
    int wakers[THREAD_COUNT][LENGTH_NS + 1]; /* of the state that begins then, from 1 */
};

static struct trace *make_world(struct world *world, struct rng *rng)
{
    static const enum state choices[] = {STATE_RUNNING,  STATE_RUNNING,    STATE_BLOCKED,
                                         STATE_BLOCKED,  STATE_BLOCKED,    STATE_RUNNABLE,
                                         STATE_RUNNABLE, STATE_IDLE,       STATE_PREEMPTED,
                                         STATE_NONE,     STATE_INTERRUPTED};
    static const char *const stacks[] = {"main;a", "main;b", "main;a;sys`c"};
    remove("world.db");
    struct writer *writer = sketch_begin("world.db");
    for (int i = 0; i < THREAD_COUNT; i++)
        world->threads[i] = sketch_thread(writer, 1 + i / 3, 10 + i, "thread");
    for (int i = 0; i < THREAD_COUNT; i++) {
        for (int64_t now_ns = 0, end_ns; now_ns < LENGTH_NS; now_ns = end_ns) {
            end_ns = now_ns + 1 + rng_below(rng, i % 2 ? 3 : 60);
            end_ns = end_ns < LENGTH_NS ? end_ns : LENGTH_NS;
            const enum state state = choices[now_ns ? rng_below(rng, COUNT_OF(choices)) : 0];
            const int waker = state == STATE_RUNNABLE ? (int)rng_below(rng, THREAD_COUNT + 1) : 0;
            if (state)
                sketch_state(writer, world->threads[i], state, (struct range){now_ns, end_ns},
                             waker ? world->threads[waker - 1] : 0);
            if (state == STATE_RUNNING && rng_below(rng, 2))
                sketch_samples(writer, world->threads[i], state, now_ns, 1,
                               stacks[rng_below(rng, COUNT_OF(stacks))]);
            world->wakers[i][now_ns] = waker;
            for (int64_t t = now_ns; t < end_ns; t++)
                world->states[i][t] = state;
        }
    }
    return finish_database(writer, "world.db");
}

static bool is_asleep(enum state state)
{
    return state == STATE_BLOCKED || state == STATE_IDLE;
}

static int thread_on_path(const struct world *world, int thread, int64_t time_ns)
{
    for (unsigned chain = 1U << thread;; chain |= 1U << thread) {
        int64_t woken_ns = time_ns;
        while (is_asleep(world->states[thread][woken_ns]))
            woken_ns++;
        const int waker = woken_ns > time_ns ? world->wakers[thread][woken_ns] - 1 : -1;
        const enum state waking = waker < 0 ? STATE_NONE : world->states[waker][woken_ns - 1];
        if (!waking || waking == STATE_IDLE || waking == STATE_INTERRUPTED || chain >> waker & 1)
            return thread;
        thread = waker;
    }
}

static int number_of(const struct world *world, owner_id thread)
{
    int number = 0;
    while (world->threads[number] != thread)
        number++;
    return number;
}

static void check_path(const struct world *world, const struct path *path,
                       const struct causes *causes)
{
    int64_t owed_ns[THREAD_COUNT][STATE_LIMIT] = {0};
    const struct critical_step *step = path->steps.items;
    const struct critical_step *const end = step + path->steps.count;
    int64_t unlisted_ns = 0;
    ARRAY_EACH (const struct path_subject, subject, &path->subjects) {
        const bool is_listed = step < end && step->subject == subject - path->subjects.items;
        assert_true(is_listed || subject != &path->subjects.items[path->slowest]);
        for (int64_t now_ns = subject->range.start_ns; now_ns < subject->range.end_ns; now_ns++) {
            const int thread = thread_on_path(world, number_of(world, subject->thread), now_ns);
            owed_ns[thread][world->states[thread][now_ns]]++;
            unlisted_ns += !is_listed;
            if (!is_listed)
                continue;
            assert_in_range(now_ns, step->range.start_ns, step->range.end_ns - 1);
            assert_int_equal(step->thread, world->threads[thread]);
            assert_int_equal(step->state, world->states[thread][now_ns]);
            step += now_ns + 1 == step->range.end_ns;
        }
    }
    assert_int_equal(unlisted_ns > 0, path->subjects.count == MANY_SUBJECTS);
    for (; step < end; step++) {
        assert_int_equal(step->subject, SHARED_STEP);
        unlisted_ns -= step_total_ns(step);
    }
    assert_int_equal(unlisted_ns, 0);
    ARRAY_EACH (const struct cause, cause, &causes->list)
        owed_ns[number_of(world, cause->thread)][cause->state] -= cause->total_ns;
    for (int thread = 0; thread < THREAD_COUNT; thread++)
        for (enum state state = 0; state < STATE_LIMIT; state++)
            assert_int_equal(owed_ns[thread][state], 0);
}

TEST(every_nanosecond_goes_to_the_thread_at_the_end_of_the_chain)
{
    for (uint64_t seed = 1; seed <= SEED_COUNT; seed += (uint64_t)stride(3)) {
        struct rng rng = {seed};
        struct world *world = xcalloc(1, sizeof *world);
        struct frames frames = {make_world(world, &rng)};
        struct selection selection;
        struct path path = {0};
        struct causes causes = {0};
        selection_init(&selection, frames.trace, ALL_TIME);
        const bool is_crowded = seed % 4 == 0;
        for (int i = 0; i < (is_crowded ? MANY_SUBJECTS : SUBJECT_COUNT); i++) {
            const int64_t start_ns = rng_below(&rng, LENGTH_NS);
            const int64_t most_ns =
                i % 3 && !is_crowded ? (LENGTH_NS - start_ns + 49) / 50 : LENGTH_NS - start_ns;
            ARRAY_PUSH(&path.subjects,
                       (struct path_subject){{start_ns, start_ns + 1 + rng_below(&rng, most_ns)},
                                             world->threads[i % THREAD_COUNT]});
        }
        const struct progress progress = {0};
        assert_true(path_follow(&path, &selection, &progress));
        assert_true(causes_sum(&causes, &path, &selection, &frames, &progress));
        assert_true(path.links.count > THREAD_COUNT);
        check_path(world, &path, &causes);

        struct trace *trace = frames.trace;
        causes_clear(&causes);
        path_clear(&path);
        selection_clear(&selection);
        frames_clear(&frames);
        trace_close(trace);
        free(world);
    }
}

/* One thread runs throughout, in samples of 1 ms and then of 20 ms. Another waits throughout. */
TEST(overlapping_subjects_lose_no_heavy_sample_and_count_a_wait_once_for_each)
{
    struct writer *writer = sketch_begin("overlapping.db");
    const owner_id busy = sketch_thread(writer, 1, 1, "busy"),
                   idle = sketch_thread(writer, 1, 2, "idle");
    sketch_samples(writer, busy, STATE_RUNNING, 0, 300, "main;work");
    for (int64_t time_ns = 310 * MS; time_ns < 900 * MS; time_ns += 20 * MS)
        writer_add_sample(writer, &(struct sample){time_ns, busy, NO_CPU, STATE_RUNNING, 20 * MS,
                                                   sketch_stack(writer, "main;work")});
    sketch_state(writer, idle, STATE_BLOCKED, (struct range){0, 900 * MS}, 0);
    struct frames frames = {finish_database(writer, "overlapping.db")};
    struct trace *trace = frames.trace;
    struct selection selection;
    selection_init(&selection, trace, ALL_TIME);
    struct path path = {0};
    for (int64_t i = 0; i < 80; i++)
        ARRAY_PUSH(&path.subjects,
                   (struct path_subject){{(400 + i) * MS, (700 + i) * MS}, i % 2 ? busy : idle});
    struct causes causes = {0};
    const struct progress progress = {0};
    assert_true(path_follow(&path, &selection, &progress));
    assert_true(causes_sum(&causes, &path, &selection, &frames, &progress));

    assert_int_equal(causes.list.count, 2);
    int64_t wait_count = 0;
    ARRAY_EACH (const struct cause_part, part, &causes.parts)
        wait_count += causes.list.items[part->cause].thread == idle ? part->count : 0;
    assert_int_equal(wait_count, 40);
    ARRAY_EACH (const struct cause, cause, &causes.list) {
        assert_int_equal(cause->state, cause->thread == busy ? STATE_RUNNING : STATE_BLOCKED);
        assert_int_equal(cause->total_ns, MS * 40 * 300);
    }
    causes_clear(&causes);
    path_clear(&path);
    selection_clear(&selection);
    frames_clear(&frames);
    trace_close(trace);
}

static void follow_ranges(struct path *path, struct trace *trace, owner_id thread,
                          const struct range *ranges, size_t count)
{
    struct selection selection;
    selection_init(&selection, trace, ALL_TIME);
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&path->subjects, (struct path_subject){ranges[i], thread});
    assert_true(path_follow(path, &selection, &(struct progress){0}));
    selection_clear(&selection);
}

static int64_t running_ns_in(const struct path *path, struct range range)
{
    int64_t total_ns = 0;
    ARRAY_EACH (const struct critical_step, step, &path->steps) {
        const int64_t shared_ns =
            MIN(step->range.end_ns, range.end_ns) - MAX(step->range.start_ns, range.start_ns);
        if (step->state == STATE_RUNNING && shared_ns > 0)
            total_ns += shared_ns * step->subject_count;
    }
    return total_ns;
}

TEST(a_heavy_sample_reaches_a_subject_that_begins_well_after_it)
{
    struct writer *writer = sketch_begin("heavy.db");
    const owner_id thread = sketch_thread(writer, 1, 1, "busy");
    sketch_samples(writer, thread, STATE_RUNNING, 0, 300, "main;work");
    writer_add_sample(writer, &(struct sample){400 * MS, thread, NO_CPU, STATE_RUNNING, 100 * MS});
    sketch_samples(writer, thread, STATE_RUNNING, 600 * MS, 300, "main;work");
    struct trace *trace = finish_database(writer, "heavy.db");
    struct path path = {0};
    follow_ranges(&path, trace, thread, &(struct range){420 * MS, 460 * MS}, 1);
    assert_int_equal(running_ns_in(&path, ALL_TIME), 30 * MS);
    path_clear(&path);
    trace_close(trace);
}

/* Now and then a sample is heavy, even by seconds, or comes after a gap. */
TEST(an_estimate_does_not_depend_on_where_its_subject_begins)
{
    for (uint64_t seed = 1; seed <= SEED_COUNT; seed++) {
        struct rng rng = {seed};
        remove("varied.db");
        struct writer *writer = sketch_begin("varied.db");
        const owner_id thread = sketch_thread(writer, 1, 1, "busy");
        const int64_t most_ms = seed % 2 ? 50 : 9000;
        int64_t end_ns = 0;
        for (int i = 0; i < 400; i++) {
            const int64_t weight_ns = MS * (rng_below(&rng, 20) ? 1 : rng_below(&rng, most_ms));
            writer_add_sample(writer,
                              &(struct sample){end_ns, thread, NO_CPU, STATE_RUNNING, weight_ns});
            end_ns += MS * (rng_below(&rng, 10) ? 1 : 1 + rng_below(&rng, most_ms));
        }
        struct trace *trace = finish_database(writer, "varied.db");
        struct path whole = {0}, parts = {0};
        follow_ranges(&whole, trace, thread, &(struct range){0, 2 * end_ns}, 1);
        struct range ranges[MANY_SUBJECTS];
        const size_t count = seed % 3 ? 5 : MANY_SUBJECTS;
        int64_t expected_ns = 0;
        for (size_t i = 0; i < count; i++) {
            ranges[i].start_ns = MS * rng_below(&rng, end_ns / MS);
            ranges[i].end_ns = ranges[i].start_ns + MS * (1 + rng_below(&rng, end_ns / MS / 4));
            expected_ns += running_ns_in(&whole, ranges[i]);
        }
        follow_ranges(&parts, trace, thread, ranges, count);
        assert_int_equal(running_ns_in(&parts, ALL_TIME), expected_ns);
        path_clear(&whole);
        path_clear(&parts);
        trace_close(trace);
    }
}

RUN_TESTS(
    cmocka_unit_test(a_heavy_sample_reaches_a_subject_that_begins_well_after_it),
    cmocka_unit_test(an_estimate_does_not_depend_on_where_its_subject_begins),
    cmocka_unit_test(overlapping_subjects_lose_no_heavy_sample_and_count_a_wait_once_for_each),
    cmocka_unit_test(every_nanosecond_goes_to_the_thread_at_the_end_of_the_chain))
