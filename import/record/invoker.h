/* The user who ran sudo. Root is needed for the kernel alone: every file that the command line
 * names is opened, and every command is run, with that user's rights. So a sudoers rule that allows
 * `record` with any arguments gives away neither root's files nor a root shell. */
#ifndef IMPORT_RECORD_INVOKER_H
#define IMPORT_RECORD_INVOKER_H

#include "core/base/error.h"

#include <sys/types.h>

/* A zeroed one stands for whoever runs the process, and makes the calls below do nothing. */
struct invoker {
    bool is_other;
    uid_t uid;
    gid_t gid;
};

/* Also takes on the user's groups, home and name, none of which root needs. */
bool invoker_find(struct invoker *invoker, struct error *error);

/* Acts as the user until invoker_leave(), which is to be called even if this fails. */
bool invoker_enter(const struct invoker *invoker, struct error *error);
void invoker_leave(const struct invoker *invoker);

/* There is no way back. Sets errno on failure. */
bool invoker_become(const struct invoker *invoker);

bool give_up_root(struct error *error);

#endif
