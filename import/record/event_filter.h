/* Thins the kernel's records to those that were asked for and that the importer has a use for.
 *
 * The kernel filters by subclass and not by code, forgets a process at an exec, and knows nothing
 * of its children. The filter does the rest. A zeroed one keeps nothing. */
#ifndef IMPORT_RECORD_EVENT_FILTER_H
#define IMPORT_RECORD_EVENT_FILTER_H

#include "core/base/hash.h"
#include "import/record/options.h"
#include "import/record/tracing.h"

#define EVENT_LOST 0x07020008

struct event_filter {
    ARRAY(struct filter_rule) rules;
    bool has_target, follows_children;
    struct map processes;                       /* pid -> see event_filter.c */
    struct map target_threads;                  /* tid -> 1 */
    struct map excluded_pids, excluded_threads; /* likewise */
};

void event_filter_keep_kinds(struct event_filter *filter, unsigned kinds);
void event_filter_keep_patterns(struct event_filter *filter, const struct event_patterns *patterns);

/* Of other processes, only what tells who had the CPUs and the disks is then kept. */
void event_filter_set_target(struct event_filter *filter, int pid, bool follows_children);

/* For a process that the kernel was told to leave out. It still logs what an interrupt does on that
 * process's threads, which includes each sample without its stack. */
void event_filter_exclude(struct event_filter *filter, int pid);

/* What the kernel must log for the filter's sake. */
void event_filter_fill_types(const struct event_filter *filter, struct type_filter *types);

/* Shows it the threads that exist. A process in the first list is no child of the target. */
void event_filter_add_threads(struct event_filter *filter, const struct kernel_threads *threads,
                              bool is_first);

/* Whether a process is the target, or a child that is followed, as far as records have come. */
bool event_filter_is_of_target(const struct event_filter *filter, uint64_t pid);

/* Moves those that are kept to the front, and returns their number. */
size_t event_filter_apply(struct event_filter *filter, struct kernel_record *records, size_t count);

void event_filter_clear(struct event_filter *filter);

#endif
