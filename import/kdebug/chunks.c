/* Version 3: .ktrace and .atrc. A chunk is a tag, a version, a size and that many bytes, padded to
 * a multiple of 8. The header's own chunks directly follow its fields, so one walk covers all. */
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
        if (thread.tid && thread.pid >= 0 && container->sink.thread)
            container->sink.thread(container->sink.context, &thread);
    }
}

static bool is_held_whole(uint32_t tag)
{
    return tag == TAG_THREAD_MAP || tag == TAG_CPU_MAP || tag == TAG_CODES || tag == TAG_STACKSHOT;
}

static void read_held_chunk(struct container *container, uint32_t tag, size_t size)
{
    const struct text payload = container_take(container, size);
    if (!payload.data)
        container->is_cut = true;
    else if (tag == TAG_THREAD_MAP)
        container_read_threads(container, payload);
    else if (tag == TAG_CPU_MAP)
        container_read_cpus(container, payload);
    else if (tag == TAG_STACKSHOT)
        read_stackshot(container, payload);
    else if (container->sink.codes)
        container->sink.codes(container->sink.context, payload);
}

/* False if the chunk is yet to be passed over. */
static bool read_chunk(struct container *container, uint32_t tag, uint64_t size)
{
    /* The kernel leaves the time hint out of the size that it states for events. */
    const uint64_t excess = size % record_size(container->is_64_bit);
    if (size > MAX_CHUNK_BYTES || (is_held_whole(tag) && size > MAX_HELD_CHUNK_BYTES)) {
        writer_warn_of_loss(container->writer, "kdebug-chunk-unread",
                            "the chunk at byte %" PRIu64 " claims %" PRIu64
                            " bytes, and was passed over",
                            container->offset - CHUNK_HEADER_BYTES, size);
    } else if (is_held_whole(tag)) {
        read_held_chunk(container, tag, (size_t)size);
        return true;
    } else if (tag == TAG_EVENTS && (excess == 0 || excess == TIME_HINT_BYTES)) {
        container_skip(container, TIME_HINT_BYTES);
        container_read_records(container, size - excess);
        return true;
    } else if (tag == TAG_EVENTS) {
        writer_warn_of_loss(container->writer, "kdebug-chunk-unread",
                            "the events at byte %" PRIu64
                            " are not whole records, and may be compressed",
                            container->offset);
    } else if (tag == TAG_LOG_EVENTS) {
        writer_warn(container->writer, "kdebug-log-unread",
                    "os_log and os_signpost events in a raw capture are not read; open it in "
                    "Instruments and save a .trace to see them");
    }
    return false;
}

/* The tag and the version of each kind of chunk that was met. */
struct chunk_kinds {
    uint64_t items[MAX_CHUNK_KINDS];
    size_t count;
};

static void note_kind(struct chunk_kinds *kinds, uint64_t kind)
{
    for (size_t i = 0; i < kinds->count; i++)
        if (kinds->items[i] == kind)
            return;
    if (kinds->count < MAX_CHUNK_KINDS)
        kinds->items[kinds->count++] = kind;
}

/* Tells of those that were not read, or if there were no events, of all. */
static void report_kinds(struct container *container, const struct chunk_kinds *kinds)
{
    struct buffer list = {0};
    int64_t count = 0;
    for (const uint64_t *kind = kinds->items; kind < kinds->items + kinds->count; kind++) {
        const uint32_t tag = (uint32_t)*kind;
        if (!container->record_count || !(is_held_whole(tag) || tag == TAG_EVENTS ||
                                          tag == TAG_LOG_EVENTS || tag == TAG_PADDING))
            buffer_printf(&list, "%s0x%" PRIx32 " v%u.%u", count++ ? ", " : "", tag,
                          (unsigned)(*kind >> 32 & 0xFFFF), (unsigned)(*kind >> 48));
    }
    if (count && !container->record_count)
        error_set(&container->error,
                  "this version 3 capture has no usable events (chunk 0x%x); its chunks are %s. On "
                  "a Mac, convert it with `ktrace trace --ndjson -R FILE`",
                  TAG_EVENTS, list.data);
    else if (count)
        writer_report(container->writer, SEVERITY_NOTE, "kdebug-chunk-kinds-unread", count,
                      "chunks that describe the machine, its processes and images, or that are "
                      "not known, were not read: %s",
                      list.data);
    buffer_clear(&list);
}

void chunks_read(struct container *container)
{
    container->format = "version 3";
    container->is_unordered = true;
    struct text header = container_take(container, FILE_HEADER_BYTES);
    if (!header.data)
        return;
    container_set_timebase(container, load_le32(header.data + 16), load_le32(header.data + 20));
    container->clock.unix_tick = load_le64(header.data + 24);
    container_set_date(container, load_le64(header.data + 32), load_le32(header.data + 40));
    container->is_64_bit = load_le32(header.data + 52) & 1;

    struct chunk_kinds kinds = {0};
    while ((header = container_take(container, CHUNK_HEADER_BYTES)).data) {
        const uint64_t kind = load_le64(header.data), size = load_le64(header.data + 8);
        note_kind(&kinds, kind);
        /* The padding after the last chunk may be left out. */
        if (!read_chunk(container, (uint32_t)kind, size))
            container->is_cut |= container_skip(container, size) >= CHUNK_ALIGNMENT;
        container_skip(container, padding_after(container->offset, CHUNK_ALIGNMENT));
    }
    report_kinds(container, &kinds);
}
