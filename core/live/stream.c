#include "core/live/stream.h"

#include "core/base/arith.h"
#include "core/base/temp_file.h"
#include "core/base/thread.h"
#include "core/base/write_behind.h"
#include "core/live/meter.h"
#include "core/live/preview.h"
#include "core/load/symbolication.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

/* An input that ends sooner than this opens like a file. */
#define FIRST_PREVIEW_NS (150 * NS_PER_MS)

/* From one preview to the next, and the least that the writing thread gets for rows in between. */
#define PREVIEW_PERIOD_NS (80 * NS_PER_MS)
#define PREVIEW_REST_NS (15 * NS_PER_MS)

/* After this long with no bytes, nothing is held back in the hope of more. */
#define SILENCE_NS NS_PER_S

struct stream {
    const struct loader *loader;
    struct load_request request;
    struct symbolication symbolication;
    struct temp_file temp;
    struct temp_file copy, reread; /* of the input, and the database made from that */
    pthread_t thread;
    int news[2]; /* a pipe */
    atomic_bool must_stop, must_cancel;

    atomic_bool has_preview;
    struct meter meter;

    pthread_mutex_t lock;
    struct stream_status told; /* under the lock */

    /* The importing thread's own. */
    struct writer *writer;
    struct stream_status status;
    struct preview *preview;
    struct write_behind write_behind, copy_write_behind;
    bool is_shown, has_unshown_bytes;
    int64_t copied_bytes;
    int copy_failure; /* an errno, or 0 */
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
    meter_note_shown(&stream->meter, monotonic_ns());
    stream->has_preview = true;
    wake(stream);
}

static void show(struct stream *stream)
{
    const int64_t began_ns = monotonic_ns();
    meter_note_preview(&stream->meter);
    if (preview_show(stream->preview) && !stream->is_shown) {
        stream->is_shown = true;
        write_behind_begin(&stream->write_behind, stream->temp.descriptor);
        write_behind_begin(&stream->copy_write_behind, stream->copy.descriptor);
    }
    stream->next_preview_ns = began_ns + MAX(PREVIEW_PERIOD_NS, 3 * (monotonic_ns() - began_ns));
    stream->has_unshown_bytes = false;
    const struct preview_report report = preview_report(stream->preview);
    struct stat status;
    const int64_t database_bytes = stream->is_shown ? report.disk_bytes
                                   : fstat(stream->temp.descriptor, &status) == 0 ? status.st_size
                                                                                  : 0;
    stream->status.disk_bytes =
        stream->copied_bytes + database_bytes * (report.wants_rereading ? 2 : 1);
    stream->status.late_count = report.late_count;
}

static void show_if_due(struct stream *stream, int64_t now_ns)
{
    if (preview_is_pending(stream->preview))
        stream->next_preview_ns = MAX(stream->next_preview_ns, now_ns + PREVIEW_REST_NS);
    if (stream->has_unshown_bytes && now_ns >= stream->next_preview_ns)
        show(stream);
}

static void tell_figures_if_due(struct stream *stream, int64_t now_ns)
{
    const struct preview_report report = preview_report(stream->preview);
    struct meter_reading reading;
    if (!meter_read(&stream->meter, now_ns, report.event_count, &reading))
        return;
    stream->status.events_per_s = reading.events_per_s;
    stream->status.lag_ns = reading.longest_wait_ns + report.held_back_ns;
    tell(stream);
}

static void note_bytes(struct stream *stream, int64_t now_ns)
{
    if (stream->status.phase == STREAM_WAITING) {
        stream->status.phase = STREAM_READING;
        stream->next_preview_ns = now_ns + FIRST_PREVIEW_NS;
        meter_start(&stream->meter, now_ns);
    }
    stream->silence_ns = now_ns + SILENCE_NS;
}

static void note_lull(struct stream *stream, int64_t now_ns)
{
    meter_note_lull(&stream->meter, now_ns, stream->has_unshown_bytes);
    if (stream->silence_ns && now_ns >= stream->silence_ns) {
        stream->silence_ns = 0;
        stream->has_unshown_bytes = true;
        preview_note_silence(stream->preview);
    }
}

static void keep(void *context, struct text bytes)
{
    struct stream *stream = context;
    while (bytes.length && !stream->copy_failure) {
        const ssize_t count = write(stream->copy.descriptor, bytes.data, bytes.length);
        stream->copy_failure = count < 0 ? errno : 0;
        stream->copied_bytes += MAX(count, 0);
        bytes = text_skip(bytes, (size_t)MAX(count, 0));
    }
}

static void warn_of_cap(const struct stream *stream, struct writer *writer)
{
    writer_warn_of_loss(writer, "stream-disk-cap",
                        "loading stopped at the cap of %s of disk; --max-disk sets another",
                        format_bytes((double)stream->status.disk_cap_bytes).text);
}

static bool must_end(struct stream *stream)
{
    struct stream_status *status = &stream->status;
    if (status->ending == ENDING_OF_INPUT && status->disk_bytes >= status->disk_cap_bytes) {
        status->ending = ENDING_DISK_CAP;
        warn_of_cap(stream, stream->writer);
    } else if (status->ending == ENDING_OF_INPUT && stream->must_stop) {
        status->ending = ENDING_STOPPED;
    }
    return status->ending != ENDING_OF_INPUT;
}

/* Called before each read, so the bytes that it hears of come after any preview that it makes. */
static bool goes_on(void *context, bool has_bytes)
{
    struct stream *stream = context;
    const int64_t now_ns = monotonic_ns();
    if (has_bytes)
        note_bytes(stream, now_ns);
    else
        note_lull(stream, now_ns);
    show_if_due(stream, now_ns);
    if (stream->is_shown)
        tell_figures_if_due(stream, now_ns);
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

/* What has been on the screen is kept, even if the importer has then given up. */
static bool keep_what_was_shown(struct stream *stream, const struct error *failure)
{
    if (!stream->is_shown)
        return FAIL(&stream->status.error, "%s", failure->message);
    /* The message begins with the input's path, which is not for a database that may be shared. */
    const struct path_list inputs = stream->request.inputs;
    const char *path = inputs.count ? inputs.items[0] : "";
    const size_t length = (size_t)(text_basename(text_of(path)).data - path);
    writer_warn_of_loss(stream->writer, "stream-broke", "%s",
                        failure->message +
                            (strncmp(failure->message, path, length) == 0 ? length : 0));
    return true;
}

static bool reread(struct stream *stream)
{
    struct error *error = &stream->status.error;
    if (stream->copy_failure)
        return FAIL(error, "cannot write in %s: %s; set TMPDIR", temporary_folder(),
                    strerror(stream->copy_failure));
    struct load_request request = stream->request;
    request.inputs = (struct path_list){(const char *[]){stream->copy.path}, 1};
    request.feed = (struct feed){0};
    symbolication_clear(&stream->symbolication);
    const struct writer_options options =
        symbolication_writer_options(&stream->symbolication, request.title);
    struct writer *writer = temp_file_create(&stream->reread, error)
                                ? writer_new(stream->reread.path, &options, error)
                                : NULL;
    if (writer && stream->status.ending == ENDING_DISK_CAP)
        warn_of_cap(stream, writer);
    stream->status.is_reread =
        writer && stream->loader->import(&request, writer, error) && writer_finish(writer, error);
    writer_free(writer);
    return stream->status.is_reread;
}

static void *run(void *context)
{
    struct stream *stream = context;
    struct stream_status *status = &stream->status;
    struct error failure = {0};
    stream->preview = preview_new(stream->writer, note_shown, stream);
    const bool is_whole = stream->loader->import(&stream->request, stream->writer, &failure);
    bool is_done = is_whole || keep_what_was_shown(stream, &failure);
    write_behind_end(&stream->write_behind);
    write_behind_end(&stream->copy_write_behind);
    status->phase = STREAM_INDEXING;
    status->fraction = 0;
    tell(stream);
    if (is_done && stream->is_shown && !stream->must_cancel)
        show(stream);
    const bool wants_rereading = preview_report(stream->preview).wants_rereading;
    preview_free(stream->preview);
    if (is_whole && wants_rereading)
        is_done = reread(stream);
    else
        is_done = is_done && writer_finish(stream->writer, &status->error);
    writer_free(stream->writer);
    temp_file_remove(&stream->copy);
    const struct temp_file *result = status->is_reread ? &stream->reread : &stream->temp;
    is_done = is_done && symbolication_apply(&stream->symbolication, result->path, &status->error);
    status->is_reread &= is_done;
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

static void release(struct stream *stream)
{
    temp_file_remove(&stream->temp);
    temp_file_remove(&stream->copy);
    temp_file_remove(&stream->reread);
    symbolication_clear(&stream->symbolication);
    close(stream->news[0]);
    close(stream->news[1]);
    pthread_mutex_destroy(&stream->lock);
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
    stream->request.feed = (struct feed){goes_on, stream, request->feed.follows, keep};
    stream->told = stream->status =
        (struct stream_status){.fraction = FRACTION_UNKNOWN, .disk_cap_bytes = disk_cap_bytes};
    pthread_mutex_init(&stream->lock, NULL);

    stream->symbolication = (struct symbolication){loader, &stream->request};
    const struct writer_options options =
        symbolication_writer_options(&stream->symbolication, stream->request.title);
    if (temp_file_create(&stream->temp, error) && temp_file_create(&stream->copy, error))
        stream->writer = writer_new(stream->temp.path, &options, error);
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
    pthread_mutex_unlock(&stream->lock);
    status.has_preview = stream->has_preview;
    return status;
}

struct trace *stream_open(struct stream *stream, struct error *error)
{
    const struct stream_status status = stream_status(stream);
    if (status.phase == STREAM_DONE && status.is_reread)
        return trace_open(stream->reread.path, error);
    return status.has_preview ? trace_watch(stream->temp.path, error)
                              : trace_open(stream->temp.path, error);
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
