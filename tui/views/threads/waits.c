#include "tui/views/threads/waits.h"

#include "core/query/advice.h"
#include "core/query/event.h"
#include "tui/views/timeline/timeline.h"
#include "tui/widgets/wording.h"

#define MAX_WAITS 500

static void describe(struct row *row, void *context, const void *item)
{
    static const size_t stack_bytes[] = {[ON_SCREEN] = 600, [IN_PRINT] = 60, [FOR_SCRIPTS] = 4096};
    const struct wait_table *table = context;
    const struct thread_wait *wait = item;
    const struct selection *selection = table->selection;
    struct trace *trace = selection->trace;
    const bool is_on_screen = row->medium == ON_SCREEN, is_exact = wait->basis == BASIS_EXACT;
    const struct owner_info owner = owner_lookup(trace, wait->thread);
    const enum basis basis = is_exact ? basis_of_states(trace) : wait->basis;
    const struct row_cell waited = cell_with_basis(trace, wait->amount, basis);
    const struct row_cell state = text_cell(state_name(wait->state));
    const struct row_cell start =
        cell_if(is_exact, time_in_range(wait->mark.start_ns, table->range));
    const struct row_cell samples = cell_if(wait->sample_count, count_cell(wait->sample_count));

    /* People see these first, and scripts further on. */
    ROW_ADD(row, waited, NULL, "Waited", .is_main = true);
    ROW_ADD(row, state, NULL, "State", ON_SCREEN, .style = style_for_state(wait->state));
    ROW_ADD(row, start, NULL, is_on_screen ? "Time" : "From", .is_optional = true,
            .style = STYLE_DIM, .drop_order = 2);
    ROW_ADD(row, samples, NULL, "Samples", ON_SCREEN, .is_optional = true, .style = STYLE_DIM,
            .drop_order = 4);

    struct buffer *name =
        ROW_ADD_TEXT(row, "thread", "Thread", .is_optional = true, .cut_width = 14);
    if (!table->is_of_one_thread)
        add_thread_name(name, selection, wait->thread, row->medium);
    ROW_ADD(row, cell_if(!table->is_of_one_thread, text_cell(owner.process.text)), NULL, "Process",
            ON_SCREEN, .is_optional = true, .style = STYLE_DIM, .cut_width = 12, .drop_order = 5);
    ROW_ADD(row, number_cell(int_or_null(owner.tid, NO_TID)), "tid");
    ROW_ADD(row, number_cell(int_or_null(owner.pid, NO_PID)), "pid");
    ROW_ADD(row, state, "state", "State", IN_PRINT);
    ROW_ADD(row, count_cell(table->shows_parked), "is_parked");
    ROW_ADD(row, text_cell(basis_name(basis)), "basis");
    ROW_ADD(row, text_cell(unit_name(waited.unit)), "unit");
    ROW_ADD(row, waited, "waited");
    ROW_ADD(row, start, "start_ns");
    ROW_ADD(row, cell_if(is_exact, duration_cell(wait->mark.duration_ns)), "duration_ns");
    ROW_ADD(row, samples, "samples");
    ROW_ADD(row, text_cell(trace_string(trace, wait->call)), "call",
            is_on_screen ? "System call" : "In", .is_optional = true, .cut_width = 20);
    name = ROW_ADD_TEXT(row, "waker", trace->has_sampled_states ? "Blocked on" : "Woken by",
                        .is_optional = true, .cut_width = 16, .drop_order = 1);
    if (wait->waker)
        add_thread_name(name, selection, wait->waker, row->medium);
    const struct owner_info waker = owner_lookup(trace, wait->waker);
    if (row->medium != FOR_SCRIPTS && waker.process.text[0] &&
        waker.pid != owner_lookup(trace, wait->thread).pid)
        buffer_printf(name, " of %s", waker.process.text);
    ROW_ADD(row, number_cell(int_or_null(waker.tid, NO_TID)), "waker_tid");
    add_rival(ROW_ADD_TEXT(row, NULL, "CPU went to", .is_optional = true, .cut_width = 16,
                           .drop_order = 1),
              selection, wait->rival, row->medium);
    frames_describe_stack(table->frames, wait->stack, stack_bytes[row->medium],
                          ROW_ADD_TEXT(row, "stack", "Stack", .is_optional = true, .is_stack = true,
                                       .style = wait->call ? STYLE_DIM : STYLE_PLAIN,
                                       .cut_width = 24, .drop_order = 3));
    add_rival_fields(row, wait->rival);
}

struct rows wait_rows(struct wait_table *table)
{
    const struct wait_list *list =
        table->shows_parked ? &table->waits.parked : &table->waits.held_up;
    return ROWS(describe, table, list);
}

/* ---- The pane ---- */

static void explain(struct waits_pane *waits)
{
    struct pane *pane = &waits->pane;
    const struct wait_table *table = &waits->table;
    struct trace *trace = waits->selection.trace;
    buffer_add_string(&pane->scope, table->is_of_one_thread ? "of " : "of all threads");
    if (table->is_of_one_thread)
        add_thread_name(&pane->scope, &waits->selection, waits->thread, ON_SCREEN);
    if (pane->rows.count == MAX_WAITS)
        buffer_add_string(&pane->caveat, "the longest");
    if (table->shows_parked) {
        buffer_add_string(&pane->scope, ", parked with no work");
        buffer_add_string(&pane->note,
                          "Nothing was parked in this range; i shows the other waits.");
    } else if (table->waits.parked.count) {
        buffer_add_string(&pane->note, "Its only waits were with no work to do; i shows them.");
        buffer_add_string(&pane->remark, pane->rows.count ? "i shows idle parking" : "");
    } else if (trace_has_lanes_of_kind(trace, LANE_STATES)) {
        buffer_add_string(&pane->note, "No wait was recorded in this range.");
    } else if (!trace->has_clock) {
        buffer_add_string(&pane->note, "This profile has no clock, so it has no waits to list.");
    } else {
        buffer_add_string(&pane->note, "No sample caught a wait, and there are no thread states; ");
        advice_add(&pane->note, trace, LACK_STATES);
        buffer_add_char(&pane->note, '.');
    }
}

static void clear(struct pane *pane)
{
    struct waits_pane *waits = (struct waits_pane *)pane;
    selection_clear(&waits->selection);
    waits_clear(&waits->table.waits);
}

static bool query(struct pane *pane, const struct progress *progress)
{
    struct waits_pane *waits = (struct waits_pane *)pane;
    struct wait_table *table = &waits->table;
    clear(pane);
    selection_init(&waits->selection, app_trace(pane->app), pane->range);
    if (table->is_of_one_thread)
        selection_keep_thread(&waits->selection, waits->thread);
    table->selection = &waits->selection;
    table->frames = &pane->app->document->frames;
    table->range = pane->range;
    if (!waits_find(&table->waits, table->selection, table->frames, MAX_WAITS, progress))
        return false;
    pane->rows = wait_rows(table);
    explain(waits);
    return true;
}

/* A wait that is made of samples has no one place, so they get a lane. */
static void show_samples(struct app *app, const struct thread_wait *wait)
{
    const struct progress progress = app_progress(app);
    struct pace pace = {&progress, "Finding its samples"};
    struct selection selection;
    struct extra_lane lane;
    selection_init(&selection, app_trace(app), app_range(app));
    extra_lane_begin(&lane, app_trace(app));
    struct scan scan = {selection_tracks(&selection, wait->thread, LANE_SAMPLES), &selection.time,
                        &pace};
    for (const struct mark *sample; (sample = scan_next(&scan));)
        if (sample->label == wait->stack && sample->state == wait->state)
            extra_lane_add(&lane, sample);

    struct buffer title = {0};
    buffer_printf(&title, "%s%s", state_name(wait->state), wait->stack ? " in " : "");
    frames_describe_stack(&app->document->frames, wait->stack, 0, &title);
    timeline_show_lane(app, &lane, !pace.is_cancelled, LANE_MATCHES, title.data, "");
    buffer_clear(&title);
    scan_clear(&scan);
    selection_clear(&selection);
}

static void enter(struct pane *pane, const void *item)
{
    const struct thread_wait *wait = item;
    if (wait->basis == BASIS_EXACT)
        timeline_show_event(pane->app, &wait->mark);
    else
        show_samples(pane->app, wait);
}

static void write_details(struct pane *pane, const void *item, struct sheet *sheet)
{
    struct trace *trace = app_trace(pane->app);
    const struct thread_wait *wait = item;
    struct buffer *text = sheet_add_detail(sheet, "wait");
    buffer_printf(text, "%s %s", state_name(wait->state),
                  amount_with_basis(trace, wait->amount, wait->basis, ON_SCREEN).text);
    if (wait->call)
        buffer_printf(text, " in %s", trace_string(trace, wait->call));
    if (wait->basis == BASIS_ESTIMATED)
        buffer_printf(text, ", from %s with this stack",
                      format_counted(wait->sample_count, "sample").text);
    else if (wait->amount < wait->mark.duration_ns)
        buffer_printf(text, ", which is the range's part of %s",
                      format_duration(wait->mark.duration_ns).text);
    write_thread_detail(sheet, "thread", trace, wait->thread);
    write_thread_detail(sheet, waker_words(trace), trace, wait->waker);
    if (wait->rival.tid || wait->rival.priority.scale)
        add_rival(sheet_add_detail(sheet, "CPU went to"), &((struct waits_pane *)pane)->selection,
                  wait->rival, ON_SCREEN);
    write_stack_detail(sheet, pane, wait->stack);
}

static uint64_t identify(const void *item)
{
    const struct thread_wait *wait = item;
    const uint32_t id = wait->mark.event ? wait->mark.event : wait->stack;
    return hash_combine(map_key(wait->thread, id), wait->state);
}

const struct pane_type waits_pane_type = {
    "wait", sizeof(struct waits_pane), query, clear, enter, write_details, identify};

void waits_pane_show(struct waits_pane *waits, owner_id thread, bool is_of_all, bool shows_parked)
{
    struct wait_table *table = &waits->table;
    if (is_of_all != table->is_of_one_thread && shows_parked == table->shows_parked &&
        (is_of_all || thread == waits->thread))
        return;
    pane_reload(&waits->pane);
    pane_select(&waits->pane, 0);
    waits->thread = thread;
    table->is_of_one_thread = !is_of_all;
    table->shows_parked = shows_parked;
}
