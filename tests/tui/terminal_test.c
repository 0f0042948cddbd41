/* The real program, with real curses, on a pseudo-terminal. */
#include "tests/support/bundle_fixture.h"
#include "tests/support/pty.h"

#include <signal.h>
#include <sys/wait.h>

#define MOUSE_ON "\033[?1003h"
#define MOUSE_OFF "\033[?1003l"
#define ALTERNATE_SCREEN_OFF "\033[?1049l"

static void assert_died_of(int status, int signal_number)
{
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), signal_number);
}

static struct pty start_demo(const char *environment)
{
    char *command = string_printf("exec env %s \"$LANESCOPE\" demo", environment);
    struct pty pty = PTY_START(command);
    free(command);
    pty_await_bytes(&pty, "Hottest functions");
    return pty;
}

TEST(keys_and_mouse_work_and_quitting_restores_the_terminal)
{
    struct pty pty = start_demo("");
    assert_contains(pty.output.data, MOUSE_ON);
    assert_contains(pty.output.data, "▇");
    assert_contains(pty.output.data, "38;5;");
    assert_false(pty_is_cooked(&pty));
    /* Ctrl-L repaints, so that text comes whole and not as a difference from the last frame. */
    pty_type(&pty, "\033[<35;70;4M\f");
    pty_await_bytes(&pty, "Hang  3.");
    pty_type(&pty, ")\r\f");
    pty_await_bytes(&pty, "range: ");
    /* Keys that terminfo does not list must not fall apart into Esc, [ and q. */
    pty_type(&pty, "\033[1;99q\f");
    pty_await_bytes(&pty, "range: ");
    pty_type(&pty, "y");
    pty_await_bytes(&pty, "\033]52;c;");
    pty_type(&pty, "q");
    pty_await_bytes(&pty, MOUSE_OFF);
    pty_await_bytes(&pty, ALTERNATE_SCREEN_OFF);
    assert_int_equal(pty_finish(&pty), 0);
}

TEST(the_screen_is_what_render_prints)
{
    static const char *const steps[] = {"w", "d", ")", "2", "j", "3", "4", "G", "k", "5", "6", "?"};
    assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    struct pty pty = PTY_START("exec \"$LANESCOPE\" --no-color demo.db");
    pty_await(&pty, "Hottest functions");
    struct buffer keys = {0};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        buffer_add_string(&keys, steps[i]);
        pty_type(&pty, steps[i]);
        pty_await(&pty, RUN("render", "--size=100x30", "--keys", keys.data, "demo.db").out);
    }
    buffer_clear(&keys);
    pty_type(&pty, "qq");
    assert_int_equal(pty_finish(&pty), 0);
}

TEST(an_idle_screen_sends_nothing)
{
    struct pty pty = start_demo("");
    pty_await_bytes(&pty, "help");
    while (pty_read(&pty, 100))
        continue;
    assert_false(pty_read(&pty, 300));
    pty_type(&pty, "q");
    assert_int_equal(pty_finish(&pty), 0);
}

TEST(it_survives_any_size)
{
    struct pty pty = start_demo("");
    pty_resize(&pty, 30, 5);
    pty_await_bytes(&pty, "Too small");
    pty_resize(&pty, 1, 1);
    pty_type(&pty, "wj]");
    pty_resize(&pty, 150, 40);
    pty_await_bytes(&pty, "Allocations");
    pty_type(&pty, "q");
    assert_int_equal(pty_finish(&pty), 0);
}

TEST(signals_end_it_honestly_with_the_terminal_restored)
{
    struct pty pty = start_demo("");
    kill(pty.child, SIGTERM);
    pty_await_bytes(&pty, MOUSE_OFF);
    assert_died_of(pty_finish(&pty), SIGTERM);

    pty = start_demo("");
    pty_type(&pty, "\3");
    pty_await_bytes(&pty, ALTERNATE_SCREEN_OFF);
    assert_died_of(pty_finish(&pty), SIGINT);
}

TEST(a_hang_up_ends_it_even_when_ignored)
{
    struct pty pty = PTY_START("trap '' HUP; exec \"$LANESCOPE\" demo");
    pty_await_bytes(&pty, "Hottest functions");
    pty_hang_up(&pty);
    assert_true(WIFEXITED(pty_finish(&pty)));
}

TEST(ctrl_z_gives_the_terminal_back_until_fg)
{
    struct pty pty = PTY_START("set -m; \"$LANESCOPE\" demo; echo stopped; read line; fg");
    pty_await_bytes(&pty, "Hottest functions");
    pty_type(&pty, "\032");
    pty_await_bytes(&pty, "stopped");
    assert_contains(pty.output.data, MOUSE_OFF);
    assert_true(pty_is_cooked(&pty));
    pty_type(&pty, "\n");
    pty_await_bytes(&pty, MOUSE_ON);
    pty_await_bytes(&pty, "Hottest functions");
    pty_type(&pty, "q");
    assert_int_equal(pty_finish(&pty), 0);
}

TEST(it_adapts_to_the_terminal_and_locale)
{
    static const struct {
        const char *environment, *wanted, *unwanted;
    } cases[] = {
        {"TERM=xterm-unheard-of", "xterm-256color stands in", "Error"},
        {"LC_ALL=C", "##", "▇"},
        {"LC_ALL= LC_CTYPE=UTF-8", "▇", "##"},
        {"NO_COLOR=1", "[Hang", "38;5;"},
        {"TERM=xterm", "\033[34m", "38;5;"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct pty pty = start_demo(cases[i].environment);
        pty_await_bytes(&pty, cases[i].wanted);
        assert_lacks(pty.output.data, cases[i].unwanted);
        pty_type(&pty, "q");
        assert_int_equal(pty_finish(&pty), 0);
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
    pty_type(&pty, "q");
    assert_int_equal(pty_finish(&pty), 0);
}

TEST(a_failed_or_cancelled_load_leaves_terminal_and_disk_alone)
{
    struct pty pty = PTY_START("exec \"$LANESCOPE\" missing.trace");
    pty_await_bytes(&pty, "missing.trace: No such file");
    assert_lacks(pty.output.data, "\033");
    assert_int_equal(WEXITSTATUS(pty_finish(&pty)), 1);

    pty = PTY_START("exec \"$LANESCOPE\" demo | cat");
    pty_await_bytes(&pty, "needs a terminal");
    pty_finish(&pty);

    /* The import waits on the terminal for its input, with its draft already on disk. */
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
          cmocka_unit_test(the_screen_is_what_render_prints),
          cmocka_unit_test(an_idle_screen_sends_nothing), cmocka_unit_test(it_survives_any_size),
          cmocka_unit_test(signals_end_it_honestly_with_the_terminal_restored),
          cmocka_unit_test(a_hang_up_ends_it_even_when_ignored),
          cmocka_unit_test(ctrl_z_gives_the_terminal_back_until_fg),
          cmocka_unit_test(it_adapts_to_the_terminal_and_locale),
          cmocka_unit_test(a_trace_can_come_on_stdin_while_keys_come_from_the_terminal),
          cmocka_unit_test(a_failed_or_cancelled_load_leaves_terminal_and_disk_alone))
