/* Hands tables to the mapping, so that each fact is loaded once in whatever order they come.
 *
 * A stream cannot say what it will hold. So the rows of a table that another might yet make
 * needless are set aside, and are loaded after the last input if none has. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_TABLE_LOADER_H
#define IMPORT_INSTRUMENTS_XCTRACE_TABLE_LOADER_H

#include "import/common/repeats.h"
#include "import/instruments/tables/mapping.h"

#define ROWS_PER_REPORT 4096

/* Owns its strings. */
struct exported_schema {
    char *name;
    ARRAY(struct table_column) columns;
};

void schema_clear(struct exported_schema *schema);

struct table_loader {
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
    struct spill_array waiting_rows;
    struct buffer encoded;
};

void table_loader_init(struct table_loader *loader, struct mapping *mapping, struct writer *writer);
void table_loader_clear(struct table_loader *loader);

/* Begin a table only if it has a row. */
void table_loader_begin_table(struct table_loader *loader, const struct exported_schema *schema);
void table_loader_add_row(struct table_loader *loader, const struct cell *cells);
void table_loader_end_table(struct table_loader *loader);

/* Whether a row of the table begun in `repeats` is new. One that is not is counted. */
bool table_loader_admit(struct table_loader *loader, const char *schema, int64_t time_ns,
                        uint64_t fingerprint);

/* Loads what was set aside and is still needed. */
bool table_loader_finish(struct table_loader *loader, struct error *error);

#endif
