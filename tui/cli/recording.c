#include "tui/cli/recording.h"

#include "tui/cli/printer.h"
#include "tui/signals.h"

#include <ctype.h>
#include <sys/wait.h>

#define DEFAULT_BUFFER_RECORDS 1000000
#define SHORTEST_SAMPLE_PERIOD_NS (50 * NS_PER_US) /* the kernel's own limit */
#define LONGEST_SAMPLE_PERIOD_NS (10 * NS_PER_S)

static const char *const kind_names[EVENT_KIND_LIMIT] = {
#define X(id, name) name,
    EVENT_KINDS(X)
#undef X
};

static bool read_kinds(const char *list, unsigned *kinds, struct error *error)
{
    *kinds = 0;
    do {
        const struct text name = {list, strcspn(list, ",")};
        unsigned kind = 0;
        while (kind < EVENT_KIND_LIMIT && !text_is(name, kind_names[kind]))
            kind++;
        if (kind == EVENT_KIND_LIMIT)
            return FAIL(
                error,
                "--events takes a list such as states,samples, and '%.*s' is no kind of event",
                TEXT_ARGS(name));
        *kinds |= 1U << kind;
        list += name.length;
    } while (*list++);
    return true;
}

/* In decimal, or in hexadecimal after 0x. */
static bool read_byte(const char **cursor, uint32_t *byte)
{
    const char *start = *cursor;
    char *end;
    const unsigned long number =
        strtoul(start, &end, text_starts_with(text_of(start), "0x") ? 16 : 10);
    *cursor = end;
    *byte = (uint32_t)number;
    return isdigit((unsigned char)*start) && number <= UINT8_MAX;
}

static bool read_class(const char *value, struct event_patterns *patterns, struct error *error)
{
    const char *cursor = value;
    uint32_t class, subclass = 0;
    bool is_sound = read_byte(&cursor, &class);
    const bool has_subclass = *cursor == '.';
    if (has_subclass) {
        cursor++;
        is_sound = is_sound && read_byte(&cursor, &subclass);
    }
    if (!is_sound || *cursor)
        return FAIL(error, "--class takes numbers up to 255, such as 43 or 0x2b.0x87, not '%s'",
                    value);
    ARRAY_PUSH(patterns, (struct event_pattern){has_subclass ? 0xFFFF0000 : 0xFF000000,
                                                class << 24 | subclass << 16});
    return true;
}

static bool read_events(const struct arguments *arguments, struct record_request *request,
                        struct error *error)
{
    const struct path_list classes = option_values(arguments, OPTION_CLASS);
    for (size_t i = 0; i < classes.count; i++)
        if (!read_class(classes.items[i], &request->other_events, error))
            return false;
    /* For disks the kernel must log every process, which --pid is there to spare it. */
    request->kinds = request->pid ? ALL_EVENTS & ~EVENTS_BIT(DISK) : ALL_EVENTS;
    const char *list = option_value(arguments, OPTION_EVENTS);
    return !list || read_kinds(list, &request->kinds, error);
}

static bool read_amounts(const struct arguments *arguments, struct record_request *request,
                         struct error *error)
{
    const char *duration = option_value(arguments, OPTION_DURATION);
    if (duration &&
        !(parse_time(text_of(duration), &request->duration_ns) && request->duration_ns > 0))
        return FAIL(error, "--duration takes a time such as 10s or 500ms, not '%s'", duration);

    const char *period = option_value(arguments, OPTION_SAMPLE_EVERY);
    if (period && !(parse_time(text_of(period), &request->sample_period_ns) &&
                    request->sample_period_ns >= SHORTEST_SAMPLE_PERIOD_NS &&
                    request->sample_period_ns <= LONGEST_SAMPLE_PERIOD_NS))
        return FAIL(error, "--sample-every takes a time from 50us to 10s, not '%s'", period);

    const char *buffer = option_value(arguments, OPTION_BUFFER);
    if (buffer && !(option_read_positive(text_of(buffer), &request->buffer_records) &&
                    request->buffer_records >= MIN_BUFFER_RECORDS &&
                    request->buffer_records <= MAX_BUFFER_RECORDS))
        return FAIL(error, "--buffer takes a number of records from %d to %d, not '%s'",
                    MIN_BUFFER_RECORDS, MAX_BUFFER_RECORDS, buffer);
    return true;
}

bool recording_read_options(const struct arguments *arguments, struct record_request *request,
                            struct error *error)
{
    *request = (struct record_request){
        .command = {arguments->command.items, arguments->command.count},
        .packages = option_values(arguments, OPTION_PACKAGE),
        .sample_period_ns = NS_PER_MS,
        .duration_ns = NO_DURATION,
        .buffer_records = DEFAULT_BUFFER_RECORDS,
        .should_stop = signals_ending,
    };
    const char *pid = option_value(arguments, OPTION_PID);
    if (pid && !option_read_positive(text_of(pid), &request->pid))
        return FAIL(error, "--pid takes the number of a process, not '%s'", pid);
    if (pid && request->command.count)
        return FAIL(error, "give --pid or a command, not both");
    return read_events(arguments, request, error) && read_amounts(arguments, request, error);
}

void recording_warn(FILE *err, const struct record_result *result)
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
