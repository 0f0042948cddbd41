/* The keys that the Tree and Flame views share. */
#include "core/base/utf8.h"
#include "tui/views/calltree/tree_state.h"
#include "tui/views/timeline/timeline.h"

bool tree_has_option(const struct tree_state *shown, enum tree_toggle option)
{
    const struct tree_options *options = &shown->options;
    const bool is_on[TREE_TOGGLE_LIMIT] = {
        [OPTION_INVERT] = options->shape == TREE_INVERTED,
        [OPTION_TOP_FUNCTIONS] = options->shape == TREE_TOP_FUNCTIONS,
        [OPTION_BY_THREAD] = options->by_thread,
        [OPTION_ALL_STATES] = options->all_states || options->by_state,
        [OPTION_BY_STATE] = options->by_state,
        [OPTION_HIDE_SYSTEM] = options->hides_system,
        [OPTION_FLATTEN_RECURSION] = options->flattens_recursion,
        [OPTION_ONE_LANE] = shown->weights.keeps_to_lane,
        [OPTION_BYTES] = shown->weights.is_bytes,
    };
    return is_on[option];
}

/* A subtree has no place in another shape, but its function has: what is hot within this? */
static void change_shape(struct tree_state *shown, enum tree_shape shape)
{
    const struct tree_node *top = tree_node(shown, shown->top);
    if (shown->tree.options.shape == TREE_TOP_DOWN && top->kind == NODE_FUNCTION)
        shown->options.focus = top->function;
    shown->options.shape = shape;
}

static void set_option(struct tree_state *shown, enum tree_toggle option, bool is_on)
{
    struct tree_options *options = &shown->options;
    switch (option) {
    case OPTION_INVERT:
        change_shape(shown, is_on ? TREE_INVERTED : TREE_TOP_DOWN);
        break;
    case OPTION_TOP_FUNCTIONS:
        change_shape(shown, is_on ? TREE_TOP_FUNCTIONS : TREE_TOP_DOWN);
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
        shown->weights.keeps_to_lane = is_on;
        break;
    default:
        if (is_on)
            weights_use_blocks(&shown->weights, &(struct memory_filter){0}, NULL);
        else
            weights_use_samples(&shown->weights);
    }
    shown->is_stale = true;
}

void tree_toggle(struct app *app, int option)
{
    struct tree_state *shown = tree_state_of(app);
    const bool is_of_threads = option == OPTION_BY_THREAD || option == OPTION_ALL_STATES ||
                               option == OPTION_BY_STATE || option == OPTION_ONE_LANE;
    if (is_of_threads && shown->weights.is_bytes)
        app_say(app, STYLE_DIM, "Allocations have no threads or states; b goes back to samples");
    else
        set_option(shown, (enum tree_toggle)option,
                   !tree_has_option(shown, (enum tree_toggle)option));
}

void tree_toggle_chains(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *shown = tree_state_of(app);
    shown->flips_folding ^= true;
    ARRAY_EACH (struct node_flags, flags, &shown->flags)
        flags->is_unfolded = false;
}

static void remember(struct app *app)
{
    struct tree_state *shown = tree_state_of(app);
    ARRAY_PUSH(&shown->narrowings,
               (struct narrowing){app->history.count, shown->options.focus,
                                  tree_node(shown, shown->top)->depth, shown->filter.length > 0});
}

/* Returns whether that is any wider than it was. */
static bool widen_to(struct tree_state *shown, struct narrowing wider)
{
    const node_id top = tree_ancestor(shown, shown->top, wider.top_depth);
    const bool drops_filter = shown->filter.length && !wider.had_filter;
    const bool rebuilds = drops_filter || shown->options.focus != wider.focus;
    const bool changes = rebuilds || top != shown->top;
    if (drops_filter)
        buffer_truncate(&shown->filter, 0);
    shown->options.focus = wider.focus;
    shown->is_stale |= rebuilds;
    shown->top = top;
    tree_open_to(shown, shown->cursor);
    return changes;
}

bool tree_back(struct app *app)
{
    struct tree_state *shown = tree_state_of(app);
    while (shown->narrowings.count) {
        const struct narrowing last = shown->narrowings.items[shown->narrowings.count - 1];
        if (app->history.count > last.history_count)
            break;
        shown->narrowings.count--;
        if (widen_to(shown, last))
            return true;
    }
    return false;
}

void tree_focus_subtree(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *shown = tree_state_ready(app);
    if (!shown || shown->cursor == shown->top)
        return;
    remember(app);
    shown->top = shown->cursor;
    tree_open_to(shown, calltree_heaviest(&shown->tree, shown->top));
}

void tree_focus_function(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *shown = tree_state_ready(app);
    if (!shown)
        return;
    const struct tree_node *node = tree_node(shown, shown->cursor);
    if (node->kind != NODE_FUNCTION || node->function == FUNCTION_SYSTEM) {
        app_say(app, STYLE_DIM, "This is not a function; w zooms in on it");
        return;
    }
    remember(app);
    shown->options.focus = node->function;
    shown->top = shown->cursor = ROOT_NODE;
    shown->is_stale = true;
}

/* A step that showed only more of the same chain would seem to do nothing. */
void tree_widen(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *shown = tree_state_of(app);
    const struct tree_node *top = tree_node(shown, shown->top);
    struct narrowing wider = {.had_filter = true};
    if (top->depth) {
        const struct tree_node *above = top;
        while (above->depth && above->count == top->count)
            above = tree_node(shown, above->parent);
        wider.top_depth = above->depth;
        wider.focus = shown->options.focus;
    } else {
        shown->narrowings.count = 0;
    }
    if (!widen_to(shown, wider))
        app_say(app, STYLE_DIM, "This is the whole tree");
}

void tree_widen_fully(struct app *app, int unused)
{
    (void)unused;
    tree_state_of(app)->narrowings.count = 0;
    buffer_truncate(&tree_state_of(app)->search, 0);
    widen_to(tree_state_of(app), (struct narrowing){0});
}

void tree_show_blocks(struct app *app, enum view_id view, const struct memory_filter *blocks,
                      const char *caption)
{
    struct tree_state *shown = tree_state_of(app);
    tree_widen_fully(app, 0);
    shown->cursor = ROOT_NODE;
    weights_use_blocks(&shown->weights, blocks, caption);
    app_show_view(app, view);
}

void tree_follow_heaviest(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *shown = tree_state_ready(app);
    if (shown)
        tree_select(shown, calltree_heaviest(&shown->tree, shown->cursor));
}

void tree_step_match(struct app *app, int is_backward)
{
    struct tree_state *shown = tree_state_ready(app);
    if (!shown)
        return;
    const struct text text = buffer_text(&shown->search);
    const node_id match =
        text.length ? calltree_search(&shown->tree, shown->cursor, text, is_backward) : 0;
    if (match)
        tree_select(shown, match);
    else if (text.length)
        app_say(app, STYLE_WARNING, "No function in this tree matches \"%.*s\"", TEXT_ARGS(text));
    else
        app_say(app, STYLE_DIM, "Search with / first");
}

void tree_search(struct app *app, struct text text)
{
    struct tree_state *shown = tree_state_of(app);
    buffer_truncate(&shown->search, 0);
    buffer_add(&shown->search, text);
    if (text.length && tree_state_ready(app) && !tree_matches(shown, shown->cursor))
        tree_step_match(app, false);
}

void tree_filter(struct app *app, struct text text)
{
    struct tree_state *shown = tree_state_of(app);
    if (text_equal(text, buffer_text(&shown->filter)))
        return;
    if (!shown->filter.length)
        remember(app);
    buffer_truncate(&shown->filter, 0);
    buffer_add(&shown->filter, text);
    if (text.length)
        shown->cursor = ROOT_NODE; /* the next tree then selects the first match */
    shown->is_stale = true;
}

static struct whereabouts whereabouts_of(struct tree_state *shown, node_id id)
{
    const unsigned running = 1U << STATE_RUNNING | 1U << STATE_NONE;
    struct whereabouts part = {
        .test = {&shown->stacks, tree_node(shown, id)->function},
        .states = tree_has_option(shown, OPTION_ALL_STATES) ? ~0U : running,
    };
    for (; id; id = tree_node(shown, id)->parent) {
        const struct tree_node *node = tree_node(shown, id);
        if (node->kind == NODE_THREAD)
            part.thread = node->thread;
        else if (node->kind == NODE_STATE)
            part.states = 1U << node->state;
    }
    return part;
}

void tree_enter(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *shown = tree_state_ready(app);
    if (!shown || chain_unfold(shown, shown->cursor))
        return;
    const struct tree_node *node = tree_node(shown, shown->cursor);
    if (node->kind == NODE_THREAD) {
        timeline_show_time(app, app->place.cursor_ns, trace_thread_lane(app->trace, node->thread));
    } else if (node->kind == NODE_FUNCTION && node->function != FUNCTION_SYSTEM) {
        struct whereabouts part = whereabouts_of(shown, shown->cursor);
        weights_show(&shown->weights, app, &part);
        stack_test_clear(&part.test);
    } else {
        app_say(app, STYLE_DIM, "Only a function or a thread has a place on the timeline");
    }
}

/* The cursor's node and those above it, with their names in full. */
void tree_copy(struct app *app, struct buffer *out)
{
    struct tree_state *shown = tree_state_ready(app);
    struct buffer line = {0};
    for (node_id id = shown ? shown->cursor : 0; id > ROOT_NODE;
         id = tree_node(shown, id)->parent) {
        const int64_t total = tree_node(shown, id)->total;
        buffer_truncate(&line, 0);
        buffer_printf(&line, "%10s %6s  ", tree_weight(shown, total).text,
                      format_percent(calltree_percent(&shown->tree, total)).text);
        calltree_describe(&shown->tree, id, &line);
        buffer_printf(&line, "  %s  ", tree_function(shown, id).image);
        tree_describe_source(shown, id, &line);
        while (text_ends_with(buffer_text(&line), " "))
            buffer_truncate(&line, line.length - 1);
        utf8_add_printable(out, buffer_text(&line));
        buffer_add_char(out, '\n');
    }
    buffer_clear(&line);
}
