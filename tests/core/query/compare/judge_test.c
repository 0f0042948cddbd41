/* The gate on seeded simulations: how often it fails an unchanged program at 10%, and how often it
 * catches a slower one. Set SHOW_RATES to print them. */
#include "core/base/arith.h"
#include "core/query/calls/sample_counts.h"
#include "core/query/compare/figures.h"
#include "tests/support/testing.h"

#include <assert.h>
#include <math.h>

#define TRIALS 400
#define STEPS 10
#define MOST_INSTANCES 200

struct program {
    void (*record)(struct comparison *comparison, enum recording_side side,
                   const struct program *program, struct rng *rng);
    int count;              /* of instances, or of samples */
    double jitter;          /* of an instance, a step or a period */
    double drift;           /* of each signpost or function, from run to run */
    double memory;          /* the correlation of an instance with the one before */
    int also_slower_count;  /* that follow the first, and slow down as it does */
    double speedup;         /* of the last signpost */
    double slowdown;        /* of the first signpost or function */
    double others_slowdown; /* which rises evenly to this, for the last */
    double growth;          /* of the first signpost, by its last instance */
    int stack_count;
    int64_t period; /* of folded stacks, which have no clock */
    enum run_ending ending;
    enum per wish;
};

/* ---- Chance ---- */

static double uniform(struct rng *rng)
{
    return ((double)rng_below(rng, 1 << 30) + 0.5) / (1 << 30);
}

static double normal(struct rng *rng)
{
    const double radius = sqrt(-2 * log(uniform(rng)));
    return radius * cos(2 * acos(-1) * uniform(rng));
}

/* A log-normal factor about 1. */
static double jitter(struct rng *rng, double deviation)
{
    return exp(deviation * normal(rng));
}

static int poisson(struct rng *rng, double mean)
{
    if (mean > 30)
        return (int)lround(mean + sqrt(mean) * normal(rng));
    int count = 0;
    for (double time = -log(uniform(rng)); time < mean; count++)
        time -= log(uniform(rng));
    return count;
}

/* ---- Recorders ---- */

static double pace_of(const struct program *program, int step)
{
    if (step <= program->also_slower_count)
        return 1 + program->slowdown;
    return 1 + program->others_slowdown * step / (STEPS - 1) -
           (step == STEPS - 1 ? program->speedup : 0);
}

static void record_signposts(struct comparison *comparison, enum recording_side side,
                             const struct program *program, struct rng *rng)
{
    comparison_add_recording(comparison, (struct recording){side, {NS_PER_S}});
    for (int step = 0; step < STEPS; step++) {
        const double usual_ns = 1e7 * pace_of(program, step) * jitter(rng, program->drift);
        double lengths[MOST_INSTANCES] = {0}, state = normal(rng);
        for (int i = 0; i < program->count; i++) {
            state = program->memory * state + sqrt(1 - pow(program->memory, 2)) * normal(rng);
            lengths[i] = usual_ns * exp(program->jitter * state);
            lengths[i] *= step ? 1 : 1 + program->growth * (i + 1) / program->count;
        }
        const struct spread spread = spread_of_series(lengths, (size_t)program->count);
        const struct label name = label_printf("step%d", step);
        comparison_add_reading(
            comparison, &(struct figure){{FIGURE_SIGNPOST, "mean", name.text}, MODEL_MEAN, UNIT_NS},
            (struct reading){.value = spread.mean, .lengths = spread});
    }
}

static struct reading reading_of(const struct weighted_stack *stack)
{
    const double weight = (double)stack->weight;
    return (struct reading){.value = weight, .squares = weight * weight / stack->count};
}

/* Each stack is one function. Folded stacks tell only their weights. */
static void add_profile(struct comparison *comparison, struct recording recording,
                        struct profile *profile, bool is_folded)
{
    assert(profile->strands.items);
    if (is_folded)
        recording.doubt = sample_counts_guess(profile, UNIT_SAMPLES);
    const struct strand *strand = &profile->strands.items[0];
    struct figure like = {{FIGURE_TOTAL, "total", "All samples"}, MODEL_SAMPLED, UNIT_SAMPLES};
    figure_id whole = 0;
    comparison_add_recording(comparison, recording);
    ARRAY_EACH (const struct weighted_stack, stack, &strand->stacks)
        whole = comparison_add_reading(comparison, &like, reading_of(stack));
    ARRAY_EACH (const struct weighted_stack, stack, &strand->stacks) {
        const struct label name = label_printf("f%u", stack->stack);
        like = (struct figure){
            {FIGURE_FUNCTION, "self", name.text}, MODEL_SAMPLED, UNIT_SAMPLES, whole, true};
        comparison_add_reading(comparison, &like, reading_of(stack));
    }
    profile_clear(profile);
}

/* Returns the time that the samples take. */
static int64_t add_stack(struct profile *profile, int number, int64_t weight, int count)
{
    if (count) {
        profile_add(profile, (stack_id)number + 1, 0, weight);
        struct strand *strand = &profile->strands.items[0];
        strand->stacks.items[strand->stacks.count - 1].count = (uint32_t)count;
    }
    return count * NS_PER_MS;
}

/* Steps that run once, and are sampled all the while. */
static void record_steps(struct comparison *comparison, enum recording_side side,
                         const struct program *program, struct rng *rng)
{
    struct profile profile = {0};
    struct exposure exposure = {.ending = program->ending};
    for (int step = 0; step < STEPS; step++) {
        const int count =
            poisson(rng, program->count * pace_of(program, step) * jitter(rng, program->jitter));
        exposure.duration_ns += add_stack(&profile, step, count, count);
    }
    add_profile(comparison, (struct recording){side, exposure}, &profile, false);
}

/* Five functions with just these samples. Returns how many those are. */
static double record_five(struct comparison *comparison, enum recording_side side,
                          enum run_ending ending, const int counts[5])
{
    struct profile profile = {0};
    struct exposure exposure = {.ending = ending};
    for (int i = 0; i < 5; i++)
        exposure.duration_ns += add_stack(&profile, i, counts[i], counts[i]);
    add_profile(comparison, (struct recording){side, exposure}, &profile, false);
    return (double)exposure.duration_ns / NS_PER_MS;
}

/* The nth function has 1/n of the first one's samples. */
static void record_loop(struct comparison *comparison, enum recording_side side,
                        const struct program *program, struct rng *rng)
{
    struct profile profile = {0};
    struct exposure exposure = {.ending = program->ending};
    for (int i = 0; i < program->stack_count; i++) {
        const double drift = program->drift > 0 ? jitter(rng, program->drift) : 1;
        const int drawn = poisson(rng, program->count * pace_of(program, i) * drift / (i + 1));
        const int count = i ? drawn : MAX(drawn, 1); /* an empty recording is refused */
        const double periods = count * jitter(rng, program->jitter / sqrt(MAX(count, 1)));
        exposure.duration_ns +=
            add_stack(&profile, i, llround(periods * (double)MAX(program->period, 1)), count);
    }
    add_profile(comparison,
                (struct recording){side, program->period ? (struct exposure){0} : exposure},
                &profile, program->period);
}

/* ---- Trials ---- */

/* The percentage of comparisons that fail, with so many recordings for each side. */
static double failure_rate(const char *what, struct program old, struct program new, int repeats)
{
    struct rng rng = {1};
    int failures = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct comparison comparison = {0};
        for (int i = 0; i < repeats; i++)
            old.record(&comparison, SIDE_OLD, &old, &rng);
        for (int i = 0; i < repeats; i++)
            new.record(&comparison, SIDE_NEW, &new, &rng);
        comparison_judge(&comparison, old.wish);
        failures += comparison_fail_over(&comparison, 10) > 0;
        comparison_clear(&comparison);
    }
    if (getenv("SHOW_RATES"))
        print_message("%5.1f%%  %s\n", 100.0 * failures / TRIALS, what);
    return 100.0 * failures / TRIALS;
}

static void check_rare(const char *what, struct program program, int repeats, double most_percent)
{
    assert_true(failure_rate(what, program, program, repeats) <= most_percent);
}

static void check_quiet(const char *what, struct program program, int repeats)
{
    check_rare(what, program, repeats, 5);
}

/* Among several changes or few parts, chance sometimes looks like runs that vary. */
static void check_mostly_caught(const char *what, struct program old, double slowdown, int count)
{
    struct program new = old;
    new.slowdown = slowdown;
    new.also_slower_count = count - 1;
    new.speedup = count > 1 ? 0.3 : 0;
    assert_true(failure_rate(what, old, new, 1) >= 90);
}

static void check_caught(const char *what, struct program old, double slowdown, int repeats)
{
    struct program new = old;
    new.slowdown = slowdown;
    assert_true(failure_rate(what, old, new, repeats) >= 95);
}

TEST(student_has_his_own_quantiles)
{
    assert_int_equal(lround(1000 * estimated_errors_allowed(1, 1)), 12706);
    assert_int_equal(lround(1000 * estimated_errors_allowed(1, 2)), 4303);
    assert_int_equal(lround(1000 * estimated_errors_allowed(5, 7)), 3499);
    assert_int_equal(lround(1000 * estimated_errors_allowed(50, 30)), 3646);
}

/* Against one other it is Student's t, and against many the normal curve. */
TEST(ratios_to_a_rank_have_their_limits)
{
    assert_true(fabs(ratio_allowed_to_rank(1, 1, 1) / 12.706 - 1) < 0.01);
    assert_true(fabs(ratio_allowed_to_rank(1, 1, 2) / 25.452 - 1) < 0.02);
    assert_true(fabs(ratio_allowed_to_rank(200, 399, 1) / (1.96 / 0.6745) - 1) < 0.02);
}

TEST(jittery_signposts_pass)
{
    check_quiet("1 instance", (struct program){record_signposts, 1, 0.1}, 1);
    check_quiet("3 instances", (struct program){record_signposts, 3, 0.1}, 1);
    check_quiet("20 instances", (struct program){record_signposts, 20, 0.1}, 1);
    check_quiet("20 with a long tail", (struct program){record_signposts, 20, 0.8}, 1);
    check_quiet("20 correlated", (struct program){record_signposts, 20, 0.3, .memory = 0.5}, 1);
    check_quiet("200 correlated", (struct program){record_signposts, 200, 0.3, .memory = 0.9}, 1);
    assert_true(failure_rate("30 against 1", (struct program){record_signposts, 30, 0.3},
                             (struct program){record_signposts, 1, 0.3}, 1) <= 5);
}

TEST(one_slower_signpost_of_ten_fails)
{
    check_caught("40% slower, 10% jitter", (struct program){record_signposts, 20, 0.1}, 0.4, 1);
    check_caught("40% slower, 15% jitter", (struct program){record_signposts, 20, 0.15}, 0.4, 1);
}

/* As with a leak, or a list that is searched again for each item. */
TEST(a_signpost_that_gets_ever_slower_fails)
{
    const struct program steady = {record_signposts, 20, 0.1};
    struct program growing = steady;
    growing.growth = 9;
    assert_true(failure_rate("growing to ten times as slow", steady, growing, 1) >= 95);
    check_quiet("growing on both sides", growing, 1);
}

TEST(jitter_shows_in_the_samples_of_steps_that_run_once)
{
    struct program steps = {record_steps, 2000, 0.1, .ending = ENDING_EXITED};
    check_quiet("jittery steps", steps, 1);
    steps.count = 150;
    check_quiet("short jittery steps", steps, 1);
    steps.count = 400;
    check_quiet("middling jittery steps", steps, 1);
    steps.count = 2000;
    steps.jitter = 0;
    check_caught("a steady step 40% slower", steps, 0.4, 1);
}

/* Five steps all moved, so runs seem to vary, and the margin of each function is wide. */
TEST(a_function_that_is_nearly_the_whole_shares_its_verdict)
{
    static const int counts[2][5] = {{900, 500, 700, 400, 800}, {300, 400, 200, 350, 450}};
    struct comparison comparison = {0};
    const figure_id whole = 1;
    figure_id outermost = 0;
    for (enum recording_side side = SIDE_OLD; side <= SIDE_NEW; side++) {
        const double count = record_five(&comparison, side, ENDING_EXITED, counts[side]);
        outermost = comparison_add_reading(
            &comparison,
            &(struct figure){
                {FIGURE_FUNCTION, "total", "main"}, MODEL_SAMPLED, UNIT_SAMPLES, whole},
            (struct reading){.value = count, .squares = count});
    }
    comparison_judge(&comparison, PER_DEFAULT);
    assert_int_equal(difference_verdict(comparison_figure(&comparison, whole)->difference),
                     VERDICT_FASTER);
    assert_int_equal(difference_verdict(comparison_figure(&comparison, outermost)->difference),
                     VERDICT_FASTER);
    comparison_clear(&comparison);
}

TEST(folded_periods_pass)
{
    struct program program = {record_loop, 500, .stack_count = 12, .period = NS_PER_MS};
    check_quiet("12 stacks in ns", program, 1);
    check_mostly_caught("12 stacks in ns, one three times as slow", program, 2, 1);
    program = (struct program){record_loop, 500, 0.3, .stack_count = 12, .period = 750000};
    check_quiet("12 stacks in varying periods", program, 1);
    program.stack_count = 300;
    check_quiet("300 stacks in varying periods", program, 1);
    check_caught("300 stacks in varying periods, one twice as slow", program, 1, 1);
    program.period = 2000;
    check_quiet("300 stacks in short varying periods", program, 1);
}

/* Such weights look like counts, until the two recordings are set side by side. */
TEST(short_periods_pass)
{
    static const int sample_counts[] = {5, 20, 100, 1000};
    static const int stack_counts[] = {1, 2, 3, 4, 5, 6, 12, 30, 100};
    static const int periods[] = {3, 20, 97, 300, 1000, 4001};
    for (int i = 0; i < 4 * 9 * 6 * 2 * 2; i += stride(59)) {
        const struct program old = {record_loop, sample_counts[i % 4], i / 216 % 2 ? 0.3 : 0,
                                    .stack_count = stack_counts[i / 4 % 9],
                                    .period = periods[i / 36 % 6]};
        struct program new = old;
        new.count *= 1 + i / 432;
        const struct label what =
            label_printf("%d stacks, %d:%d samples, period %s%d", old.stack_count, old.count,
                         new.count, old.jitter > 0 ? "~" : "", (int)old.period);
        /* Under ten samples in all give the likes of 5000, 2000 and 8000, 2000, which are taken
         * for the counts that their format says they are. */
        const bool is_tiny = old.stack_count < 4 && old.count == 5;
        assert_true(failure_rate(what.text, old, new, 1) <= (is_tiny ? 13 : 5));
    }
    const struct program many = {record_loop, 500, 0.3, .stack_count = 100, .period = 20};
    check_caught("100 stacks in short varying periods, one twice as slow", many, 1, 1);
}

TEST(a_few_counts_show_a_slower_function)
{
    struct program counted = {record_loop, 1000, .stack_count = 3, .period = 1};
    check_caught("one of three counts doubled", counted, 1, 1);
    counted.stack_count = 2;
    struct program slower = counted;
    slower.slowdown = 1;
    assert_true(failure_rate("one of two counts doubled", counted, slower, 1) >= 50);
    /* Where most parts moved, a hidden period would often explain it. */
    counted = (struct program){record_loop, 200, .stack_count = 6, .period = 1, .wish = PER_RUN};
    slower = counted;
    slower.count = 300;
    assert_true(failure_rate("six counts, all 50% up", counted, slower, 1) >= 35);
}

TEST(counts_that_drift_still_show_a_slower_function)
{
    const struct program counted = {record_loop, 2000, .drift = 0.1, .stack_count = 12,
                                    .period = 1};
    check_quiet("12 drifting counts", counted, 1);
    check_caught("12 drifting counts, one three times as slow", counted, 2, 1);
}

TEST(a_steady_loop_recorded_twice_as_long_passes)
{
    const struct program programs[] = {
        {record_loop, 500, .stack_count = 20, .ending = ENDING_HALTED},
        {record_loop, 500, .stack_count = 20, .ending = ENDING_UNKNOWN},
        {record_loop, 500, .stack_count = 20, .period = 1},
    };
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        struct program longer = programs[i];
        longer.count *= 2;
        assert_true(failure_rate("twice as long", programs[i], longer, 1) <= 5);
        check_caught("one function twice as slow", programs[i], 1, 1);
    }
}

TEST(signposts_that_drift_both_ways_seldom_fail)
{
    struct program drifting = {record_signposts, 5, 0.02, .drift = 0.1};
    check_rare("10% drift", drifting, 1, 10);
    drifting = (struct program){record_signposts, 20, 0.1, .drift = 0.05};
    /* Drift this small is sometimes hidden by the jitter. */
    check_rare("5% drift and 10% jitter", drifting, 1, 15);
    check_caught("5% drift, one twice as slow", drifting, 1, 1);
    drifting.drift = 0.02;
    check_caught("2% drift, one 40% slower", drifting, 0.4, 1);
}

TEST(signposts_that_all_get_slower_fail)
{
    const struct program steady = {record_signposts, 20, 0.1};
    struct program slower = steady;
    slower.others_slowdown = 0.6;
    assert_true(failure_rate("each slower by its own factor", steady, slower, 1) >= 95);
}

TEST(regressions_hide_neither_behind_each_other_nor_behind_a_gain)
{
    const struct program signposts = {record_signposts, 20, 0.1};
    check_mostly_caught("three signposts 40% slower", signposts, 0.4, 3);
    check_mostly_caught("six signposts 40% slower", signposts, 0.4, 6);
    struct program counted = {record_loop, 2000, .stack_count = 10, .period = 1, .wish = PER_RUN};
    check_mostly_caught("three of ten counts doubled", counted, 1, 3);
    counted.stack_count = 5;
    check_caught("one of five counts doubled", counted, 1, 1);
    struct program twice = counted;
    twice.slowdown = 1;
    twice.also_slower_count = 1;
    assert_true(failure_rate("two of five counts doubled", counted, twice, 1) >= 80);
}

TEST(a_doubled_mean_stands_out_from_any_drift)
{
    static const double factors[] = {2, 0.7, 0.8, 1, 1};
    struct comparison comparison = {0};
    for (enum recording_side side = SIDE_OLD; side <= SIDE_NEW; side++) {
        comparison_add_recording(&comparison, (struct recording){side, {NS_PER_S}});
        for (size_t i = 0; i < COUNT_OF(factors); i++) {
            const double mean = 1e7 * (side == SIDE_NEW ? factors[i] : 1);
            const struct label name = label_printf("step%zu", i);
            comparison_add_reading(
                &comparison,
                &(struct figure){{FIGURE_SIGNPOST, "mean", name.text}, MODEL_MEAN, UNIT_NS},
                (struct reading){.value = mean, .lengths = {20, mean, mean / 50}});
        }
    }
    comparison_judge(&comparison, PER_DEFAULT);
    assert_int_equal(comparison_fail_over(&comparison, 10), 1);
    comparison_clear(&comparison);
}

/* In a recording of fixed length, what one function gains another loses. */
TEST(a_fivefold_sum_stands_out_from_any_scatter)
{
    static const int counts[2][5] = {{300, 50, 50, 50, 50}, {70, 250, 110, 20, 50}};
    struct comparison comparison = {0};
    for (enum recording_side side = SIDE_OLD; side <= SIDE_NEW; side++)
        record_five(&comparison, side, ENDING_HALTED, counts[side]);
    comparison_judge(&comparison, PER_DEFAULT);
    assert_int_equal(comparison_fail_over(&comparison, 10), 1);
    comparison_clear(&comparison);
}

TEST(several_recordings_show_how_runs_vary)
{
    const struct program drifting = {record_signposts, 5, 0.02, .drift = 0.1};
    check_quiet("drift, 2 recordings", drifting, 2);
    check_quiet("drift, 3 recordings", drifting, 3);
    check_quiet("drift, 5 recordings", drifting, 5);
    check_caught("40% slower, 5 recordings", (struct program){record_signposts, 1, 0.05}, 0.4, 5);
    const struct program steps = {record_steps, 2000, 0.05, .ending = ENDING_EXITED};
    check_quiet("jittery steps, 5 recordings", steps, 5);
    check_caught("a step 40% slower, 5 recordings", steps, 0.4, 5);
}

RUN_TESTS(cmocka_unit_test(student_has_his_own_quantiles),
          cmocka_unit_test(ratios_to_a_rank_have_their_limits),
          cmocka_unit_test(jittery_signposts_pass),
          cmocka_unit_test(one_slower_signpost_of_ten_fails),
          cmocka_unit_test(a_signpost_that_gets_ever_slower_fails),
          cmocka_unit_test(jitter_shows_in_the_samples_of_steps_that_run_once),
          cmocka_unit_test(a_function_that_is_nearly_the_whole_shares_its_verdict),
          cmocka_unit_test(folded_periods_pass), cmocka_unit_test(short_periods_pass),
          cmocka_unit_test(a_few_counts_show_a_slower_function),
          cmocka_unit_test(counts_that_drift_still_show_a_slower_function),
          cmocka_unit_test(a_steady_loop_recorded_twice_as_long_passes),
          cmocka_unit_test(signposts_that_drift_both_ways_seldom_fail),
          cmocka_unit_test(signposts_that_all_get_slower_fail),
          cmocka_unit_test(regressions_hide_neither_behind_each_other_nor_behind_a_gain),
          cmocka_unit_test(a_doubled_mean_stands_out_from_any_drift),
          cmocka_unit_test(a_fivefold_sum_stands_out_from_any_scatter),
          cmocka_unit_test(several_recordings_show_how_runs_vary))
