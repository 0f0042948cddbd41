/* `callers` and `source`: where one function's weight comes from, and where it goes. */
#include "tui/reports/commands.h"
#include "tui/reports/report.h"
#include "tui/screen/abridge.h"
#include "tui/views/calltree/columns.h"
#include "tui/views/source/columns.h"

#define NEIGHBOUR_ROWS 20
#define CONTEXT_LINES 3
#define BAR_COLUMNS 10

static struct breakdown_table begin_table(struct report *report, struct breakdown *breakdown)
{
    breakdown_make(breakdown, &report->tree, report->focus);
    const struct breakdown_table table = {&report->tree, breakdown,
                                          NULL,          report->unit,
                                          BAR_COLUMNS,   .weighs_samples = !report->events.lane};
    struct buffer finding = {0};
    abridge_name(&finding, text_of(stack_table_function(report->tree.stacks, report->focus).name),
                 PRINTED_NAME_COLUMNS);
    buffer_add_string(&finding, " has ");
    describe_breakdown(&finding, &table);
    report_print_title(report, buffer_string(&finding));
    buffer_clear(&finding);
    return table;
}

static void describe_neighbour(struct row *row, void *context, const void *item)
{
    const struct breakdown_table *table = context;
    const struct neighbour *neighbour = item;
    add_neighbour_columns(row, table, neighbour);
    describe_printed_function(ROW_ADD_TEXT(row, NULL, "Function"), table->tree->stacks,
                              neighbour->function, neighbour->frame);
}

/* The limit is for each side, so that many callers do not crowd out the rest. */
static bool print_callers(struct report *report)
{
    if (!report_build_tree(report))
        return false;
    struct breakdown breakdown = {0};
    struct breakdown_table table = begin_table(report, &breakdown);
    struct neighbour_list rows = {0};
    size_t counts[NEIGHBOUR_CALLEE + 1] = {0};
    ARRAY_EACH (const struct neighbour, neighbour, &breakdown.neighbours)
        if (counts[neighbour->role]++ < report->settings.row_limit)
            ARRAY_PUSH(&rows, *neighbour);
    report_print_first(report, ROWS(describe_neighbour, &table, &rows), rows.count);
    if (rows.count < breakdown.neighbours.count)
        report_say(report, "... and %s more; --limit 0 shows all",
                   format_count((int64_t)(breakdown.neighbours.count - rows.count)).text);
    ARRAY_CLEAR(&rows);
    breakdown_clear(&breakdown);
    return true;
}

static void describe_line(struct row *row, void *context, const void *item)
{
    const struct annotated_line *line = item;
    add_line_columns(row, context, line);
    struct buffer *code = ROW_ADD_TEXT(row, NULL, "Source", .is_optional = true);
    if (line->follows_gap && !line->weight.line)
        buffer_add_string(code, "…");
    else if (row->medium != FOR_SCRIPTS)
        describe_code(code, line);
}

static void print_lines(struct report *report, struct breakdown_table *table)
{
    ARRAY(struct annotated_line) rows = {0};
    ARRAY_EACH (const struct annotated_line, line, &table->annotation->lines) {
        if (line->follows_gap && report_is_table(report))
            ARRAY_PUSH(&rows, (struct annotated_line){.follows_gap = true});
        ARRAY_PUSH(&rows, *line);
    }
    if (table->annotation->file_count == 1 && rows.count)
        report_say(report, "%s", rows.items[0].file->shown_path);
    report_print_rows(report, ROWS(describe_line, table, &rows));
    ARRAY_CLEAR(&rows);
}

static bool print_source(struct report *report)
{
    if (!report_build_tree(report))
        return false;
    report->document->source_folders =
        option_values(&report->invocation->arguments, OPTION_SOURCES);
    struct source_files files = document_source_files(report->document);
    struct breakdown breakdown = {0};
    struct annotation annotation = {0};
    struct breakdown_table table = begin_table(report, &breakdown);
    annotation_make(&annotation, &breakdown, &report->document->frames, &files, 0, CONTEXT_LINES);
    table.annotation = &annotation;
    print_lines(report, &table);
    fflush(report->invocation->out);
    if (annotation.remark.length && report->invocation->format != FORMAT_NONE)
        print_line(report->invocation->err, "lanescope: %s", buffer_string(&annotation.remark));
    annotation_clear(&annotation);
    breakdown_clear(&breakdown);
    source_files_forget(&files);
    return true;
}

static enum exit_status run(struct invocation *invocation, size_t row_limit,
                            bool (*print)(struct report *report))
{
    if (!option_is_given(&invocation->arguments, OPTION_FOCUS))
        return USAGE_ERROR(invocation, "name a function with --focus; `lanescope top` lists them");
    return report_run(invocation, (struct report_settings){row_limit, .breaks_down_focus = true},
                      print);
}

static enum exit_status run_callers(struct invocation *invocation)
{
    return run(invocation, NEIGHBOUR_ROWS, print_callers);
}

static enum exit_status run_source(struct invocation *invocation)
{
    return run(invocation, 0, print_source);
}

const struct command callers_command = {
    .name = "callers",
    .synopsis = "--focus FUNCTION FILE...",
    .summary = "list what calls a function and what it calls, by total weight",
    .options = OPTION_LIST(REPORT_OPTIONS, STACK_OPTIONS, OPTION_LIMIT_ROWS),
    .run = run_callers,
};

const struct command source_command = {
    .name = "source",
    .synopsis = "--focus FUNCTION [--sources DIR] FILE...",
    .summary = "print a function's lines with their weights",
    .options = OPTION_LIST(REPORT_OPTIONS, STACK_OPTIONS, OPTION_SOURCES, OPTION_LIMIT_ROWS),
    .run = run_source,
};
