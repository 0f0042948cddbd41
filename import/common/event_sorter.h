/* Takes events in the order of the input, sorts them by time, joins each end to its beginning, and
 * writes them.
 *
 * Traces are written a thread's buffer or a table at a time, so an end may come before its
 * beginning, the earliest event may come last, and stacks may be described after everything. Events
 * therefore wait, in bounded memory, until the input ends; or, if it is being watched, until the
 * next preview. */
#ifndef IMPORT_COMMON_EVENT_SORTER_H
#define IMPORT_COMMON_EVENT_SORTER_H

#include "core/base/external_sort.h"
#include "import/common/call_nodes.h"
#include "import/common/json/parser.h"
#include "import/common/open_spans.h"
#include "import/common/parts.h"

enum pending_type {
    PENDING_NOTHING,
    PENDING_INTERVAL, /* the payload of a beginning or an end is its `fields`, as a JSON object */
    PENDING_SIGNPOST,
    PENDING_LOG,
    PENDING_SAMPLE,
    PENDING_VALUE,
    PENDING_PROFILE, /* its beginning, or a chunk; the payload is a row of `struct profile_step` */
};

enum event_part {
    PART_WHOLE,
    PART_BEGIN,
    PART_END,
};

/* An event that has been read and not yet written. Its time is still on the input's own clock.
 *
 * An end closes the latest beginning that has its key, and its name if it has one. For a signpost,
 * that is at best on its thread, or else in its process. An interval's end whose name fits none
 * closes the latest all the same. */
struct pending_event {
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
            uint32_t kind; /* from event_sorter_add_kind() */
        };
        lane_id counter;
        metric_id metric;
    };
    owner_id owner;
    call_id call; /* in the sorter's `calls` */
    int32_t cpu;
    uint8_t type; /* enum pending_type */
    uint8_t part; /* enum event_part */
    uint8_t tint, cpu_state;
    bool is_open;
    bool is_timeless;
};

/* A sample of a profile. It weighs the time until the next. */
struct profile_step {
    int64_t delta_ns; /* since the sample before */
    call_id call;
};

/* The key of an os_signpost's beginning or end, whose other members are set. The scope, within
 * which its id is unique, is "thread", "system" or else the process, in either case. */
uint64_t signpost_part_key(const struct writer *writer, const struct pending_event *signpost_part,
                           uint64_t id, struct text scope);

struct event_sorter {
    struct writer *writer;
    struct calls calls;
    bool nests_signposts; /* set this if the format says that those of one id do */

    /* The rest is private. */
    struct clocks *clocks; /* or NULL, for times that count from the start of the run */
    bool has_origin;
    int64_t origin_ns; /* what the input's clock read at the start of the run */
    int64_t lead_ns;
    bool has_parts; /* events go there first */
    struct parts parts;
    uint64_t text_hash; /* for the next event */
    bool has_hooks, has_input_ended;
    struct external_sort waiting;
    struct external_sort stackless;  /* a stream's events whose stacks are yet to come */
    struct external_sort early_ends; /* a stream's ends whose beginnings may be yet to come */
    struct open_spans open;
    ARRAY(struct interval_kind) kinds;
    ARRAY(struct pending_event) held;     /* the latest of each counter and profile */
    struct map held_values, held_samples; /* lane or key -> position in `held`, from 1 */
    struct buffer merged_fields;
    struct json_parser parser;
};

/* For times that count from the start of the run. */
void event_sorter_init(struct event_sorter *sorter, struct writer *writer);

struct import;

/* For all inputs of a format that has a clock of its own. One that is alone may be watched: it is
 * then shown before its earliest event is known, and starts `lead_ns` before the earliest so far,
 * or at 0 if that is later. The sorter must not move, since the writer's hooks point to it. */
void event_sorter_init_for_inputs(struct event_sorter *sorter, struct import *import,
                                  int64_t lead_ns);

/* writer_text() for the next event, by which its repeats in other inputs are known. */
string_id event_sorter_text(struct event_sorter *sorter, struct text text);

uint32_t event_sorter_add_kind(struct event_sorter *sorter, struct interval_kind kind);

void event_sorter_add(struct event_sorter *sorter, const struct pending_event *event,
                      struct text payload);

/* Once the clocks are settled, writes all that waits, and what never ended as open. False if the
 * user cancels or a write fails. */
bool event_sorter_finish(struct event_sorter *sorter, struct error *error);

void event_sorter_clear(struct event_sorter *sorter);

#endif
