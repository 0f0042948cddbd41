/* The lines are those that import/oslog/ reads. Before them, `log` says "Filtering the log data
 * using ...", once it is listening. */
#include "import/record/log_reader.h"

#include "core/base/units.h"
#include "import/common/json/values.h"
#include "import/record/companion.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define READ_BYTES 65536
#define MAX_LINE_BYTES (16 << 20)
#define EXIT_NOT_RUN 127

struct log_reader {
    const struct log_options *options;
    struct json_parser parser;
    struct buffer unread, fields, replies;
    char last_words[200]; /* that were no event */
    bool has_spoken, has_bad_line;
    uint64_t last_tick;
};

static void add_clause(struct buffer *predicate, const char *type, int pid)
{
    buffer_printf(predicate, "%s(eventType == \"%s\"", predicate->length ? " OR " : "", type);
    if (pid)
        buffer_printf(predicate, " AND processIdentifier == %d", pid);
    buffer_add_char(predicate, ')');
}

static _Noreturn void run_log(const struct log_options *options, int output)
{
    struct buffer predicate = {0};
    if (options->wants_signposts)
        add_clause(&predicate, "signpostEvent", options->pid_of_signposts);
    if (options->wants_lines)
        add_clause(&predicate, "logEvent", options->pid_of_lines);
    signal(SIGINT, SIG_DFL); /* which a shell has its background jobs ignore */
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    close(output);
    execl(options->program, "log", "stream", "--signpost", "--style", "ndjson", "--predicate",
          predicate.data, (char *)NULL);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", options->program, strerror(errno));
    _exit(EXIT_NOT_RUN);
}

static void add_trouble(struct log_reader *reader, const struct error *trouble)
{
    companion_add_message(
        &reader->replies,
        &(struct recorder_message){EVENT_TROUBLE, {TROUBLE_WITH_LOG}, text_of(trouble->message)});
}

static void add_loss(struct log_reader *reader)
{
    companion_add_message(&reader->replies,
                          &(struct recorder_message){EVENT_LOG, {reader->last_tick}, TEXT("loss")});
}

/* Nobody knows what it would have ended. */
static void reject_line(struct log_reader *reader)
{
    if (!reader->has_bad_line)
        add_trouble(reader, &(struct error){"`log stream` wrote events that could not be read"});
    reader->has_bad_line = true;
    add_loss(reader);
}

static void add_field(struct buffer *fields, struct text text)
{
    if (text.data)
        buffer_add(fields, (struct text){text.data, strnlen(text.data, text.length)});
    buffer_add_char(fields, '\0');
}

static void read_event(struct log_reader *reader, struct json event)
{
    const struct text type = json_member_text(event, "eventType");
    const bool is_line = text_is(type, "logEvent");
    const struct text part = is_line ? TEXT("line") : json_member_text(event, "signpostType");
    const int64_t tick = json_int_or(json_member(event, "machTimestamp"), -1);
    const int64_t pid = json_int_or(json_member(event, "processID"), -1);
    if (text_is(type, "lossEvent"))
        add_loss(reader);
    if (is_line ? !reader->options->wants_lines : !text_is(type, "signpostEvent"))
        return;
    if (tick < 0 || pid < 0 ||
        !(is_line || text_is(part, "begin") || text_is(part, "end") || text_is(part, "event"))) {
        reject_line(reader);
        return;
    }
    struct buffer *fields = &reader->fields;
    buffer_truncate(fields, 0);
    add_field(fields, part);
    add_field(fields, json_member_text(event, "signpostScope"));
    add_field(fields, json_word(json_member(event, "signpostID")));
    add_field(fields, json_member_text(event, is_line ? "messageType" : "signpostName"));
    add_field(fields, json_member_text(event, "subsystem"));
    add_field(fields, json_member_text(event, "category"));
    buffer_add(fields, json_member_text(event, "eventMessage"));
    reader->last_tick = (uint64_t)tick;
    const uint64_t tid = (uint64_t)json_int_or(json_member(event, "threadID"), 0);
    companion_add_message(&reader->replies,
                          &(struct recorder_message){EVENT_LOG,
                                                     {reader->last_tick, (uint64_t)pid, tid},
                                                     buffer_text(fields)});
}

static void read_line(struct log_reader *reader, struct text line)
{
    struct json event;
    if (!reader->has_spoken)
        companion_add_message(&reader->replies, &(struct recorder_message){EVENT_HEARTBEAT});
    reader->has_spoken = true;
    if (!line.length || text_starts_with(line, "Filtering the log data"))
        return;
    if (line.data[0] == '{' && json_parse(&reader->parser, line, &event))
        read_event(reader, event);
    else if (line.data[0] == '{')
        reject_line(reader);
    else if (text_contains(line, TEXT("dropped")))
        add_loss(reader);
    else
        snprintf(reader->last_words, sizeof reader->last_words, "%.*s", TEXT_ARGS(line));
}

/* False at the end. */
static bool read_lines(struct log_reader *reader, int input)
{
    struct buffer *unread = &reader->unread;
    const ssize_t count = read(input, buffer_reserve(unread, READ_BYTES), READ_BYTES);
    if (count < 0)
        return errno == EINTR;
    buffer_advance(unread, (size_t)count);
    if (!count || unread->length > MAX_LINE_BYTES)
        buffer_add_char(unread, '\n');
    struct text rest = buffer_text(unread);
    for (const char *end; (end = memchr(rest.data, '\n', rest.length));) {
        const struct text line = {rest.data, (size_t)(end - rest.data)};
        read_line(reader, text_trim(line));
        rest = text_skip(rest, line.length + 1);
    }
    buffer_drop_front(unread, unread->length - rest.length);
    return count > 0;
}

static void explain_end(struct log_reader *reader, pid_t log)
{
    int status = 0;
    struct error trouble = {0};
    while (waitpid(log, &status, 0) < 0 && errno == EINTR)
        continue;
    error_set(&trouble, "`log stream` ended early (%s), so os_signposts are missing from then on",
              *reader->last_words   ? reader->last_words
              : WIFSIGNALED(status) ? label_printf("signal %d", WTERMSIG(status)).text
                                    : label_printf("status %d", WEXITSTATUS(status)).text);
    add_trouble(reader, &trouble);
}

void log_reader_serve(int socket, const void *options)
{
    struct log_reader reader = {options};
    int ends[2];
    const pid_t log = pipe(ends) == 0 ? fork() : -1;
    if (log < 0)
        return;
    if (log == 0) {
        close(ends[0]);
        run_log(options, ends[1]);
    }
    close(ends[1]);
    struct pollfd waits[] = {{ends[0], POLLIN, 0}, {socket, POLLIN, 0}};
    bool is_ending = false;
    for (bool goes_on = true; goes_on && companion_reply(socket, &reader.replies);) {
        if (poll(waits, is_ending ? 1 : 2, -1) <= 0)
            continue;
        if (waits[0].revents)
            goes_on = read_lines(&reader, ends[0]);
        if (goes_on && !is_ending && waits[1].revents) {
            is_ending = true;
            kill(log, SIGINT);
        }
    }
    kill(log, SIGKILL);
    if (!is_ending)
        explain_end(&reader, log);
    companion_reply(socket, &reader.replies);
}
