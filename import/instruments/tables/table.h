/* A table being mapped, for the files of this folder alone. */
#ifndef IMPORT_INSTRUMENTS_TABLES_TABLE_H
#define IMPORT_INSTRUMENTS_TABLES_TABLE_H

#include "import/common/event_sorter.h"
#include "import/common/repeats.h"
#include "import/instruments/tables/mapping.h"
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

struct mapping {
    struct writer *writer;
    struct table_watcher watcher;
    struct interner declared;
    struct interner skipped;
    struct signpost_tables signposts;
    struct interner counter_times; /* (lane, time) of the values written */
    string_id trigger_event;       /* see mapping_name_counters() */
    ARRAY(string_id) counted_events;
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
    SLOT_LIMIT,
};

#define NO_COLUMN SIZE_MAX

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
};

/* Gives a slot the first of the mnemonics, between spaces, that the table has. */
void table_bind(struct table *table, enum slot slot, const char *mnemonics);

/* Gives a slot that has no column yet the first free one of that type. */
void table_bind_type(struct table *table, enum slot slot, enum cell_type type);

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
void names_begin(struct table *table);
void clock_begin(struct table *table);

#endif
