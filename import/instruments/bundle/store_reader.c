/* Streams the rows of a bulkstore. Its header is u32: a magic number, two constants, the offset of
 * the first row, and the size of a row. Zeros pad the last block. */
#include "core/base/bytes.h"
#include "import/instruments/bundle/store.h"

#include <inttypes.h>

#define BULKSTORE_MAGIC 0x12340A0AU
#define HEADER_BYTES 20
#define MAX_FIRST_ROW_OFFSET (1 << 20)
#define BLOCK_BYTES (1 << 16)
#define MAX_PADDING_BLOCKS 1024

/* Cells are read eight bytes at a time, which can reach past the last row. */
#define OVERREAD_BYTES 8

static bool read_header(struct store_reader *reader)
{
    struct bytes header = bytes_of(source_peek(reader->source, HEADER_BYTES));
    const uint32_t magic = bytes_le32(&header);
    bytes_take(&header, 8);
    const uint32_t first_row_offset = bytes_le32(&header);
    const uint32_t row_bytes = bytes_le32(&header);
    if (header.failed || magic != BULKSTORE_MAGIC || first_row_offset > MAX_FIRST_ROW_OFFSET)
        return FAIL(&reader->error, "its header is damaged");
    if (row_bytes != reader->store->row_bytes)
        return FAIL(&reader->error, "its rows have %" PRIu32 " bytes, but its columns make %zu",
                    row_bytes, reader->store->row_bytes);
    char *skipped = buffer_reserve(&reader->block, first_row_offset);
    return source_read(reader->source, skipped, first_row_offset) == first_row_offset ||
           FAIL(&reader->error, "it ends within its header");
}

void store_reader_init(struct store_reader *reader, const struct bundle *bundle,
                       const struct store *store)
{
    *reader = (struct store_reader){.store = store};
    struct source *file = folder_open_file(
        bundle->folder, folder_find(bundle->folder, "%sbulkstore", store->folder), &reader->error);
    if (file) {
        reader->source = source_inflate(file);
        read_header(reader);
    }
}

static const char *take_row(struct store_reader *reader)
{
    const size_t row_bytes = reader->store->row_bytes;
    struct buffer *block = &reader->block;
    if (reader->block_taken + row_bytes > block->length) {
        if (reader->block_taken < block->length)
            return NULL; /* the file ends within a row */
        const size_t wanted = BLOCK_BYTES / row_bytes * row_bytes;
        block->length = reader->block_taken = 0;
        char *rows = buffer_reserve(block, wanted + OVERREAD_BYTES);
        buffer_advance(block, source_read(reader->source, rows, wanted));
        memset(rows + block->length, 0, OVERREAD_BYTES);
        if (block->length < row_bytes)
            return NULL;
    }
    reader->block_taken += row_bytes;
    return block->data + reader->block_taken - row_bytes;
}

static bool is_padding(const char *row, size_t row_bytes)
{
    return !row[0] && memcmp(row, row + 1, row_bytes - 1) == 0;
}

static bool end_of_rows(struct store_reader *reader)
{
    if (source_failure(reader->source))
        return FAIL(&reader->error, "%s", source_failure(reader->source));
    if (reader->store->row_count != UNKNOWN_ROW_COUNT)
        return FAIL(&reader->error, "it should have %" PRIu64 " rows", reader->store->row_count);
    const struct text rest = text_skip(buffer_text(&reader->block), reader->block_taken);
    if (rest.length && !is_padding(rest.data, rest.length))
        return FAIL(&reader->error, "it ends within a row");
    return false;
}

/* Only padding should follow the counted rows. It is read to its end, since a damaged stream may
 * inflate to wrong rows and only its checksum tells. Always false: there are no more rows. */
static bool check_tail(struct store_reader *reader)
{
    const char *next = take_row(reader);
    if (next && !is_padding(next, reader->store->row_bytes))
        return FAIL(&reader->error, "it has more rows than its descriptor counts");
    for (int blocks = 0; blocks < MAX_PADDING_BLOCKS && take_row(reader); blocks++)
        reader->block_taken = reader->block.length;
    return source_failure(reader->source) && end_of_rows(reader);
}

bool store_reader_next(struct store_reader *reader, uint64_t *raw)
{
    const struct store *store = reader->store;
    if (error_is_set(&reader->error))
        return false;
    if (reader->rows_read == store->row_count)
        return check_tail(reader);
    const char *row = take_row(reader);
    /* With no count to go by, rows of zeros are the padding. */
    while (row && store->row_count == UNKNOWN_ROW_COUNT && is_padding(row, store->row_bytes))
        row = take_row(reader);
    if (!row)
        return end_of_rows(reader);

    for (size_t i = 0; i < store->columns.count; i++) {
        const struct store_column *column = &store->columns.items[i];
        const uint64_t ones = column->bit_count ? UINT64_MAX >> (64 - column->bit_count) : 0;
        const uint64_t value =
            load_le64(row + column->first_bit / 8) >> column->first_bit % 8 & ones;
        raw[i] = value == ones ? RAW_NULL : value;
    }
    reader->rows_read++;
    return true;
}

void store_reader_clear(struct store_reader *reader)
{
    source_close(reader->source);
    buffer_clear(&reader->block);
}
