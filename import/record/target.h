/* The process that a recording is about: one that exists, or a command to launch. */
#ifndef IMPORT_RECORD_TARGET_H
#define IMPORT_RECORD_TARGET_H

#include "core/load/load.h"
#include "import/record/invoker.h"

/* A zeroed target is the whole system, which never ends. */
struct target {
    pid_t pid;
    const char *program; /* if it is launched */
    bool is_detached, is_held, has_ended;
    int gate;   /* while it is held: the way to let it go, and to hear why it could not */
    int status; /* as from wait() */
};

bool target_attach(struct target *target, int pid, struct error *error);

/* Makes the process, and holds it just before its exec, so that tracing can begin first. A detached
 * one has no terminal, and /dev/null for its input and output. Call this before any thread starts.
 */
bool target_launch(struct target *target, struct path_list command, const struct invoker *invoker,
                   bool is_detached, struct error *error);

/* Lets it go, and fails if its exec does. */
bool target_release(struct target *target, struct error *error);

bool target_has_ended(struct target *target);

/* Asks a launched command to end, and waits a moment. False if it is still there. */
bool target_dismiss(struct target *target);

#endif
