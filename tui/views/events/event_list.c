#include "tui/views/events/event_list.h"

#include "core/query/calls/describe.h"
#include "tui/views/timeline/timeline.h"
#include "tui/widgets/wording.h"

#include <inttypes.h>

#define OWN_FIELD_WIDTH 24
#define OWN_FIELD_DROP_ORDER 7

/* The position of a column is its enum event_field. */
static const struct list_column columns[FIELD_OWN] = {
    [FIELD_TIME] = {"Time", .is_number = true},
    [FIELD_DURATION] = {"Duration", .is_number = true},
    [FIELD_WEIGHT] = {"Weight", .is_number = true, .drop_order = 3},
    [FIELD_VALUE] = {"Value", .is_number = true},
    [FIELD_NAME] = {"Name", .cut_width = 22},
    [FIELD_MESSAGE] = {"Message", .cut_width = 44},
    [FIELD_SUBSYSTEM] = {"Subsystem", .cut_width = 24, .drop_order = 5},
    [FIELD_CATEGORY] = {"Category", .cut_width = 16, .drop_order = 4},
    [FIELD_THREAD] = {"Thread", .cut_width = 20, .drop_order = 2},
    [FIELD_CPU] = {"CPU", .is_number = true, .drop_order = 6},
    [FIELD_WAKER] = {"Woken by", .cut_width = 20, .drop_order = 1},
    [FIELD_STACK] = {"Stack", .cut_width = 30, .drop_order = 8},
};

static const struct listed_event *event_at(const struct event_pane *events, size_t row)
{
    return &events->listing.events.items[events->listing.order.items[row]];
}

struct mark event_pane_selected(const struct event_pane *events)
{
    return listing_mark(&events->listing, event_at(events, events->pane.list.selected));
}

/* ---- Cells ---- */

static void add_duration(struct buffer *out, const struct listed_event *listed,
                         const struct event *event)
{
    if (event->is_open && !listed->duration_ns)
        buffer_add_string(out, "no end");
    else if (event->duration_ns != NO_DURATION)
        buffer_printf(out, "%s%s", event->is_open ? "> " : "",
                      format_duration(listed->duration_ns).text);
}

static enum style style_of_name(enum lane_kind kind, string_id name, struct text text)
{
    if (kind == LANE_LOGS)
        return text_is(text, "Fault")   ? STYLE_ERROR
               : text_is(text, "Error") ? STYLE_WARNING
                                        : STYLE_DIM;
    if (kind == LANE_SAMPLES || kind == LANE_STATES || kind == LANE_CPU)
        return style_for_state(state_named(name));
    return STYLE_PLAIN;
}

static enum style describe_fact(struct event_pane *events, const struct listed_event *event,
                                enum event_field field, struct buffer *out)
{
    struct trace *trace = app_trace(events->pane.app);
    const enum lane_kind kind = trace_lane(trace, event->lane)->kind;
    if (events->listing.has_one_lane && kind == LANE_SIGNPOSTS &&
        (field == FIELD_SUBSYSTEM || field == FIELD_CATEGORY))
        return STYLE_PLAIN;
    const struct event_facts facts = listing_facts(&events->listing, event);
    const struct value value = listing_value(&events->listing, &facts, field, &events->scratch);
    if (field >= FIELD_OWN)
        event_add_field(out, trace, trace_lane(trace, event->lane)->name,
                        text_of(events->listing.own_fields.items[field - FIELD_OWN]), value);
    else
        notation_add(out, value, NOTATION_NUMBER);
    if (field == FIELD_NAME)
        return style_of_name(kind, facts.name, buffer_text(out));
    const bool is_aside = field == FIELD_SUBSYSTEM || field == FIELD_CATEGORY ||
                          (field == FIELD_STACK && kind != LANE_SAMPLES);
    return is_aside ? STYLE_DIM : STYLE_PLAIN;
}

static enum style describe(void *context, size_t row, size_t column, struct buffer *out)
{
    struct event_pane *events = context;
    const struct trace *trace = app_trace(events->pane.app);
    const struct listed_event *event = event_at(events, row);
    const struct lane *lane = trace_lane(trace, event->lane);
    if (column >= FIELD_NAME)
        return describe_fact(events, event, (enum event_field)column, out);
    if (column == FIELD_TIME) {
        if (trace->has_clock)
            buffer_add_string(out, time_in_range(event->start_ns, events->listing.range).text);
        return STYLE_DIM;
    }
    if (column == FIELD_VALUE && lane->kind == LANE_COUNTER) {
        buffer_add_string(out, format_quantity(event->level, lane->unit).text);
    } else if (column == FIELD_WEIGHT && lane->kind == LANE_SAMPLES) {
        buffer_add_string(out, format_quantity((double)event->weight, trace->weight_unit).text);
    } else if (column == FIELD_DURATION) {
        const struct event whole = listing_event(&events->listing, event);
        add_duration(out, event, &whole);
    }
    return STYLE_PLAIN;
}

/* ---- Columns ---- */

static bool field_is_number(struct event_pane *events, enum event_field field)
{
    struct listing *listing = &events->listing;
    const struct event_facts facts = listing_facts(listing, &listing->events.items[0]);
    const enum value_type type = listing_value(listing, &facts, field, &events->scratch).type;
    return type == VALUE_INTEGER || type == VALUE_REAL;
}

static struct list_column column_for(struct event_pane *events, enum event_field field)
{
    const enum lane_kind kind = events->source.kind;
    if (field >= FIELD_OWN) {
        const bool is_number = field_is_number(events, field);
        return (struct list_column){events->listing.own_fields.items[field - FIELD_OWN], is_number,
                                    is_number ? 0 : OWN_FIELD_WIDTH, OWN_FIELD_DROP_ORDER};
    }
    struct list_column column = columns[field];
    if (field == FIELD_NAME && kind == LANE_LOGS)
        column.title = "Level";
    else if (field == FIELD_NAME && kind <= LANE_CPU)
        column.title = "State";
    else if (field == FIELD_MESSAGE && kind <= LANE_INTERVALS)
        column.title = "Detail";
    else if (field == FIELD_STACK && (kind == LANE_SAMPLES || kind == LANE_MATCHES))
        column.drop_order = 0; /* there it is the point of the row */
    return column;
}

static void set_columns(struct event_pane *events)
{
    struct list *list = &events->pane.list;
    list_set_columns(list, NULL, 0);
    list->sort_column = FIELD_TIME;
    for (size_t field = 0; field < FIELD_OWN + events->listing.own_fields.count; field++) {
        struct list_column column = column_for(events, (enum event_field)field);
        column.is_optional = true;
        list_add_column(list, column);
        if (!list->sort_column && strcmp(column.title, events->sort_title.text) == 0)
            list->sort_column = field;
    }
    events->has_columns = true;
}

/* ---- Keeping up ---- */

static void note_selection(struct event_pane *events)
{
    if (events->pane.list.count)
        events->wanted = *event_at(events, events->pane.list.selected);
}

static void restore_selection(struct event_pane *events)
{
    struct list *list = &events->pane.list;
    list_select(list, 0);
    for (size_t row = 0; events->pane.keeps_selection && row < list->count; row++) {
        const struct listed_event *event = event_at(events, row);
        if (event->start_ns == events->wanted.start_ns && event->event == events->wanted.event &&
            event->lane == events->wanted.lane) {
            list_select(list, row);
            return;
        }
    }
}

static void start_listing(struct event_pane *events)
{
    struct pane *pane = &events->pane;
    note_selection(events);
    if (events->has_columns)
        events->sort_title =
            label_printf("%s", pane->list.columns.items[pane->list.sort_column].title);
    list_set_count(&pane->list, 0);
    listing_clear(&events->listing);
    listing_init(&events->listing, &pane->app->document->frames, events->source,
                 app_range(pane->app));
    events->edition = pane->app->document->live.edition;
    events->revision = app_trace(pane->app)->revision;
    events->has_columns = pane->is_arranged = false;
    pane->keeps_selection = true;
}

static void sort_by_title(struct event_pane *events, enum event_field field, bool is_descending)
{
    events->sort_title = label_printf("%s", columns[field].title);
    events->pane.list.is_descending = is_descending;
    events->has_columns = events->pane.is_arranged = events->pane.keeps_selection = false;
}

void event_pane_sort_by_length(struct event_pane *events)
{
    sort_by_title(events, FIELD_DURATION, true);
}

void event_pane_show(struct event_pane *events, struct event_source source)
{
    const bool is_alike = event_sources_are_alike(source, events->source);
    if (is_alike && source.lane == events->source.lane)
        return;
    events->source = source;
    start_listing(events);
    if (!is_alike) {
        buffer_truncate(&events->pane.filter, 0);
        sort_by_title(events, FIELD_TIME, false);
    }
}

void event_pane_select(struct event_pane *events, const struct mark *mark)
{
    start_listing(events);
    events->wanted = (struct listed_event){mark->start_ns, .lane = mark->lane, mark->event};
}

static bool arrange(struct event_pane *events, const struct progress *progress)
{
    struct pane *pane = &events->pane;
    const struct row_filter filter = row_filter_read(buffer_text(&pane->filter), true);
    note_selection(events);
    if (!listing_arrange(&events->listing, &filter, (enum event_field)pane->list.sort_column,
                         pane->list.is_descending, progress))
        return false;
    list_set_count(&pane->list, events->listing.order.count);
    restore_selection(events);
    return true;
}

static bool prepare(struct pane *pane, const struct progress *progress)
{
    struct event_pane *events = (struct event_pane *)pane;
    struct listing *listing = &events->listing;
    const struct app *app = pane->app;
    /* A stream rewrites the ends of tracks, so an interrupted reading cannot go on in a later one.
     */
    if (!ranges_are_equal(app_range(app), listing->range) ||
        events->edition != app->document->live.edition ||
        (!listing->is_loaded && events->revision != app_trace(app)->revision))
        start_listing(events);
    if (!listing_load(listing, progress))
        return false;
    pane->unfiltered_count = listing->events.count;
    buffer_truncate(&pane->caveat, 0);
    if (listing->is_cut_short)
        buffer_add_string(&pane->caveat, "only the first; narrow the range");
    if (!events->has_columns)
        set_columns(events);
    if (!pane->is_arranged)
        pane->is_arranged = arrange(events, progress);
    return pane->is_arranged;
}

/* ---- The selected event ---- */

static bool find(struct pane *pane, struct text pattern, int direction,
                 const struct progress *progress)
{
    const struct row_filter wanted = row_filter_read(pattern, true);
    return listing_find(&((struct event_pane *)pane)->listing, &wanted, &pane->list.selected,
                        direction, progress);
}

static void enter(struct pane *pane)
{
    const struct mark mark = event_pane_selected((struct event_pane *)pane);
    if (trace_lane(app_trace(pane->app), mark.lane)->kind == LANE_COUNTER)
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
        line = sheet_add(writer->sheet, label_printf("%.*s", TEXT_ARGS(name)).text, STYLE_DIM,
                         STYLE_PLAIN);
    event_add_field(line, writer->trace, writer->kind, name, value);
}

static void write_headline(struct sheet *sheet, struct trace *trace,
                           const struct listed_event *listed, const struct event *event)
{
    const struct lane *lane = trace_lane(trace, listed->lane);
    struct buffer *text = sheet_add(sheet, "event", STYLE_DIM, STYLE_PLAIN);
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
        buffer_printf(text, "  on CPU %" PRId32, event->cpu);
    if (event->subsystem || event->category)
        buffer_printf(text, "  %s / %s", trace_string(trace, event->subsystem),
                      trace_string(trace, event->category));
}

static void write_details(struct pane *pane, struct sheet *sheet)
{
    const struct event_pane *events = (struct event_pane *)pane;
    struct trace *trace = app_trace(pane->app);
    const struct listed_event *listed = event_at(events, pane->list.selected);
    const struct event event = listing_event(&events->listing, listed);
    const char *message = trace_string(trace, event.message);
    write_headline(sheet, trace, listed, &event);
    write_detail(sheet, events->source.kind <= LANE_INTERVALS ? "detail" : "message",
                 text_of(message));
    if (strcmp(trace_string(trace, event.end_message), message) != 0)
        write_detail(sheet, "at its end", text_of(trace_string(trace, event.end_message)));
    if (!events->listing.has_one_thread)
        write_thread_detail(sheet, "from", trace, event.owner);
    write_thread_detail(sheet, "woken by", trace, event.waker);
    struct field_writer writer = {trace, event.kind, sheet};
    if (event.fields && !pane->is_in_details)
        writer.line = sheet_add(sheet, "fields", STYLE_DIM, STYLE_PLAIN);
    event_visit_fields(trace, event.fields, write_field, &writer);
    write_stack_detail(sheet, pane, event.stack);
}

void event_pane_init(struct event_pane *events, struct app *app)
{
    static const struct pane_type type = {"event", prepare, find, enter, write_details};
    *events = (struct event_pane){0};
    pane_init(&events->pane, &type, app);
    events->pane.list.describe = describe;
    events->pane.list.is_sorted = true;
    buffer_add_string(&events->pane.note, "There are none in this range. " WIDEN_THE_RANGE);
}

void event_pane_clear(struct event_pane *events)
{
    listing_clear(&events->listing);
    buffer_clear(&events->scratch);
    pane_clear(&events->pane);
}
