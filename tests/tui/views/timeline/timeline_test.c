/* The timeline through `render`. Whole screens are compared with those in tests/tui/screens/,
 * which UPDATE_EXPECTED=1 rewrites. */
#include "tests/support/testing.h"
#include "tui/screen/width.h"

#define MS NS_PER_MS

static void add_signpost(struct writer *writer, const char *subsystem, const char *name,
                         int64_t start_ns, int64_t duration_ns, const char *message)
{
    const struct signpost signpost = {
        .start_ns = start_ns,
        .duration_ns = duration_ns,
        .is_open = strcmp(name, "unfinished") == 0,
        .name = writer_name(writer, text_of(name)),
        .subsystem = writer_name(writer, text_of(subsystem)),
        .category = writer_name(writer, TEXT("work")),
        .message = writer_text(writer, text_of(message)),
        .owner = writer_thread(writer, 9, 1),
    };
    writer_add_signpost(writer, &signpost);
}

static void add_samples(struct writer *writer)
{
    static const char *const names[] = {"leaf", "middle", "main"};
    frame_id frames[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        frames[i] = writer_frame(writer, &(struct frame){.raw_symbol = text_of(names[i])});
    writer_set_weight_unit(writer, UNIT_NS);
    for (int64_t i = 0; i < 3000; i++) {
        const string_id state = i % 4 == 0   ? STATE_BLOCKED
                                : i % 4 == 1 ? STATE_RUNNABLE
                                             : STATE_RUNNING;
        const size_t depth = i >= 2000 && i < 2100 ? 3 : 2;
        writer_add_sample(writer,
                          &(struct sample){i * MS, writer_thread(writer, 9, 1), NO_CPU, state, MS,
                                           writer_stack(writer, frames + 3 - depth, depth)});
    }
}

/* An hour long, with nearly everything in its first three seconds. */
static int write_traces(void)
{
    struct writer *writer = begin_database("hour.db");
    writer_add_run(writer, &(struct run){1, true, TEXT("App"), NO_TIME, 3600 * NS_PER_S});
    add_samples(writer);
    add_signpost(writer, "org.app", "outer", 1000 * MS, 500 * MS, "写真 café");
    add_signpost(writer, "org.app", "inner", 1000 * MS, 100 * MS, NULL);
    add_signpost(writer, "org.app", "inner", 1200 * MS, 200 * MS, "second");
    add_signpost(writer, "org.app", "unfinished", 2000 * MS, NO_DURATION, NULL);
    add_signpost(writer, "com.apple.ui", "tap", 1100 * MS, 300 * MS, NULL);
    add_signpost(writer, "com.apple.ui", "blip", 1800 * NS_PER_S, 5 * NS_PER_US, NULL);
    const lane_id counter =
        writer_counter(writer, &(struct counter){.name = writer_name(writer, TEXT("level"))});
    for (int64_t i = 0; i < 3600; i++)
        writer_add_value(writer, counter, i * NS_PER_S, NO_DURATION,
                         i == 2700 ? 8000 : 1000 + (double)(i % 2));
    trace_close(finish_database(writer, "hour.db"));
    return RUN("demo", "-o", "demo.db").status;
}

static const char *screen(const char *file, const char *size, const char *keys)
{
    static bool has_traces;
    if (!has_traces)
        assert_int_equal(write_traces(), 0);
    has_traces = true;
    const struct outcome outcome = RUN("render", "--size", size, "--keys", keys, file);
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

static const char *hour(const char *keys)
{
    return screen("hour.db", "120x30", keys);
}

static const char *demo(const char *keys)
{
    return screen("demo.db", "120x40", keys);
}

/* The first line of a screen that holds some text, until the next call. */
static const char *line_with(const char *screen_text, const char *needle)
{
    static struct buffer line;
    assert_contains(screen_text, needle);
    const char *start = strstr(screen_text, needle);
    while (start > screen_text && start[-1] != '\n')
        start--;
    buffer_truncate(&line, 0);
    buffer_add(&line, (struct text){start, strcspn(start, "\n")});
    return line.data;
}

TEST(whole_screens_are_as_saved)
{
    assert_as_saved("tests/tui/screens/demo-80x24.txt", screen("demo.db", "80x24", ""));
    assert_as_saved("tests/tui/screens/demo-200x50.txt", screen("demo.db", "200x50", ")<Enter>"));
    assert_as_saved("tests/tui/screens/demo-details.txt",
                    screen("demo.db", "100x30", ":goto 3.7<Enter><Tab>"));
    assert_as_saved("tests/tui/screens/demo-ascii.txt",
                    RUN("render", "--ascii", "--size=100x30", "--keys=]<Enter>", "demo.db").out);
}

TEST(nothing_vanishes_with_an_hour_on_screen)
{
    assert_contains(line_with(hour(""), "com.apple.ui"), "▎blip");
    assert_contains(line_with(hour("G<lt><lt>"), "level"), "▁▇▁");
    assert_contains(hour("&level<Enter>:goto 2700<Enter>"), "1,000 to 8,000");
}

TEST(samples_are_letters_close_in_and_bars_further_out)
{
    assert_contains(line_with(hour(":goto 1s<Enter>wwwwwwwwwwwwwwww"), "(main?)"),
                    "B r R R B r R R");
    assert_contains(line_with(hour(":goto 0.5s..2.5s<Enter>"), "(main?)"), "▄▄");
    assert_contains(line_with(hour(":goto 0.5s..2.5s<Enter>t"), "(main?)"), "RRRRRRRR");
}

TEST(keys_walk_into_signposts_and_back)
{
    assert_contains(hour("]"), "outer  1.000 s + 500 ms");
    assert_contains(hour("]<Enter>"), "range: outer, 1.000 s + 500 ms");
    assert_contains(hour("]<Enter>"), "[outer  写真 café");
    assert_contains(hour("]<Enter><Enter>"), "range: inner, 1.000 s + 100 ms");
    assert_contains(hour("]<Enter><Enter>}"), "range: inner, 1.200 s + 200 ms");
    assert_contains(hour("]<Enter><Enter><Esc>"), "range: outer");
    assert_lacks(hour("]<Enter><Enter><Esc><Backspace>"), "range:");
    assert_contains(hour("]]]]]"), "unfinished  2.000 s, never ended");
    assert_contains(hour("]]]]]]]"), "No later signpost");
    assert_contains(hour("]]][<Enter>"), "range: inner, 1.000 s");
}

TEST(on_a_signpost_lane_the_walk_stays_within_it)
{
    assert_contains(hour("]]]<Enter>"), "range: tap");
    assert_contains(hour("gj]]]<Enter>"), "range: inner, 1.200 s");
}

TEST(the_longest_come_first)
{
    assert_contains(hour(")<Enter>"), "range: outer");
    assert_contains(hour("))<Enter>"), "range: tap");
    assert_contains(hour("))(<Enter>"), "range: outer");
    assert_contains(hour(")))))<Enter>"), "range: blip, 1800.000 000 000 s + 5.00 µs");
    assert_contains(hour("))))))"), "Nothing here is shorter");
}

TEST(zoom_goes_down_to_nanoseconds_and_text_sticks_to_the_edge)
{
    const char *close = hour(":goto 1.3s<Enter>wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww");
    assert_contains(line_with(close, "Column"), " 1 ns");
    assert_contains(close, "<outer  写真");
    assert_contains(line_with(hour("wwwww0"), "Trace"), "60.0 min");
    assert_lacks(line_with(hour("wwwww0"), "Trace"), "[");
}

TEST(a_range_is_selected_by_keys_or_by_dragging)
{
    assert_contains(demo("vlll"), "selecting");
    assert_lacks(demo("vlll<Esc>"), "selecting");
    assert_contains(demo(":goto 1s..2s<Enter>x0<Press:50,6><Drag:60,6><Release:60,6>"), "range: ");
    assert_contains(demo("vlllvf"), "range: ");
    assert_lacks(demo("vlllvx"), "range: ");
}

TEST(the_mouse_hovers_selects_and_zooms)
{
    assert_contains(demo(""), "Summary");
    assert_contains(line_with(demo("<Move:82,3>"), "Hang  3."), "Hangs");
    assert_contains(demo("<Press:82,3><Release:82,3><Press:82,3><Release:82,3>"), "range: Hang");
    assert_contains(line_with(demo("<WheelUp:82,3>"), "Trace"), "[");
    assert_lacks(demo("<Press:5,4>"), "Pipeline");
}

TEST(hover_tells_what_every_lane_holds)
{
    const char *hovered = screen("demo.db", "160x60", ":goto 3.7s<Enter>");
    assert_contains(hovered, "in psynch_mutexwait, woken by resizer");
    assert_contains(hovered, "ThumbnailCache.lookup(_:) < GridView.layout()");
    assert_contains(hovered, "Running");
    assert_contains(hovered, "MiB = heap ");
    assert_contains(demo(":goto 3.7s<Enter>o"), "resizer woke Main Thread here");
    assert_contains(demo(":goto 3.7s<Enter>oo"), "0x1013 woke resizer here");
}

TEST(search_finds_names_messages_and_symbols)
{
    assert_contains(hour("/SECOND<Enter><Enter>"), "range: inner, 1.200 s");
    assert_contains(hour("/leaf<Enter>"), "100 events");
    assert_contains(hour("/leaf<Enter>"), "leaf < middle < main");
    assert_contains(hour("/inner<Enter>nn"), "Went round to the first match");
    assert_contains(hour("/absent<Enter>"), "No name, message or symbol");
    assert_lacks(hour("/inner<Enter>/<Enter>"), "/inner");
}

TEST(lanes_are_filtered_folded_pinned_and_resized)
{
    assert_contains(hour("&blip<Enter>"), "filter: blip");
    assert_lacks(hour("&blip<Enter>"), "org.app");
    assert_contains(hour("&blip<Esc>"), "org.app");
    assert_contains(hour("&absent<Enter>"), "No lane matches");
    assert_lacks(hour("g "), "org.app");
    assert_contains(hour("&apple<Enter>)"), "filter: apple");
    assert_contains(hour("kp"), "(main?)");
    const char *pinned = hour("Gp");
    assert_true(strstr(pinned, "level") < strstr(pinned, "Signposts"));
    assert_contains(line_with(hour("]<Enter>>>>"), "写真"), "│写真 café");
    assert_contains(demo(">>>>"), "System calls");
    assert_contains(demo(">>>>"), "Stacks");
    assert_contains(hour("G>>:goto 10s..20s<Enter>A"), "1,000");
}

static void assert_fits(const char *screen_text, int width, int height)
{
    for (const char *line = screen_text; *line; line += strcspn(line, "\n") + 1, height--)
        assert_in_range(text_width((struct text){line, strcspn(line, "\n")}), 0, width);
    assert_int_equal(height, 0);
}

TEST(random_input_at_any_size_keeps_the_screen_whole)
{
    static const char *const named[] = {"<Enter>",   "<Esc>",     "<Tab>",   "<PgDn>",
                                        "/e<Enter>", "&e<Enter>", "&<Enter>"};
    static const char *const mouse[] = {"Move", "Press", "Drag", "Release", "WheelUp", "WheelDown"};
    static const char keys[] = "wwwsadhlHL0f][)(}{.,vnNojjkgG >><pDAtx?!y";
    struct rng rng = {99};
    for (int round = 0; round < rounds(40); round++) {
        const int width = 1 + (int)rng_below(&rng, 150), height = 1 + (int)rng_below(&rng, 45);
        struct buffer script = {0};
        for (int i = 0; i < 50; i++) {
            const int64_t kind = rng_below(&rng, 10);
            if (kind == 0)
                buffer_printf(&script, "<%s:%d,%d>", mouse[rng_below(&rng, COUNT_OF(mouse))],
                              (int)rng_below(&rng, width), (int)rng_below(&rng, height));
            else if (kind == 1)
                buffer_add_string(&script, named[rng_below(&rng, COUNT_OF(named))]);
            else
                buffer_add_char(&script, keys[rng_below(&rng, sizeof keys - 1)]);
        }
        assert_fits(screen(round % 2 ? "demo.db" : "hour.db",
                           label_printf("%dx%d", width, height).text, script.data),
                    width, height);
        buffer_clear(&script);
    }
}

TEST(ascii_means_ascii)
{
    hour("");
    for (const char *c = RUN("render", "--ascii", "--keys=]<Enter>", "hour.db").out; *c; c++)
        assert_true(*c == '\n' || (*c >= ' ' && *c <= '~'));
    assert_contains(RUN("render", "--color", "hour.db").out, "\033[0;38;5;");
}

RUN_TESTS(cmocka_unit_test(whole_screens_are_as_saved),
          cmocka_unit_test(nothing_vanishes_with_an_hour_on_screen),
          cmocka_unit_test(samples_are_letters_close_in_and_bars_further_out),
          cmocka_unit_test(keys_walk_into_signposts_and_back),
          cmocka_unit_test(on_a_signpost_lane_the_walk_stays_within_it),
          cmocka_unit_test(the_longest_come_first),
          cmocka_unit_test(zoom_goes_down_to_nanoseconds_and_text_sticks_to_the_edge),
          cmocka_unit_test(a_range_is_selected_by_keys_or_by_dragging),
          cmocka_unit_test(the_mouse_hovers_selects_and_zooms),
          cmocka_unit_test(hover_tells_what_every_lane_holds),
          cmocka_unit_test(search_finds_names_messages_and_symbols),
          cmocka_unit_test(lanes_are_filtered_folded_pinned_and_resized),
          cmocka_unit_test(random_input_at_any_size_keeps_the_screen_whole),
          cmocka_unit_test(ascii_means_ascii))
