/* The vocabulary that importers, the store and the views share.
 *
 * Time is int64_t nanoseconds from the start of the run, and ranges are half-open. The enums here
 * are stored in databases, so new members go at the end. */
#ifndef CORE_MODEL_MODEL_H
#define CORE_MODEL_MODEL_H

#include "core/base/units.h"

/* Rows of a database, numbered from 1. The id 0 means none. */
typedef uint32_t string_id;
typedef uint32_t owner_id; /* a thread, or a process as a whole */
typedef uint32_t image_id;
typedef uint32_t frame_id;
typedef uint32_t stack_id;
typedef uint32_t lane_id;
typedef uint32_t metric_id;
typedef uint32_t event_id; /* within the table that the event's lane implies */

#define NO_TIME INT64_C(-1)
#define NO_DURATION INT64_C(-1)
#define NO_PID INT64_C(-1)
#define NO_TID INT64_C(-1)
#define NO_CPU (-1)

/* 73 years: late enough for Unix times, and early enough that viewport sums cannot overflow. */
#define TIME_LIMIT_NS (INT64_C(1) << 61)

struct range {
    int64_t start_ns;
    int64_t end_ns;
};

static inline int64_t range_length(struct range range)
{
    return range.end_ns - range.start_ns;
}

static inline bool ranges_are_equal(struct range a, struct range b)
{
    return a.start_ns == b.start_ns && a.end_ns == b.end_ns;
}

/* Each state's number is also the string_id of its name. */
enum state {
    STATE_NONE, /* the event has no state, or the source does not say */
    STATE_RUNNING,
    STATE_RUNNABLE,
    STATE_BLOCKED,
    STATE_PREEMPTED,
    STATE_INTERRUPTED,
    STATE_IDLE,
    STATE_TERMINATED,
    STATE_UNKNOWN,
    STATE_LIMIT,
};

/* Instruments' word, or NULL for STATE_NONE. */
const char *state_name(enum state state);

static inline enum state state_named(string_id name)
{
    return name < STATE_LIMIT ? (enum state)name : STATE_UNKNOWN;
}

/* A profiler that records no states samples only what runs. */
static inline bool state_uses_cpu(enum state state)
{
    return state == STATE_RUNNING || state == STATE_NONE;
}

#define MAX_METRICS 255
#define MAX_CPU_NUMBER 65535

/* How many functions may be inlined at one address, each within the last. */
#define MAX_INLINE_DEPTH 256

enum cpu_kind {
    CPU_KIND_UNKNOWN,
    CPU_PERFORMANCE,
    CPU_EFFICIENCY,
    CPU_KIND_LIMIT,
};

/* "CPU 3", or "CPU 3 (P core)". */
struct label cpu_title(int32_t cpu, enum cpu_kind kind);

/* What someone may ask of a trace that does not have it. These numbers are stored, as traits are.
 */
enum lack {
    LACK_SAMPLES,
    LACK_STATES,
    LACK_WAKE_UPS,
    LACK_SOME_WAKE_UPS, /* its remedy is a whole sentence, which follows that of the one before */
    LACK_SIGNPOSTS,
    LACK_ALLOCATIONS,
    LACK_LIMIT,
};

/* Ways in which a tool's recordings are to be read differently. */
enum trait {
    TRAIT_WAITS_IN_KERNEL = 1 << 0, /* stacks of waits go on past the call, in nameless frames */
    TRAIT_HAS_BYSTANDERS = 1 << 1,  /* a recording of one process has every other as well */
    TRAIT_NAMES_BLOCKERS = 1 << 2,  /* it has no wake-ups, but says whom a thread waits for */
    TRAIT_NO_RUN_LOOPS = 1 << 3,    /* so a wake-up from another process is no mere input */
    TRAIT_BLAMES_THREAD = 1 << 4,   /* PROPERTY_BLAMED is the title of a thread's lane */
};

/* The tool that made a recording. */
struct origin {
    const char *name;
    uint32_t traits;
    const char *remedies[LACK_LIMIT]; /* how it would record that, as a clause; or NULL */
};

/* Properties that queries look for. */
#define PROPERTY_WALL_TIME "Wall time"
#define PROPERTY_INTERVAL "Interval" /* between samples, as the profiler states it */
#define PROPERTY_SPACING "Sample spacing"
#define PROPERTY_SAMPLED_STATES "Thread states"
#define PROPERTY_BLAMED "Blamed" /* the thread or process that a report is about */
#define PROPERTY_LEAKS "Leaks"
#define PROPERTY_END_REASON "End reason"

/* A key of an interval's `fields`. Its amounts are totals since the device started, and not of its
 * own time, so sums leave them out. */
#define KEY_COUNTS_FROM_BOOT "counts-from-boot"

/* How the names of the warnings begin that say why a trace lacks something. */
#define WARNING_RECORDING_FAILED "recording-failed"
#define WARNING_NOT_FETCHED "file-not-fetched"
#define WARNING_STORE_DAMAGED "store-damaged:"
#define WARNING_ARCHIVE_DAMAGED "archive-damaged"
#define WARNING_WAKER_UNSURE "perf-waker-unsure"

/* A colour that the source asks for. */
enum tint {
    TINT_AUTO,
    TINT_BLUE,
    TINT_GREEN,
    TINT_PURPLE,
    TINT_ORANGE,
    TINT_RED,
    TINT_LIMIT,
};

enum lane_kind {
    LANE_GROUP,     /* a heading with no marks of its own */
    LANE_LOAD,      /* how many of the threads or CPUs below it are running */
    LANE_THREAD,    /* drawn from its children, which are its parts and get no line of their own */
    LANE_SAMPLES,   /* a thread's; the marks' labels are stacks */
    LANE_STATES,    /* a thread's */
    LANE_CPU,       /* the labels are the threads that ran */
    LANE_INTERVALS, /* from here on the labels are strings */
    LANE_SIGNPOSTS,
    LANE_LOGS,
    LANE_COUNTER,
    LANE_MATCHES, /* made on demand from marks of other lanes */
    LANE_WEIGHTS, /* as LANE_SAMPLES, for a metric that is not the default */
    LANE_KIND_LIMIT,
};

/* What a lane is to the reader. Siblings are ordered by it. */
enum lane_role {
    ROLE_HANGS = 10,
    ROLE_FLAGS = 20,
    ROLE_PACKAGE = 25,
    ROLE_SIGNPOSTS = 30,
    ROLE_APPLE_SIGNPOSTS = 40,
    ROLE_FEATURED = 45,    /* the group of an instrument that the recording was made for */
    ROLE_KEY_COUNTER = 50, /* one of the few worth seeing first */
    ROLE_MAIN_THREAD = 60,
    ROLE_THREAD = 70,
    ROLE_QUIET_THREADS = 80,
    ROLE_MAIN_PROCESS = 90, /* the target, or else the busiest */
    ROLE_PROCESS = 100,
    ROLE_OTHER_PROCESSES = 110,
    ROLE_MEMORY = 120,
    ROLE_MEMORY_TOTAL = 130,
    ROLE_MEMORY_HEAP = 140,
    ROLE_MEMORY_VM = 150,
    ROLE_CPUS = 160,
    ROLE_COUNTERS = 170,
    ROLE_GROUPED = 175, /* the group of any other instrument */
    ROLE_STATUS = 180,
    ROLE_LOGS = 190,
    ROLE_PLAIN = 200,
    ROLE_MEMBER = 205, /* of an instrument's group; these stay in the order that they came */
    ROLE_OTHER_TABLES = 210,
    ROLE_PLUMBING = 215,
    ROLE_HIDDEN = 220, /* holds rows that have no place on the timeline */
};

static inline bool is_kind_of_samples(enum lane_kind kind)
{
    return kind == LANE_SAMPLES || kind == LANE_WEIGHTS;
}

/* Their events are the rows of `intervals`. */
static inline bool is_kind_of_intervals(enum lane_kind kind)
{
    return kind == LANE_STATES || kind == LANE_CPU || kind == LANE_INTERVALS;
}

#define ROOT_LANE ((lane_id)1)

struct lane {
    lane_id id;
    lane_id parent;
    enum lane_kind kind;
    enum lane_role role;
    char *title;
    string_id name; /* `intervals.kind`, `counters.name`, or a part of a signpost's identity */
    owner_id owner;
    enum unit unit;
    metric_id metric; /* of samples */
    bool starts_folded;

    /* The lane whose marks this one shows: itself, a descendant that would only be copied, or 0. */
    lane_id drawn_from;
    int track_count; /* rows that its own marks are packed into */
    int64_t mark_count;

    int64_t event_count; /* with those of its descendants */
    int64_t busy;     /* CPU use of a thread or load, in `unit`; otherwise the sum of durations */
    double low, high; /* of a counter's values; `high` is also the scale of a load */

    lane_id first_child;
    lane_id next_sibling;
};

/* `lanes` is an array indexed by lane_id. */
#define EACH_CHILD(child, lanes, parent_id)                     \
    for (lane_id child = (lanes)[parent_id].first_child; child; \
         (child) = (lanes)[child].next_sibling)

#endif
