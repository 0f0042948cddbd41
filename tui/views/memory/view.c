/* View 6: Allocations by category, by generation and block by block. These are its keys. */
#include "tui/views/memory/view.h"

#include "core/base/utf8.h"
#include "core/query/memory/profile.h"
#include "tui/views/calltree/tree_state.h"
#include "tui/views/memory/state.h"
#include "tui/views/timeline/timeline.h"

static void *new_state(struct app *app)
{
    struct memory_state *state = xcalloc(1, sizeof *state);
    memory_pages_init(&state->pages, &app->document->frames);
    return state;
}

static void free_state(void *untyped)
{
    struct memory_state *state = untyped;
    memory_pages_clear(&state->pages);
    list_clear(&state->stack_list);
    ARRAY_CLEAR(&state->stack);
    buffer_clear(&state->search);
    free(state);
}

static struct memory_pages *pages_of(struct app *app)
{
    return &memory_state_of(app)->pages;
}

static struct memory_page *current_page(struct app *app)
{
    return &pages_of(app)->pages[memory_pages_current(pages_of(app))];
}

/* For an action on a row: NULL if there is none, or the user would not wait for it. */
static struct memory_page *ready(struct app *app)
{
    struct memory_page *page =
        memory_pages_refresh(pages_of(app), app_range(app), app_progress(app));
    return page && page->rows.count ? page : NULL;
}

static void move(struct app *app, int motion)
{
    struct memory_state *state = memory_state_of(app);
    struct memory_page *page = ready(app);
    if (page && state->is_in_stack)
        memory_update_stack(state);
    if (page)
        list_move(state->is_in_stack ? &state->stack_list : &page->list, (enum list_motion)motion);
}

static void set_lifespan(struct memory_pages *pages, enum lifespan lifespan)
{
    struct list *list = &pages->pages[PAGE_CATEGORIES].list;
    pages->lifespan = lifespan;
    list->sort_column =
        memory_column_of_lifespan(lifespan == LIFESPAN_ALL ? LIFESPAN_PERSISTENT : lifespan);
    list->is_descending = true;
    memory_pages_forget(pages, PAGE_CATEGORIES);
}

/* Back to the page that led here. False on one that nothing led to. */
static bool leave_page(struct memory_state *state)
{
    struct memory_pages *pages = &state->pages;
    char **name = pages->category ? &pages->category : &pages->generation_name;
    if (!*name)
        return false;
    if (!pages->category)
        set_lifespan(pages, state->lifespan_outside);
    free(*name);
    *name = NULL;
    state->is_in_stack = false;
    return true;
}

static void go_up(struct app *app, int unused)
{
    (void)unused;
    leave_page(memory_state_of(app));
}

static void change_option(struct app *app, int chip)
{
    struct memory_state *state = memory_state_of(app);
    struct memory_pages *pages = &state->pages;
    if (chip == CHIP_SCOPE) {
        if (pages->category)
            leave_page(state);
        pages->scope = (pages->scope + 1) % MEMORY_SCOPE_LIMIT;
        memory_pages_forget(pages, PAGE_GENERATIONS);
    } else if (chip == CHIP_LIFESPAN) {
        set_lifespan(pages, (pages->lifespan + 1) % LIFESPAN_LIMIT);
    } else {
        while (leave_page(state))
            continue;
        pages->lists_generations ^= true;
    }
}

static void show_block(struct app *app, const struct allocation *block)
{
    if (block->start_ns < 0)
        app_say(app, STYLE_DIM, "The recording does not say when this block was created");
    else if (block->end_ns > block->start_ns)
        timeline_show_range(app,
                            (struct range){block->start_ns, MIN(block->end_ns, TIME_LIMIT_NS)});
    else
        timeline_show_time(app, block->start_ns, 0);
}

static bool check_has_blocks(struct app *app, const char *what)
{
    const enum allocation_level level = pages_of(app)->level;
    if (!memory_has_blocks(level))
        app_say(app, STYLE_WARNING, "%s needs the events, and this has %s", what,
                allocation_level_name(level));
    return memory_has_blocks(level);
}

static void enter(struct app *app, int unused)
{
    (void)unused;
    struct memory_state *state = memory_state_of(app);
    struct memory_pages *pages = &state->pages;
    const struct memory_page *page = ready(app);
    if (!page)
        return;
    const size_t position = page_selection(page);
    if (memory_pages_current(pages) == PAGE_BLOCKS) {
        show_block(app, &pages->blocks.rows.items[position]);
        return;
    }
    if (memory_pages_current(pages) == PAGE_CATEGORIES) {
        if (!check_has_blocks(app, "Listing blocks"))
            return;
        pages->category = xstrdup(pages->categories.rows.items[position].name);
    } else {
        pages->generation_name = xstrdup(pages->generations.rows.items[position].name);
        pages->generation = pages->generations.rows.items[position].range;
        state->lifespan_outside = pages->lifespan;
        /* Its growth is what persists, which net figures cannot single out. */
        set_lifespan(pages, pages->generations.is_net ? LIFESPAN_ALL : LIFESPAN_PERSISTENT);
    }
    memory_pages_forget(pages, memory_pages_current(pages));
    list_select(&current_page(app)->list, 0);
    buffer_truncate(&current_page(app)->filter, 0);
    state->history_count = app->history.count;
}

/* What the selected row stands for; on a page of blocks, all of them. */
static struct memory_pages narrowed_to_row(const struct memory_pages *pages,
                                           const struct memory_page *page)
{
    struct memory_pages row = *pages;
    if (memory_pages_current(pages) == PAGE_CATEGORIES) {
        row.category = pages->categories.rows.items[page_selection(page)].name;
    } else if (memory_pages_current(pages) == PAGE_GENERATIONS) {
        row.generation_name = pages->generations.rows.items[page_selection(page)].name;
        row.generation = pages->generations.rows.items[page_selection(page)].range;
        row.lifespan = LIFESPAN_PERSISTENT;
    }
    return row;
}

static void show_tree(struct app *app, int view)
{
    const struct memory_page *page = ready(app);
    if (!page || !check_has_blocks(app, "A call tree"))
        return;
    const struct memory_pages row = narrowed_to_row(pages_of(app), page);
    const struct memory_filter blocks = memory_pages_filter(&row);
    struct buffer caption = {0};
    memory_describe_path(&row, &caption);
    if (!row.category)
        buffer_printf(&caption, " · %s", memory_scope_name(row.scope));
    buffer_printf(&caption, " · %s", lifespan_name(row.lifespan));
    tree_show_blocks(app, (enum view_id)view, &blocks, buffer_string(&caption));
    buffer_clear(&caption);
}

static lane_id lane_titled(const struct trace *trace, const char *title)
{
    ARRAY_EACH (const struct lane, lane, &trace->lanes)
        if (lane->parent && lane->kind == LANE_COUNTER && strcmp(lane->title, title) == 0)
            return lane->id;
    return 0;
}

static void graph_category(struct app *app, char *category)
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
    const struct lane model = {.kind = LANE_COUNTER, .title = category, .unit = UNIT_BYTES};
    if (answer.status != MEMORY_ANSWERED) {
        extra_lane_discard(&extra);
        app_say(app, STYLE_WARNING, "%s", answer.remark);
    } else if (timeline_show_lane(app, &extra, &model)) {
        app_say(app, STYLE_PLAIN, "Live bytes of %s; D removes the lane", category);
    } else {
        app_say(app, STYLE_DIM, "This category has nothing to graph");
    }
}

static void graph(struct app *app, int unused)
{
    (void)unused;
    const struct memory_page *page = ready(app);
    if (!page)
        return;
    const struct memory_pages row = narrowed_to_row(pages_of(app), page);
    if (row.category)
        graph_category(app, row.category);
    else
        timeline_show_range(app, row.generation);
}

static void sort_by(struct app *app, size_t column)
{
    struct memory_pages *pages = pages_of(app);
    struct memory_page *page = current_page(app);
    if (memory_pages_current(pages) == PAGE_BLOCKS) {
        pages->block_order = pages->block_order == BLOCKS_LARGEST_FIRST ? BLOCKS_EARLIEST_FIRST
                                                                        : BLOCKS_LARGEST_FIRST;
        memory_pages_forget(pages, PAGE_BLOCKS);
    } else if (memory_pages_current(pages) == PAGE_GENERATIONS) {
        app_say(app, STYLE_DIM, "Generations stay in the order of time");
    } else if (page->list.columns.items[column].title[0]) {
        list_sort_by(&page->list, column);
        page->is_arranged = false;
    }
}

/* With no direction, by the same column the other way. */
static void sort(struct app *app, int direction)
{
    const struct memory_page *page = ready(app);
    if (page)
        sort_by(app, direction ? list_next_column(&page->list, direction) : page->list.sort_column);
}

static void toggle_stack(struct app *app, int unused)
{
    (void)unused;
    struct memory_state *state = memory_state_of(app);
    state->is_in_stack = !state->is_in_stack && state->pages.category && ready(app);
}

static void step_match(struct app *app, int direction)
{
    const struct text text = buffer_text(&memory_state_of(app)->search);
    const struct row_filter pattern = row_filter_read(text, false);
    const struct progress progress = app_progress(app);
    struct memory_page *page = ready(app);
    if (!text.length)
        app_say(app, STYLE_DIM, "Search with / first");
    else if (!page || !list_find(&page->list, page_row_matches, &pattern, direction, &progress))
        app_say(app, STYLE_WARNING, "No row matches \"%.*s\"", TEXT_ARGS(text));
}

static void search(struct app *app, struct text text)
{
    buffer_truncate(&memory_state_of(app)->search, 0);
    buffer_add(&memory_state_of(app)->search, text);
    if (text.length)
        step_match(app, 1);
}

static void filter(struct app *app, struct text text)
{
    struct memory_page *page = current_page(app);
    buffer_truncate(&page->filter, 0);
    buffer_add(&page->filter, text);
    page->is_arranged = false;
    const bool skips_sums = text.length && memory_pages_current(pages_of(app)) == PAGE_CATEGORIES;
    page->list.selected = skips_sums ? pages_of(app)->categories.sum_count : 0;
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
    struct memory_page *page =
        input->key == MOUSE_MOVE || input->key == MOUSE_RELEASE ? NULL : ready(app);
    if (!page)
        return;
    state->is_in_stack =
        state->pages.category && area_contains(state->stack_list.rows, input->x, input->y);
    const struct list_click click =
        list_mouse(state->is_in_stack ? &state->stack_list : &page->list, input);
    if (click.kind == CLICK_TITLE)
        sort_by(app, click.column);
    else if (click.kind == CLICK_AGAIN && !state->is_in_stack)
        enter(app, 0);
}

static bool back(struct app *app)
{
    struct memory_state *state = memory_state_of(app);
    if (state->is_in_stack)
        state->is_in_stack = false;
    else if (current_page(app)->filter.length)
        filter(app, TEXT(""));
    else
        return app->history.count <= state->history_count && leave_page(state);
    return true;
}

/* The table, or a block with its stack. */
static void copy(struct app *app, struct buffer *out)
{
    struct memory_state *state = memory_state_of(app);
    const struct memory_page *page = ready(app);
    if (page && state->pages.category) {
        list_print(&page->list, page->list.selected, 1, out);
        memory_update_stack(state);
        ARRAY_EACH (const frame_id, frame, &state->stack) {
            utf8_add_printable(out, text_of(frames_get(&app->document->frames, *frame)->name));
            buffer_add_char(out, '\n');
        }
    } else if (page) {
        list_print(&page->list, 0, page->list.count, out);
    }
}

static const struct action block_actions[] = {
    {.help = "Among blocks"},
    {"<Enter>", NULL, "Show the block's life on the timeline", enter, .hint = "Enter timeline"},
    {"<Tab>", NULL, "Scroll the stack, or the blocks again", toggle_stack, .hint = "Tab stack"},
    {"s r > <", NULL, "List the largest first, or the earliest", sort, .hint = "s order"},
    {"t", NULL, "Show the call tree of these blocks", show_tree, VIEW_TREE, "t tree"},
    {"f", NULL, "Show their flame graph", show_tree, VIEW_FLAME, "f flame"},
    {0},
};

static const struct action actions[] = {
    {.help = "Memory"},
    LIST_ACTIONS(move),
    {"<Enter> l <Right>", "enter", "List a category's blocks, or a generation's categories", enter,
     .hint = "Enter open"},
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
    {"> s", "sort-next", "Sort by the next column", sort, 1, ">/< sort"},
    {"<", "sort-previous", "Sort by the previous column", sort, -1},
    {"r", "reverse", "Reverse the order", sort, .hint = "& filter"},
    {"n", "next-match", "Go to the next match of the search", step_match, 1},
    {"N", "previous-match", "Go to the previous match", step_match, -1},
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
    return pages_of(app)->category ? block_actions : NULL;
}

const struct view memory_view = {
    .name = "Memory",
    .actions = actions,
    .legend = legend,
    .new_state = new_state,
    .free_state = free_state,
    .draw = memory_draw,
    .mouse = mouse,
    .mode_actions = mode_actions,
    .back = back,
    .search = search,
    .filter = filter,
    .copy = copy,
};
