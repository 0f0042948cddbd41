#include "tui/reports/comparison.h"

#include "core/base/arith.h"
#include "core/query/calls/describe.h"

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
    if (!difference_is_real(difference))
        return difference.after == difference.before ? "same" : "noise";
    if (row->unit == UNIT_BYTES)
        return difference.after > difference.before ? "larger" : "smaller";
    return difference.after > difference.before ? "slower" : "faster";
}

static void describe(const struct comparison *row, const struct frame_info *frame,
                     struct buffer *out)
{
    buffer_add_string(out, row->name);
    if (row->image && row->image[0])
        buffer_printf(out, "  (%s)", row->image);
    if (frame->file[0])
        buffer_add_string(out, "  ");
    describe_source(out, frame);
    if (row->subsystem)
        buffer_printf(out, "  (%s:%s)", row->subsystem, row->category);
}

static void print_row(struct report *report, struct printout *printout,
                      const struct comparison *row)
{
    const struct difference difference = row->difference;
    const int64_t change = difference.after - difference.before;
    const double percent = row->is_one_sided ? NAN : difference_percent(difference);
    const struct label labels[] = {
        difference.before ? format_weight(difference.before, row->unit) : label_printf("-"),
        difference.after ? format_weight(difference.after, row->unit) : label_printf("-"),
        label_printf("%s%s", change > 0 ? "+" : "", format_weight(change, row->unit).text),
        isfinite(percent) ? label_printf("%+.1f%%", percent) : (struct label){""},
        difference.noise == NOISE_UNKNOWN
            ? label_printf("?")
            : label_printf("±%s", format_weight(difference.noise, row->unit).text),
        label_printf("%s%s", verdict_of(row), row->fails ? " !" : ""),
    };
    struct buffer description = {0};
    describe(row, frames_get(&report->document->frames, row->frame), &description);
    PRINTOUT_ROW(printout, string_value(row->kind), string_value(row->measure),
                 name_value(row->name), name_value(row->image), name_value(row->subsystem),
                 name_value(row->category), string_value(unit_name(row->unit)),
                 int_value(difference.before), int_value(difference.after), int_value(change),
                 percent_value(percent), int_or_null(difference.noise, NOISE_UNKNOWN),
                 string_value(verdict_of(row)), int_value(row->fails), string_value(labels[0].text),
                 string_value(labels[1].text), string_value(labels[2].text),
                 string_value(labels[3].text), string_value(labels[4].text),
                 string_value(labels[5].text), text_value(buffer_text(&description)));
    buffer_clear(&description);
}

static void print_section(struct report *report, const struct comparison_list *rows, size_t most,
                          const char *before, const char *after, const char *subject)
{
    const struct column columns[] = {
        {"kind"},
        {"measure"},
        {"name"},
        {"image"},
        {"subsystem"},
        {"category"},
        {"unit"},
        {"old"},
        {"new"},
        {"change"},
        {"change_percent"},
        {"noise"},
        {"verdict"},
        {"fails"},
        {NULL, before, CELL_STYLE_FIGURE},
        {NULL, after, CELL_STYLE_FIGURE},
        {NULL, "Change", CELL_STYLE_FIGURE},
        {NULL, "%", CELL_STYLE_FIGURE},
        {NULL, "Noise", CELL_STYLE_FIGURE},
        {NULL, "Verdict"},
        {NULL, subject},
    };
    struct printout printout;
    printout_begin(&printout, report->invocation, columns, COUNT_OF(columns), UNIT_NS);
    for (size_t i = 0; i < rows->count && i < most; i++)
        print_row(report, &printout, &rows->items[i]);
    printout_end(&printout);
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
    const size_t most = report->settings.row_limit;
    if (!report_is_table(report)) {
        print_section(report, list, most, before, after, "");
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
            print_section(report, &rows, most, before, after, sections[i].subject);
            report_note_limit(report, rows.count);
        }
        ARRAY_CLEAR(&rows);
    }
    if (has_functions && !shows_functions) {
        report_skip_line(report);
        report_say(report, "No function changed by more than sampling noise.");
    }
}
