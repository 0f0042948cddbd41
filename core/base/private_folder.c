#include "core/base/private_folder.h"

#include "core/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

char *private_folder_path(const char *variable, const char *usual)
{
    const char *base = getenv(variable), *home = getenv("HOME");
    if (base && base[0] == '/')
        return string_printf("%s/lanescope", base);
    return home && home[0] ? string_printf("%s/%s/lanescope", home, usual) : NULL;
}

bool private_folder_make(const char *path, struct error *error)
{
    int reason = 0;
    for (const char *end = path; *end;) {
        end += 1 + strcspn(end + 1, "/");
        char *part = text_copy(text_between(path, end));
        if (access(part, F_OK) != 0 && mkdir(part, 0700) != 0 && errno != EEXIST && !reason)
            reason = errno;
        free(part);
    }
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL(error, "cannot make %s: %s", path, strerror(reason ? reason : errno));
    if (!S_ISDIR(status.st_mode))
        return FAIL(error, "%s is not a folder", path);
    return (status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH))) ||
           FAIL(error, "someone else can write in %s", path);
}
