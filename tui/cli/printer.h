/* Prints rows as a table, Markdown, TSV, CSV or JSON. In each, trace text stays text. */
#ifndef TUI_CLI_PRINTER_H
#define TUI_CLI_PRINTER_H

#include "core/query/result.h"
#include "tui/cli/budget.h"

enum output_format {
    FORMAT_TABLE,
    FORMAT_TSV,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_NONE, /* the rows of scripts, which only a budget sees */
};

/* Those have prose, titles and units, and leave out small rows. */
static inline bool format_is_for_people(enum output_format format)
{
    return format == FORMAT_TABLE || format == FORMAT_MARKDOWN;
}

/* Start with only the first three members set. */
struct printer {
    FILE *file;
    enum output_format format;
    struct budget *budget; /* to try the rows on, or NULL; not for described rows for people */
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

/* Likewise, for a format for people. In Markdown a line is a paragraph. */
void print_prose(FILE *file, enum output_format format, struct text line);

#endif
