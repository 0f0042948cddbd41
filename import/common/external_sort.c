#include "import/common/external_sort.h"

#include "core/base/arith.h"
#include "core/base/spill_file.h"

#include <errno.h>
#include <unistd.h>

#define RUN_READ_BYTES ((size_t)64 << 10)

/* Its payload follows it, so it is not aligned and is read by copying. */
struct sorted_record {
    struct entry entry;
    size_t payload_bytes;
};

struct backlog_place {
    int64_t time_ns;
    size_t offset;
};

struct backlog_run {
    uint64_t next_offset, end_offset; /* of what is still in the file */
    struct buffer block;
    size_t taken;
    struct sorted_record first;
};

static int compare_places(const void *left, const void *right)
{
    const struct backlog_place *a = left, *b = right;
    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
                                    : COMPARE(a->offset, b->offset);
}

static struct sorted_record record_at(const char *bytes)
{
    struct sorted_record record;
    memcpy(&record, bytes, sizeof record);
    return record;
}

static void forget_records(struct backlog *backlog)
{
    buffer_truncate(&backlog->records, 0);
    backlog->places.count = backlog->places_taken = 0;
}

static void write_run(struct backlog *backlog)
{
    ARRAY_SORT(&backlog->places, compare_places);
    if (!backlog->file)
        backlog->file = spill_open_stream();
    for (size_t i = 0; backlog->file && i < backlog->places.count; i++) {
        const char *bytes = backlog->records.data + backlog->places.items[i].offset;
        fwrite(bytes, sizeof(struct sorted_record) + record_at(bytes).payload_bytes, 1,
               backlog->file);
    }
    if (!backlog->file || fflush(backlog->file) != 0 || ferror(backlog->file))
        spill_fail(&backlog->error, errno);
    const uint64_t start = backlog->file_bytes;
    backlog->file_bytes += backlog->records.length;
    ARRAY_PUSH(&backlog->runs, (struct backlog_run){start, backlog->file_bytes});
    forget_records(backlog);
}

void backlog_add(struct backlog *backlog, const struct entry *entry, struct text payload)
{
    const struct sorted_record record = {*entry, payload.length};
    ARRAY_PUSH(&backlog->places, (struct backlog_place){entry->time_ns, backlog->records.length});
    buffer_add(&backlog->records, (struct text){(const char *)&record, sizeof record});
    buffer_add(&backlog->records, payload);
    backlog->count++;
    if (backlog->records.length >= backlog->limit_bytes)
        write_run(backlog);
}

/* Makes sure that the block holds `count` more bytes. False if the run has no more. */
static bool fill(struct backlog *backlog, struct backlog_run *run, size_t count)
{
    const size_t ready = run->block.length - run->taken;
    if (ready >= count)
        return true;
    const size_t wanted = (size_t)MIN(count + RUN_READ_BYTES, run->end_offset - run->next_offset);
    if (!wanted || error_is_set(&backlog->error))
        return false;
    if (ready)
        memmove(run->block.data, run->block.data + run->taken, ready);
    buffer_truncate(&run->block, ready);
    run->taken = 0;
    if (pread(fileno(backlog->file), buffer_reserve(&run->block, wanted), wanted,
              (off_t)run->next_offset) != (ssize_t)wanted) {
        spill_fail(&backlog->error, errno);
        return false;
    }
    buffer_advance(&run->block, wanted);
    run->next_offset += wanted;
    return true;
}

static bool read_first(struct backlog *backlog, struct backlog_run *run)
{
    if (!fill(backlog, run, sizeof run->first))
        return false;
    run->first = record_at(run->block.data + run->taken);
    run->taken += sizeof run->first;
    return true;
}

static bool run_precedes(const void *context, uint32_t a, uint32_t b)
{
    const struct backlog *backlog = context;
    const int64_t a_ns = backlog->runs.items[a].first.entry.time_ns;
    const int64_t b_ns = backlog->runs.items[b].first.entry.time_ns;
    return a_ns != b_ns ? a_ns < b_ns : a < b;
}

static void begin_taking(struct backlog *backlog)
{
    backlog->is_being_taken = true;
    if (!backlog->runs.count) {
        ARRAY_SORT(&backlog->places, compare_places);
        return;
    }
    write_run(backlog);
    buffer_clear(&backlog->records);
    ARRAY_CLEAR(&backlog->places);
    for (uint32_t i = 0; i < backlog->runs.count; i++)
        if (read_first(backlog, &backlog->runs.items[i]))
            ARRAY_PUSH(&backlog->heap, i);
    min_heap_arrange(&backlog->heap, run_precedes, backlog);
}

/* The payload is copied out, since reading on may move the run's block. */
static bool take_from_runs(struct backlog *backlog, struct entry *entry, struct text *payload)
{
    if (!backlog->heap.count)
        return false;
    struct backlog_run *run = &backlog->runs.items[backlog->heap.items[0]];
    const size_t length = run->first.payload_bytes;
    if (!fill(backlog, run, length))
        return false;
    *entry = run->first.entry;
    buffer_truncate(&backlog->records, 0);
    buffer_add(&backlog->records, (struct text){run->block.data + run->taken, length});
    *payload = buffer_text(&backlog->records);
    run->taken += length;
    min_heap_update_first(&backlog->heap, read_first(backlog, run), run_precedes, backlog);
    return true;
}

bool backlog_take(struct backlog *backlog, struct entry *entry, struct text *payload)
{
    if (!backlog->is_being_taken)
        begin_taking(backlog);
    if (backlog->places_taken < backlog->places.count) {
        const char *bytes =
            backlog->records.data + backlog->places.items[backlog->places_taken++].offset;
        const struct sorted_record record = record_at(bytes);
        *entry = record.entry;
        *payload = (struct text){bytes + sizeof record, record.payload_bytes};
        return true;
    }
    if (take_from_runs(backlog, entry, payload))
        return true;
    backlog_clear(backlog);
    return false;
}

void backlog_clear(struct backlog *backlog)
{
    buffer_clear(&backlog->records);
    ARRAY_CLEAR(&backlog->places);
    if (backlog->file)
        fclose(backlog->file);
    ARRAY_EACH (struct backlog_run, run, &backlog->runs)
        buffer_clear(&run->block);
    ARRAY_CLEAR(&backlog->runs);
    ARRAY_CLEAR(&backlog->heap);
    *backlog = (struct backlog){.limit_bytes = backlog->limit_bytes, .error = backlog->error};
}
