#include "core/base/arith.h"
#include "import/kdebug/layout.h"

#include <inttypes.h>

#define DETECTION_BYTES 1024
#define READ_BYTES ((size_t)256 << 10)

/* Built in one piece: one that is filled in and then copied makes the processor wait for it. */
struct record record_parse(const char *bytes, bool is_64_bit)
{
    const uint64_t tick = load_le64(bytes);
    if (is_64_bit)
        return (struct record){
            .tick = tick,
            .args = {load_le64(bytes + 8), load_le64(bytes + 16), load_le64(bytes + 24),
                     load_le64(bytes + 32)},
            .tid = load_le64(bytes + 40),
            .debugid = load_le32(bytes + 48),
            .cpu = (int32_t)MIN(load_le32(bytes + 52), INT32_MAX),
        };
    return (struct record){
        .tick = tick & UINT64_MAX >> 8,
        .args = {load_le32(bytes + 8), load_le32(bytes + 12), load_le32(bytes + 16),
                 load_le32(bytes + 20)},
        .tid = load_le32(bytes + 24),
        .debugid = load_le32(bytes + 28),
        .cpu = (int32_t)(tick >> 56),
    };
}

struct listed_thread listed_thread_parse(const char *bytes, bool is_64_bit)
{
    struct bytes fields = bytes_of((struct text){bytes, listed_thread_size(is_64_bit)});
    struct listed_thread thread = {.tid = is_64_bit ? bytes_le64(&fields) : bytes_le32(&fields)};
    thread.pid = (int32_t)bytes_le32(&fields);
    thread.process_name = bytes_padded_string(&fields, fields.left);
    return thread;
}

void container_read_threads(struct container *container, struct text list)
{
    const size_t size = listed_thread_size(container->is_64_bit);
    for (; list.length >= size; list = text_skip(list, size)) {
        struct listed_thread thread = listed_thread_parse(list.data, container->is_64_bit);
        /* Pid 0 marks an unused slot, so the kernel lists its own threads under launchd's. */
        if (thread.pid <= 0)
            continue;
        if (thread.pid == 1 && text_is(thread.process_name, "kernel_task"))
            thread.pid = 0;
        if (container->sink.thread)
            container->sink.thread(container->sink.context, &thread);
    }
}

void container_read_cpus(struct container *container, struct text list)
{
    for (struct bytes map = bytes_of(list); map.left >= LISTED_CPU_BYTES;) {
        const uint32_t number = bytes_le32(&map), flags = bytes_le32(&map);
        const struct text name = bytes_padded_string(&map, 8);
        if (container->sink.cpu)
            container->sink.cpu(container->sink.context, number, flags & 1);
        /* Only Apple silicon has efficiency and performance cores, and it counts at 24 MHz. */
        if (container->clock.is_assumed && (text_is(name, "AP-E") || text_is(name, "AP-P"))) {
            container->clock.numerator = 125;
            container->clock.denominator = 3;
        }
    }
}

void container_set_date(struct container *container, uint64_t seconds, uint32_t microseconds)
{
    if (seconds && seconds < TIME_LIMIT_NS / NS_PER_S)
        container->clock.unix_ns = (int64_t)seconds * NS_PER_S + microseconds * NS_PER_US;
}

void container_set_timebase(struct container *container, uint64_t numerator, uint64_t denominator)
{
    if (!numerator || !denominator)
        return;
    uint64_t divisor = numerator;
    for (uint64_t rest = denominator; rest;) {
        const uint64_t remainder = divisor % rest;
        divisor = rest;
        rest = remainder;
    }
    if (denominator / divisor > UINT32_MAX)
        return;
    container->clock.numerator = (uint32_t)(numerator / divisor);
    container->clock.denominator = (uint32_t)(denominator / divisor);
    container->clock.is_assumed = false;
}

bool container_check_thread_count(struct container *container, uint32_t count)
{
    return count <= MAX_LISTED_THREADS ||
           FAIL(&container->error,
                "at byte 4: the header lists %" PRIu32 " threads, so it is damaged", count);
}

static bool may_go_on(struct container *container)
{
    return !error_is_set(&container->error) &&
           writer_progress(container->writer, "Reading kdebug records",
                           source_fraction(container->source), &container->error);
}

struct text container_take(struct container *container, size_t count)
{
    char *bytes = buffer_reserve(&container->block, count);
    const size_t got = may_go_on(container) ? source_read(container->source, bytes, count) : 0;
    container->offset += got;
    container->is_cut |= got && got < count;
    return got == count ? (struct text){bytes, count} : NO_TEXT;
}

uint64_t container_skip(struct container *container, uint64_t count)
{
    char *bytes = buffer_reserve(&container->block, READ_BYTES);
    for (size_t got = 1; count && got && may_go_on(container); count -= got) {
        got = source_read_some(container->source, bytes, (size_t)MIN(count, READ_BYTES));
        container->offset += got;
    }
    return count;
}

void container_read_records(struct container *container, uint64_t bytes)
{
    const size_t size = record_size(container->is_64_bit);
    const uint64_t end = bytes == TO_THE_END ? TO_THE_END : container->offset + bytes;
    char *block = buffer_reserve(&container->block, READ_BYTES);
    size_t held = 0;
    for (size_t got = 1; got && container->offset < end && may_go_on(container);) {
        const size_t room = (size_t)MIN(end - container->offset, READ_BYTES) - held;
        held += got = source_read_some(container->source, block + held, room);
        const char *next = block;
        for (; held >= size; held -= size, next += size, container->offset += size) {
            const struct record record = record_parse(next, container->is_64_bit);
            if (!record.tick && !record.debugid)
                continue; /* padding */
            container->record_count++;
            container->record_offset = container->offset;
            container->sink.record(container->sink.context, &record);
        }
        memmove(block, next, held);
    }
    container->offset += held;
    container->is_cut |= held || (end != TO_THE_END && container->offset < end);
}

static void read_version_2(struct container *container)
{
    container->format = "version 2";
    const struct text header = container_take(container, VERSION_2_HEADER_BYTES);
    const uint32_t thread_count = header.data ? load_le32(header.data + 4) : 0;
    if (!header.data || !container_check_thread_count(container, thread_count))
        return;
    container_set_date(container, load_le64(header.data + 8), load_le32(header.data + 16));
    container->is_64_bit = load_le32(header.data + 20) & 1;
    container_set_timebase(container, NS_PER_S, load_le64(header.data + 24));
    container_read_threads(
        container,
        container_take(container, thread_count * listed_thread_size(container->is_64_bit)));
    container_skip(container, padding_after(container->offset, PAGE_BYTES));
    container_read_records(container, TO_THE_END);
}

static uint32_t magic_of(struct text head)
{
    struct bytes bytes = bytes_of(head);
    return bytes_le32(&bytes);
}

/* The kernel's magic is also a possible thread count of version 0. In the header, the top half of
 * the size follows it, and then a time base. */
static bool is_version_3(struct text head)
{
    struct bytes fields = bytes_at(head, 12);
    return magic_of(head) == MAGIC_VERSION_3 ||
           (magic_of(head) == MAGIC_VERSION_3_KERNEL && !bytes_le32(&fields) &&
            bytes_le32(&fields) && bytes_le32(&fields) && !legacy_probe_version_0(head));
}

bool container_is_unified_log(struct text head)
{
    struct bytes fields = bytes_at(head, 4), first_part = bytes_at(head, 56);
    return magic_of(head) == MAGIC_VERSION_3_KERNEL && bytes_le32(&fields) == 0x11 &&
           bytes_le64(&fields) == 208 && bytes_le32(&first_part) == 0x6100;
}

static bool is_binary(struct text head)
{
    return magic_of(head) == MAGIC_VERSION_1 || magic_of(head) == MAGIC_VERSION_2 ||
           is_version_3(head) || legacy_probe_version_0(head);
}

bool container_probe(struct text head)
{
    const struct text start = {head.data, MIN(head.length, DETECTION_BYTES)};
    return !container_is_unified_log(head) && (is_binary(start) || ndjson_probe(start));
}

static void read_binary(struct container *container, struct text head)
{
    if (magic_of(head) == MAGIC_VERSION_2)
        read_version_2(container);
    else if (is_version_3(head))
        chunks_read(container);
    else
        legacy_read(container, head);

    if (source_failure(container->source))
        writer_warn_of_loss(container->writer, "kdebug-unreadable",
                            "the rest of the capture cannot be read: %s",
                            source_failure(container->source));
    if (container->is_cut)
        writer_warn_of_loss(container->writer, "kdebug-cut",
                            "the capture is cut short at byte %" PRIu64
                            "; its whole records were read",
                            container->offset);
    if (!container->record_count)
        error_set(&container->error,
                  "this kdebug capture (%s) ends at byte %" PRIu64
                  " with no event; record it again",
                  container->format, container->offset);
}

bool container_read(struct container *container, struct source *source, struct error *error)
{
    container->source = source;
    container->clock = (struct capture_clock){1, 1, .is_assumed = true, .unix_ns = NO_TIME};
    const struct text head = source_peek(source, DETECTION_BYTES);
    if (is_binary(head))
        read_binary(container, head);
    else if (ndjson_probe(head))
        ndjson_read(container);
    else
        error_set(&container->error, "this is not a kdebug capture");
    buffer_clear(&container->block);
    return !error_is_set(&container->error) || FAIL(error, "%s", container->error.message);
}
