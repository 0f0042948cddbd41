/* A file being written in a private folder, with whatever SQLite puts beside it.
 *
 * The owner keeps the folder locked. One that is not locked was left by a process that was killed,
 * and whoever next makes one in the same place removes it. */
#ifndef CORE_BASE_TEMP_FILE_H
#define CORE_BASE_TEMP_FILE_H

#include "core/base/error.h"

#include <sys/types.h>

/* A zeroed one has ended, or never began. */
struct temp_file {
    char *folder, *path;
    int descriptor; /* of the file, for writing */
    int lock;
};

/* On the file system of its final name, with `mode` less the umask. Sets errno on failure. */
bool temp_file_create_beside(struct temp_file *temp, const char *final_path, mode_t mode);

/* In TMPDIR, for one that is never to be published. */
bool temp_file_create(struct temp_file *temp, struct error *error);

/* Removes the abandoned temporary files in TMPDIR. */
void temp_file_sweep(void);

/* After a failure, whether the disk was not to blame. It spoils the temporary file. */
bool temp_file_has_room(const struct temp_file *temp, struct error *error);

/* Renames the file, which SQLite must have closed. Sets errno on failure: EBUSY if the file that it
 * would replace is in use. */
bool temp_file_publish(const struct temp_file *temp, const char *path);

/* Removes the folder and all that is still in it, which SQLite must have closed. */
void temp_file_remove(struct temp_file *temp);

/* TMPDIR, or /tmp. */
const char *temporary_folder(void);

#endif
