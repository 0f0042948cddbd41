#include "core/base/arith.h"
#include "import/kdebug/layout.h"

#include <inttypes.h>

#define DETECTION_BYTES 1024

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

struct listed_thread thread_entry_parse(const char *bytes, bool is_64_bit)
{
    struct bytes entry = bytes_of((struct text){bytes, thread_entry_size(is_64_bit)});
    struct listed_thread thread = {.tid = is_64_bit ? bytes_le64(&entry) : bytes_le32(&entry)};
    thread.pid = (int32_t)bytes_le32(&entry);
    thread.process_name = bytes_padded_string(&entry, entry.left);
    return thread;
}

void container_read_threads(struct container *container, struct text entries)
{
    const size_t size = thread_entry_size(container->is_64_bit);
    for (; entries.length >= size; entries = text_skip(entries, size)) {
        struct listed_thread thread = thread_entry_parse(entries.data, container->is_64_bit);
        /* Pid 0 marks an unused entry, so the kernel lists its own threads under launchd's. */
        if (thread.pid <= 0)
            continue;
        if (thread.pid == 1 && text_is(thread.process_name, "kernel_task"))
            thread.pid = 0;
        container->sink.thread(container->sink.context, &thread);
    }
}

void container_read_cpus(struct container *container, struct text entries)
{
    for (struct bytes map = bytes_of(entries); map.left >= CPU_ENTRY_BYTES;) {
        const uint32_t number = bytes_le32(&map), flags = bytes_le32(&map);
        const struct text name = bytes_padded_string(&map, 8);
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

void container_expect(struct container *container, size_t wanted, container_step *step)
{
    container->wanted = wanted;
    container->step = step;
    container->only_peeks = false;
}

void container_peek(struct container *container, size_t wanted, container_step *step)
{
    container_expect(container, wanted, step);
    container->only_peeks = true;
}

static void read_version_2_map(struct container *container, struct text entries)
{
    container_read_threads(container, entries);
    container->skipped = padding_after(container->offset, PAGE_BYTES);
    container->record_bytes = TO_THE_END;
}

static void read_version_2_header(struct container *container, struct text header)
{
    const uint32_t thread_count = load_le32(header.data + 4);
    container_set_date(container, load_le64(header.data + 8), load_le32(header.data + 16));
    container->is_64_bit = load_le32(header.data + 20) & 1;
    container_set_timebase(container, NS_PER_S, load_le64(header.data + 24));
    if (thread_count > MAX_LISTED_THREADS)
        error_set(&container->error,
                  "at byte 4: the header lists %" PRIu32 " threads, so it is "
                  "damaged",
                  thread_count);
    container_expect(container, thread_count * thread_entry_size(container->is_64_bit),
                     read_version_2_map);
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

bool container_probe(struct text head)
{
    if (container_is_unified_log(head))
        return false;
    const struct text start = {head.data, MIN(head.length, DETECTION_BYTES)};
    return magic_of(head) == MAGIC_VERSION_1 || magic_of(head) == MAGIC_VERSION_2 ||
           is_version_3(start) || legacy_probe_version_0(start) || ndjson_probe(start);
}

static void detect(struct container *container, struct text head)
{
    if (magic_of(head) == MAGIC_VERSION_2) {
        container->format = "version 2";
        container_expect(container, VERSION_2_HEADER_BYTES, read_version_2_header);
    } else if (is_version_3(head)) {
        chunks_begin(container);
    } else if (magic_of(head) == MAGIC_VERSION_1 || legacy_probe_version_0(head)) {
        legacy_begin(container, head);
    } else if (ndjson_probe(head)) {
        ndjson_begin(container);
    } else {
        error_set(&container->error, "this is not a kdebug capture");
    }
}

static void ignore_thread(void *context, const struct listed_thread *thread)
{
    (void)context, (void)thread;
}

static void ignore_cpu(void *context, uint32_t number, bool is_coprocessor)
{
    (void)context, (void)number, (void)is_coprocessor;
}

static void ignore_codes(void *context, struct text table)
{
    (void)context, (void)table;
}

void container_init(struct container *container, const struct container_sink *sink,
                    struct writer *writer)
{
    *container = (struct container){
        .sink = {.record = sink->record,
                 .thread = sink->thread ? sink->thread : ignore_thread,
                 .cpu = sink->cpu ? sink->cpu : ignore_cpu,
                 .codes = sink->codes ? sink->codes : ignore_codes,
                 .context = sink->context},
        .writer = writer,
        .clock = {.numerator = 1, .denominator = 1, .is_assumed = true, .unix_ns = NO_TIME},
    };
    container_peek(container, DETECTION_BYTES, detect);
}

static size_t read_records(struct container *container, struct text bytes)
{
    const size_t size = record_size(container->is_64_bit);
    const size_t length = (size_t)MIN(bytes.length, container->record_bytes) / size * size;
    for (size_t done = 0; done < length; done += size) {
        const struct record record = record_parse(bytes.data + done, container->is_64_bit);
        if (!record.tick && !record.debugid)
            continue; /* padding */
        container->record_count++;
        container->record_offset = container->offset + done;
        container->sink.record(container->sink.context, &record);
    }
    container->record_bytes -= length;
    return length;
}

/* Takes every step that the bytes allow, and returns those that are left over. */
static struct text advance(struct container *container, struct text bytes, bool has_ended)
{
    while (!error_is_set(&container->error)) {
        container_step *step = NULL;
        size_t used;
        if (container->json) {
            container->record_offset = container->offset;
            used = ndjson_read(container, bytes, has_ended);
        } else if (container->skipped) {
            used = (size_t)MIN(bytes.length, container->skipped);
            container->skipped -= used;
        } else if (container->record_bytes) {
            used = read_records(container, bytes);
        } else if (bytes.length >= container->wanted || (has_ended && container->only_peeks)) {
            step = container->step;
            used = container->only_peeks ? 0 : container->wanted;
        } else {
            break;
        }
        if (!used && !step)
            break;
        container->offset += used;
        if (step)
            step(container, (struct text){bytes.data, MIN(bytes.length, container->wanted)});
        bytes = text_skip(bytes, used);
    }
    return bytes;
}

static bool pass_on_error(const struct container *container, struct error *error)
{
    return !error_is_set(&container->error) || FAIL(error, "%s", container->error.message);
}

bool container_feed(struct container *container, struct text bytes, struct error *error)
{
    struct buffer *pending = &container->pending;
    if (!pending->length) {
        buffer_add(pending, advance(container, bytes, false));
    } else if (!error_is_set(&container->error)) {
        buffer_add(pending, bytes);
        const struct text rest = advance(container, buffer_text(pending), false);
        if (rest.length < pending->length)
            memmove(pending->data, rest.data, rest.length);
        buffer_truncate(pending, rest.length);
    }
    return pass_on_error(container, error);
}

bool container_finish(struct container *container, struct error *error)
{
    const size_t left = advance(container, buffer_text(&container->pending), true).length;
    const uint64_t size = container->offset + left;
    if (!pass_on_error(container, error))
        return false;
    if (!container->record_count && container->chunk_kinds.count)
        chunks_explain_emptiness(container, error);
    if (!container->record_count && container->json)
        return FAIL(error, "no line is a JSON object with whole numbers for `timestampns` and "
                           "`debugid`, as `ktrace trace --ndjson` writes");
    if (!container->record_count)
        return FAIL(error,
                    "this kdebug capture (%s) ends at byte %" PRIu64 " with no event; "
                    "record it again",
                    container->format, size);

    chunks_report_unread(container);
    /* Only chunks state their length. The padding after the last may be left out. */
    const bool ends_within_chunk =
        container->chunk_kinds.count &&
        (container->record_bytes || container->skipped >= 8 || container->chunk_tag);
    if (left || ends_within_chunk)
        writer_warn(container->writer, "kdebug-cut",
                    "the capture is cut short at byte %" PRIu64 "; its whole records were read",
                    size);
    return true;
}

void container_clear(struct container *container)
{
    buffer_clear(&container->pending);
    ARRAY_CLEAR(&container->chunk_kinds);
    ndjson_clear(container);
}
