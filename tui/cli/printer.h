/* Prints rows as a table, TSV, CSV or JSON. In each, trace text stays text. */
#ifndef TUI_CLI_PRINTER_H
#define TUI_CLI_PRINTER_H

#include "core/base/alloc.h"
#include "core/query/result.h"

#include <stdio.h>

enum output_format {
    FORMAT_TABLE,
    FORMAT_TSV,
    FORMAT_CSV,
    FORMAT_JSON,
};

/* Start with only the first two or three members set. */
struct printer {
    FILE *file;
    enum output_format format;
    const bool *aligns_left; /* for each column of a table; NULL to tell from the cells */
    size_t row_count;
    ARRAY(struct printer_column) columns;
    ARRAY(char *) held_cells; /* a table's first rows, which decide the widths */
    bool has_widths;
    struct buffer line;
};

struct result_sink printer_sink(struct printer *printer);

/* Ends the rows, if any were begun, and frees what the output holds. */
void printer_finish(struct printer *printer);

/* Prints one line with everything that a terminal would obey spelt out. */
void print_line(FILE *file, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
