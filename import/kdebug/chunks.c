/* Version 3: .ktrace and .atrc. A chunk is a tag, a version, a size and that many bytes, padded to
 * a multiple of 8. The header's own chunks directly follow its fields, so one walk covers all. */
#include "core/base/hash.h"
#include "import/kdebug/layout.h"

#include <inttypes.h>

#define FILE_HEADER_BYTES 56
#define CHUNK_HEADER_BYTES 16
#define CHUNK_ALIGNMENT 8
#define TIME_HINT_BYTES 8
#define MAX_CHUNK_BYTES (UINT64_C(1) << 48)
#define MAX_HELD_CHUNK_BYTES (64 << 20)
#define MAX_CHUNK_KINDS 32

enum chunk_tag {
    TAG_CPU_MAP = 0x1C00,
    TAG_THREAD_MAP = 0x1D00,
    TAG_EVENTS = 0x1E00,
    TAG_PADDING = 0x2000,
    TAG_STACKSHOT = 0x8002,
    TAG_CODES = 0x800F,
    TAG_LOG_EVENTS = 0x8011,
};

/* A stackshot is a run of items: a type, a size, flags and that many bytes. */
#define STACKSHOT_BEGIN 0x59A25807
#define STACKSHOT_PROCESS 0x905
#define STACKSHOT_THREAD 0x906
#define STACKSHOT_THREAD_NAME 0x909

static void read_stackshot(struct container *container, struct text stackshot)
{
    struct bytes items = bytes_of(stackshot);
    if (stackshot.length < 4 || load_le32(stackshot.data) != STACKSHOT_BEGIN) {
        writer_warn(container->writer, "kdebug-stackshot-unread",
                    "a stackshot is compressed or damaged, so the names in it are missing");
        return;
    }
    struct listed_thread thread = {.pid = NO_PID};
    while (items.left) {
        const uint32_t type = bytes_le32(&items), size = bytes_le32(&items);
        bytes_le64(&items);
        struct bytes item = bytes_of(bytes_take(&items, size));
        if (type == STACKSHOT_PROCESS) {
            bytes_take(&item, 84);
            thread = (struct listed_thread){.pid = (int32_t)bytes_le32(&item)};
            thread.process_name = bytes_padded_string(&item, 32);
            thread.pid = item.failed ? NO_PID : thread.pid;
            continue;
        }
        if (type == STACKSHOT_THREAD)
            thread.tid = bytes_le64(&item);
        else if (type != STACKSHOT_THREAD_NAME)
            continue;
        thread.name = type == STACKSHOT_THREAD ? NO_TEXT : bytes_padded_string(&item, item.left);
        if (thread.tid && thread.pid >= 0)
            container->sink.thread(container->sink.context, &thread);
    }
}

static container_step read_chunk_header;

static void align_for_next_chunk(struct container *container, struct text nothing)
{
    (void)nothing;
    container->skipped = padding_after(container->offset, CHUNK_ALIGNMENT);
    container_expect(container, CHUNK_HEADER_BYTES, read_chunk_header);
}

static void read_held_chunk(struct container *container, struct text payload)
{
    if (container->chunk_tag == TAG_THREAD_MAP)
        container_read_threads(container, payload);
    else if (container->chunk_tag == TAG_CPU_MAP)
        container_read_cpus(container, payload);
    else if (container->chunk_tag == TAG_CODES)
        container->sink.codes(container->sink.context, payload);
    else
        read_stackshot(container, payload);
    container->chunk_tag = 0;
    align_for_next_chunk(container, NO_TEXT);
}

static void note_kind(struct container *container, uint64_t kind)
{
    ARRAY_EACH (const uint64_t, known, &container->chunk_kinds)
        if (*known == kind)
            return;
    if (container->chunk_kinds.count < MAX_CHUNK_KINDS)
        ARRAY_PUSH(&container->chunk_kinds, kind);
}

static void begin_events(struct container *container, uint64_t size)
{
    /* The kernel leaves the time hint out of the size that it states. */
    const uint64_t excess = size % record_size(container->is_64_bit);
    if (excess == 0 || excess == TIME_HINT_BYTES) {
        container->skipped = TIME_HINT_BYTES;
        container->record_bytes = size - excess;
    } else {
        writer_warn(container->writer, "kdebug-chunk-unread",
                    "the events at byte %" PRIu64 " are not whole records, and may be compressed",
                    container->offset);
    }
}

static bool is_held_whole(uint32_t tag)
{
    return tag == TAG_THREAD_MAP || tag == TAG_CPU_MAP || tag == TAG_CODES || tag == TAG_STACKSHOT;
}

static void read_chunk_header(struct container *container, struct text header)
{
    const uint32_t tag = load_le32(header.data);
    const uint64_t size = load_le64(header.data + 8);
    const bool is_needed = is_held_whole(tag);
    note_kind(container, load_le64(header.data));
    container->skipped = size;
    container_expect(container, 0, align_for_next_chunk);

    if (size > MAX_CHUNK_BYTES || (is_needed && size > MAX_HELD_CHUNK_BYTES)) {
        writer_warn(container->writer, "kdebug-chunk-unread",
                    "the chunk at byte %" PRIu64 " claims %" PRIu64 " bytes, and was passed over",
                    container->offset - CHUNK_HEADER_BYTES, size);
    } else if (tag == TAG_EVENTS) {
        begin_events(container, size);
    } else if (tag == TAG_LOG_EVENTS) {
        writer_warn(container->writer, "kdebug-log-unread",
                    "os_log and os_signpost events in a raw capture are not read; open it in "
                    "Instruments and save a .trace to see them");
    } else if (is_needed) {
        container->skipped = 0;
        container->chunk_tag = tag;
        container_expect(container, (size_t)size, read_held_chunk);
    }
}

static void read_file_header(struct container *container, struct text header)
{
    container_set_timebase(container, load_le32(header.data + 16), load_le32(header.data + 20));
    container->clock.unix_tick = load_le64(header.data + 24);
    container_set_date(container, load_le64(header.data + 32), load_le32(header.data + 40));
    container->is_64_bit = load_le32(header.data + 52) & 1;
    container_expect(container, CHUNK_HEADER_BYTES, read_chunk_header);
}

void chunks_begin(struct container *container)
{
    container->format = "version 3";
    container_expect(container, FILE_HEADER_BYTES, read_file_header);
}

static void add_kind(struct buffer *list, uint64_t kind)
{
    buffer_printf(list, "%s0x%" PRIx32 " v%u.%u", list->length ? ", " : "", (uint32_t)kind,
                  (unsigned)(kind >> 32 & 0xFFFF), (unsigned)(kind >> 48));
}

void chunks_report_unread(const struct container *container)
{
    struct buffer kinds = {0};
    int64_t count = 0;
    ARRAY_EACH (const uint64_t, kind, &container->chunk_kinds) {
        const uint32_t tag = (uint32_t)*kind;
        if (is_held_whole(tag) || tag == TAG_EVENTS || tag == TAG_LOG_EVENTS || tag == TAG_PADDING)
            continue;
        add_kind(&kinds, *kind);
        count++;
    }
    if (count)
        writer_report(container->writer, SEVERITY_NOTE, "kdebug-chunk-kinds-unread", count,
                      "chunks that describe the machine, its processes and images, or that are "
                      "not known, were not read: %s",
                      buffer_string(&kinds));
    buffer_clear(&kinds);
}

void chunks_explain_emptiness(const struct container *container, struct error *error)
{
    struct buffer kinds = {0};
    ARRAY_EACH (const uint64_t, kind, &container->chunk_kinds)
        add_kind(&kinds, *kind);
    error_set(error,
              "this version 3 capture has no usable events (chunk 0x%x); its chunks are %s. On a "
              "Mac, convert it with `ktrace trace --ndjson -R FILE`",
              TAG_EVENTS, buffer_string(&kinds));
    buffer_clear(&kinds);
}
