#include "tui/views/events/event_list.h"

#include "tui/views/timeline/timeline.h"
#include "tui/widgets/wording.h"

static struct listing *listing_of(const struct pane *pane)
{
    return &((const struct event_pane *)pane)->drill->listing;
}

/* The events' own fields differ from listing to listing, and so may the sorted column's place. */
static void find_sorted_column(struct event_pane *events)
{
    const struct listing *listing = &events->drill->listing;
    struct list *list = &events->pane.list;
    list->is_sorted = true;
    list->first_column = list->sort_column = FIELD_TIME;
    if (events->sort_field < FIELD_OWN)
        list->sort_column = events->sort_field;
    for (enum event_field field = FIELD_OWN; field < listing_field_limit(listing); field++)
        if (events->sort_field >= FIELD_OWN &&
            text_is(buffer_text(&events->sort_name), listing_own_field(listing, field)->name))
            list->sort_column = field;
}

static bool query(struct pane *pane, const struct progress *progress)
{
    struct event_pane *events = (struct event_pane *)pane;
    struct drill *drill = events->drill;
    if (!drill_prepare(drill, pane, progress))
        return false;
    find_sorted_column(events);
    events->table.listing = &drill->listing;
    events->table.hidden_fields = 0;
    ARRAY_EACH (const struct drill_step, step, &drill->steps) {
        if (step->field == FIELD_LANE && drill->listing.source.kind == LANE_SIGNPOSTS)
            events->table.hidden_fields |= 1U << FIELD_SUBSYSTEM | 1U << FIELD_CATEGORY;
        else if (step->field > FIELD_NAME && step->field < FIELD_OWN)
            events->table.hidden_fields |= 1U << step->field;
    }
    pane->rows = event_rows(&events->table);
    if (drill->listing.is_cut_short)
        buffer_add_string(&pane->caveat, "only the first; narrow the range");
    if (pane->app->place.baseline.trace)
        buffer_add_string(&pane->remark, "new only, b compares groups");
    buffer_add_string(&pane->note, "There are none in this range. " WIDEN_THE_RANGE);
    return true;
}

static bool arrange(struct pane *pane, struct rows *shown, const struct progress *progress)
{
    struct event_pane *events = (struct event_pane *)pane;
    const struct row_filter filter = row_filter_read(buffer_text(&pane->filter), true);
    const enum event_field field = (enum event_field)pane->list.sort_column;
    events->sort_field = field;
    buffer_set(&events->sort_name, text_of(event_column(listing_of(pane), field).title));
    if (!listing_arrange(listing_of(pane), &filter, field, pane->list.is_descending, progress))
        return false;
    shown->order = listing_of(pane)->order.items;
    shown->count = listing_of(pane)->order.count;
    return true;
}

static bool find(struct pane *pane, int direction, const struct progress *progress)
{
    const struct row_filter wanted = row_filter_read(buffer_text(&pane->search), true);
    return listing_find(listing_of(pane), &wanted, &pane->list.selected, direction, progress);
}

static uint64_t identify(const void *item)
{
    const struct listed_event *listed = item;
    return hash_combine(map_key(listed->lane, listed->event), (uint64_t)listed->start_ns);
}

void event_pane_start_over(struct event_pane *events, struct text filter, bool sorts_by_length)
{
    struct pane *pane = &events->pane;
    buffer_set(&pane->filter, filter);
    events->sort_field = sorts_by_length ? FIELD_DURATION : FIELD_TIME;
    pane->list.is_descending = sorts_by_length;
    pane_reload(pane);
    pane_select(pane, 0);
}

void event_pane_select(struct event_pane *events, const struct mark *mark)
{
    pane_reload(&events->pane);
    pane_select(&events->pane,
                identify(&(struct listed_event){mark->start_ns, .lane = mark->lane, mark->event}));
}

static void enter(struct pane *pane, const void *item)
{
    const struct mark mark = listing_mark(listing_of(pane), item);
    const struct lane *lane = trace_lane(app_trace(pane->app), mark.lane);
    if (lane->role == ROLE_HIDDEN)
        timeline_show_time(pane->app, mark.start_ns, 0);
    else if (lane->kind == LANE_COUNTER)
        timeline_show_time(pane->app, mark.start_ns, mark.lane);
    else
        timeline_show_event(pane->app, &mark);
}

struct field_writer {
    struct trace *trace;
    string_id kind;
    struct sheet *sheet;
    struct buffer *line; /* that they all share, or NULL if each gets its own */
};

static void write_field(void *context, struct text name, struct value value)
{
    const struct field_writer *writer = context;
    struct buffer *line = writer->line;
    if (line)
        buffer_printf(line, "%s%.*s=", line->length ? "  " : "", TEXT_ARGS(name));
    else
        line = sheet_add_detail(writer->sheet, label_printf("%.*s", TEXT_ARGS(name)).text);
    event_add_field(line, writer->trace, writer->kind, name, value);
}

static void write_headline(struct sheet *sheet, struct trace *trace,
                           const struct listed_event *listed, const struct event *event)
{
    const struct lane *lane = trace_lane(trace, listed->lane);
    struct buffer *text = sheet_add_detail(sheet, "event");
    buffer_add_string(text, event->name ? trace_string(trace, event->name) : lane->title);
    if (trace->has_clock)
        buffer_printf(text, "  %s", format_time(event->start_ns, 1).text);
    if (lane->kind == LANE_COUNTER) {
        buffer_printf(text, "  %s  (stored as ", format_quantity(listed->level, lane->unit).text);
        buffer_add_real(text, listed->level);
        buffer_add_char(text, ')');
    } else if (event->is_open) {
        buffer_add_string(text, event->is_ongoing ? ", still going" : ", never ended");
    } else if (event->duration_ns != NO_DURATION) {
        buffer_printf(text, " + %s", format_duration(event->duration_ns).text);
    }
    if (event->cpu != NO_CPU)
        buffer_printf(text, "  on %s", trace_cpu_title(trace, event->cpu).text);
    if (event->subsystem || event->category)
        buffer_printf(text, "  %s / %s", trace_string(trace, event->subsystem),
                      trace_string(trace, event->category));
}

static void write_details(struct pane *pane, const void *item, struct sheet *sheet)
{
    struct trace *trace = app_trace(pane->app);
    const struct listed_event *listed = item;
    const struct event event = listing_event(listing_of(pane), listed);
    const char *message = trace_string(trace, event.message);
    write_headline(sheet, trace, listed, &event);
    write_detail(sheet, listing_of(pane)->source.kind <= LANE_INTERVALS ? "detail" : "message",
                 text_of(message));
    if (strcmp(trace_string(trace, event.end_message), message) != 0)
        write_detail(sheet, "at its end", text_of(trace_string(trace, event.end_message)));
    if (!listing_of(pane)->has_one_thread)
        write_thread_detail(sheet, "from", trace, event.owner);
    write_thread_detail(sheet, waker_words(trace), trace, event.waker);
    struct field_writer writer = {trace, event.kind, sheet};
    if (event.fields && !pane->is_in_details)
        writer.line = sheet_add_detail(sheet, "fields");
    event_visit_fields(trace, event.fields, write_field, &writer);
    write_stack_detail(sheet, pane, event.stack);
}

static void clear(struct pane *pane)
{
    buffer_clear(&((struct event_pane *)pane)->table.scratch);
    buffer_clear(&((struct event_pane *)pane)->sort_name);
}

const struct pane_type event_pane_type = {
    "event",  sizeof(struct event_pane), query,       clear, enter, write_details,
    identify, .arrange = arrange,        .find = find};
