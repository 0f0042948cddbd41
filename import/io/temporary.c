#include "import/io/temporary.h"

#include "core/base/text.h"
#include "core/draft.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define COPY_BLOCK_BYTES 65536

int temporary_open(void)
{
    char *path = string_printf("%s/lanescope-XXXXXX", temporary_folder());
    const int descriptor = mkstemp(path);
    if (descriptor >= 0)
        unlink(path);
    free(path);
    return descriptor;
}

FILE *temporary_open_stream(void)
{
    const int descriptor = temporary_open();
    return descriptor < 0 ? NULL : fdopen(descriptor, "w+");
}

bool temporary_append(int descriptor, struct text bytes, struct error *error)
{
    /* The last byte is always written, which gives the file its length. */
    if (bytes.length > 1 && !bytes.data[0] &&
        memcmp(bytes.data, bytes.data + 1, bytes.length - 1) == 0 &&
        lseek(descriptor, (off_t)bytes.length - 1, SEEK_CUR) >= 0)
        bytes.length = 1;
    for (ssize_t count; bytes.length; bytes = text_skip(bytes, (size_t)count))
        if ((count = write(descriptor, bytes.data, bytes.length)) < 0)
            return temporary_fail(error, errno);
    return true;
}

bool temporary_fill(int descriptor, struct source *source, struct error *error)
{
    char block[COPY_BLOCK_BYTES];
    for (size_t count; (count = source_read(source, block, sizeof block));)
        if (!temporary_append(descriptor, (struct text){block, count}, error))
            return false;
    return !source_failure(source) || FAIL(error, "%s", source_failure(source));
}

bool temporary_fail(struct error *error, int reason)
{
    return FAIL(error, "cannot use a temporary file: %s; free some space or set TMPDIR",
                strerror(reason));
}
