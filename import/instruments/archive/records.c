/* A record file begins with 32-bit words: a magic number, two versions, the offset of the first
 * record and the size of each. It has no count, and is padded with zeros. */
#include "import/instruments/archive/records.h"

#include "core/base/arith.h"

#include <inttypes.h>

#define RECORDS_MAGIC 0x12340A0A
#define HEADER_BYTES 20
#define MAX_HEADER_BYTES 65536
#define MAX_RECORD_BYTES 1024
#define RECORDS_PER_BATCH 4096

struct ts_value descriptor_get(struct ts_value descriptor, const char *key)
{
    return ns_get(ts_at(descriptor, 0), key);
}

struct ts_value descriptor_property(struct ts_value descriptor, const char *key)
{
    return ns_get(descriptor_get(descriptor, "_props"), key);
}

/* The table is a typedstream of its own: a count, and then pairs of object and id. */
bool substitutions_init(struct substitutions *table, struct ts_value object, struct error *error)
{
    const struct text bytes = ns_text(ns_get(ts_at(object, 0), "id_map_nsdata"));
    *table = (struct substitutions){0};
    if (!bytes.data)
        return FAIL(error, "it is missing");
    if (!typedstream_init(&table->stream, bytes, error))
        return false;
    table->count = (MAX(ts_count(table->stream.top), 1) - 1) / 2;
    return true;
}

uint32_t substitutions_id(const struct substitutions *table, size_t position)
{
    return (uint32_t)ns_integer(ts_at(table->stream.top, 2 + 2 * position), NO_RECORD);
}

struct ts_value substitutions_object(const struct substitutions *table, size_t position)
{
    return ts_at(table->stream.top, 1 + 2 * position);
}

void substitutions_clear(struct substitutions *table)
{
    typedstream_clear(&table->stream);
    table->count = 0;
}

bool records_open(struct records *records, const struct archived_run *run,
                  const struct folder_file *file, struct ts_value descriptor, size_t least_bytes,
                  struct error *error)
{
    const int64_t count = ns_integer(descriptor_property(descriptor, "next_event_id"), -1);
    *records = (struct records){.count = (uint32_t)CLAMP(count, 0, NO_RECORD)};
    if (count < 0)
        return FAIL(error, "its archive does not say how many records it has");
    records->source = folder_open_file(run->bundle->folder, file, error);
    if (!records->source)
        return false;

    struct bytes header = bytes_of(source_peek(records->source, HEADER_BYTES));
    const uint32_t magic = bytes_le32(&header);
    bytes_take(&header, 8);
    const uint32_t first_offset = bytes_le32(&header);
    records->record_bytes = bytes_le32(&header);
    if (header.failed || magic != RECORDS_MAGIC || first_offset < HEADER_BYTES ||
        first_offset > MAX_HEADER_BYTES)
        return FAIL(error, "its header is damaged");
    if (records->record_bytes < MAX(least_bytes, 1) || records->record_bytes > MAX_RECORD_BYTES)
        return FAIL(error, "its records have %zu bytes, where %zu were expected",
                    records->record_bytes, least_bytes);
    source_read(records->source, buffer_reserve(&records->batch, first_offset), first_offset);
    return true;
}

const uint8_t *records_next(struct records *records)
{
    if (records->read_count == records->count)
        return NULL;
    if (!records->unread.left) {
        const size_t wanted = RECORDS_PER_BATCH * records->record_bytes;
        char *batch = buffer_reserve(&records->batch, wanted);
        records->unread =
            bytes_of((struct text){batch, source_read(records->source, batch, wanted)});
    }
    const struct text record = bytes_take(&records->unread, records->record_bytes);
    records->read_count += record.data != NULL;
    return (const uint8_t *)record.data;
}

double records_fraction(const struct records *records)
{
    return (double)records->read_count / MAX(records->count, 1);
}

bool records_warn_if_cut(const struct records *records, struct writer *writer, const char *warning,
                         const struct folder_file *file)
{
    const char *failure = source_failure(records->source);
    if (records->read_count == records->count)
        return false;
    writer_report(writer, SEVERITY_LOSS, warning, records->count - records->read_count,
                  "%.*s is cut short%s%s: %" PRIu32 " of its %" PRIu32 " records were read",
                  TEXT_ARGS(text_basename(text_of(file->path))), failure ? ", as " : "",
                  failure ? failure : "", records->read_count, records->count);
    return true;
}

void records_close(struct records *records)
{
    source_close(records->source);
    buffer_clear(&records->batch);
    *records = (struct records){0};
}
