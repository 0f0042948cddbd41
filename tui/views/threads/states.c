#include "tui/views/threads/states.h"

#include "core/base/arith.h"
#include "core/query/advice.h"
#include "core/query/event.h"
#include "core/query/overview.h"
#include "core/query/threads/threads.h"
#include "tui/views/timeline/timeline.h"
#include "tui/widgets/wording.h"

#include <inttypes.h>
#include <math.h>

#define BAR_WIDTH 12

/* In the order of the columns and of the bar. */
static const struct {
    enum state state;
    uint32_t sign; /* as on the timeline */
    int drop_order;
} parts[] = {
    {STATE_RUNNING, U'▇', 0},     {STATE_RUNNABLE, U'░', 1}, {STATE_PREEMPTED, U'▒', 4},
    {STATE_INTERRUPTED, U'▒', 6}, {STATE_BLOCKED, U'─', 0},  {STATE_IDLE, U'·', 7},
    {STATE_TERMINATED, ' ', 8},   {STATE_UNKNOWN, ' ', 8},
};

enum {
    COLUMN_THREAD,
    COLUMN_PROCESS,
    COLUMN_BAR,
    COLUMN_RUNNING
};

static double total_of(const struct thread_time *time)
{
    double total = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        total += (double)time->in_state[parts[i].state];
    return total;
}

static void paint_bar(void *context, size_t row, struct area cell)
{
    const struct states_pane *states = context;
    const struct thread_time *time = &states->threads.items[states->table.order.items[row]];
    double sum = 0;
    int x = 0;
    area_fill(cell, ' ', STYLE_PLAIN);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const enum state state = parts[i].state;
        sum += (double)time->in_state[state];
        const int end = (int)lround(cell.width * sum / MAX(states->longest, 1));
        if (state == STATE_RUNNING && sum > 0 && !end)
            area_put(cell, x++, 0, U'▏', STYLE_RUNNING);
        for (; x < end; x++)
            area_put(cell, x, 0, parts[i].sign, style_for_state(state));
    }
}

static void add_row(struct states_pane *states, const struct selection *selection,
                    const struct thread_time *time)
{
    struct table_pane *table = &states->table;
    struct trace *trace = selection->trace;
    const struct lane *lane = trace_lane(trace, selection->owners.items[time->thread].lane);
    const struct owner_info owner = owner_lookup(trace, time->thread);
    table_begin_row(table, time->thread);
    table_add_text(table, text_of(lane->title), STYLE_PLAIN);
    table_add_text(table, text_of(owner.process.text), STYLE_DIM);
    table_add_blank(table);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const int64_t amount = time->in_state[parts[i].state];
        if (amount)
            table_add_number(table, (double)amount, amount_with_basis(trace, amount, time->basis),
                             STYLE_PLAIN);
        else
            table_add_blank(table);
    }
    if (owner.tid != NO_TID)
        table_add_number(table, (double)owner.tid, label_printf("%" PRId64, owner.tid), STYLE_DIM);
    else
        table_add_blank(table);
    states->has_waits |= total_of(time) > (double)time->in_state[STATE_RUNNING];
    states->longest = MAX(states->longest, total_of(time));
}

static void write_basis(struct states_pane *states)
{
    struct pane *pane = &states->table.pane;
    size_t exact_count = 0;
    ARRAY_EACH (const struct thread_time, time, &states->threads)
        exact_count += time->basis == BASIS_EXACT;
    if (states->threads.count)
        buffer_add_string(&pane->remark, exact_count == states->threads.count ? "exact"
                                         : exact_count ? "exact, or with ≈ from samples"
                                                       : "estimated from samples");
    const struct label spacing = overview_property(app_trace(pane->app), PROPERTY_SPACING);
    if (exact_count < states->threads.count && spacing.text[0])
        buffer_printf(&pane->remark, " %s apart", spacing.text);
}

static bool fill(struct table_pane *table, const struct progress *progress)
{
    struct states_pane *states = (struct states_pane *)table;
    struct trace *trace = app_trace(table->pane.app);
    struct selection selection;
    selection_init(&selection, trace, table->range);
    ARRAY_CLEAR(&states->threads);
    states->longest = 0;
    states->has_waits = false;
    const bool is_done = threads_measure(&states->threads, &selection, progress);
    for (size_t i = 0; is_done && i < states->threads.count; i++)
        add_row(states, &selection, &states->threads.items[i]);
    selection_clear(&selection);
    write_basis(states);
    const bool has_threads =
        trace_has_lanes_of_kind(trace, LANE_STATES) || trace_has_lanes_of_kind(trace, LANE_SAMPLES);
    struct buffer *note = &table->pane.note;
    if (has_threads) {
        buffer_add_string(note,
                          "Nothing was recorded of any thread in this range. " WIDEN_THE_RANGE);
    } else {
        buffer_add_string(note, "This trace has neither thread states nor timed samples; ");
        advice_add(note, trace, LACK_STATES);
        buffer_add_char(note, '.');
    }
    return is_done;
}

owner_id states_pane_selected(const struct states_pane *states)
{
    const struct table_pane *table = &states->table;
    return table->pane.list.count ? states->threads.items[table_selected(table)].thread : 0;
}

void states_pane_select(struct states_pane *states, owner_id thread)
{
    table_select(&states->table, thread);
}

static void enter(struct pane *pane)
{
    struct app *app = pane->app;
    const struct range range = app_range(app);
    timeline_show_time(app, CLAMP(app->place.cursor_ns, range.start_ns, range.end_ns - 1),
                       trace_thread_lane(app_trace(app), states_pane_selected((void *)pane)));
}

void states_pane_init(struct states_pane *states, struct app *app)
{
    static const struct pane_type type = {"thread", table_prepare, table_find, enter};
    static const struct list_column first_columns[] = {
        [COLUMN_THREAD] = {"Thread", .cut_width = 16},
        [COLUMN_PROCESS] = {"Process", .cut_width = 12, .drop_order = 3, .is_optional = true},
        [COLUMN_BAR] = {"", .drop_order = 2, .paint = paint_bar, .paint_width = BAR_WIDTH},
        [COLUMN_RUNNING] = {"Running", .is_number = true},
    };
    struct list *list = &states->table.pane.list;
    *states = (struct states_pane){0};
    table_init(&states->table, &type, app, fill);
    table_set_columns(&states->table, first_columns, COUNT_OF(first_columns), COLUMN_RUNNING);
    if (!overview_weighs_cpu(app_trace(app)))
        list->columns.items[COLUMN_RUNNING].title =
            overview_is_wall_time(app_trace(app)) ? "Running or waiting" : "Weight";
    for (size_t i = 1; i < COUNT_OF(parts); i++)
        list_add_column(list, (struct list_column){state_name(parts[i].state), .is_number = true,
                                                   .drop_order = parts[i].drop_order,
                                                   .is_optional = true});
    list_add_column(
        list, (struct list_column){"TID", .is_number = true, .drop_order = 9, .is_optional = true});
}

void states_pane_clear(struct states_pane *states)
{
    ARRAY_CLEAR(&states->threads);
    table_clear(&states->table);
}
