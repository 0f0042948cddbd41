#include "import/instruments/archive/block_queue.h"

#include "core/base/arith.h"
#include "core/base/spill_file.h"

#define WINDOW_IDS BLOCK_QUEUE_WINDOW_IDS
#define BLOCKS_PER_CHUNK 256
#define PREFETCH_IDS 16

struct queued_block {
    struct block block;
    uint32_t due;
    uint32_t next; /* in the current window, another that is due at once */
};

#define CHUNK_BYTES (BLOCKS_PER_CHUNK * sizeof(struct queued_block))

struct later_window {
    ARRAY(struct queued_block) unwritten;
    ARRAY(uint64_t) chunks; /* offsets in the file */
};

struct block_queue {
    uint64_t now;                   /* an id; nothing is due before it */
    uint32_t first_due[WINDOW_IDS]; /* by id within the window: position in `current`, from 1 */
    ARRAY(struct queued_block) current;
    size_t current_waiting;
    ARRAY(struct later_window) windows;

    struct spill_file file;
    ARRAY(uint64_t) spare_chunks; /* read back, and free to be written again */
};

struct block_queue *block_queue_new(struct error *error)
{
    struct block_queue *queue = xcalloc(1, sizeof *queue);
    queue->file.error = error;
    return queue;
}

static void write_chunk(struct block_queue *queue, struct later_window *window)
{
    const uint64_t offset = queue->spare_chunks.count
                                ? queue->spare_chunks.items[--queue->spare_chunks.count]
                                : queue->file.length;
    spill_write(&queue->file, offset,
                (struct text){(const char *)window->unwritten.items, CHUNK_BYTES});
    ARRAY_PUSH(&window->chunks, offset);
    window->unwritten.count = 0;
}

static void add_current(struct block_queue *queue, struct queued_block queued)
{
    uint32_t *first = &queue->first_due[queued.due % WINDOW_IDS];
    queued.next = *first;
    ARRAY_PUSH(&queue->current, queued);
    *first = (uint32_t)queue->current.count;
    queue->current_waiting++;
}

void block_queue_push(struct block_queue *queue, uint32_t due, const struct block *block)
{
    const struct queued_block queued = {*block, due, 0};
    const size_t position = due / WINDOW_IDS;
    if (position == queue->now / WINDOW_IDS) {
        add_current(queue, queued);
        return;
    }
    if (position >= queue->windows.count)
        ARRAY_RESIZE(&queue->windows, position + 1);
    struct later_window *window = &queue->windows.items[position];
    ARRAY_PUSH(&window->unwritten, queued);
    if (window->unwritten.count == BLOCKS_PER_CHUNK)
        write_chunk(queue, window);
}

static void clear_window(struct later_window *window)
{
    ARRAY_CLEAR(&window->unwritten);
    ARRAY_CLEAR(&window->chunks);
}

static void enter_window(struct block_queue *queue, size_t position)
{
    queue->current.count = 0;
    if (position >= queue->windows.count)
        return;
    struct later_window *window = &queue->windows.items[position];
    ARRAY_EACH (const uint64_t, chunk, &window->chunks) {
        struct queued_block blocks[BLOCKS_PER_CHUNK];
        if (!spill_read(&queue->file, *chunk, blocks, CHUNK_BYTES))
            break;
        for (size_t i = 0; i < BLOCKS_PER_CHUNK; i++)
            add_current(queue, blocks[i]);
        ARRAY_PUSH(&queue->spare_chunks, *chunk);
    }
    ARRAY_EACH (const struct queued_block, queued, &window->unwritten)
        add_current(queue, *queued);
    clear_window(window);
}

bool block_queue_pop(struct block_queue *queue, uint32_t last_due, struct block *block)
{
    while (!queue->first_due[queue->now % WINDOW_IDS]) {
        if (queue->now >= last_due)
            return false;
        const uint64_t next_window = (queue->now / WINDOW_IDS + 1) * WINDOW_IDS;
        queue->now = queue->current_waiting ? queue->now + 1 : MIN(next_window, last_due);
        if (queue->now == next_window)
            enter_window(queue, (size_t)(queue->now / WINDOW_IDS));
        /* Blocks lie in the order that they came, so each pop would otherwise miss the cache. */
        const uint32_t soon = queue->first_due[(queue->now + PREFETCH_IDS) % WINDOW_IDS];
        if (soon)
            __builtin_prefetch(&queue->current.items[soon - 1]);
    }
    uint32_t *first = &queue->first_due[queue->now % WINDOW_IDS];
    const struct queued_block *queued = &queue->current.items[*first - 1];
    *block = queued->block;
    *first = queued->next;
    queue->current_waiting--;
    return true;
}

void block_queue_free(struct block_queue *queue)
{
    spill_close(&queue->file);
    ARRAY_EACH (struct later_window, window, &queue->windows)
        clear_window(window);
    ARRAY_CLEAR(&queue->windows);
    ARRAY_CLEAR(&queue->current);
    ARRAY_CLEAR(&queue->spare_chunks);
    free(queue);
}
