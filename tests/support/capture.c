#include "tests/support/capture.h"

#include "core/base/arith.h"

#include <inttypes.h>

#define WALL_SECONDS 1700000000
#define RECORDS_PER_CHUNK 7
#define CPU_COUNT 4

void capture_add_thread(struct capture *capture, uint64_t tid, int32_t pid, const char *process)
{
    ARRAY_PUSH(&capture->threads, (struct capture_thread){tid, pid, process});
}

void capture_at(struct capture *capture, uint64_t tick, uint64_t tid, int32_t cpu)
{
    capture->tick = tick;
    capture->tid = tid;
    capture->cpu = cpu;
}

void capture_emit(struct capture *capture, uint32_t debugid, const uint64_t *args)
{
    struct record record = {capture->tick++, {0}, capture->tid, debugid, capture->cpu};
    memcpy(record.args, args, sizeof record.args);
    ARRAY_PUSH(&capture->records, record);
}

void capture_emit_text(struct capture *capture, uint32_t event, const uint64_t *lead,
                       size_t lead_count, const char *text)
{
    const size_t word_bytes = capture->is_32_bit ? 4 : 8;
    uint32_t function = FUNCTION_START;
    do {
        uint64_t args[ARGUMENT_COUNT] = {0};
        for (size_t i = 0; i < ARGUMENT_COUNT; i++) {
            if (function == FUNCTION_START && i < lead_count)
                args[i] = lead[i];
            else
                for (size_t byte = 0; byte < word_bytes && *text; byte++)
                    args[i] |= (uint64_t)(uint8_t)*text++ << 8 * byte;
        }
        capture_emit(capture, event | function | (*text ? 0 : FUNCTION_END), args);
        function = 0;
    } while (*text);
}

void capture_emit_string(struct capture *capture, uint64_t id, const char *text)
{
    capture_emit_text(capture, 0x07010000, (const uint64_t[]){0, id}, 2, text);
}

void capture_add_number(struct buffer *out, uint64_t number, size_t width_bytes)
{
    for (size_t i = 0; i < width_bytes; i++, number >>= 8)
        buffer_add_char(out, (char)(number & 0xFF));
}

static void pad(struct buffer *out, size_t alignment)
{
    capture_add_number(out, 0, (alignment - out->length % alignment) % alignment);
}

static void add_name(struct buffer *out, const char *name, size_t width_bytes)
{
    const size_t length = MIN(strlen(name), width_bytes - 1);
    buffer_add(out, (struct text){name, length});
    capture_add_number(out, 0, width_bytes - length);
}

static void add_threads(const struct capture *capture, struct buffer *out)
{
    ARRAY_EACH (const struct capture_thread, thread, &capture->threads) {
        capture_add_number(out, thread->tid, capture->is_32_bit ? 4 : 8);
        capture_add_number(out, (uint64_t)thread->pid, 4);
        add_name(out, thread->process, 20);
    }
}

/* The last is a coprocessor. */
static void add_cpus(const struct capture *capture, struct buffer *out)
{
    for (uint32_t cpu = 0; cpu <= CPU_COUNT; cpu++) {
        capture_add_number(out, cpu, 4);
        capture_add_number(out, cpu == CPU_COUNT, 4);
        add_name(out, cpu == CPU_COUNT ? "ANE" : capture->is_apple_silicon ? "AP-P" : "AP", 8);
    }
}

static void add_records(const struct capture *capture, size_t first, size_t count,
                        struct buffer *out)
{
    const size_t word_bytes = capture->is_32_bit ? 4 : 8;
    for (size_t i = first; i < MIN(first + count, capture->records.count); i++) {
        const struct record *record = &capture->records.items[i];
        capture_add_number(
            out, record->tick | (capture->is_32_bit ? (uint64_t)record->cpu << 56 : 0), 8);
        for (size_t arg = 0; arg < ARGUMENT_COUNT; arg++)
            capture_add_number(out, record->args[arg], word_bytes);
        capture_add_number(out, record->tid, word_bytes);
        capture_add_number(out, record->debugid, 4);
        capture_add_number(out, (uint32_t)record->cpu, capture->is_32_bit ? 0 : 12);
    }
}

static void encode_flat(const struct capture *capture, enum capture_format format,
                        struct buffer *out)
{
    if (format != CAPTURE_V0)
        capture_add_number(out, format == CAPTURE_V1 ? 0x55AA0101 : 0x55AA0200, 4);
    capture_add_number(out, capture->threads.count, 4);
    if (format != CAPTURE_V0)
        capture_add_number(out, WALL_SECONDS, 12);
    if (format == CAPTURE_V1 && !capture->is_32_bit)
        pad(out, 8);
    if (format == CAPTURE_V2) {
        capture_add_number(out, !capture->is_32_bit, 4);
        capture_add_number(out, capture->is_apple_silicon ? 24000000 : NS_PER_S, 8 + 256);
    }
    add_threads(capture, out);
    if (format == CAPTURE_V1) {
        capture_add_number(out, 0x55AA0101, 4);
        capture_add_number(out, CPU_COUNT + 1, 4);
        add_cpus(capture, out);
    }
    if (format != CAPTURE_V0)
        pad(out, 4096);
    add_records(capture, 0, capture->records.count, out);
}

void capture_add_file_header(const struct capture *capture, uint32_t magic, struct buffer *out)
{
    capture_add_number(out, magic, 8);
    capture_add_number(out, 40, 8);
    capture_add_number(out, capture->is_apple_silicon ? 125 : 1, 4);
    capture_add_number(out, capture->is_apple_silicon ? 3 : 1, 4 + 8);
    capture_add_number(out, WALL_SECONDS, 8 + 12);
    capture_add_number(out, !capture->is_32_bit, 4);
}

static void add_sized_chunk(struct buffer *out, uint32_t tag, struct text payload, size_t size)
{
    capture_add_number(out, tag, 8);
    capture_add_number(out, size, 8);
    buffer_add(out, payload);
    pad(out, 8);
}

void capture_add_chunk(struct buffer *out, uint32_t tag, struct text payload)
{
    add_sized_chunk(out, tag, payload, payload.length);
}

static void encode_chunks(const struct capture *capture, bool is_kernels, struct buffer *out)
{
    struct buffer payload = {0};
    capture_add_file_header(capture, is_kernels ? 0x1000 : 0x55AA0300, out);
    add_cpus(capture, &payload);
    capture_add_chunk(out, 0x1C00, buffer_text(&payload));
    capture_add_chunk(out, 0x7777, TEXT("not known, and of an odd length"));
    for (size_t first = 0; first < capture->records.count; first += RECORDS_PER_CHUNK) {
        buffer_truncate(&payload, 0);
        capture_add_number(&payload, 0, 8);
        add_records(capture, first, RECORDS_PER_CHUNK, &payload);
        add_sized_chunk(out, 0x1E00, buffer_text(&payload), payload.length - (is_kernels ? 8 : 0));
    }
    buffer_truncate(&payload, 0);
    add_threads(capture, &payload);
    capture_add_chunk(out, 0x1D00, buffer_text(&payload));
    buffer_clear(&payload);
}

static void encode_lines(const struct capture *capture, struct buffer *out)
{
    ARRAY_EACH (const struct record, record, &capture->records)
        buffer_printf(out,
                      "{\"timestampns\":\"%" PRIu64 "\",\"debugid\":%" PRIu32
                      ",\"args\":[\"%" PRIu64 "\",\"%" PRIu64 "\",\"%" PRIu64 "\",\"%" PRIu64
                      "\"],\"threadid\":\"%" PRIu64 "\"}\n",
                      record->tick, record->debugid, record->args[0], record->args[1],
                      record->args[2], record->args[3], record->tid);
}

void capture_encode(const struct capture *capture, enum capture_format format, struct buffer *out)
{
    buffer_truncate(out, 0);
    if (format == CAPTURE_NDJSON)
        encode_lines(capture, out);
    else if (format >= CAPTURE_V3)
        encode_chunks(capture, format == CAPTURE_V3_KERNEL, out);
    else
        encode_flat(capture, format, out);
}

void capture_save(struct capture *capture, const char *path)
{
    struct buffer bytes = {0};
    capture_encode(capture, CAPTURE_V2, &bytes);
    write_file(path, buffer_text(&bytes));
    buffer_clear(&bytes);
    capture_clear(capture);
}

void capture_clear(struct capture *capture)
{
    ARRAY_CLEAR(&capture->threads);
    ARRAY_CLEAR(&capture->records);
}
