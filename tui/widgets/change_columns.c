#include "tui/widgets/change_columns.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"

#include <math.h>

#define BAR_COLUMNS 8

/* A list may have few rows with figures, and would not find their width until it scrolls there. */
#define WEIGHT_COLUMNS 7
#define CHANGE_COLUMNS 10

/* Beyond this, a factor is easier to read than a percentage. */
#define MAX_PERCENT 900

static int64_t change_of(struct difference difference)
{
    return difference.after - difference.before;
}

void change_scale_include(struct change_scale *scale, struct difference difference)
{
    scale->largest = MAX(scale->largest, llabs(change_of(difference)));
}

enum style change_style(struct difference difference)
{
    static const enum style styles[] = {
        [VERDICT_SAME] = STYLE_DIM,       [VERDICT_NOISE] = STYLE_DIM,
        [VERDICT_UNKNOWN] = STYLE_PLAIN,  [VERDICT_SLOWER] = STYLE_ERROR,
        [VERDICT_FASTER] = STYLE_COUNTER,
    };
    return styles[difference_verdict(difference)];
}

const char *change_mark(struct difference difference)
{
    static const char *const marks[] = {
        [VERDICT_SAME] = " ",   [VERDICT_NOISE] = " ",  [VERDICT_UNKNOWN] = "?",
        [VERDICT_SLOWER] = "▲", [VERDICT_FASTER] = "▼",
    };
    return marks[difference_verdict(difference)];
}

static struct label format_figure(const struct change_scale *scale, int64_t figure)
{
    if (!figure)
        return label_printf("0");
    return (scale->is_short ? format_short_weight : format_weight)(figure, scale->unit);
}

struct label format_change(const struct change_scale *scale, struct difference difference)
{
    const int64_t change = change_of(difference);
    return label_printf("%s%s",
                        change > 0   ? "+"
                        : change < 0 ? "-"
                                     : "",
                        format_figure(scale, llabs(change)).text);
}

struct label format_marked_change(const struct change_scale *scale, struct difference difference)
{
    if (!difference.before && !difference.after)
        return (struct label){0};
    return label_printf("%s %s", format_change(scale, difference).text, change_mark(difference));
}

struct label format_growth(struct difference difference)
{
    const double percent = difference_percent(difference);
    if (!change_of(difference) || difference.was_scant)
        return (struct label){0};
    if (!difference.before || !difference.after)
        return label_printf(difference.after ? "new" : "gone");
    if (percent > MAX_PERCENT)
        return label_printf("×%.0f", percent / 100 + 1);
    if (fabs(percent) < 0.05)
        return label_printf("0.0%%");
    return label_printf("%+.*f%%", fabs(percent) < 99.95, percent);
}

void describe_change(struct buffer *out, const struct change_scale *scale,
                     struct difference difference, bool tells_noise)
{
    const enum verdict verdict = difference_verdict(difference);
    if (difference.was_scant) {
        buffer_printf(out, "<1 → %s: ", format_figure(scale, difference.after).text);
    } else if (verdict == VERDICT_SAME) {
        buffer_printf(out, "%s on both sides", format_figure(scale, difference.after).text);
        return;
    } else {
        buffer_printf(out, "%s → %s, %s (%s): ", format_figure(scale, difference.before).text,
                      format_figure(scale, difference.after).text,
                      format_change(scale, difference).text, format_growth(difference).text);
    }
    buffer_add_string(out, verdict == VERDICT_UNKNOWN ? "noise unknown"
                           : verdict == VERDICT_NOISE ? "within the noise"
                                                      : verdict_name(verdict, scale->unit));
    if (tells_noise && verdict != VERDICT_UNKNOWN)
        buffer_printf(out, "%s of ±%s", verdict == VERDICT_NOISE ? "" : ", beyond a noise",
                      format_figure(scale, difference.noise).text);
}

void add_change_column(struct row *row, const struct change_scale *scale,
                       struct difference difference, struct column column)
{
    struct row_cell cell = cell_if(difference.before || difference.after,
                                   weight_cell(llabs(change_of(difference)), scale->unit));
    cell.label = format_marked_change(scale, difference);
    column.style = change_style(difference);
    row_add(row, cell, &column);
}

static void add_side(struct row *row, const struct change_scale *scale, const char *title,
                     bool is_old, struct difference difference)
{
    const int64_t figure = is_old ? difference.before : difference.after;
    struct row_cell cell = cell_if(figure, weight_cell(figure, scale->unit));
    if (is_old && difference.was_scant)
        cell.label = label_printf("<1");
    else if (difference.before || difference.after)
        cell.label = figure ? format_figure(scale, figure) : label_printf("–");
    ROW_ADD(row, cell, NULL, title, .paint_width = WEIGHT_COLUMNS,
            .style = figure && change_style(difference) != STYLE_DIM ? STYLE_PLAIN : STYLE_DIM);
}

static void add_bar(struct row *row, const struct change_scale *scale, struct difference difference)
{
    struct buffer *bar =
        ROW_ADD_TEXT(row, NULL, "", .style = change_style(difference), .keeps_style = true,
                     .drop_order = 8, .paint_width = BAR_COLUMNS);
    const double share = fabs((double)change_of(difference)) / (double)MAX(scale->largest, 1);
    for (long i = lround(MIN(share, 1) * BAR_COLUMNS); i > 0; i--)
        utf8_add(bar, change_of(difference) > 0 ? U'▇' : U'░');
}

void add_change_columns(struct row *row, const struct change_scale *scale,
                        struct difference difference)
{
    add_side(row, scale, scale->old_title ? scale->old_title : "Old", true, difference);
    add_side(row, scale, scale->new_title ? scale->new_title : "New", false, difference);
    add_change_column(
        row, scale, difference,
        (struct column){.title = "Change", .is_main = true, .paint_width = CHANGE_COLUMNS});
    struct row_cell growth = cell_if(change_of(difference) && !difference.was_scant,
                                     percent_cell(difference_percent(difference)));
    growth.label = format_growth(difference);
    ROW_ADD(row, growth, NULL, "%", .style = change_style(difference), .drop_order = 1);
    add_bar(row, scale, difference);
}
