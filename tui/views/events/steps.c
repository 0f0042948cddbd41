#include "tui/views/events/steps.h"

#include "tui/screen/abridge.h"

#define HEADING_COLUMNS 40

/* A tab for each entered group would not fit, so the heading has them all, the last in full. */
static void name_the_place(struct steps *steps)
{
    const struct drill *drill = &steps->drill;
    struct buffer path = {0}, heading = {0};
    for (size_t i = 0; i < drill->depth; i++)
        buffer_printf(&path, "%s%s", i ? " ▸ " : "", buffer_string(&drill->steps.items[i].value));
    abridge_name(&heading, buffer_text(&path), HEADING_COLUMNS);
    steps->strip.tabs.count = 0;
    tab_strip_add(&steps->strip, buffer_string(&heading),
                  drill_shows_groups(drill) ? "Groups" : drill_source(drill).title);
    buffer_clear(&path);
    buffer_clear(&heading);
}

/* The panes share a listing, so when one has changed it, none may keep its rows. */
static void reload(struct steps *steps)
{
    steps->is_choosing = false;
    pane_reload(&steps->rows->pane);
    pane_reload(&steps->groups->pane);
    pane_reload(&steps->columns->pane);
    steps->rows->pane.is_in_details = steps->groups->pane.is_in_details = false;
    name_the_place(steps);
}

static void start_groups_over(struct steps *steps)
{
    struct pane *pane = &steps->groups->pane;
    buffer_truncate(&pane->filter, 0);
    pane->list.is_sorted = false;
    pane->list.first_column = 0;
    pane_select(pane, 0);
}

static void open_group(struct app *app, const struct group *group)
{
    struct steps *steps = app_state(app, VIEW_EVENTS);
    const struct pane *pane = &steps->groups->pane;
    struct drill_step *step = &steps->drill.steps.items[steps->drill.depth];
    buffer_truncate(&step->value, 0);
    group_add_value(&step->value, &steps->groups->table, group,
                    drill_field(&steps->drill, steps->drill.depth));
    buffer_set(&step->group_filter, buffer_text(&pane->filter));
    step->sort_column = pane->list.sort_column;
    step->is_descending = pane->list.is_descending;
    drill_enter(&steps->drill, group);
    reload(steps);
    start_groups_over(steps);
    event_pane_start_over(steps->rows, NO_TEXT, group->span_count);
}

static void leave_group(struct steps *steps)
{
    const struct drill_step *step = &steps->drill.steps.items[--steps->drill.depth];
    struct pane *pane = &steps->groups->pane;
    reload(steps);
    buffer_set(&pane->filter, buffer_text(&step->group_filter));
    pane->list.is_sorted = true;
    pane->list.sort_column = step->sort_column;
    pane->list.is_descending = step->is_descending;
    pane_select(pane, step->identity);
}

static void ungroup(struct steps *steps)
{
    struct drill *drill = &steps->drill;
    event_pane_start_over(steps->rows, buffer_text(&drill->steps.items[drill->depth].filter),
                          false);
    drill_ungroup(drill);
    reload(steps);
}

static void choose(struct app *app, const struct column_choice *choice)
{
    struct steps *steps = app_state(app, VIEW_EVENTS);
    struct drill *drill = &steps->drill;
    if (!choice->is_grouping) {
        ungroup(steps);
        return;
    }
    drill_group(drill, choice->field,
                buffer_text(drill_shows_groups(drill) ? &drill->steps.items[drill->depth].filter
                                                      : &steps->rows->pane.filter));
    reload(steps);
    start_groups_over(steps);
}

void steps_init(struct steps *steps, struct app *app)
{
    *steps = (struct steps){
        .rows = pane_new(&event_pane_type, app),
        .groups = pane_new(&group_pane_type, app),
        .columns = pane_new(&column_pane_type, app),
    };
    steps->rows->drill = steps->groups->drill = steps->columns->drill = &steps->drill;
    steps->groups->open = open_group;
    steps->columns->choose = choose;
}

void steps_clear(struct steps *steps)
{
    pane_free(&steps->rows->pane);
    pane_free(&steps->groups->pane);
    pane_free(&steps->columns->pane);
    drill_clear(&steps->drill);
    ARRAY_CLEAR(&steps->strip.tabs);
}

void steps_leave_groups(struct steps *steps)
{
    while (steps->drill.depth)
        leave_group(steps);
    if (steps->is_choosing)
        reload(steps);
}

void steps_follow_baseline(struct steps *steps, struct baseline baseline)
{
    if (baselines_are_equal(baseline, steps->baseline))
        return;
    if (baseline.trace != steps->baseline.trace) {
        steps_leave_groups(steps);
        steps->groups->pane.list.is_sorted = false;
        steps->groups->pane.list.first_column = 0;
    }
    steps->baseline = baseline;
    reload(steps);
}

void steps_show(struct steps *steps, struct events_page page)
{
    struct drill *drill = &steps->drill;
    const bool is_alike = page.is_summary == steps->page.is_summary &&
                          event_sources_are_alike(page.source, steps->page.source);
    if (is_alike && page.source.lane == steps->page.source.lane)
        return;
    steps_leave_groups(steps);
    steps->page = page;
    drill->source = page.source;
    if (!is_alike) {
        drill_ungroup(drill);
        while (drill->summed.count)
            drill_toggle_sum(drill, drill->summed.items[0]);
        if (page.is_summary)
            drill_group(drill, page.source.kind == LANE_GROUP ? FIELD_KIND : FIELD_LANE, NO_TEXT);
        start_groups_over(steps);
        event_pane_start_over(steps->rows, NO_TEXT, false);
    }
    reload(steps);
}

void steps_show_by_name(struct steps *steps, struct events_page page)
{
    steps_show(steps, page);
    if (page.source.kind != LANE_INTERVALS)
        return;
    drill_group(&steps->drill, FIELD_NAME, buffer_text(&steps->rows->pane.filter));
    reload(steps);
    start_groups_over(steps);
}

void steps_select(struct steps *steps, const struct mark *mark)
{
    steps_leave_groups(steps);
    if (drill_shows_groups(&steps->drill))
        ungroup(steps);
    event_pane_select(steps->rows, mark);
}

struct pane *steps_pane(struct steps *steps)
{
    return steps->is_choosing                  ? &steps->columns->pane
           : drill_shows_groups(&steps->drill) ? &steps->groups->pane
                                               : &steps->rows->pane;
}

bool steps_back(struct steps *steps)
{
    if (steps->is_choosing)
        reload(steps);
    else if (steps->drill.depth)
        leave_group(steps);
    else if (drill_shows_groups(&steps->drill) && !steps->page.is_summary)
        ungroup(steps);
    else
        return false;
    return true;
}

void steps_choose_column(struct steps *steps)
{
    struct pane *pane = &steps->columns->pane;
    if (drill_source(&steps->drill).kind == LANE_GROUP) {
        app_say(pane->app, STYLE_DIM, "Each kind has columns of its own, so enter one first");
        return;
    }
    reload(steps);
    buffer_truncate(&pane->filter, 0);
    pane_select(pane, 0);
    steps->is_choosing = true;
}

void steps_toggle_sum(struct steps *steps)
{
    struct pane *pane = &steps->columns->pane;
    const struct column_choice *choice = pane_selection(pane);
    const struct own_field *own = choice && choice->field >= FIELD_OWN
                                      ? listing_own_field(&steps->drill.listing, choice->field)
                                      : NULL;
    if (own && own->is_numeric)
        drill_toggle_sum(&steps->drill, own->name);
    else
        app_say(pane->app, STYLE_DIM, "Only a field that holds numbers can be summed");
}
