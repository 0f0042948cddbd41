#include "import/symbols/binary/extent.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "core/base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

int extent_open(const char *path, struct extent *whole, struct error *error)
{
    struct stat status;
    *whole = (struct extent){0};
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return -1;
    /* The path may have been given to something else since. */
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        error_set(error, "%s", strerror(errno));
    else if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        whole->size_bytes = (uint64_t)status.st_size;
    return descriptor;
}

bool extent_locate(struct extent whole, struct extent part, struct extent *found)
{
    if (part.offset > whole.size_bytes || part.size_bytes > whole.size_bytes - part.offset)
        return false;
    *found = (struct extent){whole.offset + part.offset, part.size_bytes};
    return true;
}

/* Takes what it has read off `*rest`. Returns 0 only at the end or on failure. */
static size_t read_some(int descriptor, struct extent *rest, char *into, size_t most,
                        struct error *error)
{
    const size_t wanted = (size_t)MIN(most, rest->size_bytes);
    ssize_t count = 0;
    while (wanted && (count = pread(descriptor, into, wanted, (off_t)rest->offset)) <= 0) {
        if (count == 0 || errno != EINTR) {
            error_set(error, "%s", count ? strerror(errno) : "the file is cut short");
            return 0;
        }
    }
    rest->offset += (size_t)count;
    rest->size_bytes -= (size_t)count;
    return (size_t)count;
}

bool extent_read(int descriptor, struct extent extent, struct buffer *into, struct error *error)
{
    if (extent.size_bytes > MAX_WHOLE_FILE_BYTES)
        return FAIL(error, "the table at byte %" PRIu64 " is larger than the limit of %s",
                    extent.offset, format_bytes(MAX_WHOLE_FILE_BYTES).text);
    buffer_truncate(into, 0);
    while (extent.size_bytes) {
        const size_t wanted = (size_t)extent.size_bytes;
        const size_t count =
            read_some(descriptor, &extent, buffer_reserve(into, wanted), wanted, error);
        buffer_advance(into, count);
        if (!count)
            return false;
    }
    return true;
}

struct extent_source {
    struct source base;
    int descriptor;
    struct extent rest;
};

static size_t read_extent_source(struct source *source, char *into, size_t most)
{
    struct extent_source *self = (struct extent_source *)source;
    return read_some(self->descriptor, &self->rest, into, most, &source->error);
}

struct source *extent_source(int descriptor, struct extent extent)
{
    static const struct source_type type = {read_extent_source};
    struct extent_source *self = xcalloc(1, sizeof *self);
    *self = (struct extent_source){{&type, .size_bytes = extent.size_bytes}, descriptor, extent};
    return &self->base;
}
