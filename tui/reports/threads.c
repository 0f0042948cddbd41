/* `threads`: each thread's time by state, and the longest waits. */
#include "core/base/arith.h"
#include "core/query/event.h"
#include "tui/reports/commands.h"
#include "tui/reports/report.h"
#include "tui/views/threads/states.h"
#include "tui/views/threads/waits.h"
#include "tui/widgets/wording.h"

#define TABLE_ROWS 30

/* Below the threads, there is room for a few waits of each sort. */
#define WAITS_IN_BRIEF 10
#define PARKINGS_IN_BRIEF 3
#define MAX_WAITS 100000

static void print_answers(const struct report *report, const struct thread_list *threads)
{
    const struct path_list names = option_values(&report->invocation->arguments, OPTION_SIGNPOST);
    if (!names.count)
        return;
    size_t count = 0;
    ARRAY_EACH (const struct thread_time, time, threads) {
        if (!time->own_basis || count++ >= report->settings.row_limit)
            continue;
        const struct range_set *own_time = selection_own_time(&report->selection, time->thread);
        struct buffer name = {0};
        add_thread_name(&name, &report->selection, time->thread, IN_PRINT);
        report_say(
            report, "%s took %s of CPU to perform %s, in %s of wall time (%s)",
            buffer_string(&name),
            amount_with_basis(report_trace(report), time->own_running, time->own_basis, IN_PRINT)
                .text,
            names.count > 1 ? "them" : names.items[0],
            format_duration(range_set_length(own_time)).text, basis_name(time->own_basis));
        buffer_clear(&name);
    }
    if (count)
        report_skip_line(report);
}

static void print_wait_table(const struct report *report, const char *title, struct rows rows,
                             size_t most)
{
    if (!rows.count)
        return;
    report_skip_line(report);
    report_say(report, "%s", title);
    report_print_first(report, rows, most);
}

static bool print_waits(struct report *report, bool is_brief)
{
    const size_t most = MIN(report->settings.row_limit, is_brief ? WAITS_IN_BRIEF : MAX_WAITS);
    struct wait_table held_up = {&report->selection, &report->document->frames, ALL_TIME};
    const bool is_found =
        waits_find(&held_up.waits, held_up.selection, held_up.frames, most, &report->progress);
    struct wait_table parked = held_up;
    parked.shows_parked = true;
    if (is_found && report_is_table(report)) {
        print_wait_table(report, "Longest waits", wait_rows(&held_up), most);
        print_wait_table(report, "Parked, with nothing to do", wait_rows(&parked),
                         is_brief ? PARKINGS_IN_BRIEF : most);
        if (!is_brief && !wait_rows(&held_up).count && !wait_rows(&parked).count)
            report_say(report, "No waits were recorded.");
    } else if (is_found) {
        struct printer printer = report_printer(report);
        printer_add_rows(&printer, wait_rows(&held_up));
        printer_add_rows(&printer, wait_rows(&parked));
        printer_finish(&printer);
    }
    waits_clear(&held_up.waits);
    return is_found;
}

static struct label count_threads(const struct report *report, const struct thread_list *threads)
{
    if (!report_trace(report)->has_clock && threads->count == 1 &&
        owner_lookup(report_trace(report), threads->items[0].thread).tid == NO_TID)
        return label_printf("the call tree does not tell threads apart");
    return format_counted((int64_t)threads->count, "thread");
}

static bool print_report(struct report *report)
{
    if (!trace_has_lanes_of_kind(report_trace(report), LANE_STATES) &&
        !trace_has_lanes_of_kind(report_trace(report), LANE_SAMPLES))
        return report_lacks(report, "thread states or samples", LACK_STATES);
    if (report_has_option(report, OPTION_WAITS)) {
        report_say(report, "%s", buffer_string(&report->subject));
        return print_waits(report, false);
    }
    struct thread_table table = {0};
    const bool is_measured = thread_table_fill(&table, &report->selection, &report->progress);
    if (is_measured && !table.threads.count)
        report_warn(report,
                    "no state or sample is selected; a short time can fall between samples");
    if (is_measured) {
        report_print_title(report, count_threads(report, &table.threads).text);
        print_answers(report, &table.threads);
        report_print_rows(report, thread_rows(&table));
    }
    ARRAY_CLEAR(&table.threads);
    return is_measured && (!report_is_table(report) || print_waits(report, true));
}

static enum exit_status run_threads(struct invocation *invocation)
{
    return report_run(invocation, (struct report_settings){TABLE_ROWS}, print_report);
}

const struct command threads_command = {
    .name = "threads",
    .synopsis = "FILE...",
    .summary = "show each thread's CPU time and waits",
    .options = OPTION_LIST(REPORT_OPTIONS, OPTION_METRIC, OPTION_OWN_THREAD, OPTION_WAITS,
                           OPTION_LIMIT_ROWS),
    .run = run_threads,
};
