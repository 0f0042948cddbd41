#include "tui/views/events/event_rows.h"

#include "core/query/metrics.h"
#include "tui/widgets/wording.h"

#define OWN_FIELD_WIDTH 24
#define OWN_FIELD_DROP_ORDER 7

/* Scripts know them by the names that the public tables use. */
static const struct column columns[FIELD_OWN] = {
    [FIELD_TIME] = {"start_ns", "Time", .style = STYLE_DIM},
    [FIELD_DURATION] = {"duration_ns", "Duration"},
    [FIELD_WEIGHT] = {"weight", "Weight", .drop_order = 3},
    [FIELD_VALUE] = {NULL, "Value"},
    [FIELD_KIND] = {NULL, "Kind", .cut_width = 30},
    [FIELD_LANE] = {"lane", "Lane", .cut_width = 22},
    [FIELD_NAME] = {"name", "Name", .cut_width = 22},
    [FIELD_MESSAGE] = {NULL, "Message", .cut_width = 44},
    [FIELD_FIRST_MESSAGE] = {"message", "Message"},
    [FIELD_END_MESSAGE] = {"end_message", "End message"},
    [FIELD_SUBSYSTEM] = {"subsystem", "Subsystem", .style = STYLE_DIM, .cut_width = 24,
                         .drop_order = 5},
    [FIELD_CATEGORY] = {"category", "Category", .style = STYLE_DIM, .cut_width = 16,
                        .drop_order = 4},
    [FIELD_THREAD] = {"thread", "Thread", .cut_width = 20, .drop_order = 2},
    [FIELD_PROCESS] = {"process", "Process", .cut_width = 20},
    [FIELD_PID] = {"pid", "pid", .style = STYLE_DIM, .drop_order = 5},
    [FIELD_TID] = {"tid", "tid", .style = STYLE_DIM, .drop_order = 5},
    [FIELD_CPU] = {"cpu", "CPU", .drop_order = 6},
    [FIELD_WAKER] = {"waker", "Woken by", .cut_width = 20, .drop_order = 1},
    [FIELD_CALLER] = {"caller", "Caller", .is_stack = true, .cut_width = 30},
    [FIELD_STACK] = {"stack", "Stack", .is_stack = true, .cut_width = 30, .drop_order = 8},
};

static bool are_intervals(enum lane_kind kind)
{
    return kind >= LANE_STATES && kind <= LANE_INTERVALS;
}

static bool scripts_have(enum lane_kind kind, enum event_field field)
{
    const bool is_from_the_log = kind == LANE_SIGNPOSTS || kind == LANE_LOGS;
    switch (field) {
    case FIELD_WEIGHT:
        return is_kind_of_samples(kind);
    case FIELD_LANE:
        return are_intervals(kind);
    case FIELD_FIRST_MESSAGE:
        return !is_kind_of_samples(kind);
    case FIELD_END_MESSAGE:
        return kind == LANE_SIGNPOSTS;
    case FIELD_SUBSYSTEM:
    case FIELD_CATEGORY:
        return is_from_the_log;
    case FIELD_CPU:
        return !is_from_the_log;
    case FIELD_WAKER:
        return kind == LANE_STATES;
    default:
        return true;
    }
}

static struct column fixed_column(enum lane_kind kind, enum event_field field)
{
    const bool has_samples = is_kind_of_samples(kind);
    struct column column = columns[field];
    if (field == FIELD_NAME && kind == LANE_LOGS)
        column.title = "Level";
    else if (field == FIELD_NAME && (has_samples || kind == LANE_STATES || kind == LANE_CPU))
        column.title = "State";
    else if (field == FIELD_LANE && kind == LANE_SIGNPOSTS)
        column.title = "Signpost";
    else if (field == FIELD_MESSAGE && are_intervals(kind))
        column.title = "Detail";
    else if (field == FIELD_FIRST_MESSAGE && are_intervals(kind))
        column = (struct column){"detail", "Detail"};
    else if (field == FIELD_STACK && (has_samples || kind == LANE_MATCHES))
        column.drop_order = 0; /* there it is the point of the row */
    if (!scripts_have(kind, field))
        column.field = NULL;
    return column;
}

/* What the tables call the name of a log line or of a sample, or NULL. */
static const char *alias_of_name(enum lane_kind kind)
{
    return kind == LANE_LOGS ? "level" : is_kind_of_samples(kind) ? "state" : NULL;
}

static bool find_fixed(enum lane_kind kind, const char *name, enum event_field *found)
{
    for (enum event_field field = 0; field < FIELD_OWN; field++) {
        const char *known = fixed_column(kind, field).field;
        const char *alias = field == FIELD_NAME ? alias_of_name(kind) : NULL;
        if ((known && strcmp(known, name) == 0) || (alias && strcmp(alias, name) == 0)) {
            *found = field;
            return true;
        }
    }
    return false;
}

/* Whether a row or a group has another column of that name. */
static bool is_taken(enum lane_kind kind, const char *name)
{
    static const char *const others[] = {"stack_id", "is_open",  "count",           "points",
                                         "open",     "total_ns", "min_ns",          "median_ns",
                                         "p95_ns",   "max_ns",   "slowest_start_ns"};
    return TEXT_IS_ANY(text_of(name), others) || find_fixed(kind, name, &(enum event_field){0});
}

struct column event_column(const struct listing *listing, enum event_field field)
{
    if (field < FIELD_OWN)
        return fixed_column(listing->source.kind, field);
    const struct own_field *own = listing_own_field(listing, field);
    return (struct column){listing->is_for_scripts && is_taken(listing->source.kind, own->name)
                               ? own->long_name
                               : own->name,
                           own->name, .cut_width = own->is_numeric ? 0 : OWN_FIELD_WIDTH,
                           .drop_order = OWN_FIELD_DROP_ORDER};
}

bool event_column_find(const struct listing *listing, const char *name, enum event_field *field)
{
    if (find_fixed(listing->source.kind, name, field))
        return true;
    for (*field = FIELD_OWN; *field < listing_field_limit(listing); ++*field) {
        const struct own_field *own = listing_own_field(listing, *field);
        if (strcmp(own->name, name) == 0 || strcmp(own->long_name, name) == 0)
            return true;
    }
    return false;
}

struct row_cell sample_weight_cell(const struct trace *trace, lane_id lane, int64_t weight)
{
    const metric_id metric = trace_lane(trace, lane)->metric;
    struct row_cell cell = quantity_cell(weight, trace_metric(trace, metric)->unit);
    cell.counted = metric_event(trace, metric);
    return cell;
}

struct row_cell own_field_cell(const struct own_field *field, struct value value)
{
    const bool is_number = value.type == VALUE_INTEGER || value.type == VALUE_REAL;
    struct row_cell cell = {is_number || field->is_numeric ? AS_NUMBER : AS_TEXT, value};
    cell.is_empty_text = value.type == VALUE_TEXT && !value.text.length;
    if (is_number) {
        struct buffer text = {0};
        notation_add(&text, value, field->notation);
        cell.label = label_printf("%s", buffer_string(&text));
        buffer_clear(&text);
    }
    return cell;
}

struct row_cell event_cell(struct event_table *table, const struct listed_event *event,
                           enum event_field field)
{
    struct listing *listing = table->listing;
    const struct trace *trace = listing->frames->trace;
    const struct lane *lane = trace_lane(trace, event->lane);
    const struct value value = listing_cell(listing, event, field, &table->scratch);
    const bool is_known = value.type != VALUE_NULL;
    switch (field) {
    case FIELD_TIME:
        return cell_if(is_known, time_in_range(event->start_ns, listing->range));
    case FIELD_DURATION:
        return cell_if(is_known, duration_cell(event->duration_ns));
    case FIELD_WEIGHT:
        return cell_if(is_known, sample_weight_cell(trace, event->lane, event->weight));
    case FIELD_VALUE:
        return cell_if(is_known, (struct row_cell){AS_NUMBER, value, lane->unit,
                                                   format_quantity(value.real, lane->unit)});
    case FIELD_PID:
    case FIELD_TID:
    case FIELD_CPU:
        return number_cell(value);
    default:
        return field >= FIELD_OWN ? own_field_cell(listing_own_field(listing, field), value)
                                  : (struct row_cell){AS_TEXT, value};
    }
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

/* Some columns would only say again what another does, and are there to be grouped by. */
static bool people_see(const struct event_table *table, enum event_field field, enum medium medium)
{
    const struct listing *listing = table->listing;
    const bool has_stack = medium == ON_SCREEN || is_kind_of_samples(listing->source.kind);
    if (field < FIELD_OWN && table->hidden_fields >> field & 1)
        return false;
    switch (field) {
    case FIELD_KIND:
    case FIELD_LANE:
    case FIELD_FIRST_MESSAGE:
    case FIELD_END_MESSAGE:
    case FIELD_PROCESS:
    case FIELD_PID:
    case FIELD_TID:
        return false;
    case FIELD_SUBSYSTEM:
    case FIELD_CATEGORY:
        return !listing->has_one_lane || listing->source.kind != LANE_SIGNPOSTS;
    case FIELD_CALLER:
    case FIELD_STACK:
        return has_stack == (field == FIELD_STACK);
    default:
        return true;
    }
}

static struct label open_length(const struct listed_event *listed)
{
    return listed_length(listed) ? label_printf("> %s", format_duration(listed->duration_ns).text)
                                 : label_printf("no end");
}

static void describe(struct row *row, void *context, const void *item)
{
    struct event_table *table = context;
    const struct listing *listing = table->listing;
    const struct listed_event *listed = item;
    const enum lane_kind kind = trace_lane(listing->frames->trace, listed->lane)->kind;
    const struct event event = listing_event(listing, listed);
    const char *alias = alias_of_name(listing->source.kind);
    for (enum event_field field = 0; field < listing_field_limit(listing); field++) {
        struct column column = event_column(listing, field);
        const bool is_wanted = row->medium == FOR_SCRIPTS ? column.field != NULL
                                                          : people_see(table, field, row->medium);
        struct row_cell cell = is_wanted ? event_cell(table, listed, field) : text_cell(NULL);
        column.is_optional = true;
        if (field == FIELD_DURATION && event.is_open)
            cell.label = open_length(listed);
        else if (field == FIELD_NAME)
            column.style = style_of_name(kind, event.name, cell.value.text);
        else if (field == FIELD_STACK && !is_kind_of_samples(kind))
            column.style = STYLE_DIM;
        row_add(row, cell, &column);
        if (field == FIELD_NAME && alias)
            ROW_ADD(row, cell, alias);
    }
    if (is_kind_of_samples(listing->source.kind))
        ROW_ADD(
            row,
            text_cell(unit_name(sample_weight_cell(listing->frames->trace, listed->lane, 0).unit)),
            "unit");
    else if (listing->source.kind != LANE_LOGS)
        ROW_ADD(row, number_cell(int_value(event.is_open)), "is_open");
    ROW_ADD(row, number_cell(id_value(event.stack)), "stack_id");
}

struct rows event_rows(struct event_table *table)
{
    const struct listing *listing = table->listing;
    struct rows rows = ROWS(describe, table, &listing->events);
    rows.order = listing->kept.items;
    rows.count = listing->kept.count;
    return rows;
}
