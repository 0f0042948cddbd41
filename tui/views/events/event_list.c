#include "tui/views/events/event_list.h"
#include "core/query/metrics.h"

#include "core/query/calls/describe.h"
#include "tui/views/timeline/timeline.h"
#include "tui/widgets/wording.h"

#include <inttypes.h>

#define OWN_FIELD_WIDTH 24
#define OWN_FIELD_DROP_ORDER 7

/* The position of a column is its enum event_field. */
static const struct column columns[FIELD_OWN] = {
    [FIELD_TIME] = {.title = "Time", .style = STYLE_DIM},
    [FIELD_DURATION] = {.title = "Duration"},
    [FIELD_WEIGHT] = {.title = "Weight", .drop_order = 3},
    [FIELD_VALUE] = {.title = "Value"},
    [FIELD_NAME] = {.title = "Name", .cut_width = 22},
    [FIELD_MESSAGE] = {.title = "Message", .cut_width = 44},
    [FIELD_SUBSYSTEM] = {.title = "Subsystem",
                         .style = STYLE_DIM,
                         .cut_width = 24,
                         .drop_order = 5},
    [FIELD_CATEGORY] = {.title = "Category", .style = STYLE_DIM, .cut_width = 16, .drop_order = 4},
    [FIELD_THREAD] = {.title = "Thread", .cut_width = 20, .drop_order = 2},
    [FIELD_CPU] = {.title = "CPU", .drop_order = 6},
    [FIELD_WAKER] = {.title = "Woken by", .cut_width = 20, .drop_order = 1},
    [FIELD_STACK] = {.title = "Stack", .cut_width = 30, .drop_order = 8},
};

static bool is_numeric(const struct event_pane *events, size_t field)
{
    return field >= FIELD_OWN ? events->numeric_fields >> (field - FIELD_OWN) & 1
                              : field < FIELD_NAME || field == FIELD_CPU;
}

static struct column column_for(const struct event_pane *events, size_t field)
{
    const enum lane_kind kind = events->source.kind;
    struct column column =
        field < FIELD_OWN
            ? columns[field]
            : (struct column){.title = events->listing.own_fields.items[field - FIELD_OWN],
                              .cut_width = is_numeric(events, field) ? 0 : OWN_FIELD_WIDTH,
                              .drop_order = OWN_FIELD_DROP_ORDER};
    column.is_optional = true;
    if (field == FIELD_NAME && kind == LANE_LOGS)
        column.title = "Level";
    else if (field == FIELD_NAME && kind <= LANE_CPU)
        column.title = "State";
    else if (field == FIELD_MESSAGE && kind <= LANE_INTERVALS)
        column.title = "Detail";
    else if (field == FIELD_STACK && (is_kind_of_samples(kind) || kind == LANE_MATCHES))
        column.drop_order = 0; /* there it is the point of the row */
    return column;
}

static struct row_cell length_cell(const struct listed_event *listed, const struct event *event)
{
    struct row_cell cell =
        cell_if(event->duration_ns != NO_DURATION, duration_cell(listed->duration_ns));
    if (event->is_open && !listed->duration_ns)
        cell.label = label_printf("no end");
    else if (event->is_open && event->duration_ns != NO_DURATION)
        cell.label = label_printf("> %s", format_duration(listed->duration_ns).text);
    return cell;
}

static enum style style_of_name(enum lane_kind kind, string_id name, struct text text)
{
    if (kind == LANE_LOGS)
        return text_is(text, "Fault")   ? STYLE_ERROR
               : text_is(text, "Error") ? STYLE_WARNING
                                        : STYLE_DIM;
    if (is_kind_of_samples(kind) || kind == LANE_STATES || kind == LANE_CPU)
        return style_for_state(state_named(name));
    return STYLE_PLAIN;
}

static void add_fact(struct row *row, struct event_pane *events, const struct lane *lane,
                     const struct event_facts *facts, enum event_field field)
{
    struct column column = column_for(events, field);
    struct value value = listing_value(&events->listing, facts, field, &events->scratch);
    if (events->listing.has_one_lane && lane->kind == LANE_SIGNPOSTS &&
        (field == FIELD_SUBSYSTEM || field == FIELD_CATEGORY))
        value = NULL_VALUE;
    if (field == FIELD_NAME)
        column.style = style_of_name(lane->kind, facts->name, value.text);
    else if (field == FIELD_STACK && !is_kind_of_samples(lane->kind))
        column.style = STYLE_DIM;
    struct buffer *text = row_add(
        row, is_numeric(events, field) ? number_cell(NULL_VALUE) : text_cell(NULL), &column);
    if (field >= FIELD_OWN)
        event_add_field(text, app_trace(events->pane.app), lane->name, text_of(column.title),
                        value);
    else
        notation_add(text, value, NOTATION_NUMBER);
}

static void describe(struct row *row, void *context, const void *item)
{
    struct event_pane *events = context;
    const struct listed_event *listed = item;
    const struct trace *trace = app_trace(events->pane.app);
    const struct lane *lane = trace_lane(trace, listed->lane);
    const struct event event = listing_event(&events->listing, listed);
    struct row_cell cells[FIELD_NAME] = {
        [FIELD_TIME] =
            cell_if(trace->has_clock, time_in_range(listed->start_ns, events->listing.range)),
        [FIELD_DURATION] = length_cell(listed, &event),
        [FIELD_WEIGHT] =
            cell_if(is_kind_of_samples(lane->kind),
                    quantity_cell(listed->weight, trace_metric(trace, lane->metric)->unit)),
        [FIELD_VALUE] = cell_if(lane->kind == LANE_COUNTER, number_cell(real_value(listed->level))),
    };
    cells[FIELD_WEIGHT].counted = metric_event(trace, lane->metric);
    if (lane->kind == LANE_COUNTER)
        cells[FIELD_VALUE].label = format_quantity(listed->level, lane->unit);
    for (size_t field = 0; field < FIELD_NAME; field++) {
        const struct column column = column_for(events, field);
        row_add(row, cells[field], &column);
    }
    const struct event_facts facts = listing_facts(&events->listing, listed);
    for (size_t field = FIELD_NAME; field < FIELD_OWN + events->listing.own_fields.count; field++)
        add_fact(row, events, lane, &facts, (enum event_field)field);
}

/* ---- The pane ---- */

/* The events' own fields differ from listing to listing, and so may the sorted column's place. */
static void find_columns(struct event_pane *events)
{
    struct listing *listing = &events->listing;
    struct list *list = &events->pane.list;
    events->numeric_fields = 0;
    for (size_t i = 0; i < listing->own_fields.count; i++) {
        const struct event_facts facts = listing_facts(listing, &listing->events.items[0]);
        const struct value value =
            listing_value(listing, &facts, (enum event_field)(FIELD_OWN + i), &events->scratch);
        events->numeric_fields |=
            (uint32_t)(value.type == VALUE_INTEGER || value.type == VALUE_REAL) << i;
    }
    list->is_sorted = true;
    list->first_column = list->sort_column = FIELD_TIME;
    for (size_t field = 0; field < FIELD_OWN + listing->own_fields.count; field++)
        if (!list->sort_column &&
            strcmp(column_for(events, field).title, events->sort_title.text) == 0)
            list->sort_column = field;
}

static bool query(struct pane *pane, const struct progress *progress)
{
    struct event_pane *events = (struct event_pane *)pane;
    struct listing *listing = &events->listing;
    struct document *document = pane->app->document;
    /* An interrupted reading goes on, unless a stream has since rewritten the ends of tracks. */
    if (listing->is_loaded || !ranges_are_equal(pane->range, listing->range) ||
        listing->source.lane != events->source.lane ||
        !event_sources_are_alike(listing->source, events->source) ||
        events->revision != document->trace->revision) {
        listing_clear(listing);
        listing_init(listing, &document->frames, events->source, pane->range);
        events->revision = document->trace->revision;
    }
    if (!listing_load(listing, progress))
        return false;
    find_columns(events);
    pane->rows = ROWS(describe, events, &listing->events);
    if (listing->is_cut_short)
        buffer_add_string(&pane->caveat, "only the first; narrow the range");
    buffer_add_string(&pane->note, "There are none in this range. " WIDEN_THE_RANGE);
    return true;
}

static bool arrange(struct pane *pane, struct rows *shown, const struct progress *progress)
{
    struct event_pane *events = (struct event_pane *)pane;
    const struct row_filter filter = row_filter_read(buffer_text(&pane->filter), true);
    const enum event_field field = (enum event_field)pane->list.sort_column;
    events->sort_title = label_printf("%s", column_for(events, field).title);
    if (!listing_arrange(&events->listing, &filter, field, pane->list.is_descending, progress))
        return false;
    shown->order = events->listing.order.items;
    shown->count = events->listing.order.count;
    return true;
}

static bool find(struct pane *pane, int direction, const struct progress *progress)
{
    const struct row_filter wanted = row_filter_read(buffer_text(&pane->search), true);
    return listing_find(&((struct event_pane *)pane)->listing, &wanted, &pane->list.selected,
                        direction, progress);
}

static uint64_t identify(const void *item)
{
    const struct listed_event *listed = item;
    return hash_combine(map_key(listed->lane, listed->event), (uint64_t)listed->start_ns);
}

static void sort_by(struct event_pane *events, enum event_field field, bool is_descending)
{
    events->sort_title = label_printf("%s", columns[field].title);
    events->pane.list.sort_column = field;
    events->pane.list.is_descending = is_descending;
    pane_rearrange(&events->pane, false);
}

void event_pane_sort_by_length(struct event_pane *events)
{
    events->pane.list.first_column = 0;
    sort_by(events, FIELD_DURATION, true);
}

void event_pane_show(struct event_pane *events, struct event_source source)
{
    const bool is_alike = event_sources_are_alike(source, events->source);
    if (is_alike && source.lane == events->source.lane)
        return;
    events->source = source;
    pane_reload(&events->pane);
    if (!is_alike) {
        buffer_truncate(&events->pane.filter, 0);
        sort_by(events, FIELD_TIME, false);
    }
}

void event_pane_select(struct event_pane *events, const struct mark *mark)
{
    pane_reload(&events->pane);
    pane_select(&events->pane,
                identify(&(struct listed_event){mark->start_ns, .lane = mark->lane, mark->event}));
}

static void enter(struct pane *pane, const void *item)
{
    const struct mark mark = listing_mark(&((struct event_pane *)pane)->listing, item);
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
    const struct event_pane *events = (struct event_pane *)pane;
    struct trace *trace = app_trace(pane->app);
    const struct listed_event *listed = item;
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
        writer.line = sheet_add_detail(sheet, "fields");
    event_visit_fields(trace, event.fields, write_field, &writer);
    write_stack_detail(sheet, pane, event.stack);
}

static void clear(struct pane *pane)
{
    listing_clear(&((struct event_pane *)pane)->listing);
    buffer_clear(&((struct event_pane *)pane)->scratch);
}

const struct pane_type event_pane_type = {
    "event",  sizeof(struct event_pane), query,       clear, enter, write_details,
    identify, .arrange = arrange,        .find = find};
