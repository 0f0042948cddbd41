/* `live` on a pseudo-terminal. Given arguments, this program is lanescope on a simulated Mac. */
#include "core/load/recorder.h"
#include "import/import.h"
#include "tests/support/pty.h"
#include "tests/support/simulated_mac.h"
#include "tui/commands/dispatch.h"
#include "tui/screen/signals.h"

#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define DESCRIPTOR_LIMIT 64
#define SCREEN_OPENS "\033[?1049h"

/* The recorder is a process of its own, so it leaves word of the kernel's state in files. */
static void keep_real_time(struct simulation *mac, enum kdebug_operation operation)
{
    if (operation == KDEBUG_WAIT) {
        mac_work(mac, (int)((mac->now_tick - SIMULATED_FIRST_TICK) / SIMULATED_TICKS_PER_MS));
        poll(NULL, 0, 25);
    } else if (operation == KDEBUG_SET_UP) {
        write_file("tracing", TEXT(""));
    } else if (operation == KDEBUG_REMOVE && mac->capacity) {
        poll(NULL, 0, 100); /* as long as the real one takes */
        unlink("tracing");
    }
}

/* On macOS a pipe belongs to whoever asks, so that /dev/fd can open it after root is given up. */
static bool give_up_root_as_on_macos(struct error *error)
{
    struct stat status;
    for (int descriptor = STDERR_FILENO + 1; descriptor < DESCRIPTOR_LIMIT; descriptor++)
        if (fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode) &&
            fcntl(descriptor, F_GETFD) & FD_CLOEXEC)
            fchmod(descriptor, 0666);
    return import_loader.recorder.give_up_root(error);
}

static int be_lanescope(int argc, char **argv)
{
    struct simulation mac;
    mac_init(&mac);
    mac.before = keep_real_time;
    mac.is_unprivileged = getenv("UNPRIVILEGED") != NULL;
    mac.rival_pid = getenv("RIVAL") ? 4242 : 0;
    struct loader loader = *simulation_loader(&mac);
    loader.recorder.give_up_root = give_up_root_as_on_macos;
    setlocale(LC_CTYPE, "");
    signals_catch();
    const int status = cli_run(argc, (const char *const *)argv, &loader, stdout, stderr);
    fprintf(stderr, "left as user %d, tracing %s\n", (int)getuid(),
            access("tracing", F_OK) == 0 ? "on" : "off");
    _exit(status); /* a leak check cannot run once root is given up */
}

static void assert_refused(const char *command, const char *message)
{
    struct pty pty = PTY_START(command);
    pty_await_bytes(&pty, "tracing off");
    assert_contains(pty.output.data, message);
    assert_lacks(pty.output.data, SCREEN_OPENS);
    assert_int_equal(WEXITSTATUS(pty_finish(&pty)), 1);
}

TEST(refusals_come_before_the_screen)
{
    assert_refused("UNPRIVILEGED=1 \"$SIMULATED\" live", "run this with sudo");
    assert_refused("RIVAL=1 \"$SIMULATED\" live", "fs_usage (pid 4242)");
    assert_refused("\"$SIMULATED\" live -- ./missing", "cannot run ./missing");
    assert_refused("\"$SIMULATED\" live >/dev/null", "needs a terminal");
}

static void await_tracing(struct pty *pty, bool is_on)
{
    for (int ms = 0; ms < PTY_PATIENCE_MS && (access("tracing", F_OK) == 0) != is_on; ms += 5)
        if (!pty_read(pty, 5))
            poll(NULL, 0, 1);
    assert_int_equal(access("tracing", F_OK) == 0, is_on);
}

static void quit(struct pty *pty, const char *farewell)
{
    pty_type(pty, "qq");
    pty_await_bytes(pty, farewell);
}

TEST(the_command_cannot_reach_the_screen)
{
    struct pty pty = PTY_START("\"$SIMULATED\" live -- sh -c 'echo NOISE; echo NOISE >&2;"
                               " until [ -e shown ]; do sleep 0.01; done;"
                               " (echo NOISE >/dev/tty); exit 7'");
    pty_await(&pty, "App (");
    write_file("shown", TEXT(""));
    await_tracing(&pty, false);
    pty_await(&pty, "Stream ended");
    assert_lacks(pty.output.data, "NOISE");
    quit(&pty, "tracing off");
    assert_contains(pty.output.data, "the command exited with status 7");
    assert_int_equal(pty_finish(&pty), 0);
}

TEST(quitting_ends_the_recorder_and_waits_for_it)
{
    struct pty pty = PTY_START("\"$SIMULATED\" live");
    pty_await(&pty, "App (");
    assert_int_equal(access("tracing", F_OK), 0);
    quit(&pty, "tracing off");
    assert_int_equal(pty_finish(&pty), 0);
}

TEST(the_viewer_gives_up_root_and_can_still_end_the_recorder)
{
    if (geteuid() != 0)
        skip();
    assert_int_equal(chmod(".", 0777), 0);
    struct pty pty =
        PTY_START("TMPDIR=$PWD SUDO_UID=54321 SUDO_GID=54321 exec \"$SIMULATED\" live");
    pty_await(&pty, "App (");
    kill(pty.child, SIGTERM);
    pty_await_bytes(&pty, "left as user 54321, tracing off");
    pty_finish(&pty);
}

TEST(the_recorder_cleans_up_after_a_viewer_that_is_killed)
{
    struct pty pty = PTY_START("exec \"$SIMULATED\" live");
    await_tracing(&pty, true);
    kill(pty.child, SIGKILL);
    await_tracing(&pty, false);
    pty_hang_up(&pty);
    pty_finish(&pty);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return be_lanescope(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refusals_come_before_the_screen),
        cmocka_unit_test(the_command_cannot_reach_the_screen),
        cmocka_unit_test(quitting_ends_the_recorder_and_waits_for_it),
        cmocka_unit_test(the_viewer_gives_up_root_and_can_still_end_the_recorder),
        cmocka_unit_test(the_recorder_cleans_up_after_a_viewer_that_is_killed),
    };
    char *self = realpath(argv[0], NULL);
    setenv("SIMULATED", self ? self : argv[0], true);
    free(self);
    unsetenv("SUDO_UID");
    scratch_begin();
    return cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL) != 0;
}
