/* Making a kdebug stream, from the kernel or from a file. import/capture/ does it, and the commands
 * reach it through the loader. */
#ifndef CORE_CAPTURE_H
#define CORE_CAPTURE_H

#include "core/load.h"

#include <stdio.h>

struct replay_request {
    const char *path; /* "-" is stdin */
    double speed;     /* 1 for the recorded pace */
    struct {
        int numerator, denominator; /* ns for each tick; zeros to trust the file */
    } timebase;
    bool (*should_stop)(void);
};

struct capturer {
    /* Copies a capture to `out`, each record when its time has come. */
    bool (*replay)(const struct replay_request *request, FILE *out, struct error *error);
};

#endif
