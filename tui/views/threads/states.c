#include "tui/views/threads/states.h"

#include "core/base/arith.h"
#include "core/query/advice.h"
#include "core/query/event.h"
#include "core/query/overview.h"
#include "tui/views/timeline/timeline.h"
#include "tui/widgets/wording.h"

#include <math.h>

#define BAR_WIDTH 12

static const struct {
    const char *field;
    uint32_t sign; /* as on the timeline */
} parts[STATE_LIMIT] = {
    [STATE_RUNNING] = {"running", U'▇'},         [STATE_RUNNABLE] = {"runnable", U'░'},
    [STATE_BLOCKED] = {"blocked", U'─'},         [STATE_PREEMPTED] = {"preempted", U'▒'},
    [STATE_INTERRUPTED] = {"interrupted", U'▒'}, [STATE_IDLE] = {"idle", U'·'},
    [STATE_TERMINATED] = {"terminated", ' '},    [STATE_UNKNOWN] = {"unknown", ' '},
};

/* The bar, and the columns beside it, go from the busiest state to the quietest. */
static const enum state screen_order[] = {STATE_RUNNING,     STATE_RUNNABLE, STATE_PREEMPTED,
                                          STATE_INTERRUPTED, STATE_BLOCKED,  STATE_IDLE,
                                          STATE_TERMINATED,  STATE_UNKNOWN};

static void paint_bar(void *context, const void *item, struct area cell)
{
    const struct thread_table *table = context;
    const struct thread_time *time = item;
    double sum = 0;
    int x = 0;
    area_fill(cell, ' ', STYLE_PLAIN);
    for (size_t i = 0; i < COUNT_OF(screen_order); i++) {
        const enum state state = screen_order[i];
        sum += (double)time->in_state[state];
        const int end = (int)lround(cell.width * sum / MAX(table->longest, 1));
        if (state == STATE_RUNNING && sum > 0 && !end)
            area_put(cell, x++, 0, U'▏', STYLE_RUNNING);
        for (; x < end; x++)
            area_put(cell, x, 0, parts[state].sign, style_for_state(state));
    }
}

/* Where room is short, the states with least time go first. */
static int drop_order_of(const struct thread_table *table, enum state state)
{
    static const int by_place[] = {0, 1, 1, 4, 6};
    if (state == STATE_RUNNING || state >= STATE_TERMINATED)
        return state == STATE_RUNNING ? 0 : 8;
    size_t place = 0;
    for (enum state other = STATE_RUNNABLE; other < STATE_TERMINATED; other++)
        place += table->in_state[other] > table->in_state[state];
    return by_place[place];
}

static void add_state(struct row *row, const struct thread_table *table,
                      const struct thread_time *time, enum state state)
{
    const bool is_running = state == STATE_RUNNING;
    int64_t amount = time->in_state[state];
    /* A profiler that samples only what runs says nothing of the other states. */
    bool is_known = is_running || time->basis == BASIS_EXACT || table->has_sampled_waits;
    if (row->medium == ON_SCREEN) {
        is_known = amount != 0;
    } else if (row->medium == FOR_SCRIPTS && !table->weighs_cpu &&
               (is_running || state == STATE_UNKNOWN)) {
        /* People are told by the title that it is not time spent running. */
        amount = time->in_state[STATE_RUNNING];
        is_known = !is_running;
    }
    ROW_ADD(row, cell_if(is_known, cell_with_basis(table->selection->trace, amount, time->basis)),
            parts[state].field, is_running ? table->running_title : state_name(state),
            .is_optional = !is_running, .drop_order = drop_order_of(table, state),
            .is_main = is_running);
}

static void add_cores(struct row *row, const struct thread_time *time)
{
    const double fast = thread_core_percent(time, CPU_PERFORMANCE);
    const double frugal = thread_core_percent(time, CPU_EFFICIENCY);
    ROW_ADD(row, cell_if(fast >= 0, percent_cell(fast)), "performance_percent", "P cores",
            .is_optional = true, .drop_order = 5);
    ROW_ADD(row, cell_if(frugal >= 0, percent_cell(frugal)), "efficiency_percent", "E cores",
            .is_optional = true, .drop_order = 2);
}

static void describe(struct row *row, void *context, const void *item)
{
    const struct thread_table *table = context;
    const struct thread_time *time = item;
    struct trace *trace = table->selection->trace;
    const bool is_on_screen = row->medium == ON_SCREEN;
    const struct owner_info owner = owner_lookup(trace, time->thread);
    const struct row_cell tid = number_cell(int_or_null(owner.tid, NO_TID));
    add_thread_name(ROW_ADD_TEXT(row, "thread", "Thread", .cut_width = 16), table->selection,
                    time->thread, row->medium);
    ROW_ADD(row, tid, "tid", "TID", IN_PRINT);
    ROW_ADD(row, text_cell(owner.process.text), "process", "Process", .is_optional = is_on_screen,
            .style = STYLE_DIM, .cut_width = 12, .drop_order = 2);
    ROW_ADD(row, number_cell(int_or_null(owner.pid, NO_PID)), "pid");
    ROW_ADD(row, text_cell(basis_name(time->basis)), "basis", trace->has_clock ? "Basis" : NULL,
            IN_PRINT);
    ROW_ADD(row, text_cell(unit_name(basis_unit(trace, time->basis))), "unit");
    ROW_ADD_TEXT(row, NULL, "", ON_SCREEN, .drop_order = 3, .paint = paint_bar,
                 .paint_width = BAR_WIDTH);
    for (size_t i = 0; i < COUNT_OF(screen_order); i++)
        add_state(row, table, time,
                  is_on_screen ? screen_order[i] : (enum state)(STATE_RUNNING + i));
    ROW_ADD(row, cell_with_basis(trace, time->own_running, time->own_basis), "own_running");
    if (trace->cpu_kinds.count)
        add_cores(row, time);
    ROW_ADD(row, tid, NULL, "TID", ON_SCREEN, .is_optional = true, .style = STYLE_DIM,
            .drop_order = 9);
}

bool thread_table_fill(struct thread_table *table, const struct selection *selection,
                       const struct progress *progress)
{
    table->selection = selection;
    table->weighs_cpu = overview_weighs_cpu(selection->trace);
    table->running_title = table->weighs_cpu                         ? "Running"
                           : overview_is_wall_time(selection->trace) ? "Running or waiting"
                                                                     : "Weight";
    const bool is_done = threads_measure(&table->threads, selection, progress) &&
                         threads_measure_cores(&table->threads, selection, progress);
    ARRAY_EACH (const struct thread_time, time, &table->threads) {
        double waited = 0;
        for (enum state state = STATE_RUNNABLE; state < STATE_LIMIT; state++) {
            waited += (double)time->in_state[state];
            table->in_state[state] += (double)time->in_state[state];
        }
        table->has_waits |= waited > 0;
        table->has_sampled_waits |= waited > 0 && time->basis == BASIS_ESTIMATED;
        table->longest = MAX(table->longest, waited + (double)time->in_state[STATE_RUNNING]);
    }
    return is_done;
}

struct rows thread_rows(struct thread_table *table)
{
    return ROWS(describe, table, &table->threads);
}

/* ---- The pane ---- */

static void write_basis(struct buffer *out, struct trace *trace, const struct thread_list *threads)
{
    size_t exact_count = 0;
    ARRAY_EACH (const struct thread_time, time, threads)
        exact_count += time->basis == BASIS_EXACT;
    if (threads->count)
        buffer_add_string(out, exact_count == threads->count ? "exact"
                               : exact_count                 ? "exact, or with ≈ from samples"
                                                             : "estimated from samples");
    const char *spacing = overview_property(trace, PROPERTY_SPACING);
    if (exact_count < threads->count && spacing[0])
        buffer_printf(out, " %s apart", spacing);
}

static void clear(struct pane *pane)
{
    struct states_pane *states = (struct states_pane *)pane;
    selection_clear(&states->selection);
    ARRAY_CLEAR(&states->table.threads);
    states->table = (struct thread_table){0};
}

static bool query(struct pane *pane, const struct progress *progress)
{
    struct states_pane *states = (struct states_pane *)pane;
    struct trace *trace = app_trace(pane->app);
    clear(pane);
    selection_init(&states->selection, trace, pane->range);
    if (!thread_table_fill(&states->table, &states->selection, progress))
        return false;
    pane->rows = thread_rows(&states->table);
    write_basis(&pane->remark, trace, &states->table.threads);
    if (trace_has_lanes_of_kind(trace, LANE_STATES) ||
        trace_has_lanes_of_kind(trace, LANE_SAMPLES)) {
        buffer_add_string(&pane->note,
                          "Nothing was recorded of any thread in this range. " WIDEN_THE_RANGE);
    } else {
        buffer_add_string(&pane->note, "This trace has neither thread states nor timed samples; ");
        advice_add(&pane->note, trace, LACK_STATES);
        buffer_add_char(&pane->note, '.');
    }
    return true;
}

static void enter(struct pane *pane, const void *item)
{
    struct app *app = pane->app;
    const struct thread_time *time = item;
    timeline_show_time(app,
                       CLAMP(app->place.cursor_ns, pane->range.start_ns, pane->range.end_ns - 1),
                       trace_thread_lane(app_trace(app), time->thread));
}

static uint64_t identify(const void *item)
{
    return ((const struct thread_time *)item)->thread + UINT64_C(1);
}

const struct pane_type states_pane_type = {"thread", sizeof(struct states_pane), query, clear,
                                           enter,    .identify = identify};
