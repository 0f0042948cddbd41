/* A report's rows, in two dresses: with units and headings for people, or as plain numbers under
 * stable names for scripts. */
#ifndef TUI_REPORTS_PRINTOUT_H
#define TUI_REPORTS_PRINTOUT_H

#include "core/base/units.h"
#include "tui/cli/command.h"

/* How the table format shows a number. */
enum cell_style {
    CELL_STYLE_TEXT,
    CELL_STYLE_FIGURE, /* as it is, aligned right */
    CELL_STYLE_COUNT,
    CELL_STYLE_DURATION,
    CELL_STYLE_WEIGHT,  /* in the printout's `weight_unit` */
    CELL_STYLE_PERCENT, /* given unrounded, or a table would round it twice */
};

struct column {
    const char *field;   /* in TSV, CSV and JSON; NULL to leave it out there */
    const char *heading; /* in a table; likewise */
    enum cell_style style;
};

#define MAX_PRINTOUT_COLUMNS 32

struct printout {
    struct printer printer;
    const struct column *columns;
    size_t column_count;
    enum unit weight_unit;
    bool aligns_left[MAX_PRINTOUT_COLUMNS];
};

/* Takes the progress line away. The columns are borrowed. */
void printout_begin(struct printout *printout, struct invocation *invocation,
                    const struct column *columns, size_t count, enum unit weight_unit);

/* One value for each column, shown or not. False once it is no use going on. */
bool printout_row(struct printout *printout, const struct value *values, size_t count);

void printout_end(struct printout *printout);

#define PRINTOUT_ROW(printout, ...) printout_row(printout, VALUES(__VA_ARGS__))

/* For a column of them, where the heading or the summary names what is counted. */
struct label format_weight(int64_t weight, enum unit unit);

/* NULL for the empty string. */
struct value name_value(const char *name);

/* To a hundredth; NULL if it is infinite. */
struct value percent_value(double percent);

#endif
