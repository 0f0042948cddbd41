/* What `record --self-test` records. */
#ifndef IMPORT_RECORD_WORKLOAD_H
#define IMPORT_RECORD_WORKLOAD_H

#include "import/record/kernel.h"

/* Spins within a signpost and sleeps by turns, for ten seconds or until it is told to stop. */
void workload_run(const struct kernel *kernel, bool (*should_stop)(void));

/* The path of this program, which the caller frees; or NULL. */
char *workload_find_program(const struct kernel *kernel, struct error *error);

#endif
