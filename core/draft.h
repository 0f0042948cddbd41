/* A file being written in a private folder, with whatever SQLite puts beside it.
 *
 * The owner keeps the folder locked. One that is not locked was left by a process that was killed,
 * and the next draft in the same place removes it. */
#ifndef CORE_DRAFT_H
#define CORE_DRAFT_H

#include "core/base/error.h"

#include <sys/types.h>

/* A zeroed one has ended, or never began. */
struct draft {
    char *folder, *path;
    int descriptor; /* of the file, for writing */
    int lock;
};

/* On the file system of its final name, with `mode` less the umask. Sets errno on failure. */
bool draft_begin(struct draft *draft, const char *final_path, mode_t mode);

/* In TMPDIR, for one that is never to be published. */
bool draft_begin_temporary(struct draft *draft, struct error *error);

/* Removes the abandoned drafts in TMPDIR. */
void draft_sweep_temporary(void);

/* After a failure, whether the disk was not to blame. It spoils the draft. */
bool draft_has_room(const struct draft *draft, struct error *error);

/* Renames the file, which SQLite must have closed. Sets errno on failure: EBUSY if the file that it
 * would replace is in use. */
bool draft_publish(const struct draft *draft, const char *path);

/* Removes the folder and all that is still in it, which SQLite must have closed. */
void draft_end(struct draft *draft);

/* TMPDIR, or /tmp. */
const char *temporary_folder(void);

#endif
