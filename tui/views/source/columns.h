/* The columns of a function's lines and of its neighbours, for the views and the reports. */
#ifndef TUI_VIEWS_SOURCE_COLUMNS_H
#define TUI_VIEWS_SOURCE_COLUMNS_H

#include "core/query/compare/call_changes.h"
#include "core/query/source/annotation.h"
#include "tui/widgets/change_columns.h"

struct breakdown_table {
    const struct calltree *tree;
    const struct breakdown *breakdown;
    const struct annotation *annotation; /* only lines need it */
    enum unit unit;
    int bar_width;
    bool weighs_samples;               /* in the trace's metric; or else blocks or events */
    const struct yardstick *yardstick; /* if the tree has a baseline */
};

static inline bool breakdown_is_compared(const struct breakdown_table *table)
{
    return table->tree->before_root;
}

/* The total, or in a comparison its change. */
struct label breakdown_figure(const struct breakdown_table *table, struct sums before,
                              struct sums after);
enum style breakdown_style(const struct breakdown_table *table, struct sums before,
                           struct sums after);

/* Adds the change in a total, in words. */
void describe_breakdown_change(struct buffer *out, const struct breakdown_table *table,
                               struct sums before, struct sums after);

/* A weight as a share of the function's total, from 0 to 100. */
double breakdown_percent(const struct breakdown_table *table, int64_t weight);

/* "535 ms total (12.5% of all), 320 ms self". */
void describe_breakdown(struct buffer *out, const struct breakdown_table *table);

/* Both add all but the last column for people, which each medium draws in its own way. */
void add_line_columns(struct row *row, const struct breakdown_table *table,
                      const struct annotated_line *line);
void add_neighbour_columns(struct row *row, const struct breakdown_table *table,
                           const struct neighbour *neighbour);

/* Adds a line's text with spaces for its tabs, or says that the line is not known. */
void describe_code(struct buffer *out, const struct annotated_line *line);

#endif
