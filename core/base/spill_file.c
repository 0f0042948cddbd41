#include "core/base/spill_file.h"

#include "core/base/temp_file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

int spill_open(void)
{
    char *path = string_printf("%s/lanescope-XXXXXX", temporary_folder());
    const int descriptor = mkstemp(path);
    if (descriptor >= 0)
        unlink(path);
    free(path);
    return descriptor;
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
