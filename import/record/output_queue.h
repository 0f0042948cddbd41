/* A bounded queue, and a thread that empties it into a descriptor, so that the thread that reads
 * the kernel never waits for a pipe or a disk. */
#ifndef IMPORT_RECORD_OUTPUT_QUEUE_H
#define IMPORT_RECORD_OUTPUT_QUEUE_H

#include "core/base/text.h"

struct output_queue;

/* Lets the queue's thread put bytes of its own into the output. */
struct queue_stage {
    /* Is shown the next bytes, and returns how many of them are to follow what it adds to `lead`:
     * at least one. It may be NULL. */
    size_t (*prepare)(void *context, struct output_queue *queue, struct text queued,
                      struct buffer *lead);
    void *context;
};

/* The descriptor is borrowed. */
struct output_queue *output_queue_new(int descriptor, size_t capacity_bytes,
                                      struct queue_stage stage, struct error *error);

/* For the stage: whether holding up the queue any longer could cost what is in it. */
bool output_queue_is_pressed(struct output_queue *queue);

/* Takes all of the bytes, or if they do not fit, none. */
bool output_queue_offer(struct output_queue *queue, struct text bytes);

size_t output_queue_bytes(struct output_queue *queue);

/* The errno of the write that failed, after which there is no other; or 0. */
int output_queue_failure(struct output_queue *queue);

/* Waits until all is written or a write fails. Once `should_stop` says so, it waits only while the
 * reader keeps taking something. */
void output_queue_drain(struct output_queue *queue, bool (*should_stop)(void));

/* Abandons what is still queued. */
void output_queue_free(struct output_queue *queue);

#endif
