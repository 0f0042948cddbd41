/* A file being written under a temporary name, so that a failure leaves nothing behind. */
#ifndef CORE_DRAFT_H
#define CORE_DRAFT_H

#include "core/base/error.h"

struct draft {
    char *path;
    int descriptor;
};

/* Beside its final name. Sets errno on failure. Also removes the drafts that processes which were
 * killed have left in that folder, once they are an hour old. */
bool draft_begin(struct draft *draft, const char *final_path);

/* In TMPDIR, for one that is never to have a name. */
bool draft_begin_temporary(struct draft *draft, struct error *error);

/* After a failure, whether the disk was not to blame. It spoils the draft. */
bool draft_has_room(const struct draft *draft, struct error *error);

/* Sends it to disk, and renames it. Sets errno on failure. */
bool draft_publish(const struct draft *draft, const char *path);

/* Removes the file unless it has been renamed. Whoever has it open can go on reading. */
void draft_end(struct draft *draft);

#endif
