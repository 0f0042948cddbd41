/* The writer's state, for core/write/ and core/live/ alone. */
#ifndef CORE_WRITE_INTERNAL_H
#define CORE_WRITE_INTERNAL_H

#include "core/index/mark_sort.h"
#include "core/write/bulk.h"
#include "core/write/spacing.h"

struct string_pool {
    struct bulk_table *table;
    struct interner names;
    ARRAY(string_id) id_of_name; /* by number in `names` */
    struct map name_of_id;
    struct interner recent; /* emptied whenever it fills */
    ARRAY(string_id) id_of_recent;
    struct buffer cleaned;
};

struct owner {
    int64_t pid, tid;
    owner_id process; /* itself, for a process */
    char *name;
    enum name_rank name_rank;
    bool is_main_thread;
    bool has_events, has_open_spans;
    lane_id thread_lane;
};

struct stack_pool {
    struct bulk_table *image_table, *frame_table, *node_table, *link_table, *stack_table;
    ARRAY(struct frame_key) chain; /* of the frame being written */
    struct interner joins;
    ARRAY(frame_id) frame_of_join;
    struct buffer links; /* the block of ls_node_block being filled */
    struct interner images;
    struct interner frames;
    struct map symbol_of_raw;
    struct map nodes;              /* (caller, frame) -> stack */
    ARRAY(frame_id) frame_of_node; /* by stack */
    ARRAY(bool) is_used;           /* by stack */
    struct map weight_positions;   /* (process, frame) -> position in `weights`, from 1 */
    ARRAY(struct frame_weight) weights;
};

struct event_tables {
    struct bulk_table *samples, *intervals, *signposts, *logs, *counters;
    event_id interval_count, signpost_count;
    bool has_shown_open_spans; /* so that rows no longer come in the order of their ids */
    ARRAY(struct open_interval) open_intervals; /* these wait for the end of the run */
    ARRAY(struct signpost) open_signposts;
    ARRAY(struct late_stack) late_stacks;
    int64_t round_ns; /* once it is finishing: spacing_measured_ns() */
    bool has_untimed_samples;
};

struct allocation_tables {
    struct bulk_table *level, *blocks, *stats, *buckets, *generations; /* made on first use */
    int64_t latest_start_ns;
    bool is_out_of_order;
};

struct metric_state {
    enum unit unit;
    int64_t rank;
    bool has_samples, has_weight;
    struct spacing spacing;
};

struct metric_pool {
    struct interner names;             /* their numbers are the ids */
    ARRAY(struct metric_state) states; /* by id; 0 has no samples */
    enum unit plain_unit;
    metric_id plain_id;   /* for that unit, once a sample has needed it */
    metric_id default_id; /* so far */
};

struct cpu_fact {
    bool is_there;
    uint8_t kind; /* enum cpu_kind */
};

struct run_facts {
    ARRAY(struct run) runs; /* their targets are owned */
    ARRAY(struct property) properties;
    struct interner warning_names;
    ARRAY(struct warning) warnings; /* by number in `warning_names`, from 0 */
    int64_t start_unix_ns;
    int64_t target_pid;
    char *target_name;           /* or NULL */
    const struct origin *origin; /* or NULL */
    ARRAY(struct input_fact) inputs;
    ARRAY(struct cpu_fact) cpus; /* by number */
    bool is_wall_time;
    int64_t state_step_ns; /* 0 unless the states are sampled */
};

/* Where a lane was put by whoever made it. Arranging starts from this, so it can be repeated. */
struct lane_home {
    lane_id parent;
    enum lane_role role;
    struct last_sample last_sample;
};

/* Whoever shows a stream is told of each mark, once the importer has set its hooks. */
struct mark_watcher {
    void (*see)(void *context, const struct mark *mark, int64_t busy);
    void *context;
};

struct writer {
    struct db db;
    struct bulk *bulk;
    struct writer_options options;
    bool is_cancelled, is_restored;

    /* For streams. */
    struct mark_watcher watcher;
    struct stream_hooks hooks;
    bool has_hooks;
    bool is_adding_open_spans; /* what is added now is unfinished, and will be taken back */
    bool wants_rereading;
    int64_t late_count;

    struct string_pool strings;
    struct interner owner_keys;
    ARRAY(struct owner) owners; /* by id; 0 stands for the unknown thread */
    uint64_t stored_owners;     /* the fingerprint of their table */
    struct stack_pool stacks;
    struct metric_pool metrics;
    struct event_tables events;
    struct allocation_tables allocations;
    struct run_facts facts;

    ARRAY(struct lane) lanes;      /* by id */
    ARRAY(struct lane_home) homes; /* by id */
    struct map lane_keys;
    struct interner heading_titles;
    struct mark_sort sort;
    struct error spill_error;
    struct range extent; /* of the events so far; ends before it starts if there are none */
    owner_id main_process;
};

void strings_init(struct writer *writer);
void strings_clear(struct writer *writer);

void owners_init(struct writer *writer);
void owners_store(struct writer *writer);
void owners_clear(struct writer *writer);

void stacks_init(struct writer *writer);
void stacks_note_use(struct writer *writer, stack_id stack);
void stacks_note_cpu(struct writer *writer, const struct sample *sample, metric_id metric);
void stacks_flush(struct writer *writer);
void stacks_rank_functions(struct writer *writer); /* of the main process, once that is chosen */
void stacks_clear(struct writer *writer);

void metrics_init(struct writer *writer);
metric_id metrics_note_sample(struct writer *writer, const struct sample *sample); /* or 0 */
void metrics_store(struct writer *writer);
void metrics_clear(struct writer *writer);

static inline const struct metric_state *default_metric(const struct writer *writer)
{
    return &writer->metrics.states.items[writer->metrics.default_id];
}

void events_init(struct writer *writer);
void events_close_open(struct writer *writer, int64_t end_ns); /* and keeps them in their lists */
void events_store_late_stacks(struct writer *writer);          /* after bulk_seal() */
void events_clear(struct writer *writer);

/* How long a typical sample stands for. */
int64_t events_sample_ns(const struct writer *writer);

/* Decides whether samples stand for their gaps instead of their weights. */
void events_settle_spacing(struct writer *writer);

enum cpu_kind facts_cpu_kind(const struct writer *writer, int32_t cpu);
void facts_note_cpu(struct writer *writer, int32_t cpu);

/* The run's stated length, or 0. */
int64_t facts_duration_ns(const struct writer *writer);
void facts_store(struct writer *writer, struct range extent);
void facts_clear(struct writer *writer);

/* What a new lane starts with. Each event makes one, and a whole lane is slow to fill with zeros.
 */
struct lane_model {
    lane_id parent;
    enum lane_kind kind;
    enum lane_role role;
    string_id name;
    owner_id owner;
    enum unit unit;
    metric_id metric;
};

/* The child of `model->parent` with this kind and key, made from the model if it is new. With no
 * title, it takes its name's text. */
lane_id lanes_find_or_add(struct writer *writer, const struct lane_model *model, uint32_t key,
                          struct text title);

/* A lane that groups others, known by its role and title. */
lane_id lanes_heading(struct writer *writer, lane_id parent, enum lane_kind kind,
                      enum lane_role role, struct text title);

/* The same, quicker, for the only heading of its role. It is at the top. */
lane_id lanes_only_heading(struct writer *writer, enum lane_kind kind, enum lane_role role,
                           struct text title);

/* The owner's LANE_THREAD, or its process's LANE_LOAD. */
lane_id lanes_of_owner(struct writer *writer, owner_id owner, enum lane_kind kind);
void lanes_set_title(struct writer *writer, lane_id lane, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Sets `first_child` and `next_sibling`, in the order shown. A lane with no parent is left out. */
void lanes_link(struct writer *writer);

void lanes_init(struct writer *writer);
void lanes_arrange(struct writer *writer);
void lanes_sum_up(struct writer *writer); /* gives groups their `event_count` and `busy` */
bool lanes_summarize(struct writer *writer, struct range extent); /* ends with bulk_sync() */
void lane_store(struct db *db, const struct lane *lane);
void lanes_clear(struct writer *writer);

/* Whether a group's own tracks are made from this child's. */
bool lane_feeds(const struct lane *lanes, const struct lane *child, const struct lane *group);

/* The lane whose marks stand in for one that has none of its own. */
lane_id lane_stand_in(const struct lane *lanes, const struct lane *lane);

/* From the start of the run to its last event, or to `duration_ns` if that is later. */
struct range writer_extent(const struct writer *writer, int64_t duration_ns);

/* Stops the import if a scratch database has failed. `failure` is its reason, or NULL. */
void writer_check_scratch(struct writer *writer, const char *failure);

/* Replaces the tables that describe the whole, but for its lanes. */
void writer_store_outline(struct writer *writer, struct range extent);

#endif
