#include "tui/commands/record.h"

#include "tui/commands/browse.h"
#include "tui/screen/signals.h"
#include "tui/screen/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#define RECORDING_OPTIONS                                                                          \
    OPTION_PID, OPTION_DURATION, OPTION_EVENTS, OPTION_CLASS, OPTION_PACKAGE, OPTION_SAMPLE_EVERY, \
        OPTION_BUFFER

#define SLOWEST_SPEED 1e-6
#define FASTEST_SPEED 1e9

/* What the recorder of `live` tells the viewer: once if it starts, and once as it ends. */
struct recorder_news {
    bool is_last;
    struct record_result result;
    struct error error;
};

struct recorder_process {
    pid_t pid;
    int stream, news;
};

static bool read_request(struct invocation *invocation, struct record_request *request)
{
    const struct arguments *arguments = &invocation->arguments;
    struct error *error = &invocation->error;
    *request = (struct record_request){
        .command = {arguments->command.items, arguments->command.count},
        .options = invocation->request.options,
        .duration_ns = NO_DURATION,
        .should_stop = signals_ending,
    };
    const char *pid = option_value(arguments, OPTION_PID);
    if (pid && !text_to_positive(text_of(pid), &request->pid))
        return FAIL(error, "--pid takes the number of a process, not '%s'", pid);
    if (pid && request->command.count)
        return FAIL(error, "give --pid or a command, not both");
    const char *duration = option_value(arguments, OPTION_DURATION);
    return !duration ||
           (parse_time(text_of(duration), &request->duration_ns) && request->duration_ns > 0) ||
           FAIL(error, "--duration takes a time such as 10s or 500ms, not '%s'", duration);
}

static void warn_of_losses(FILE *err, const struct record_result *result)
{
    const int status = result->command_status;
    if (result->dropped_count)
        print_line(err,
                   "lanescope: warning: dropped %s that the reader was too slow for; try fewer "
                   "--events, a larger --buffer or ssh -C",
                   format_counted(result->dropped_count, "record").text);
    if (result->overflow_count)
        print_line(err,
                   "lanescope: warning: the kernel lost events %s; try fewer --events or a larger "
                   "--buffer",
                   format_counted(result->overflow_count, "time").text);
    if (WIFSIGNALED(status))
        print_line(err, "lanescope: the command was ended by signal %d", WTERMSIG(status));
    else if (WEXITSTATUS(status))
        print_line(err, "lanescope: the command exited with status %d", WEXITSTATUS(status));
    if (result->surviving_pid)
        print_line(err, "lanescope: the command (pid %d) was asked to end, and is still running",
                   result->surviving_pid);
}

static bool can_record(struct invocation *invocation)
{
    return invocation->loader->recorder.kernel ||
           FAIL(&invocation->error, "only macOS can record; to watch a Mac from here, run `ssh mac "
                                    "sudo lanescope record -o - | lanescope -`");
}

static bool run_recorder(const struct invocation *invocation, const struct record_request *request,
                         struct record_result *result, struct error *error)
{
    const struct recorder_calls *recorder = &invocation->loader->recorder;
    signals_catch_stray();
    return recorder->record(recorder->kernel, request, result, error);
}

static void announce_start(void *context)
{
    const struct invocation *invocation = context;
    if (isatty(fileno(invocation->err)))
        print_line(invocation->err, "Recording. Ctrl-C ends it.");
}

/* With `-o -`, stderr may well be a viewer's screen, so only what went wrong is told. */
static enum exit_status record_as_asked(struct invocation *invocation,
                                        struct record_request *request)
{
    const char *path = option_value(&invocation->arguments, OPTION_OUTPUT);
    if (!can_record(invocation))
        return EXIT_FAILED;
    if (!path)
        return USAGE_ERROR(invocation, "record needs -o OUT, or -o - for stdout");
    request->file = option_output(&invocation->arguments);
    if (request->file.path) {
        request->on_start = announce_start;
        request->context = invocation;
    }
    request->output = fileno(invocation->out);

    struct record_result result;
    const bool is_recorded = run_recorder(invocation, request, &result, &invocation->error);
    invocation->error_is_urgent = !is_recorded;
    signals_take_interrupt(); /* which is the usual way to end a recording */
    warn_of_losses(invocation->err, &result);
    if (is_recorded && request->file.path)
        print_line(invocation->err, "Wrote %s: %s in %s", path,
                   format_counted(result.record_count, "record").text,
                   format_duration(result.duration_ns).text);
    return is_recorded ? EXIT_DONE : EXIT_FAILED;
}

static void send_news(int descriptor, const struct recorder_news *news)
{
    while (write(descriptor, news, sizeof *news) < 0 && errno == EINTR)
        continue;
}

static void send_start(void *context)
{
    send_news(*(const int *)context, &(struct recorder_news){0});
}

/* In a session of its own, it is deaf to the keys that stop or interrupt the viewer. It ends when
 * the stream is closed, which takes no rights and happens however the viewer ends. */
static _Noreturn void be_recorder(const struct invocation *invocation,
                                  struct record_request request, int stream, int news)
{
    struct recorder_news last = {.is_last = true};
    setsid();
    request.output = stream;
    request.on_start = send_start;
    request.context = &news;
    run_recorder(invocation, &request, &last.result, &last.error);
    close(stream);
    send_news(news, &last);
    _exit(EXIT_DONE);
}

static bool make_pipe(int ends[2])
{
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

static bool start_recorder(struct invocation *invocation, const struct record_request *request,
                           struct recorder_process *recorder)
{
    int stream[2] = {-1, -1}, news[2] = {-1, -1};
    const pid_t pid = make_pipe(stream) && make_pipe(news) ? fork() : -1;
    if (pid < 0)
        error_set(&invocation->error, "cannot start the recorder: %s", strerror(errno));
    if (pid <= 0) {
        close(stream[0]);
        close(news[0]);
    }
    if (pid == 0)
        be_recorder(invocation, *request, stream[1], news[1]);
    close(stream[1]);
    close(news[1]);
    *recorder = (struct recorder_process){pid, stream[0], news[0]};
    return pid > 0;
}

static struct recorder_news await_news(const struct recorder_process *recorder)
{
    struct recorder_news news;
    for (size_t done = 0; done < sizeof news;) {
        const ssize_t count = read(recorder->news, (char *)&news + done, sizeof news - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return (struct recorder_news){
                .is_last = true,
                .error = {
                    "the recorder died, so tracing may still be on; run `sudo ktrace reset`"}};
    }
    return news;
}

static struct label title_of(const struct record_request *request)
{
    if (request->command.count)
        return label_printf("%.*s", TEXT_ARGS(text_basename(text_of(request->command.items[0]))));
    return request->pid ? label_printf("pid %d", request->pid) : label_printf("all processes");
}

static enum exit_status watch_as_asked(struct invocation *invocation,
                                       struct record_request *request)
{
    struct error *error = &invocation->error;
    struct recorder_process recorder;
    request->viewer_pid = getpid();
    if (!can_record(invocation) || !terminal_is_there(error) ||
        !start_recorder(invocation, request, &recorder))
        return EXIT_FAILED;

    enum exit_status status = EXIT_FAILED;
    const bool is_user = invocation->loader->recorder.give_up_root(error);
    struct recorder_news news = await_news(&recorder);
    if (is_user && !news.is_last && !signals_ending())
        status = browse_descriptor(invocation, recorder.stream, title_of(request).text);
    else
        close(recorder.stream);

    if (!news.is_last)
        news = await_news(&recorder);
    close(recorder.news);
    while (waitpid(recorder.pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    warn_of_losses(invocation->err, &news.result);
    if (!error_is_set(&news.error))
        return status;
    *error = news.error; /* which is the cause of whatever the viewer met */
    invocation->error_is_urgent = true;
    return EXIT_FAILED;
}

static enum exit_status record(struct invocation *invocation)
{
    struct record_request request;
    return read_request(invocation, &request) ? record_as_asked(invocation, &request) : EXIT_USAGE;
}

static enum exit_status live(struct invocation *invocation)
{
    struct record_request request;
    return read_request(invocation, &request) ? watch_as_asked(invocation, &request) : EXIT_USAGE;
}

static enum exit_status replay(struct invocation *invocation)
{
    struct replay_request request = {
        .path = invocation->operands.items[0],
        .speed = 1,
        .options = invocation->request.options,
        .should_stop = signals_ending,
    };
    const char *speed = option_value(&invocation->arguments, OPTION_SPEED);
    char *end = NULL;
    if (speed)
        request.speed = strtod(speed, &end);
    if (speed && (*end || !(request.speed >= SLOWEST_SPEED && request.speed <= FASTEST_SPEED)))
        return USAGE_ERROR(invocation, "--speed takes a factor such as 0.1 or 20, not '%s'", speed);
    if (isatty(fileno(invocation->out)))
        return USAGE_ERROR(invocation, "replay writes a capture, which is not for a terminal; try "
                                       "`lanescope replay FILE | lanescope -`");
    return invocation->loader->recorder.replay(&request, invocation->out, &invocation->error)
               ? EXIT_DONE
               : EXIT_FAILED;
}

const struct command record_command = {
    .name = "record",
    .synopsis = "-o OUT|- [--pid N | -- COMMAND...]",
    .summary = "capture kdebug events (macOS, as root)",
    .options = OPTION_LIST(RECORDING_OPTIONS, OUTPUT_OPTIONS),
    .takes_no_files = true,
    .run = record,
};

const struct command live_command = {
    .name = "live",
    .synopsis = "[--pid N | -- COMMAND...]",
    .summary = "capture kdebug events and browse them as they come (macOS, as root)",
    .options = OPTION_LIST(RECORDING_OPTIONS, SCREEN_OPTIONS, OPTION_SYMBOLS, OPTION_CODES,
                           OPTION_MAX_DISK),
    .takes_no_files = true,
    .run = live,
};

const struct command replay_command = {
    .name = "replay",
    .synopsis = "[--speed FACTOR] FILE",
    .summary = "write a kdebug capture to stdout at its recorded pace",
    .options = OPTION_LIST(OPTION_SPEED, OPTION_TIMEBASE),
    .operands_before_files = 1,
    .takes_no_files = true,
    .run = replay,
};
