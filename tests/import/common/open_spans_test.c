#include "import/common/open_spans.h"
#include "tests/support/testing.h"

#define STEP_COUNT 6000

struct part {
    uint64_t id, thread;
    int colour;
};

static struct span_keys keys_of(struct part part)
{
    return (struct span_keys){2, {span_key_with(part.id, SAME_THREAD, part.thread), part.id}};
}

static bool has_same_colour(const void *span, const void *end)
{
    return ((const struct part *)span)->colour == ((const struct part *)end)->colour;
}

/* The position of the latest that fits best, by looking at all, and how many fit as well. */
static size_t search(struct part *const *open, size_t count, struct part end, int *fit_count)
{
    size_t latest = 0;
    *fit_count = 0;
    for (int is_any_thread = 0; is_any_thread < 2 && !*fit_count; is_any_thread++)
        for (size_t i = 0; i < count; i++)
            if (open[i] && open[i]->id == end.id && open[i]->colour == end.colour &&
                (is_any_thread || open[i]->thread == end.thread)) {
                latest = i;
                ++*fit_count;
            }
    return latest;
}

TEST(ends_find_what_a_search_of_all_finds)
{
    static struct part *open[STEP_COUNT];
    struct rng rng = {1};
    struct open_spans spans = {0};
    for (size_t step = 0; step < STEP_COUNT; step++) {
        const struct part part = {(uint64_t)rng_below(&rng, 60), (uint64_t)rng_below(&rng, 6),
                                  (int)rng_below(&rng, 2)};
        if (rng_below(&rng, 100) < 55) {
            open[step] = open_spans_add(&spans, keys_of(part), sizeof part);
            *open[step] = part;
            continue;
        }
        int fit_count;
        const size_t wanted = search(open, step, part, &fit_count);
        bool has_rival = false;
        void *found = open_spans_find(&spans, keys_of(part), has_same_colour, &part, &has_rival);
        assert_ptr_equal(found, fit_count ? open[wanted] : NULL);
        assert_int_equal(has_rival, fit_count > 1);
        if (found) {
            open_spans_remove(&spans, found);
            open[wanted] = NULL;
        }
    }
    assert_true(spans.count > 500);
    const void *listed = open_spans_first(&spans);
    for (size_t i = 0; i < STEP_COUNT; i++)
        if (open[i]) {
            assert_ptr_equal(listed, open[i]);
            listed = open_spans_next(listed);
        }
    assert_null(listed);
    open_spans_clear(&spans);
}

TEST(an_end_finds_its_thread_below_any_number_of_others)
{
    struct open_spans spans = {0};
    for (uint64_t thread = 0; thread < 5000; thread++) {
        const struct part part = {.thread = thread};
        *(struct part *)open_spans_add(&spans, keys_of(part), sizeof part) = part;
    }
    for (uint64_t thread = 0; thread < 5000; thread++) {
        const struct part end = {.thread = thread};
        struct part *found = open_spans_find(&spans, keys_of(end), has_same_colour, &end, NULL);
        assert_int_equal(found->thread, thread);
        open_spans_remove(&spans, found);
    }
    assert_int_equal(spans.bytes, 0);
    open_spans_clear(&spans);
}

RUN_TESTS(cmocka_unit_test(ends_find_what_a_search_of_all_finds),
          cmocka_unit_test(an_end_finds_its_thread_below_any_number_of_others))
