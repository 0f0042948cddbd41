#include "tests/support/pty.h"

#include "core/base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define READ_BYTES 65536
#define STEP_MS 5

static int64_t patience_deadline_ns(void)
{
    return monotonic_ns() + PTY_PATIENCE_MS * NS_PER_MS;
}

static void close_once(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static int closing_on_exec(int descriptor)
{
    assert_int_equal(fcntl(descriptor, F_SETFD, FD_CLOEXEC), 0);
    return descriptor;
}

static void become(const char *command, int terminal, int input)
{
    setsid();
    ioctl(terminal, TIOCSCTTY, 0);
    dup2(input, STDIN_FILENO);
    dup2(terminal, STDOUT_FILENO);
    dup2(terminal, STDERR_FILENO);
    /* A test runner may have left these ignored, and perf leaves SIGWINCH blocked. */
    static const int signals[] = {SIGINT, SIGQUIT, SIGHUP, SIGTSTP, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        signal(signals[i], SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setenv("TERM", "xterm-256color", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    unsetenv("LINES");
    unsetenv("COLUMNS");
    unsetenv("TMUX");
    execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    _exit(127);
}

struct pty pty_start(struct pty_options options)
{
    assert_non_null(getenv("LANESCOPE"));
    struct pty pty = {.master = closing_on_exec(posix_openpt(O_RDWR | O_NOCTTY)), .feed = -1};
    assert_true(grantpt(pty.master) == 0 && unlockpt(pty.master) == 0);
    pty.slave = closing_on_exec(open(ptsname(pty.master), O_RDWR | O_NOCTTY));
    pty_resize(&pty, options.columns ? options.columns : 100, options.rows ? options.rows : 30);

    int ends[2] = {-1, -1};
    if (options.pipes_stdin) {
        assert_int_equal(pipe(ends), 0);
        closing_on_exec(ends[0]);
        pty.feed = closing_on_exec(ends[1]);
        fcntl(pty.feed, F_SETFL, O_NONBLOCK);
        signal(SIGPIPE, SIG_IGN);
    }
    pty.child = fork();
    if (pty.child == 0)
        become(options.command, pty.slave, options.pipes_stdin ? ends[0] : pty.slave);
    assert_true(pty.child > 0);
    close_once(&ends[0]);
    return pty;
}

void pty_type(struct pty *pty, const char *keys)
{
    buffer_truncate(&pty->output, 0);
    assert_int_equal(write(pty->master, keys, strlen(keys)), strlen(keys));
}

void pty_resize(struct pty *pty, int columns, int rows)
{
    const struct winsize size = {.ws_row = (unsigned short)rows, .ws_col = (unsigned short)columns};
    emulator_resize(&pty->emulator, columns, rows);
    assert_int_equal(ioctl(pty->master, TIOCSWINSZ, &size), 0);
}

void pty_hang_up(struct pty *pty)
{
    close_once(&pty->master);
}

void pty_feed(struct pty *pty, struct text bytes)
{
    int64_t deadline_ns = patience_deadline_ns();
    while (bytes.length) {
        const ssize_t count = write(pty->feed, bytes.data, bytes.length);
        if (count > 0) {
            bytes = text_skip(bytes, (size_t)count);
            deadline_ns = patience_deadline_ns();
        } else if (errno != EAGAIN || monotonic_ns() > deadline_ns) {
            fail_msg("stdin is not read, with this on the screen:\n%s", pty_screen(pty));
        } else {
            poll((struct pollfd[]){{pty->feed, POLLOUT, 0}, {pty->master, POLLIN, 0}}, 2, STEP_MS);
        }
        pty_read(pty, 0);
    }
}

void pty_end_feed(struct pty *pty)
{
    close_once(&pty->feed);
}

bool pty_read(struct pty *pty, int timeout_ms)
{
    if (poll(&(struct pollfd){pty->master, POLLIN, 0}, 1, timeout_ms) <= 0)
        return false;
    char *bytes = buffer_reserve(&pty->output, READ_BYTES);
    const ssize_t count = read(pty->master, bytes, READ_BYTES);
    if (count <= 0)
        return false;
    emulator_feed(&pty->emulator, (struct text){bytes, (size_t)count});
    buffer_advance(&pty->output, (size_t)count);
    return true;
}

void pty_settle(struct pty *pty, int quiet_ms)
{
    const int64_t deadline_ns = patience_deadline_ns();
    while (pty_read(pty, quiet_ms))
        assert_true(monotonic_ns() < deadline_ns);
}

const char *pty_screen(struct pty *pty)
{
    emulator_read(&pty->emulator, &pty->screen);
    return buffer_string(&pty->screen);
}

void pty_await_at(struct pty *pty, const char *text, enum awaited awaited, const char *file,
                  int line)
{
    const bool is_wanted = awaited != AWAIT_GONE;
    for (const int64_t deadline_ns = patience_deadline_ns();; pty_read(pty, STEP_MS)) {
        const char *seen = awaited == AWAIT_BYTES ? buffer_string(&pty->output) : pty_screen(pty);
        if ((strstr(seen, text) != NULL) == is_wanted)
            return;
        if (monotonic_ns() > deadline_ns) {
            kill(-pty->child, SIGKILL);
            check_contains(seen, text, is_wanted, file, line);
        }
    }
}

bool pty_is_cooked(const struct pty *pty)
{
    struct termios modes;
    return tcgetattr(pty->slave, &modes) == 0 && modes.c_lflag & ICANON && modes.c_lflag & ECHO;
}

int pty_finish(struct pty *pty)
{
    int status = 0;
    const int64_t deadline_ns = patience_deadline_ns();
    while (waitpid(pty->child, &status, WNOHANG) == 0) {
        if (monotonic_ns() > deadline_ns)
            kill(-pty->child, SIGKILL);
        pty_read(pty, STEP_MS);
    }
    const bool is_restored = pty->master < 0 || pty_is_cooked(pty);
    close_once(&pty->master);
    close_once(&pty->slave);
    close_once(&pty->feed);
    buffer_clear(&pty->output);
    buffer_clear(&pty->screen);
    emulator_clear(&pty->emulator);
    assert_true(is_restored);
    return status;
}
