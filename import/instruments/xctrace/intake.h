/* Hands tables to the mapping, so that each fact is loaded once in whatever order they come.
 *
 * A stream cannot say what it will hold. So the rows of a table that another might yet make
 * needless are set aside, and are loaded after the last input if none has. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_INTAKE_H
#define IMPORT_INSTRUMENTS_XCTRACE_INTAKE_H

#include "import/instruments/tables/mapping.h"
#include "import/instruments/xctrace/repeats.h"

#define ROWS_PER_REPORT 4096

/* Owns its strings. */
struct exported_schema {
    char *name;
    ARRAY(struct table_column) columns;
};

void schema_copy(struct exported_schema *copy, const struct exported_schema *schema);
void schema_clear(struct exported_schema *schema);

struct intake {
    struct mapping *mapping;
    struct writer *writer;
    struct repeats repeats;
    bool has_events; /* from a table that is more than bookkeeping */

    enum {
        ROUTE_NONE,
        ROUTE_LOAD,
        ROUTE_SET_ASIDE
    } route; /* of the current table */
    struct exported_schema schema;
    struct table *table;

    ARRAY(struct waiting_table) waiting;
    struct pages waiting_rows;
    struct buffer encoded;
};

void intake_init(struct intake *intake, struct mapping *mapping, struct writer *writer,
                 struct error *error);
void intake_clear(struct intake *intake);

/* Begin a table only if it has a row. */
void intake_begin_table(struct intake *intake, const struct exported_schema *schema);
void intake_add_row(struct intake *intake, const struct cell *cells);
void intake_end_table(struct intake *intake);

/* Whether a row of the table begun in `repeats` is new. One that is not is counted. */
bool intake_admit(struct intake *intake, const char *schema, uint64_t fingerprint);

/* Loads what was set aside and is still needed. */
bool intake_finish(struct intake *intake, struct error *error);

#endif
