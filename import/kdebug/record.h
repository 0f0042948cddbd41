/* One kdebug record, whichever container and word size it came in. */
#ifndef IMPORT_KDEBUG_RECORD_H
#define IMPORT_KDEBUG_RECORD_H

#include "core/model/model.h"

#define ARGUMENT_COUNT 4

struct record {
    uint64_t tick;
    uint64_t args[ARGUMENT_COUNT];
    uint64_t tid;
    uint32_t debugid; /* class << 24 | subclass << 16 | code << 2 | function */
    int32_t cpu;      /* or NO_CPU */
};

/* Bits of the function. A record with neither, or with both, stands alone. */
enum {
    FUNCTION_START = 1,
    FUNCTION_END = 2,
};

static inline uint32_t debugid_class(uint32_t debugid)
{
    return debugid >> 24;
}

static inline uint32_t debugid_subclass(uint32_t debugid)
{
    return debugid >> 16 & 0xFF;
}

/* Class and subclass together. */
static inline uint32_t debugid_family(uint32_t debugid)
{
    return debugid >> 16;
}

static inline uint32_t debugid_code(uint32_t debugid)
{
    return debugid >> 2 & 0x3FFF;
}

static inline uint32_t debugid_function(uint32_t debugid)
{
    return debugid & 3;
}

/* What a START and its END have in common. */
static inline uint32_t debugid_event(uint32_t debugid)
{
    return debugid & ~UINT32_C(3);
}

/* A tick is numerator / denominator ns. */
struct timebase {
    uint32_t numerator, denominator;
};

/* The events whose debugid, under the mask, is the given one. */
struct event_pattern {
    uint32_t mask, debugid;
};

struct event_patterns {
    struct event_pattern *items;
    size_t count, capacity;
};

#endif
