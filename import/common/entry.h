/* An event that has been read and not yet written. Its time is still on the input's own clock. */
#ifndef IMPORT_COMMON_ENTRY_H
#define IMPORT_COMMON_ENTRY_H

#include "core/model/model.h"

enum entry_type {
    ENTRY_INTERVAL,
    ENTRY_SIGNPOST,
    ENTRY_LOG,
    ENTRY_SAMPLE,
    ENTRY_VALUE,
    ENTRY_PROFILE, /* its beginning, or a whole chunk of its samples */
};

enum entry_part {
    PART_WHOLE,
    PART_BEGIN,
    PART_END,
};

/* A place in a tree of calls that may be described only later; see calls.h. 0 is none. */
typedef uint32_t call_id;

/* Each may have a payload too: the `fields` of a part of an interval, or a chunk's samples. */
struct entry {
    int64_t time_ns;
    union {
        int64_t duration_ns; /* or NO_DURATION */
        int64_t weight;
        double value;
    };
    uint64_t key;   /* equal for a beginning and its end, and for the parts of a profile */
    string_id name; /* of a sample, its state; of a log line, its level */
    string_id message;
    union {
        struct {
            string_id subsystem, category;
        };
        struct {
            string_id fields;
            owner_id waker;
            uint32_t kind; /* from relay_kind() */
        };
        lane_id counter;
    };
    owner_id owner;
    call_id call;
    int32_t cpu;
    uint8_t type; /* enum entry_type */
    uint8_t part; /* enum entry_part */
    uint8_t tint, cpu_state;
    bool is_open;
    bool is_timeless;
};

#endif
