/* The Events, Threads and SQL views, as a user sees them. */
#include "tests/support/sketch.h"
#include "tui/app/app.h"

static const char *screen(const char *path, const char *keys)
{
    const struct outcome outcome = RUN("render", "--size", "120x30", "--keys", keys, path);
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

/* With runs of spaces as one, so that the widths of columns do not matter. */
static const char *selected_row(const char *path, const char *keys)
{
    static char row[1024];
    const char *line = strstr(screen(path, keys), "\n> ");
    assert_non_null(line);
    size_t length = 0;
    for (line += 2; *line != '\n' && length + 1 < sizeof row; line++)
        if (*line != ' ' || (length && row[length - 1] != ' '))
            row[length++] = *line;
    row[length] = '\0';
    return row;
}

/* Three loads, of which the last parses too; and a main thread that waits for a worker. */
static const char *write_app(void)
{
    remove("app.db");
    struct writer *writer = sketch_begin("app.db");
    const owner_id ui = sketch_thread(writer, 1, 10, "ui");
    const owner_id worker = sketch_thread(writer, 1, 11, "worker");
    writer_set_main_thread(writer, ui);
    for (int64_t i = 0; i < 3; i++) {
        sketch_signpost(writer, ui, "io", "load",
                        (struct range){i * 100 * MS, (i * 100 + (i == 2 ? 60 : 10)) * MS});
        sketch_samples(writer, ui, STATE_RUNNING, i * 100 * MS, 10, "main;load;decode");
    }
    sketch_samples(writer, ui, STATE_RUNNING, 210 * MS, 50, "main;load;parse");
    sketch_signpost(writer, ui, "io", "stuck", (struct range){5 * MS, NO_TIME});
    sketch_state(writer, ui, STATE_RUNNING, (struct range){0, 300 * MS}, 0);
    sketch_state(writer, ui, STATE_BLOCKED, (struct range){300 * MS, 380 * MS}, 0);
    sketch_state(writer, ui, STATE_RUNNABLE, (struct range){380 * MS, 400 * MS}, worker);
    sketch_system_call(writer, ui, "open", (struct range){20 * MS, 21 * MS}, "main;open");
    sketch_system_call(writer, ui, "ulock_wait", (struct range){299 * MS, 381 * MS}, "main;lock");
    sketch_samples(writer, worker, STATE_BLOCKED, 0, 40, "sys`__workq_kernreturn");
    sketch_samples(writer, worker, STATE_BLOCKED, 40 * MS, 7, "fetch;sys`recv");
    writer_add_log(writer, &(struct log_line){50 * MS, writer_name(writer, TEXT("Error")),
                                              .message = writer_text(writer, TEXT("bad\033[2J"))});
    const struct counter fps = {writer_name(writer, TEXT("fps")), .role = ROLE_PLAIN};
    writer_add_value(writer, writer_counter(writer, &fps), 0, NO_DURATION, 60);
    writer_add_value(writer, writer_counter(writer, &fps), 90 * MS, NO_DURATION, -2.5);
    trace_close(finish_database(writer, "app.db"));
    return "app.db";
}

TEST(events_list_the_selected_lane)
{
    const char *db = write_app();
    assert_contains(screen(db, "4"), "80 events in the whole trace");
    assert_contains(screen(db, "4&parse<Enter>"), "&parse: 50 of 80 events");
    assert_contains(screen(db, "4&nothing<Enter>"), "No row passes the filter");
    assert_contains(selected_row(db, "4/parse<Enter>n"), "0.211 000 s");
    assert_contains(screen(db, "4/nothing<Enter>"), "No row matches \"nothing\"");
    assert_contains(selected_row(db, "4&parse<Enter>j<Esc>"), "0.211 000 s");
    assert_contains(selected_row(db, "4]]s"), "82.0 ms ulock_wait");
    assert_contains(selected_row(db, "4]]sr"), "1.00 ms open");
    assert_contains(screen(db, "4]]j<Enter>2"), "ulock_wait, 0.299 s + 82.0 ms");
    assert_contains(selected_row(db, "4]]j<Enter><Esc>"), "ulock_wait");
    assert_contains(screen(db, ":goto 205ms..215ms<Enter>4"), "10 events in 0.205 s");
    assert_contains(selected_row(db, "&logs<Enter>4"), "Error bad\\x1b[2J");
    assert_contains(selected_row(db, "&fps<Enter>4sr"), "0.090 000 s -2.5");
    assert_contains(screen(db, "&fps<Enter>4"), "60  (stored as 60)");
    assert_contains(selected_row(db, "/parse<Enter>4"), "0.210 000 s 1.00 ms Running parse");
}

TEST(signposts_are_summed_and_compared)
{
    const char *db = write_app();
    assert_contains(selected_row(db, "4a"),
                    "load 3 80.0 ms 10.0 ms 10.0 ms 60.0 ms 60.0 ms 80.0 ms io app");
    assert_contains(screen(db, "4aj"), "1 that never ended");
    assert_contains(screen(db, "4ajc"), "Select a signpost that has a length");
    assert_contains(selected_row(db, "4a<Enter>"), "0.200 000 s 60.0 ms load");
    assert_contains(screen(db, "4a)5"), "load, 0.200 s + 60.0 ms");
    assert_contains(screen(db, "4ac"), "10.0 ms → 60.0 ms");
    assert_contains(selected_row(db, "4ac"), "+50.0 ms");
    assert_contains(selected_row(db, "4ac"), "parse");
    assert_contains(selected_row(db, "4aci"), "parse");
    assert_contains(selected_row(db, "4a<Enter>Gci"), "-25.0 ms");
    assert_contains(screen(db, "4ac<Enter>"), "parse in 50 samples");
    assert_contains(screen(db, "4a<Enter>c<Esc><Esc>"), "2 signpost names");
}

TEST(groups_nest_and_lead_to_rows_and_the_timeline)
{
    const char *db = write_app();
#define BY(column) "b&" column "<Enter><Enter>"
    assert_contains(screen(db, "4b"), "decode · parse");
    assert_contains(screen(db, "4" BY("caller")), "2 groups of 80 events");
    assert_contains(selected_row(db, "4" BY("caller")), "parse 50 50.0 ms");
    assert_contains(screen(db, "4" BY("caller") "j<Enter>"), "30 events");
    assert_contains(selected_row(db, "4" BY("caller") "j<Enter><Esc>"), "decode");
    assert_contains(screen(db, "4" BY("caller") "<Esc>"), "80 events in");
    assert_contains(screen(db, "4" BY("caller") "bG<Enter>"), "80 events in");
    assert_contains(screen(db, "4&parse<Enter>" BY("state")), "(only &parse) of 50 events");
    assert_contains(screen(db, "4&parse<Enter>" BY("state") "<Esc>"), "&parse: 50 of 80");

#define NESTED "4" BY("caller") "<Enter>" BY("state")
    assert_contains(selected_row(db, NESTED), "Running 50");
    assert_contains(screen(db, NESTED "<Enter>"), "parse ▸ Running");
    assert_contains(selected_row(db, NESTED "<Esc>j<Enter>"), "Running 30");
    assert_contains(screen(db, "4]]" BY("name") "<Enter><Enter>2"),
                    "ulock_wait, 0.299 s + 82.0 ms");
    assert_contains(screen(db, "4]]" BY("name") "<Enter><Enter><Esc><Esc>"), "2 groups");
    assert_contains(screen(db, "4aj<Enter>"), "no end");
    assert_contains(screen(db, "4a"), "10.0 ms │▇");
}

TEST(a_signpost_offers_all_that_lies_within_it)
{
    const char *db = write_app();
    assert_contains(screen(db, "4a)4"), "of 62 events in load, 0.200 s + 60.0 ms");
    assert_contains(selected_row(db, "4a)4/samples<Enter>"), "samples 60");
    assert_contains(selected_row(db, "4a)4/samples<Enter><Enter>"), "ui");
    assert_contains(screen(db, "4a)4/samples<Enter><Enter><Enter>"), "60 events");
    assert_contains(screen(db, "4a)4c"), "10.0 ms → 60.0 ms");
    assert_lacks(screen(db, "4a)4x"), "All lanes");
}

TEST(trees_take_the_stacks_of_events)
{
    const char *db = write_app();
    assert_contains(screen(db, "4]]t"), "83.0 ms in 2 events of syscall");
    assert_contains(screen(db, "2E"), "83.0 ms in 2 events of syscall");
    assert_contains(screen(db, "2E#"), "   2 events of syscall");
    assert_contains(screen(db, "2EE"), "from 80 samples");
    assert_contains(screen(db, ":goto 350ms..390ms<Enter>3E"), "31.0 ms in 1 event");
    assert_contains(screen(db, "2E/lock<Enter><Enter>"), "lock in 1 event");
}

TEST(rows_of_the_same_name_can_be_told_apart)
{
    struct writer *writer = sketch_begin("twins.db");
    const owner_id first = sketch_thread(writer, 1, 4711, "pool");
    sketch_samples(writer, first, STATE_RUNNING, 0, 2, "main");
    sketch_samples(writer, sketch_thread(writer, 1, 4712, "pool"), STATE_RUNNING, 0, 1, "main");
    sketch_signpost(writer, first, "disk", "load", (struct range){0, MS});
    sketch_signpost(writer, first, "net", "load", (struct range){0, 2 * MS});
    sketch_signpost(writer, first, "net", "send", (struct range){0, MS});
    trace_close(finish_database(writer, "twins.db"));
    assert_contains(selected_row("twins.db", "4a"), "load (net)");
    assert_lacks(screen("twins.db", "4a"), "send (net)");
    assert_lacks(screen("twins.db", "g4"), "All signposts");
    assert_contains(selected_row("twins.db", "5G"), "4712");
}

TEST(threads_show_states_and_waits)
{
    const char *db = write_app();
    assert_contains(selected_row(db, "5"), "300 ms 20.0 ms 80.0 ms 10");
    assert_contains(screen(db, "5"), "exact, or with ≈ from samples");
    assert_contains(selected_row(db, "5j"), "≈ 47.0 ms 11");
    assert_contains(selected_row(db, "5<Tab>"), "80.0 ms Blocked 0.300 000 s ulock_wait worker");
    assert_contains(selected_row(db, ":goto 350ms..390ms<Enter>5<Tab>"), "30.0 ms Blocked");
    assert_contains(selected_row(db, "5j<Tab>"), "≈ 7.00 ms Blocked 7 recv < fetch");
    assert_contains(selected_row(db, "5j<Tab>i"), "≈ 40.0 ms Blocked 40 __workq_kernreturn");
    assert_contains(screen(db, "5a"), "3 waits of all threads");
    assert_contains(screen(db, "5<Tab><Enter>"), "woken by worker");
    assert_contains(screen(db, "5j<Tab><Enter>"), "Blocked in recv");
    assert_contains(selected_row(db, "5j<Enter>"), "worker");
    assert_contains(selected_row(db, "5o"), "worker");
    assert_contains(selected_row(db, "5<Press:10,4>"), "worker");
}

#define QUERY(sql) ":sql " sql "<Enter>"
#define COUNT_UP "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

TEST(sql_shows_rows_errors_and_times)
{
    const char *db = write_app();
    assert_string_equal(
        selected_row(db, ":goto 1ms..3ms<Enter>" QUERY("SELECT :start_ns, :end_ns")),
        "1000000 3000000");
    assert_contains(screen(db, QUERY("SELECT nope")), "no such column: nope");
    assert_contains(screen(db, QUERY("DELETE FROM runs")), "only queries that read");
    assert_contains(screen(db, QUERY("SELECT 1 WHERE 0")), "gave no rows");
    assert_contains(screen(db, QUERY(COUNT_UP "SELECT i FROM n")), "100,000 rows (only the first");
    assert_contains(screen(db, QUERY("SELECT 1") "<Enter>"), "This row has no time");
    assert_string_equal(selected_row(db, QUERY("SELECT 1") "e + 1<Enter>"), "2");
    assert_contains(selected_row(db, QUERY("SELECT 9 UNION SELECT 10") "s"), "10");
    assert_contains(selected_row(db, QUERY("SELECT 1e6 time_ns, 11 tid") "<Enter>"), "worker");
    assert_contains(screen(db, QUERY("SELECT * FROM intervals WHERE name = 'open'") "<Enter>5"),
                    "0.020 000 s + 1.00 ms");
    assert_contains(screen(db, QUERY("SELECT * FROM signposts") "<Enter><Esc>"), "4 rows");

#define WIDE QUERY("SELECT hex(zeroblob(99)), hex(zeroblob(98)), hex(zeroblob(97)), 40 + 2")
    assert_lacks(selected_row(db, WIDE), "42");
    assert_contains(selected_row(db, WIDE "l"), "42");
}

static bool cancel(void *context, const char *stage, double fraction, bool yields)
{
    (void)context, (void)stage, (void)fraction, (void)yields;
    return false;
}

static bool cancel_at_times(void *rng, const char *stage, double fraction, bool yields)
{
    (void)stage, (void)fraction, (void)yields;
    return rng_below(rng, 4) > 0;
}

static void type(struct app *app, const char *keys)
{
    for (struct text script = text_of(keys); script.length;) {
        const struct user_input input = input_next(&script);
        app_handle(app, &input);
    }
}

static void open_app(struct app *app, const char *path, struct host host)
{
    struct error error = {0};
    app_init(app, document_new(trace_open(path, &error), NULL, &(struct load_request){0}));
    app->host = host;
}

TEST(an_endless_query_can_be_cancelled)
{
    struct app app;
    struct grid grid = {0};
    open_app(&app, write_app(), (struct host){cancel});
    app_draw(&app, &grid, 80, 24);
    type(&app, QUERY(COUNT_UP "SELECT max(i) FROM n"));
    app_draw(&app, &grid, 80, 24);
    FILE *file = fopen("screen", "w");
    grid_print(&grid, file);
    fclose(file);
    struct buffer text = {0};
    read_file("screen", &text);
    assert_contains(text.data, "cancelled");
    buffer_clear(&text);
    grid_clear(&grid);
    trace_close(app_finish(&app));
}

static void press_at_random(struct app *app, struct rng *rng, const struct grid *grid)
{
    static const char *const phrases[] = {
        "4",
        "4",
        "5",
        "1j4",
        "1k5",
        "1G4",
        "1.4",
        "10x4",
        "<Enter>",
        "<Esc>",
        "<Tab>",
        "<PgDn>",
        "<PgUp>",
        "&e<Enter>",
        "&>1ms !a<Enter>",
        "/r<Enter>",
        "1/de<Enter>4",
        "4ac",
        "4bj<Enter>",
        "4bGk<Enter><Enter>",
        "4a)4j<Enter>",
        "4t<Enter>",
        "2E#",
        QUERY("SELECT * FROM signposts"),
        QUERY("SELECT x'00', NULL, -1e999"),
        QUERY("no"),
    };
    static const char keys[] = "jjkgGhll][]a)cwsrnNidoRy>b+";
    const int64_t choice = rng_below(rng, 10);
    if (choice < 3)
        type(app, phrases[rng_below(rng, COUNT_OF(phrases))]);
    else if (choice < 8)
        app_handle(app, &(struct user_input){(uint32_t)keys[rng_below(rng, sizeof keys - 1)]});
    else
        app_handle(app, &(struct user_input){MOUSE_MOVE + (uint32_t)rng_below(rng, 8),
                                             (int)rng_below(rng, grid->width),
                                             1 + (int)rng_below(rng, grid->height - 1)});
}

TEST(random_input_at_odd_sizes_with_interruptions)
{
    assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    for (uint64_t seed = 1; seed <= (uint64_t)rounds(8); seed++) {
        struct rng rng = {seed};
        struct app app;
        struct grid grid = {.is_ascii = seed % 3 == 0};
        open_app(&app, seed % 2 ? "demo.db" : write_app(),
                 (struct host){cancel_at_times, NULL, &rng});
        for (int step = 0; step < 500; step++) {
            if (!step || rng_below(&rng, 2))
                app_draw(&app, &grid, 40 + (int)rng_below(&rng, 130),
                         10 + (int)rng_below(&rng, 40));
            press_at_random(&app, &rng, &grid);
        }
        assert_null(trace_error(app_trace(&app)));
        grid_clear(&grid);
        trace_close(app_finish(&app));
    }
}

RUN_TESTS(cmocka_unit_test(events_list_the_selected_lane),
          cmocka_unit_test(signposts_are_summed_and_compared),
          cmocka_unit_test(groups_nest_and_lead_to_rows_and_the_timeline),
          cmocka_unit_test(a_signpost_offers_all_that_lies_within_it),
          cmocka_unit_test(trees_take_the_stacks_of_events),
          cmocka_unit_test(rows_of_the_same_name_can_be_told_apart),
          cmocka_unit_test(threads_show_states_and_waits),
          cmocka_unit_test(sql_shows_rows_errors_and_times),
          cmocka_unit_test(an_endless_query_can_be_cancelled),
          cmocka_unit_test(random_input_at_odd_sizes_with_interruptions))
