#include "tui/commands/recorder_process.h"

#include "tui/screen/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the recorder tells the reader: once if it starts, and once as it ends. */
struct recorder_news {
    bool is_last;
    struct record_result result;
    struct error error;
};

struct recorder_process {
    pid_t pid;
    int stream, news;
};

void warn_of_losses(FILE *err, const struct record_result *result)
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
    if (error_is_set(&result->trouble_with_names))
        print_line(err, "lanescope: warning: %s", result->trouble_with_names.message);
    if (error_is_set(&result->trouble_with_log))
        print_line(err, "lanescope: warning: %s", result->trouble_with_log.message);
    if (WIFSIGNALED(status))
        print_line(err, "lanescope: the command was ended by signal %d", WTERMSIG(status));
    else if (WEXITSTATUS(status))
        print_line(err, "lanescope: the command exited with status %d", WEXITSTATUS(status));
    if (result->surviving_pid)
        print_line(err, "lanescope: the command (pid %d) was asked to end, and is still running",
                   result->surviving_pid);
}

bool run_recorder(const struct invocation *invocation, const struct record_request *request,
                  struct record_result *result, struct error *error)
{
    const struct recorder_calls *recorder = &invocation->loader->recorder;
    signals_catch_stray();
    return recorder->record(recorder->kernel, request, result, error);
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

enum exit_status record_and_read(struct invocation *invocation, struct record_request *request,
                                 stream_reader *read_stream)
{
    struct error *error = &invocation->error;
    struct recorder_process recorder;
    request->viewer_pid = getpid();
    if (!start_recorder(invocation, request, &recorder))
        return EXIT_FAILED;

    enum exit_status status = EXIT_FAILED;
    const bool is_user = invocation->loader->recorder.give_up_root(error);
    struct recorder_news news = await_news(&recorder);
    if (is_user && !news.is_last && !signals_ending())
        status = read_stream(invocation, recorder.stream, request);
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
