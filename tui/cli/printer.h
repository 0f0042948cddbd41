/* Prints rows as a table, TSV, CSV or JSON. In each, trace text stays text. */
#ifndef TUI_CLI_PRINTER_H
#define TUI_CLI_PRINTER_H

#include "core/query/result.h"
#include "tui/cli/row.h"

enum output_format {
    FORMAT_TABLE,
    FORMAT_TSV,
    FORMAT_CSV,
    FORMAT_JSON,
};

/* Start with only the first two members set. */
struct printer {
    FILE *file;
    enum output_format format;
    size_t row_count;
    ARRAY(struct printer_column) columns;
    ARRAY(char *) held_cells; /* a table's first rows, which decide the widths */
    bool has_widths;
    bool guesses_alignment;
    struct row row;
    struct buffer line;
};

/* The first call prints the header, and its rows decide which optional columns a table has. False
 * once it is no use going on. */
bool printer_add_rows(struct printer *printer, struct rows rows);

/* Instead of that, for values that come with no description, as SQL's do. */
struct result_sink printer_sink(struct printer *printer);

/* Ends the rows, if any were begun, and frees what the output holds. */
void printer_finish(struct printer *printer);

/* Prints one line with everything that a terminal would obey spelt out. */
void print_line(FILE *file, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
