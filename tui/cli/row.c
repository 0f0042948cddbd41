#include "tui/cli/row.h"

#include "tui/screen/abridge.h"

#include <math.h>

#define PRINTED_STACK_COLUMNS 120

struct label format_weight(int64_t weight, enum unit unit)
{
    return unit == UNIT_NS || unit == UNIT_BYTES ? format_quantity((double)weight, unit)
                                                 : format_count(weight);
}

struct label format_short_weight(int64_t weight, enum unit unit)
{
    if (unit == UNIT_NS || unit == UNIT_BYTES || weight < 1000)
        return format_weight(weight, unit);
    return weight < 999950      ? label_printf("%.1f k", (double)weight / 1e3)
           : weight < 999950000 ? label_printf("%.1f M", (double)weight / 1e6)
                                : label_printf("%.1f G", (double)weight / 1e9);
}

struct label format_amount(const struct row_cell *cell, enum medium medium)
{
    const int64_t amount = cell->value.integer;
    const struct label figure =
        cell->counted ? label_printf("%s %s", format_count(amount).text, cell->counted)
        : cell->format == AS_QUANTITY ? format_quantity((double)amount, cell->unit)
                                      : format_weight(amount, cell->unit);
    if (cell->is_estimate)
        return label_printf("%s%s", medium == ON_SCREEN ? "≈ " : "~", figure.text);
    return cell->is_change && amount > 0 ? label_printf("+%s", figure.text) : figure;
}

static void add_for_people(struct buffer *out, const struct row_cell *cell, enum medium medium)
{
    const struct value value = cell->value;
    if (cell->label.text[0])
        buffer_add_string(out, cell->label.text);
    else if (value.type == VALUE_NULL)
        return;
    else if (cell->format == AS_PERCENT)
        buffer_add_string(out, format_percent(value.real).text);
    else if (value.type == VALUE_REAL)
        buffer_add_real(out, value.real);
    else if (cell->format <= AS_NUMBER)
        buffer_add_int(out, value.integer);
    else if (!value.integer && medium == IN_PRINT && cell->format != AS_COUNT && !cell->is_change)
        buffer_add_char(out, '-');
    else
        buffer_add_string(out, format_amount(cell, medium).text);
}

struct buffer *row_add(struct row *row, struct row_cell cell, const struct column *column)
{
    if (row->count == row->entries.count)
        ARRAY_RESIZE(&row->entries, row->count + 1);
    struct row_entry *entry = &row->entries.items[row->count];
    buffer_truncate(&entry->text, 0);
    if (row->medium == FOR_SCRIPTS
            ? !column->field
            : !column->title || (column->only && column->only != row->medium))
        return &entry->text;
    row->count++;
    entry->column = *column;
    entry->cell = cell;
    if (cell.value.type == VALUE_TEXT)
        buffer_add(&entry->text, cell.value.text);
    else if (row->medium != FOR_SCRIPTS)
        add_for_people(&entry->text, &cell, row->medium);
    return &entry->text;
}

struct value row_value(const struct row *row, size_t column)
{
    const struct row_entry *entry = &row->entries.items[column];
    const struct value value = entry->cell.value;
    if (row->medium == FOR_SCRIPTS && entry->cell.is_empty_text)
        return text_value(TEXT(""));
    if (row->medium != FOR_SCRIPTS || entry->cell.format == AS_TEXT)
        return entry->text.length ? text_value(buffer_text(&entry->text)) : NULL_VALUE;
    if (entry->cell.format == AS_PERCENT && value.type == VALUE_REAL)
        return real_value(round(value.real * 100) / 100);
    return value;
}

void row_clear(struct row *row)
{
    ARRAY_EACH (struct row_entry, entry, &row->entries)
        buffer_clear(&entry->text);
    ARRAY_CLEAR(&row->entries);
}

static void abridge_entry(struct row_entry *entry)
{
    struct buffer whole = entry->text;
    entry->text = (struct buffer){0};
    abridge_stack(&entry->text, buffer_text(&whole), PRINTED_STACK_COLUMNS);
    buffer_clear(&whole);
}

void rows_read(const struct rows *rows, size_t position, struct row *row)
{
    row->count = 0;
    rows->describe(row, rows->context, rows_item(rows, position));
    for (size_t i = 0; i < row->count && row->medium == IN_PRINT; i++)
        if (row->entries.items[i].column.is_stack)
            abridge_entry(&row->entries.items[i]);
}
