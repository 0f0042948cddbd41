#include "tui/views/source/columns.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "core/query/metrics.h"
#include "tui/views/calltree/columns.h"

#include <math.h>

#define TAB_COLUMNS 4
#define MAX_CODE_BYTES 1000

/* Few lines have weights, so a list would not find their width until it scrolls to them. */
#define WEIGHT_COLUMNS 7
#define PERCENT_COLUMNS 5

double breakdown_percent(const struct breakdown_table *table, int64_t weight)
{
    return table->breakdown->total ? 100 * (double)weight / (double)table->breakdown->total : 0;
}

static struct label breakdown_weight(const struct breakdown_table *table, int64_t weight)
{
    return weight ? format_tree_weight(table->tree, weight, table->unit) : label_printf("0");
}

static struct change_scale scale_of(const struct breakdown_table *table, double largest)
{
    return (struct change_scale){table->unit, tree_has_short_weights(table->tree),
                                 rounded_figure(largest)};
}

struct label breakdown_figure(const struct breakdown_table *table, struct sums before,
                              struct sums after)
{
    const struct change_scale scale = scale_of(table, 0);
    return breakdown_is_compared(table)
               ? format_marked_change(&scale, difference_in_total(table->yardstick, before, after))
               : breakdown_weight(table, after.total);
}

enum style breakdown_style(const struct breakdown_table *table, struct sums before,
                           struct sums after)
{
    return breakdown_is_compared(table)
               ? change_style(difference_in_total(table->yardstick, before, after))
               : STYLE_PLAIN;
}

void describe_breakdown_change(struct buffer *out, const struct breakdown_table *table,
                               struct sums before, struct sums after)
{
    const struct change_scale scale = scale_of(table, 0);
    describe_change(out, &scale, difference_in_total(table->yardstick, before, after), false);
}

void describe_breakdown(struct buffer *out, const struct breakdown_table *table)
{
    const struct breakdown *breakdown = table->breakdown;
    if (breakdown_is_compared(table)) {
        describe_breakdown_change(out, table, breakdown->before, breakdown->after);
        return;
    }
    const struct trace *trace = table->tree->stacks->frames->trace;
    buffer_add_string(out, breakdown_weight(table, breakdown->total).text);
    if (table->weighs_samples)
        metric_describe_unit(trace, trace->metric, out);
    else if (table->unit == UNIT_EVENTS)
        buffer_add_string(out, breakdown->total == 1 ? " event" : " events");
    buffer_printf(out, " total (%s of all), %s self",
                  format_percent(calltree_percent(table->tree, breakdown->total)).text,
                  breakdown_weight(table, breakdown->self).text);
}

static struct row_cell amount_cell(const struct row *row, const struct breakdown_table *table,
                                   int64_t weight)
{
    struct row_cell cell =
        cell_if(weight || row->medium == FOR_SCRIPTS, weight_cell(weight, table->unit));
    if (weight && row->medium == ON_SCREEN)
        cell.label = breakdown_weight(table, weight);
    return cell;
}

/* `solid` is the part of `total` that is drawn so, and `full` would fill the bar. */
static void add_bar(struct row *row, const struct breakdown_table *table, int64_t total,
                    int64_t solid, int64_t full, enum style style)
{
    struct buffer *bar = ROW_ADD_TEXT(row, NULL, "", .style = style, .keeps_style = true,
                                      .paint_width = table->bar_width);
    const double scale = table->bar_width / (double)MAX(MAX(full, total), 1);
    const long length = lround(scale * (double)total), solid_length = lround(scale * (double)solid);
    for (long i = 0; i < length; i++)
        utf8_add(bar, i < solid_length ? U'▇' : U'░');
    if (total && !length)
        utf8_add(bar, U'▏');
}

static void add_line_changes(struct row *row, const struct breakdown_table *table,
                             const struct line_weight *weight)
{
    const struct annotation *annotation = table->annotation;
    const struct change_scale scale = scale_of(
        table,
        annotation->lines.count ? annotation->lines.items[annotation->hottest].weight.rank : 0);
    add_change_columns(row, &scale,
                       difference_in_total(table->yardstick, weight->before, weight->after));
}

static void add_line_weights(struct row *row, const struct breakdown_table *table,
                             const struct annotated_line *line)
{
    const struct annotation *annotation = table->annotation;
    const struct line_weight *weight = &line->weight;
    const int64_t most =
        annotation->lines.count ? annotation->lines.items[annotation->hottest].weight.total : 0;
    const bool is_hot = weight->total && weight->total >= most / 2;
    ROW_ADD(row, text_cell(weight->file), "file");
    ROW_ADD(row, number_cell(id_value(weight->line)), "line");
    ROW_ADD(row, amount_cell(row, table, weight->self), "self");
    ROW_ADD(row, amount_cell(row, table, weight->total), "total", "Total",
            .style = is_hot ? STYLE_BOLD : STYLE_PLAIN, .paint_width = WEIGHT_COLUMNS);
    ROW_ADD(row, text_cell(unit_name(table->unit)), "unit");
    /* Not a text cell, which would make an empty line null. */
    ROW_ADD(row, number_cell(line->text.data ? text_value(line->text) : NULL_VALUE), "text");

    ROW_ADD(row, cell_if(weight->total, percent_cell(breakdown_percent(table, weight->total))),
            NULL, "%", .style = STYLE_DIM, .drop_order = 1, .paint_width = PERCENT_COLUMNS);
    ROW_ADD(row, amount_cell(row, table, weight->self), NULL, "Self",
            .paint_width = WEIGHT_COLUMNS);
    add_bar(row, table, weight->total, weight->self, most, is_hot ? STYLE_CURSOR : STYLE_LOAD);
}

void add_line_columns(struct row *row, const struct breakdown_table *table,
                      const struct annotated_line *line)
{
    const struct line_weight *weight = &line->weight;
    if (breakdown_is_compared(table))
        add_line_changes(row, table, weight);
    else
        add_line_weights(row, table, line);
    struct buffer *file = ROW_ADD_TEXT(row, NULL, "File", .is_optional = true, .style = STYLE_DIM,
                                       .cut_width = 10, .drop_order = 2);
    if (table->annotation->file_count > 1)
        buffer_add(file, text_basename(text_of(weight->file)));
    ROW_ADD(row, number_cell(id_value(weight->line)), NULL, "Line",
            .style = weight->frame ? STYLE_PLAIN : STYLE_DIM);
}

void add_neighbour_columns(struct row *row, const struct breakdown_table *table,
                           const struct neighbour *neighbour)
{
    static const char *const roles[] = {
        [NEIGHBOUR_CALLER] = "caller", [NEIGHBOUR_SELF] = "self", [NEIGHBOUR_CALLEE] = "callee"};
    const struct stack_table *stacks = table->tree->stacks;
    const struct function function = stack_table_function(stacks, neighbour->function);
    const struct frame_info *frame = frames_get(stacks->frames, neighbour->frame);
    const bool is_self = neighbour->role == NEIGHBOUR_SELF;
    if (breakdown_is_compared(table)) {
        const struct change_scale scale = scale_of(table, table->breakdown->greatest_rank);
        add_change_columns(
            row, &scale,
            difference_in_total(table->yardstick, neighbour->before, neighbour->after));
        ROW_ADD(row, text_cell(is_self ? NULL : roles[neighbour->role]), NULL, "Role",
                .style = STYLE_DIM, .drop_order = 2);
        return;
    }
    ROW_ADD(row, text_cell(roles[neighbour->role]), "role");
    ROW_ADD(row, text_cell(function.name), "function");
    ROW_ADD(row, text_cell(function.image), "image");
    ROW_ADD(row, amount_cell(row, table, neighbour->total), "total", "Total",
            .style = is_self ? STYLE_BOLD : STYLE_PLAIN);
    ROW_ADD(row, percent_cell(calltree_percent(table->tree, neighbour->total)), "total_percent",
            "%", .style = STYLE_DIM, .drop_order = 1);
    ROW_ADD(row, text_cell(unit_name(table->unit)), "unit");
    ROW_ADD(row, text_cell(frame->file), "file");
    ROW_ADD(row, number_cell(id_value(frame->line)), "line");

    add_bar(row, table, neighbour->total, is_self ? table->breakdown->self : neighbour->total,
            table->breakdown->total, is_self ? STYLE_CURSOR : STYLE_LOAD);
    ROW_ADD(row, text_cell(is_self ? NULL : roles[neighbour->role]), NULL, "Role",
            .style = STYLE_DIM);
}

void describe_code(struct buffer *out, const struct annotated_line *line)
{
    if (!line->weight.line && line->weight.frame)
        buffer_add_string(out, "(no line)");
    struct text rest = {line->text.data, MIN(line->text.length, MAX_CODE_BYTES)};
    for (int column = 0; rest.length;) {
        const uint32_t code = utf8_next(&rest);
        const int width = code == '\t' ? TAB_COLUMNS - column % TAB_COLUMNS : 1;
        for (int i = 0; i < width; i++)
            utf8_add(out, code == '\t' || code == '\f' ? ' ' : code);
        column += width;
    }
    if (line->text.length > MAX_CODE_BYTES)
        buffer_add_string(out, "…");
}
