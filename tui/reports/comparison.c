#include "tui/reports/comparison.h"

#include "core/base/arith.h"
#include "core/query/calls/describe.h"
#include "tui/screen/abridge.h"
#include "tui/views/calltree/columns.h"

#include <limits.h>
#include <math.h>

void comparisons_add_functions(struct comparison_list *list, const struct function_changes *changes,
                               enum unit unit)
{
    ARRAY_PUSH(list, (struct comparison){"total", "total", "All samples", .unit = unit,
                                         .difference = changes->whole});
    ARRAY_EACH (const struct function_change, change, &changes->functions)
        if (change->self.before || change->self.after)
            ARRAY_PUSH(list,
                       (struct comparison){"function", "self", change->function.name,
                                           change->function.image, .frame = change->after_frame,
                                           .unit = unit, .difference = change->self});
    ARRAY_EACH (const struct function_change, change, &changes->functions)
        ARRAY_PUSH(list, (struct comparison){"function", "total", change->function.name,
                                             change->function.image, .frame = change->after_frame,
                                             .unit = unit, .difference = change->total});
}

static const char *verdict_of(const struct comparison *row)
{
    const struct difference difference = row->difference;
    if (row->is_one_sided)
        return difference.after ? "new" : "gone";
    return verdict_name(difference_verdict(difference), row->unit);
}

static void add_subject(struct buffer *out, const struct comparison *row,
                        const struct frame_info *frame)
{
    abridge_name(out, text_of(row->name), row->image ? PRINTED_NAME_COLUMNS : INT_MAX);
    if (row->image && row->image[0])
        buffer_printf(out, "  (%s)", row->image);
    if (frame->file[0])
        buffer_add_string(out, "  ");
    describe_source(out, frame);
    if (row->subsystem)
        buffer_printf(out, "  (%s:%s)", row->subsystem, row->category);
}

struct comparison_table {
    struct frames *frames;
    const char *before, *after, *subject; /* titles */
};

static void describe(struct row *row, void *context, const void *item)
{
    const struct comparison_table *table = context;
    const struct comparison *line = item;
    const struct difference difference = line->difference;
    struct row_cell change = weight_cell(difference.after - difference.before, line->unit);
    change.is_change = true;
    struct row_cell percent = percent_cell(difference_percent(difference));
    percent.label = label_printf("%+.1f%%", percent.value.real);
    const bool knows_noise = difference.noise != NOISE_UNKNOWN;
    struct row_cell noise = cell_if(knows_noise, weight_cell(difference.noise, line->unit));
    noise.label = knows_noise
                      ? label_printf("±%s", format_weight(difference.noise, line->unit).text)
                      : label_printf("?");

    ROW_ADD(row, text_cell(line->kind), "kind");
    ROW_ADD(row, text_cell(line->measure), "measure");
    ROW_ADD(row, text_cell(line->name), "name");
    ROW_ADD(row, text_cell(line->image), "image");
    ROW_ADD(row, text_cell(line->subsystem), "subsystem");
    ROW_ADD(row, text_cell(line->category), "category");
    ROW_ADD(row, text_cell(unit_name(line->unit)), "unit");
    ROW_ADD(row, weight_cell(difference.before, line->unit), "old", table->before);
    ROW_ADD(row, weight_cell(difference.after, line->unit), "new", table->after);
    ROW_ADD(row, change, "change", "Change");
    ROW_ADD(row, cell_if(!line->is_one_sided && isfinite(percent.value.real), percent),
            "change_percent", "%");
    ROW_ADD(row, noise, "noise", "Noise");
    struct buffer *verdict = ROW_ADD(row, text_cell(verdict_of(line)), "verdict", "Verdict");
    if (line->fails && row->medium != FOR_SCRIPTS)
        buffer_add_string(verdict, " !");
    ROW_ADD(row, count_cell(line->fails), "fails");
    add_subject(ROW_ADD_TEXT(row, NULL, table->subject), line,
                frames_get(table->frames, line->frame));
}

static bool is_worth_showing(const struct comparison *row)
{
    return strcmp(row->kind, "function") != 0 || difference_is_real(row->difference);
}

/* What fails comes first; then what is real, before what is not. */
static int compare_rows(const void *left, const void *right)
{
    const struct comparison *a = left, *b = right;
    if (a->fails != b->fails)
        return COMPARE(b->fails, a->fails);
    if (difference_is_real(a->difference) != difference_is_real(b->difference))
        return difference_is_real(a->difference) ? -1 : 1;
    const int order = COMPARE(llabs(b->difference.after - b->difference.before),
                              llabs(a->difference.after - a->difference.before));
    return order ? order : strcmp(a->name, b->name);
}

void comparisons_print(struct report *report, const struct comparison_list *list,
                       const char *before, const char *after)
{
    static const struct {
        const char *kind, *measure, *subject;
    } sections[] = {
        {"total", "total", ""},
        {"signpost", "mean", "Signpost, by mean length"},
        {"function", "self", "Function, by self"},
        {"function", "total", "Function, by total"},
    };
    struct comparison_table table = {&report->document->frames, before, after};
    if (!report_is_table(report)) {
        report_print_rows(report, ROWS(describe, &table, list));
        return;
    }
    bool has_functions = false, shows_functions = false;
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        struct comparison_list rows = {0};
        ARRAY_EACH (const struct comparison, row, list) {
            has_functions |= row->image != NULL;
            shows_functions |= row->image && is_worth_showing(row);
            if (strcmp(row->kind, sections[i].kind) == 0 &&
                strcmp(row->measure, sections[i].measure) == 0 && is_worth_showing(row))
                ARRAY_PUSH(&rows, *row);
        }
        ARRAY_SORT(&rows, compare_rows);
        if (rows.count) {
            report_skip_line(report);
            table.subject = sections[i].subject;
            report_print_rows(report, ROWS(describe, &table, &rows));
        }
        ARRAY_CLEAR(&rows);
    }
    if (has_functions && !shows_functions) {
        report_skip_line(report);
        report_say(report, "No function changed by more than sampling noise.");
    }
}
