/* A table that a package defines: the events that make its rows, its columns, and how it is drawn.
 * For the files of import/package/ alone. Names point into the document, which outlives it. */
#ifndef IMPORT_PACKAGE_SCHEMA_H
#define IMPORT_PACKAGE_SCHEMA_H

#include "core/write/custom.h"
#include "import/common/open_spans.h"
#include "import/package/expression.h"
#include "import/package/pattern.h"

#define MAX_COLUMNS 256
#define NO_COLUMN SIZE_MAX

/* The columns that every schema has, declared or not. A point has no duration. */
enum {
    TIME_COLUMN,
    DURATION_COLUMN,
};

enum column_type {
    COLUMN_ANY,
    COLUMN_TEXT,
    COLUMN_INTEGER,
    COLUMN_REAL,
    COLUMN_STRING_ID,
    COLUMN_THREAD,
    COLUMN_PROCESS,
    COLUMN_STACK,
};

struct schema_column {
    const struct element *element; /* NULL for a time that is not declared */
    const char *mnemonic;
    enum column_type type;
    enum unit unit;
    bool is_string_from; /* the expression gives the id of a kdebug string */
    struct expression expression;
    struct expression while_open;
};

/* A row passes if each column that is named has one of the values given for it. */
struct slice {
    struct view_filter *items;
    size_t count, capacity;
};

struct plot_lane {
    struct interval_kind kind;
    lane_id counter;
};

struct plot {
    const char *title;
    const char *label_format;
    size_t value, colour, label, instance; /* columns */
    struct slice slice;
    bool is_counter;
    char *name; /* `intervals.kind` or `counters.name`, before the instance is added */
    struct interner instances;
    ARRAY(struct plot_lane) lanes; /* by instance, from 0 */
};

struct schema {
    const struct package_file *file;
    const struct element *element;
    const char *id, *title;
    bool is_interval, is_for_signposts;
    struct interner variables;
    struct pattern start, end; /* a point has only the first */
    ARRAY(struct schema_column) columns;
    size_t primary_column;
    ARRAY(struct plot) plots;
    struct bulk_table *table;
    bool has_rows;
    struct open_spans open;
};

struct schemas {
    struct schema **items;
    size_t count, capacity;
};

/* schema.c */
bool schema_is_supported(const struct element *element);

/* Also creates its table. Call schema_free() whether or not this succeeds. */
bool schema_read(struct schema *schema, const struct package_file *file,
                 const struct element *element, struct error *error);
size_t schema_find_column(const struct schema *schema, const char *mnemonic);
void schema_free(struct schema *schema);

/* instrument.c: adds the instrument's plots to its schemas, and its lists to the database. */
void instrument_read(const struct package_file *file, const struct element *instrument,
                     const struct schemas *schemas);

/* Gives a schema that no plot draws as intervals one that does. */
void instrument_add_default_plot(struct schema *schema);

/* rows.c */
struct row_match {
    int64_t start_ns;
    int64_t duration_ns; /* as for an interval */
    bool is_open;
    owner_id owner;
    int32_t cpu;
    stack_id stack;
    const struct operand *bindings;
};

/* Adds a row to the table and to the lanes. */
void rows_add(struct schema *schema, const struct row_match *match);

/* Fills in the thread, the process and the backtrace. */
void parts_set_origin(struct operand *parts, struct writer *writer, owner_id owner, stack_id stack);

/* plots.c: `shown` is the row as it should read, where that differs from what the table holds. */
void plots_draw(struct schema *schema, const struct row_match *match, const struct value *row,
                const struct value *shown);

/* signpost_rows.c */
bool signpost_rows_add_all(struct schema *schema, struct error *error);

#endif
