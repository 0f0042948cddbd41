/* A source that another thread fills, block by block, while its reader is busy with those before.
 * Copying from the system's cache is a tenth of an import, and inflating can be half. */
#include "core/base/arith.h"
#include "core/base/worker.h"
#include "import/common/io/source.h"

#define BLOCK_BYTES ((size_t)1 << 20)
#define BLOCK_COUNT 4

struct read_block {
    struct buffer bytes; /* fewer than BLOCK_BYTES only in the last */
    double fraction;
};

struct read_ahead {
    struct source base;
    struct source *lender; /* the worker's, until it has ended */
    struct worker worker;
    struct read_block blocks[BLOCK_COUNT];
    struct text unread;
    const struct read_block *current;
};

static void read_block(void *context, size_t slot)
{
    struct read_ahead *ahead = context;
    struct buffer *bytes = &ahead->blocks[slot].bytes;
    buffer_truncate(bytes, 0);
    buffer_advance(bytes,
                   source_read(ahead->lender, buffer_reserve(bytes, BLOCK_BYTES), BLOCK_BYTES));
    ahead->blocks[slot].fraction = source_fraction(ahead->lender);
}

static void take_block(struct read_ahead *ahead)
{
    const struct read_block *block = ahead->current = &ahead->blocks[worker_take(&ahead->worker)];
    ahead->unread = buffer_text(&block->bytes);
    /* It is only for showing progress, so an estimate will do for what is being inflated. */
    const uint64_t known_bytes = ahead->base.read_bytes + block->bytes.length;
    ahead->base.size_bytes =
        1 + (block->fraction > 0 ? (uint64_t)((double)known_bytes / block->fraction) : known_bytes);
}

static size_t read_taken(struct source *source, char *into, size_t most)
{
    struct read_ahead *ahead = (struct read_ahead *)source;
    if (!ahead->unread.length && ahead->current->bytes.length == BLOCK_BYTES)
        take_block(ahead);
    const size_t count = MIN(most, ahead->unread.length);
    if (!count) {
        worker_wait(&ahead->worker);
        if (source_failure(ahead->lender))
            error_set(&source->error, "%s", source_failure(ahead->lender));
    }
    memcpy(into, ahead->unread.data, count);
    ahead->unread = text_skip(ahead->unread, count);
    return count;
}

static void stop(struct source *source)
{
    struct read_ahead *ahead = (struct read_ahead *)source;
    worker_clear(&ahead->worker);
    for (size_t i = 0; i < BLOCK_COUNT; i++)
        buffer_clear(&ahead->blocks[i].bytes);
}

struct source *source_read_ahead(struct source *lender)
{
    static const struct source_type type = {read_taken, stop};
    if (!source_can_read_ahead(lender))
        return NULL;
    struct read_ahead *ahead = xcalloc(1, sizeof *ahead);
    ahead->base.type = &type;
    ahead->lender = lender;
    worker_init(&ahead->worker, BLOCK_COUNT, read_block, ahead);
    worker_start(&ahead->worker);
    take_block(ahead);
    return &ahead->base;
}
