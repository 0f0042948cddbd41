/* A tree of files, which is a directory, a zip or a tar.
 *
 * Only listed files can be opened, so no name within a file can lead outside the tree. Links are
 * followed; those of an archive, only within it. macOS's `__MACOSX/` and `._*` companions are left
 * out. */
#ifndef IMPORT_COMMON_IO_FOLDER_H
#define IMPORT_COMMON_IO_FOLDER_H

#include "core/base/alloc.h"
#include "import/common/io/source.h"

#include <stdio.h>

struct folder_file {
    char *path; /* from the top of the tree, with no leading slash */
    uint64_t size_bytes;
    uint64_t place;       /* its index in a zip, its offset in a tar's copy, or file_identity() */
    uint64_t limit_bytes; /* where the limit of inflate.h ends a file of an archive, or 0 */
    bool is_link, is_broken_link;

    /* The same file is listed under a better name. It stays, since a bundle may need it under both,
     * as git-annex makes one file of all that have the same content. */
    bool is_alias;
};

struct folder {
    ARRAY(struct folder_file) files; /* sorted by path */

    /* One of these. */
    char *directory;
    struct zip *zip;
    FILE *spill;

    uint64_t outermost_bytes; /* the size of an archive, or of the file that it came in */
};

/* Its start can still be read, to tell its format. */
static inline bool folder_file_inflates_too_far(const struct folder_file *file)
{
    return file->limit_bytes && file->size_bytes > file->limit_bytes;
}

/* As in .git/, where the links of a git-annex tree lead. */
static inline bool folder_file_is_hidden(const struct folder_file *file)
{
    return file->path[0] == '.' || strstr(file->path, "/.");
}

/* What a broken link in it is, and what to do. */
const char *folder_explain_broken_link(const struct folder *folder);

bool folder_looks_like_zip(struct text head);
bool folder_looks_like_tar(struct text head);

struct folder *folder_open_directory(const char *path, struct error *error);
struct folder *folder_open_zip(const char *path, struct error *error);

struct folder *folder_open_tar(struct source *source, struct error *error);

/* For a zip that cannot be read in place, such as one on stdin: copies it to a temporary file. */
struct folder *folder_open_zip_stream(struct source *source, struct error *error);

/* Borrows the bytes until the folder is closed. */
struct folder *folder_open_zip_bytes(struct text bytes, struct error *error);

void folder_close(struct folder *folder);

const struct folder_file *folder_find(const struct folder *folder, const char *format, ...)
    PRINTF_LIKE(2, 3);

/* Close the source before the folder. */
struct source *folder_open_file(struct folder *folder, const struct folder_file *file,
                                struct error *error);

/* Fills an empty buffer with a whole file, inflated if it is compressed. A null `file` is reported
 * as missing. */
bool folder_read_file(struct folder *folder, const struct folder_file *file, struct buffer *into,
                      struct error *error);

/* The same for a file that may end in a long run of zeros. */
bool folder_read_padded_file(struct folder *folder, const struct folder_file *file,
                             struct buffer *into, struct error *error);

#endif
