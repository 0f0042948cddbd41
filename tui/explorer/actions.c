/* The keys that the Tree and Flame views share. */
#include "core/base/utf8.h"
#include "tui/explorer/explorer.h"
#include "tui/timeline/timeline.h"

bool explorer_has_option(const struct explorer *explorer, enum explorer_option option)
{
    const struct tree_options *options = &explorer->options;
    const bool is_on[EXPLORER_OPTION_LIMIT] = {
        [OPTION_INVERT] = options->shape == TREE_INVERTED,
        [OPTION_TOP_FUNCTIONS] = options->shape == TREE_TOP_FUNCTIONS,
        [OPTION_BY_THREAD] = options->by_thread,
        [OPTION_ALL_STATES] = options->all_states || options->by_state,
        [OPTION_BY_STATE] = options->by_state,
        [OPTION_HIDE_SYSTEM] = options->hides_system,
        [OPTION_FLATTEN_RECURSION] = options->flattens_recursion,
        [OPTION_ONE_LANE] = explorer->weights.keeps_to_lane,
        [OPTION_BYTES] = explorer->weights.is_bytes,
    };
    return is_on[option];
}

/* A subtree has no place in another shape, but its function has: what is hot within this? */
static void change_shape(struct explorer *explorer, enum tree_shape shape)
{
    const struct tree_node *top = explorer_node(explorer, explorer->top);
    if (explorer->tree.options.shape == TREE_TOP_DOWN && top->kind == NODE_FUNCTION)
        explorer->options.focus = top->function;
    explorer->options.shape = shape;
}

static void set_option(struct explorer *explorer, enum explorer_option option, bool is_on)
{
    struct tree_options *options = &explorer->options;
    switch (option) {
    case OPTION_INVERT:
        change_shape(explorer, is_on ? TREE_INVERTED : TREE_TOP_DOWN);
        break;
    case OPTION_TOP_FUNCTIONS:
        change_shape(explorer, is_on ? TREE_TOP_FUNCTIONS : TREE_TOP_DOWN);
        break;
    case OPTION_BY_THREAD:
        options->by_thread = is_on;
        break;
    case OPTION_ALL_STATES:
        options->all_states = is_on;
        options->by_state = false;
        break;
    case OPTION_BY_STATE:
        options->by_state = is_on;
        break;
    case OPTION_HIDE_SYSTEM:
        options->hides_system = is_on;
        break;
    case OPTION_FLATTEN_RECURSION:
        options->flattens_recursion = is_on;
        break;
    case OPTION_ONE_LANE:
        explorer->weights.keeps_to_lane = is_on;
        break;
    default:
        if (is_on)
            weights_use_blocks(&explorer->weights, &(struct memory_filter){0}, NULL);
        else
            weights_use_samples(&explorer->weights);
    }
    explorer->is_stale = true;
}

void explorer_toggle(struct app *app, int option)
{
    struct explorer *explorer = explorer_of(app);
    const bool is_of_threads = option == OPTION_BY_THREAD || option == OPTION_ALL_STATES ||
                               option == OPTION_BY_STATE || option == OPTION_ONE_LANE;
    if (is_of_threads && explorer->weights.is_bytes)
        app_say(app, STYLE_DIM, "Allocations have no threads or states; b goes back to samples");
    else
        set_option(explorer, (enum explorer_option)option,
                   !explorer_has_option(explorer, (enum explorer_option)option));
}

void explorer_toggle_chains(struct app *app, int unused)
{
    (void)unused;
    struct explorer *explorer = explorer_of(app);
    explorer->flips_folding ^= true;
    ARRAY_EACH (struct node_flags, flags, &explorer->flags)
        flags->is_unfolded = false;
}

static void remember(struct app *app)
{
    struct explorer *explorer = explorer_of(app);
    ARRAY_PUSH(&explorer->narrowings,
               (struct narrowing){app->history.count, explorer->options.focus,
                                  explorer_node(explorer, explorer->top)->depth,
                                  explorer->filter.length > 0});
}

/* Returns whether that is any wider than it was. */
static bool widen_to(struct explorer *explorer, struct narrowing wider)
{
    const node_id top = explorer_ancestor(explorer, explorer->top, wider.top_depth);
    const bool drops_filter = explorer->filter.length && !wider.had_filter;
    const bool rebuilds = drops_filter || explorer->options.focus != wider.focus;
    const bool changes = rebuilds || top != explorer->top;
    if (drops_filter)
        buffer_truncate(&explorer->filter, 0);
    explorer->options.focus = wider.focus;
    explorer->is_stale |= rebuilds;
    explorer->top = top;
    explorer_open_to(explorer, explorer->cursor);
    return changes;
}

bool explorer_back(struct app *app)
{
    struct explorer *explorer = explorer_of(app);
    while (explorer->narrowings.count) {
        const struct narrowing last = explorer->narrowings.items[explorer->narrowings.count - 1];
        if (app->history.count > last.history_count)
            break;
        explorer->narrowings.count--;
        if (widen_to(explorer, last))
            return true;
    }
    return false;
}

void explorer_focus_subtree(struct app *app, int unused)
{
    (void)unused;
    struct explorer *explorer = explorer_ready(app);
    if (!explorer || explorer->cursor == explorer->top)
        return;
    remember(app);
    explorer->top = explorer->cursor;
    explorer_open_to(explorer, calltree_heaviest(&explorer->tree, explorer->top));
}

void explorer_focus_function(struct app *app, int unused)
{
    (void)unused;
    struct explorer *explorer = explorer_ready(app);
    if (!explorer)
        return;
    const struct tree_node *node = explorer_node(explorer, explorer->cursor);
    if (node->kind != NODE_FUNCTION || node->function == FUNCTION_SYSTEM) {
        app_say(app, STYLE_DIM, "This is not a function; w zooms in on it");
        return;
    }
    remember(app);
    explorer->options.focus = node->function;
    explorer->top = explorer->cursor = ROOT_NODE;
    explorer->is_stale = true;
}

/* A step that showed only more of the same chain would seem to do nothing. */
void explorer_widen(struct app *app, int unused)
{
    (void)unused;
    struct explorer *explorer = explorer_of(app);
    const struct tree_node *top = explorer_node(explorer, explorer->top);
    struct narrowing wider = {.had_filter = true};
    if (top->depth) {
        const struct tree_node *above = top;
        while (above->depth && above->count == top->count)
            above = explorer_node(explorer, above->parent);
        wider.top_depth = above->depth;
        wider.focus = explorer->options.focus;
    } else {
        explorer->narrowings.count = 0;
    }
    if (!widen_to(explorer, wider))
        app_say(app, STYLE_DIM, "This is the whole tree");
}

void explorer_widen_fully(struct app *app, int unused)
{
    (void)unused;
    explorer_of(app)->narrowings.count = 0;
    buffer_truncate(&explorer_of(app)->search, 0);
    widen_to(explorer_of(app), (struct narrowing){0});
}

void explorer_show_blocks(struct app *app, enum view_id view, const struct memory_filter *blocks,
                          const char *caption)
{
    struct explorer *explorer = explorer_of(app);
    explorer_widen_fully(app, 0);
    explorer->cursor = ROOT_NODE;
    weights_use_blocks(&explorer->weights, blocks, caption);
    app_show_view(app, view);
}

void explorer_follow_heaviest(struct app *app, int unused)
{
    (void)unused;
    struct explorer *explorer = explorer_ready(app);
    if (explorer)
        explorer_select(explorer, calltree_heaviest(&explorer->tree, explorer->cursor));
}

void explorer_step_match(struct app *app, int is_backward)
{
    struct explorer *explorer = explorer_ready(app);
    if (!explorer)
        return;
    const struct text text = buffer_text(&explorer->search);
    const node_id match =
        text.length ? calltree_search(&explorer->tree, explorer->cursor, text, is_backward) : 0;
    if (match)
        explorer_select(explorer, match);
    else if (text.length)
        app_say(app, STYLE_WARNING, "No function in this tree matches \"%.*s\"", TEXT_ARGS(text));
    else
        app_say(app, STYLE_DIM, "Search with / first");
}

void explorer_search(struct app *app, struct text text)
{
    struct explorer *explorer = explorer_of(app);
    buffer_truncate(&explorer->search, 0);
    buffer_add(&explorer->search, text);
    if (text.length && explorer_ready(app) && !explorer_matches(explorer, explorer->cursor))
        explorer_step_match(app, false);
}

void explorer_filter(struct app *app, struct text text)
{
    struct explorer *explorer = explorer_of(app);
    if (text_equal(text, buffer_text(&explorer->filter)))
        return;
    if (!explorer->filter.length)
        remember(app);
    buffer_truncate(&explorer->filter, 0);
    buffer_add(&explorer->filter, text);
    if (text.length)
        explorer->cursor = ROOT_NODE; /* the next tree then selects the first match */
    explorer->is_stale = true;
}

static struct whereabouts whereabouts_of(struct explorer *explorer, node_id id)
{
    const unsigned running = 1U << STATE_RUNNING | 1U << STATE_NONE;
    struct whereabouts part = {
        .test = {&explorer->stacks, explorer_node(explorer, id)->function},
        .states = explorer_has_option(explorer, OPTION_ALL_STATES) ? ~0U : running,
    };
    for (; id; id = explorer_node(explorer, id)->parent) {
        const struct tree_node *node = explorer_node(explorer, id);
        if (node->kind == NODE_THREAD)
            part.thread = node->thread;
        else if (node->kind == NODE_STATE)
            part.states = 1U << node->state;
    }
    return part;
}

void explorer_enter(struct app *app, int unused)
{
    (void)unused;
    struct explorer *explorer = explorer_ready(app);
    if (!explorer || chain_unfold(explorer, explorer->cursor))
        return;
    const struct tree_node *node = explorer_node(explorer, explorer->cursor);
    if (node->kind == NODE_THREAD) {
        timeline_show_time(app, app->place.cursor_ns, trace_thread_lane(app->trace, node->thread));
    } else if (node->kind == NODE_FUNCTION && node->function != FUNCTION_SYSTEM) {
        struct whereabouts part = whereabouts_of(explorer, explorer->cursor);
        weights_show(&explorer->weights, app, &part);
        stack_test_clear(&part.test);
    } else {
        app_say(app, STYLE_DIM, "Only a function or a thread has a place on the timeline");
    }
}

/* The cursor's node and those above it, with their names in full. */
void explorer_copy(struct app *app, struct buffer *out)
{
    struct explorer *explorer = explorer_ready(app);
    struct buffer line = {0};
    for (node_id id = explorer ? explorer->cursor : 0; id > ROOT_NODE;
         id = explorer_node(explorer, id)->parent) {
        const int64_t total = explorer_node(explorer, id)->total;
        buffer_truncate(&line, 0);
        buffer_printf(&line, "%10s %6s  ", explorer_weight(explorer, total).text,
                      format_percent(calltree_percent(&explorer->tree, total)).text);
        calltree_describe(&explorer->tree, id, &line);
        buffer_printf(&line, "  %s  ", explorer_function(explorer, id).image);
        explorer_describe_source(explorer, id, &line);
        while (text_ends_with(buffer_text(&line), " "))
            buffer_truncate(&line, line.length - 1);
        utf8_add_printable(out, buffer_text(&line));
        buffer_add_char(out, '\n');
    }
    buffer_clear(&line);
}
