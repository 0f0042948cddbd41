/* The Memory view and the `memory` report, at each level of detail. */
#include "core/write/allocations.h"
#include "tests/support/sketch.h"
#include "tests/support/squeezed.h"

#define KIB INT64_C(1024)

#define MEMORY(...) squeezed(RUN("memory", __VA_ARGS__))

static struct writer *begin_memory(const char *path, enum allocation_level level)
{
    struct writer *writer = sketch_begin(path);
    const owner_id thread = sketch_thread(writer, 1, 1, "Main Thread");
    sketch_signpost(writer, thread, "Work", "load", (struct range){20 * MS, 40 * MS});
    sketch_signpost(writer, thread, "Work", "load", (struct range){60 * MS, 80 * MS});
    writer_add_value(writer, writer_live_bytes(writer, ALLOCATION_HEAP), 0, 100 * MS, 1);
    writer_add_generation(writer, TEXT("Generation A"), (struct range){0, 40 * MS});
    writer_add_generation(writer, TEXT("Generation B"), (struct range){40 * MS, 100 * MS});
    writer_set_allocation_level(writer, level);
    return writer;
}

static void write_events(void)
{
    static const struct {
        int64_t start_ms, end_ms, kib;
        enum allocation_kind kind;
        const char *category, *stack;
    } blocks[] = {
        {5, 0, 64, ALLOCATION_VM, "VM: Stack", "main;spawn;sys`mmap"},
        {21, 30, 8, ALLOCATION_HEAP, "Buffer", "main;load;read;sys`malloc"},
        {25, 0, 2, ALLOCATION_HEAP, "Image", "main;load;decode;sys`malloc"},
        {61, 90, 16, ALLOCATION_HEAP, "Buffer", "main;load;read;sys`malloc"},
        {65, 0, 4, ALLOCATION_HEAP, "Image", "main;load;decode;sys`malloc"},
        {85, 0, 1, ALLOCATION_HEAP, "Image", "main;icon;sys`malloc"},
    };
    struct writer *writer = begin_memory("events.db", LEVEL_EVENTS);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        writer_add_allocation(
            writer, &(struct allocation){blocks[i].start_ms * MS,
                                         blocks[i].end_ms ? blocks[i].end_ms * MS : NO_TIME,
                                         0x1000 * (i + 1), blocks[i].kib * KIB, blocks[i].kind,
                                         writer_name(writer, text_of(blocks[i].category)),
                                         sketch_stack(writer, blocks[i].stack)});
    trace_close(finish_database(writer, "events.db"));
}

static void write_summary(const char *path, enum allocation_level level)
{
    struct writer *writer = begin_memory(path, level);
    const string_id image = writer_name(writer, TEXT("Image"));
    const struct allocation_bucket buckets[] = {
        {{20 * MS, 40 * MS}, ALLOCATION_HEAP, image, {8 * KIB, 4, 6 * KIB, 3}},
        {{60 * MS, 80 * MS}, ALLOCATION_HEAP, image, {2 * KIB, 1, -4 * KIB, -2}},
    };
    for (size_t i = 0; level == LEVEL_BUCKETS && i < COUNT_OF(buckets); i++)
        writer_add_allocation_bucket(writer, &buckets[i]);
    writer_add_allocation_stat(
        writer, &(struct allocation_stat){TEXT("Image"), ALLOCATION_HEAP, 2 * KIB, 1, 10 * KIB, 5});
    trace_close(finish_database(writer, path));
}

static const char *after(const char *keys)
{
    return squeezed_screen("events.db", "80x24", keys);
}

TEST(categories_follow_the_range_the_scope_and_the_lifespan)
{
    write_events();
    assert_contains(after("6"), "Level: every event");
    assert_contains(after("6"), "> All Heap & Anonymous VM 71.0 KiB 4 24.0 KiB 2 95.0 KiB 6");
    assert_contains(after("6"), "Image 7.00 KiB 3 0 B 0 7.00 KiB 3");
    assert_contains(after("]]<Enter>6"), "Buffer 16.0 KiB 1 0 B 0 16.0 KiB 1");
    assert_lacks(after("6v"), "VM: Stack");
    assert_lacks(after("6vv"), "Image");
    assert_lacks(after("6p"), "Buffer");
    assert_lacks(after("6pp"), "Image");
}

TEST(categories_are_sorted_filtered_and_searched)
{
    write_events();
    assert_contains(after("6&!image<Enter>"), "Buffer");
    assert_lacks(after("6&!image<Enter>"), "Image");
    assert_contains(after("6/KiB<Enter>"), "No row matches");
    assert_contains(after("6jjj"), "> VM: Stack");
    assert_contains(after("6rjjj"), "> Buffer");
    assert_contains(after("6>jjj"), "> Image");
    assert_contains(after("6&ima<Enter>"), "> Image");
    assert_lacks(after("6&ima<Enter>"), "Buffer");
    assert_contains(after("6&ima<Enter><Esc>"), "Buffer");
    assert_contains(after("6/buf<Enter>"), "> Buffer");
    assert_contains(after("6&ima<Enter><Esc>"), "> Image");
    assert_contains(after("6/ima<Enter>v"), "> Image");
    assert_contains(after("6/ima<Enter>s"), "> All Heap & Anonymous VM");
    assert_contains(after("6es"), "an order of their own");
}

TEST(a_category_leads_to_its_blocks_and_their_stacks)
{
    write_events();
    const char *blocks = after("6/Image<Enter><Enter>");
    assert_contains(blocks, "Image: 7.00 KiB in 3 blocks");
    assert_contains(blocks, "> 4.00 KiB 0.065 000 s live 0x5000 decode");
    assert_contains(blocks, "malloc sys\n decode App\n load App\n main App");
    assert_contains(after("6/Image<Enter><Enter>G"), "malloc sys\n icon App\n main App");
    assert_contains(after("6/Image<Enter><Enter>s"), "> 2.00 KiB");
    assert_contains(after("6/Image<Enter><Enter><Esc>"), "> Image");
    assert_contains(after("6/Buffer<Enter><Enter><Enter>2"), "29.0 ms");
}

TEST(a_generation_leads_to_what_grew)
{
    write_events();
    assert_contains(after("6e"), "Generation B 5.00 KiB 2 16.0 KiB 1 21.0 KiB 3");
    assert_contains(after("6ej<Enter>"), "Image 5.00 KiB 2");
    assert_lacks(after("6ej<Enter>"), "Buffer");
    assert_contains(after("6ej<Enter><Esc>"), " p All Allocations");
    assert_contains(after("6ejt"), "5.00 KiB allocated in 2 blocks");
}

TEST(trees_and_lanes_are_weighed_in_bytes)
{
    write_events();
    assert_contains(after("2"), "95.0 KiB allocated in 6 blocks");
    assert_contains(after("6/Image<Enter>t"), "6.00 KiB 85.7% ▾ load");
    assert_contains(after("6/Image<Enter>f"), "[load 85.7%");
    assert_contains(after("6/Image<Enter>a"), "Image 7.00 KiB");
    assert_contains(after("2/read<Enter><Enter>"), "read 16.0 KiB");
}

TEST(buckets_give_net_figures_and_say_what_they_cannot)
{
    write_summary("buckets.db", LEVEL_BUCKETS);
    assert_contains(squeezed_screen("buckets.db", "80x24", "6"), "Image 2.00 KiB 1 8.00 KiB 4");
    const char *part = squeezed_screen("buckets.db", "80x24", "]]<Enter>6");
    assert_contains(part, "Net change");
    assert_contains(part, "Image -4.00 KiB -2 2.00 KiB 1");
    assert_lacks(part, "Persistent");
    assert_contains(squeezed_screen("buckets.db", "80x24", "6e"), "Generation A +6.00 KiB +3");
    const char *refused = squeezed_screen("buckets.db", "80x24", "6<Enter>");
    assert_contains(refused, "Listing blocks needs the events");
    assert_contains(refused, "Image 2.00 KiB");
    assert_contains(squeezed_screen("buckets.db", "80x24", "6t"), "A call tree needs the events");
    assert_contains(squeezed_screen("buckets.db", "80x24", "6Ga"), "Image 6.00 KiB");

    assert_contains(MEMORY("--signpost=load", "--format=csv", "buckets.db"),
                    "Image,heap,,,,,2048,1,10240,5");
    assert_contains(RUN("memory", "--range=..50ms", "--format=csv", "buckets.db").err,
                    "net change");
    assert_contains(RUN("memory", "--tree", "buckets.db").err, "need the events");
}

TEST(statistics_answer_only_for_the_whole_run)
{
    write_summary("stats.db", LEVEL_STATISTICS);
    assert_contains(squeezed_screen("stats.db", "80x24", "]]<Enter>6"), "In the whole run");
    assert_contains(MEMORY("stats.db"), "2.00 KiB 1 8.00 KiB 4 10.0 KiB 5 Image");
    assert_int_equal(RUN("memory", "--range=..50ms", "stats.db").status, 1);
}

TEST(a_trace_without_allocations_says_so)
{
    struct writer *writer = sketch_begin("none.db");
    sketch_samples(writer, sketch_thread(writer, 1, 1, "a"), STATE_RUNNING, 0, 2, "main");
    trace_close(finish_database(writer, "none.db"));
    assert_contains(squeezed_screen("none.db", "80x24", "6j<Enter>ta"), "has no allocations");
    assert_int_equal(RUN("memory", "none.db").status, 1);
}

TEST(the_report_has_each_form)
{
    write_events();
    assert_contains(MEMORY("--format=csv", "events.db"), "Buffer,heap,0,0,24576,2,,,24576,2");
    assert_contains(MEMORY("--signpost=load", "--lifespan=persistent", "--format=csv", "events.db"),
                    "Buffer,heap,16384,1,8192,1,,,24576,2");
    assert_lacks(MEMORY("--scope=vm", "events.db"), "Image");
    assert_contains(MEMORY("--generations", "--scope=heap", "--format=csv", "events.db"),
                    "Generation A,0,40000000,2048,1,8192,1,,,10240,2");
    assert_contains(MEMORY("--blocks", "--category=Image", "--generation=Generation B",
                           "--format=csv", "events.db"),
                    "4096,65000000,,0x5000,heap,Image,malloc < decode < load < main");
    assert_contains(MEMORY("--blocks", "--signpost=load", "--limit=1", "events.db"), "and 3 more");
    assert_contains(MEMORY("--tree", "--invert", "--hide-system", "--signpost=load", "events.db"),
                    "24.0 KiB 80.0% 24.0 KiB ├ read");
}

TEST(the_report_refuses_what_makes_no_sense)
{
    write_events();
    assert_contains(RUN("memory", "--category=Imagf", "events.db").err, "the nearest: 'Image'");
    assert_contains(RUN("memory", "--generation=B", "events.db").err, "'Generation B'");
    assert_int_equal(RUN("memory", "--scope=stack", "events.db").status, 2);
    assert_int_equal(RUN("memory", "--tree", "--blocks", "events.db").status, 2);
    assert_int_equal(RUN("memory", "--invert", "events.db").status, 2);
}

TEST(the_demo_has_a_leak_to_find)
{
    assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    assert_contains(squeezed_screen("demo.db", "100x30", "6eG<Enter>jjjt"),
                    "ThumbnailCache.insert(_:)");
    assert_string_equal(
        SQL("SELECT persistent_bytes = (SELECT sum(size) FROM allocations WHERE end_ns ISNULL)"
            " FROM allocation_stats WHERE category = 'All Heap & Anonymous VM'",
            "demo.db"),
        "1");
}

TEST(random_keys_at_odd_sizes_do_no_harm)
{
    static const char *const keys[] = {"6",
                                       "j",
                                       "j",
                                       "k",
                                       "G",
                                       "h",
                                       "l",
                                       "l",
                                       "v",
                                       "p",
                                       "e",
                                       "s",
                                       "<",
                                       "r",
                                       "n",
                                       "y",
                                       "t6",
                                       "f6",
                                       "a6",
                                       "<Tab>",
                                       "<Esc>",
                                       "<Enter>",
                                       "<PgDn>",
                                       "/a<Enter>",
                                       "&m<Enter>",
                                       "&zz<Enter>",
                                       "1w6",
                                       "1]<Enter>6",
                                       "tj<Enter>6",
                                       "<Press:30,3>",
                                       "<Press:30,6>",
                                       "<Press:9,16>",
                                       "<WheelDown:30,6>"};
    write_events();
    write_summary("buckets.db", LEVEL_BUCKETS);
    press_random_keys("events.db", "6", keys, COUNT_OF(keys));
    press_random_keys("buckets.db", "6", keys, COUNT_OF(keys));
}

RUN_TESTS(cmocka_unit_test(categories_follow_the_range_the_scope_and_the_lifespan),
          cmocka_unit_test(categories_are_sorted_filtered_and_searched),
          cmocka_unit_test(a_category_leads_to_its_blocks_and_their_stacks),
          cmocka_unit_test(a_generation_leads_to_what_grew),
          cmocka_unit_test(trees_and_lanes_are_weighed_in_bytes),
          cmocka_unit_test(buckets_give_net_figures_and_say_what_they_cannot),
          cmocka_unit_test(statistics_answer_only_for_the_whole_run),
          cmocka_unit_test(a_trace_without_allocations_says_so),
          cmocka_unit_test(the_report_has_each_form),
          cmocka_unit_test(the_report_refuses_what_makes_no_sense),
          cmocka_unit_test(the_demo_has_a_leak_to_find),
          cmocka_unit_test(random_keys_at_odd_sizes_do_no_harm))
