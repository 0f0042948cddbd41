/* Blocks of memory that wait for an event id, in bounded memory.
 *
 * Ids are cut into windows. The blocks due in the current window are in a table by id, and those
 * due later go to a temporary file, a chunk at a time, until their window comes. So both pushing
 * and popping take constant time, however many blocks wait and however long.
 *
 * It is not an external_sort, since blocks are pushed between pops. Where they are not, that would
 * still take 350 ns for each of two million, in place of 90. */
#ifndef IMPORT_INSTRUMENTS_ARCHIVE_BLOCK_QUEUE_H
#define IMPORT_INSTRUMENTS_ARCHIVE_BLOCK_QUEUE_H

#include "core/base/alloc.h"
#include "core/model/model.h"

#define BLOCK_QUEUE_WINDOW_IDS (UINT32_C(1) << 17)

struct block {
    int64_t start_ns, end_ns;
    uint64_t address;
    uint32_t size_bytes;
    uint32_t category; /* a position in the ledger */
    uint32_t backtrace;
    uint32_t creator; /* the id of the event that made it */
};

/* If the temporary file fails, blocks are lost and `error` is set. */
struct block_queue *block_queue_new(struct error *error);

/* `due` must lie after the `last_due` of every pop so far. */
void block_queue_push(struct block_queue *queue, uint32_t due, const struct block *block);

/* Takes the block that is due first, unless that is after `last_due`. */
bool block_queue_pop(struct block_queue *queue, uint32_t last_due, struct block *block);

void block_queue_free(struct block_queue *queue);

#endif
