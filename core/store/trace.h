/* An open database, and the small part of it that is kept in memory: the tree of lanes.
 *
 * The file may come from anyone. Lookups by id accept any id, and give an empty answer for one
 * that does not exist; a damaged file shows in trace_error(). */
#ifndef CORE_STORE_TRACE_H
#define CORE_STORE_TRACE_H

#include "core/base/temp_file.h"
#include "core/store/lane_table.h"

struct run_info {
    int number;
    bool is_loaded;
    char *target; /* or NULL */
    int64_t start_unix_ns;
    int64_t duration_ns;
};

struct warning_info {
    char *name;
    char *detail;
    int64_t count;
    bool is_note, is_loss;
};

struct metric_info {
    char *name;
    enum unit unit;
};

/* "cycles", for perf's "cycles:u" and "cycles/freq=99/". */
struct text metric_stem(const struct metric_info *metric);

struct trace {
    struct db db;
    struct db scratch;     /* the tracks of lanes made on demand; opened with the first */
    char *cache_entry;     /* its path, if it is one: an entry that proves damaged is removed */
    struct temp_file temp; /* if it lies in one, which ends with it */
    char *title;
    struct range extent;     /* never empty, and holds every mark */
    int64_t sample_ns;       /* how long one sample stands for */
    enum unit weight_unit;   /* of the chosen metric */
    bool is_growing;         /* a stream is still adding to it, so what is open may yet end */
    int64_t revision;        /* changes whenever the database has */
    bool has_clock;          /* false for a bare call tree, whose samples have no times */
    bool has_sampled_states; /* see writer_set_sampled_states() */
    uint32_t traits;         /* enum trait */

    bool is_watched; /* it came from trace_watch() */
    struct tail tail;
    int64_t lanes_round; /* of the tail that the lanes were read with */

    struct lane_table *lanes;          /* see trace_lane() */
    lane_id stored_lane_limit;         /* lanes from here on were made on demand */
    ARRAY(struct metric_info) metrics; /* by id; those with no samples have no name */
    metric_id default_metric;          /* 0 if there are no samples */
    metric_id metric;                  /* the chosen one, which new selections begin with */
    char *metric_wish;                 /* see trace_choose_metric(); or NULL */
    ARRAY(uint8_t) cpu_kinds;          /* by CPU, up to the last whose kind is known */
    ARRAY(struct run_info) runs;
    ARRAY(struct warning_info) warnings; /* notes last */
    size_t warning_count;                /* without the notes */

    struct map string_positions; /* id -> position in `strings`, from 1 */
    ARRAY(char *) strings;
};

struct trace *trace_open(const char *path, struct error *error);
void trace_close(struct trace *trace);

/* Opens a database that a stream is writing. It stays as it was until trace_pause(), which lets the
 * writer tidy up. trace_resume() must come before the next read, and tells if anything is new. */
struct trace *trace_watch(const char *path, struct error *error);
void trace_pause(struct trace *trace);
bool trace_resume(struct trace *trace);

/* Copies the database as it is seen, tail and all, to an empty file. */
bool trace_copy(struct trace *trace, const char *path, const struct progress *progress,
                struct error *error);

/* Call before adding a lane on demand. It leaves ids free for a stream's own; if the stream ever
 * needs more, the lanes made on demand are dropped. */
void trace_spare_lanes(struct trace *trace);

/* Frees the ids of the lanes made on demand. They must be out of the tree, or it be read afresh. */
void trace_drop_extra_lanes(struct trace *trace);

/* What has gone wrong while reading, or NULL. */
const char *trace_error(const struct trace *trace);

/* The first warning that events are missing, or NULL. */
const struct warning_info *trace_loss(const struct trace *trace);

/* Lane 0 is all zeros. Each is read when it is first asked for, so the first frame must not go
 * through them all. */
static inline const struct lane *trace_lane(const struct trace *trace, lane_id id)
{
    return lane_table_get(trace->lanes, id);
}

/* One more than the last id. */
static inline lane_id trace_lane_limit(const struct trace *trace)
{
    return (lane_id)trace->lanes->slots.count;
}

#define EACH_LANE(each, trace)                                               \
    for (const struct lane *each = trace_lane(trace, ROOT_LANE); (each)->id; \
         (each) = trace_lane(trace, (each)->id + 1))

#define EACH_CHILD_LANE(child, trace, parent)                           \
    for (lane_id child = trace_lane(trace, parent)->first_child; child; \
         (child) = trace_lane(trace, child)->next_sibling)

/* Whether any stored lane of the kind has events, to tell an empty range from a lacking trace; and
 * whether any of those events last some time. */
bool trace_has_lanes_of_kind(const struct trace *trace, enum lane_kind kind);
bool trace_has_lengths_of_kind(const struct trace *trace, enum lane_kind kind);

/* The lane whose marks a lane shows, and those marks. */
const struct lane *trace_drawn_lane(const struct trace *trace, lane_id id);
struct tracks trace_tracks(struct trace *trace, lane_id id);

/* The first child with that role or kind, or 0. */
lane_id trace_child_with_role(const struct trace *trace, lane_id parent, enum lane_role role);
lane_id trace_child_of_kind(const struct trace *trace, lane_id parent, enum lane_kind kind);

static inline const struct metric_info *trace_metric(const struct trace *trace, metric_id id)
{
    return &trace->metrics.items[id < trace->metrics.count ? id : 0];
}

/* By its name; or if only one fits, in any case and without perf's modifiers. 0 if there is none.
 */
metric_id trace_find_metric(const struct trace *trace, const char *name);

/* While the trace lacks it, as a stream may at first, the default stands in. So it does for NULL.
 */
void trace_choose_metric(struct trace *trace, const char *name);

/* A thread's samples of one metric, or 0. */
lane_id trace_samples_of(const struct trace *trace, lane_id thread, metric_id metric);

/* Those that the timeline shows: of the default metric, or failing that, of any. */
lane_id trace_shown_samples(const struct trace *trace, lane_id thread);

/* "CPU 3 (P core)". */
struct label trace_cpu_title(const struct trace *trace, int32_t cpu);
enum cpu_kind trace_cpu_kind(const struct trace *trace, int32_t cpu);

/* The LANE_THREAD of a thread, or 0. The first call reads every lane. */
lane_id trace_thread_lane(const struct trace *trace, owner_id thread);

bool trace_lane_is_within(const struct trace *trace, lane_id lane, lane_id ancestor);

const struct run_info *trace_loaded_run(const struct trace *trace);

/* The text of a string, or "" for none. Valid until trace_trim_strings(). */
const char *trace_string(struct trace *trace, string_id id);

/* Bounds the memory that looked-up strings hold. Call it between frames. */
void trace_trim_strings(struct trace *trace);

#endif
