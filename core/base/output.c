#include "core/base/output.h"

#include "core/base/alloc.h"
#include "core/base/hash.h"
#include "core/base/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* A capture's first record follows its list of threads. */
#define HEAD_BYTES (1 << 20)
#define MAX_LINKS 32

#define STAMP_NAME "user.lanescope.output"

#ifdef __APPLE__
#define fgetxattr(file, name, value, size) fgetxattr(file, name, value, size, 0, 0)
#define fsetxattr(file, name, value, size, flags) fsetxattr(file, name, value, size, 0, flags)
#endif

static char *resolve(const char *path, int links_left)
{
    char *resolved = realpath(path, NULL);
    if (resolved)
        return resolved;
    const struct text name = text_basename(text_of(path));
    const int folder_length = (int)(name.data - path);
    char target[PATH_MAX] = "";
    if (links_left && readlink(path, target, sizeof target - 1) > 0) {
        char *next = string_printf("%.*s%s", target[0] == '/' ? 0 : folder_length, path, target);
        resolved = resolve(next, links_left - 1);
        free(next);
        return resolved;
    }
    char *folder = string_printf("%.*s.", folder_length, path);
    char *resolved_folder = realpath(folder, NULL);
    resolved = string_printf("%s/%s", resolved_folder ? resolved_folder : folder, name.data);
    free(resolved_folder);
    free(folder);
    return resolved;
}

char *output_resolve(const char *path)
{
    return resolve(path, MAX_LINKS);
}

/* As /dev/stdout is, when the shell has sent that to a file. */
static bool is_stdout(const struct stat *file)
{
    struct stat out;
    return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == file->st_dev &&
           out.st_ino == file->st_ino;
}

static uint64_t hash_content(int descriptor)
{
    char block[1 << 16];
    uint64_t hash = 0;
    ssize_t count;
    for (off_t done = 0; (count = pread(descriptor, block, sizeof block, done)) > 0; done += count)
        hash = hash_combine(hash, hash_text((struct text){block, (size_t)count}));
    return hash;
}

/* Where the file system keeps no attributes, the file will pass for somebody else's. */
static void stamp(int descriptor)
{
    const uint64_t hash = hash_content(descriptor);
    fsetxattr(descriptor, STAMP_NAME, &hash, sizeof hash, 0);
}

static bool has_its_stamp(int descriptor)
{
    uint64_t stamped;
    return fgetxattr(descriptor, STAMP_NAME, &stamped, sizeof stamped) == sizeof stamped &&
           stamped == hash_content(descriptor);
}

static bool is_of_kind(const char *path, const struct output_kind *kind)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    struct buffer head = {0};
    buffer_advance(&head, fread(buffer_reserve(&head, HEAD_BYTES), 1, HEAD_BYTES, file));
    const bool is_recognized =
        kind->is_stamped ? has_its_stamp(fileno(file)) : kind->recognizes(buffer_text(&head));
    fclose(file);
    buffer_clear(&head);
    return is_recognized;
}

static bool fail_as_in_use(const char *path, struct error *error)
{
    return FAIL(error, "%s is open in another program; close it there, or name another output",
                path);
}

bool output_check(struct output_request request, const struct output_kind *kind,
                  struct error *error)
{
    const char *path = request.path;
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT || FAIL(error, "cannot write %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode) || (!S_ISREG(status.st_mode) && kind->needs_file))
        return FAIL(error, "%s is not a regular file; name another output", path);
    if (!S_ISREG(status.st_mode) || (is_stdout(&status) && !kind->needs_file))
        return true;
    /* By the mode, since root may write anything. */
    if (!(status.st_mode & 0222))
        return FAIL(error, "%s is read-only; name another output", path);
    if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return FAIL(error, "cannot write %s: %s", path, strerror(errno));
    if (status.st_size && request.replacing == REPLACE_NOTHING)
        return FAIL(error, "%s is there already; give another name", path);
    if (status.st_size && request.replacing == REPLACE_SAME_KIND && !is_of_kind(path, kind))
        return FAIL(error,
                    "%s is there already, and is not %s; name another output, or replace it with "
                    "--force",
                    path, kind->name);
    return !lease_is_held(path) || fail_as_in_use(path, error);
}

/* Says that the output failed for that errno, and returns false. */
static bool output_fail(const struct output *output, int reason, struct error *error)
{
    return FAIL(error, "cannot write %s: %s", output->request.path, strerror(reason));
}

bool output_begin(struct output *output, struct output_request request,
                  const struct output_kind *kind, struct error *error)
{
    *output = (struct output){request, kind, output_resolve(request.path), .descriptor = -1};
    if (!output_check(request, kind, error))
        return false;
    struct stat status;
    const bool may_be_in_place = !kind->needs_file && stat(request.path, &status) == 0;
    if (may_be_in_place && is_stdout(&status))
        output->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    else if (may_be_in_place && !S_ISREG(status.st_mode))
        output->descriptor = open(request.path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    else if (temp_file_create_beside(&output->temp, output->final_path, kind->mode))
        output->descriptor = output->temp.descriptor;
    return output->descriptor >= 0 || output_fail(output, errno, error);
}

/* Where the group cannot be kept, its rights are not handed to another. */
static bool keep_rights(const struct output *output)
{
    struct stat earlier;
    if (stat(output->final_path, &earlier) != 0)
        return true;
    const bool keeps_group = fchown(output->descriptor, earlier.st_uid, earlier.st_gid) == 0 ||
                             fchown(output->descriptor, (uid_t)-1, earlier.st_gid) == 0;
    const mode_t mode = earlier.st_mode & (keeps_group ? 0777 : 0707);
    struct stat now; /* some file systems have one mode for all, and refuse to set it */
    return fchmod(output->descriptor, mode) == 0 ||
           (fstat(output->descriptor, &now) == 0 && now.st_mode == earlier.st_mode);
}

bool output_publish(struct output *output, struct error *error)
{
    if (!output->temp.path)
        return true;
    /* Again, since a file may have come or changed meanwhile. */
    if (!output_check(output->request, output->kind, error))
        return false;
    if (output->kind->is_stamped)
        stamp(output->descriptor);
    if (keep_rights(output) && fsync(output->descriptor) == 0 &&
        temp_file_publish(&output->temp, output->final_path))
        return true;
    return errno == EBUSY ? fail_as_in_use(output->request.path, error)
                          : output_fail(output, errno, error);
}

void output_end(struct output *output)
{
    if (output->final_path && !output->temp.path && output->descriptor >= 0)
        close(output->descriptor);
    temp_file_remove(&output->temp);
    free(output->final_path);
    *output = (struct output){0};
}

static bool print_into(const struct output *output, bool (*print)(void *context, FILE *file),
                       void *context, struct error *error)
{
    FILE *file = fdopen(dup(output->descriptor), "w");
    if (!file)
        return output_fail(output, errno, error);
    const bool is_printed = print(context, file);
    const bool has_failed = ferror(file);
    return fclose(file) != 0 || has_failed ? output_fail(output, errno, error) : is_printed;
}

bool output_print(struct output_request request, const struct output_kind *kind,
                  bool (*print)(void *context, FILE *file), void *context, struct error *error)
{
    struct output output;
    const bool is_written = output_begin(&output, request, kind, error) &&
                            print_into(&output, print, context, error) &&
                            output_publish(&output, error);
    output_end(&output);
    return is_written;
}
