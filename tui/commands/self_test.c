/* The workload is recorded twice, since a launched command and a running process have their images
 * found in different ways. Each time takes a process, which gives up root to read the stream. */
#include "tui/commands/self_test.h"

#include "core/base/temp_file.h"
#include "core/store/trace.h"
#include "tui/commands/recorder_process.h"
#include "tui/screen/signals.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define LAUNCH_MS 300

/* Only a target's system calls are recorded. */
#define TARGET_PID "SELECT pid FROM intervals WHERE kind = 'syscall' AND name GLOB '*poll*' LIMIT 1"

#define WITH_WORKLOAD                                                                      \
    "WITH states AS (SELECT * FROM intervals WHERE kind = 'thread-state' AND pid = ?1),"   \
    " sleeps AS (SELECT * FROM states WHERE name = 'Blocked' AND NOT is_open"              \
    "  AND duration_ns > 8e6 AND detail GLOB '*poll*'),"                                   \
    " own AS (SELECT * FROM samples WHERE pid = ?1),"                                      \
    " spins AS (SELECT * FROM signposts WHERE pid = ?1 AND name = '" WORKLOAD_SIGNPOST "'" \
    "  AND NOT is_open),"                                                                  \
    " run AS (SELECT total(duration_ns) AS ns FROM states WHERE name IN ('Running', "      \
    "'Interrupted')) "

/* Each query gives whether it came out right, and what was seen. */
static const struct self_check {
    const char *name, *query;
} checks[] = {
    {"states", WITH_WORKLOAD "SELECT count(*) >= 5 AND (SELECT ns FROM run) > 1e8,"
                             " printf('%d sleeps, %d ms running', count(*),"
                             " (SELECT ns FROM run) / 1e6) FROM sleeps"},
    {"samples", WITH_WORKLOAD "SELECT total(weight) / (SELECT ns FROM run) BETWEEN 0.8 AND 1.2"
                              " AND count(stack_id) > 0.8 * count(*),"
                              " printf('%d ms sampled', total(weight) / 1e6) FROM own"},
    {"names", WITH_WORKLOAD "SELECT named > 0.5 * n, printf('%d of %d samples in workload_spin',"
                            " named, n) FROM (SELECT count(*) AS n, total(stack_id IN (SELECT"
                            " stack_id FROM stack_frames WHERE symbol GLOB 'workload_spin*'))"
                            " AS named FROM own)"},
    {"waits' stacks", WITH_WORKLOAD "SELECT count(stack_id) > 0.8 * count(*),"
                                    " printf('%d of %d sleeps', count(stack_id), count(*))"
                                    " FROM sleeps"},
    {"system names", WITH_WORKLOAD "SELECT named > 0.8 * n, printf('%d of %d sleeps in poll',"
                                   " named, n) FROM (SELECT count(*) AS n, total(stack_id IN"
                                   " (SELECT stack_id FROM stack_frames WHERE depth = 0 AND symbol"
                                   " GLOB '*poll*' AND image = 'libsystem_kernel.dylib')) AS named"
                                   " FROM sleeps)"},
    {"signposts",
     WITH_WORKLOAD "SELECT n >= 5 AND placed > 0.8 * n, printf('%d of %d end as a sleep begins',"
                   " placed, n) FROM (SELECT count(*) AS n, total(duration_ns >= 19e6 AND EXISTS"
                   " (SELECT 1 FROM sleeps WHERE sleeps.start_ns - spins.start_ns"
                   " - spins.duration_ns BETWEEN 0 AND 2e6)) AS placed FROM spins)"},
};

static const char *way_of(const struct record_request *request)
{
    return request->pid ? "attached" : "launched";
}

static enum exit_status run_checks(struct invocation *invocation, struct trace *trace,
                                   const struct record_request *request)
{
    struct db *db = &trace->db;
    const int64_t pid = request->pid ? request->pid : db_number(db, TARGET_PID);
    bool are_right = true;
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        sqlite3_stmt *row = DB_QUERY(db, checks[i].query, int_value(pid));
        const bool is_right = db_step(db, row) && db_int(row, 0);
        print_line(invocation->out, "%-10s%-15s%-7s%.*s", way_of(request), checks[i].name,
                   is_right ? "ok" : "WRONG", TEXT_ARGS(db_text(row, 1)));
        are_right &= is_right;
    }
    const enum exit_status status = command_finish(invocation, trace);
    return are_right ? status : EXIT_FAILED;
}

/* Not by load_trace(), which would find the program's file and name what the recorder had not. */
static enum exit_status check_stream(struct invocation *invocation, int stream,
                                     const struct record_request *request)
{
    const struct loader *loader = invocation->loader;
    struct error *error = &invocation->error;
    const struct load_request load = {.inputs = {(const char *[]){"-"}, 1}};
    const struct writer_options options = {"self-test", loader->demangle};
    struct temp_file temp = {0};
    dup2(stream, STDIN_FILENO);
    close(stream);
    struct writer *writer =
        temp_file_create(&temp, error) ? writer_new(temp.path, &options, error) : NULL;
    const bool is_read =
        writer && loader->import(&load, writer, error) && writer_finish(writer, error);
    writer_free(writer);
    close(STDIN_FILENO);
    struct trace *trace = is_read ? trace_open(temp.path, error) : NULL;
    const enum exit_status status = trace ? run_checks(invocation, trace, request) : EXIT_FAILED;
    temp_file_remove(&temp);
    return status;
}

static pid_t start_workload(struct invocation *invocation, const char *const *words)
{
    const pid_t pid = fork();
    if (pid == 0) {
        if (invocation->loader->recorder.give_up_root(&invocation->error))
            execv(words[0], (char *const *)words);
        _exit(EXIT_FAILED);
    }
    poll(NULL, 0, LAUNCH_MS);
    return pid;
}

static enum exit_status record_workload(struct invocation *invocation, const char *program,
                                        bool attaches)
{
    const char *const words[] = {program, "record", "--workload", NULL};
    struct record_request request = {.duration_ns = NS_PER_S, .should_stop = signals_ending};
    if (attaches)
        request.pid = start_workload(invocation, words);
    else
        request.command = (struct path_list){words, COUNT_OF(words) - 1};
    if (request.pid < 0) {
        error_set(&invocation->error, "cannot start the workload: %s", strerror(errno));
        return EXIT_FAILED;
    }
    const enum exit_status status = record_and_read(invocation, &request, check_stream);
    if (request.pid)
        kill(request.pid, SIGKILL);
    return status;
}

enum way_status {
    WAY_RIGHT,
    WAY_WRONG,
    WAY_BROKEN, /* it has said why */
};

static enum way_status test_one_way(struct invocation *invocation, const char *program,
                                    bool attaches)
{
    int status = 0;
    fflush(NULL);
    const pid_t pid = fork();
    if (pid == 0) {
        const bool is_right = record_workload(invocation, program, attaches) == EXIT_DONE;
        if (error_is_set(&invocation->error))
            print_line(invocation->err, "lanescope: %s", invocation->error.message);
        fflush(NULL);
        _exit(error_is_set(&invocation->error) ? WAY_BROKEN : is_right ? WAY_RIGHT : WAY_WRONG);
    }
    while (pid > 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return pid > 0 && WIFEXITED(status) ? (enum way_status)WEXITSTATUS(status) : WAY_BROKEN;
}

enum exit_status self_test(struct invocation *invocation)
{
    const struct recorder_calls *recorder = &invocation->loader->recorder;
    char *program = recorder->find_program(recorder->kernel, &invocation->error);
    if (!program)
        return EXIT_FAILED;
    enum way_status worst = test_one_way(invocation, program, false);
    if (worst != WAY_BROKEN && !signals_ending()) {
        const enum way_status attached = test_one_way(invocation, program, true);
        worst = attached == WAY_RIGHT ? worst : attached;
    }
    free(program);
    if (worst == WAY_RIGHT)
        return EXIT_DONE;
    error_set(&invocation->error, worst == WAY_WRONG ? "not everything came out right"
                                                     : "the self-test could not be finished");
    return EXIT_FAILED;
}
