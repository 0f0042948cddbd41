/* Opening the screen at a place: by options, by the command that Y copies, and by the last visit.
 */
#include "core/base/shell.h"
#include "import/import.h"
#include "tests/support/bundle_fixture.h"
#include "tests/support/pty.h"
#include "tui/app/app.h"
#include "tui/screen/terminal.h"

#include <unistd.h>

#define DEMO "it's a $demo.db"
#define WALK_COUNT 24
#define SCREENS_PER_WALK 5
#define KEYS_PER_SCREEN 12

static void need_demo(void)
{
    if (access(DEMO, F_OK) != 0)
        assert_int_equal(RUN("demo", "-o", DEMO).status, 0);
}

/* As ~/old.db. */
static void need_old_demo(void)
{
    char *home = shell_absolute_path("tmp");
    setenv("HOME", home, 1);
    free(home);
    need_demo();
    assert_int_equal(RUN("import", "-o", "tmp/old.db", DEMO).status, 0);
}

/* The footer may hold a message. The caller frees the result. */
static char *without_footer(const char *screen)
{
    size_t length = strlen(screen);
    assert_true(length > 0);
    for (length--; length && screen[length - 1] != '\n';)
        length--;
    return text_copy((struct text){screen, length});
}

static char *screen_of(struct outcome outcome)
{
    if (outcome.status)
        fail_msg("exit %d: %s", outcome.status, outcome.err);
    return without_footer(outcome.out);
}

#define SCREEN(...) screen_of(RUN("render", DEMO, __VA_ARGS__))

/* Takes both. */
static void assert_same_screen(char *actual, char *expected, const char *context)
{
    if (strcmp(actual, expected) != 0) {
        fprintf(stderr, "%s\ngives\n%s\nand not\n%s\n", context, actual, expected);
        fail();
    }
    free(actual);
    free(expected);
}

/* Has sh split a line into words, each of which ends with a NUL. */
static void split_by_shell(const char *line, struct buffer *words)
{
    char *script = string_printf("printf '%%s\\0' %s > words", line);
    assert_int_equal(system(script), 0); /* NOLINT(cert-env33-c): the shell is what is tested */
    free(script);
    read_file("words", words);
}

TEST(any_word_survives_the_shell)
{
    static const char *const words[] = {"plain",
                                        "",
                                        "=ls",
                                        "~",
                                        "a b",
                                        "it's",
                                        "$(echo x)`echo y`",
                                        "a\\",
                                        "two\nlines\n",
                                        "\033[2J\t",
                                        "\xFF\xC3",
                                        "é…*?",
                                        "!!; & | #"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        struct buffer line = {0}, split = {0};
        shell_add_word(&line, words[i]);
        assert_lacks(line.data, "\033");
        split_by_shell(line.data, &split);
        assert_int_equal(split.length, strlen(words[i]) + 1);
        assert_string_equal(split.data, words[i]);
        buffer_clear(&line);
        buffer_clear(&split);
    }
}

/* In fish, a backslash within quotes would hide the closing one, and the rest would be run. */
TEST(no_backslash_stands_within_quotes)
{
    struct buffer line = {0};
    shell_add_word(&line, "a\\'; b");
    assert_string_equal(line.data, " 'a'\\\\''\\''; b'");
    buffer_clear(&line);
}

/* ---- Random screens ---- */

struct walk {
    struct app app;
    struct grid grid;
    struct rng rng;
    int width, height;
    struct buffer clipboard, keys;
};

static void take_copy(void *context, struct text text)
{
    struct walk *walk = context;
    buffer_truncate(&walk->clipboard, 0);
    buffer_add(&walk->clipboard, text);
}

static void press(struct walk *walk, struct text keys)
{
    buffer_add(&walk->keys, keys);
    while (keys.length) {
        const struct user_input input = input_next(&keys);
        app_handle(&walk->app, &input);
        app_draw(&walk->app, &walk->grid, walk->width, walk->height);
    }
}

static void resize(struct walk *walk)
{
    walk->width = 60 + (int)rng_below(&walk->rng, 100);
    walk->height = 16 + (int)rng_below(&walk->rng, 30);
    buffer_printf(&walk->keys, " (%dx%d) ", walk->width, walk->height);
    app_draw(&walk->app, &walk->grid, walk->width, walk->height);
}

/* From the view's own table, so that a new key is tried without a word here. */
static struct text any_key_of(struct walk *walk, const struct action *table)
{
    size_t count = 0;
    while (table[count].help)
        count++;
    const char *keys = table[rng_below(&walk->rng, (int64_t)count)].keys;
    return keys && strcmp(keys, "q") != 0 && strcmp(keys, "m") != 0 ? next_word(&keys) : TEXT("j");
}

static void use_mouse(struct walk *walk)
{
    struct buffer keys = {0};
    struct user_input input = {MOUSE_MOVE + (uint32_t)rng_below(&walk->rng, 6),
                               (int)rng_below(&walk->rng, walk->width),
                               (int)rng_below(&walk->rng, walk->height)};
    input_spell(&keys, &input);
    if (input.key == MOUSE_PRESS)
        input_spell(&keys, &(struct user_input){MOUSE_RELEASE, input.x, input.y});
    press(walk, buffer_text(&keys));
    buffer_clear(&keys);
}

static void take_step(struct walk *walk)
{
    static const char *const usual[] = {"<Enter>",
                                        "<Enter>",
                                        "<Esc>",
                                        "<Esc>",
                                        "j",
                                        "1",
                                        "u",
                                        "B",
                                        ":sql SELECT start_ns, name FROM signposts<Enter>",
                                        ":thread Main Thread<Enter>",
                                        ":focus main<Enter>",
                                        ":baseline ~/old.db<Enter>",
                                        "V"};
    static const char *const typed[] = {"e<Enter>", "ma<Enter>", "a, 'b<lt><Enter>",
                                        "<Enter>",  "o<Esc>",    "<Up><Enter>"};
    struct app *app = &walk->app;
    const int64_t roll = rng_below(&walk->rng, 100);
    if (roll < 2)
        resize(walk);
    else if (roll < 12)
        use_mouse(walk);
    else if (roll < 22)
        press(walk, any_key_of(walk, app_actions));
    else if (roll < 30)
        press(walk, (struct text){&"1234567"[rng_below(&walk->rng, 7)], 1});
    else if (roll < 48)
        press(walk, text_of(usual[rng_below(&walk->rng, COUNT_OF(usual))]));
    else
        press(walk, any_key_of(walk, app_view_actions(app)));
    if (app->prompt.kind != PROMPT_NONE)
        press(walk, text_of(typed[rng_below(&walk->rng, COUNT_OF(typed))]));
    if (app->overlay.kind != OVERLAY_NONE)
        press(walk, TEXT("<Esc>"));
}

static void check_reopening(struct walk *walk)
{
    struct buffer shown = {0}, words = {0};
    press(walk, TEXT("Y"));
    for (int y = 0; y < walk->height; y++) {
        grid_add_row(&walk->grid, y, &shown);
        buffer_add_char(&shown, '\n');
    }
    split_by_shell(walk->clipboard.data, &words);
    assert_string_equal(words.data, "lanescope");
    const struct label size = label_printf("--size=%dx%d", walk->width, walk->height);
    ARRAY(const char *) arguments = {0};
    ARRAY_PUSH(&arguments, "render");
    ARRAY_PUSH(&arguments, size.text);
    for (size_t at = sizeof "lanescope"; at < words.length; at += strlen(words.data + at) + 1)
        ARRAY_PUSH(&arguments, words.data + at);
    ARRAY_PUSH(&arguments, NULL);
    char *context = string_printf("after %s\n%s", walk->keys.data, walk->clipboard.data);
    assert_same_screen(screen_of(run_arguments(arguments.items)), without_footer(shown.data),
                       context);
    free(context);
    ARRAY_CLEAR(&arguments);
    buffer_clear(&words);
    buffer_clear(&shown);
}

static void end_walk(struct walk *walk)
{
    trace_close(app_finish(&walk->app));
    grid_clear(&walk->grid);
    buffer_clear(&walk->clipboard);
    buffer_clear(&walk->keys);
}

TEST(the_copied_command_opens_any_screen_again)
{
    const char *const inputs[] = {DEMO};
    need_old_demo();
    uint32_t seen_views = 0;
    for (uint64_t seed = 1; seed <= WALK_COUNT; seed += (uint64_t)stride(2)) {
        struct walk walk = {.rng = {seed << 32}};
        app_init(&walk.app, document_new(trace_open(DEMO, &(struct error){0}), &import_loader,
                                         &(struct load_request){{inputs, 1}}));
        walk.app.host = (struct host){.copy = take_copy, .context = &walk};
        resize(&walk);
        for (int screen = 0; screen < SCREENS_PER_WALK; screen++) {
            for (int i = 0; i < KEYS_PER_SCREEN; i++)
                take_step(&walk);
            check_reopening(&walk);
            seen_views |= 1U << walk.app.place.view;
        }
        end_walk(&walk);
    }
    assert_int_equal(seen_views, (1U << VIEW_LIMIT) - 1);
}

static void begin_walk(struct walk *walk, const char *const *path)
{
    const struct load_request request = {{path, 1}};
    *walk = (struct walk){.rng = {1}};
    app_init(&walk->app, document_new(load_trace(&import_loader, &request, &(struct error){0}),
                                      &import_loader, &request));
    walk->app.host = (struct host){.copy = take_copy, .context = walk};
    resize(walk);
}

static void write_slices(const char *path, int count)
{
    struct buffer json = {0};
    for (int i = 0; i < count; i++)
        buffer_printf(
            &json, "%c{\"ph\":\"X\",\"name\":\"job, %d\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":%d}",
            i ? ',' : '[', i % 3, i * 10, 1 + i % 3);
    buffer_add_char(&json, ']');
    write_file(path, buffer_text(&json));
    buffer_clear(&json);
}

TEST(a_slip_or_a_slice_does_not_spoil_the_command)
{
    static const char *const path = "slices.json";
    struct walk walk;
    write_slices(path, 9);
    begin_walk(&walk, &path);
    press(&walk, TEXT("2:focus mian<Enter>:prune mian<Enter>ij"));
    check_reopening(&walk);
    press(&walk, TEXT("B"));
    resize(&walk);
    check_reopening(&walk);
    assert_contains(walk.clipboard.data, "function=job%2C%20");
    end_walk(&walk);
}

TEST(a_baseline_that_was_loaded_again_is_so_by_the_command)
{
    struct walk walk;
    const char *const inputs[] = {DEMO};
    need_old_demo();
    begin_walk(&walk, inputs);
    press(&walk, TEXT(":baseline ~/old.db<Enter>4<Enter>:baseline ~/old.db<Enter><Enter>"));
    check_reopening(&walk);
    assert_contains(walk.clipboard.data, "reading=1");
    end_walk(&walk);
}

/* ---- The command, and the text for a bug report ---- */

TEST(a_text_too_long_for_the_clipboard_says_what_it_lacks)
{
    static const char *const path = "slices.json";
    struct walk walk;
    write_slices(path, 5000);
    begin_walk(&walk, &path);
    press(&walk, TEXT("4G:write whole.txt<Enter>y"));
    assert_contains(walk.clipboard.data, "\n> 0.049 990");
    assert_contains(walk.app.message.data, "Sent all but ");
    assert_in_range(walk.clipboard.length, MAX_COPY_BYTES - 1000, MAX_COPY_BYTES);
    struct buffer whole = {0};
    read_file("whole.txt", &whole);
    const char *note = strrchr(walk.clipboard.data, '(');
    const size_t length = (size_t)(note - walk.clipboard.data);
    assert_memory_equal(walk.clipboard.data, whole.data, length);
    int64_t left_count = 0;
    for (const char *c = whole.data + length; *c; c++)
        left_count += *c == '\n';
    assert_string_equal(
        note - 1, label_printf("\n(%s more lines left out)\n", format_count(left_count).text).text);
    buffer_clear(&whole);
    end_walk(&walk);
}

/* What :write gives after some keys. Valid until the next call. */
static const char *report_after(const char *keys)
{
    static struct buffer report;
    char *script = string_printf("%s:write report.txt<Enter>", keys);
    remove("report.txt");
    free(SCREEN("--keys", script));
    free(script);
    read_file("report.txt", &report);
    return report.data;
}

TEST(the_command_has_only_what_the_screen_depends_on)
{
    need_demo();
    assert_lacks(report_after("4jj>1wwadlj<Move:60,8>2i1)<Enter>"), "--keys");
    const char *report = report_after("5jj1:goto 1s..2s<Enter>2iH?j<Esc>yY':save kept.db<Enter>"
                                      "mhere<Enter>jj");
    assert_contains(report, "--range 1s..2s --view tree --invert --hide-system --at ");
    assert_contains(report, " --keys jj\n");
    remove_tree("state");
}

TEST(the_command_carries_a_comparison)
{
    need_demo();
    const char *report = report_after(":goto 1s..2s<Enter>V:goto 3s..4s<Enter>3");
    assert_contains(report, "--baseline-range 1s..2s --range 3s..4s --view flame ");
    assert_contains(report, "Sides:   Old: ");
    assert_int_equal(RUN("import", "-o", "other.db", DEMO).status, 0);
    assert_contains(report_after(":baseline other.db<Enter>"), "/other.db --view tree");
    assert_same_screen(SCREEN("--baseline=other.db", "--baseline-range=0..", "--range=1s..2s"),
                       SCREEN("--keys", ":goto 1s..2s<Enter>:baseline other.db<Enter>"), "--range");
    assert_contains(RUN("render", DEMO, "--keys", ":at baseline=gone.db<Enter>j").err, "gone.db");
}

TEST(a_report_stands_alone)
{
    need_demo();
    const char *report = report_after(":goto 1s..2s<Enter>2i");
    assert_contains(report, "Trace:   Synthetic demo, run 1");
    assert_contains(report, "(1s..2s)\nView:    Tree");
    assert_contains(report, "Command: lanescope 'it'\\''s a $demo.db' --range");
    char *screen = SCREEN("--range=1s..2s", "--invert");
    for (char *line = strtok(strchr(screen, '\n'), "\n"); line; line = strtok(NULL, "\n"))
        assert_contains(report, line);
    free(screen);

    /* A list's rows come again in full, with tabs. What is shown below it comes too. */
    report = report_after("5&Main<Enter>");
    assert_contains(report, "&Main: 1 of ");
    assert_contains(report, "Main Thread\t");
    assert_contains(report, " waits of Main Thread");

    write_file("cut.json", TEXT("[{\"ph\":\"X\",\"name\":\"job\",\"ts\":0,\"dur\":5},{\"ph"));
    assert_contains(report_after(":baseline cut.json<Enter>"),
                    "\nAgainst: cut.json, run 1\nWarning: ");
}

/* ---- Options ---- */

TEST(each_option_does_what_its_keys_do)
{
    static const char *const pairs[][2] = {
        {"--range=1s..2s", ":goto 1s..2s<Enter>"},
        {"--view=flame", "3"},
        {"--view=Why", "7"},
        {"--view=source", "u"},
        {"--view=callers", "B"},
        {"--invert", "2:invert<Enter>"},
        {"--top-functions", "2:top-functions<Enter>"},
        {"--by-thread", "2:by-thread<Enter>"},
        {"--all-states", "2:all-states<Enter>"},
        {"--by-state", "2:by-state<Enter>"},
        {"--hide-system", "2:hide-system<Enter>"},
        {"--flatten", "2:flatten-recursion<Enter>"},
        {"--fold-recursion", "2:fold-recursion<Enter>"},
        {"--by-image", "2:by-image<Enter>"},
        {"--heaviest", "2:heaviest<Enter>"},
        {"--signpost=processImage", ")<Enter>"},
    };
    need_demo();
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_same_screen(SCREEN(pairs[i][0]), SCREEN("--keys", pairs[i][1]), pairs[i][0]);
}

TEST(options_that_name_things_find_them)
{
    need_demo();
    assert_contains(RUN("render", DEMO, "--during=hangs").out, "range: ");
    assert_contains(RUN("render", DEMO, "--thread=Main Thread", "--view=tree").out,
                    "Lane: Main Thread");
    assert_contains(RUN("render", DEMO, "--prune=main").out, "Pruned: main");
    assert_contains(RUN("render", DEMO, "--charge=main", "--view=flame").out, "Charged: main");
    assert_contains(RUN("render", DEMO, "--focus=main").out, "All calls of: main");
    assert_contains(RUN("render", DEMO, "--at=cursor=1.5s").out, " at 1.5");
}

TEST(a_place_that_is_not_there_is_refused)
{
    static const struct {
        const char *option;
        int status;
        const char *message;
    } cases[] = {
        {"--view=trees", 2, "--view takes timeline"},
        {"--range=soon", 2, "--range takes two times"},
        {"--range=2s..1s", 2, "must end after it starts"},
        {"--range=100s..", 1, "The trace ends at"},
        {"--range=@slow", 1, "no bookmark 'slow'"},
        {"--signpost=procesImage", 1, "processImage"},
        {"--thread=Mane Thread", 1, "Main Thread"},
        {"--focus=mian", 1, "mian"},
        {"--focus=", 1, "--focus needs its FUNCTION"},
        {"--kind=nothing", 1, "nothing"},
        {"--at=colour=red", 1, "cannot have colour=red"},
        {"--at=size=0x0", 1, "cannot have size=0x0"},
        {"--at=lanes=x", 1, "cannot have lanes=x"},
    };
    need_demo();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome outcome = RUN("render", DEMO, cases[i].option);
        assert_contains(outcome.err, cases[i].message);
        assert_int_equal(outcome.status, cases[i].status);
        assert_string_equal(outcome.out, "");
    }
}

TEST(a_place_in_another_trace_does_no_harm)
{
    static const char *const views_to_try[] = {"timeline", "tree",    "events", "why",
                                               "source",   "callers", "sql"};
    need_demo();
    for (size_t i = 0; i < COUNT_OF(views_to_try); i++) {
        const bool has_subject = strstr("source callers", views_to_try[i]);
        char *words = string_printf(
            "view=%s,name=999999,range=1s..9999s,zoom=5000s..9000s,columns=99999,cursor=777s,"
            "lane=99999,finding=999,first-finding=9999,start=1s,event=99999,of=9999,excerpt=7,top="
            "9999,"
            "hover=9,hover-row=9999,anchor=888s,lanes=99999ph9999+1f,steps=999999,metric=none%s",
            views_to_try[i], has_subject ? ",frame=999999,stack=999999,depth=9999,row=99999" : "");
        free(SCREEN("--at", words, "--keys", "j<Enter>u<Esc><Esc>"));
        free(words);
    }
}

/* ---- Visits ---- */

#define BROWSE "\"$LANESCOPE\" visit.db"

TEST(one_key_returns_to_where_the_last_visit_ended)
{
    need_demo();
    assert_int_equal(RUN("import", "-o", "visit.db", DEMO).status, 0);
    assert_contains(RUN("render", "visit.db", "--keys", ")<Enter>2`").out, "No earlier visit");
    assert_int_equal(RUN("top", "visit.db").status, 0);
    assert_int_equal(count_files("state"), 0);

    struct pty pty = PTY_START(BROWSE " --signpost processImage --invert --keys j");
    pty_await(&pty, "processImage, ");
    pty_type(&pty, "jq");
    assert_int_equal(pty_finish(&pty), 0);
    assert_same_screen(SCREEN("--size=100x30", "--keys", "/sharpen<Enter>4`"),
                       SCREEN("--size=100x30", "--keys", ")<Enter>2ijj"), "`");

    /* A visit that goes nowhere does not take its place. */
    for (int i = 0; i < 2; i++) {
        pty = PTY_START(BROWSE);
        pty_await(&pty, "` last visit");
        pty_type(&pty, i ? "`" : "");
        pty_await(&pty, i ? "processImage, " : "Summary");
        pty_type(&pty, "q");
        assert_int_equal(pty_finish(&pty), 0);
    }
    remove_tree("state");
}

TEST(the_last_visit_may_have_ended_in_another_run)
{
    struct bundle_fixture f = {"runs.trace", XCODE_16, 1};
    for (uint64_t run = 1; run <= 2; run++) {
        const uint64_t thread = fixture_thread(&f, FIXTURE_PID, FIXTURE_TID);
        fixture_store(&f, "counters-profile",
                      "time:SampleTimestamp/T thread:Thread/C weight:PMCEvent/8",
                      NUMBERS(1000, thread, 500, 2000 * run, thread, 500));
        fixture_end_run(&f);
    }
    fixture_form(&f);
    struct pty pty = PTY_START("\"$LANESCOPE\" runs.trace");
    pty_await(&pty, "run 2/2");
    pty_type(&pty, ":run 1\r5q");
    assert_int_equal(pty_finish(&pty), 0);
    assert_same_screen(
        screen_of(RUN("render", "runs.trace", "--size=100x30", "--keys=`")),
        screen_of(RUN("render", "runs.trace", "--size=100x30", "--run=1", "--keys=5")), "`");
    remove_tree("state");
}

TEST(a_wrong_name_gives_the_terminal_back)
{
    need_demo();
    struct pty pty = PTY_START("\"$LANESCOPE\" it*.db --focus mian");
    pty_await_bytes(&pty, "mian");
    assert_int_not_equal(pty_finish(&pty), 0);
    assert_int_equal(count_files("state"), 0);
}

RUN_TESTS(cmocka_unit_test(any_word_survives_the_shell),
          cmocka_unit_test(no_backslash_stands_within_quotes),
          cmocka_unit_test(the_copied_command_opens_any_screen_again),
          cmocka_unit_test(the_command_has_only_what_the_screen_depends_on),
          cmocka_unit_test(the_command_carries_a_comparison),
          cmocka_unit_test(a_report_stands_alone),
          cmocka_unit_test(each_option_does_what_its_keys_do),
          cmocka_unit_test(options_that_name_things_find_them),
          cmocka_unit_test(a_place_that_is_not_there_is_refused),
          cmocka_unit_test(a_place_in_another_trace_does_no_harm),
          cmocka_unit_test(one_key_returns_to_where_the_last_visit_ended),
          cmocka_unit_test(the_last_visit_may_have_ended_in_another_run),
          cmocka_unit_test(a_slip_or_a_slice_does_not_spoil_the_command),
          cmocka_unit_test(a_text_too_long_for_the_clipboard_says_what_it_lacks),
          cmocka_unit_test(a_baseline_that_was_loaded_again_is_so_by_the_command),
          cmocka_unit_test(a_wrong_name_gives_the_terminal_back))
