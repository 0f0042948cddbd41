#include "core/base/arith.h"
#include "import/instruments/archive/block_queue.h"
#include "tests/support/bundle_fixture.h"
#include "tests/support/heap.h"

#include <inttypes.h>
#include <unistd.h>

#define MS NS_PER_MS
#define BUNDLE "a.trace"
#define EVENTS BUNDLE "/" HEAP_EVENTS_FILE

#define LEVEL "SELECT value FROM properties WHERE name = 'Allocations'"
#define WARNINGS "SELECT name FROM warnings WHERE severity <> 'note' ORDER BY 1"
#define STATISTICS "SELECT * FROM allocation_stats ORDER BY 1"
#define HEAP_CURVE                                                                \
    "SELECT group_concat((time_ns / 1000000) || ':' || value, ' ') FROM counters" \
    " WHERE name = 'All Heap Allocations'"

#define STORY_STATISTICS                            \
    "All Anonymous VM|total|4096|1|4096|1\n"        \
    "All Heap & Anonymous VM|total|4296|2|5412|5\n" \
    "All Heap Allocations|total|200|1|1316|4\n"     \
    "CFString|heap|200|1|300|2\n"                   \
    "Malloc 16 Bytes|heap|0|0|1016|2\n"             \
    "VM: MALLOC_TINY|other-vm|65536|1|65536|1\n"    \
    "VM: Stack|vm|4096|1|4096|1"
#define STORY_BUCKET_CURVE "0:0 20:116 40:216 120:200"

static const char *ask(const char *sql)
{
    return SQL(sql, "--no-cache", BUNDLE);
}

/* The heap's peak lasts for a millisecond, inside a bucket. */
static void save_story(struct heap *heap)
{
    heap_allocate(heap, 1 * MS, HEAP_ZONE, 65536, 2);
    const uint32_t small = heap_allocate(heap, 2 * MS, HEAP_SMALL, 16, 0);
    uint32_t string = heap_allocate(heap, 3 * MS, HEAP_STRING, 100, 1);
    heap_free(heap, 5 * MS, heap_allocate(heap, 4 * MS, HEAP_SMALL, 1000, 0));
    string = heap_retain(heap, 21 * MS, string);
    heap_reallocate(heap, 22 * MS, string, 200);
    heap_allocate(heap, 23 * MS, HEAP_STACK, 4096, 2);
    heap_free(heap, 100 * MS, small);
    ARRAY_PUSH(&heap->marks_ns, 20 * MS);
    remove_tree(BUNDLE);
    heap_save(heap, BUNDLE);
}

static void save_story_as(struct heap heap)
{
    save_story(&heap);
    heap_clear(&heap);
}

TEST(events_give_blocks_with_lifetimes_and_stacks)
{
    for (int has_signed_sizes = 0; has_signed_sizes <= 1; has_signed_sizes++) {
        save_story_as((struct heap){.has_signed_sizes = has_signed_sizes});
        assert_string_equal(
            ask("SELECT start_ns / 1000000, ifnull(end_ns / 1000000, '-'), size, kind, category,"
                " (SELECT group_concat(ifnull(symbol, address) || ifnull(':' || line, ''))"
                "  FROM stack_frames f WHERE f.stack_id = a.stack_id) FROM allocations a"),
            "1|-|65536|other-vm|VM: MALLOC_TINY|36864,main:10\n"
            "2|100|16|heap|Malloc 16 Bytes|malloc:40,load:20,main:10\n"
            "3|22|100|heap|CFString|malloc:40,draw,main:10\n"
            "4|5|1000|heap|Malloc 16 Bytes|malloc:40,load:20,main:10\n"
            "22|-|200|heap|CFString|malloc:40,draw,main:10\n"
            "23|-|4096|vm|VM: Stack|36864,main:10");
        assert_string_equal(ask(WARNINGS), "");
    }
    assert_string_equal(ask(LEVEL), "every event");
    assert_string_equal(ask(STATISTICS), STORY_STATISTICS);
    assert_string_equal(ask(HEAP_CURVE), "1:0 2:16 3:116 4:1116 5:116 22:216 23:216 100:200");
    assert_string_equal(ask("SELECT kind, name, start_ns FROM intervals"),
                        "flag|Generation A|20000000");
    assert_string_equal(ask("SELECT target, start_unix_ns, duration_ns FROM runs"),
                        "app|1500000000000000000|1000000000");
}

TEST(each_level_gives_the_same_statistics)
{
    save_story_as((struct heap){0});
    remove_tree(EVENTS);
    assert_string_equal(ask(LEVEL), "20 ms buckets, without blocks");
    assert_string_equal(ask(STATISTICS), STORY_STATISTICS);
    assert_string_equal(ask(HEAP_CURVE), STORY_BUCKET_CURVE);
    assert_string_equal(ask(WARNINGS), "");

    remove_tree(BUNDLE "/shared_data");
    assert_string_equal(ask(LEVEL), "saved statistics only");
    assert_string_equal(ask(STATISTICS), STORY_STATISTICS);
    assert_string_equal(ask(WARNINGS), "allocations-without-timeline");
    assert_string_equal(SQL(STATISTICS, "a.trace/instrument_data/ALLOCATIONS/run_data/1.run.zip"),
                        STORY_STATISTICS);
}

/* As Xcode 13 and later save it: samples in a store, and no symbols in the archives. */
static void save_story_beside_a_store(void)
{
    save_story_as((struct heap){.process = {FIXTURE_PID, FIXTURE_IMAGE_ADDRESS}});
    struct bundle_fixture f = {BUNDLE, XCODE_16, 1};
    const uint64_t thread = fixture_thread(&f, FIXTURE_PID, FIXTURE_TID);
    const uint64_t stack =
        fixture_backtrace(&f, FIXTURE_PID, NUMBERS(FIXTURE_IMAGE_ADDRESS + 0x1110));
    fixture_store(&f, "time-profile",
                  "time:SampleTimestamp/T thread:Thread/C weight:TimeSampleWeight/8 "
                  "stack:Backtrace",
                  NUMBERS(3 * MS, thread, MS, stack));
    fixture_end_run(&f);
    fixture_form(&f);
}

TEST(a_bundle_with_stores_and_archives_shows_both)
{
    save_story_beside_a_store();
    assert_string_equal(ask(STATISTICS), STORY_STATISTICS);
    assert_string_equal(
        ask("SELECT time_ns, symbol FROM samples JOIN stack_frames USING (stack_id)"),
        "3000000|work");
    assert_string_equal(ask("SELECT run, target, start_unix_ns FROM runs"),
                        "1|App|1700000000000000000");
    assert_string_equal(ask(WARNINGS), "");
    const char *screen = RUN("render", "--size", "100x30", "--no-cache", BUNDLE).out;
    assert_contains(screen, "All Anonymous VM");
    assert_contains(screen, "Main Thread");
}

TEST(stacks_are_named_through_the_symbol_stores)
{
    const char *frames = "SELECT ifnull(symbol, '?'), image, image_offset FROM allocations"
                         " JOIN stack_frames USING (stack_id) WHERE size = 1000 AND depth > 0"
                         " ORDER BY depth";
    save_story_beside_a_store();
    assert_string_equal(ask(frames), "?|App|8207\nmain|App|4111");

    remove_tree(BUNDLE "/symbols");
    remove_tree(BUNDLE "/corespace");
    assert_string_equal(ask(frames), "?|App|8207\n?|App|4111");
    assert_string_equal(ask(WARNINGS), "symbols-absent");
}

TEST(buckets_that_overlap_keep_their_sums)
{
    save_story_as((struct heap){.bucket_overlap_ns = 5 * MS});
    remove_tree(EVENTS);
    assert_string_equal(ask(STATISTICS), STORY_STATISTICS);
    assert_string_equal(ask(HEAP_CURVE), "0:0 25:116 45:216 125:200");
    assert_string_equal(ask(WARNINGS), "bucket-damaged");
}

TEST(xcode_4_has_only_the_heap)
{
    struct heap heap = {.run_version = 6, .has_signed_sizes = true};
    heap_allocate(&heap, MS, HEAP_STRING, 48, 0);
    heap_save(&heap, BUNDLE);
    heap_clear(&heap);
    assert_string_equal(ask(STATISTICS),
                        "All Heap Allocations|total|48|1|48|1\nCFString|heap|48|1|48|1");
    assert_string_equal(ask("SELECT name, value FROM counters"), "All Heap Allocations|48");
    assert_string_equal(ask(WARNINGS), "");
}

TEST(events_that_disagree_give_way_to_the_buckets)
{
    struct heap heap = {0};
    save_story(&heap);
    heap.events.items[2].size_bytes = 104;
    heap_save_events(&heap, BUNDLE);
    heap_clear(&heap);
    assert_contains(ask("SELECT detail FROM warnings WHERE name = 'allocations-mismatch'"),
                    "CFString");
    assert_string_equal(ask(LEVEL), "20 ms buckets and some events");
    assert_string_equal(ask(STATISTICS), STORY_STATISTICS);
    assert_string_equal(ask(HEAP_CURVE), STORY_BUCKET_CURVE);
}

TEST(the_buckets_decide_what_is_anonymous)
{
    save_story_as((struct heap){.stack_name = "VM: dylib, but anonymous"});
    assert_string_equal(ask(WARNINGS), "allocations-split-mismatch");
    assert_string_equal(ask(LEVEL), "every event");
    assert_string_equal(ask("SELECT max(value) FROM counters WHERE name = 'All Anonymous VM'"),
                        "4096");
}

TEST(a_cut_file_gives_the_events_before_the_cut)
{
    save_story_as((struct heap){0});
    assert_int_equal(truncate(EVENTS, 4096 + 5 * 56 + 20), 0);
    assert_string_equal(ask("SELECT name, count FROM warnings"), "allocations-cut|4");
    assert_string_equal(ask("SELECT count(*), count(end_ns) FROM allocations"), "4|1");
    assert_string_equal(ask(STATISTICS), STORY_STATISTICS);

    assert_int_equal(truncate(EVENTS, 10), 0);
    assert_string_equal(ask(WARNINGS), "allocations-unreadable");
    assert_string_equal(ask(HEAP_CURVE), STORY_BUCKET_CURVE);
}

TEST(links_that_loop_or_merge_lose_no_block)
{
    const uint32_t links_of_event_1[] = {1, 0, 4, 1000};
    for (size_t i = 0; i < COUNT_OF(links_of_event_1); i++) {
        struct heap heap = {0};
        save_story(&heap);
        heap.events.items[1].next = links_of_event_1[i];
        heap_save_events(&heap, BUNDLE);
        heap_clear(&heap);
        assert_string_equal(ask(WARNINGS), "allocation-link-damaged\nallocations-mismatch");
        assert_string_equal(ask("SELECT count(*) FROM allocations"), "6");
    }
}

TEST(a_file_name_cannot_lead_elsewhere)
{
    save_story_as((struct heap){.events_file = "../../" EVENTS});
    assert_string_equal(ask("SELECT count(*) FROM allocations"), "0");
    assert_string_equal(ask(HEAP_CURVE), STORY_BUCKET_CURVE);
}

TEST(a_peak_that_lasts_no_time_survives)
{
    struct heap heap = {0};
    heap_free(&heap, MS, heap_allocate(&heap, MS, HEAP_SMALL, 500, 0));
    heap_save(&heap, BUNDLE);
    heap_clear(&heap);
    assert_string_equal(
        ask("SELECT time_ns, value FROM counters WHERE name = 'All Heap Allocations'"),
        "1000000|500\n1000001|0");
}

/* Long enough that the curve is thinned, and that blocks wait on disk. */
TEST(a_long_run_keeps_its_lifetimes_and_its_peaks)
{
    struct heap heap = {0};
    heap_churn(&heap, &(struct rng){7}, 2 * BLOCK_QUEUE_WINDOW_IDS + 5000, 3000, 50);
    heap_save(&heap, BUNDLE);
    int64_t live[2] = {0}, peaks[3] = {0}, block_count = 0, lifetimes_ns = 0;
    for (uint32_t id = 0; id < heap.events.count; id++) {
        const struct heap_event *event = &heap.events.items[id];
        int64_t change = event->creator == id ? event->size_bytes : 0;
        block_count += event->creator == id;
        if (event->ended != UINT32_MAX) {
            change -= heap.events.items[event->ended].size_bytes;
            lifetimes_ns += event->time_ns - heap.events.items[event->ended].time_ns;
        }
        live[event->category == HEAP_STACK] += event->category == HEAP_ZONE ? 0 : change;
        peaks[0] = MAX(peaks[0], live[1]);
        peaks[1] = MAX(peaks[1], live[0] + live[1]);
        peaks[2] = MAX(peaks[2], live[0]);
    }
    heap_clear(&heap);

    assert_int_equal(RUN("import", "-o", "long.db", BUNDLE).status, 0);
    assert_string_equal(SQL(WARNINGS, "long.db"), "");
    assert_string_equal(SQL("SELECT count(*), sum(end_ns - start_ns) FROM allocations", "long.db"),
                        label_printf("%" PRId64 "|%" PRId64, block_count, lifetimes_ns).text);
    assert_string_equal(
        SQL("SELECT max(value) FROM counters GROUP BY name ORDER BY name", "long.db"),
        label_printf("%" PRId64 "\n%" PRId64 "\n%" PRId64, peaks[0], peaks[1], peaks[2]).text);
    const char *uneven_points =
        "SELECT count(*) FROM (SELECT 1 FROM counters GROUP BY time_ns HAVING"
        " count(*) <> 3 OR sum(iif(name LIKE '%&%', -value, value)) <> 0)";
    assert_string_equal(SQL(uneven_points, "long.db"), "0");
}

TEST(the_queue_gives_back_every_block_in_order)
{
    struct rng rng = {3};
    struct error error = {0};
    struct block_queue *queue = block_queue_new(&error);
    struct block block;
    int64_t waiting = 0;
    uint32_t last_popped = 0;
    for (uint32_t now = 0; now < 5 * BLOCK_QUEUE_WINDOW_IDS; now += 7, waiting++) {
        const uint32_t due = now + 7 + (uint32_t)rng_below(&rng, INT64_C(1) << rng_below(&rng, 24));
        for (; block_queue_pop(queue, now, &block); waiting--) {
            assert_in_range(block.creator, MAX(now - 6, last_popped), now);
            last_popped = block.creator;
        }
        block_queue_push(queue, due, &(struct block){.creator = due});
    }
    for (; block_queue_pop(queue, UINT32_MAX, &block); waiting--) {
        assert_true(block.creator >= last_popped);
        last_popped = block.creator;
    }
    assert_int_equal(waiting, 0);
    block_queue_free(queue);
}

TEST(the_queue_tells_when_it_has_no_file)
{
    char *folder = xstrdup(getenv("TMPDIR"));
    setenv("TMPDIR", "missing", 1);
    struct error error = {0};
    struct block_queue *queue = block_queue_new(&error);
    for (int i = 0; i < 1000; i++)
        block_queue_push(queue, BLOCK_QUEUE_WINDOW_IDS, &(struct block){0});
    setenv("TMPDIR", folder, 1);
    free(folder);
    assert_contains(error.message, "set TMPDIR");
    block_queue_free(queue);
}

RUN_TESTS(cmocka_unit_test(events_give_blocks_with_lifetimes_and_stacks),
          cmocka_unit_test(each_level_gives_the_same_statistics),
          cmocka_unit_test(a_bundle_with_stores_and_archives_shows_both),
          cmocka_unit_test(stacks_are_named_through_the_symbol_stores),
          cmocka_unit_test(buckets_that_overlap_keep_their_sums),
          cmocka_unit_test(xcode_4_has_only_the_heap),
          cmocka_unit_test(events_that_disagree_give_way_to_the_buckets),
          cmocka_unit_test(the_buckets_decide_what_is_anonymous),
          cmocka_unit_test(a_cut_file_gives_the_events_before_the_cut),
          cmocka_unit_test(links_that_loop_or_merge_lose_no_block),
          cmocka_unit_test(a_file_name_cannot_lead_elsewhere),
          cmocka_unit_test(a_peak_that_lasts_no_time_survives),
          cmocka_unit_test(a_long_run_keeps_its_lifetimes_and_its_peaks),
          cmocka_unit_test(the_queue_gives_back_every_block_in_order),
          cmocka_unit_test(the_queue_tells_when_it_has_no_file))
