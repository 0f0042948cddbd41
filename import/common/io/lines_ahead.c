#include "import/common/io/lines_ahead.h"

#include "core/base/hash.h"
#include "core/base/worker.h"

#include <stdatomic.h>

#define BATCH_COUNT 4
#define BYTES_PER_BATCH ((size_t)1 << 20)
#define LINES_PER_BATCH 32768
#define LINES_AHEAD ((size_t)16)
#define MAX_KNOWN_BYTES ((size_t)16 << 20)
#define MAX_KNOWN_LINES 300000

struct passed_line {
    uint32_t offset; /* among the known lines if it has an id, or else in the batch's text */
    uint32_t length, id;
    char last_byte;
    bool is_too_long, is_unended;
};

struct line_batch {
    ARRAY(struct passed_line) lines; /* none once the source has ended */
    struct buffer text;
};

struct lines_ahead {
    struct worker worker;
    struct line_batch batches[BATCH_COUNT];
    _Atomic double fraction;
    const char *known_bytes; /* they never move, and are only added to */
    struct line_batch batch; /* a borrowed copy of the one being read */
    size_t given_count;

    /* The rest is the worker's. */
    WORKER_GAP;
    struct line_splitter splitter;
    struct interner known;
    ARRAY(uint32_t) successors; /* by id: the line that came next, and likely will again */
    uint32_t last_id;
};

static uint32_t id_of(struct lines_ahead *ahead, struct text line)
{
    struct interner *known = &ahead->known;
    if (!text_starts_with(line, "\t"))
        return 0;
    uint32_t *guess = &ahead->successors.items[ahead->last_id];
    if (text_equal(interner_key(known, *guess), line))
        return *guess;
    const bool has_room =
        known->bytes.length + line.length <= MAX_KNOWN_BYTES && known->ends.count < MAX_KNOWN_LINES;
    return *guess = has_room ? interner_add(known, line, NULL) : interner_find(known, line);
}

static void fill_batch(void *context, size_t slot)
{
    struct lines_ahead *ahead = context;
    struct line_batch batch = ahead->batches[slot];
    batch.lines.count = 0;
    buffer_truncate(&batch.text, 0);
    size_t bytes = 0;
    for (struct text line; bytes < BYTES_PER_BATCH && batch.lines.count < LINES_PER_BATCH &&
                           line_split(&ahead->splitter, &line);
         bytes += line.length) {
        const uint32_t id = ahead->last_id = id_of(ahead, line);
        const size_t offset =
            id ? (size_t)(interner_key(&ahead->known, id).data - ahead->known.bytes.data)
               : batch.text.length;
        if (!id) {
            buffer_add(&batch.text, line);
            buffer_add_char(&batch.text, '\n');
        }
        ARRAY_PUSH(&batch.lines, (struct passed_line){(uint32_t)offset, (uint32_t)line.length, id,
                                                      last_byte_of(line), !line.data,
                                                      ahead->splitter.is_unended});
    }
    ahead->batches[slot] = batch;
}

static bool check_in(void *context)
{
    struct lines_ahead *ahead = context;
    ahead->fraction = source_fraction(ahead->splitter.source);
    return worker_check_in(&ahead->worker);
}

struct lines_ahead *lines_ahead_new(struct source *source)
{
    struct lines_ahead *ahead = xcalloc(1, sizeof *ahead);
    ahead->splitter = (struct line_splitter){source, check_in, ahead};
    /* The system lends this memory only as it is touched. */
    ahead->known_bytes = buffer_reserve(&ahead->known.bytes, MAX_KNOWN_BYTES);
    ARRAY_RESIZE(&ahead->successors, MAX_KNOWN_LINES + 1);
    worker_init(&ahead->worker, BATCH_COUNT, fill_batch, ahead);
    worker_start(&ahead->worker);
    return ahead;
}

static bool take_batch(struct lines *lines)
{
    struct lines_ahead *ahead = lines->ahead;
    if (ahead->worker.taken_count && !ahead->batch.lines.count)
        return false;
    for (bool is_ready = false; !is_ready;) {
        is_ready = worker_await(&ahead->worker);
        if (!writer_progress(lines->writer, lines->stage, ahead->fraction, &lines->error))
            return false;
    }
    ahead->batch = ahead->batches[worker_take(&ahead->worker)];
    ahead->given_count = 0;
    return ahead->batch.lines.count > 0;
}

/* A batch is in the other core's cache. */
static void prefetch(const struct line_batch *batch, const struct passed_line *soon)
{
    __builtin_prefetch(soon + LINES_AHEAD);
    if (!soon->id)
        __builtin_prefetch(batch->text.data + soon->offset + soon->length);
}

bool lines_ahead_next(struct lines *lines, struct text *line)
{
    struct lines_ahead *ahead = lines->ahead;
    if (ahead->given_count == ahead->batch.lines.count && !take_batch(lines))
        return false;
    if (ahead->given_count + 2 * LINES_AHEAD < ahead->batch.lines.count)
        prefetch(&ahead->batch, &ahead->batch.lines.items[ahead->given_count + LINES_AHEAD]);
    const struct passed_line passed = ahead->batch.lines.items[ahead->given_count++];
    const char *bytes = passed.id ? ahead->known_bytes : ahead->batch.text.data;
    *line = passed.is_too_long ? NO_TEXT : (struct text){bytes + passed.offset, passed.length};
    lines->text_id = passed.id;
    lines->last_byte = passed.last_byte;
    lines->is_unended = passed.is_unended;
    return true;
}

void lines_ahead_free(struct lines_ahead *ahead)
{
    if (!ahead)
        return;
    worker_clear(&ahead->worker);
    for (size_t i = 0; i < BATCH_COUNT; i++) {
        ARRAY_CLEAR(&ahead->batches[i].lines);
        buffer_clear(&ahead->batches[i].text);
    }
    buffer_clear(&ahead->splitter.block);
    interner_clear(&ahead->known);
    ARRAY_CLEAR(&ahead->successors);
    free(ahead);
}
