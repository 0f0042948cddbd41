#include "tui/reports/comparison.h"

#include "core/base/arith.h"
#include "core/query/compare/scatter.h"
#include "tui/screen/abridge.h"
#include "tui/views/calltree/columns.h"

#include <limits.h>
#include <math.h>

/* Copies, which borrow all that they point to. */
struct figure_list {
    struct figure *items;
    size_t count, capacity;
};

struct figure_section {
    enum figure_kind kind;
    const char *measure; /* or NULL for all that no other section has, each named in its row */
    const char *subject;
};

static const struct figure_section sections[] = {
    {FIGURE_TOTAL, "total", ""},
    {FIGURE_SIGNPOST, "unended", "Signpost, by instances that never end"},
    {FIGURE_SIGNPOST, "mean", "Signpost, by mean length"},
    {FIGURE_EVENT, "unended", "Event, by those that never end"},
    {FIGURE_EVENT, "mean", "Event, by mean length"},
    {FIGURE_HANGS, NULL, ""},
    {FIGURE_HITCHES, NULL, ""},
    {FIGURE_LAUNCH, NULL, ""},
    {FIGURE_MEMORY, "peak", "At its peak"},
    {FIGURE_MEMORY, "persistent", "Category, by persistent bytes"},
    {FIGURE_MEMORY, "allocated", "Category, by bytes allocated"},
    {FIGURE_LEAKS, NULL, ""},
    {FIGURE_FUNCTION, "self", "Function, by self"},
    {FIGURE_FUNCTION, "total", "Function, by total"},
};

struct comparison_table {
    const char *before, *after; /* titles */
    const struct figure_section *section;
};

static const char *verdict_of(const struct figure *figure)
{
    if (figure->is_one_sided)
        return figure->difference.after ? "new" : "gone";
    return verdict_name(difference_verdict(figure->difference), figure->unit);
}

static void add_subject(struct buffer *out, const struct figure *figure, bool names_measure)
{
    const struct figure_name *name = &figure->name;
    abridge_name(out, text_of(name->name), name->image ? PRINTED_NAME_COLUMNS : INT_MAX);
    if (name->image && name->image[0])
        buffer_printf(out, "  (%s)", name->image);
    if (figure->source)
        buffer_printf(out, "  %s", figure->source);
    if (name->subsystem && (name->subsystem[0] || name->category[0]))
        buffer_printf(out, "  (%s%s%s)", name->subsystem,
                      name->subsystem[0] && name->category[0] ? ":" : "", name->category);
    if (names_measure && name->measure)
        buffer_printf(out, "  (%s)", name->measure);
}

static void describe(struct row *row, void *context, const void *item)
{
    const struct comparison_table *table = context;
    const struct figure *figure = item;
    const struct difference difference = figure->difference;
    const enum unit unit = figure->unit;
    struct row_cell old = weight_cell(difference.before, unit);
    if (difference.was_scant)
        old.label = label_printf("<1");
    struct row_cell change = weight_cell(difference.after - difference.before, unit);
    change.is_change = true;
    struct row_cell percent = percent_cell(difference_percent(difference));
    percent.label = label_printf("%+.1f%%", percent.value.real);
    const bool knows_noise = difference.noise != NOISE_UNKNOWN;
    struct row_cell noise = cell_if(knows_noise, weight_cell(difference.noise, unit));
    noise.label = knows_noise ? label_printf("±%s", format_weight(difference.noise, unit).text)
                              : label_printf("?");

    ROW_ADD(row, text_cell(figure_kind_name(figure->name.kind)), "kind");
    ROW_ADD(row, text_cell(figure->name.measure), "measure");
    ROW_ADD(row, text_cell(figure->name.name), "name");
    ROW_ADD(row, text_cell(figure->name.image), "image");
    ROW_ADD(row, text_cell(figure->name.subsystem), "subsystem");
    ROW_ADD(row, text_cell(figure->name.category), "category");
    ROW_ADD(row, text_cell(unit_name(unit)), "unit");
    ROW_ADD(row, old, "old", table->before);
    ROW_ADD(row, weight_cell(difference.after, unit), "new", table->after);
    ROW_ADD(row, change, "change", "Change");
    ROW_ADD(row, cell_if(!figure->is_one_sided && isfinite(percent.value.real), percent),
            "change_percent", "%");
    ROW_ADD(row, noise, "noise", "Noise");
    struct buffer *verdict = ROW_ADD(row, text_cell(verdict_of(figure)), "verdict", "Verdict");
    if (figure->fails && row->medium != FOR_SCRIPTS)
        buffer_add_string(verdict, " !");
    ROW_ADD(row, count_cell(figure->fails), "fails");
    add_subject(ROW_ADD_TEXT(row, NULL, table->section->subject), figure, !table->section->measure);
}

static int64_t size_of(const struct figure *figure)
{
    return llabs(figure->difference.after - figure->difference.before);
}

static bool is_worth_showing(const struct comparison *comparison, const struct figure *figure)
{
    if (!figure->whole || figure->name.kind == FIGURE_LAUNCH ||
        difference_is_real(figure->difference))
        return true;
    const struct difference whole = comparison_figure(comparison, figure->whole)->difference;
    return difference_verdict(figure->difference) == VERDICT_UNKNOWN &&
           (double)size_of(figure) >= LEAST_NOTABLE_SHARE * (double)whole.before;
}

/* A whole comes before its parts; then what fails, and what is real. */
static int compare_rows(const void *left, const void *right)
{
    const struct figure *a = left, *b = right;
    if (!a->whole != !b->whole)
        return a->whole ? 1 : -1;
    if (a->fails != b->fails)
        return COMPARE(b->fails, a->fails);
    if (difference_is_real(a->difference) != difference_is_real(b->difference))
        return difference_is_real(a->difference) ? -1 : 1;
    if (size_of(a) != size_of(b))
        return COMPARE(size_of(b), size_of(a));
    const int order = strcmp(a->name.name, b->name.name);
    return order ? order
                 : strcmp(a->name.image ? a->name.image : "", b->name.image ? b->name.image : "");
}

static void add_section(struct figure_list *rows, const struct comparison *comparison,
                        const struct figure_section *section, bool is_for_people)
{
    const size_t first = rows->count;
    ARRAY_EACH (const struct figure, figure, &comparison->figures) {
        const struct difference difference = figure->difference;
        const bool is_blank =
            figure->model == MODEL_UNENDED && !difference.before && !difference.after;
        if (figure->name.kind == section->kind && !is_blank && !figure->is_left_out &&
            (!section->measure || strcmp(figure->name.measure, section->measure) == 0) &&
            (!is_for_people || is_worth_showing(comparison, figure)))
            ARRAY_PUSH(rows, *figure);
    }
    if (section->measure && rows->count > first)
        qsort(rows->items + first, rows->count - first, sizeof *rows->items, compare_rows);
}

void report_print_comparison(const struct report *report, const struct comparison *comparison,
                             const char *before, const char *after)
{
    const bool is_for_people = report_is_table(report);
    struct comparison_table table = {before, after};
    struct figure_list rows = {0};
    bool has_functions = false, shows_functions = false;
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        table.section = &sections[i];
        add_section(&rows, comparison, table.section, is_for_people);
        if (!is_for_people || !rows.count)
            continue;
        has_functions |= sections[i].kind == FIGURE_TOTAL;
        shows_functions |= sections[i].kind == FIGURE_FUNCTION;
        report_skip_line(report);
        report_print_rows(report, ROWS(describe, &table, &rows));
        rows.count = 0;
    }
    if (!is_for_people)
        report_print_rows(report, ROWS(describe, &table, &rows));
    if (has_functions && !shows_functions) {
        report_skip_line(report);
        report_say(report, "No function changed by more than sampling noise.");
    }
    ARRAY_CLEAR(&rows);
}
