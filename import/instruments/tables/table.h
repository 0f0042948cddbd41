/* A table being mapped, for the files of this folder alone. */
#ifndef IMPORT_INSTRUMENTS_TABLES_TABLE_H
#define IMPORT_INSTRUMENTS_TABLES_TABLE_H

#include "import/common/event_sorter.h"
#include "import/common/repeats.h"
#include "import/common/spill_array.h"
#include "import/instruments/tables/mapping.h"
#include "import/instruments/tables/phrase.h"
#include "import/instruments/tables/schemas.h"

/* A recording repeats its signposts: as beginnings, ends and points in one or more tables, and
 * ready-made in tables derived from those. They all wait here until the last has been read. */
struct signpost_tables {
    struct repeats repeats;
    struct event_sorter parts;
    struct external_sort derived;
    struct map has_parts; /* by subsystem and name */
    int64_t last_part_ns;
};

void signpost_tables_init(struct signpost_tables *tables, struct writer *writer);
bool signpost_tables_write(struct signpost_tables *tables, struct error *error);
void signpost_tables_clear(struct signpost_tables *tables);

/* Blocked states are noted here, since their stacks may come in a later table. */
struct blocked_states {
    struct spill_array written; /* until that table comes, which it seldom does */
    uint64_t taken_bytes;
    struct map ids;                 /* by the hash of thread, start and length */
    ARRAY(struct interval) unended; /* these have no id, so they wait for their stacks */
    struct map unended_positions;   /* from 1 */
    struct interval_kind kind;
};

void blocked_states_init(struct blocked_states *states, struct writer *writer);
void blocked_states_add(struct blocked_states *states, struct writer *writer,
                        const struct interval_kind *kind, const struct interval *state);
void blocked_states_write(struct blocked_states *states, struct writer *writer);
void blocked_states_clear(struct blocked_states *states);

/* The beginnings and ends of run loops' phases wait in a sort, since files may split them. */
void run_loops_init(struct external_sort *transitions, struct writer *writer);
void run_loops_write(struct external_sort *transitions, struct writer *writer);

/* What a number stands for in the columns of one mnemonic. */
struct legend_entry {
    string_id text;
    enum unit unit;
};

struct legends {
    struct interner keys;
    ARRAY(struct legend_entry) entries; /* by number in `keys`, from 0 */
};

struct counter_values {
    struct interner times;        /* (lane, time) of the levels written */
    struct external_sort amounts; /* by lane and time, to be added up */
    struct map schema_of_lane;    /* the one that gives its amounts, as a name */
};

void counter_values_init(struct counter_values *values, struct writer *writer);
void counter_values_write(struct counter_values *values, struct writer *writer);
void counter_values_clear(struct counter_values *values);

struct mapping {
    struct writer *writer;
    struct table_watcher watcher;
    struct interner declared;
    struct interner skipped;
    struct signpost_tables signposts;
    string_id trigger_event; /* see mapping_name_counters() */
    ARRAY(string_id) counted_events;
    struct blocked_states blocked;
    struct external_sort run_loop_transitions;
    struct legends legends;
    struct counter_values counters;
};

/* The parts of a row that the model has a place for. */
enum slot {
    SLOT_TIME,
    SLOT_DURATION,
    SLOT_THREAD,
    SLOT_PROCESS,
    SLOT_CORE,
    SLOT_STACK,
    SLOT_CALLER, /* a stack of one frame, for a row that has no other */
    SLOT_NAME,
    SLOT_DETAIL,
    SLOT_STATE,
    SLOT_WEIGHT,
    SLOT_COUNTS,
    SLOT_PRIORITY,
    SLOT_WAKER,
    SLOT_SUBSYSTEM,
    SLOT_CATEGORY,
    SLOT_MESSAGE,
    SLOT_END_MESSAGE,
    SLOT_END_THREAD,
    SLOT_TYPE,
    SLOT_SCOPE,
    SLOT_IDENTIFIER,
    SLOT_VALUE,
    SLOT_TINT,
    SLOT_LANE,
    SLOT_LIMIT,
};

#define NO_COLUMN SIZE_MAX

/* The columns of a table of intervals that are also counters. */
struct graphs {
    ARRAY(size_t) columns;
    struct phrase heading, name;
    int64_t totals_ns; /* see `starts_with_totals`; NO_TIME until it is known */
};

struct table {
    struct mapping *mapping;
    struct writer *writer;
    char *schema;
    const struct schema_rule *rule;
    const struct table_column *columns;
    size_t column_count;

    size_t slots[SLOT_LIMIT]; /* the column of each, or NO_COLUMN */
    bool *has_slot;           /* by column */
    bool reads_all_columns;
    bool is_watched;
    void (*add_row)(struct table *table); /* NULL if only the watcher wants the rows */

    const struct cell *row; /* the one being added */
    struct interval_kind kind;
    char **field_keys; /* by column: its key in `fields`, or NULL if it is not there */
    struct buffer scratch;
    metric_id trigger_metric; /* these are made as rows need them */
    ARRAY(metric_id) counted_metrics;

    struct phrase title, name, detail, legend;
    struct map lane_titles; /* those that its rows have had */
    struct graphs graphs;
};

/* Its position, or NO_COLUMN. */
size_t table_find_column(const struct table *table, struct text mnemonic);

/* Gives a slot the first of the mnemonics, between spaces, that the table has. */
void table_bind(struct table *table, enum slot slot, const char *mnemonics);

/* Gives a slot that has no column yet the first free one of that type. */
void table_bind_type(struct table *table, enum slot slot, enum cell_type type);

/* Binds the column that tells how long a row lasts, which not every duration does. */
void table_bind_duration(struct table *table);

/* Cells of the row being added. A slot with no column reads as null. */
const struct cell *row_cell(const struct table *table, enum slot slot);
struct text row_text(const struct table *table, enum slot slot);
string_id row_name(const struct table *table, enum slot slot);
int64_t row_int(const struct table *table, enum slot slot, int64_t if_null);
int32_t row_cpu(const struct table *table);
stack_id row_stack(const struct table *table);

/* The thread, or failing that the process. */
owner_id row_owner(const struct table *table);

/* Each binds the slots that it needs, and sets `add_row`. */
void samples_begin(struct table *table);
void intervals_begin(struct table *table);
void signpost_parts_begin(struct table *table);
void signposts_begin(struct table *table);
void logs_begin(struct table *table);
void counters_begin(struct table *table);
void named_counters_begin(struct table *table);
void run_loops_begin(struct table *table);
void wait_stacks_begin(struct table *table);
void names_begin(struct table *table);
void clock_begin(struct table *table);

/* The parts of a table of intervals beside the intervals themselves. */
void graphs_begin(struct table *table);
void graphs_add_row(struct table *table);
void legend_add_row(struct table *table);

/* For the number that the row being added has in a column. Zeroed if there is none. */
struct legend_entry legend_look_up(const struct table *table, size_t column);

/* Adds the members that say who took the CPU from a preempted thread to an open JSON object. */
void preemption_add_fields(const struct table *table, struct buffer *json);

void intervals_add_row(struct table *table);

#endif
