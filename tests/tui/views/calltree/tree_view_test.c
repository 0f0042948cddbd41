/* The Tree and Flame views, through `render`. */
#include "tests/support/sketch.h"
#include "tests/support/squeezed.h"
#include "tui/app/app.h"
#include "tui/screen/abridge.h"

#define LOOP "sys`start;sys`boot;sys`loop;main;sys`dispatch;run"

/* 100 ms running, of which 70 on the main thread, and 50 ms blocked. */
static void write_app(void)
{
    struct writer *writer = sketch_begin("app.db");
    const owner_id main = sketch_thread(writer, 1, 10, "Main Thread");
    const owner_id worker = sketch_thread(writer, 1, 11, "worker");
    sketch_samples(writer, main, STATE_RUNNING, 0, 40, LOOP ";decode;sys`copy");
    sketch_samples(writer, main, STATE_RUNNING, 40 * MS, 20, LOOP ";draw;walk;walk;walk;sys`copy");
    sketch_samples(writer, main, STATE_RUNNING, 60 * MS, 10, LOOP ";decode");
    sketch_samples(writer, worker, STATE_RUNNING, 0, 30, "sys`thread;work;decode;checksum");
    sketch_samples(writer, worker, STATE_BLOCKED, 30 * MS, 50, "sys`thread;work;sys`wait");
    sketch_signpost(writer, main, "UI", "paint", (struct range){40 * MS, 60 * MS});
    trace_close(finish_database(writer, "app.db"));
}

static const char *after(const char *keys)
{
    return squeezed_screen("app.db", "80x24", keys);
}

TEST(opens_along_the_heaviest_stack_with_chains_folded)
{
    write_app();
    const char *tree = after("2");
    assert_contains(tree, "100 ms Running, from 100 samples");
    assert_contains(tree, "> 70.0 ms 70.0% ▾ start");
    assert_contains(tree, "└ 4 calls: … → main → …");
    assert_contains(tree, "50.0 ms 50.0% 10.0 ms ▾ decode");
    assert_contains(tree, "40.0 ms 40.0% 40.0 ms · copy");
    assert_contains(tree, "20.0 ms 20.0% ▸ draw");
    assert_lacks(tree, "dispatch");
    assert_contains(after("2j<Enter>"), "└ dispatch");
    assert_contains(after("2c"), "└ dispatch");
    assert_contains(after("2/dispatch<Enter>"), "> 70.0 ms 70.0% └ dispatch");
}

TEST(rows_open_and_close)
{
    write_app();
    assert_lacks(after("2h"), "decode");
    assert_contains(after("2hl"), "▾ decode");
    assert_contains(after("2Jl"), "└ checksum");
    assert_contains(after("2ehhh<Space>"), "▸ start");
    assert_contains(after("2O"), "└ walk\n 20.0 ms 20.0% 20.0 ms └ copy");
    assert_lacks(after("2OC"), "walk");
    assert_lacks(after("2<Press:30,4>"), "decode");
}

TEST(the_heaviest_stack_is_beside_the_tree_or_a_key_away)
{
    write_app();
    assert_contains(squeezed_screen("app.db", "140x30", "2"), "│ 70.0 ms dispatch");
    assert_lacks(after("2"), "Heaviest stack");
    assert_contains(after("2<Tab>G"), "> 40.0 ms copy");
    assert_contains(after("2<Tab>Gk<Tab>"), "> 50.0 ms 50.0% 10.0 ms ▾ decode");
}

TEST(each_option_changes_the_tree)
{
    write_app();
    assert_contains(after("2i"), "> 60.0 ms 60.0% 60.0 ms ▸ copy");
    assert_contains(after("2T"), "> 80.0 ms 80.0% 10.0 ms ▸ decode");
    assert_contains(after("2t"), "30.0 ms 30.0% ▸ worker (App1)");
    assert_contains(after("2a"), "150 ms in all states");
    assert_contains(after("2S"), "50.0 ms 33.3% ▸ Blocked");
    assert_contains(after("2H"), "50.0 ms 50.0% 50.0 ms · decode");
    assert_contains(after("2r/walk<Enter>"), "└ walk\n 20.0 ms 20.0% 20.0 ms └ copy");
    assert_contains(after("2L"), "70.0 ms Running");
    assert_contains(after("2<Press:3,2>"), "[i invert]");
}

TEST(it_answers_for_the_range)
{
    write_app();
    const char *tree = after("2<Esc>]<Enter>2");
    assert_contains(tree, "In paint, ");
    assert_contains(tree, "20.0 ms Running");
    assert_lacks(tree, "decode");
}

TEST(focus_is_shared_and_esc_retraces_it)
{
    write_app();
    assert_contains(after("2/draw<Enter>w"), "Zoomed to: draw");
    assert_lacks(after("2/draw<Enter>w3"), "decode");
    assert_contains(after("2/draw<Enter>w3<Esc>"), "Zoomed to: draw");
    assert_contains(after("2/draw<Enter>w3<Esc><Esc>"), "▾ decode");
    assert_contains(after("2/draw<Enter>w3<Esc><Esc><Esc>"), "[1 Timeline]");
    assert_contains(after("2/draw<Enter>wi"), "> 20.0 ms 100.0% 20.0 ms ▸ copy");
    assert_contains(after("2/decode<Enter>F"), "> 80.0 ms 100.0% 10.0 ms ▾ decode");
    assert_contains(after("2/decode<Enter>F<Esc>"), "100 ms Running");
}

TEST(search_finds_and_filter_keeps_stacks)
{
    write_app();
    assert_contains(after("2/DECODE<Enter>n"), "> 30.0 ms 30.0% └ decode");
    assert_contains(after("2/decode<Enter>nN"), "> 50.0 ms");
    assert_contains(after("3/walk<Enter>g"), "Search: walk");
    assert_lacks(after("3/walk<Enter>0"), "Search: walk");
    assert_contains(after("2/nothing<Enter>"), "No function in this tree matches \"nothing\"");
    assert_contains(after("2&checks<Enter>"), "> 30.0 ms 100.0% 30.0 ms └ checksum");
    assert_contains(after("2&checks<Enter><Esc>"), "100 ms Running");
    assert_contains(after("2&nothing<Enter>"), "No stack in this range holds that");
}

TEST(enter_marks_where_a_function_ran)
{
    write_app();
    assert_contains(after("2/decode<Enter><Enter>"), "decode in 80 samples");
    assert_contains(after("2t/decode<Enter><Enter>"), "decode in 50 samples");
    assert_contains(after("2/work<Enter><Enter>"), "work in 30 samples");
    assert_contains(after("3a/work<Enter><Enter>"), "work in 80 samples");
    assert_contains(after("2/decode<Enter><Enter><Esc>"), "[2 Tree]");
}

TEST(the_flame_graph_is_to_scale_and_is_walked)
{
    write_app();
    const char *flame = squeezed_screen("app.db", "42x24", "3");
    assert_contains(flame, " >start─────────────────────][thread────]\n");
    assert_contains(flame, " [decode────────────][draw──][checksum──]\n");
    assert_contains(after("3l"), ">thread");
    assert_contains(after("3jjjl"), ">draw");
    assert_contains(after("3jjjlkj"), ">draw");
    assert_contains(after("3jjjlw"), ">draw 20.0%───");
    assert_contains(after("3jjjlws"), "Zoomed to: run");
    assert_contains(after("3<Press:70,4><Press:70,4>"), "Zoomed to: thread");
}

TEST(cycles_are_shortened_alike_and_bare_addresses_are_explained)
{
    struct writer *writer = begin_database("cycles.db");
    writer_set_weight_unit(writer, UNIT_CYCLES);
    const struct frame bare = {.address = 0x1234};
    struct sample sample = {0,        sketch_thread(writer, 1, 1, "a"),
                            NO_CPU,   STATE_RUNNING,
                            15600000, writer_stack_push(writer, 0, writer_frame(writer, &bare))};
    writer_add_sample(writer, &sample);
    sample.weight = 961941;
    sample.stack = sketch_stack(writer, "main");
    writer_add_sample(writer, &sample);
    trace_close(finish_database(writer, "cycles.db"));
    const char *shown = squeezed_screen("cycles.db", "80x24", "2");
    assert_contains(shown, "15.6 M");
    assert_contains(shown, "961.9 k");
    assert_contains(shown, "No symbol");
    assert_lacks(squeezed_screen("cycles.db", "80x24", "2j"), "No symbol");
}

TEST(a_trace_without_samples_says_so)
{
    struct writer *writer = sketch_begin("none.db");
    sketch_signpost(writer, sketch_thread(writer, 1, 1, "a"), "UI", "b", (struct range){0, MS});
    trace_close(finish_database(writer, "none.db"));
    assert_contains(squeezed_screen("none.db", "80x24", "2jl<Enter>"), "This trace has no samples");
    assert_contains(squeezed_screen("none.db", "80x24", "3jlw"), "This trace has no samples");
    assert_contains(squeezed_screen("none.db", "80x24", "2"), "t in view 4");
    assert_contains(squeezed_screen("none.db", "80x24", "4t"), "1.00 ms");
}

TEST(a_deep_stack_keeps_its_names_and_lines)
{
    struct writer *writer = sketch_begin("deep.db");
    struct sample sample = {0, sketch_thread(writer, 1, 1, "a"), NO_CPU, STATE_RUNNING, MS};
    for (uint32_t depth = 1; depth <= 500; depth++, sample.time_ns += MS) {
        const struct label name = label_printf("Parser::descend_%u()", depth);
        const struct frame frame = {text_of(name.text), .file = TEXT("/src/parser.cc"),
                                    .line = depth};
        sample.stack = writer_stack_push(writer, sample.stack, writer_frame(writer, &frame));
        writer_add_sample(writer, &sample);
    }
    trace_close(finish_database(writer, "deep.db"));
    assert_contains(squeezed_screen("deep.db", "80x24", "2e"), "· Parser::descend_500()");
    assert_contains(squeezed_screen("deep.db", "80x24", "2e"), "/src/parser.cc:500");
    assert_contains(squeezed_screen("deep.db", "80x24", "2"), "Parser::descend_1() parser.cc:1");
    assert_contains(squeezed_screen("deep.db", "80x24", "3e"), "1.00 ms (0.2%), self 1.00 ms");
}

static void assert_abridged(const char *name, int columns, const char *expected)
{
    struct buffer out = {0};
    abridge_name(&out, text_of(name), columns);
    assert_string_equal(buffer_string(&out), expected);
    buffer_clear(&out);
}

TEST(long_names_lose_what_matters_least)
{
    const char *sort = "std::__1::__sort<std::__1::less<app::Row>&, app::Row*>(app::Row*, long)";
    assert_abridged(sort, 80, sort);
    assert_abridged(sort, 50, "std::__1::__sort<less<…>&, Row*>(Row*, long)");
    assert_abridged(sort, 24, "std::__1::__sort<…>(…)");
    assert_abridged(sort, 14, "…__sort<…>(…)");
    assert_abridged("<alloc::vec::Vec<T> as core::ops::drop::Drop>::drop", 30,
                    "<Vec<…> as Drop>::drop");
    assert_abridged("app::Log::operator<<(app::Row const&) const", 26, "…Log::operator<<(…) const");
    assert_abridged("hash::mix[abi:ne180100](long)", 20, "hash::mix(long)");
    assert_abridged("closure #1 in Library.Album.load(from:into:)", 20, "…Album.load(…)");
    assert_abridged("app::worker::run::{{closure}}", 10, "run::{{closure}}");
}

static bool refuse_to_wait(void *context, const char *stage, double fraction, bool yields)
{
    (void)stage, (void)fraction;
    return !(yields && *(const bool *)context);
}

static bool shows(struct app *app, const char *text)
{
    struct grid grid = {0};
    char *printed = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&printed, &length);
    app_draw(app, &grid, 80, 24);
    grid_print(&grid, file);
    fclose(file);
    const bool is_shown = strstr(printed, text);
    free(printed);
    grid_clear(&grid);
    return is_shown;
}

TEST(a_key_interrupts_the_building_and_it_goes_on_later)
{
    struct writer *writer = sketch_begin("long.db");
    sketch_samples(writer, sketch_thread(writer, 1, 1, "a"), STATE_RUNNING, 0, 20000, "main;spin");
    bool has_key_waiting = true;
    struct app app;
    app_init(&app,
             document_new(finish_database(writer, "long.db"), NULL, &(struct load_request){0}));
    app.host = (struct host){refuse_to_wait, NULL, &has_key_waiting};
    app_handle(&app, &(struct user_input){'2'});
    assert_true(shows(&app, "Building the call tree"));
    app_handle(&app, &(struct user_input){'i'});
    assert_true(shows(&app, "[i invert]"));
    has_key_waiting = false;
    assert_true(shows(&app, "20,000 samples"));
    trace_close(app_finish(&app));
}

TEST(random_keys_at_odd_sizes_do_no_harm)
{
    static const char *const keys[] = {"2",
                                       "3",
                                       "j",
                                       "j",
                                       "k",
                                       "h",
                                       "l",
                                       "l",
                                       "J",
                                       "K",
                                       "O",
                                       "C",
                                       "g",
                                       "G",
                                       "e",
                                       "w",
                                       "s",
                                       "F",
                                       "0",
                                       "i",
                                       "T",
                                       "t",
                                       "a",
                                       "S",
                                       "H",
                                       "r",
                                       "L",
                                       "b",
                                       "c",
                                       "n",
                                       "N",
                                       "y",
                                       "<Tab>",
                                       "<Esc>",
                                       "<Space>",
                                       "<PgDn>",
                                       "<PgUp>",
                                       "<Enter>2",
                                       "/o<Enter>",
                                       "&e<Enter>",
                                       "&zz<Enter>",
                                       "1w2",
                                       "1]<Enter>3",
                                       "<Press:30,6>",
                                       "<Press:120,5>",
                                       "<WheelDown:30,6>"};
    write_app();
    press_random_keys("app.db", "2", keys, COUNT_OF(keys));
}

RUN_TESTS(cmocka_unit_test(opens_along_the_heaviest_stack_with_chains_folded),
          cmocka_unit_test(rows_open_and_close),
          cmocka_unit_test(the_heaviest_stack_is_beside_the_tree_or_a_key_away),
          cmocka_unit_test(each_option_changes_the_tree),
          cmocka_unit_test(it_answers_for_the_range),
          cmocka_unit_test(focus_is_shared_and_esc_retraces_it),
          cmocka_unit_test(search_finds_and_filter_keeps_stacks),
          cmocka_unit_test(enter_marks_where_a_function_ran),
          cmocka_unit_test(the_flame_graph_is_to_scale_and_is_walked),
          cmocka_unit_test(cycles_are_shortened_alike_and_bare_addresses_are_explained),
          cmocka_unit_test(a_trace_without_samples_says_so),
          cmocka_unit_test(a_deep_stack_keeps_its_names_and_lines),
          cmocka_unit_test(long_names_lose_what_matters_least),
          cmocka_unit_test(a_key_interrupts_the_building_and_it_goes_on_later),
          cmocka_unit_test(random_keys_at_odd_sizes_do_no_harm))
