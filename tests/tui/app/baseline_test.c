/* Comparisons on screen, as a user sees them. */
#include "tests/support/heap.h"
#include "tests/support/sketch.h"
#include "tests/support/squeezed.h"

#include <unistd.h>

#define SCREEN(...) squeezed(RUN("render", "--size=132x30", __VA_ARGS__))
#define AGAINST_OLD(keys) SCREEN("--baseline=old.db", "--per=run", "--keys", keys, "new.db")

/* The two number their threads, frames and lanes differently. The new one has lost `legacy` and
 * `warm`, gained `cache`, and parses for four times as long. */
static void write_recording(const char *path, bool is_new)
{
    struct writer *writer = sketch_begin(path);
    const int64_t load_ms = is_new ? 40 : 10;
    if (!is_new) {
        const owner_id helper = sketch_thread(writer, 1, 5, "helper");
        sketch_samples(writer, helper, STATE_RUNNING, 0, 150, "start;legacy|sys`find");
        sketch_signpost(writer, helper, "io", "warm", (struct range){0, 150 * MS});
    }
    const owner_id ui = sketch_thread(writer, 1, is_new ? 70 : 10, "ui");
    for (int64_t i = 0; i < 10; i++) {
        const int64_t start_ns = i * 100 * MS;
        sketch_signpost(writer, ui, "io", "load",
                        (struct range){start_ns, start_ns + load_ms * MS + i % 2 * NS_PER_US});
        sketch_samples(writer, ui, STATE_RUNNING, start_ns, (int)load_ms, "main;load;parse");
        sketch_samples(writer, ui, STATE_RUNNING, start_ns + 50 * MS, 20 + (is_new && !i),
                       "main;draw");
        sketch_system_call(writer, ui, "read",
                           (struct range){start_ns, start_ns + load_ms * NS_PER_US}, "main;load");
    }
    if (is_new) {
        sketch_samples(writer, ui, STATE_RUNNING, 1000 * MS, 80, "main;cache");
        sketch_signpost(writer, ui, "io", "load", (struct range){990 * MS, NO_TIME});
    }
    trace_close(finish_database(writer, path));
}

static void write_both(void)
{
    if (access("old.db", F_OK) == 0)
        return;
    write_recording("old.db", false);
    write_recording("new.db", true);
}

TEST(a_tree_has_the_functions_of_both_sides)
{
    write_both();
    const char *screen = AGAINST_OLD("");
    assert_contains(screen, "Old old.db, ");
    assert_contains(screen, "% totals");
    assert_contains(screen, "450 ms → 681 ms, +231 ms (+51.3%): slower");
    assert_contains(screen, "100 ms 400 ms +300 ms ▲ +300%");
    assert_contains(screen, "– 80.0 ms +80.0 ms ▲ new");
    assert_contains(screen, "150 ms – -150 ms ▼ gone");
    assert_contains(screen, "200 ms 201 ms +1.00 ms +0.5%");
    assert_contains(AGAINST_OLD("3"), "▼ start");
    assert_contains(AGAINST_OLD("3"), "▲ parse +300 ms");
    assert_contains(SCREEN("--baseline=old.db", "--per=run", "--ascii", "new.db"),
                    "-150 ms v gone");
}

TEST(options_and_surgery_apply_to_both_sides)
{
    write_both();
    assert_contains(AGAINST_OLD("ij"), "-150 ms ▼ ▸ find");
    assert_contains(AGAINST_OLD("iH"), "-150 ms ▼ ▸ legacy");
    assert_contains(AGAINST_OLD("iI"), "-150 ms ▼ ▸ legacy");
    assert_contains(AGAINST_OLD("T"), "> 300 ms 681 ms +381 ms ▲");
    assert_contains(AGAINST_OLD("t"), "▸ helper");
    assert_contains(AGAINST_OLD("t"), "> 300 ms 681 ms +381 ms ▲");
    assert_contains(AGAINST_OLD("/legacy<Enter>p"), "300 ms → 681 ms");
    assert_contains(AGAINST_OLD("/legacy<Enter>F"), "Running 150 ms → 0");
    assert_contains(AGAINST_OLD("/parse<Enter>di"), "+300 ms ▲ ▸ load");
    assert_contains(AGAINST_OLD("&draw<Enter>"), "Running 200 ms → 201 ms");
    assert_contains(AGAINST_OLD("/legacy<Enter><Enter>"), "only in the baseline");
    assert_contains(AGAINST_OLD("E"), "100 µs → 400 µs");
}

TEST(callers_and_lines_are_compared)
{
    write_both();
    assert_contains(AGAINST_OLD("B"), "100 ms 400 ms +300 ms ▲");
    assert_contains(AGAINST_OLD("/legacy<Enter>B"), "150 ms → 0, -150 ms (gone): faster");
    assert_contains(AGAINST_OLD("/legacy<Enter>B"), "┌─ start");
    assert_contains(AGAINST_OLD("/legacy<Enter>u"), "150 ms – -150 ms ▼");
    assert_contains(AGAINST_OLD("/legacy<Enter>uU"), "It has no weight here");
}

TEST(groups_are_matched_by_name)
{
    write_both();
    const char *screen = AGAINST_OLD("4");
    assert_contains(screen, "load 10.0 ms 40.0 ms +30.0 ms ▲ +300%");
    assert_contains(screen, "0 → 1 ▲");
    assert_contains(screen, "warm 150 ms – -150 ms ? gone");
    assert_contains(AGAINST_OLD("4a<Enter>"), "only in the baseline");
    assert_contains(AGAINST_OLD("4aj<Enter>b&thread<Enter><Enter>"), "10.0 ms 40.0 ms +30.0 ms ▲");
    assert_contains(AGAINST_OLD("4ajc"), "Running 121 ms → 400 ms");
    assert_contains(AGAINST_OLD("4aU"), "1 signpost name in the whole trace");
}

TEST(ranges_and_instances_are_scaled)
{
    write_both();
    const char *keys = "--keys=:goto 0..400ms<Enter>V:goto 400ms..600ms<Enter>2";
    assert_contains(SCREEN(keys, "old.db"), "% rates, old/2");
    assert_contains(SCREEN(keys, "old.db"), "Running 135 ms → 60.0 ms");
    assert_contains(
        SCREEN("--baseline-range=0..400ms", "--keys=:goto 400ms..600ms<Enter>2%", "old.db"),
        "Running 270 ms → 60.0 ms");
    assert_contains(SCREEN("--baseline-signpost=load", "--keys=:goto 800ms..1s<Enter>2", "new.db"),
                    "% per instance, old/4");
    assert_contains(SCREEN("--baseline-signpost=load", "new.db"), "% per instance, old/9");
    assert_contains(SCREEN("--baseline-signpost=load", "--range=0..2s", "new.db"),
                    "no other instance of load");
    assert_contains(
        SCREEN("--baseline-range=0..400ms", "--range=400ms..800.5ms", "--view=tree", "old.db"),
        "% rates");
    assert_lacks(
        SCREEN("--baseline-range=0..400ms", "--range=400ms..800.5ms", "--view=tree", "old.db"),
        "old×");
    assert_contains(SCREEN("--keys=V2<Esc><Esc>2", "old.db"), "In the whole trace");
}

TEST(options_choose_a_time_on_both_sides)
{
    write_both();
    assert_contains(SCREEN("--baseline=old.db", "--range=200ms..400ms", "new.db"),
                    "Running 60.0 ms → 120 ms");
    assert_contains(SCREEN("--baseline=old.db", "--during=signposts:load", "new.db"),
                    "per instance, old/10");
    /* One event for each side does not show how they vary. */
    const char *screen =
        SCREEN("--baseline=old.db", "--during=syscall", "--kind=syscall", "new.db");
    assert_contains(screen, "10.0 µs → 40.0 µs");
    assert_lacks(screen, "slower");
    assert_contains(
        SCREEN("--baseline-range=0..200ms", "--range=200ms..800ms", "--per=instance", "new.db"),
        "% rates");
    assert_contains(SCREEN("--baseline=old.db", "--range=1050ms..", "new.db"),
                    "Old old.db, 969 ms");
}

TEST(what_is_rare_in_the_baseline_is_not_new)
{
    write_both();
    const char *screen =
        SCREEN("--baseline-range=0..800ms", "--range=800ms..820ms", "--keys=4a]]", "old.db");
    assert_contains(screen, "syscall <1 1 +1");
    assert_lacks(screen, " new ");
}

static void write_hangs(const char *path, int length_ms)
{
    struct buffer xml = {0};
    buffer_add_string(
        &xml,
        "<?xml version=\"1.0\"?>\n<trace-query-result><node><schema name=\"potential-hangs\">"
        "<col><mnemonic>start</mnemonic><engineering-type>start-time</engineering-type></col>"
        "<col><mnemonic>duration</mnemonic><engineering-type>duration</engineering-type></col>"
        "<col><mnemonic>hang-type</mnemonic><engineering-type>string</engineering-type></col>"
        "</schema>");
    for (int i = 0; i < 6; i++)
        buffer_printf(&xml,
                      "<row><start-time>%d0000000000</start-time><duration>%d000000</duration>"
                      "<string>Hang</string></row>",
                      i + 1, length_ms + i % 3);
    buffer_add_string(&xml, "</node></trace-query-result>");
    write_file(path, buffer_text(&xml));
    buffer_clear(&xml);
}

TEST(events_without_stacks_open_as_groups_and_long_names_stay_apart)
{
    write_hangs("PhotoLab on the test phone, build 17.xml", 300);
    write_hangs("PhotoLab on the test phone, build 18.xml", 900);
    const char *screen =
        squeezed(RUN("render", "--size=80x24", "PhotoLab on the test phone, build 18.xml",
                     "--baseline=PhotoLab on the test phone, build 17.xml"));
    assert_contains(screen, "Hang 301 ms 901 ms +600 ms ▲");
    assert_contains(screen, "Old …17.xml");
    assert_contains(screen, "New …18.xml");
}

/* Twenty functions, whose samples differ in weight and vary a little between the runs. */
static void write_uneven(const char *path, uint64_t seed)
{
    struct writer *writer = sketch_begin(path);
    const owner_id thread = sketch_thread(writer, 1, 1, "ui");
    struct rng rng = {seed};
    for (int64_t i = 0; i < 4000; i++) {
        const int64_t function = rng_below(&rng, 20);
        const int64_t weight =
            (1 + rng_below(&rng, 9)) * (function ? 1 : (int64_t)seed) * NS_PER_US;
        writer_add_sample(
            writer,
            &(struct sample){i * MS, thread, NO_CPU, STATE_RUNNING, weight,
                             sketch_stack(writer, label_printf("main;f%d", (int)function).text)});
    }
    trace_close(finish_database(writer, path));
}

TEST(the_screen_and_diff_agree)
{
    write_uneven("one.db", 1);
    write_uneven("three.db", 3);
    const char *line =
        strstr(squeezed(RUN("diff", "--per=run", "one.db", "three.db")), " slower f0");
    assert_non_null(line);
    const char *start = line;
    while (!text_starts_with(text_of(start), "±"))
        start--;
    char *verdict = string_printf("slower, beyond a noise of %.*s", (int)(line - start), start);
    assert_contains(SCREEN("--baseline=one.db", "--per=run", "--keys=i", "three.db"), verdict);
    free(verdict);
}

/* It keeps a thousand blocks from its start, and then only makes and frees others. */
static void write_heap(const char *bundle, int seconds)
{
    struct heap heap = {0};
    for (int64_t i = 0; i < 1000; i++)
        heap_allocate(&heap, i * NS_PER_US, HEAP_STRING, 1024, 0);
    for (int64_t i = 1; i <= seconds * INT64_C(100); i++)
        heap_free(&heap, i * 10 * MS, heap_allocate(&heap, i * 10 * MS - MS, HEAP_SMALL, 16, 1));
    heap_save(&heap, bundle);
    heap_clear(&heap);
}

TEST(persistent_bytes_are_not_scaled_by_time)
{
    write_heap("heap.trace", 4);
#define HALF_AGAINST_ALL(keys) \
    SCREEN("--baseline-range=0..3s", "--range=0..1.5s", "--keys", keys, "heap.trace")
    assert_contains(HALF_AGAINST_ALL("6t"), "% rates, old/2");
    assert_contains(HALF_AGAINST_ALL("6pt"), "% totals");
    assert_contains(HALF_AGAINST_ALL("6pt"), "1000 KiB on both sides");
    assert_contains(HALF_AGAINST_ALL("6ptB"), "% totals");
    assert_contains(HALF_AGAINST_ALL("6pt4"), "% rates, old/2");
    assert_contains(HALF_AGAINST_ALL("6pt%"), "500 KiB → 1000 KiB");
}

static void assert_refused(struct outcome outcome, int status, const char *reason)
{
    assert_int_equal(outcome.status, status);
    assert_contains(outcome.err, reason);
}

TEST(unlike_data_and_bad_options_are_refused)
{
    write_both();
    write_file("counts.txt", TEXT("main;parse 5\nmain;draw 7\n"));
    assert_refused(RUN("render", "--baseline=counts.txt", "new.db"), 1,
                   "the old samples are weighed in samples and the new ones in ns");
    assert_contains(SCREEN("--keys=:baseline counts.txt<Enter>", "new.db"), "cannot compare");
    assert_refused(RUN("render", "--baseline=missing.db", "new.db"), 1, "missing.db");
    assert_refused(RUN("render", "--baseline-run=1", "new.db"), 1, "run");
    assert_refused(RUN("render", "--baseline-run=x", "new.db"), 2, "--baseline-run");
    assert_refused(RUN("render", "--baseline-range=2s", "new.db"), 2, "two times");
    assert_refused(RUN("render", "--baseline-range=5s..6s", "new.db"), 1, "starts after");
    assert_refused(RUN("render", "--per=run", "new.db"), 2, "needs a baseline");
    assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    assert_contains(SCREEN("--baseline=old.db", "--keys=b", "demo.db"),
                    "the baseline has no allocations");
}

TEST(no_keys_upset_a_comparison)
{
    static const char *const keys[] = {"1", "2", "3", "4", "6", "7",       "u",     "B",
                                       "a", "b", "c", "i", "t", "E",       "L",     "j",
                                       "l", "w", "d", "p", "A", "F",       ">",     "]",
                                       ")", "V", "U", "%", "y", "<Enter>", "<Esc>", "<Tab>"};
    write_both();
    press_random_keys("new.db", ":baseline old.db<Enter>", keys, COUNT_OF(keys));
    press_random_keys("new.db", "4ac", keys, COUNT_OF(keys));
}

RUN_TESTS(cmocka_unit_test(a_tree_has_the_functions_of_both_sides),
          cmocka_unit_test(options_and_surgery_apply_to_both_sides),
          cmocka_unit_test(callers_and_lines_are_compared),
          cmocka_unit_test(groups_are_matched_by_name),
          cmocka_unit_test(ranges_and_instances_are_scaled),
          cmocka_unit_test(options_choose_a_time_on_both_sides),
          cmocka_unit_test(what_is_rare_in_the_baseline_is_not_new),
          cmocka_unit_test(events_without_stacks_open_as_groups_and_long_names_stay_apart),
          cmocka_unit_test(the_screen_and_diff_agree),
          cmocka_unit_test(persistent_bytes_are_not_scaled_by_time),
          cmocka_unit_test(unlike_data_and_bad_options_are_refused),
          cmocka_unit_test(no_keys_upset_a_comparison))
