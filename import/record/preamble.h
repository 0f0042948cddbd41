/* Puts into a stream what was there before tracing began, and so is in none of the kernel's
 * records. Each function adds bytes to `out`. */
#ifndef IMPORT_RECORD_PREAMBLE_H
#define IMPORT_RECORD_PREAMBLE_H

#include "core/base/text.h"
#include "import/record/tracing.h"

#include <time.h>

struct preamble {
    const struct kernel *kernel;
    struct kernel_threads threads;
    uint64_t tick; /* for every record that is added */
};

/* The header of version 2, with its map of threads. `date` is that of the first record. */
void preamble_add_header(const struct preamble *preamble, struct timespec date, struct buffer *out);

/* The same map as records, for the middle of a stream. */
void preamble_add_threads(const struct preamble *preamble, struct buffer *out);

void preamble_add_thread_names(const struct preamble *preamble, struct buffer *out);

/* `program` is NULL for a process that is in the list under its own name. */
void preamble_add_target(const struct preamble *preamble, int pid, const char *program,
                         struct buffer *out);

/* Whether a file that begins so was written by the recorder, whose first record is its own. */
bool preamble_begins(struct text head);

#endif
