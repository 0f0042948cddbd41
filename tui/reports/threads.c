/* `threads`: each thread's time by state, and the longest waits. */
#include "core/query/threads/threads.h"
#include "core/base/arith.h"
#include "core/query/event.h"
#include "core/query/overview.h"
#include "core/query/threads/waits.h"
#include "tui/reports/commands.h"
#include "tui/reports/report.h"
#include "tui/screen/abridge.h"

#define TABLE_ROWS 30

/* Below the threads, there is room for a few waits of each sort. */
#define WAITS_IN_BRIEF 10
#define PARKINGS_IN_BRIEF 3
#define MAX_WAITS 100000

#define NAME_COLUMNS_IN_TABLE 40
#define STACK_BYTES_IN_TABLE 60
#define STACK_BYTES_IN_FIELD 4096

static const struct column thread_columns[] = {
    {"thread", "Thread"},
    {"tid", "TID", CELL_STYLE_FIGURE},
    {"process", "Process"},
    {"pid"},
    {"basis", "Basis"},
    {"unit"},
    {"running", "Running", CELL_STYLE_FIGURE},
    {"runnable", "Runnable", CELL_STYLE_FIGURE},
    {"blocked", "Blocked", CELL_STYLE_FIGURE},
    {"preempted", "Preempted", CELL_STYLE_FIGURE},
    {"interrupted", "Interrupted", CELL_STYLE_FIGURE},
    {"idle", "Idle", CELL_STYLE_FIGURE},
    {"terminated", "Terminated", CELL_STYLE_FIGURE},
    {"unknown", "Unknown", CELL_STYLE_FIGURE},
    {"own_running"},
};

#define BASIS_COLUMN 4

/* The states' columns are in the order of their enum. */
#define COLUMN_OF_STATE(state) (6 + (state)-STATE_RUNNING)
#define OWN_RUNNING_COLUMN COLUMN_OF_STATE(STATE_LIMIT)
_Static_assert(OWN_RUNNING_COLUMN + 1 == COUNT_OF(thread_columns), "one column for each state");

static struct label format_figure(const struct report *report, int64_t amount, enum basis basis)
{
    const struct label figure =
        format_quantity((double)amount, basis_unit(report_trace(report), basis));
    const bool is_estimate = basis == BASIS_ESTIMATED && report_trace(report)->has_clock;
    return label_printf("%s%s", is_estimate ? "~" : "", figure.text);
}

/* A thread may be named for the C++ function that it began in. The caller frees it. */
static char *name_of_thread(const struct report *report, owner_id thread)
{
    char *name = selection_thread_name(&report->selection, thread);
    if (!report_is_table(report))
        return name;
    struct buffer abridged = {0};
    abridge_name(&abridged, text_of(name), NAME_COLUMNS_IN_TABLE);
    free(name);
    name = text_copy(buffer_text(&abridged));
    buffer_clear(&abridged);
    return name;
}

/* The CPU time of a thread within the instances that it began; BASIS_NONE if it began none. */
static struct thread_time own_time_of(const struct report *report, owner_id thread)
{
    struct pace pace = {&report->progress, "Measuring threads"};
    return thread_time_during(&report->selection, thread,
                              &report->selection.owners.items[thread].own_time, &pace);
}

static void print_answers(const struct report *report, const struct thread_list *threads)
{
    const char *signpost = option_value(&report->invocation->arguments, OPTION_SIGNPOST);
    size_t count = 0;
    ARRAY_EACH (const struct thread_time, thread, threads) {
        const struct thread_time own = own_time_of(report, thread->thread);
        if (!own.basis || count++ >= report->settings.row_limit)
            continue;
        const struct range_set *time = &report->selection.owners.items[own.thread].own_time;
        char *name = name_of_thread(report, own.thread);
        report_say(report, "%s took %s of CPU to perform %s, in %s of wall time (%s)", name,
                   format_figure(report, own.in_state[STATE_RUNNING], own.basis).text,
                   option_values(&report->invocation->arguments, OPTION_SIGNPOST).count > 1
                       ? "them"
                       : signpost,
                   format_duration(range_set_length(time)).text, basis_name(own.basis));
        free(name);
    }
    if (count)
        report_skip_line(report);
}

static bool print_thread(struct report *report, struct printout *printout,
                         const struct thread_time *time, bool waits_are_sampled)
{
    const struct owner_info owner = owner_lookup(report_trace(report), time->thread);
    const struct thread_time own = own_time_of(report, time->thread);
    char *name = name_of_thread(report, time->thread);
    struct label figures[STATE_LIMIT];
    struct value values[COUNT_OF(thread_columns)] = {
        name_value(name),
        int_or_null(owner.tid, NO_TID),
        name_value(owner.process.text),
        int_or_null(owner.pid, NO_PID),
        string_value(basis_name(time->basis)),
        string_value(unit_name(basis_unit(report_trace(report), time->basis))),
        [OWN_RUNNING_COLUMN] = own.basis ? int_value(own.in_state[STATE_RUNNING]) : NULL_VALUE,
    };
    for (enum state state = STATE_RUNNING; state < STATE_LIMIT; state++) {
        const int64_t amount = time->in_state[state];
        figures[state] = amount ? format_figure(report, amount, time->basis) : label_printf("-");
        /* A profiler that samples only what runs says nothing of the other states. */
        if (state == STATE_RUNNING || time->basis == BASIS_EXACT || waits_are_sampled)
            values[COLUMN_OF_STATE(state)] =
                report_is_table(report) ? string_value(figures[state].text) : int_value(amount);
    }
    if (!overview_weighs_cpu(report_trace(report)) && !report_is_table(report)) {
        values[COLUMN_OF_STATE(STATE_UNKNOWN)] = values[COLUMN_OF_STATE(STATE_RUNNING)];
        values[COLUMN_OF_STATE(STATE_RUNNING)] = NULL_VALUE;
    }
    const bool goes_on = printout_row(printout, values, COUNT_OF(values));
    free(name);
    return goes_on;
}

static void print_threads(struct report *report, const struct thread_list *threads)
{
    const size_t shown = MIN(threads->count, report->settings.row_limit);
    struct column columns[COUNT_OF(thread_columns)];
    memcpy(columns, thread_columns, sizeof columns);
    if (!report_trace(report)->has_clock)
        columns[BASIS_COLUMN].heading = NULL;
    if (!overview_weighs_cpu(report_trace(report)))
        columns[COLUMN_OF_STATE(STATE_RUNNING)].heading =
            overview_is_wall_time(report_trace(report)) ? "Running or waiting" : "Weight";
    bool waits_are_sampled = false;
    for (enum state state = STATE_RUNNABLE; state < STATE_LIMIT; state++) {
        bool is_used = false;
        for (size_t i = 0; i < threads->count; i++) {
            const struct thread_time *time = &threads->items[i];
            is_used |= time->in_state[state] && i < shown;
            waits_are_sampled |= time->in_state[state] && time->basis == BASIS_ESTIMATED;
        }
        if (!is_used)
            columns[COLUMN_OF_STATE(state)].heading = NULL;
    }
    struct printout printout;
    printout_begin(&printout, report->invocation, columns, COUNT_OF(columns), UNIT_NS);
    for (size_t i = 0; i < shown; i++)
        if (!print_thread(report, &printout, &threads->items[i], waits_are_sampled))
            break;
    printout_end(&printout);
    report_note_limit(report, threads->count);
}

static bool print_wait(struct report *report, struct printout *printout,
                       const struct thread_wait *wait, bool is_parked)
{
    struct trace *trace = report_trace(report);
    const bool is_exact = wait->basis == BASIS_EXACT;
    const struct owner_info owner = owner_lookup(trace, wait->thread);
    char *name = name_of_thread(report, wait->thread);
    char *waker = name_of_thread(report, wait->waker);
    struct buffer stack = {0};
    frames_describe_stack(&report->document->frames, wait->stack,
                          report_is_table(report) ? STACK_BYTES_IN_TABLE : STACK_BYTES_IN_FIELD,
                          &stack);
    const struct label figure = format_figure(report, wait->amount, wait->basis);
    const struct label start = format_time(wait->mark.start_ns, NS_PER_US);
    const bool goes_on = PRINTOUT_ROW(
        printout, string_value(figure.text), string_value(is_exact ? start.text : NULL),
        name_value(name), int_or_null(owner.tid, NO_TID), int_or_null(owner.pid, NO_PID),
        string_value(state_name(wait->state)), int_value(is_parked),
        string_value(basis_name(wait->basis)),
        string_value(unit_name(basis_unit(trace, wait->basis))), int_value(wait->amount),
        is_exact ? int_value(wait->mark.start_ns) : NULL_VALUE,
        is_exact ? int_value(wait->mark.duration_ns) : NULL_VALUE,
        int_or_null(wait->sample_count, 0), name_value(trace_string(trace, wait->call)),
        name_value(wait->waker ? waker : NULL),
        int_or_null(owner_lookup(trace, wait->waker).tid, NO_TID), name_value(stack.data));
    buffer_clear(&stack);
    free(waker);
    free(name);
    return goes_on;
}

static void begin_waits(struct report *report, struct printout *printout, struct column *columns,
                        const struct wait_list *waits, size_t most)
{
    bool has_exact = false, has_call = false, has_waker = false, has_stack = false;
    for (size_t i = 0; i < MIN(waits->count, most); i++) {
        const struct thread_wait *wait = &waits->items[i];
        has_exact |= wait->basis == BASIS_EXACT;
        has_call |= wait->call != 0;
        has_waker |= wait->waker != 0;
        has_stack |= wait->stack != 0;
    }
    const struct column all[] = {
        {NULL, "Waited", CELL_STYLE_FIGURE},
        {NULL, has_exact ? "From" : NULL, CELL_STYLE_FIGURE},
        {"thread", "Thread"},
        {"tid"},
        {"pid"},
        {"state", "State"},
        {"is_parked"},
        {"basis"},
        {"unit"},
        {"waited"},
        {"start_ns"},
        {"duration_ns"},
        {"samples"},
        {"call", has_call ? "In" : NULL},
        {"waker", has_waker ? "Woken by" : NULL},
        {"waker_tid"},
        {"stack", has_stack ? "Stack" : NULL},
    };
    memcpy(columns, all, sizeof all);
    printout_begin(printout, report->invocation, columns, COUNT_OF(all), UNIT_NS);
}

static void print_wait_table(struct report *report, const char *title,
                             const struct wait_list *waits, size_t most)
{
    if (!waits->count)
        return;
    struct printout printout;
    struct column columns[MAX_PRINTOUT_COLUMNS];
    report_skip_line(report);
    report_say(report, "%s", title);
    begin_waits(report, &printout, columns, waits, most);
    for (size_t i = 0; i < MIN(waits->count, most); i++)
        print_wait(report, &printout, &waits->items[i], false);
    printout_end(&printout);
}

static bool print_waits(struct report *report, bool is_brief)
{
    const size_t most = MIN(report->settings.row_limit, is_brief ? WAITS_IN_BRIEF : MAX_WAITS);
    struct waits waits = {0};
    const bool is_found =
        waits_find(&waits, &report->selection, &report->document->frames, most, &report->progress);
    if (is_found && report_is_table(report)) {
        print_wait_table(report, "Longest waits", &waits.held_up, most);
        print_wait_table(report, "Parked, with nothing to do", &waits.parked,
                         is_brief ? PARKINGS_IN_BRIEF : most);
        if (!is_brief && !waits.held_up.count && !waits.parked.count)
            report_say(report, "No waits were recorded.");
    } else if (is_found) {
        struct printout printout;
        struct column columns[MAX_PRINTOUT_COLUMNS];
        begin_waits(report, &printout, columns, &waits.held_up, most);
        ARRAY_EACH (const struct thread_wait, wait, &waits.held_up)
            print_wait(report, &printout, wait, false);
        ARRAY_EACH (const struct thread_wait, wait, &waits.parked)
            print_wait(report, &printout, wait, true);
        printout_end(&printout);
    }
    waits_clear(&waits);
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
        struct buffer selected = {0};
        report_describe_selection(report, &selected);
        report_say(report, "%s", buffer_string(&selected));
        buffer_clear(&selected);
        return print_waits(report, false);
    }
    struct thread_list threads = {0};
    const bool is_measured = threads_measure(&threads, &report->selection, &report->progress);
    if (is_measured && !threads.count) {
        command_hide_progress(report->invocation);
        print_line(
            report->invocation->err,
            "lanescope: %s: no state or sample is selected; a short time can fall between samples",
            report_trace(report)->title);
    }
    if (is_measured) {
        report_print_title(report, count_threads(report, &threads).text);
        print_answers(report, &threads);
        print_threads(report, &threads);
    }
    ARRAY_CLEAR(&threads);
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
    .options = OPTION_LIST(REPORT_OPTIONS, OPTION_OWN_THREAD, OPTION_WAITS, OPTION_LIMIT_ROWS),
    .run = run_threads,
};
