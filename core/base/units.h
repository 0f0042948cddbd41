/* Numbers as people read and type them. */
#ifndef CORE_BASE_UNITS_H
#define CORE_BASE_UNITS_H

#include "core/base/text.h"

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* Stored in databases: add at the end. */
enum unit {
    UNIT_COUNT,
    UNIT_NS,
    UNIT_BYTES,
    UNIT_PERCENT,
    UNIT_CYCLES,
    UNIT_EVENTS,
    UNIT_SAMPLES,
    UNIT_BYTES_PER_SECOND,
    UNIT_LIMIT,
};

/* The word of `runs.weight_unit`. */
const char *unit_name(enum unit unit);

/* Returned by value, so that `format_count(n).text` needs no buffer within its expression. */
struct label {
    char text[48];
};

struct label label_printf(const char *format, ...) PRINTF_LIKE(1, 2);

struct label format_count(int64_t count);         /* 838,333 */
struct label format_rounded_count(int64_t count); /* 838 k */
struct label format_duration(int64_t ns);         /* 31.4 ms */
struct label format_bytes(double bytes);          /* 63.5 MiB */
struct label format_percent(double percent);      /* 12.5% */
struct label format_quantity(double quantity, enum unit unit);

/* "1 thread", "2 threads". */
struct label format_counted(int64_t count, const char *singular);

/* Seconds, with the digits that tell times `resolution_ns` apart: 1.224 300 s. */
struct label format_time(int64_t ns, int64_t resolution_ns);

/* 2024-02-29 02:04:05 UTC. */
struct label format_date(int64_t unix_ns);

#define UUID_BYTES 16

/* In upper case, with dashes. NULL gives an empty label. */
struct label format_uuid(const uint8_t *uuid);

/* 32 digits of either case, with or without dashes between their pairs. */
bool parse_uuid(struct text text, uint8_t uuid[UUID_BYTES]);

/* Reads 1.5s, 250ms, 40us, 40µs, 12ns, 2min and 1:02.5, exactly. A bare number is seconds. */
bool parse_time(struct text text, int64_t *ns);

/* Reads a whole number of bytes, or of K, M, G or T, which are powers of 1024 and may end in B or
 * iB. */
bool parse_size(struct text text, int64_t *bytes);

#endif
