/* View 4. Its pages list the selected lane's events, a page for each sort; all signposts; and all
 * that lies in the range. Each can be grouped, and a signpost compared with its other instances. */
#include "tui/views/calltree/view.h"
#include "core/index/pyramid.h"
#include "tui/views/events/steps.h"
#include "tui/views/timeline/timeline.h"

struct events {
    struct steps steps;
    lane_id lane;       /* that the pages are for */
    struct mark item;   /* the timeline's, when last seen */
    bool is_item_range; /* and whether the range was made from it */
    ARRAY(struct events_page) pages;
    struct tab_strip strip;  /* a tab for each page */
    struct map page_of_lane; /* where each lane was left, from 1 */
};

static void add_page(struct events *events, const char *heading, struct events_page page)
{
    ARRAY_PUSH(&events->pages, page);
    const bool would_repeat = heading && strcmp(heading, page.source.title) == 0;
    const char *title = would_repeat ? "Events" : page.source.title;
    tab_strip_add(&events->strip, heading,
                  page.is_summary && page.source.kind != LANE_GROUP ? "Summary" : title);
}

static void add_signpost_pages(struct events *events, const char *heading, lane_id lane,
                               bool leads_with_summary)
{
    add_page(events, heading, (struct events_page){signposts_under(lane), leads_with_summary});
    add_page(events, NULL, (struct events_page){signposts_under(lane), !leads_with_summary});
}

/* A lane that holds them all needs no second pair of pages for them. */
static bool holds_all_signposts(const struct trace *trace, lane_id group)
{
    for (lane_id id = ROOT_LANE; group != ROOT_LANE && id < trace->stored_lane_limit; id++) {
        const struct lane *lane = trace_lane(trace, id);
        if (lane->kind == LANE_SIGNPOSTS && lane->mark_count &&
            !trace_lane_is_within(trace, id, group))
            return false;
    }
    return true;
}

static void add_pages(struct events *events, const struct trace *trace)
{
    const struct lane *lane = trace_lane(trace, events->lane);
    struct event_sources sources = {0};
    if (lane->kind == LANE_SIGNPOSTS)
        add_signpost_pages(events, lane->title, lane->id, lane->first_child);
    else
        event_sources_find(&sources, trace, lane->id);
    for (size_t i = 0; i < sources.count; i++)
        add_page(events, i ? NULL : lane->title, (struct events_page){sources.items[i]});
    const bool has_them = lane->kind == LANE_SIGNPOSTS && holds_all_signposts(trace, lane->id);
    if (!events->pages.count || (!has_them && trace_has_lanes_of_kind(trace, LANE_SIGNPOSTS)))
        add_signpost_pages(events, "All signposts", ROOT_LANE, true);
    ARRAY_CLEAR(&sources);
}

/* A lane opens where it was left, or else on the sort of event that the last lane showed. */
static void change_lane(struct events *events, const struct trace *trace, lane_id lane)
{
    struct events_page last = {0};
    if (events->pages.count) {
        last = events->pages.items[events->strip.current];
        map_put(&events->page_of_lane, events->lane, (uint32_t)events->strip.current + 1);
    }
    events->lane = lane;
    events->pages.count = events->strip.tabs.count = events->strip.current = 0;
    steps_leave_groups(&events->steps);
    add_pages(events, trace);
    for (size_t i = 0; last.source.kind != LANE_SIGNPOSTS && i < events->pages.count; i++)
        if (event_sources_are_alike(events->pages.items[i].source, last.source))
            events->strip.current = i;
    const uint32_t left_at = map_get(&events->page_of_lane, lane);
    if (left_at && left_at <= events->pages.count)
        events->strip.current = left_at - 1;
}

static void turn_to(struct events *events, size_t page)
{
    events->strip.current = page;
    steps_leave_groups(&events->steps);
    steps_show(&events->steps, events->pages.items[page]);
}

static bool turn_to_signposts(struct events *events, const struct trace *trace)
{
    for (size_t i = 0; trace_has_lanes_of_kind(trace, LANE_SIGNPOSTS) && i < events->pages.count;
         i++) {
        const struct events_page *page = &events->pages.items[i];
        if (page->is_summary && page->source.kind == LANE_SIGNPOSTS &&
            holds_all_signposts(trace, page->source.lane)) {
            turn_to(events, i);
            return true;
        }
    }
    return false;
}

/* The last page, for as long as a range is selected. */
static void offer_everything(struct events *events, bool has_range)
{
    const bool is_offered = events->pages.items[events->pages.count - 1].source.kind == LANE_GROUP;
    if (has_range && !is_offered) {
        add_page(events, "All lanes", (struct events_page){EVERY_EVENT, true});
    } else if (!has_range && is_offered) {
        events->strip.tabs.count = --events->pages.count;
        if (events->strip.current == events->pages.count)
            events->strip.current = 0;
    }
}

/* An event that was just selected on the timeline is selected here too. But of a signpost or a hang
 * that has become the range, the question is what lies within it. */
static void follow_item(struct events *events, const struct trace *trace)
{
    const struct lane *lane = trace_lane(trace, events->item.lane);
    if (events->is_item_range && (lane->kind == LANE_SIGNPOSTS || lane->role == ROLE_HANGS)) {
        turn_to(events, events->pages.count - 1);
        return;
    }
    for (size_t i = 0; i < events->pages.count; i++) {
        const struct events_page *page = &events->pages.items[i];
        if (!page->is_summary && page->source.lane == events->lane &&
            event_source_holds(page->source, trace, events->item.lane)) {
            turn_to(events, i);
            steps_select(&events->steps, &events->item);
            return;
        }
    }
}

/* The state, brought up to date with the timeline's selection. */
static struct events *events_of(struct app *app)
{
    struct events *events = app_state(app, VIEW_EVENTS);
    const struct place *place = &app->place;
    const bool has_new_baseline = place->baseline.trace != events->steps.baseline.trace;
    steps_follow_baseline(&events->steps, baseline_of(app));
    if (place->lane != events->lane || !events->pages.count)
        change_lane(events, app_trace(app), place->lane);
    offer_everything(events, place->has_range);
    /* Single events have no counterparts, so a comparison opens on what has. */
    if (has_new_baseline && baseline_recording(app) && !drill_shows_groups(&events->steps.drill) &&
        !turn_to_signposts(events, app_trace(app)))
        steps_show_by_name(&events->steps, events->pages.items[events->strip.current]);
    const bool was_item_range = events->is_item_range;
    events->is_item_range = app_range_is_item(app);
    if (place->has_item && (!mark_is_same_event(&place->item, &events->item) ||
                            events->is_item_range > was_item_range)) {
        events->item = place->item;
        follow_item(events, app_trace(app));
    }
    steps_show(&events->steps, events->pages.items[events->strip.current]);
    return events;
}

static struct tab_strip *current_strip(struct events *events)
{
    return events->steps.drill.depth ? &events->steps.strip : &events->strip;
}

static struct pane *focused(struct app *app)
{
    return steps_pane(&events_of(app)->steps);
}

static void *new_state(struct app *app)
{
    struct events *events = xcalloc(1, sizeof *events);
    steps_init(&events->steps, app);
    return events;
}

static void free_state(void *state)
{
    struct events *events = state;
    ARRAY_CLEAR(&events->pages);
    ARRAY_CLEAR(&events->strip.tabs);
    map_clear(&events->page_of_lane);
    steps_clear(&events->steps);
    free(events);
}

/* The lane may have got events of a new sort. */
static void refresh(struct app *app)
{
    struct events *events = app_state(app, VIEW_EVENTS);
    if (!events->steps.drill.depth && app->place.view != VIEW_EVENTS)
        change_lane(events, app_trace(app), events->lane);
}

static void draw(struct app *app, struct area area)
{
    tab_strip_draw(current_strip(events_of(app)), area_row(area, 0));
    pane_draw(focused(app), area_part(area, 0, 1, area.width, area.height));
}

static void mouse(struct app *app, const struct user_input *input)
{
    if (!tab_strip_mouse(current_strip(events_of(app)), input))
        pane_mouse(app, input);
}

static bool back(struct app *app)
{
    return pane_back(app) || steps_back(&events_of(app)->steps);
}

static void turn_page(struct app *app, int direction)
{
    struct events *events = events_of(app);
    steps_leave_groups(&events->steps);
    tab_strip_step(current_strip(events), direction);
}

static void choose_column(struct app *app, int unused)
{
    (void)unused;
    steps_choose_column(&events_of(app)->steps);
}

static void toggle_sum(struct app *app, int unused)
{
    (void)unused;
    steps_toggle_sum(&events_of(app)->steps);
}

static void show_tree(struct app *app, int unused)
{
    (void)unused;
    const struct event_source source = drill_source(&events_of(app)->steps.drill);
    if (source.kind == LANE_GROUP)
        app_say(app, STYLE_DIM, "A tree is of one kind, so enter one first");
    else if (source.kind == LANE_COUNTER || source.kind == LANE_MATCHES)
        app_say(app, STYLE_DIM, "These rows make no call tree");
    else
        tree_show_events(app, source);
}

static void show_all_signposts(struct app *app, int unused)
{
    (void)unused;
    if (!turn_to_signposts(events_of(app), app_trace(app)))
        app_say(app, STYLE_DIM, "This trace has no signposts");
}

/* The instance that the selected row stands for: of a group, the slowest. Among all that lies
 * within a signpost, it is that signpost. */
static bool chosen_instance(struct app *app, struct mark *instance)
{
    struct events *events = events_of(app);
    struct pane *pane = focused(app);
    const void *item = pane_selection(pane);
    if (item && pane->type == &group_pane_type)
        item = ((const struct group *)item)->example;
    const struct drill *drill = &events->steps.drill;
    if (drill->source.kind == LANE_GROUP && drill_source(drill).kind != LANE_SIGNPOSTS)
        *instance = events->is_item_range ? events->item : (struct mark){0};
    else if (!item || pane->type == &column_pane_type)
        *instance = (struct mark){0};
    else
        *instance = listing_mark(&drill->listing, item);
    const bool is_signpost = trace_lane(app_trace(app), instance->lane)->kind == LANE_SIGNPOSTS;
    if (!is_signpost || instance->shape != MARK_SPAN)
        app_say(app, STYLE_DIM, "Select a signpost that has a length; a lists them all");
    return is_signpost && instance->shape == MARK_SPAN;
}

static void show_slowest(struct app *app, int unused)
{
    (void)unused;
    struct mark instance;
    if (!chosen_instance(app, &instance))
        return;
    const struct tally all =
        pyramid_sum(trace_tracks(app_trace(app), instance.lane), app_range(app));
    const bool is_chosen =
        focused(app)->type == &group_pane_type || all.top.duration_ns <= instance.duration_ns;
    timeline_show_event(app, is_chosen ? &instance : &all.top);
}

/* Against another recording, a name stands for all its instances, and not for the slowest. */
static void compare(struct app *app, int unused)
{
    (void)unused;
    struct mark instance;
    if (!chosen_instance(app, &instance))
        return;
    if (!trace_has_lanes_of_kind(app_trace(app), LANE_SAMPLES)) {
        app_say(app, STYLE_DIM, "This trace has no samples, so there is no call tree to compare");
        return;
    }
    if (baseline_recording(app) && focused(app)->type == &group_pane_type)
        app_remember(app);
    else
        timeline_show_event(app, &instance);
    if (!baseline_recording(app))
        app->place.baseline = (struct baseline){app_trace(app), ALL_TIME};
    app->place.baseline.signpost = instance.lane;
    app->place.view = VIEW_TREE;
    tree_weigh_changes(app);
}

static bool has_pages(struct app *app)
{
    return events_of(app)->pages.count > 1;
}

static bool has_signposts(struct app *app)
{
    return trace_has_lanes_of_kind(app_trace(app), LANE_SIGNPOSTS);
}

static bool has_samples(struct app *app)
{
    return trace_has_lanes_of_kind(app_trace(app), LANE_SAMPLES);
}

static bool makes_tree(struct app *app)
{
    const enum lane_kind kind = drill_source(&events_of(app)->steps.drill).kind;
    return kind != LANE_GROUP && kind != LANE_COUNTER && kind != LANE_MATCHES;
}

static const struct action actions[] = {
    {.help = "Events"},
    {"<Enter>", "show", "Show the row on the timeline; of a group, list what it holds", pane_act,
     PANE_ENTER, "Enter show"},
    {"b", "group-by", "Group the rows by a column; within a group, by one more", choose_column,
     .hint = "b group"},
    {"]", "next-page", "Go to the next page: another sort of event, the signposts, or all lanes",
     turn_page, 1, "]/[ page", has_pages},
    {"[", "previous-page", "Go to the previous page", turn_page, -1},
    {"a", "signposts", "Sum all signposts by name", show_all_signposts, .hint = "a signposts",
     .is_useful = has_signposts},
    {"t", "event-tree", "Show the call tree of this sort of event", show_tree, .hint = "t tree",
     .is_useful = makes_tree},
    {")", "slowest", "Show the signpost's slowest instance on the timeline", show_slowest},
    {"c", "compare", "Compare the call tree of this instance, or the slowest, with the others'",
     compare},
    {"<Tab>", "details", "Enter the details, for whole stacks and every field", pane_act,
     PANE_DETAILS},
    PANE_ACTIONS,
    {0},
};

/* These repeat keys of the table above, so that the footer shows those that matter on the page. */
static const struct action signpost_actions[] = {
    {.help = "On a signpost"},
    {"<Enter>", NULL, "List a name's instances, or show one", pane_act, PANE_ENTER, "Enter open"},
    {")", NULL, "Show the slowest", show_slowest, .hint = ") slowest"},
    {"c", NULL, "Compare it with the others", compare, .hint = "c compare",
     .is_useful = has_samples},
    {"b", NULL, "Group by a column", choose_column, .hint = "b group"},
    {"> s", NULL, "Sort by the next column", pane_act, PANE_SORT_BY_NEXT, ">/< sort"},
    {"]", NULL, "Go to the next page", turn_page, 1, "]/[ page", has_pages},
    {0},
};

static const struct action empty_actions[] = {
    {.help = "On a page with no rows"},
    {"]", NULL, "Go to the next page", turn_page, 1, "]/[ page", has_pages},
    {"a", NULL, "Sum all signposts by name", show_all_signposts, 0, "a signposts", has_signposts},
    {0},
};

static const struct action column_actions[] = {
    {.help = "Choosing a column"},
    {"<Enter>", NULL, "Group by it", pane_act, PANE_ENTER, "Enter group by it"},
    {"+", NULL, "Show its sum for each group, or stop", toggle_sum, .hint = "+ sum it"},
    {0},
};

static const struct action *mode_actions(struct app *app)
{
    const struct events *events = events_of(app);
    if (pane_mode_actions(app))
        return pane_mode_actions(app);
    if (events->steps.is_choosing)
        return column_actions;
    if (!focused(app)->rows.count)
        return empty_actions;
    return drill_source(&events->steps.drill).kind == LANE_SIGNPOSTS ? signpost_actions : NULL;
}

static const char *const legend[] = {
    PANE_LEGEND, CHANGE_LEGEND,
    "&>1ms <2s", "Rows that last longer, or less long",
    "&!errno=0", "Rows with, or here without, just that value in a field",
    "≈ 12.0 ms", "Estimated from samples",
    "▇▃ ▁",      "A group's lengths, from short to long on a log scale",
    "> 12.0 ms", "Its end was not recorded",
    NULL,
};

const struct view events_view = {
    .name = "Events",
    .actions = actions,
    .legend = legend,
    .compares = true,
    .new_state = new_state,
    .free_state = free_state,
    .refresh = refresh,
    .draw = draw,
    .mouse = mouse,
    .focused_pane = focused,
    .mode_actions = mode_actions,
    .back = back,
    .search = pane_search,
    .filter = pane_filter,
    .chosen_frame = pane_chosen_frame,
    .copy = pane_copy,
};
