/* The child writes records to a pipe: a header, and as many bytes as that says. Its memory may have
 * been overwritten, so the parent trusts them no more than it does the file. */
#include "import/symbols/dwarf/child.h"

#include "core/base/arith.h"
#include "core/base/bytes.h"
#include "core/base/thread.h"
#include "core/write/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the child may use: so much for any file, and more for each megabyte of DWARF. The
 * benchmark's file takes less than a tenth of either. */
#define BASE_CPU_MS 5000
#define CPU_MS_PER_MB 500
#define BASE_MEMORY_MB 512
#define MEMORY_MB_PER_MB 16
#define MAX_SPARE_MEMORY_MB 4096 /* beyond the DWARF itself */

#define TICK_MS 50
#define READ_BYTES 65536

#ifdef __APPLE__
#define RSS_UNITS_PER_MB (1 << 20)
#else
#define RSS_UNITS_PER_MB (1 << 10)
#endif

enum answer_kind {
    ANSWER_TEXT,  /* the next one in number */
    ANSWER_CHAIN, /* its calls */
    ANSWER_END,   /* the error, if there was one */
};

struct answer_header {
    uint32_t kind, index, size_bytes;
};

enum child_status {
    CHILD_TOO_SLOW = 100,
    CHILD_TOO_LARGE,
};

/* ---- The child ---- */

static volatile sig_atomic_t ticks_left, most_memory_mb;

struct child_writer {
    FILE *out;
    size_t text_count; /* that have been sent */
};

static int64_t peak_memory_mb(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage); /* NOLINT(bugprone-signal-handler): a plain system call */
    return usage.ru_maxrss / RSS_UNITS_PER_MB;
}

/* setrlimit() would not do: macOS ignores the limits on memory, and sanitizers pass them at once.
 */
static void check_budget(int number)
{
    (void)number;
    if (--ticks_left < 0)
        _exit(CHILD_TOO_SLOW);
    if (peak_memory_mb() > most_memory_mb)
        _exit(CHILD_TOO_LARGE);
}

static void set_budget(void *context, uint64_t size_bytes)
{
    (void)context;
    const int64_t size_mb = (int64_t)MIN(size_bytes >> 20, 1 << 20);
    ticks_left = (sig_atomic_t)((BASE_CPU_MS + size_mb * CPU_MS_PER_MB) / TICK_MS);
    most_memory_mb =
        (sig_atomic_t)(peak_memory_mb() + size_mb +
                       MIN(BASE_MEMORY_MB + size_mb * MEMORY_MB_PER_MB, MAX_SPARE_MEMORY_MB));
}

/* The parent's handlers would restore its terminal, and what the library prints would spoil that.
 */
static void cut_ties(void)
{
    static const int crashes[] = CRASH_SIGNALS;
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        signal(crashes[i], SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    alloc_on_failure(NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    const int nothing = open("/dev/null", O_WRONLY);
    dup2(nothing, STDOUT_FILENO);
    dup2(nothing, STDERR_FILENO);
}

static void start_clock(void)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGPROF);
    sigaddset(&wanted, SIGPIPE);
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = check_budget, .sa_flags = SA_RESTART},
              NULL);
    sigprocmask(SIG_UNBLOCK, &wanted, NULL);
    const struct timeval tick = {.tv_usec = TICK_MS * INT32_C(1000)};
    setitimer(ITIMER_PROF, &(struct itimerval){tick, tick}, NULL);
}

static void send_answer(FILE *out, enum answer_kind kind, size_t index, struct text bytes)
{
    const struct answer_header header = {kind, (uint32_t)index, (uint32_t)bytes.length};
    fwrite(&header, sizeof header, 1, out);
    fwrite(bytes.data, 1, bytes.length, out);
}

static void send_chain(void *context, const struct debug_chain *chain)
{
    struct child_writer *writer = context;
    while (writer->text_count < chain->texts->ends.count)
        send_answer(writer->out, ANSWER_TEXT, 0,
                    interner_key(chain->texts, (uint32_t)++writer->text_count));
    send_answer(writer->out, ANSWER_CHAIN, chain->index,
                (struct text){(const char *)chain->calls, chain->count * sizeof *chain->calls});
}

static _Noreturn void answer_as_child(struct debug_lookup lookup, int descriptor)
{
    struct child_writer writer = {fdopen(fcntl(descriptor, F_DUPFD, STDERR_FILENO + 1), "w")};
    if (!writer.out)
        _exit(EXIT_FAILURE);
    cut_ties();
    uint64_t stored_bytes = 0;
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        stored_bytes += lookup.object->dwarf[i].extent.size_bytes;
    set_budget(NULL, stored_bytes);
    start_clock();

    struct error error = {0};
    lookup.add_chain = send_chain;
    lookup.see_size = set_budget;
    lookup.context = &writer;
    debug_look_up(&lookup, &error);
    send_answer(writer.out, ANSWER_END, 0, text_of(error.message));
    _exit(fflush(writer.out) != 0);
}

/* ---- The parent ---- */

struct child_reader {
    const struct debug_lookup *lookup;
    struct buffer unread;
    struct interner texts;
    size_t chain_count;
    bool has_ended, is_garbled;
    struct error *error;
};

static bool take_chain(struct child_reader *reader, size_t index, struct text bytes)
{
    struct debug_call calls[MAX_INLINE_DEPTH + 1];
    const size_t count = bytes.length / sizeof *calls;
    if (!count || count > COUNT_OF(calls) || index >= reader->lookup->count ||
        reader->chain_count++ == reader->lookup->count)
        return false;
    memcpy(calls, bytes.data, count * sizeof *calls);
    for (size_t i = 0; i < count; i++)
        if (MAX(MAX(calls[i].raw_name, calls[i].scoped_name), calls[i].file) >
            reader->texts.ends.count)
            return false;
    reader->lookup->add_chain(reader->lookup->context,
                              &(struct debug_chain){index, calls, count, &reader->texts});
    return true;
}

static bool take_answer(struct child_reader *reader, struct answer_header header, struct text bytes)
{
    bool is_new = false;
    switch (header.kind) {
    case ANSWER_TEXT:
        interner_add(&reader->texts, bytes, &is_new);
        return is_new;
    case ANSWER_CHAIN:
        return take_chain(reader, header.index, bytes);
    case ANSWER_END:
        error_set(reader->error, "%.*s", TEXT_ARGS(bytes));
        return reader->has_ended = true;
    default:
        return false;
    }
}

static void take_answers(struct child_reader *reader)
{
    struct text rest = buffer_text(&reader->unread);
    for (struct answer_header header; rest.length >= sizeof header && !reader->is_garbled;) {
        memcpy(&header, rest.data, sizeof header);
        struct bytes in = bytes_at(rest, sizeof header);
        const struct text bytes = bytes_take(&in, header.size_bytes);
        reader->is_garbled = header.size_bytes > MAX_TEXT_BYTES;
        if (in.failed)
            break;
        reader->is_garbled |= !take_answer(reader, header, bytes);
        rest = text_skip(rest, sizeof header + bytes.length);
    }
    buffer_drop_front(&reader->unread, reader->unread.length - rest.length);
}

static void listen_to_child(struct child_reader *reader, int descriptor,
                            const struct progress *progress)
{
    while (!reader->has_ended && !reader->is_garbled) {
        const double fraction = (double)reader->chain_count / (double)MAX(reader->lookup->count, 1);
        if (!progress_report(progress, "Reading DWARF", fraction)) {
            error_set(reader->error, "cancelled");
            return;
        }
        if (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, TICK_MS) <= 0)
            continue;
        const ssize_t count =
            read(descriptor, buffer_reserve(&reader->unread, READ_BYTES), READ_BYTES);
        if (count == 0 || (count < 0 && errno != EINTR))
            return;
        buffer_advance(&reader->unread, (size_t)MAX(count, 0));
        take_answers(reader);
    }
}

static void explain_death(int status, struct error *error)
{
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    error_set(error, "it is damaged (%s)",
              code == CHILD_TOO_SLOW    ? "reading it took too long"
              : code == CHILD_TOO_LARGE ? "reading it took too much memory"
                                        : "its reader crashed");
}

bool debug_look_up_in_child(const struct debug_lookup *lookup, const struct progress *progress,
                            struct error *error)
{
    int ends[2];
    if (pipe(ends) != 0)
        return FAIL(error, "no pipe can be made to read it: %s", strerror(errno));
    sigset_t previous;
    thread_block_signals(&previous); /* the child leaves them to the parent, which then ends it */
    const pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        answer_as_child(*lookup, ends[1]);
    }
    if (child < 0)
        error_set(error, "no process can be started to read it: %s", strerror(errno));
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    close(ends[1]);

    struct child_reader reader = {lookup, .error = error};
    if (child > 0) {
        int status = 0;
        listen_to_child(&reader, ends[0], progress);
        kill(child, SIGKILL);
        while (waitpid(child, &status, 0) < 0 && errno == EINTR)
            continue;
        if (!reader.has_ended)
            explain_death(status, error);
    }
    close(ends[0]);
    buffer_clear(&reader.unread);
    interner_clear(&reader.texts);
    return !error_is_set(error);
}
