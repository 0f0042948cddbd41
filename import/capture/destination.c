#include "import/capture/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWNER_ONLY 0600 /* a capture tells what every process did */

bool destination_fail(const struct destination *destination, int code, struct error *error)
{
    return FAIL(error, "cannot write %s: %s", destination->path ? destination->path : "the output",
                strerror(code));
}

static bool is_plain_file(int descriptor)
{
    struct stat file, output;
    return fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) &&
           !(fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev &&
             output.st_ino == file.st_ino);
}

bool destination_open(struct destination *destination, const struct record_request *request,
                      struct error *error)
{
    const char *path = request->output_path;
    const int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY;
    *destination = (struct destination){path, request->output};
    if (path) {
        destination->descriptor = open(path, flags | O_CREAT | O_EXCL, OWNER_ONLY);
        destination->is_new = destination->descriptor >= 0;
        if (!destination->is_new && errno == EEXIST)
            destination->descriptor = open(path, flags);
        if (destination->descriptor < 0)
            return destination_fail(destination, errno, error);
        destination->is_plain_file = is_plain_file(destination->descriptor);
    }
    return !isatty(destination->descriptor) ||
           FAIL(error, "a capture cannot be written to a terminal, which would corrupt it; name a "
                       "file or use a pipe, and over SSH leave out -t");
}

bool destination_begin(struct destination *destination, struct error *error)
{
    destination->has_begun = true;
    return !destination->is_plain_file || ftruncate(destination->descriptor, 0) == 0 ||
           destination_fail(destination, errno, error);
}

void destination_close(struct destination *destination, struct error *error)
{
    if (!destination->path || destination->descriptor < 0)
        return;
    if (close(destination->descriptor) != 0)
        destination_fail(destination, errno, error);
    if (destination->is_new && !destination->has_begun)
        unlink(destination->path);
}
