#include "tui/reports/printout.h"

#include "tui/screen/signals.h"

#include <assert.h>
#include <math.h>

static const char *title_of(const struct printout *printout, size_t position)
{
    const struct column *column = &printout->columns[position];
    return printout->printer.format == FORMAT_TABLE ? column->heading : column->field;
}

void printout_begin(struct printout *printout, struct invocation *invocation,
                    const struct column *columns, size_t count, enum unit weight_unit)
{
    assert(count <= MAX_PRINTOUT_COLUMNS);
    command_hide_progress(invocation);
    *printout = (struct printout){
        {invocation->out, invocation->format, printout->aligns_left}, columns, count, weight_unit};
    const char *titles[MAX_PRINTOUT_COLUMNS];
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        if (title_of(printout, i)) {
            printout->aligns_left[shown] = columns[i].style == CELL_STYLE_TEXT;
            titles[shown++] = title_of(printout, i);
        }
    }
    const struct result_sink sink = printer_sink(&printout->printer);
    sink.columns(sink.context, titles, shown);
}

struct label format_weight(int64_t weight, enum unit unit)
{
    return unit == UNIT_NS || unit == UNIT_BYTES ? format_quantity((double)weight, unit)
                                                 : format_count(weight);
}

static struct label dress(const struct printout *printout, enum cell_style style,
                          struct value number)
{
    if (style == CELL_STYLE_PERCENT)
        return format_percent(number.real);
    if (style == CELL_STYLE_COUNT)
        return format_count(number.integer);
    if (!number.integer)
        return label_printf("-");
    return format_weight(number.integer,
                         style == CELL_STYLE_WEIGHT ? printout->weight_unit : UNIT_NS);
}

bool printout_row(struct printout *printout, const struct value *values, size_t count)
{
    assert(count == printout->column_count);
    struct value cells[MAX_PRINTOUT_COLUMNS];
    struct label labels[MAX_PRINTOUT_COLUMNS];
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        if (!title_of(printout, i))
            continue;
        const enum cell_style style = printout->columns[i].style;
        const bool is_number = values[i].type == VALUE_INTEGER || values[i].type == VALUE_REAL;
        cells[shown] = values[i];
        if (printout->printer.format == FORMAT_TABLE && is_number && style > CELL_STYLE_FIGURE) {
            labels[shown] = dress(printout, style, values[i]);
            cells[shown] = string_value(labels[shown].text);
        }
        if (printout->printer.format != FORMAT_TABLE && is_number && style == CELL_STYLE_PERCENT)
            cells[shown] = percent_value(values[i].real);
        shown++;
    }
    const struct result_sink sink = printer_sink(&printout->printer);
    return sink.row(sink.context, cells, shown) && !signals_ending();
}

void printout_end(struct printout *printout)
{
    printer_finish(&printout->printer);
}

struct value name_value(const char *name)
{
    return string_value(name && name[0] ? name : NULL);
}

struct value percent_value(double percent)
{
    return isfinite(percent) ? real_value(round(percent * 100) / 100) : NULL_VALUE;
}
