#include "tui/views/threads/waits.h"

#include "core/query/advice.h"
#include "core/query/event.h"
#include "tui/views/timeline/timeline.h"
#include "tui/widgets/wording.h"

#define MAX_WAITS 500
#define STACK_CELL_BYTES 600

enum {
    COLUMN_LENGTH
};

static const struct list_column columns[] = {
    [COLUMN_LENGTH] = {"Waited", .is_number = true},
    {"State"},
    {"Time", .is_number = true, .drop_order = 2, .is_optional = true},
    {"Samples", .is_number = true, .drop_order = 4, .is_optional = true},
    {"Thread", .cut_width = 14, .is_optional = true},
    {"Process", .cut_width = 12, .drop_order = 5, .is_optional = true},
    {"System call", .cut_width = 20, .is_optional = true},
    {"Woken by", .cut_width = 16, .drop_order = 1, .is_optional = true},
    {"Stack", .cut_width = 24, .drop_order = 3, .is_optional = true},
};

static const struct wait_list *shown_waits(const struct waits_pane *pane)
{
    return pane->shows_parked ? &pane->waits.parked : &pane->waits.held_up;
}

const struct thread_wait *waits_pane_selected(const struct waits_pane *pane)
{
    return &shown_waits(pane)->items[table_selected(&pane->table)];
}

static void add_thread(struct table_pane *table, const struct selection *selection, owner_id thread)
{
    char *name = thread ? selection_thread_name(selection, thread) : NULL;
    table_add_text(table, text_of(name), STYLE_PLAIN);
    free(name);
}

static void add_row(struct waits_pane *pane, const struct selection *selection,
                    const struct thread_wait *wait)
{
    struct table_pane *table = &pane->table;
    struct app *app = table->pane.app;
    table_begin_row(table,
                    map_key(wait->thread, wait->mark.event ? wait->mark.event : wait->stack));
    table_add_number(table, (double)wait->amount,
                     amount_with_basis(app_trace(app), wait->amount, wait->basis), STYLE_PLAIN);
    table_add_text(table, text_of(state_name(wait->state)), style_for_state(wait->state));
    if (wait->basis == BASIS_EXACT)
        table_add_number(table, (double)wait->mark.start_ns,
                         time_in_range(wait->mark.start_ns, table->range), STYLE_DIM);
    else
        table_add_blank(table);
    table_add_amount(table, wait->sample_count, UNIT_COUNT, STYLE_DIM);
    add_thread(table, selection, pane->is_of_all ? wait->thread : 0);
    const struct owner_info owner =
        owner_lookup(app_trace(app), pane->is_of_all ? wait->thread : 0);
    table_add_text(table, text_of(owner.process.text), STYLE_DIM);
    table_add_text(table, text_of(trace_string(app_trace(app), wait->call)), STYLE_PLAIN);
    add_thread(table, selection, wait->waker);
    struct buffer stack = {0};
    frames_describe_stack(&app->document->frames, wait->stack, STACK_CELL_BYTES, &stack);
    table_add_text(table, buffer_text(&stack), wait->call ? STYLE_DIM : STYLE_PLAIN);
    buffer_clear(&stack);
}

static void advise(struct buffer *note, struct trace *trace)
{
    buffer_add_string(note, "No sample caught a wait, and there are no thread states; ");
    advice_add(note, trace, LACK_STATES);
    buffer_add_char(note, '.');
}

static void explain(struct waits_pane *waits, const struct selection *selection)
{
    struct pane *pane = &waits->table.pane;
    char *name =
        waits->is_of_all ? xstrdup("all threads") : selection_thread_name(selection, waits->thread);
    buffer_printf(&pane->scope, "of %s%s", name,
                  waits->shows_parked ? ", parked with no work" : "");
    free(name);
    if (shown_waits(waits)->count == MAX_WAITS)
        buffer_add_string(&pane->caveat, "the longest");
    if (waits->shows_parked)
        buffer_add_string(&pane->note,
                          "Nothing was parked in this range; i shows the other waits.");
    else if (waits->waits.parked.count)
        buffer_add_string(&pane->note, "Its only waits were with no work to do; i shows them.");
    else if (trace_has_lanes_of_kind(selection->trace, LANE_STATES))
        buffer_add_string(&pane->note, "No wait was recorded in this range.");
    else if (!selection->trace->has_clock)
        buffer_add_string(&pane->note, "This profile has no clock, so it has no waits to list.");
    else
        advise(&pane->note, selection->trace);
    if (!waits->shows_parked && waits->waits.parked.count && waits->waits.held_up.count)
        buffer_add_string(&pane->remark, "i shows idle parking");
}

static bool fill(struct table_pane *table, const struct progress *progress)
{
    struct waits_pane *pane = (struct waits_pane *)table;
    struct app *app = table->pane.app;
    struct selection selection;
    selection_init(&selection, app_trace(app), table->range);
    if (!pane->is_of_all)
        selection_keep_thread(&selection, pane->thread);
    waits_clear(&pane->waits);
    const bool is_done =
        waits_find(&pane->waits, &selection, &app->document->frames, MAX_WAITS, progress);
    for (size_t i = 0; is_done && i < shown_waits(pane)->count; i++)
        add_row(pane, &selection, &shown_waits(pane)->items[i]);
    explain(pane, &selection);
    selection_clear(&selection);
    return is_done;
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
    if (pace.is_cancelled)
        extra_lane_discard(&lane);
    else
        timeline_show_lane(app, &lane, &(struct lane){.kind = LANE_MATCHES, .title = title.data});
    buffer_clear(&title);
    scan_clear(&scan);
    selection_clear(&selection);
}

static void enter(struct pane *pane)
{
    const struct thread_wait *wait = waits_pane_selected((struct waits_pane *)pane);
    if (wait->basis == BASIS_EXACT)
        timeline_show_event(pane->app, &wait->mark);
    else
        show_samples(pane->app, wait);
}

static void write_details(struct pane *pane, struct sheet *sheet)
{
    struct trace *trace = app_trace(pane->app);
    const struct thread_wait *wait = waits_pane_selected((struct waits_pane *)pane);
    struct buffer *text = sheet_add(sheet, "wait", STYLE_DIM, STYLE_PLAIN);
    buffer_printf(text, "%s %s", state_name(wait->state),
                  amount_with_basis(trace, wait->amount, wait->basis).text);
    if (wait->call)
        buffer_printf(text, " in %s", trace_string(trace, wait->call));
    if (wait->basis == BASIS_ESTIMATED)
        buffer_printf(text, ", from %s with this stack",
                      format_counted(wait->sample_count, "sample").text);
    else if (wait->amount < wait->mark.duration_ns)
        buffer_printf(text, ", which is the range's part of %s",
                      format_duration(wait->mark.duration_ns).text);
    write_thread_detail(sheet, "thread", trace, wait->thread);
    write_thread_detail(sheet, "woken by", trace, wait->waker);
    write_stack_detail(sheet, pane, wait->stack);
}

void waits_pane_init(struct waits_pane *pane, struct app *app)
{
    static const struct pane_type type = {"wait", table_prepare, table_find, enter, write_details};
    *pane = (struct waits_pane){0};
    table_init(&pane->table, &type, app, fill);
    table_set_columns(&pane->table, columns, COUNT_OF(columns), COLUMN_LENGTH);
}

void waits_pane_show(struct waits_pane *pane, owner_id thread, bool is_of_all, bool shows_parked)
{
    if (is_of_all == pane->is_of_all && shows_parked == pane->shows_parked &&
        (is_of_all || thread == pane->thread))
        return;
    table_select(&pane->table, 0);
    pane->table.is_filled = false;
    pane->thread = thread;
    pane->is_of_all = is_of_all;
    pane->shows_parked = shows_parked;
}

void waits_pane_clear(struct waits_pane *pane)
{
    waits_clear(&pane->waits);
    table_clear(&pane->table);
}
