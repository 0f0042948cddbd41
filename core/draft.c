#include "core/draft.h"

#include "core/base/alloc.h"
#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A draft is NAME.lanescope-draft-PID-XXXXXX, and SQLite may put files of longer names beside it.
 */
#define DRAFT_MARK ".lanescope-draft-"

/* A process of another machine or container looks dead from here, but it would be writing. */
#define ABANDONED_AFTER_S 3600

/* More than a write that has failed can have left free. */
#define PROBE_BYTES 65536

static bool is_abandoned(int folder, const char *name)
{
    const char *mark = strstr(name, DRAFT_MARK);
    const long pid = mark ? strtol(mark + strlen(DRAFT_MARK), NULL, 10) : 0;
    struct stat status;
    return pid > 0 && pid <= INT_MAX && kill((pid_t)pid, 0) != 0 && errno == ESRCH &&
           fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && status.st_uid == geteuid() &&
           time(NULL) - status.st_mtime > ABANDONED_AFTER_S;
}

static char *folder_of(const char *path)
{
    const char *name = text_basename(text_of(path)).data;
    return name == path ? xstrdup("./") : text_copy((struct text){path, (size_t)(name - path)});
}

/* Removes what imports that were killed have left in the same folder. */
static void sweep_beside(const char *path)
{
    char *folder_path = folder_of(path);
    DIR *folder = opendir(folder_path);
    free(folder_path);
    if (!folder)
        return;
    for (const struct dirent *file; (file = readdir(folder));)
        if (is_abandoned(dirfd(folder), file->d_name))
            unlinkat(dirfd(folder), file->d_name, 0);
    closedir(folder);
}

bool draft_begin(struct draft *draft, const char *final_path)
{
    sweep_beside(final_path);
    draft->path = string_printf("%s" DRAFT_MARK "%ld-XXXXXX", final_path, (long)getpid());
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
    char *name = string_printf("%s/trace", folder);
    if (!draft_begin(draft, name))
        error_set(error, "cannot write in %s: %s; set TMPDIR", folder, strerror(errno));
    free(name);
    return draft->path != NULL;
}

/* SQLite's own words are "disk I/O error" for some of these, and name no place. */
bool draft_has_room(const struct draft *draft, struct error *error)
{
    static const char zeros[PROBE_BYTES];
    lseek(draft->descriptor, 0, SEEK_END);
    /* A write that is cut short does not say why. The next one does. */
    for (int attempt = 0; attempt < 2; attempt++) {
        if (write(draft->descriptor, zeros, sizeof zeros) < 0) {
            const char *reason = strerror(errno);
            char *folder = folder_of(draft->path);
            error_set(error, "cannot write the database in %s: %s", folder, reason);
            free(folder);
            return false;
        }
    }
    return true;
}

/* mkstemp() makes a private file, but a saved database is an ordinary one. */
bool draft_publish(const struct draft *draft, const char *path)
{
    const mode_t mask = umask(0);
    umask(mask);
    return fchmod(draft->descriptor, 0666 & ~mask) == 0 && fsync(draft->descriptor) == 0 &&
           rename(draft->path, path) == 0;
}
