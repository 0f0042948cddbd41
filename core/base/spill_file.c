#include "core/base/spill_file.h"

#include "core/base/arith.h"
#include "core/base/temp_file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int spill_open(void)
{
    char *path = string_printf("%s/lanescope-XXXXXX", temporary_folder());
    const int descriptor = mkstemp(path);
    if (descriptor >= 0)
        unlink(path);
    free(path);
    return descriptor;
}

void spill_write(struct spill_file *file, uint64_t offset, struct text bytes)
{
    if (error_is_set(file->error) || !bytes.length)
        return;
    if (!file->length && (file->descriptor = spill_open()) < 0) {
        spill_fail(file->error, errno);
        return;
    }
    file->length = MAX(file->length, offset + bytes.length);
    errno = ENOSPC; /* what a short write means */
    if (pwrite(file->descriptor, bytes.data, bytes.length, (off_t)offset) != (ssize_t)bytes.length)
        spill_fail(file->error, errno);
}

bool spill_read(struct spill_file *file, uint64_t offset, void *into, size_t count)
{
    errno = EIO; /* what a short read means */
    return !error_is_set(file->error) &&
           (pread(file->descriptor, into, count, (off_t)offset) == (ssize_t)count ||
            spill_fail(file->error, errno));
}

void spill_close(struct spill_file *file)
{
    if (file->length)
        close(file->descriptor);
    file->length = 0;
}

FILE *spill_open_stream(void)
{
    const int descriptor = spill_open();
    return descriptor < 0 ? NULL : fdopen(descriptor, "w+");
}

bool spill_append(int descriptor, struct text bytes, struct error *error)
{
    /* The last byte is always written, which gives the file its length. */
    if (bytes.length > 1 && !bytes.data[0] &&
        memcmp(bytes.data, bytes.data + 1, bytes.length - 1) == 0 &&
        lseek(descriptor, (off_t)bytes.length - 1, SEEK_CUR) >= 0)
        bytes.length = 1;
    for (ssize_t count; bytes.length; bytes = text_skip(bytes, (size_t)count))
        if ((count = write(descriptor, bytes.data, bytes.length)) < 0)
            return spill_fail(error, errno);
    return true;
}

bool spill_fail(struct error *error, int reason)
{
    return FAIL(error, "cannot use a temporary file: %s; free some space or set TMPDIR",
                strerror(reason));
}
