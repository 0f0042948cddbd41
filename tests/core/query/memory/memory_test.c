/* The queries of core/query/memory/memory.h, against sums worked out from the events themselves. */
#include "core/query/memory/during.h"
#include "core/write/allocations.h"
#include "tests/support/heap.h"

#define MS NS_PER_MS
#define BUNDLE "a.trace"
#define QUIET (&(struct progress){0})

static struct trace *import_bundle(void)
{
    struct error error = {0};
    remove_tree("a.db");
    assert_int_equal(RUN("import", "-o", "a.db", BUNDLE).status, 0);
    struct trace *trace = trace_open("a.db", &error);
    assert_non_null(trace);
    return trace;
}

/* About a second, with marks at 300 and 700 ms. */
static struct trace *import_churn(struct heap *heap, size_t event_count, const char *removed)
{
    heap_churn(heap, &(struct rng){5}, event_count, 900 * MS / (int64_t)event_count, 55);
    ARRAY_PUSH(&heap->marks_ns, 300 * MS);
    ARRAY_PUSH(&heap->marks_ns, 700 * MS);
    heap_save(heap, BUNDLE);
    if (removed)
        remove_tree(removed);
    return import_bundle();
}

static void finish(struct trace *trace, struct heap *heap)
{
    assert_null(trace_error(trace));
    trace_close(trace);
    heap_clear(heap);
}

static bool is_picked(const struct memory_filter *filter, const struct heap_event *block)
{
    const bool is_vm = block->category == HEAP_STACK || block->category == HEAP_ZONE;
    const bool is_in_scope[] = {block->category != HEAP_ZONE, !is_vm, block->category == HEAP_STACK,
                                is_vm};
    return filter->category ? block->category == HEAP_STRING : is_in_scope[filter->scope];
}

static bool is_within(int64_t time_ns, struct range range)
{
    return time_ns >= range.start_ns && time_ns < range.end_ns;
}

static void add(struct memory_amount *amount, const struct heap_event *block, int64_t sign)
{
    amount->bytes += sign * block->size_bytes;
    amount->count += sign;
}

/* The filter's category, if it has one, is "CFString". */
static struct memory_figures expected(const struct heap *heap, const struct memory_filter *filter,
                                      bool is_net)
{
    const struct range born = filter->generation.end_ns ? filter->generation : filter->range;
    struct memory_figures figures = {0};
    for (uint32_t id = 0; id < heap->events.count; id++) {
        const struct heap_event *event = &heap->events.items[id];
        if (!is_picked(filter, event) || event->time_ns >= filter->range.end_ns)
            continue;
        if (event->creator == id && is_within(event->time_ns, born)) {
            add(&figures.of[LIFESPAN_ALL], event, 1);
            add(&figures.of[LIFESPAN_PERSISTENT], event, 1);
        }
        const struct heap_event *ended =
            event->ended == UINT32_MAX ? NULL : &heap->events.items[event->ended];
        if (ended && is_within(is_net ? event->time_ns : ended->time_ns, born)) {
            add(&figures.of[LIFESPAN_PERSISTENT], ended, -1);
            add(&figures.of[LIFESPAN_TRANSIENT], ended, !is_net);
        }
    }
    return figures;
}

static void check_categories(struct trace *trace, const struct memory_filter *filter,
                             struct memory_figures wanted, bool is_net)
{
    struct memory_categories found = {0};
    struct range range = filter->range;
    assert_int_equal(
        memory_categories_during(trace, filter, &(struct range_set){&range, 1}, QUIET, &found)
            .status,
        MEMORY_ANSWERED);
    assert_int_equal(found.is_net, is_net);
    if (!filter->category) {
        assert_string_equal(found.rows.items[0].name, memory_scope_name(filter->scope));
        assert_memory_equal(&found.rows.items[0].figures, &wanted, sizeof wanted);
    }
    int64_t bytes = 0, last_bytes = INT64_MAX;
    for (size_t i = found.sum_count; i < found.rows.count; i++) {
        const struct memory_amount *of = found.rows.items[i].figures.of;
        const int64_t sorted_bytes =
            of[filter->lifespan ? filter->lifespan : LIFESPAN_PERSISTENT].bytes;
        assert_true(sorted_bytes <= last_bytes);
        last_bytes = sorted_bytes;
        bytes += of[filter->lifespan].bytes;
    }
    assert_int_equal(bytes, wanted.of[filter->lifespan].bytes);
    memory_categories_clear(&found);
}

static void check_blocks(struct trace *trace, const struct memory_filter *filter,
                         struct memory_amount wanted)
{
    struct memory_blocks all = {0}, few = {0};
    for (enum block_order order = 0; order <= BLOCKS_EARLIEST_FIRST; order++) {
        memory_blocks(trace, filter, order, SIZE_MAX, QUIET, &all);
        memory_blocks(trace, filter, order, 3, QUIET, &few);
        assert_memory_equal(&few.matched, &wanted, sizeof wanted);
        assert_int_equal(all.rows.count, wanted.count);
        assert_int_equal(few.rows.count, wanted.count < 3 ? wanted.count : 3);
        for (size_t i = 0; i < few.rows.count; i++)
            assert_int_equal(few.rows.items[i].address, all.rows.items[i].address);
    }
    memory_blocks_clear(&all);
    memory_blocks_clear(&few);

    struct profile profile = {0};
    profile_add_blocks(&profile, trace, filter, QUIET);
    ARRAY_EACH (const struct strand, strand, &profile.strands) {
        assert_in_range(strand->stacks.count, 1, 3);
        ARRAY_EACH (const struct weighted_stack, stack, &strand->stacks) {
            wanted.bytes -= stack->weight;
            wanted.count -= stack->count;
        }
    }
    assert_true(!wanted.bytes && !wanted.count);
    profile_clear(&profile);
}

static struct memory_filter random_filter(struct rng *rng, int64_t grain_ns)
{
    const int64_t start_ns = grain_ns * rng_below(rng, 800 * MS / grain_ns);
    return (struct memory_filter){
        .range = {start_ns, start_ns + grain_ns * (1 + rng_below(rng, 190 * MS / grain_ns))},
        .scope = (enum memory_scope)rng_below(rng, MEMORY_SCOPE_LIMIT),
        .lifespan = (enum lifespan)rng_below(rng, LIFESPAN_LIMIT),
        .category = rng_below(rng, 4) ? NULL : "CFString"};
}

static void check_generations(struct trace *trace, const struct heap *heap, bool is_net)
{
    struct memory_filter filter = {ALL_TIME};
    struct memory_generations found = {0};
    assert_int_equal(memory_generations(trace, &filter, QUIET, &found).status, MEMORY_ANSWERED);
    assert_int_equal(found.rows.count, 2);
    assert_int_equal(found.is_net, is_net);
    assert_string_equal(found.rows.items[1].name, "Generation B");
    filter.generation = (struct range){300 * MS, 700 * MS};
    const struct memory_figures wanted = expected(heap, &filter, is_net);
    assert_memory_equal(&found.rows.items[1].figures, &wanted, sizeof wanted);
    check_categories(trace, &filter, wanted, is_net);
    memory_generations(trace, &(struct memory_filter){{0, 100 * MS}}, QUIET, &found);
    assert_int_equal(found.rows.count, 1);
    memory_generations_clear(&found);
}

struct curve_check {
    const struct heap *heap;
    struct memory_filter filter;
    int64_t last_ns, count;
};

static void check_point(void *context, int64_t time_ns, int64_t live_bytes)
{
    struct curve_check *check = context;
    assert_true(time_ns > check->last_ns || !check->count);
    check->last_ns = time_ns;
    check->count++;
    check->filter.range.end_ns = time_ns % HEAP_BUCKET_NS ? time_ns + 1 : time_ns;
    assert_int_equal(live_bytes,
                     expected(check->heap, &check->filter, false).of[LIFESPAN_PERSISTENT].bytes);
}

static void check_curves(struct trace *trace, const struct heap *heap)
{
    const struct memory_filter filters[] = {
        {.category = "CFString"}, {.scope = MEMORY_VM_REGIONS}, {.scope = MEMORY_HEAP}};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        struct curve_check check = {heap, filters[i]};
        const char *name = i ? memory_scope_name(filters[i].scope) : filters[i].category;
        assert_int_equal(memory_live_bytes(trace, name, QUIET, check_point, &check).status,
                         MEMORY_ANSWERED);
        assert_true(check.count > 20);
    }
}

TEST(events_answer_exactly)
{
    struct heap heap = {0};
    struct trace *trace = import_churn(&heap, 3000, NULL);
    struct rng rng = {9};
    assert_int_equal(memory_level(trace), LEVEL_EVENTS);
    for (int round = 0; round < 200; round++) {
        struct memory_filter filter = random_filter(&rng, 1);
        filter.range = round % 10 ? filter.range : trace->extent;
        const struct memory_figures wanted = expected(&heap, &filter, false);
        check_categories(trace, &filter, wanted, false);
        check_blocks(trace, &filter, wanted.of[filter.lifespan]);
    }
    check_generations(trace, &heap, false);
    check_curves(trace, &heap);
    finish(trace, &heap);
}

TEST(buckets_answer_with_net_changes)
{
    struct heap heap = {0};
    struct trace *trace = import_churn(&heap, 3000, BUNDLE "/" HEAP_EVENTS_FILE);
    struct rng rng = {9};
    struct memory_categories categories = {0};
    for (int round = 0; round < 200; round++) {
        struct memory_filter filter = random_filter(&rng, HEAP_BUCKET_NS);
        const bool is_net = round % 10;
        filter.range = is_net ? filter.range : ALL_TIME;
        if (is_net && filter.lifespan == LIFESPAN_TRANSIENT)
            assert_int_equal(memory_categories(trace, &filter, QUIET, &categories).status,
                             MEMORY_CANNOT_TELL);
        else
            check_categories(trace, &filter, expected(&heap, &filter, is_net), is_net);
    }
    const struct memory_answer answer =
        profile_add_blocks(&(struct profile){0}, trace, &(struct memory_filter){ALL_TIME}, QUIET);
    assert_int_equal(answer.status, MEMORY_CANNOT_TELL);
    assert_contains(answer.remark, ".oa file");
    check_generations(trace, &heap, true);
    check_curves(trace, &heap);
    finish(trace, &heap);
}

TEST(statistics_answer_for_the_whole_run)
{
    struct heap heap = {0};
    struct trace *trace = import_churn(&heap, 300, BUNDLE "/shared_data");
    const struct memory_filter part = {{0, MS}};
    struct memory_categories categories = {0};
    assert_contains(memory_categories(trace, &part, QUIET, &categories).remark, "the whole run");
    memory_categories_clear(&categories);
    check_categories(trace, &part, expected(&heap, &(struct memory_filter){ALL_TIME}, false),
                     false);
    assert_int_equal(
        memory_generations(trace, &part, QUIET, &(struct memory_generations){0}).status,
        MEMORY_CANNOT_TELL);
    assert_int_equal(memory_live_bytes(trace, "CFString", QUIET, NULL, NULL).status,
                     MEMORY_CANNOT_TELL);
    finish(trace, &heap);
}

static bool cancel(void *context, const char *stage, double fraction)
{
    (void)context, (void)stage, (void)fraction;
    return false;
}

TEST(a_cancelled_query_leaves_the_trace_usable)
{
    struct heap heap = {0};
    struct trace *trace = import_churn(&heap, 60000, NULL);
    const struct memory_filter filter = {{MS, 990 * MS}};
    const struct progress impatient = {cancel};
    struct memory_categories categories = {0};
    struct memory_blocks blocks = {0};
    assert_int_equal(memory_categories(trace, &filter, &impatient, &categories).status,
                     MEMORY_CANCELLED);
    assert_int_equal(memory_blocks(trace, &filter, 0, 10, &impatient, &blocks).status,
                     MEMORY_CANCELLED);
    assert_int_equal(memory_live_bytes(trace, "CFString", &impatient, NULL, NULL).status,
                     MEMORY_CANCELLED);
    assert_int_equal(categories.rows.count + blocks.rows.count, 0);
    check_categories(trace, &filter, expected(&heap, &filter, false), false);
    finish(trace, &heap);
}

TEST(a_list_of_blocks_may_be_in_any_order)
{
    struct writer *writer = begin_database("list.db");
    const int64_t starts_ns[] = {50, 10, NO_TIME, 90, 30};
    for (size_t i = 0; i < COUNT_OF(starts_ns); i++)
        writer_add_allocation(writer, &(struct allocation){starts_ns[i], NO_TIME, i, 1 << i});
    const struct counter survivors = {writer_name(writer, TEXT("Surviving bytes")),
                                      .role = ROLE_MEMORY_TOTAL};
    writer_add_value(writer, writer_counter(writer, &survivors), 10, NO_DURATION, 2);
    struct trace *trace = finish_database(writer, "list.db");
    assert_int_equal(memory_level(trace), LEVEL_LIST);
    check_blocks(trace, &(struct memory_filter){{20, 60}}, (struct memory_amount){17, 2});
    check_categories(trace, &(struct memory_filter){trace->extent},
                     (struct memory_figures){{{31, 5}, {31, 5}}}, false);
    assert_int_equal(memory_live_bytes(trace, NULL, QUIET, NULL, NULL).status, MEMORY_CANNOT_TELL);
    trace_close(trace);
}

static void keep_last(void *context, int64_t time_ns, int64_t live_bytes)
{
    *(int64_t *)context = time_ns + live_bytes;
}

TEST(a_curve_alone_or_nothing_says_so)
{
    for (int has_curve = 0; has_curve <= 1; has_curve++) {
        remove_tree("bare.db");
        struct writer *writer = begin_database("bare.db");
        if (has_curve)
            writer_add_value(writer, writer_live_bytes(writer, ALLOCATION_HEAP), 5, NO_DURATION,
                             70);
        struct trace *trace = finish_database(writer, "bare.db");
        assert_int_equal(memory_level(trace), has_curve ? LEVEL_CURVE : LEVEL_NONE);
        const struct memory_answer answer = memory_categories(
            trace, &(struct memory_filter){ALL_TIME}, QUIET, &(struct memory_categories){0});
        assert_int_equal(answer.status, MEMORY_CANNOT_TELL);
        assert_contains(answer.remark, has_curve ? "no categories" : "has no allocations");
        int64_t last = 0;
        memory_live_bytes(trace, "All Heap Allocations", QUIET, keep_last, &last);
        assert_int_equal(last, has_curve ? 75 : 0);
        trace_close(trace);
    }
}

RUN_TESTS(cmocka_unit_test(events_answer_exactly),
          cmocka_unit_test(buckets_answer_with_net_changes),
          cmocka_unit_test(statistics_answer_for_the_whole_run),
          cmocka_unit_test(a_cancelled_query_leaves_the_trace_usable),
          cmocka_unit_test(a_list_of_blocks_may_be_in_any_order),
          cmocka_unit_test(a_curve_alone_or_nothing_says_so))
