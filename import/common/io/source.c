#include "import/common/io/source.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "core/base/progress.h"
#include "core/base/spill_file.h"
#include "core/load/load.h"
#include "import/common/io/inflate.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define READ_ALL_STEP_BYTES 65536
#define FEED_PATIENCE_MS 10

/* Read and not mapped: a mapped file that shrinks raises SIGBUS. */
struct file_source {
    struct source base;
    int descriptor;
    bool is_regular;
    const struct feed *feed; /* or NULL */
};

/* A regular file is always readable, so it is asked for its size. */
static bool has_bytes(struct file_source *file, int patience_ms)
{
    struct stat status;
    if (!file->is_regular)
        return poll(&(struct pollfd){file->descriptor, POLLIN, 0}, 1, patience_ms) != 0;
    poll(NULL, 0, patience_ms);
    if (!file->feed->follows || fstat(file->descriptor, &status) != 0)
        return true;
    const off_t position = lseek(file->descriptor, 0, SEEK_CUR);
    if (status.st_size < position)
        error_set(&file->base.error, "the file has become shorter");
    return status.st_size != position;
}

static bool await_bytes(struct file_source *file)
{
    for (int patience_ms = 0;; patience_ms = FEED_PATIENCE_MS) {
        const bool is_ready = has_bytes(file, patience_ms);
        if (!file->feed->goes_on(file->feed->context, is_ready))
            return false;
        if (is_ready)
            return !error_is_set(&file->base.error);
    }
}

static size_t read_file(struct source *source, char *into, size_t most)
{
    struct file_source *file = (struct file_source *)source;
    if (file->feed && !await_bytes(file))
        return 0;
    const ssize_t count = read(file->descriptor, into, most);
    /* EINTR is not retried: only signals that mean "stop" interrupt, and a pipe may never end. */
    if (count < 0)
        error_set(&source->error, "%s", strerror(errno));
    else if (file->feed && file->feed->keep)
        file->feed->keep(file->feed->context, (struct text){into, (size_t)count});
    return count < 0 ? 0 : (size_t)count;
}

static void close_file(struct source *source)
{
    close(((struct file_source *)source)->descriptor);
}

/* Once the source is closed, so is the pipe, which tells a recorder at its other end to stop. */
static int take_stdin(void)
{
    const int taken = dup(STDIN_FILENO), nothing = open("/dev/null", O_RDONLY);
    if (nothing >= 0) {
        dup2(nothing, STDIN_FILENO);
        close(nothing);
    }
    return taken;
}

struct source *source_open_fed(const char *path, const struct feed *feed, struct error *error)
{
    static const struct source_type type = {read_file, close_file};
    /* Opening a named pipe would wait for its writer, where nothing could stop it. */
    const int flags = feed ? O_RDONLY | O_NONBLOCK : O_RDONLY;
    const int descriptor = strcmp(path, "-") != 0 ? open(path, flags)
                           : feed                 ? take_stdin()
                                                  : dup(STDIN_FILENO);
    struct stat status;
    if (descriptor < 0) {
        const int reason = errno;
        error_set(error, "%s",
                  reason == ENOENT && lstat(path, &status) == 0 ? "it is " BROKEN_LINK
                                                                : strerror(reason));
        return NULL;
    }
    struct file_source *file = xcalloc(1, sizeof *file);
    file->base.type = &type;
    file->descriptor = descriptor;
    file->feed = feed;
    file->is_regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    if (file->is_regular && !feed)
        file->base.size_bytes = (uint64_t)status.st_size;
    return &file->base;
}

struct source *source_open(const char *path, struct error *error)
{
    return source_open_fed(path, NULL, error);
}

static size_t read_once(struct source *source, char *into, size_t most)
{
    size_t got = source->has_ended ? 0 : source->type->read(source, into, most);
    if (got && source->limit_bytes && source->read_bytes > source->limit_bytes) {
        inflation_fail(&source->error);
        got = 0;
    }
    source->has_ended = !got;
    source->read_bytes += got;
    return got;
}

static size_t read_fresh(struct source *source, char *into, size_t count)
{
    size_t done = 0;
    while (done < count && !source->has_ended)
        done += read_once(source, into + done, count - done);
    return done;
}

size_t source_read(struct source *source, void *into, size_t count)
{
    const size_t ready = MIN(count, source->peeked.length - source->peeked_taken);
    if (ready)
        memcpy(into, source->peeked.data + source->peeked_taken, ready);
    source->peeked_taken += ready;
    return ready + read_fresh(source, (char *)into + ready, count - ready);
}

size_t source_read_some(struct source *source, void *into, size_t most)
{
    const size_t ready = source->peeked.length - source->peeked_taken;
    return ready ? source_read(source, into, MIN(most, ready)) : read_once(source, into, most);
}

struct text source_peek(struct source *source, size_t count)
{
    struct buffer *peeked = &source->peeked;
    if (source->peeked_taken == peeked->length) {
        buffer_truncate(peeked, 0);
        source->peeked_taken = 0;
    }
    const size_t ready = peeked->length - source->peeked_taken;
    if (ready < count) {
        char *end = buffer_reserve(peeked, count - ready);
        buffer_advance(peeked, read_fresh(source, end, count - ready));
    }
    const struct text all = text_skip(buffer_text(peeked), source->peeked_taken);
    return (struct text){all.data, MIN(all.length, count)};
}

struct text source_peek_more(struct source *source, size_t most)
{
    struct buffer *peeked = &source->peeked;
    const size_t ready = peeked->length - source->peeked_taken;
    if (ready < most)
        buffer_advance(peeked,
                       read_once(source, buffer_reserve(peeked, most - ready), most - ready));
    return source_peek(source, MIN(peeked->length - source->peeked_taken, most));
}

bool source_read_all(struct source *source, struct buffer *into, size_t limit_bytes,
                     struct error *error)
{
    size_t got;
    do {
        got = source_read(source, buffer_reserve(into, READ_ALL_STEP_BYTES), READ_ALL_STEP_BYTES);
        buffer_advance(into, got);
        if (into->length > limit_bytes)
            return FAIL(error, "it is larger than the limit of %zu MiB", limit_bytes >> 20);
    } while (got == READ_ALL_STEP_BYTES);
    return !source_failure(source) || FAIL(error, "%s", source_failure(source));
}

const char *source_failure(const struct source *source)
{
    const char *cause = source->inner ? source_failure(source->inner) : NULL;
    return cause || !error_is_set(&source->error) ? cause : source->error.message;
}

static const struct source *innermost(const struct source *source)
{
    while (source->inner)
        source = source->inner;
    return source;
}

double source_fraction(const struct source *source)
{
    source = innermost(source);
    return source->size_bytes ? (double)source->read_bytes / (double)source->size_bytes
                              : FRACTION_UNKNOWN;
}

bool source_can_read_ahead(const struct source *source)
{
    return innermost(source)->size_bytes != 0;
}

uint64_t source_packed_bytes(const struct source *source)
{
    return innermost(source)->read_bytes;
}

uint64_t source_outermost_bytes(const struct source *source)
{
    source = innermost(source);
    return source->outermost_bytes ? source->outermost_bytes
                                   : MAX(source->size_bytes, source->read_bytes);
}

void source_close(struct source *source)
{
    if (!source)
        return;
    if (source->type->close)
        source->type->close(source);
    source_close(source->inner);
    buffer_clear(&source->peeked);
    free(source);
}

bool source_copy(struct source *source, int descriptor, struct error *error)
{
    char block[1 << 16];
    for (size_t count; (count = source_read(source, block, sizeof block));)
        if (!spill_append(descriptor, (struct text){block, count}, error))
            return false;
    return !source_failure(source) || FAIL(error, "%s", source_failure(source));
}
