#include "core/base/temp_file.h"

#include "core/base/alloc.h"
#include "core/base/lease.h"
#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_PREFIX "lanescope-tmp-"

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
    return name == path ? xstrdup("./") : text_copy(text_between(path, name));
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

void temp_file_sweep(void)
{
    sweep(temporary_folder());
}

static bool lock_and_create(struct temp_file *temp, mode_t mode)
{
    const int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    char *lock_path = string_printf("%s/" LOCK_NAME, temp->folder);
    temp->path = string_printf("%s/temp", temp->folder);
    temp->lock = open(lock_path, flags, 0600);
    if (temp->lock >= 0) {
        flock(temp->lock, LOCK_EX);
        if (access(lock_path, F_OK) == 0)
            temp->descriptor = open(temp->path, flags, mode);
    }
    free(lock_path);
    return temp->descriptor >= 0;
}

bool temp_file_create_beside(struct temp_file *temp, const char *final_path, mode_t mode)
{
    char *parent = folder_of(final_path);
    sweep(parent);
    /* Until the folder is locked, the sweep of another process may take it away. */
    for (bool was_swept = true; was_swept;) {
        *temp = (struct temp_file){string_printf("%s" FOLDER_PREFIX "XXXXXX", parent),
                                   .descriptor = -1, .lock = -1};
        const bool has_folder = mkdtemp(temp->folder) != NULL;
        if (has_folder && lock_and_create(temp, mode))
            break;
        was_swept = has_folder && errno == ENOENT;
        temp_file_remove(temp);
    }
    free(parent);
    return temp->path != NULL;
}

void temp_file_remove(struct temp_file *temp)
{
    const int reason = errno;
    if (temp->path) {
        close(temp->descriptor);
        remove_folder(temp->folder);
        close(temp->lock);
    }
    free(temp->path);
    free(temp->folder);
    *temp = (struct temp_file){0};
    errno = reason;
}

bool temp_file_create(struct temp_file *temp, struct error *error)
{
    char *name = string_printf("%s/trace", temporary_folder());
    if (!temp_file_create_beside(temp, name, 0600))
        error_set(error, "cannot write in %s: %s; set TMPDIR", temporary_folder(), strerror(errno));
    free(name);
    return temp->path != NULL;
}

/* SQLite's own words are "disk I/O error" for some of these, and name no place. */
bool temp_file_has_room(const struct temp_file *temp, struct error *error)
{
    static const char zeros[PROBE_BYTES];
    lseek(temp->descriptor, 0, SEEK_END);
    /* A write that is cut short does not say why. The next one does. */
    for (int attempt = 0; attempt < 2; attempt++) {
        if (write(temp->descriptor, zeros, sizeof zeros) < 0) {
            const char *reason = strerror(errno);
            char *parent = folder_of(temp->folder);
            error_set(error, "cannot write the database in %s: %s", parent, reason);
            free(parent);
            return false;
        }
    }
    return true;
}

bool temp_file_publish(const struct temp_file *temp, const char *path)
{
    return lease_replace(temp->path, path);
}
