/* The real program, with real curses, on a pseudo-terminal. */
#include "tests/support/bundle_fixture.h"
#include "tests/support/pty.h"
#include "tests/support/sketch.h"

#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOUSE_ON "\033[?1003h"
#define MOUSE_OFF "\033[?1003l"
#define ALTERNATE_SCREEN_OFF "\033[?1049l"
#define FIRST_FRAME_END "? help"

/* Through every view, its details, and help. */
static const char *const tour[] = {"w", "d", ")", "\r", "t", "\t", "\t", "2", "j",  "3", "j", "4",
                                   "G", "k", "a", "c",  "5", "\t", "6",  "j", "\r", "?", "?", NULL};

static struct pty start_on(const char *environment, const char *arguments)
{
    if (access("demo.db", F_OK) != 0)
        assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    char *command = string_printf("exec env %s \"$LANESCOPE\" %s", environment, arguments);
    struct pty pty = PTY_START(command);
    free(command);
    pty_await(&pty, "Hottest own code");
    return pty;
}

static struct pty start_demo(const char *environment)
{
    return start_on(environment, "demo.db");
}

static void quit(struct pty *pty)
{
    pty_type(pty, "q");
    assert_int_equal(pty_finish(pty), 0);
}

static void assert_died_of(int status, int signal_number)
{
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), signal_number);
}

static void remove_colors(const char *printed, struct buffer *screen)
{
    buffer_truncate(screen, 0);
    for (const char *c = printed; *c; c++) {
        while (*c == '\n' && text_ends_with(buffer_text(screen), " "))
            buffer_truncate(screen, screen->length - 1);
        if (*c == '\033')
            c += strcspn(c, "m");
        else
            buffer_add_char(screen, *c);
    }
}

/* Each screen is rendered once, for all the terminals. */
static const char *rendered(const char *option, const char *keys, const char *path)
{
    static struct interner asked;
    static ARRAY(struct buffer) screens;
    char *question = string_printf("%s %s %s", option, path, keys);
    const uint32_t number = interner_add(&asked, text_of(question), NULL);
    free(question);
    if (number > screens.count) {
        ARRAY_RESIZE(&screens, number);
        remove_colors(RUN("render", "--size=100x30", option, "--keys", keys, path).out,
                      &screens.items[number - 1]);
    }
    return screens.items[number - 1].data;
}

/* After each step, what curses has made of its differences must be the screen that `render` prints
 * with that option. Adds all bytes that were sent to `sent`. */
static void follow_render(struct pty *pty, const char *const *steps, const char *option,
                          const char *path, struct buffer *sent)
{
    struct buffer keys = {0};
    for (; *steps; steps++) {
        const char key = **steps;
        buffer_add_string(&keys, key == '\r' ? "<Enter>" : key == '\t' ? "<Tab>" : *steps);
        buffer_add(sent, buffer_text(&pty->output));
        pty_type(pty, *steps);
        pty_await(pty, rendered(option, keys.data, path));
    }
    buffer_clear(&keys);
}

TEST(keys_and_mouse_work_and_quitting_restores_the_terminal)
{
    struct pty pty = start_on("", "demo");
    assert_contains(pty.output.data, MOUSE_ON);
    assert_false(pty_is_cooked(&pty));
    pty_type(&pty, "\033[<35;70;4M");
    pty_await(&pty, "Hang  3.");
    /* Neither a key that terminfo does not list nor an old mouse report may fall apart into q. */
    pty_type(&pty, "\033[1;99q\033[Mqqq)\r");
    pty_await(&pty, "range: ");
    pty_type(&pty, "\f");
    pty_await_bytes(&pty, "Synthetic demo");
    pty_type(&pty, "y");
    pty_await_bytes(&pty, "\033]52;c;");
    pty_type(&pty, "q");
    pty_await_bytes(&pty, MOUSE_OFF);
    pty_await_bytes(&pty, ALTERNATE_SCREEN_OFF);
    assert_int_equal(pty_finish(&pty), 0);

    pty = start_on("", "--no-mouse demo.db");
    assert_lacks(pty.output.data, MOUSE_ON);
    quit(&pty);
}

static bool is_ascii(const char *bytes)
{
    while (*bytes && (uint8_t)*bytes < 0x80)
        bytes++;
    return !*bytes;
}

TEST(every_view_is_right_with_each_palette_and_terminal)
{
    static const struct {
        const char *environment, *option, *wanted, *unwanted;
    } cases[] = {
        {"", "--color", "38;5;", "stands in"},
        {"TERM=xterm", "--color", "\033[34m", "8;5;"},
        {"TERM=screen-256color", "--color", "38;5;", "stands in"},
        {"TERM=xterm-unheard-of", "--color", "xterm-256color stands in", "Error"},
        {"TERM=tmux-unheard-of", "--color", "screen-256color stands in", "Error"},
        {"TERM=vt100", "--no-cache", "[Hang", "\033[34m"},
        {"NO_COLOR=1", "--no-cache", "[Hang", "8;5;"},
        {"LC_ALL= LC_CTYPE=UTF-8", "--color", "▇", "##"},
        {"LC_ALL= LC_CTYPE= LANG=xx_XX.UTF-8", "--color", "▇", "##"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer sent = {0};
        struct pty pty = start_demo(cases[i].environment);
        follow_render(&pty, tour, cases[i].option, "demo.db", &sent);
        assert_contains(sent.data, cases[i].wanted);
        assert_lacks(sent.data, cases[i].unwanted);
        buffer_clear(&sent);
        quit(&pty);
    }
}

TEST(every_view_is_ascii_in_the_c_locale)
{
    struct buffer sent = {0};
    struct pty pty = start_demo("LC_ALL=C NO_COLOR=1");
    follow_render(&pty, tour, "--ascii", "demo.db", &sent);
    assert_true(is_ascii(sent.data));
    buffer_clear(&sent);
    quit(&pty);
}

static size_t count_of(const char *text, char wanted)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == wanted;
    return count;
}

/* A character with no stand-in would become a question mark. */
TEST(each_of_the_programs_own_characters_has_a_stand_in)
{
    assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    static const char *const scripts[] = {
        "",    "?", ")<Enter>", "wwwwwwww>>>", "vLLv", "p/main<Enter>", "2", "2?", "3", "3?", "4?",
        "4ac", "5", "5?",       "6",           "6?",   "6<Enter>",      "@",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        const size_t marks =
            count_of(RUN("render", "--size=160x90", "--keys", scripts[i], "demo.db").out, '?');
        const char *ascii =
            RUN("render", "--size=160x90", "--ascii", "--keys", scripts[i], "demo.db").out;
        assert_int_equal(count_of(ascii, '?'), marks);
    }
}

#define WIDE "画像を読み込む"
#define COMBINING "de\u0301code\u0301"

TEST(wide_and_combining_names_keep_their_columns)
{
    struct writer *writer = sketch_begin("names.db");
    const owner_id thread = sketch_thread(writer, 1, 1, WIDE WIDE WIDE " 🧵");
    for (int64_t i = 1; i <= 12; i++) {
        const struct range range = {i * i * MS, (i * i + 2 * i) * MS};
        sketch_signpost(writer, thread, COMBINING, i % 2 ? WIDE : "a" WIDE COMBINING, range);
        sketch_samples(writer, thread, STATE_RUNNING, range.start_ns, (int)i,
                       i % 3 ? WIDE ";" COMBINING : WIDE ";x" WIDE WIDE WIDE WIDE WIDE WIDE);
    }
    trace_close(finish_database(writer, "names.db"));

    static const char *const steps[] = {"w", "d", "l", "l", "l", "w", "a", "]",  "?",  "?",
                                        "0", "2", "3", "4", "5", "1", "/", "画", "\r", NULL};
    struct buffer sent = {0};
    struct pty pty = start_on("", "names.db");
    follow_render(&pty, steps, "--color", "names.db", &sent);
    assert_contains(sent.data, WIDE);
    assert_contains(sent.data, COMBINING);
    quit(&pty);

    buffer_truncate(&sent, 0);
    pty = start_on("LC_ALL=C NO_COLOR=1", "names.db");
    follow_render(&pty, tour, "--ascii", "names.db", &sent);
    assert_true(is_ascii(sent.data));
    buffer_clear(&sent);
    quit(&pty);
}

/* The rest of Linux's account of a process, from a field on. Empty elsewhere. */
static struct label read_status(pid_t process, const char *field)
{
    const struct label path = label_printf("/proc/%d/status", (int)process);
    struct buffer status = {0};
    if (access(path.text, R_OK) == 0)
        read_file(path.text, &status);
    const char *found = strstr(buffer_string(&status), field);
    const struct label rest = label_printf("%s", found ? found + strcspn(found, "\t") : "");
    buffer_clear(&status);
    return rest;
}

static struct label count_sleeps(pid_t process)
{
    return read_status(process, "voluntary_ctxt_switches");
}

static void await_sleep(pid_t process)
{
    while (text_starts_with(text_of(read_status(process, "State:").text), "\tR"))
        sched_yield();
}

TEST(an_idle_screen_sends_nothing_and_never_wakes)
{
    struct pty pty = start_demo("");
    pty_await(&pty, FIRST_FRAME_END);
    await_sleep(pty.child);
    while (pty_read(&pty, 0))
        continue;
    const struct label sleeps = count_sleeps(pty.child);
    assert_false(pty_read(&pty, 500));
    assert_string_equal(count_sleeps(pty.child).text, sleeps.text);
    quit(&pty);
}

TEST(keys_that_have_piled_up_are_all_applied_and_drawn_together)
{
    enum {
        PAIRS = 500
    };
    struct pty pty = start_demo("");
    pty_type(&pty, "www:ready");
    pty_await(&pty, ":ready");
    pty_type(&pty, "\177\177\177\177\177\177d:panned");
    pty_await(&pty, ":panned");
    const size_t pan_bytes = pty.output.length;
    pty_type(&pty, "\3");
    pty_await_gone(&pty, ":panned");

    struct buffer keys = {0};
    for (int i = 0; i < PAIRS; i++)
        buffer_add_string(&keys, "ad");
    buffer_add_string(&keys, ":nothing is dropped");
    pty_type(&pty, keys.data);
    pty_await(&pty, ":nothing is dropped");
    assert_true(pty.output.length < pan_bytes * PAIRS / 10);
    buffer_clear(&keys);
    pty_type(&pty, "\3");
    pty_await_gone(&pty, "dropped");
    quit(&pty);
}

TEST(it_survives_any_size_and_keeps_its_place)
{
    static const int sizes[][2] = {{1, 1}, {300, 2}, {2, 100}, {39, 9}};
    struct pty pty = start_demo("");
    pty_type(&pty, ")\r");
    pty_await(&pty, "range: processImage");
    for (const char *view = "654321"; *view; view++) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            pty_resize(&pty, sizes[i][0], sizes[i][1]);
            pty_type(&pty, label_printf("%cjk\033[<35;70;4M", *view).text);
            pty_await_bytes(&pty, "\033");
        }
        pty_await(&pty, "Too small");
    }
    pty_resize(&pty, 150, 40);
    pty_await(&pty, "Life cycle");
    pty_await(&pty, "range: processImage");
    quit(&pty);
}

TEST(signals_end_it_honestly_with_the_terminal_restored)
{
    static const int numbers[] = {SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct pty pty = start_demo("");
        kill(pty.child, numbers[i]);
        pty_await_bytes(&pty, MOUSE_OFF);
        assert_died_of(pty_finish(&pty), numbers[i]);
    }
    struct pty pty = start_demo("");
    pty_type(&pty, "\3");
    pty_await_bytes(&pty, ALTERNATE_SCREEN_OFF);
    assert_died_of(pty_finish(&pty), SIGINT);
}

#define ENDLESS_QUERY \
    ":sql WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n\r"

TEST(a_hang_up_ends_it_even_when_ignored_or_busy)
{
    for (int is_busy = 0; is_busy <= 1; is_busy++) {
        struct pty pty = PTY_START("trap '' HUP; exec \"$LANESCOPE\" demo");
        pty_await(&pty, FIRST_FRAME_END);
        if (is_busy) {
            pty_type(&pty, ENDLESS_QUERY);
            pty_await(&pty, "Esc cancels");
        }
        pty_hang_up(&pty);
        assert_true(WIFEXITED(pty_finish(&pty)));
    }
}

TEST(ctrl_z_gives_the_terminal_back_until_fg_even_when_busy)
{
    for (int is_busy = 0; is_busy <= 1; is_busy++) {
        struct pty pty = PTY_START("set -m; \"$LANESCOPE\" demo; echo stopped; read line; fg");
        pty_await(&pty, FIRST_FRAME_END);
        if (is_busy) {
            pty_type(&pty, ENDLESS_QUERY);
            pty_await(&pty, "Esc cancels");
        }
        pty_type(&pty, "\032");
        pty_await(&pty, "stopped");
        assert_contains(pty.output.data, MOUSE_OFF);
        assert_true(pty_is_cooked(&pty));
        pty_type(&pty, "\n");
        pty_await_bytes(&pty, MOUSE_ON);
        pty_await(&pty, "Synthetic demo");
        if (is_busy) {
            pty_type(&pty, "\033");
            pty_await_gone(&pty, "Esc cancels");
        }
        quit(&pty);
    }
}

/* The reports go to a tmux of the test's own, which passes them on as it does a terminal's. */
TEST(the_mouse_works_inside_tmux)
{
    struct pty pty = PTY_START("command -v tmux > /dev/null");
    if (pty_finish(&pty) != 0)
        skip();
    for (int has_mouse = 0; has_mouse <= 1; has_mouse++) {
        char *settings = string_printf("set -g status off\nset -g destroy-unattached on\n"
                                       "set -g mouse %s\n",
                                       has_mouse ? "on" : "off");
        write_file("tmux.conf", text_of(settings));
        free(settings);
        const struct label socket = label_printf("tmux-%d", has_mouse);
        setenv("SOCKET", socket.text, 1);
        pty = PTY_START("SHELL=/bin/sh exec tmux -S $SOCKET -f tmux.conf new '\"$LANESCOPE\" demo'",
                        .columns = 250);
        pty_await(&pty, FIRST_FRAME_END);
        pty_await_bytes(&pty, MOUSE_ON);
        pty_type(&pty, "\033[<35;170;4M");
        pty_await(&pty, "Hang  3.");
        /* Beyond column 223, where the old reports end. */
        pty_type(&pty, "\033[<0;226;10M\033[<32;240;10M\033[<0;240;10m");
        pty_await(&pty, "range: 5.");
        quit(&pty);
    }
}

TEST(a_trace_can_come_on_stdin_while_keys_come_from_the_terminal)
{
    struct bundle_fixture fixture = {"piped.trace", XCODE_16, 1};
    fixture_store(&fixture, "moments", "time:StartTime/T", NUMBERS(5));
    fixture_end_run(&fixture);
    zip_folder("piped.trace", "piped.zip");
    struct buffer zip = {0};
    read_file("piped.zip", &zip);
    struct pty pty = PTY_START("exec \"$LANESCOPE\" -", .pipes_stdin = true);
    pty_feed(&pty, buffer_text(&zip));
    pty_end_feed(&pty);
    buffer_clear(&zip);
    pty_await(&pty, "moments");
    quit(&pty);
}

TEST(with_no_terminal_it_points_to_the_reports)
{
    static const char *const commands[] = {
        "\"$LANESCOPE\" demo > screen.txt",
        "TERM=dumb \"$LANESCOPE\" demo",
        "unset TERM; \"$LANESCOPE\" demo",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct pty pty = PTY_START(commands[i]);
        pty_await_bytes(&pty, "the reports");
        assert_contains(pty.output.data, "needs a terminal");
        assert_lacks(pty.output.data, "\033[?");
        assert_int_equal(WEXITSTATUS(pty_finish(&pty)), 1);
    }
}

TEST(a_failed_or_cancelled_load_leaves_terminal_and_disk_alone)
{
    struct pty pty = PTY_START("exec \"$LANESCOPE\" missing.trace");
    pty_await(&pty, "missing.trace: No such file");
    assert_lacks(pty.output.data, "\033");
    assert_int_equal(WEXITSTATUS(pty_finish(&pty)), 1);

    /* The import waits on the terminal for its input, with its temp already on disk. */
    write_file("out/other", TEXT(""));
    pty = PTY_START("exec \"$LANESCOPE\" import -o out/cancelled.db -");
    for (int waited_ms = 0; count_files("out") < 2 && waited_ms < PTY_PATIENCE_MS; waited_ms += 5)
        pty_read(&pty, 5);
    assert_int_equal(count_files("out"), 2);
    pty_type(&pty, "\3\4");
    assert_died_of(pty_finish(&pty), SIGINT);
    assert_int_equal(count_files("out"), 1);
}

RUN_TESTS(cmocka_unit_test(keys_and_mouse_work_and_quitting_restores_the_terminal),
          cmocka_unit_test(every_view_is_right_with_each_palette_and_terminal),
          cmocka_unit_test(every_view_is_ascii_in_the_c_locale),
          cmocka_unit_test(each_of_the_programs_own_characters_has_a_stand_in),
          cmocka_unit_test(wide_and_combining_names_keep_their_columns),
          cmocka_unit_test(an_idle_screen_sends_nothing_and_never_wakes),
          cmocka_unit_test(keys_that_have_piled_up_are_all_applied_and_drawn_together),
          cmocka_unit_test(it_survives_any_size_and_keeps_its_place),
          cmocka_unit_test(signals_end_it_honestly_with_the_terminal_restored),
          cmocka_unit_test(a_hang_up_ends_it_even_when_ignored_or_busy),
          cmocka_unit_test(ctrl_z_gives_the_terminal_back_until_fg_even_when_busy),
          cmocka_unit_test(the_mouse_works_inside_tmux),
          cmocka_unit_test(a_trace_can_come_on_stdin_while_keys_come_from_the_terminal),
          cmocka_unit_test(with_no_terminal_it_points_to_the_reports),
          cmocka_unit_test(a_failed_or_cancelled_load_leaves_terminal_and_disk_alone))
