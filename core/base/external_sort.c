#include "core/base/external_sort.h"

#include "core/base/arith.h"
#include "core/base/min_heap.h"

#define RUN_BYTES ((size_t)16 << 20)
#define BLOCK_BYTES ((size_t)64 << 10)

/* A record is this, the item and the payload. It is not aligned, so it is read by copying. */
struct record_header {
    struct order_key key;
    size_t record_bytes;
};

struct sort_place {
    struct order_key key;
    size_t position; /* of a record or a run. It grows with arrival, which makes the sort stable. */
};

struct sorted_run {
    uint64_t next_offset, end_offset; /* of what is still in the file */
    struct buffer block;
    size_t taken;
};

static struct record_header header_at(const char *bytes)
{
    struct record_header header;
    memcpy(&header, bytes, sizeof header);
    return header;
}

static inline int compare_places(const void *left, const void *right)
{
    const struct sort_place *a = left, *b = right;
    return a->key.major != b->key.major   ? COMPARE(a->key.major, b->key.major)
           : a->key.minor != b->key.minor ? COMPARE(a->key.minor, b->key.minor)
                                          : COMPARE(a->position, b->position);
}

static bool place_precedes(const void *a, const void *b)
{
    return compare_places(a, b) < 0;
}

void external_sort_init(struct external_sort *sort, size_t item_bytes, struct error *error)
{
    *sort = (struct external_sort){item_bytes, RUN_BYTES, .file = {error}};
}

/* The last run stays in memory, so a small sort needs no file. */
static void end_run(struct external_sort *sort, bool is_last)
{
    struct sorted_run run = {sort->file.length, sort->file.length};
    ARRAY_SORT(&sort->places, compare_places);
    for (size_t i = 0; i < sort->places.count; i++) {
        const char *record = sort->records.data + sort->places.items[i].position;
        buffer_add(&run.block, (struct text){record, header_at(record).record_bytes});
        if (!is_last && (run.block.length >= BLOCK_BYTES || i + 1 == sort->places.count)) {
            spill_write(&sort->file, run.end_offset, buffer_text(&run.block));
            run.end_offset += run.block.length;
            buffer_truncate(&run.block, 0);
        }
    }
    ARRAY_PUSH(&sort->runs, run);
    buffer_truncate(&sort->records, 0);
    sort->places.count = 0;
}

void external_sort_add(struct external_sort *sort, struct order_key key, const void *item,
                       struct text payload)
{
    const struct record_header header = {key, sizeof header + sort->item_bytes + payload.length};
    ARRAY_PUSH(&sort->places, (struct sort_place){key, sort->records.length});
    buffer_add(&sort->records, (struct text){(const char *)&header, sizeof header});
    buffer_add(&sort->records, (struct text){item, sort->item_bytes});
    buffer_add(&sort->records, payload);
    sort->count++;
    if (sort->records.length >= sort->run_bytes)
        end_run(sort, false);
}

/* Makes sure that the block holds `count` more bytes. False if the run has no more. */
static bool fill(struct external_sort *sort, struct sorted_run *run, size_t count)
{
    const size_t ready = run->block.length - run->taken;
    if (ready >= count)
        return true;
    const size_t wanted = (size_t)MIN(count + BLOCK_BYTES, run->end_offset - run->next_offset);
    if (!wanted)
        return false;
    memmove(run->block.data, run->block.data + run->taken, ready);
    buffer_truncate(&run->block, ready);
    run->taken = 0;
    if (!spill_read(&sort->file, run->next_offset, buffer_reserve(&run->block, wanted), wanted))
        return false;
    buffer_advance(&run->block, wanted);
    run->next_offset += wanted;
    return true;
}

/* Brings the next record of the run at `head->position` into memory, and gives `head` its key. */
static bool load_head(struct external_sort *sort, struct sort_place *head)
{
    struct sorted_run *run = &sort->runs.items[head->position];
    if (!fill(sort, run, sizeof(struct record_header)))
        return false;
    const struct record_header header = header_at(run->block.data + run->taken);
    head->key = header.key;
    return fill(sort, run, header.record_bytes);
}

static void begin_merge(struct external_sort *sort)
{
    sort->is_merging = true;
    end_run(sort, true);
    buffer_clear(&sort->records);
    for (struct sort_place head = {0}; head.position < sort->runs.count; head.position++)
        if (load_head(sort, &head))
            MIN_HEAP_PUSH(&sort->places, &head, place_precedes);
}

static void advance_merge(struct external_sort *sort)
{
    struct sort_place head = sort->places.items[0];
    if (load_head(sort, &head))
        MIN_HEAP_REPLACE_FIRST(&sort->places, &head, place_precedes);
    else
        MIN_HEAP_POP(&sort->places, place_precedes);
}

bool external_sort_take(struct external_sort *sort, void *item, struct text *payload)
{
    if (sort->is_merging)
        advance_merge(sort);
    else
        begin_merge(sort);
    if (!sort->places.count) {
        external_sort_clear(sort);
        return false;
    }
    struct sorted_run *run = &sort->runs.items[sort->places.items[0].position];
    const char *start = run->block.data + run->taken;
    const struct text record = {start, header_at(start).record_bytes};
    run->taken += record.length;
    memcpy(item, start + sizeof(struct record_header), sort->item_bytes);
    if (payload)
        *payload = text_skip(record, sizeof(struct record_header) + sort->item_bytes);
    return true;
}

void external_sort_clear(struct external_sort *sort)
{
    buffer_clear(&sort->records);
    ARRAY_CLEAR(&sort->places);
    ARRAY_EACH (struct sorted_run, run, &sort->runs)
        buffer_clear(&run->block);
    ARRAY_CLEAR(&sort->runs);
    spill_close(&sort->file);
    sort->count = 0;
    sort->is_merging = false;
}
