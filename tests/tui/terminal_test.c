/* The real program, with real curses, on a pseudo-terminal. */
#include "tests/support/bundle_fixture.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

/* Only how long to wait before calling it a hang; nothing here measures speed. */
#define PATIENCE_MS 20000

#define MOUSE_ON "\033[?1003h"
#define MOUSE_OFF "\033[?1003l"
#define ALTERNATE_SCREEN_OFF "\033[?1049l"

struct session {
    int master, slave;
    pid_t child;
    struct buffer output; /* since the last thing that was expected */
};

static void set_size(const struct session *session, unsigned short columns, unsigned short rows)
{
    assert_int_equal(
        ioctl(session->master, TIOCSWINSZ, &(struct winsize){.ws_row = rows, .ws_col = columns}),
        0);
}

/* `command` is for the shell, where "$LANESCOPE" is the program. */
static struct session start(const char *command)
{
    struct session session = {.master = posix_openpt(O_RDWR | O_NOCTTY)};
    assert_non_null(getenv("LANESCOPE"));
    assert_true(session.master >= 0 && grantpt(session.master) == 0 &&
                unlockpt(session.master) == 0);
    session.slave = open(ptsname(session.master), O_RDWR | O_NOCTTY);
    set_size(&session, 100, 30);
    session.child = fork();
    if (session.child == 0) {
        close(session.master);
        setsid();
        ioctl(session.slave, TIOCSCTTY, 0);
        for (int descriptor = 0; descriptor <= 2; descriptor++)
            dup2(session.slave, descriptor);
        /* A test runner may have left these ignored. */
        signal(SIGINT, SIG_DFL);
        signal(SIGHUP, SIG_DFL);
        signal(SIGTSTP, SIG_DFL);
        setenv("TERM", "xterm-256color", 1);
        setenv("LC_ALL", "C.UTF-8", 1);
        unsetenv("LINES");
        unsetenv("COLUMNS");
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    return session;
}

static bool read_more(struct session *session, int timeout_ms)
{
    if (poll(&(struct pollfd){session->master, POLLIN, 0}, 1, timeout_ms) <= 0)
        return false;
    const ssize_t count = read(session->master, buffer_reserve(&session->output, 4096), 4096);
    buffer_advance(&session->output, count > 0 ? (size_t)count : 0);
    return count > 0;
}

static void wait_for(struct session *session, const char *text)
{
    while (!strstr(buffer_string(&session->output), text) && read_more(session, PATIENCE_MS))
        continue;
    assert_contains(buffer_string(&session->output), text);
}

static void type(struct session *session, const char *keys)
{
    buffer_truncate(&session->output, 0);
    assert_int_equal(write(session->master, keys, strlen(keys)), strlen(keys));
}

static bool is_cooked(const struct session *session)
{
    struct termios modes;
    return tcgetattr(session->slave, &modes) == 0 && modes.c_lflag & ICANON && modes.c_lflag & ECHO;
}

/* Returns the wait status. */
static int finish(struct session *session)
{
    int status = 0;
    for (int waited_ms = 0; waitpid(session->child, &status, WNOHANG) == 0; waited_ms += 5) {
        if (waited_ms > PATIENCE_MS)
            kill(session->child, SIGKILL);
        read_more(session, 5);
    }
    if (session->master >= 0) {
        assert_true(is_cooked(session));
        close(session->master);
    }
    close(session->slave);
    buffer_clear(&session->output);
    return status;
}

static void assert_died_of(int status, int signal_number)
{
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), signal_number);
}

static struct session start_demo(const char *environment)
{
    char *command = string_printf("exec env %s \"$LANESCOPE\" demo", environment);
    struct session session = start(command);
    free(command);
    wait_for(&session, "Hottest functions");
    return session;
}

TEST(keys_and_mouse_work_and_quitting_restores_the_terminal)
{
    struct session session = start_demo("");
    assert_contains(session.output.data, MOUSE_ON);
    assert_contains(session.output.data, "▇");
    assert_contains(session.output.data, "38;5;");
    assert_false(is_cooked(&session));
    /* Ctrl-L repaints, so that text comes whole and not as a difference from the last frame. */
    type(&session, "\033[<35;70;4M\f");
    wait_for(&session, "Hang  3.");
    type(&session, ")\r\f");
    wait_for(&session, "range: ");
    /* Keys that terminfo does not list must not fall apart into Esc, [ and q. */
    type(&session, "\033[1;99q\f");
    wait_for(&session, "range: ");
    type(&session, "y");
    wait_for(&session, "\033]52;c;");
    type(&session, "q");
    wait_for(&session, MOUSE_OFF);
    wait_for(&session, ALTERNATE_SCREEN_OFF);
    assert_int_equal(finish(&session), 0);
}

TEST(an_idle_screen_sends_nothing)
{
    struct session session = start_demo("");
    wait_for(&session, "help");
    while (read_more(&session, 100))
        continue;
    assert_false(read_more(&session, 300));
    type(&session, "q");
    assert_int_equal(finish(&session), 0);
}

TEST(it_survives_any_size)
{
    struct session session = start_demo("");
    set_size(&session, 30, 5);
    wait_for(&session, "Too small");
    set_size(&session, 1, 1);
    type(&session, "wj]");
    set_size(&session, 150, 40);
    wait_for(&session, "Allocations");
    type(&session, "q");
    assert_int_equal(finish(&session), 0);
}

TEST(signals_end_it_honestly_with_the_terminal_restored)
{
    struct session session = start_demo("");
    kill(session.child, SIGTERM);
    wait_for(&session, MOUSE_OFF);
    assert_died_of(finish(&session), SIGTERM);

    session = start_demo("");
    type(&session, "\3");
    wait_for(&session, ALTERNATE_SCREEN_OFF);
    assert_died_of(finish(&session), SIGINT);
}

TEST(a_hang_up_ends_it_even_when_ignored)
{
    struct session session = start("trap '' HUP; exec \"$LANESCOPE\" demo");
    wait_for(&session, "Hottest functions");
    close(session.master);
    session.master = -1;
    assert_true(WIFEXITED(finish(&session)));
}

TEST(ctrl_z_gives_the_terminal_back_until_fg)
{
    struct session session = start("set -m; \"$LANESCOPE\" demo; echo stopped; read line; fg");
    wait_for(&session, "Hottest functions");
    type(&session, "\032");
    wait_for(&session, "stopped");
    assert_contains(session.output.data, MOUSE_OFF);
    assert_true(is_cooked(&session));
    type(&session, "\n");
    wait_for(&session, MOUSE_ON);
    wait_for(&session, "Hottest functions");
    type(&session, "q");
    assert_int_equal(finish(&session), 0);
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
        struct session session = start_demo(cases[i].environment);
        wait_for(&session, cases[i].wanted);
        assert_lacks(session.output.data, cases[i].unwanted);
        type(&session, "q");
        assert_int_equal(finish(&session), 0);
    }
}

TEST(a_trace_can_come_on_stdin_while_keys_come_from_the_terminal)
{
    struct bundle_fixture fixture = {"piped.trace", XCODE_16, 1};
    fixture_store(&fixture, "moments", "time:StartTime/T", NUMBERS(5));
    fixture_end_run(&fixture);
    zip_folder("piped.trace", "piped.zip");
    struct session session = start("cat piped.zip | \"$LANESCOPE\" -");
    wait_for(&session, "moments");
    type(&session, "q");
    assert_int_equal(finish(&session), 0);
}

TEST(a_failed_or_cancelled_load_leaves_terminal_and_disk_alone)
{
    struct session session = start("exec \"$LANESCOPE\" missing.trace");
    wait_for(&session, "missing.trace: No such file");
    assert_lacks(session.output.data, "\033");
    assert_int_equal(WEXITSTATUS(finish(&session)), 1);

    session = start("exec \"$LANESCOPE\" demo | cat");
    wait_for(&session, "needs a terminal");
    finish(&session);

    /* The import waits on the terminal for its input, with its draft already on disk. */
    write_file("out/other", TEXT(""));
    session = start("exec \"$LANESCOPE\" import -o out/cancelled.db -");
    for (int waited_ms = 0; count_files("out") < 2 && waited_ms < PATIENCE_MS; waited_ms += 5)
        read_more(&session, 5);
    assert_int_equal(count_files("out"), 2);
    type(&session, "\3\4");
    assert_died_of(finish(&session), SIGINT);
    assert_int_equal(count_files("out"), 1);
}

RUN_TESTS(cmocka_unit_test(keys_and_mouse_work_and_quitting_restores_the_terminal),
          cmocka_unit_test(an_idle_screen_sends_nothing), cmocka_unit_test(it_survives_any_size),
          cmocka_unit_test(signals_end_it_honestly_with_the_terminal_restored),
          cmocka_unit_test(a_hang_up_ends_it_even_when_ignored),
          cmocka_unit_test(ctrl_z_gives_the_terminal_back_until_fg),
          cmocka_unit_test(it_adapts_to_the_terminal_and_locale),
          cmocka_unit_test(a_trace_can_come_on_stdin_while_keys_come_from_the_terminal),
          cmocka_unit_test(a_failed_or_cancelled_load_leaves_terminal_and_disk_alone))
