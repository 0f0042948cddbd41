/* Cuts the bytes of a capture into records and names, whatever pieces they arrive in.
 *
 * The first word tells the container. Only version 2 has been seen in a real file: the others
 * follow xnu, system_cmds and ktrace(5).
 *
 *   0  thread count, thread map, records                                     legacy.c
 *   1  header, thread map, perhaps a CPU map, padding to 4096, records       legacy.c
 *   2  header with word size and clock, thread map, padding, records         container.c
 *   3  header, then tagged chunks in any order                               chunks.c
 *      `ktrace trace --ndjson`: an object on each line                       ndjson.c */
#ifndef IMPORT_KDEBUG_CONTAINER_H
#define IMPORT_KDEBUG_CONTAINER_H

#include "core/base/alloc.h"
#include "core/write/writer.h"
#include "import/kdebug/record.h"

struct listed_thread {
    uint64_t tid;
    int64_t pid;
    struct text process_name, name;
};

/* All arguments are borrowed. All functions but the first may be NULL. */
struct container_sink {
    void (*record)(void *context, const struct record *record);
    void (*thread)(void *context, const struct listed_thread *thread);
    void (*cpu)(void *context, uint32_t number, bool is_coprocessor);
    void (*codes)(void *context, struct text table);
    void *context;
};

/* Known before the first record. */
struct capture_clock {
    uint32_t numerator, denominator; /* ns for each tick */
    bool is_assumed;
    int64_t unix_ns;    /* or NO_TIME */
    uint64_t unix_tick; /* the tick at that time; 0 for the first record's */
};

struct container;

/* Reads the `wanted` bytes that were asked for, or at the end of the input fewer, and says what
 * comes next through container_expect() and its kin. */
typedef void container_step(struct container *container, struct text bytes);

struct container {
    struct container_sink sink;
    struct writer *writer; /* for warnings */
    struct capture_clock clock;
    const char *format; /* in words */
    bool is_64_bit;
    struct error error;

    uint64_t offset;       /* of the first byte that is not yet consumed */
    struct buffer pending; /* bytes from there on that are too few for the next step */
    uint64_t skipped;      /* bytes to pass over first */
    uint64_t record_bytes; /* then bytes of records */
    size_t wanted;         /* then bytes for `step` */
    container_step *step;
    bool only_peeks; /* the step consumes nothing, and takes what there is at the end */

    uint64_t record_count;
    uint64_t record_offset; /* where the one that the sink is given begins */
    uint32_t thread_count;
    uint32_t chunk_tag;
    ARRAY(uint64_t) chunk_kinds; /* tag and version of those seen */
    struct json_tokener *json;   /* for ndjson alone */
    uint64_t line_number;
};

/* Whether a stream that begins like this is a capture. */
bool container_probe(struct text head);

/* A .tracev3 file, which begins with the magic of an early version 3. */
bool container_is_unified_log(struct text head);

void container_init(struct container *container, const struct container_sink *sink,
                    struct writer *writer);

/* After a failure, more bytes change nothing. */
bool container_feed(struct container *container, struct text bytes, struct error *error);

/* Fails if there was no record. A cut after the first is a warning. */
bool container_finish(struct container *container, struct error *error);

void container_clear(struct container *container);

#endif
