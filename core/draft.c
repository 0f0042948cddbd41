#include "core/draft.h"

#include "core/base/alloc.h"
#include "core/base/lease.h"
#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_PREFIX "lanescope-draft-"

/* A file of its own, since on macOS a lock on the database would keep SQLite from writing. */
#define LOCK_NAME "lock"

/* More than a write that has failed can have left free. */
#define PROBE_BYTES 65536

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && folder[0] ? folder : "/tmp";
}

static char *folder_of(const char *path)
{
    const char *name = text_basename(text_of(path)).data;
    return name == path ? xstrdup("./") : text_copy((struct text){path, (size_t)(name - path)});
}

/* The lock goes last, so that a folder without one is empty. */
static void remove_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *file; (file = readdir(folder));)
        if (strcmp(file->d_name, LOCK_NAME) != 0)
            unlinkat(dirfd(folder), file->d_name, 0);
    unlinkat(dirfd(folder), LOCK_NAME, 0);
    closedir(folder);
    rmdir(path);
}

static void remove_if_abandoned(const char *path)
{
    /* Others can plant a link or a folder of this name in /tmp. */
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return;
    char *lock_path = string_printf("%s/" LOCK_NAME, path);
    const int lock = open(lock_path, O_RDWR | O_CLOEXEC);
    free(lock_path);
    if (lock < 0) {
        rmdir(path);
        return;
    }
    if (flock(lock, LOCK_EX | LOCK_NB) == 0)
        remove_folder(path);
    close(lock);
}

static void sweep(const char *parent_path)
{
    DIR *parent = opendir(parent_path);
    if (!parent)
        return;
    for (const struct dirent *entry; (entry = readdir(parent));) {
        if (!text_starts_with(text_of(entry->d_name), FOLDER_PREFIX))
            continue;
        char *path = string_printf("%s/%s", parent_path, entry->d_name);
        remove_if_abandoned(path);
        free(path);
    }
    closedir(parent);
}

void draft_sweep_temporary(void)
{
    sweep(temporary_folder());
}

static bool lock_and_create(struct draft *draft, mode_t mode)
{
    const int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    char *lock_path = string_printf("%s/" LOCK_NAME, draft->folder);
    draft->path = string_printf("%s/draft", draft->folder);
    draft->lock = open(lock_path, flags, 0600);
    if (draft->lock >= 0) {
        flock(draft->lock, LOCK_EX);
        if (access(lock_path, F_OK) == 0)
            draft->descriptor = open(draft->path, flags, mode);
    }
    free(lock_path);
    return draft->descriptor >= 0;
}

bool draft_begin(struct draft *draft, const char *final_path, mode_t mode)
{
    char *parent = folder_of(final_path);
    sweep(parent);
    /* Until the folder is locked, the sweep of another process may take it away. */
    for (bool was_swept = true; was_swept;) {
        *draft = (struct draft){string_printf("%s" FOLDER_PREFIX "XXXXXX", parent),
                                .descriptor = -1, .lock = -1};
        const bool has_folder = mkdtemp(draft->folder) != NULL;
        if (has_folder && lock_and_create(draft, mode))
            break;
        was_swept = has_folder && errno == ENOENT;
        draft_end(draft);
    }
    free(parent);
    return draft->path != NULL;
}

void draft_end(struct draft *draft)
{
    const int reason = errno;
    if (draft->path) {
        close(draft->descriptor);
        remove_folder(draft->folder);
        close(draft->lock);
    }
    free(draft->path);
    free(draft->folder);
    *draft = (struct draft){0};
    errno = reason;
}

bool draft_begin_temporary(struct draft *draft, struct error *error)
{
    char *name = string_printf("%s/trace", temporary_folder());
    if (!draft_begin(draft, name, 0600))
        error_set(error, "cannot write in %s: %s; set TMPDIR", temporary_folder(), strerror(errno));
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
            char *parent = folder_of(draft->folder);
            error_set(error, "cannot write the database in %s: %s", parent, reason);
            free(parent);
            return false;
        }
    }
    return true;
}

bool draft_publish(const struct draft *draft, const char *path)
{
    return lease_replace(draft->path, path);
}
