/* For profilers that sample waiting threads too, and write a stretch of like samples once.
 *
 * A stretch becomes a thread's state, and samples. One on a CPU has a sample for each step. A wait
 * has a single sample that weighs them all, since thousands of threads wait through every step; so
 * queries take the part of it that is in their range from the state. */
#ifndef IMPORT_COMMON_SAMPLED_STATES_H
#define IMPORT_COMMON_SAMPLED_STATES_H

#include "core/write/writer.h"

/* Of the samples that stretches add beyond one each. A few bytes can claim any number. */
#define MAX_SPREAD_SAMPLES 5000000

struct stretch {
    owner_id owner; /* a process has no states, since its stretches may overlap */
    enum state state;
    stack_id stack;
    struct range time;
    int64_t step_count;
    string_id detail, fields; /* as an interval's */
    owner_id blocker;         /* the thread that it waits for, or 0 */
};

struct sampled_states {
    struct writer *writer;
    int64_t step_ns;
    struct interval_kind kind;
    struct interval held; /* the last state, which the next stretch may prolong */
    int64_t spread_count;
};

struct sampled_states sampled_states_begin(struct writer *writer, int64_t step_ns);
void sampled_states_add(struct sampled_states *states, const struct stretch *stretch);
void sampled_states_finish(struct sampled_states *states);

#endif
