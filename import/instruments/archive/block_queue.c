#include "import/instruments/archive/block_queue.h"

#include "core/base/arith.h"
#include "core/base/spill_file.h"

#include <errno.h>
#include <unistd.h>

#define WINDOW_IDS BLOCK_QUEUE_WINDOW_IDS
#define ENTRIES_PER_CHUNK 256
#define PREFETCH_IDS 16

struct queued_block {
    struct block block;
    uint32_t due;
    uint32_t next; /* in the current window, another that is due at once */
};

#define CHUNK_BYTES (ENTRIES_PER_CHUNK * sizeof(struct queued_block))

struct later_window {
    ARRAY(struct queued_block) unwritten;
    ARRAY(uint32_t) chunks;
};

struct block_queue {
    uint64_t now;                   /* an id; nothing is due before it */
    uint32_t first_due[WINDOW_IDS]; /* by id within the window: position in `current`, from 1 */
    ARRAY(struct queued_block) current;
    size_t current_waiting;
    ARRAY(struct later_window) windows;

    int descriptor; /* -1 until the file is needed */
    uint32_t chunk_count;
    ARRAY(uint32_t) spare_chunks; /* read back, and free to be written again */
    int failure;                  /* an errno */
};

struct block_queue *block_queue_new(void)
{
    struct block_queue *queue = xcalloc(1, sizeof *queue);
    queue->descriptor = -1;
    return queue;
}

static void write_chunk(struct block_queue *queue, struct later_window *window)
{
    window->unwritten.count = 0;
    if (queue->failure)
        return;
    if (queue->descriptor < 0)
        queue->descriptor = spill_open();
    const uint32_t chunk = queue->spare_chunks.count
                               ? queue->spare_chunks.items[--queue->spare_chunks.count]
                               : queue->chunk_count++;
    const ssize_t written = queue->descriptor < 0
                                ? -1
                                : pwrite(queue->descriptor, window->unwritten.items, CHUNK_BYTES,
                                         (off_t)chunk * (off_t)CHUNK_BYTES);
    if (written == (ssize_t)CHUNK_BYTES)
        ARRAY_PUSH(&window->chunks, chunk);
    else
        queue->failure = written < 0 ? errno : ENOSPC;
}

static void add_current(struct block_queue *queue, struct queued_block entry)
{
    uint32_t *first = &queue->first_due[entry.due % WINDOW_IDS];
    entry.next = *first;
    ARRAY_PUSH(&queue->current, entry);
    *first = (uint32_t)queue->current.count;
    queue->current_waiting++;
}

void block_queue_push(struct block_queue *queue, uint32_t due, const struct block *block)
{
    const struct queued_block entry = {*block, due, 0};
    const size_t position = due / WINDOW_IDS;
    if (position == queue->now / WINDOW_IDS) {
        add_current(queue, entry);
        return;
    }
    if (position >= queue->windows.count)
        ARRAY_RESIZE(&queue->windows, position + 1);
    struct later_window *window = &queue->windows.items[position];
    ARRAY_PUSH(&window->unwritten, entry);
    if (window->unwritten.count == ENTRIES_PER_CHUNK)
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
    ARRAY_EACH (const uint32_t, chunk, &window->chunks) {
        struct queued_block entries[ENTRIES_PER_CHUNK];
        const ssize_t count =
            pread(queue->descriptor, entries, CHUNK_BYTES, (off_t)*chunk * (off_t)CHUNK_BYTES);
        if (count != (ssize_t)CHUNK_BYTES) {
            queue->failure = count < 0 ? errno : EIO;
            break;
        }
        for (size_t i = 0; i < ENTRIES_PER_CHUNK; i++)
            add_current(queue, entries[i]);
        ARRAY_PUSH(&queue->spare_chunks, *chunk);
    }
    ARRAY_EACH (const struct queued_block, entry, &window->unwritten)
        add_current(queue, *entry);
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
        /* Entries lie in the order that they came, so each pop would otherwise miss the cache. */
        const uint32_t soon = queue->first_due[(queue->now + PREFETCH_IDS) % WINDOW_IDS];
        if (soon)
            __builtin_prefetch(&queue->current.items[soon - 1]);
    }
    uint32_t *first = &queue->first_due[queue->now % WINDOW_IDS];
    const struct queued_block *entry = &queue->current.items[*first - 1];
    *block = entry->block;
    *first = entry->next;
    queue->current_waiting--;
    return true;
}

bool block_queue_check(const struct block_queue *queue, struct error *error)
{
    return !queue->failure || spill_fail(error, queue->failure);
}

void block_queue_free(struct block_queue *queue)
{
    if (queue->descriptor >= 0)
        close(queue->descriptor);
    ARRAY_EACH (struct later_window, window, &queue->windows)
        clear_window(window);
    ARRAY_CLEAR(&queue->windows);
    ARRAY_CLEAR(&queue->current);
    ARRAY_CLEAR(&queue->spare_chunks);
    free(queue);
}
