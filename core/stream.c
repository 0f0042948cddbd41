#include "core/stream.h"

#include "core/base/arith.h"
#include "core/base/thread.h"
#include "core/draft.h"
#include "core/write/preview.h"
#include "core/write_behind.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

/* An input that ends sooner than this opens like a file. */
#define FIRST_PREVIEW_NS (150 * NS_PER_MS)

/* From one preview to the next, and the least that the writing thread gets for rows in between. */
#define PREVIEW_PERIOD_NS (60 * NS_PER_MS)
#define PREVIEW_REST_NS (15 * NS_PER_MS)

/* After this long with no bytes, nothing is held back in the hope of more. */
#define SILENCE_NS NS_PER_S

#define METER_NS (500 * NS_PER_MS)

/* Times are on the machine's clock. */
struct meter {
    int64_t since_ns, event_count_then;
    int64_t caught_up_ns;   /* all that came before this has been read */
    int64_t shown_until_ns; /* and all before this has been shown */
};

struct stream {
    const struct loader *loader;
    struct load_request request;
    struct draft draft;
    struct edge_relay relay;
    pthread_t thread;
    int news[2]; /* a pipe */
    atomic_bool must_stop, must_cancel;

    pthread_mutex_t lock;
    /* Under the lock. */
    struct stream_status told;
    bool has_preview;
    int64_t oldest_unshown_ns, longest_wait_ns;

    /* The importing thread's own. */
    struct writer *writer;
    struct stream_status status;
    struct preview_report report;
    struct meter meter;
    bool is_shown, has_unshown_bytes;
    int64_t next_preview_ns, next_progress_ns;
    int64_t silence_ns; /* when it begins, if no more comes; or 0 */
};

bool stream_suits(const struct load_request *request)
{
    if (request->inputs.count != 1)
        return false;
    const char *path = request->inputs.items[0];
    struct stat status;
    const int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    return result == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) ||
            (request->feed.follows && S_ISREG(status.st_mode) && !load_is_database(path)));
}

static void wake(const struct stream *stream)
{
    if (write(stream->news[1], "", 1) < 0)
        return; /* the pipe is full of news already */
}

static void tell(struct stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    stream->told = stream->status;
    pthread_mutex_unlock(&stream->lock);
    wake(stream);
}

static void note_shown(void *context)
{
    struct stream *stream = context;
    const int64_t now_ns = monotonic_ns();
    pthread_mutex_lock(&stream->lock);
    stream->has_preview = true;
    stream->longest_wait_ns = MAX(stream->longest_wait_ns, now_ns - stream->oldest_unshown_ns);
    pthread_mutex_unlock(&stream->lock);
    wake(stream);
}

static void preview(struct stream *stream)
{
    const int64_t began_ns = monotonic_ns();
    pthread_mutex_lock(&stream->lock);
    stream->oldest_unshown_ns = stream->meter.shown_until_ns;
    pthread_mutex_unlock(&stream->lock);
    stream->is_shown |= writer_preview(stream->writer, &stream->report, note_shown, stream);
    stream->next_preview_ns = began_ns + MAX(PREVIEW_PERIOD_NS, 3 * (monotonic_ns() - began_ns));
    stream->meter.shown_until_ns = stream->meter.caught_up_ns;
    stream->has_unshown_bytes = false;
    struct stat status;
    if (stream->is_shown)
        stream->status.disk_bytes = stream->report.disk_bytes;
    else if (fstat(stream->draft.descriptor, &status) == 0)
        stream->status.disk_bytes = status.st_size;
}

static void read_meter(struct stream *stream, int64_t now_ns)
{
    struct meter *meter = &stream->meter;
    const int64_t count = stream->report.event_count - meter->event_count_then;
    stream->status.events_per_s = (double)count * NS_PER_S / (double)(now_ns - meter->since_ns);
    pthread_mutex_lock(&stream->lock);
    stream->status.lag_ns = stream->longest_wait_ns + stream->report.held_back_ns;
    stream->longest_wait_ns = 0;
    pthread_mutex_unlock(&stream->lock);
    meter->since_ns = now_ns;
    meter->event_count_then = stream->report.event_count;

    tell(stream);
}

static bool must_end(struct stream *stream)
{
    struct stream_status *status = &stream->status;
    if (status->ending == ENDING_OF_INPUT && status->disk_bytes >= status->disk_cap_bytes) {
        status->ending = ENDING_DISK_CAP;
        writer_warn(stream->writer, "stream-disk-cap",
                    "loading stopped at the cap of %s of disk; --max-disk sets another",
                    format_bytes((double)status->disk_cap_bytes).text);
    } else if (status->ending == ENDING_OF_INPUT && stream->must_stop) {
        status->ending = ENDING_STOPPED;
    }
    return status->ending != ENDING_OF_INPUT;
}

static bool goes_on(void *context, bool has_bytes)
{
    struct stream *stream = context;
    struct meter *meter = &stream->meter;
    const int64_t now_ns = monotonic_ns();
    if (stream->status.phase == STREAM_WAITING && has_bytes) {
        stream->status.phase = STREAM_READING;
        stream->next_preview_ns = now_ns + FIRST_PREVIEW_NS;
        meter->since_ns = meter->caught_up_ns = meter->shown_until_ns = now_ns;
    }
    if (!has_bytes)
        meter->caught_up_ns = now_ns;
    if (!has_bytes && !stream->has_unshown_bytes)
        meter->shown_until_ns = now_ns;
    if (has_bytes) {
        stream->silence_ns = now_ns + SILENCE_NS;
    } else if (stream->silence_ns && now_ns >= stream->silence_ns) {
        stream->silence_ns = 0;
        stream->has_unshown_bytes = true;
        writer_note_silence(stream->writer);
    }
    if (writer_is_previewing(stream->writer))
        stream->next_preview_ns = MAX(stream->next_preview_ns, now_ns + PREVIEW_REST_NS);
    if (stream->has_unshown_bytes && now_ns >= stream->next_preview_ns)
        preview(stream);
    if (stream->is_shown && now_ns >= meter->since_ns + METER_NS)
        read_meter(stream, now_ns);
    stream->has_unshown_bytes |= has_bytes;
    return !must_end(stream);
}

static bool report_progress(void *context, const char *stage, double fraction)
{
    struct stream *stream = context;
    const int64_t now_ns = monotonic_ns();
    const bool is_on_screen = stream->is_shown && stream->status.phase == STREAM_READING;
    if (!is_on_screen && now_ns >= stream->next_progress_ns) {
        stream->next_progress_ns = now_ns + 100 * NS_PER_MS;
        stream->status.stage = label_printf("%s", stage);
        if (fraction >= 0 || stream->status.phase != STREAM_INDEXING)
            stream->status.fraction = fraction;
        tell(stream);
    }
    return !stream->must_cancel;
}

/* What has been on the screen is kept, even if the importer then gives up. */
static bool import(struct stream *stream)
{
    struct error failure = {0};
    if (stream->loader->import(&stream->request, stream->writer, &failure))
        return true;
    if (!stream->is_shown)
        return FAIL(&stream->status.error, "%s", failure.message);
    writer_warn(stream->writer, "stream-broke", "%s", failure.message);
    return true;
}

static void *run(void *context)
{
    struct stream *stream = context;
    struct stream_status *status = &stream->status;
    struct write_behind behind = {0};
    write_behind_begin(&behind, stream->draft.descriptor);
    bool is_done = import(stream);
    write_behind_end(&behind);
    status->phase = STREAM_INDEXING;
    status->fraction = 0;
    tell(stream);
    if (is_done && stream->is_shown && !stream->must_cancel)
        preview(stream);
    is_done = is_done && writer_finish(stream->writer, &status->error);
    writer_free(stream->writer);
    if (is_done && stream->request.symbols.count)
        is_done =
            load_add_symbols(stream->loader, &stream->request, stream->draft.path, &status->error);
    status->phase = is_done ? STREAM_DONE : STREAM_FAILED;
    tell(stream);
    return NULL;
}

static bool open_news(int ends[2])
{
    if (pipe(ends) != 0)
        return false;
    for (int i = 0; i < 2; i++) {
        fcntl(ends[i], F_SETFL, O_NONBLOCK);
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
    }
    return true;
}

/* The log's files too. The connections that have them open go on using them. */
static void remove_names(struct stream *stream)
{
    static const char *const suffixes[] = {"-wal", "-shm"};
    if (!stream->draft.path)
        return;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *path = string_printf("%s%s", stream->draft.path, suffixes[i]);
        unlink(path);
        free(path);
    }
    draft_end(&stream->draft);
    stream->draft.path = NULL;
}

static void release(struct stream *stream)
{
    remove_names(stream);
    close(stream->news[0]);
    close(stream->news[1]);
    pthread_mutex_destroy(&stream->lock);
    edge_relay_clear(&stream->relay);
    free((char *)stream->request.title);
    free(stream);
}

struct stream *stream_start(const struct loader *loader, const struct load_request *request,
                            int64_t disk_cap_bytes, struct error *error)
{
    if (!load_check_symbols(request, error))
        return NULL;
    struct stream *stream = xcalloc(1, sizeof *stream);
    *stream = (struct stream){.loader = loader, .request = *request, .news = {-1, -1}};
    stream->request.title = load_title(request);
    stream->request.progress = (struct progress){report_progress, stream};
    stream->request.feed = (struct feed){goes_on, stream, request->feed.follows};
    stream->told = stream->status =
        (struct stream_status){.fraction = FRACTION_UNKNOWN, .disk_cap_bytes = disk_cap_bytes};
    pthread_mutex_init(&stream->lock, NULL);
    edge_relay_init(&stream->relay);

    const struct writer_options options = {stream->request.title, loader->demangle,
                                           stream->request.progress, &stream->relay};
    if (draft_begin_temporary(&stream->draft, error))
        stream->writer = writer_new(stream->draft.path, &options, error);
    if (stream->writer && open_news(stream->news) && thread_start(&stream->thread, run, stream))
        return stream;
    error_set(error, "cannot start reading the stream: %s", strerror(errno));
    writer_free(stream->writer);
    release(stream);
    return NULL;
}

int stream_descriptor(const struct stream *stream)
{
    return stream->news[0];
}

struct stream_status stream_status(struct stream *stream)
{
    char news[256];
    while (read(stream->news[0], news, sizeof news) == (ssize_t)sizeof news)
        continue;
    pthread_mutex_lock(&stream->lock);
    struct stream_status status = stream->told;
    status.has_preview = stream->has_preview;
    pthread_mutex_unlock(&stream->lock);
    return status;
}

struct trace *stream_open(struct stream *stream, struct error *error)
{
    struct trace *trace = stream_status(stream).has_preview
                              ? trace_watch(stream->draft.path, &stream->relay, error)
                              : trace_open(stream->draft.path, error);
    if (!stream->request.symbols.count) /* they are added through a connection of their own */
        remove_names(stream);
    return trace;
}

void stream_stop(struct stream *stream)
{
    stream->must_stop = true;
}

void stream_free(struct stream *stream)
{
    if (!stream)
        return;
    stream->must_stop = stream->must_cancel = true;
    pthread_join(stream->thread, NULL);
    release(stream);
}
