/* Puts the names of addresses into the stream, ahead of the first sample that has them.
 *
 * It runs on the output queue's thread, which shows each stretch of records to the namer and waits
 * for its answers. A namer that is slow or dead costs names, and never records. */
#ifndef IMPORT_RECORD_NAME_STAGE_H
#define IMPORT_RECORD_NAME_STAGE_H

#include "import/record/companion.h"
#include "import/record/namer.h"
#include "import/record/output_queue.h"

/* Once the queue has the stage, this is its thread's until it is freed. */
struct name_stage {
    struct companion namer;
    size_t bytes_to_skip; /* nothing may come before the stream's first record */
    uint64_t last_tick;   /* of what has passed */
    struct buffer questions;
    int64_t unanswered_count; /* of stretches */
    bool has_asked, is_given_up;
    int64_t record_count; /* that it has added */
    struct error trouble;
};

/* `pid` is that of a target that was running already, or 0. A failure is left in `trouble`. */
void name_stage_start(struct name_stage *stage, const struct kernel *kernel,
                      const struct invoker *invoker, const struct kernel_threads *threads, int pid);

/* For a stream that has that many bytes up to the end of its first record, and that first tick. */
struct queue_stage name_stage_for_queue(struct name_stage *stage, size_t opening_bytes,
                                        uint64_t tick);

/* Once the queue has been freed. */
void name_stage_stop(struct name_stage *stage);

#endif
