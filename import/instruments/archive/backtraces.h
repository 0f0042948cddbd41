/* Turns the backtrace ids of records into stacks, each when it is first asked for. */
#ifndef IMPORT_INSTRUMENTS_ARCHIVE_BACKTRACES_H
#define IMPORT_INSTRUMENTS_ARCHIVE_BACKTRACES_H

#include "import/instruments/archive/run.h"
#include "import/instruments/metadata/symbols.h"

struct backtrace {
    stack_id stack;
    int64_t pid; /* or NO_PID */
};

/* The descriptor has the addresses, and the XRBacktraceRepository leads to their names. Both are
 * borrowed. `innermost` says what the first address of each is; the rest are return addresses. */
struct backtraces *backtraces_new(const struct archived_run *run, struct ts_value descriptor,
                                  struct ts_value repository, enum address_kind innermost);

struct backtrace backtraces_get(struct backtraces *self, uint32_t id);

/* Call it after the last backtraces_get(). */
void backtraces_warn_if_unnamed(const struct backtraces *self);

void backtraces_free(struct backtraces *self);

/* Makes the process of an XRBacktraceRepository the run's target, and returns its pid or NO_PID. */
int64_t repository_set_target(struct archived_run *run, struct ts_value repository);

#endif
