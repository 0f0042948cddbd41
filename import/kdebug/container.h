/* Reads a capture, and passes on each of its records and names as soon as it has arrived.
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
#include "import/common/io/source.h"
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

/* Start with `sink` and `writer` set. The sink may read the next group of members. */
struct container {
    struct container_sink sink;
    struct writer *writer; /* for warnings and progress */

    struct capture_clock clock;
    const char *format; /* in words */
    bool is_64_bit;
    bool is_unordered; /* its chunks of records may come in any order */
    uint64_t record_count;
    uint64_t offset;        /* of the first byte that is not yet dealt with */
    uint64_t record_offset; /* where the record that the sink is given begins */

    struct source *source;
    struct buffer block;
    bool is_cut;
    struct error error;
};

/* Whether a stream that begins like this is a capture. */
bool container_probe(struct text head);

/* A .tracev3 file, which begins with the magic of an early version 3. */
bool container_is_unified_log(struct text head);

/* Fails if there is no record. A cut after the first is a warning. */
bool container_read(struct container *container, struct source *source, struct error *error);

#endif
