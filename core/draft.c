#include "core/draft.h"

#include "core/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool draft_begin(struct draft *draft, const char *final_path)
{
    draft->path = string_printf("%s.XXXXXX", final_path);
    draft->descriptor = mkstemp(draft->path);
    if (draft->descriptor >= 0)
        return true;
    const int reason = errno;
    free(draft->path);
    draft->path = NULL;
    errno = reason;
    return false;
}

void draft_end(struct draft *draft)
{
    close(draft->descriptor);
    unlink(draft->path);
    free(draft->path);
}

bool draft_begin_temporary(struct draft *draft, struct error *error)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && folder[0] ? folder : "/tmp";
    char *name = string_printf("%s/lanescope", folder);
    if (!draft_begin(draft, name))
        error_set(error, "cannot write in %s: %s; set TMPDIR", folder, strerror(errno));
    free(name);
    return draft->path != NULL;
}

/* mkstemp() makes a private file, but a saved database is an ordinary one. */
bool draft_publish(const struct draft *draft, const char *path)
{
    const mode_t mask = umask(0);
    umask(mask);
    return fchmod(draft->descriptor, 0666 & ~mask) == 0 && fsync(draft->descriptor) == 0 &&
           rename(draft->path, path) == 0;
}
