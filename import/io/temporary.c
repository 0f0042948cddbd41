#include "import/io/temporary.h"

#include "core/base/text.h"

#include <stdlib.h>
#include <unistd.h>

int temporary_open(void)
{
    const char *folder = getenv("TMPDIR");
    char *path = string_printf("%s/lanescope-XXXXXX", folder && folder[0] ? folder : "/tmp");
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

bool temporary_fail(struct error *error, int reason)
{
    return FAIL(error, "cannot use a temporary file: %s; free some space or set TMPDIR",
                strerror(reason));
}
