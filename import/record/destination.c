#include "import/record/destination.h"

#include "import/record/preamble.h"

#include <errno.h>
#include <unistd.h>

#define OWNER_ONLY 0600 /* a capture tells what every process did */

bool destination_fail(const struct destination *destination, int code, struct error *error)
{
    const char *path = destination->file.request.path;
    return FAIL(error, "cannot write %s: %s", path ? path : "the output", strerror(code));
}

bool destination_open(struct destination *destination, const struct record_request *request,
                      struct error *error)
{
    static const struct output_kind kind = {"an earlier capture by `record`", preamble_begins,
                                            OWNER_ONLY};
    *destination = (struct destination){.descriptor = request->output};
    if (request->file.path) {
        if (!output_begin(&destination->file, request->file, &kind, error))
            return false;
        destination->descriptor = destination->file.descriptor;
        destination->is_plain_file = destination->file.temp.path != NULL;
    }
    return !isatty(destination->descriptor) ||
           FAIL(error, "a capture cannot be written to a terminal, which would corrupt it; name a "
                       "file or use a pipe, and over SSH leave out -t");
}

bool destination_begin(struct destination *destination, struct error *error)
{
    return output_publish(&destination->file, error);
}

void destination_close(struct destination *destination, struct error *error)
{
    if (destination->is_plain_file && fsync(destination->descriptor) != 0)
        destination_fail(destination, errno, error);
    output_end(&destination->file);
}
