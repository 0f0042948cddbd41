#include "tui/cli/printer.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "tui/cli/markdown.h"
#include "tui/screen/signals.h"
#include "tui/screen/width.h"

#include <math.h>

#define ROWS_FOR_WIDTHS 2000

/* One long cell pushes its own row out of line, and not all the others. */
#define MAX_COLUMN_WIDTH 100

struct printer_column {
    char *name;
    int width;
    bool has_text; /* and so is aligned left */
    size_t source; /* its position in a described row */
};

void print_line(FILE *file, const char *format, ...)
{
    struct buffer raw = {0}, printable = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&raw, format, arguments);
    va_end(arguments);
    utf8_add_printable(&printable, buffer_text(&raw));
    fprintf(file, "%s\n", buffer_string(&printable));
    buffer_clear(&printable);
    buffer_clear(&raw);
}

void print_prose(FILE *file, enum output_format format, struct text line)
{
    if (format != FORMAT_MARKDOWN) {
        print_line(file, "%.*s", TEXT_ARGS(line));
        return;
    }
    struct buffer paragraph = {0};
    markdown_add_words(&paragraph, line, false);
    if (paragraph.length)
        fprintf(file, "%s\n\n", paragraph.data);
    buffer_clear(&paragraph);
}

static void add_tsv_text(struct buffer *out, struct text text)
{
    for (const char *slash; text.length && (slash = memchr(text.data, '\\', text.length));) {
        const size_t length = (size_t)(slash - text.data);
        utf8_add_printable(out, (struct text){text.data, length});
        buffer_add_string(out, "\\\\");
        text = text_skip(text, length + 1);
    }
    utf8_add_printable(out, text);
}

static void add_csv_text(struct buffer *out, struct text text)
{
    struct buffer field = {0};
    /* A spreadsheet would run these as a formula; the apostrophe tells it that they are text. */
    const struct text trimmed = text_trim(text);
    if (trimmed.length && trimmed.data[0] && strchr("=+-@", trimmed.data[0]))
        buffer_add_char(&field, '\'');
    while (text.length) {
        const struct text before = text;
        const uint32_t code = utf8_next(&text);
        if (code == '"' || code == '\n')
            buffer_add_string(&field, code == '"' ? "\"\"" : "\n");
        else
            utf8_add_printable(&field, (struct text){before.data, before.length - text.length});
    }
    const bool needs_quotes = !field.length || strpbrk(field.data, "\",;\n") != NULL;
    buffer_printf(out, needs_quotes ? "\"%s\"" : "%s", buffer_string(&field));
    buffer_clear(&field);
}

static void add_text(struct buffer *out, enum output_format format, struct text text)
{
    switch (format) {
    case FORMAT_TABLE:
        utf8_add_printable(out, text);
        break;
    case FORMAT_TSV:
        add_tsv_text(out, text);
        break;
    case FORMAT_CSV:
        add_csv_text(out, text);
        break;
    case FORMAT_JSON:
        buffer_add_json_string(out, text);
        break;
    case FORMAT_MARKDOWN:
        markdown_add_cell(out, text);
        break;
    case FORMAT_NONE:
        break;
    }
}

static void add_value(struct buffer *out, enum output_format format, const struct value *value)
{
    const char *quote = format == FORMAT_JSON ? "\"" : "";
    if (value->type == VALUE_INTEGER) {
        buffer_add_int(out, value->integer);
    } else if (value->type == VALUE_REAL && (isfinite(value->real) || format != FORMAT_JSON)) {
        buffer_add_real(out, value->real);
    } else if (value->type == VALUE_TEXT) {
        add_text(out, format, value->text);
    } else if (value->type == VALUE_BLOB) {
        buffer_add_string(out, quote);
        for (size_t i = 0; i < value->text.length; i++)
            buffer_printf(out, "%02x", (uint8_t)value->text.data[i]);
        buffer_add_string(out, quote);
    } else {
        buffer_add_string(out, format == FORMAT_JSON ? "null" : "");
    }
}

static void print_held_rows(struct printer *printer)
{
    struct buffer *line = &printer->line;
    for (size_t i = 0; i < printer->held_cells.count; i++) {
        char *cell = printer->held_cells.items[i];
        const size_t position = i % printer->columns.count;
        const struct printer_column *column = &printer->columns.items[position];
        const int padding = MAX(column->width - text_width(text_of(cell)), 0);
        if (!position)
            buffer_truncate(line, 0);
        buffer_printf(line, "%*s%s%*s", column->has_text ? 0 : padding, "", cell,
                      2 + (column->has_text ? padding : 0), "");
        free(cell);
        if (position + 1 < printer->columns.count)
            continue;
        while (text_ends_with(buffer_text(line), " "))
            buffer_truncate(line, line->length - 1);
        fprintf(printer->file, "%s\n", buffer_string(line));
    }
    printer->held_cells.count = 0;
    printer->has_widths = true;
}

static void hold_cell(struct printer *printer, size_t position, const struct value *value)
{
    struct buffer cell = {0};
    add_value(&cell, FORMAT_TABLE, value);
    ARRAY_PUSH(&printer->held_cells, cell.data ? cell.data : xstrdup(""));
    if (!printer->has_widths) {
        struct printer_column *column = &printer->columns.items[position];
        const int width = text_width(buffer_text(&cell));
        column->width = CLAMP(width, column->width, MAX_COLUMN_WIDTH);
        /* Text that begins with a digit is a quantity with its unit, and lines up like a number. */
        column->has_text |= printer->guesses_alignment && printer->row_count &&
                            value->type == VALUE_TEXT && cell.length &&
                            (cell.data[0] < '0' || cell.data[0] > '9' || cell.length > 16);
    }
}

/* Titles and figures are words, and so need not look like code. */
static void print_markdown_cell(struct printer *printer, size_t position, const struct value *value)
{
    struct buffer *line = &printer->line;
    const bool is_figure =
        !printer->guesses_alignment && !printer->columns.items[position].has_text;
    buffer_add_string(line, "| ");
    if (value->type == VALUE_TEXT && (!printer->row_count || is_figure))
        markdown_add_words(line, value->text, true);
    else
        add_value(line, FORMAT_MARKDOWN, value);
    buffer_add_char(line, ' ');
    if (position + 1 < printer->columns.count)
        return;
    buffer_add_string(line, "|\n");
    if (!printer->row_count) {
        ARRAY_EACH (const struct printer_column, column, &printer->columns)
            buffer_add_string(line,
                              column->has_text || printer->guesses_alignment ? "|---" : "|--:");
        buffer_add_string(line, "|\n");
    }
    fputs(line->data, printer->file);
    buffer_truncate(line, 0);
}

static void print_value(struct printer *printer, size_t position, struct value value)
{
    const enum output_format format = printer->format;
    const bool is_last = position + 1 == printer->columns.count;
    if (format == FORMAT_NONE)
        return;
    if (format == FORMAT_MARKDOWN) {
        print_markdown_cell(printer, position, &value);
        return;
    }
    if (format == FORMAT_TABLE) {
        hold_cell(printer, position, &value);
        if (is_last && printer->row_count >= ROWS_FOR_WIDTHS)
            print_held_rows(printer);
        return;
    }
    struct buffer *line = &printer->line;
    if (position)
        buffer_add_char(line, format == FORMAT_TSV ? '\t' : ',');
    else if (format == FORMAT_JSON)
        buffer_add_string(line, printer->row_count > 1 ? ",\n{" : "[\n{");
    if (format == FORMAT_JSON) {
        buffer_add_json_string(line, text_of(printer->columns.items[position].name));
        buffer_add_char(line, ':');
    }
    add_value(line, format, &value);
    if (is_last) {
        buffer_add_char(line, format == FORMAT_JSON ? '}' : '\n');
        fputs(line->data, printer->file);
        buffer_truncate(line, 0);
    }
}

static void print_header(struct printer *printer)
{
    for (size_t i = 0; printer->format != FORMAT_JSON && i < printer->columns.count; i++)
        print_value(printer, i, string_value(printer->columns.items[i].name));
}

/* A dash stands for 0. */
static void note_filled_columns(const struct row *row, bool *is_filled)
{
    for (size_t i = 0; i < row->count; i++) {
        const struct text text = buffer_text(&row->entries.items[i].text);
        is_filled[i] |= text.length && !text_is(text, "-");
    }
}

static void choose_columns(struct printer *printer, struct rows rows)
{
    const bool is_table = format_is_for_people(printer->format);
    struct row *row = &printer->row;
    void *blank = xcalloc(1, rows.item_size);
    row->medium = is_table ? IN_PRINT : FOR_SCRIPTS;
    rows.describe(row, rows.context, blank);
    if (printer->budget)
        budget_check_fields(printer->budget, row);
    bool *is_filled = xcalloc(row->count, sizeof *is_filled);
    for (size_t i = 0; is_table && i < rows.count; i++) {
        rows_read(&rows, i, row);
        note_filled_columns(row, is_filled);
    }
    for (size_t i = 0; i < row->count; i++) {
        const struct row_entry *entry = &row->entries.items[i];
        if (!is_table || !entry->column.is_optional || is_filled[i])
            ARRAY_PUSH(&printer->columns,
                       (struct printer_column){
                           xstrdup(is_table ? entry->column.title : entry->column.field),
                           .has_text = entry->cell.format == AS_TEXT, .source = i});
    }
    free(is_filled);
    free(blank);
}

bool printer_add_rows(struct printer *printer, struct rows rows)
{
    if (!printer->columns.count) {
        choose_columns(printer, rows);
        print_header(printer);
    }
    for (size_t position = 0; position < rows.count; position++) {
        rows_read(&rows, position, &printer->row);
        if (printer->budget)
            budget_try(printer->budget, &printer->row);
        printer->row_count++;
        for (size_t i = 0; i < printer->columns.count; i++)
            print_value(printer, i, row_value(&printer->row, printer->columns.items[i].source));
        if (ferror(printer->file) || signals_ending())
            return false;
    }
    return true;
}

/* Gives bare values, or with NULL only their names, the form that a budget takes. */
static const struct row *row_of_values(struct printer *printer, const struct value *values)
{
    struct row *row = &printer->row;
    row->medium = FOR_SCRIPTS;
    row->count = 0;
    for (size_t i = 0; i < printer->columns.count; i++)
        ROW_ADD(row, number_cell(values ? values[i] : NULL_VALUE), printer->columns.items[i].name);
    return row;
}

static void take_names(void *context, const char *const *names, size_t count)
{
    struct printer *printer = context;
    printer->guesses_alignment = true;
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&printer->columns, (struct printer_column){xstrdup(names[i])});
    if (printer->budget)
        budget_check_fields(printer->budget, row_of_values(printer, NULL));
    print_header(printer);
}

static bool take_values(void *context, const struct value *values, size_t count)
{
    struct printer *printer = context;
    if (printer->budget && printer->budget->conditions.count)
        budget_try(printer->budget, row_of_values(printer, values));
    printer->row_count++;
    for (size_t i = 0; i < count; i++)
        print_value(printer, i, values[i]);
    return !ferror(printer->file);
}

struct result_sink printer_sink(struct printer *printer)
{
    return (struct result_sink){take_names, take_values, printer};
}

void printer_finish(struct printer *printer)
{
    print_held_rows(printer);
    if (printer->format == FORMAT_MARKDOWN && printer->columns.count)
        fputc('\n', printer->file);
    if (printer->format == FORMAT_JSON && printer->columns.count)
        fputs(printer->row_count ? "\n]\n" : "[]\n", printer->file);
    ARRAY_EACH (struct printer_column, column, &printer->columns)
        free(column->name);
    ARRAY_CLEAR(&printer->columns);
    ARRAY_CLEAR(&printer->held_cells);
    row_clear(&printer->row);
    buffer_clear(&printer->line);
}
