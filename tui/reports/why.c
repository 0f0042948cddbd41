/* `why`: the critical path of some events, or of a thread. */
#include "core/base/arith.h"
#include "tui/reports/commands.h"
#include "tui/reports/report.h"
#include "tui/views/why/answer.h"

#define TABLE_ROWS 20

static void ask(struct report *report, struct why_answer *answer)
{
    struct selection *selection = &report->selection;
    const bool names_threads = report_has_option(report, OPTION_THREAD);
    if (report->instances.count && !names_threads) {
        answer_ask_instances(answer, &report->instances, report->settings.range);
        return;
    }
    if (!names_threads)
        selection_keep_thread(selection, leading_thread(selection));
    if (!report_has_option(report, OPTION_RANGE))
        range_set_intersect(&selection->time,
                            &(struct range_set){&report_trace(report)->extent, 1});
    answer_ask_threads(answer, selection);
}

static void print_words(const struct report *report, const struct why_answer *answer)
{
    struct buffer text = {0};
    answer_add_sentence(&text, answer);
    report_say(report, "%s", buffer_string(&report->subject));
    report_skip_line(report);
    report_say(report, "%s", buffer_string(&text));
    for (enum answer_note note = 0; note < ANSWER_NOTE_LIMIT; note++) {
        buffer_truncate(&text, 0);
        answer_add_note(&text, answer, note);
        if (text.length)
            report_say(report, "%s", buffer_string(&text));
    }
    report_skip_line(report);
    buffer_clear(&text);
}

static bool print_report(struct report *report)
{
    struct trace *trace = report_trace(report);
    if (!trace->has_clock || (!trace_has_lanes_of_kind(trace, LANE_STATES) &&
                              !trace_has_lanes_of_kind(trace, LANE_SAMPLES)))
        return report_lacks(report, trace->has_clock ? "thread states or samples" : "times",
                            LACK_STATES);
    struct why_answer answer;
    answer_init(&answer, &report->document->frames);
    ask(report, &answer);
    const bool is_found =
        (answer.path.subjects.count ||
         FAIL(&report->invocation->error, "%s: no time of any thread is selected", trace->title)) &&
        answer_find(&answer, &report->progress);
    if (is_found && report_is_table(report))
        print_words(report, &answer);
    if (is_found)
        report_print_rows(report, report_has_option(report, OPTION_STEPS)
                                      ? answer_step_rows(&answer)
                                      : answer_cause_rows(&answer));
    answer_clear(&answer);
    return is_found;
}

static enum exit_status run_why(struct invocation *invocation)
{
    if (options_given(&invocation->arguments, OPTION_LIST(OPTION_SIGNPOST, OPTION_DURING)) > 1)
        return USAGE_ERROR(invocation, "choose one of --signpost and --during");
    return report_run(invocation, (struct report_settings){TABLE_ROWS}, print_report);
}

const struct command why_command = {
    .name = "why",
    .synopsis = "FILE...",
    .summary = "say what held up a signpost, a hang or a thread",
    .options = OPTION_LIST(REPORT_OPTIONS, OPTION_STEPS, OPTION_LIMIT_ROWS),
    .run = run_why,
};
