/* What the containers share, for their files and the recorder alone. */
#ifndef IMPORT_KDEBUG_LAYOUT_H
#define IMPORT_KDEBUG_LAYOUT_H

#include "core/base/bytes.h"
#include "import/kdebug/container.h"

#define MAGIC_VERSION_1 0x55AA0101
#define MAGIC_VERSION_2 0x55AA0200
#define MAGIC_VERSION_3 0x55AA0300
#define MAGIC_VERSION_3_KERNEL 0x1000

#define VERSION_2_HEADER_BYTES 0x120
#define MAX_LISTED_THREADS (1 << 20)
#define PAGE_BYTES 4096 /* even where the machine's pages are larger */
#define LISTED_CPU_BYTES 16
#define TO_THE_END UINT64_MAX

static inline size_t record_size(bool is_64_bit)
{
    return is_64_bit ? 64 : 32;
}

static inline size_t listed_thread_size(bool is_64_bit)
{
    return is_64_bit ? 32 : 28;
}

/* The bytes from `offset` to the next multiple of `alignment`. */
static inline uint64_t padding_after(uint64_t offset, uint64_t alignment)
{
    return (alignment - offset % alignment) % alignment;
}

/* The next bytes, valid until the next call. No text if the input ends before they do. */
struct text container_take(struct container *container, size_t count);

/* Returns how many of them the input lacks. */
uint64_t container_skip(struct container *container, uint64_t count);

/* `bytes` may be TO_THE_END. */
void container_read_records(struct container *container, uint64_t bytes);

/* False, with the error set, if no header could mean it. */
bool container_check_thread_count(struct container *container, uint32_t count);

struct record record_parse(const char *bytes, bool is_64_bit);
struct listed_thread listed_thread_parse(const char *bytes, bool is_64_bit);
void container_read_threads(struct container *container, struct text list);
void container_read_cpus(struct container *container, struct text list);
void container_set_date(struct container *container, uint64_t seconds, uint32_t microseconds);

/* A zero in either leaves the assumed time base in place. */
void container_set_timebase(struct container *container, uint64_t numerator, uint64_t denominator);

bool legacy_probe_version_0(struct text head);
bool ndjson_probe(struct text head);

/* Each reads a whole capture. */
void legacy_read(struct container *container, struct text head);
void chunks_read(struct container *container);
void ndjson_read(struct container *container);

#endif
