/* The writer's part for tables and views that a user defines. Every name is quoted, so it may hold
 * anything, and none can replace what the database has of its own. */
#ifndef CORE_WRITE_CUSTOM_H
#define CORE_WRITE_CUSTOM_H

#include "core/base/value.h"
#include "core/write/writer.h"

/* The writer owns it. */
struct bulk_table;

/* The column names must differ by more than case. NULL if the table's name is not free. */
struct bulk_table *writer_add_table(struct writer *writer, const char *name,
                                    const char *const *columns, size_t count, struct error *error);

/* One value for each column. */
void writer_add_row(struct bulk_table *table, const struct value *values, size_t count);

enum summary {
    SUMMARY_NONE,
    SUMMARY_GROUP, /* a row for each value */
    SUMMARY_COUNT, /* of rows; it takes no column */
    SUMMARY_SUM,
    SUMMARY_MIN,
    SUMMARY_MAX,
    SUMMARY_AVERAGE,
};

struct view_column {
    const char *title;
    const char *column;
    enum summary summary;
};

struct view_filter {
    const char *column;
    struct value value;
};

struct custom_view {
    const char *name;
    const char *table;
    const struct view_column *columns;
    size_t column_count;

    /* Neighbours on one column are alternatives. Otherwise a row must pass all. */
    const struct view_filter *filters;
    size_t filter_count;
    const char *order; /* a column, or NULL to go by the groups */
};

/* Fails if the view's name is not free. */
bool writer_add_view(struct writer *writer, const struct custom_view *view, struct error *error);

#endif
