/* Thins the kernel's records to those that were asked for and that the importer has a use for.
 *
 * The kernel filters by subclass and not by code, forgets a process at an exec, and knows nothing
 * of its children. The sieve does the rest. A zeroed one keeps nothing. */
#ifndef IMPORT_CAPTURE_SIEVE_H
#define IMPORT_CAPTURE_SIEVE_H

#include "core/base/hash.h"
#include "core/capture.h"
#include "import/capture/tracing.h"

#define EVENT_LOST 0x07020008

struct sieve {
    ARRAY(struct sieve_rule) rules;
    bool has_target, follows_children;
    struct map processes;                     /* pid -> see sieve.c */
    struct map target_threads;                /* tid -> 1 */
    struct map shunned_pids, shunned_threads; /* likewise */
};

void sieve_keep_kinds(struct sieve *sieve, unsigned kinds);
void sieve_keep_patterns(struct sieve *sieve, const struct event_patterns *patterns);

/* Of other processes, only what tells who had the CPUs and the disks is then kept. */
void sieve_set_target(struct sieve *sieve, int pid, bool follows_children);

/* For a process that the kernel was told to leave out. It still logs what an interrupt does on that
 * process's threads, which includes each sample without its stack. */
void sieve_shun(struct sieve *sieve, int pid);

/* What the kernel must log for the sieve's sake. */
void sieve_fill_filter(const struct sieve *sieve, struct type_filter *filter);

/* Shows it the threads that exist. A process in the first list is no child of the target. */
void sieve_meet(struct sieve *sieve, const struct kernel_threads *threads, bool is_first);

/* Moves those that are kept to the front, and returns their number. */
size_t sieve_thin(struct sieve *sieve, struct kernel_record *records, size_t count);

void sieve_clear(struct sieve *sieve);

#endif
