/* What a report says of itself, before its first process. */
#ifndef IMPORT_SPINDUMP_HEADER_H
#define IMPORT_SPINDUMP_HEADER_H

#include "core/write/writer.h"

#define TIMELINE_SIGN "Timeline format"

struct spin_header {
    int64_t step_count;
    int64_t step_ns, step_bytes; /* what a sample weighs, if either is known */
    bool is_timeline, is_hang;
    int64_t target_pid;
    string_id command;
    int64_t start_unix_ns, end_unix_ns; /* or 0, like the durations */
    int64_t duration_ns, sampled_ns;
};

#define NO_SPIN_HEADER ((struct spin_header){.target_pid = NO_PID})

void spin_header_read(struct spin_header *header, struct writer *writer, struct text line);

/* Describes the run, once the header has ended. */
void spin_header_finish(struct spin_header *header, struct writer *writer);

/* Adds the hang that the report is about, if it is and has a clock. */
void spin_header_add_hang(const struct spin_header *header, struct writer *writer, owner_id owner);

#endif
