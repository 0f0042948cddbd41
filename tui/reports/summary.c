/* `summary`: the findings of the first screen. */
#include "core/query/findings/findings.h"
#include "tui/reports/commands.h"
#include "tui/reports/report.h"

static bool repeats_heading(const struct findings *findings, const struct finding *finding)
{
    for (size_t i = (size_t)(finding - findings->all.items); i-- > 0;)
        if (findings->all.items[i].sentence.length)
            return strcmp(findings->all.items[i].heading.text, finding->heading.text) == 0;
    return false;
}

static void describe(struct row *row, void *context, const void *item)
{
    const struct finding *finding = item;
    const bool has_time = finding->lead == LEADS_TO_EVENT || finding->lead == LEADS_TO_TIME;
    ROW_ADD(row, text_cell(topic_name(finding->topic)), "topic");
    ROW_ADD(row, text_cell(finding->measure), "measure");
    ROW_ADD(row, number_cell(finding->value), "value");
    ROW_ADD(row, cell_if(finding->value.type != VALUE_NULL, text_cell(finding->unit)), "unit");
    ROW_ADD(row, cell_if(has_time, duration_cell(finding->mark.start_ns)), "start_ns");
    ROW_ADD(row, cell_if(has_time, duration_cell(finding->mark.duration_ns)), "duration_ns");
    ROW_ADD(row, text_cell(finding->detail), "detail");
    const bool has_heading = finding->sentence.length && !repeats_heading(context, finding);
    ROW_ADD(row, text_cell(has_heading ? finding->heading.text : NULL), NULL, "Topic");
    ROW_ADD(row, text_cell(finding->sentence.data), NULL, "Finding");
}

static bool print_report(struct report *report)
{
    struct findings findings = {0};
    const bool is_found =
        findings_find(&findings, &report->selection, &report->document->stacks, &report->progress);
    struct rows rows = ROWS(describe, &findings, &findings.all);
    if (report_is_table(report)) {
        rows.order = findings.told.items;
        rows.count = findings.told.count;
    }
    if (is_found) {
        report_print_title(report, format_counted((int64_t)rows.count, "finding").text);
        report_print_rows(report, rows);
    }
    findings_clear(&findings);
    return is_found;
}

static enum exit_status run_summary(struct invocation *invocation)
{
    return report_run(invocation, (struct report_settings){SIZE_MAX}, print_report);
}

const struct command summary_command = {
    .name = "summary",
    .synopsis = "FILE...",
    .summary = "list what stands out: hangs, launch, hot code, waits, memory",
    .options = OPTION_LIST(REPORT_OPTIONS, OPTION_METRIC, OPTION_LIMIT_ROWS),
    .run = run_summary,
};
