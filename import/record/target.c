#include "import/record/target.h"

#include "core/base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_NOT_RUN 127
#define DISMISSAL_MS 1000
#define DISMISSAL_STEP_MS 2

static bool exists(pid_t pid)
{
    return kill(pid, 0) == 0 || errno != ESRCH;
}

bool target_attach(struct target *target, int pid, struct error *error)
{
    target->pid = pid;
    return exists(pid) || FAIL(error, "there is no process %d", pid);
}

static bool detach(void)
{
    const int nothing = open("/dev/null", O_RDWR);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (nothing < 0 || dup2(nothing, descriptor) < 0)
            return false;
    if (nothing > STDERR_FILENO)
        close(nothing);
    return setsid() >= 0;
}

/* A gate that closes with nothing sent means that the recording is off. */
static _Noreturn void run_child(char *const *argv, const struct invoker *invoker, bool is_detached,
                                int gate)
{
    signal(SIGXFSZ, SIG_DFL); /* which lanescope ignores, and an exec would leave so */
    const bool is_ready = (!is_detached || detach()) && invoker_become(invoker);
    int code = errno;
    if (read(gate, &(char){0}, 1) != 1)
        _exit(EXIT_NOT_RUN);
    if (is_ready) {
        execvp(argv[0], argv);
        code = errno;
    }
    (void)!write(gate, &code, sizeof code);
    _exit(EXIT_NOT_RUN);
}

static bool fail_to_run(const char *program, int code, struct error *error)
{
    return FAIL(error, "cannot run %s: %s", program, strerror(code));
}

bool target_launch(struct target *target, struct path_list command, const struct invoker *invoker,
                   bool is_detached, struct error *error)
{
    int gate[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, gate) != 0)
        return fail_to_run(command.items[0], errno, error);
    fcntl(gate[1], F_SETFD, FD_CLOEXEC);
    char **argv = xcalloc(command.count + 1, sizeof *argv);
    memcpy(argv, command.items, command.count * sizeof *argv);

    const pid_t pid = fork();
    const int code = errno;
    if (pid == 0) {
        close(gate[0]);
        run_child(argv, invoker, is_detached, gate[1]);
    }
    free(argv);
    close(gate[1]);
    if (pid < 0) {
        close(gate[0]);
        return fail_to_run(command.items[0], code, error);
    }
    *target = (struct target){pid, command.items[0], is_detached, .is_held = true, .gate = gate[0]};
    return true;
}

bool target_release(struct target *target, struct error *error)
{
    if (!target->is_held)
        return true;
    /* A successful exec closes the other end, and so leaves this at 0. */
    int code = 0;
    if (write(target->gate, "", 1) != 1 || read(target->gate, &code, sizeof code) < 0)
        code = errno;
    close(target->gate);
    target->is_held = false;
    return !code || fail_to_run(target->program, code, error);
}

bool target_has_ended(struct target *target)
{
    if (target->pid && !target->has_ended)
        target->has_ended = target->program ? waitpid(target->pid, &target->status, WNOHANG) != 0
                                            : !exists(target->pid);
    return target->has_ended;
}

bool target_dismiss(struct target *target)
{
    if (!target->program)
        return true;
    if (target->is_held)
        close(target->gate);
    else if (!target_has_ended(target))
        kill(target->is_detached ? -target->pid : target->pid, SIGTERM);
    target->is_held = false;
    for (int ms = 0; ms < DISMISSAL_MS && !target_has_ended(target); ms += DISMISSAL_STEP_MS)
        poll(NULL, 0, DISMISSAL_STEP_MS);
    return target->has_ended;
}
