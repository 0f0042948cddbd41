#include "core/base/external_sort.h"

#include "core/base/arith.h"
#include "core/base/min_heap.h"

#define RUN_BYTES ((size_t)16 << 20)
#define BLOCK_BYTES ((size_t)64 << 10)

#define DIGIT_BITS 11
#define DIGIT_LIMIT (1U << DIGIT_BITS)

/* Sorted records lie at random, so each is asked for this far ahead. */
#define PREFETCH_DISTANCE 12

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

static inline bool place_precedes(const void *earlier, const void *later)
{
    const struct sort_place *a = earlier, *b = later;
    return a->key.major != b->key.major   ? a->key.major < b->key.major
           : a->key.minor != b->key.minor ? a->key.minor < b->key.minor
                                          : a->position < b->position;
}

/* ---- Sorting a run ---- */

/* With its sign flipped, the major part orders as an unsigned number. */
static inline uint64_t part_of(const struct sort_place *place, bool is_major)
{
    return is_major ? (uint64_t)place->key.major ^ UINT64_C(1) << 63 : place->key.minor;
}

/* A radix sort of one part of the keys. It skips the digits that all share, which are most. */
static inline void sort_by_part(struct external_sort *sort, bool is_major)
{
    const size_t count = sort->places.count;
    uint64_t least = UINT64_MAX, varying = 0;
    ARRAY_EACH (struct sort_place, place, &sort->places)
        least = MIN(least, part_of(place, is_major));
    ARRAY_EACH (struct sort_place, place, &sort->places)
        varying |= part_of(place, is_major) - least;
    for (int shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
        shift += __builtin_ctzll(varying >> shift);
        const struct sort_place *from = sort->places.items;
        struct sort_place *to = ARRAY_RESERVE(&sort->spare_places, count);
        uint32_t starts[DIGIT_LIMIT + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[((part_of(&from[i], is_major) - least) >> shift) % DIGIT_LIMIT + 1]++;
        for (size_t digit = 1; digit < DIGIT_LIMIT; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[((part_of(&from[i], is_major) - least) >> shift) % DIGIT_LIMIT]++] = from[i];
        const struct sort_places sorted = {to, count, sort->spare_places.capacity};
        sort->spare_places = sort->places;
        sort->places = sorted;
    }
}

static void sort_places(struct external_sort *sort)
{
    const struct sort_place *places = sort->places.items;
    size_t in_order = 1;
    while (in_order < sort->places.count &&
           place_precedes(&places[in_order - 1], &places[in_order]))
        in_order++;
    if (in_order >= sort->places.count)
        return;
    sort_by_part(sort, false);
    sort_by_part(sort, true);
}

/* ---- Gathering and merging ---- */

void external_sort_init(struct external_sort *sort, size_t item_bytes, struct error *error)
{
    *sort = (struct external_sort){item_bytes, RUN_BYTES, .file = {error}};
}

/* The last run stays in memory, so a small sort needs no file. */
static void end_run(struct external_sort *sort, bool is_last)
{
    struct sorted_run run = {sort->file.length, sort->file.length};
    sort_places(sort);
    for (size_t i = 0; i < sort->places.count; i++) {
        const char *record = sort->records.data + sort->places.items[i].position;
        if (i + PREFETCH_DISTANCE < sort->places.count)
            __builtin_prefetch(sort->records.data +
                               sort->places.items[i + PREFETCH_DISTANCE].position +
                               sizeof(struct order_key));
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
    char *record = buffer_reserve(&sort->records, header.record_bytes);
    memcpy(record, &header, sizeof header);
    memcpy(record + sizeof header, item, sort->item_bytes);
    if (payload.length)
        memcpy(record + sizeof header + sort->item_bytes, payload.data, payload.length);
    buffer_advance(&sort->records, header.record_bytes);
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
    buffer_drop_front(&run->block, run->taken);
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
    ARRAY_CLEAR(&sort->spare_places);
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
    ARRAY_CLEAR(&sort->spare_places);
    ARRAY_CLEAR(&sort->places);
    ARRAY_EACH (struct sorted_run, run, &sort->runs)
        buffer_clear(&run->block);
    ARRAY_CLEAR(&sort->runs);
    spill_close(&sort->file);
    sort->count = 0;
    sort->is_merging = false;
}
