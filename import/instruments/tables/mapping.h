/* The one mapping from rows of Instruments' tables to samples, intervals, signposts and counters.
 *
 * Bundle stores and xctrace's XML hold the same schemas. A reader of either begins a table, adds
 * its rows and ends it. Columns are found by mnemonic, since their order changes with Xcode. */
#ifndef IMPORT_INSTRUMENTS_TABLES_MAPPING_H
#define IMPORT_INSTRUMENTS_TABLES_MAPPING_H

#include "core/write/writer.h"
#include "import/instruments/tables/cell.h"

struct mapping;
struct table;

struct mapping *mapping_new(struct writer *writer);

/* Sees the rows of the schemas that it wants, even those that the mapping itself would skip. */
struct table_watcher {
    bool (*wants)(void *context, const char *schema);
    void (*begin_table)(void *context, const char *schema);
    void (*see_row)(void *context, const char *schema, const struct table_column *columns,
                    const struct cell *cells, size_t count);
    void *context;
};

void mapping_set_watcher(struct mapping *mapping, const struct table_watcher *watcher);

/* Says that the recording has rows of a schema. Declare all that are known before the first table
 * begins, so that those which only restate them can be skipped. */
void mapping_declare(struct mapping *mapping, const char *schema);

/* Whether a schema adds nothing to those declared. If so, this notes it in `warnings`. */
bool mapping_skips(struct mapping *mapping, const char *schema);

/* Names the events of the next tables of CPU Counters, which their rows do not: the one that takes
 * the samples, if any, and those that are counted, in order. The names are from writer_name(). */
void mapping_name_counters(struct mapping *mapping, string_id trigger, const string_id *counted,
                           size_t count);

/* `columns` must outlive the table. */
struct table *table_begin(struct mapping *mapping, const char *schema,
                          const struct table_column *columns, size_t column_count);

/* Whether the cells of a column are looked at. A reader may leave the others null. */
bool table_reads_column(const struct table *table, size_t column);

/* One cell for each column. */
void table_add_row(struct table *table, const struct cell *cells);

void table_end(struct table *table);

/* Writes what had to wait for the last table. */
bool mapping_finish(struct mapping *mapping, struct error *error);
void mapping_free(struct mapping *mapping);

/* Adds a cell as it reads within a message. */
void cell_render(const struct cell *cell, const struct writer *writer, struct buffer *out);

#endif
