#include "tui/commands/record.h"

#include "tui/commands/browse.h"
#include "tui/commands/recorder_process.h"
#include "tui/commands/self_test.h"
#include "tui/screen/signals.h"
#include "tui/screen/terminal.h"

#include <unistd.h>

#define RECORDING_OPTIONS                                                                          \
    OPTION_PID, OPTION_DURATION, OPTION_EVENTS, OPTION_CLASS, OPTION_PACKAGE, OPTION_SAMPLE_EVERY, \
        OPTION_BUFFER, OPTION_LOGS, OPTION_ALL_SIGNPOSTS

#define SLOWEST_SPEED 1e-6
#define FASTEST_SPEED 1e9

static bool read_request(struct invocation *invocation, struct record_request *request)
{
    const struct arguments *arguments = &invocation->arguments;
    struct error *error = &invocation->error;
    *request = (struct record_request){
        .command = {arguments->command.items, arguments->command.count},
        .options = invocation->request.options,
        .wants_logs = option_is_given(arguments, OPTION_LOGS),
        .wants_all_signposts = option_is_given(arguments, OPTION_ALL_SIGNPOSTS),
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

static bool can_record(struct invocation *invocation)
{
    return invocation->loader->recorder.kernel ||
           FAIL(&invocation->error, "only macOS can record; to watch a Mac from here, run `ssh mac "
                                    "sudo lanescope record -o - | lanescope -`");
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

static struct label title_of(const struct record_request *request)
{
    if (request->command.count)
        return label_printf("%.*s", TEXT_ARGS(text_basename(text_of(request->command.items[0]))));
    return request->pid ? label_printf("pid %d", request->pid) : label_printf("all processes");
}

static enum exit_status watch(struct invocation *invocation, int stream,
                              const struct record_request *request)
{
    return browse_descriptor(invocation, stream, title_of(request).text);
}

static bool has_other_option(const struct arguments *arguments, enum option only)
{
    for (enum option option = 0; option < OPTION_LIMIT; option++)
        if (option != only && option_is_given(arguments, option))
            return true;
    return arguments->command.count;
}

static enum exit_status test_as_asked(struct invocation *invocation, enum option option)
{
    const struct recorder_calls *recorder = &invocation->loader->recorder;
    if (has_other_option(&invocation->arguments, option))
        return USAGE_ERROR(invocation, "--%s takes no other option and no command",
                           option_specs[option].name);
    if (!can_record(invocation))
        return EXIT_FAILED;
    if (option == OPTION_SELF_TEST)
        return self_test(invocation);
    if (!recorder->give_up_root(&invocation->error))
        return EXIT_FAILED;
    recorder->run_workload(recorder->kernel, signals_ending);
    return EXIT_DONE;
}

static enum exit_status record(struct invocation *invocation)
{
    struct record_request request;
    if (option_is_given(&invocation->arguments, OPTION_SELF_TEST))
        return test_as_asked(invocation, OPTION_SELF_TEST);
    if (option_is_given(&invocation->arguments, OPTION_WORKLOAD))
        return test_as_asked(invocation, OPTION_WORKLOAD);
    return read_request(invocation, &request) ? record_as_asked(invocation, &request) : EXIT_USAGE;
}

static enum exit_status live(struct invocation *invocation)
{
    struct record_request request;
    if (!read_request(invocation, &request))
        return EXIT_USAGE;
    return can_record(invocation) && terminal_is_there(&invocation->error)
               ? record_and_read(invocation, &request, watch)
               : EXIT_FAILED;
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
    .options = OPTION_LIST(RECORDING_OPTIONS, OUTPUT_OPTIONS, OPTION_SELF_TEST, OPTION_WORKLOAD),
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
