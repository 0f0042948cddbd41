#include "import/io/temporary.h"

#include "core/base/text.h"
#include "core/draft.h"

#include <stdlib.h>
#include <unistd.h>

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

bool temporary_fail(struct error *error, int reason)
{
    return FAIL(error, "cannot use a temporary file: %s; free some space or set TMPDIR",
                strerror(reason));
}
