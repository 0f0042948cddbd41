/* Writes kdebug captures in every container. A zeroed capture is empty, and counts in ns. */
#ifndef TESTS_SUPPORT_CAPTURE_H
#define TESTS_SUPPORT_CAPTURE_H

#include "import/kdebug/record.h"
#include "tests/support/testing.h"

enum capture_format {
    CAPTURE_V0,
    CAPTURE_V1,
    CAPTURE_V2,
    CAPTURE_V3,        /* with the thread map after the events */
    CAPTURE_V3_KERNEL, /* the early magic, and sizes that leave out the time hint */
    CAPTURE_NDJSON,
    CAPTURE_FORMAT_COUNT,
};

struct capture_thread {
    uint64_t tid;
    int32_t pid;
    const char *process;
};

struct capture {
    ARRAY(struct capture_thread) threads;
    ARRAY(struct record) records;
    bool is_32_bit;
    bool is_apple_silicon; /* 24 MHz, and CPUs named for it */

    /* Of the next record. Each takes one tick. */
    uint64_t tick, tid;
    int32_t cpu;
};

void capture_add_thread(struct capture *capture, uint64_t tid, int32_t pid, const char *process);

/* Sets who logs the following records, and when. */
void capture_at(struct capture *capture, uint64_t tick, uint64_t tid, int32_t cpu);

void capture_emit(struct capture *capture, uint32_t debugid, const uint64_t *args);

/* Arguments that are left out are zero, but give at least one. */
#define EMIT(capture, debugid, ...) \
    capture_emit(capture, debugid, (const uint64_t[ARGUMENT_COUNT]){__VA_ARGS__})

/* Cuts a text into records, the first of which begins with `lead_count` other arguments. */
void capture_emit_text(struct capture *capture, uint32_t event, const uint64_t *lead,
                       size_t lead_count, const char *text);

/* The empty text clears the id. */
void capture_emit_string(struct capture *capture, uint64_t id, const char *text);

void capture_encode(const struct capture *capture, enum capture_format format, struct buffer *out);

/* Writes version 2, and clears the capture. */
void capture_save(struct capture *capture, const char *path);
void capture_clear(struct capture *capture);

/* Parts of version 3. */
void capture_add_file_header(const struct capture *capture, uint32_t magic, struct buffer *out);
void capture_add_chunk(struct buffer *out, uint32_t tag, struct text payload);
void capture_add_number(struct buffer *out, uint64_t number, size_t width_bytes);

#endif
