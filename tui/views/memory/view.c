/* View 6: Allocations by category, by generation and block by block. */
#include "tui/views/calltree/view.h"
#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "core/query/memory/during.h"
#include "core/query/memory/profile.h"
#include "tui/views/memory/state.h"
#include "tui/views/timeline/timeline.h"

#define MAX_LISTED_BLOCKS 100000

static struct pane *focused(struct app *app)
{
    return &memory_current(memory_state_of(app))->pane;
}

static void move(struct app *app, int motion)
{
    struct memory_state *state = memory_state_of(app);
    if (!state->is_in_stack) {
        pane_act(app, motion);
    } else if (pane_selection(focused(app))) {
        memory_update_stack(state);
        list_move(&state->stack_list, (enum list_motion)motion);
    }
}

static void set_lifespan(struct memory_state *state, enum lifespan lifespan)
{
    state->path.filter.lifespan = lifespan;
    state->categories->pane.list.is_sorted = false; /* and so it sorts by that lifespan's bytes */
    pane_reload(&state->categories->pane);
    pane_reload(&state->blocks->pane);
}

/* Back to the list that led here. False on one that nothing led to. */
static bool leave(struct memory_state *state)
{
    struct memory_path *path = &state->path;
    state->is_in_stack = false;
    if (path->filter.category) {
        path->filter.category = NULL;
        return true;
    }
    if (!path->generation_name)
        return false;
    path->generation_name = NULL;
    path->filter.generation = (struct range){0};
    set_lifespan(state, state->lifespan_outside);
    return true;
}

static void go_up(struct app *app, int unused)
{
    (void)unused;
    leave(memory_state_of(app));
}

static void change_option(struct app *app, int chip)
{
    struct memory_state *state = memory_state_of(app);
    struct memory_filter *filter = &state->path.filter;
    if (state->lists_leaks)
        return;
    if (chip == CHIP_SCOPE) {
        if (filter->category)
            leave(state);
        filter->scope = (filter->scope + 1) % MEMORY_SCOPE_LIMIT;
        pane_reload(&state->generations->pane);
        pane_reload(&state->categories->pane);
    } else if (chip == CHIP_LIFESPAN) {
        set_lifespan(state, (filter->lifespan + 1) % LIFESPAN_LIMIT);
    } else {
        while (leave(state))
            continue;
        state->lists_generations ^= true;
    }
}

static bool check_has_blocks(struct app *app, const char *what)
{
    const enum allocation_level level = memory_state_of(app)->level;
    if (memory_state_of(app)->lists_leaks) {
        app_say(app, STYLE_DIM, "%s is of allocations, and these are leaks", what);
        return false;
    }
    if (!memory_has_blocks(level))
        app_say(app, STYLE_WARNING, "%s needs the events, and this has %s", what,
                allocation_level_name(level));
    return memory_has_blocks(level);
}

/* What a row of the current list stands for; among blocks, all of them. */
static struct memory_path path_to(const struct memory_state *state, const void *item)
{
    struct memory_path path = state->path;
    if (memory_current(state) == state->categories) {
        path.filter.category = ((const struct memory_category *)item)->name;
    } else if (memory_current(state) == state->generations) {
        const struct memory_generation *generation = item;
        path.generation_name = generation->name;
        path.filter.generation = generation->range;
        path.filter.lifespan = LIFESPAN_PERSISTENT;
    }
    return path;
}

static void descend(struct pane *pane, const void *item)
{
    struct app *app = pane->app;
    struct memory_state *state = memory_state_of(app);
    const bool is_generation = pane == &state->generations->pane;
    if (!is_generation && !check_has_blocks(app, "Listing blocks"))
        return;
    if (is_generation)
        state->lifespan_outside = state->path.filter.lifespan;
    state->path = path_to(state, item);
    /* A generation's growth is what persists, which net figures cannot single out. */
    if (is_generation)
        set_lifespan(state, state->table.generations.is_net ? LIFESPAN_ALL : LIFESPAN_PERSISTENT);
    pane_reload(focused(app));
    pane_select(focused(app), 0);
    buffer_truncate(&focused(app)->filter, 0);
    state->history_count = app->history.count;
}

static void show_block(struct pane *pane, const void *item)
{
    const struct allocation *block = item;
    if (block->start_ns < 0)
        app_say(pane->app, STYLE_DIM, "The recording does not say when this block was created");
    else if (block->end_ns > block->start_ns)
        timeline_show_range(pane->app,
                            (struct range){block->start_ns, MIN(block->end_ns, TIME_LIMIT_NS)});
    else
        timeline_show_time(pane->app, block->start_ns, 0);
}

static bool query(struct pane *pane, const struct progress *progress)
{
    struct memory_state *state = memory_state_of(pane->app);
    struct memory_table *table = &state->table;
    struct memory_pane *current = (struct memory_pane *)pane;
    struct trace *trace = app_trace(pane->app);
    table->filter = state->path.filter;
    table->filter.range = pane->range;
    pane->has_fixed_order = current != state->categories;
    pane->list.scrolls_sideways = false; /* h and l leave and enter */
    if (current == state->generations) {
        current->answer = memory_generations(trace, &table->filter, progress, &table->generations);
        pane->rows = generation_rows(table);
    } else if (current == state->categories) {
        const struct range_set time = {&pane->range, 1};
        current->answer =
            memory_categories_during(trace, &table->filter, &time, progress, &table->categories);
        pane->rows = category_rows(table);
        pane->pinned_count = table->categories.sum_count;
    } else {
        current->answer = memory_blocks(trace, &table->filter, state->block_order,
                                        MAX_LISTED_BLOCKS, progress, &table->blocks);
        pane->rows = block_rows(table);
        pane->list.is_sorted = true;
        pane->list.is_descending = state->block_order == BLOCKS_LARGEST_FIRST;
        pane->list.sort_column =
            pane->list.is_descending ? BLOCK_SIZE_COLUMN : BLOCK_CREATED_COLUMN;
    }
    return current->answer.status != MEMORY_CANCELLED;
}

static bool query_leaks(struct pane *pane, const struct progress *progress)
{
    struct memory_table *table = &memory_state_of(pane->app)->table;
    const bool is_done = leaks_find(table->frames, progress, &table->leaks);
    pane->rows = leak_rows(table);
    pane->pinned_count = MIN(pane->rows.count, 1);
    pane->list.scrolls_sideways = false;
    return is_done;
}

static void show_leaks_lane(struct pane *pane, const void *item)
{
    (void)item;
    timeline_show_time(pane->app, 0, leaks_lane(app_trace(pane->app)));
    app_say(pane->app, STYLE_PLAIN, "4 lists each leak, with its address and stack");
}

static void toggle_leaks(struct app *app, int unused)
{
    (void)unused;
    struct memory_state *state = memory_state_of(app);
    if (!leaks_finding(app_trace(app))) {
        app_say(app, STYLE_DIM, "The Leaks instrument was not recorded");
        return;
    }
    while (leave(state))
        continue;
    state->lists_leaks ^= true;
}

static void open_leaks(struct app *app, enum view_id view)
{
    (void)view;
    if (!memory_state_of(app)->lists_leaks)
        toggle_leaks(app, 0);
}

static bool has_content(struct app *app)
{
    return memory_state_of(app)->level != LEVEL_NONE || leaks_lane(app_trace(app));
}

/* Only so many blocks are listed, so another order takes another query. */
static void reorder_blocks(struct pane *pane)
{
    struct memory_state *state = memory_state_of(pane->app);
    state->block_order =
        state->block_order == BLOCKS_LARGEST_FIRST ? BLOCKS_EARLIEST_FIRST : BLOCKS_LARGEST_FIRST;
    pane_reload(pane);
}

static uint64_t identify_category(const void *item)
{
    return hash_text(text_of(((const struct memory_category *)item)->name));
}

static void *new_state(struct app *app)
{
    static const struct pane_type generations = {"generation", sizeof(struct memory_pane), query,
                                                 .enter = descend};
    /* A category goes by its name alone, or "Malloc 48" would find a 48 among the figures. */
    static const struct pane_type categories = {
        "category",       sizeof(struct memory_pane),    query,
        .enter = descend, .identify = identify_category, .matches_first_column_only = true};
    static const struct pane_type blocks = {"block", sizeof(struct memory_pane), query,
                                            .enter = show_block, .reorder = reorder_blocks};
    static const struct pane_type leaks = {"leak", sizeof(struct memory_pane), query_leaks,
                                           .enter = show_leaks_lane, .ignores_range = true};
    struct memory_state *state = xcalloc(1, sizeof *state);
    state->level = memory_level(app_trace(app));
    state->generations = pane_new(&generations, app);
    state->categories = pane_new(&categories, app);
    state->blocks = pane_new(&blocks, app);
    state->leaks = pane_new(&leaks, app);
    state->lists_leaks = state->level == LEVEL_NONE && leaks_finding(app_trace(app));
    state->table.frames = &app->document->frames;
    state->table.sort_column = &state->categories->pane.list.sort_column;
    return state;
}

static void free_state(void *untyped)
{
    struct memory_state *state = untyped;
    pane_free(&state->generations->pane);
    pane_free(&state->categories->pane);
    pane_free(&state->blocks->pane);
    pane_free(&state->leaks->pane);
    memory_table_clear(&state->table);
    list_clear(&state->stack_list);
    ARRAY_CLEAR(&state->stack);
    free(state);
}

/* Makes the call tree weigh the blocks of the selected row. */
static bool weigh_selection(struct app *app)
{
    const void *item = pane_selection(focused(app));
    if (!item || !check_has_blocks(app, "A call tree"))
        return false;
    const struct memory_path path = path_to(memory_state_of(app), item);
    struct buffer caption = {0};
    memory_describe_path(&path, &caption);
    if (!path.filter.category)
        buffer_printf(&caption, " · %s", memory_scope_name(path.filter.scope));
    buffer_printf(&caption, " · %s", lifespan_name(path.filter.lifespan));
    tree_weigh_blocks(app, &path.filter, buffer_string(&caption));
    buffer_clear(&caption);
    return true;
}

static void show_tree(struct app *app, int view)
{
    if (weigh_selection(app))
        app_show_view(app, (enum view_id)view);
}

static struct frame_choice chosen_frame(struct app *app)
{
    struct memory_state *state = memory_state_of(app);
    if (!weigh_selection(app) || memory_current(state) != state->blocks)
        return (struct frame_choice){0};
    memory_update_stack(state);
    const struct allocation *block = list_selection(&state->blocks->pane.list);
    const frame_id *frame = state->is_in_stack ? list_selection(&state->stack_list) : NULL;
    return (struct frame_choice){frame ? *frame : 0, true, block->stack,
                                 (uint32_t)state->stack_list.selected};
}

static lane_id lane_titled(const struct trace *trace, const char *title)
{
    EACH_LANE (lane, trace)
        if (lane->parent && lane->kind == LANE_COUNTER && strcmp(lane->title, title) == 0)
            return lane->id;
    return 0;
}

static void graph_category(struct app *app, const char *category)
{
    const lane_id existing = lane_titled(app_trace(app), category);
    if (existing) {
        timeline_show_time(app, app->place.cursor_ns, existing);
        return;
    }
    struct extra_lane extra;
    extra_lane_begin(&extra, app_trace(app));
    const struct progress progress = app_progress(app);
    const struct memory_answer answer = memory_graph_category(&extra, category, &progress);
    const bool is_done = answer.status == MEMORY_ANSWERED;
    if (timeline_show_lane(app, &extra, is_done, LANE_COUNTER, category,
                           "This category has nothing to graph"))
        app_say(app, STYLE_PLAIN, "Live bytes of %s; D removes the lane", category);
    else if (!is_done)
        app_say(app, STYLE_WARNING, "%s", answer.remark);
}

static void graph(struct app *app, int unused)
{
    (void)unused;
    const void *item = pane_selection(focused(app));
    if (!item || memory_state_of(app)->lists_leaks)
        return;
    const struct memory_filter filter = path_to(memory_state_of(app), item).filter;
    if (filter.category)
        graph_category(app, filter.category);
    else
        timeline_show_range(app, filter.generation);
}

static void toggle_stack(struct app *app, int unused)
{
    (void)unused;
    struct memory_state *state = memory_state_of(app);
    state->is_in_stack =
        !state->is_in_stack && state->path.filter.category && pane_selection(focused(app));
}

static void mouse(struct app *app, const struct user_input *input)
{
    struct memory_state *state = memory_state_of(app);
    for (int chip = 0; input->key == MOUSE_PRESS && chip < CHIP_LIMIT; chip++) {
        if (area_contains(state->chips[chip], input->x, input->y)) {
            change_option(app, chip);
            return;
        }
    }
    if (input->key == MOUSE_MOVE || input->key == MOUSE_RELEASE)
        return;
    state->is_in_stack =
        state->path.filter.category && area_contains(state->stack_list.body, input->x, input->y);
    if (state->is_in_stack)
        list_mouse(&state->stack_list, input);
    else
        pane_mouse(app, input);
}

static bool back(struct app *app)
{
    struct memory_state *state = memory_state_of(app);
    const bool was_in_stack = state->is_in_stack;
    state->is_in_stack = false;
    return was_in_stack || pane_back(app) ||
           (app->history.count <= state->history_count && leave(state));
}

/* The table, or a block with its stack. */
static void copy(struct app *app, struct buffer *out)
{
    struct memory_state *state = memory_state_of(app);
    if (!state->path.filter.category) {
        pane_copy(app, out);
    } else if (pane_selection(focused(app))) {
        list_print(&focused(app)->list, focused(app)->list.selected, 1, out);
        memory_update_stack(state);
        ARRAY_EACH (const frame_id, frame, &state->stack) {
            utf8_add_printable(out, text_of(frames_get(state->table.frames, *frame)->name));
            buffer_add_char(out, '\n');
        }
    }
}

static const struct action block_actions[] = {
    {.help = "Among blocks"},
    {"<Enter>", NULL, "Show the block's life on the timeline", pane_act, PANE_ENTER,
     "Enter timeline"},
    {"<Tab>", NULL, "Scroll the stack, or the blocks again", toggle_stack, .hint = "Tab stack"},
    {"s r > <", NULL, "List the largest first, or the earliest", pane_act, PANE_REVERSE, "s order"},
    {"t", NULL, "Show the call tree of these blocks", show_tree, VIEW_TREE, "t tree"},
    {"f", NULL, "Show their flame graph", show_tree, VIEW_FLAME, "f flame"},
    {0},
};

static const struct action leak_actions[] = {
    {.help = "Among leaks"},
    {"<Enter>", NULL, "Show their lane on the timeline", pane_act, PANE_ENTER, "Enter timeline"},
    {"L", NULL, "List the allocations", toggle_leaks, .hint = "L allocations"},
    {0},
};

static const struct action actions[] = {
    {.help = "Memory"},
    LIST_ACTIONS(move),
    {"<Enter> l <Right>", "enter", "List a category's blocks, or a generation's categories",
     pane_act, PANE_ENTER, "Enter open"},
    {"h <Left>", "leave", "Go back to the list that led here", go_up},
    {"t", "byte-tree", "Show the row's call tree, by bytes", show_tree, VIEW_TREE, "t tree"},
    {"f", "byte-flame", "Show the row's flame graph, by bytes", show_tree, VIEW_FLAME, "f flame"},
    {"a", "graph", "Add a category's graph to the timeline, or zoom to a generation", graph,
     .hint = "a graph"},
    {"v", "scope", "Heap and anonymous VM, either one, or all VM regions", change_option,
     CHIP_SCOPE},
    {"p", "lifespan", "All blocks, those that persist, or those destroyed", change_option,
     CHIP_LIFESPAN},
    {"e", "generations", "List the generations, or the categories", change_option,
     CHIP_GENERATIONS},
    {"L", "leaks", "List the leaks, or the allocations", toggle_leaks},
    {"> s", "sort-next", "Sort by the next column", pane_act, PANE_SORT_BY_NEXT, ">/< sort"},
    {"<", "sort-previous", "Sort by the previous column", pane_act, PANE_SORT_BY_PREVIOUS},
    {"r", "reverse", "Reverse the order", pane_act, PANE_REVERSE, "& filter"},
    {"n", "next-match", "Go to the next match of the search", pane_act, PANE_NEXT_MATCH},
    {"N", "previous-match", "Go to the previous match", pane_act, PANE_PREVIOUS_MATCH},
    {0},
};

static const char *const legend[] = {
    "Persistent", "Created in the range, and still live at its end",
    "Transient",  "Created and destroyed in the range",
    "Net change", "Created less freed, where blocks cannot be told apart",
    "#",          "The number of blocks behind the bytes to its left",
    NULL,
};

static const struct action *mode_actions(struct app *app)
{
    if (memory_state_of(app)->lists_leaks)
        return leak_actions;
    return memory_state_of(app)->path.filter.category ? block_actions : NULL;
}

const struct view memory_view = {
    .name = "Memory",
    .actions = actions,
    .legend = legend,
    .may_weigh_bytes = true,
    .new_state = new_state,
    .open = open_leaks,
    .has_content = has_content,
    .free_state = free_state,
    .draw = memory_draw,
    .mouse = mouse,
    .focused_pane = focused,
    .mode_actions = mode_actions,
    .back = back,
    .search = pane_search,
    .filter = pane_filter,
    .chosen_frame = chosen_frame,
    .copy = copy,
};
