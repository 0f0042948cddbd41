#include "core/base/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static void close_keeping_errno(int descriptor)
{
    const int reason = errno;
    close(descriptor);
    errno = reason;
}

static bool has_name(int descriptor, const char *path)
{
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

static bool has_foreign_lock(int descriptor)
{
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(descriptor, F_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

/* The name may pass to another file before the lock is granted, and then that one is wanted. A file
 * system without locks has no leases. */
static int open_locked(const char *path, int flags, int operation)
{
    for (;;) {
        const int descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0600);
        if (descriptor < 0)
            return -1;
        const bool is_held = (operation & LOCK_EX && has_foreign_lock(descriptor)) ||
                             (flock(descriptor, operation) != 0 && errno == EWOULDBLOCK);
        if (!is_held && has_name(descriptor, path))
            return descriptor;
        close(descriptor);
        if (is_held) {
            errno = EBUSY;
            return -1;
        }
    }
}

FILE *lease_take(const char *path)
{
    const int descriptor = open_locked(path, O_RDONLY, LOCK_SH);
    return descriptor < 0 ? NULL : fdopen(descriptor, "rb");
}

/* NFS grants an exclusive lock only to a writer. */
static int claim(const char *path, int flags)
{
    return open_locked(path, O_RDWR | flags, LOCK_EX | LOCK_NB);
}

bool lease_is_held(const char *path)
{
    const int descriptor = claim(path, 0);
    if (descriptor >= 0)
        close(descriptor);
    return descriptor < 0 && errno == EBUSY;
}

/* If there is no file yet, an empty one keeps the place against another process doing the same. */
bool lease_replace(const char *from, const char *path)
{
    const int descriptor = claim(path, O_CREAT);
    if (descriptor < 0)
        return false;
    const bool is_replaced = rename(from, path) == 0;
    close_keeping_errno(descriptor);
    return is_replaced;
}

bool lease_remove(const char *path)
{
    const int descriptor = claim(path, 0);
    if (descriptor < 0)
        return false;
    const bool is_removed = unlink(path) == 0;
    close_keeping_errno(descriptor);
    return is_removed;
}
