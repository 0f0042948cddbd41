#include "tui/views/events/column_list.h"

#define EVENTS_TO_PROBE 200
#define EXAMPLE_BYTES 160

static const enum event_field fixed_choices[] = {
    FIELD_NAME,  FIELD_MESSAGE, FIELD_SUBSYSTEM, FIELD_CATEGORY, FIELD_LANE,  FIELD_CALLER,
    FIELD_STACK, FIELD_THREAD,  FIELD_PROCESS,   FIELD_CPU,      FIELD_WAKER, FIELD_VALUE,
};

static void clear(struct pane *pane)
{
    struct column_pane *columns = (struct column_pane *)pane;
    ARRAY_EACH (struct column_choice, choice, &columns->choices)
        buffer_clear(&choice->examples);
    ARRAY_CLEAR(&columns->choices);
}

static void add_examples(struct buffer *out, struct listing *listing, enum event_field field)
{
    struct event_table table = {listing};
    struct row row = {ON_SCREEN};
    struct interner seen = {0};
    const size_t count = listing->kept.count;
    for (size_t i = 0; i < count && out->length < EXAMPLE_BYTES; i += count / EVENTS_TO_PROBE + 1) {
        const struct listed_event *event = &listing->events.items[listing->kept.items[i]];
        row.count = 0;
        const struct text text =
            buffer_text(ROW_ADD(&row, event_cell(&table, event, field), NULL, ""));
        bool is_new = false;
        if (text.length)
            interner_add(&seen, text, &is_new);
        if (is_new)
            buffer_printf(out, "%s%.*s", out->length ? " · " : "", TEXT_ARGS(text));
    }
    interner_clear(&seen);
    row_clear(&row);
    buffer_clear(&table.scratch);
}

static bool would_tell_nothing(struct drill *drill, enum event_field field)
{
    const struct listing *listing = &drill->listing;
    bool has_one_lane = listing->has_one_lane;
    for (size_t step = 0; step < drill->depth; step++) {
        if (drill_field(drill, step) == field)
            return true;
        has_one_lane |= drill_field(drill, step) == FIELD_LANE;
    }
    if (field == FIELD_LANE)
        return has_one_lane || listing->source.kind == LANE_LOGS;
    return has_one_lane && listing->source.kind == LANE_SIGNPOSTS &&
           (field == FIELD_NAME || field == FIELD_SUBSYSTEM || field == FIELD_CATEGORY);
}

/* A fixed column is offered if it seems to hold anything. */
static void offer(struct column_pane *columns, enum event_field field)
{
    if (would_tell_nothing(columns->drill, field))
        return;
    struct column_choice choice = {true, field};
    add_examples(&choice.examples, &columns->drill->listing, field);
    if (choice.examples.length || field >= FIELD_OWN)
        ARRAY_PUSH(&columns->choices, choice);
}

static void describe(struct row *row, void *context, const void *item)
{
    const struct drill *drill = ((const struct column_pane *)context)->drill;
    const struct column_choice *choice = item;
    const char *title =
        choice->is_grouping ? event_column(&drill->listing, choice->field).title : "(no grouping)";
    const bool is_summed = choice->field >= FIELD_OWN && drill_sums(drill, title);
    struct buffer *text = ROW_ADD(row, text_cell(title), NULL, "Column", .cut_width = 24);
    buffer_add_string(text, is_summed ? " (summed)" : "");
    ROW_ADD(row, text_cell(choice->examples.data), NULL, "Some of its values", .style = STYLE_DIM,
            .cut_width = 20);
}

static bool query(struct pane *pane, const struct progress *progress)
{
    struct column_pane *columns = (struct column_pane *)pane;
    clear(pane);
    if (!drill_prepare(columns->drill, pane, progress))
        return false;
    for (size_t i = 0; i < COUNT_OF(fixed_choices); i++)
        offer(columns, fixed_choices[i]);
    for (enum event_field field = FIELD_OWN; field < listing_field_limit(&columns->drill->listing);
         field++)
        offer(columns, field);
    offer(columns, FIELD_DURATION);
    if (drill_shows_groups(columns->drill))
        ARRAY_PUSH(&columns->choices, (struct column_choice){0});
    pane->rows = ROWS(describe, columns, &columns->choices);
    pane->has_fixed_order = true;
    buffer_add_string(&pane->scope, "to group by");
    buffer_add_string(&pane->note, "There are no events here to group.");
    return true;
}

static void enter(struct pane *pane, const void *item)
{
    ((struct column_pane *)pane)->choose(pane->app, item);
}

const struct pane_type column_pane_type = {"column", sizeof(struct column_pane),       query, clear,
                                           enter,    .matches_first_column_only = true};
