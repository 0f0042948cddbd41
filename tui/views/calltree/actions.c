/* The keys that the Tree and Flame views share. */
#include "core/base/utf8.h"
#include "tui/views/calltree/tree_state.h"
#include "tui/views/calltree/view.h"
#include "tui/views/timeline/timeline.h"

bool tree_toggle_is_on(const struct tree_state *state, enum tree_toggle toggle)
{
    const struct tree_options *options = &state->options;
    const bool is_on[TREE_TOGGLE_LIMIT] = {
        [TOGGLE_INVERT] = options->shape == TREE_INVERTED,
        [TOGGLE_TOP_FUNCTIONS] = options->shape == TREE_TOP_FUNCTIONS,
        [TOGGLE_BY_THREAD] = options->by_thread,
        [TOGGLE_ALL_STATES] = options->all_states || options->by_state,
        [TOGGLE_BY_STATE] = options->by_state,
        [TOGGLE_HIDE_SYSTEM] = options->hides_system,
        [TOGGLE_FLATTEN_RECURSION] = options->flattens_recursion,
        [TOGGLE_ONE_LANE] = state->weights.keeps_to_lane,
        [TOGGLE_BYTES] = state->weights.is_bytes,
        [TOGGLE_EVENTS] = weights_are_events(&state->weights),
        [TOGGLE_COUNT] = weights_are_events(&state->weights) && state->weights.by_count,
    };
    return is_on[toggle];
}

/* A subtree has no place in another shape, but its function has: what is hot within this? */
static void change_shape(struct tree_state *state, enum tree_shape shape)
{
    const struct tree_node *top = tree_node(state, state->top);
    if (state->tree.options.shape == TREE_TOP_DOWN && top->kind == NODE_FUNCTION)
        state->options.focus = top->function;
    state->options.shape = shape;
}

static void change_events(struct app *app, enum tree_toggle toggle)
{
    struct weights *weights = &tree_state_of(app)->weights;
    weights_follow_lane(weights, app);
    if (toggle == TOGGLE_COUNT && !weights_are_events(weights)) {
        app_say(app, STYLE_DIM, "That is for a tree of events, which E makes");
    } else if (toggle == TOGGLE_COUNT) {
        weights->by_count ^= true;
        weights->is_gathered = false;
    } else if (weights_use_next(weights, app_trace(app))) {
        tree_widen_fully(app, 0);
    } else {
        app_say(app, STYLE_DIM, "No other events in this trace have stacks");
    }
}

void tree_toggle(struct app *app, int toggle)
{
    if (toggle == TOGGLE_EVENTS || toggle == TOGGLE_COUNT) {
        change_events(app, (enum tree_toggle)toggle);
        return;
    }
    struct tree_state *state = tree_state_of(app);
    struct tree_options *options = &state->options;
    const bool is_on = !tree_toggle_is_on(state, (enum tree_toggle)toggle);
    bool *const flags[TREE_TOGGLE_LIMIT] = {
        [TOGGLE_BY_THREAD] = &options->by_thread,
        [TOGGLE_ALL_STATES] = &options->all_states,
        [TOGGLE_BY_STATE] = &options->by_state,
        [TOGGLE_HIDE_SYSTEM] = &options->hides_system,
        [TOGGLE_FLATTEN_RECURSION] = &options->flattens_recursion,
        [TOGGLE_ONE_LANE] = &state->weights.keeps_to_lane,
    };
    const bool is_of_threads = toggle == TOGGLE_BY_THREAD || toggle == TOGGLE_ALL_STATES ||
                               toggle == TOGGLE_BY_STATE || toggle == TOGGLE_ONE_LANE;
    if (is_of_threads && state->weights.is_bytes) {
        app_say(app, STYLE_DIM, "Allocations have no threads or states; b goes back to samples");
        return;
    }
    if (toggle == TOGGLE_ALL_STATES)
        options->by_state = false;
    if (flags[toggle])
        *flags[toggle] = is_on;
    else if (toggle != TOGGLE_BYTES)
        change_shape(state, !is_on                    ? TREE_TOP_DOWN
                            : toggle == TOGGLE_INVERT ? TREE_INVERTED
                                                      : TREE_TOP_FUNCTIONS);
    else if (is_on)
        weights_use_blocks(&state->weights, &(struct memory_filter){0}, NULL);
    else
        weights_use_samples(&state->weights);
    state->is_stale = true;
}

void tree_toggle_chains(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *state = tree_state_of(app);
    state->flips_folding ^= true;
    ARRAY_EACH (struct node_flags, flags, &state->flags)
        flags->is_unfolded = false;
}

/* This is the document's, so that the timeline's stacks are those of the tree. */
void tree_toggle_inlined(struct app *app, int unused)
{
    (void)unused;
    struct frames *frames = &app->document->frames;
    if (!frames->hides_inlined && !frames->has_read_inlined &&
        !baseline_document(app)->frames.has_read_inlined) {
        app_say(app, STYLE_DIM, "No function here is known to be inlined");
        return;
    }
    frames->hides_inlined ^= true;
    tree_state_of(app)->is_stale = true;
}

static struct narrowing current_narrowing(struct app *app)
{
    const struct tree_state *state = tree_state_of(app);
    const struct tree_options *options = &state->options;
    return (struct narrowing){
        app->history.count,       options->focus,      tree_node(state, state->top)->depth,
        state->filter.length > 0, options->cuts.count, options->by_image,
        options->folds_recursion};
}

void tree_remember(struct app *app)
{
    ARRAY_PUSH(&tree_state_of(app)->narrowings, current_narrowing(app));
}

/* Returns whether that is any wider than it was. */
static bool widen_to(struct tree_state *state, struct narrowing wider)
{
    const node_id top = tree_ancestor(state, state->top, wider.top_depth);
    const bool drops_filter = state->filter.length && !wider.had_filter;
    struct tree_options *options = &state->options;
    const bool rebuilds =
        drops_filter || options->focus != wider.focus || options->cuts.count > wider.cut_count ||
        options->by_image != wider.by_image || options->folds_recursion != wider.folds_recursion;
    const bool changes = rebuilds || top != state->top;
    if (drops_filter)
        buffer_truncate(&state->filter, 0);
    options->focus = wider.focus;
    options->cuts.count = MIN(options->cuts.count, wider.cut_count);
    options->by_image = wider.by_image;
    options->folds_recursion = wider.folds_recursion;
    state->is_stale |= rebuilds;
    state->top = top;
    tree_open_to(state, state->cursor);
    return changes;
}

bool tree_back(struct app *app)
{
    struct tree_state *state = tree_state_of(app);
    while (state->narrowings.count) {
        const struct narrowing last = state->narrowings.items[state->narrowings.count - 1];
        if (app->history.count > last.history_count)
            break;
        state->narrowings.count--;
        if (widen_to(state, last))
            return true;
    }
    return false;
}

void tree_focus_subtree(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *state = tree_state_ready(app);
    if (!state || state->cursor == state->top)
        return;
    tree_remember(app);
    state->top = state->cursor;
    tree_open_to(state, calltree_heaviest(&state->tree, state->top));
}

void tree_focus_function(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *state = tree_state_ready(app);
    if (!state)
        return;
    const struct tree_node *node = tree_node(state, state->cursor);
    if (node->kind != NODE_FUNCTION || node->function == FUNCTION_SYSTEM) {
        app_say(app, STYLE_DIM, "This is not a function; w zooms in on it");
        return;
    }
    tree_remember(app);
    state->options.focus = node->function;
    state->top = state->cursor = ROOT_NODE;
    state->is_stale = true;
}

/* A step that showed only more of the same chain would seem to do nothing. */
void tree_widen(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *state = tree_state_of(app);
    const struct tree_node *top = tree_node(state, state->top);
    struct narrowing wider = current_narrowing(app);
    if (top->depth) {
        const struct tree_node *above = top;
        while (above->depth && node_samples(above) == node_samples(top))
            above = tree_node(state, above->parent);
        wider.top_depth = above->depth;
    } else {
        /* Only the surgery is left for Esc to undo. */
        wider.focus = 0;
        ARRAY_EACH (struct narrowing, earlier, &state->narrowings) {
            earlier->focus = earlier->top_depth = 0;
            earlier->had_filter = true;
        }
    }
    if (!widen_to(state, wider))
        app_say(app, STYLE_DIM, "This is the whole tree");
}

void tree_widen_fully(struct app *app, int unused)
{
    (void)unused;
    app->place.excerpt = 0;
    tree_state_of(app)->narrowings.count = 0;
    buffer_truncate(&tree_state_of(app)->search, 0);
    widen_to(tree_state_of(app), (struct narrowing){0});
}

void tree_weigh_blocks(struct app *app, const struct memory_filter *blocks, const char *caption)
{
    struct tree_state *state = tree_state_of(app);
    tree_widen_fully(app, 0);
    state->cursor = ROOT_NODE;
    weights_use_blocks(&state->weights, blocks, caption);
}

void tree_show_events(struct app *app, struct event_source source)
{
    struct tree_state *state = tree_state_of(app);
    tree_widen_fully(app, 0);
    state->cursor = ROOT_NODE;
    weights_use_events(&state->weights, source);
    app_show_view(app, VIEW_TREE);
}

void tree_weigh_changes(struct app *app)
{
    struct tree_state *state = tree_state_of(app);
    tree_widen_fully(app, 0);
    state->cursor = ROOT_NODE;
    weights_use_events(&state->weights, (struct event_source){0});
    state->weights.is_chosen = false;
    tree_follow_heaviest(app, 0);
}

void tree_weigh_excerpt(struct app *app, struct profile *profile, const char *caption,
                        const char *function)
{
    struct tree_state *state = tree_state_of(app);
    tree_widen_fully(app, 0);
    state->cursor = ROOT_NODE;
    weights_use_excerpt(&state->weights, app, profile, caption);
    if (!tree_state_ready(app))
        return;
    for (node_id id = calltree_heaviest(&state->tree, ROOT_NODE); id;
         id = tree_node(state, id)->parent) {
        if (tree_node(state, id)->kind == NODE_FUNCTION &&
            strcmp(tree_function(state, id).name, function) == 0) {
            tree_select(state, id);
            break;
        }
    }
}

void tree_follow_heaviest(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *state = tree_state_ready(app);
    if (state)
        tree_select(state, calltree_heaviest(&state->tree, state->cursor));
}

void tree_step_match(struct app *app, int is_backward)
{
    struct tree_state *state = tree_state_ready(app);
    if (!state)
        return;
    const struct text text = buffer_text(&state->search);
    const node_id match =
        text.length ? calltree_search(&state->tree, state->cursor, text, is_backward) : 0;
    if (match)
        tree_select(state, match);
    else if (text.length)
        app_say(app, STYLE_WARNING, "No function in this tree matches \"%.*s\"", TEXT_ARGS(text));
    else
        app_say(app, STYLE_DIM, "Search with / first");
}

void tree_search(struct app *app, struct text text)
{
    struct tree_state *state = tree_state_of(app);
    buffer_set(&state->search, text);
    if (text.length && tree_state_ready(app) && !tree_matches(state, state->cursor))
        tree_step_match(app, false);
}

void tree_filter(struct app *app, struct text text)
{
    struct tree_state *state = tree_state_of(app);
    if (text_equal(text, buffer_text(&state->filter)))
        return;
    if (!state->filter.length)
        tree_remember(app);
    buffer_set(&state->filter, text);
    if (text.length)
        state->cursor = ROOT_NODE; /* the next tree then selects the first match */
    state->is_stale = true;
}

static struct whereabouts whereabouts_of(struct tree_state *state, node_id id)
{
    const unsigned running = 1U << STATE_RUNNING | 1U << STATE_NONE;
    struct whereabouts part = {
        .test = {state->stacks, tree_node(state, id)->function},
        .states = tree_toggle_is_on(state, TOGGLE_ALL_STATES) ? ~0U : running,
    };
    for (; id; id = tree_node(state, id)->parent) {
        const struct tree_node *node = tree_node(state, id);
        if (node->kind == NODE_THREAD)
            part.thread = node_thread(node);
        else if (node->kind == NODE_STATE)
            part.states = 1U << node->state;
    }
    return part;
}

void tree_enter(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *state = tree_state_ready(app);
    if (!state || chain_unfold(state, state->cursor))
        return;
    const struct tree_node *node = tree_node(state, state->cursor);
    if (!node->count) {
        app_say(app, STYLE_DIM, "It is only in the baseline");
    } else if (node->kind == NODE_THREAD && node_thread(node) != node->key) {
        app_say(app, STYLE_DIM, "This stands for every thread of that name");
    } else if (node->kind == NODE_THREAD) {
        timeline_show_time(app, app->place.cursor_ns,
                           trace_thread_lane(app_trace(app), node->thread));
    } else if (node->kind == NODE_FUNCTION && node->function != FUNCTION_SYSTEM) {
        struct whereabouts part = whereabouts_of(state, state->cursor);
        weights_show(&state->weights, app, &part);
        stack_test_clear(&part.test);
    } else {
        app_say(app, STYLE_DIM, "Only a function or a thread has a place on the timeline");
    }
}

/* On a thread or a state, it is the function that ends its heaviest stack. */
struct frame_choice tree_chosen_frame(struct app *app)
{
    struct tree_state *state = tree_state_ready(app);
    if (!state)
        return (struct frame_choice){0};
    const bool is_function = tree_node(state, state->cursor)->kind == NODE_FUNCTION;
    const node_id id = is_function ? state->cursor : calltree_heaviest(&state->tree, state->cursor);
    const frame_id frame = tree_node(state, id)->frame;
    const struct text name = text_of(tree_function(state, id).name);
    /* A slice has no frame in the tree, but it has callers and callees all the same. */
    const bool is_slice = !frame && frames_have_name(state->stacks->frames, name);
    return (struct frame_choice){is_slice ? frames_add_name(state->stacks->frames, name) : frame};
}

/* The cursor's node and those above it, with their names in full. */
void tree_copy(struct app *app, struct buffer *out)
{
    struct tree_state *state = tree_state_ready(app);
    struct buffer line = {0};
    for (node_id id = state ? state->cursor : 0; id > ROOT_NODE;
         id = tree_node(state, id)->parent) {
        const int64_t total = tree_node(state, id)->total;
        buffer_truncate(&line, 0);
        if (tree_is_compared(state)) {
            const struct difference difference = tree_difference(state, id);
            buffer_printf(&line, "%10s → %10s %10s %s  ",
                          tree_weight(state, difference.before).text,
                          tree_weight(state, total).text,
                          format_change(&state->scale, difference).text, change_mark(difference));
        } else {
            buffer_printf(&line, "%10s %6s  ", tree_weight(state, total).text,
                          format_percent(calltree_percent(&state->tree, total)).text);
        }
        calltree_describe(&state->tree, id, &line);
        buffer_printf(&line, "  %s  ", tree_function(state, id).image);
        tree_describe_source(state, id, &line);
        while (text_ends_with(buffer_text(&line), " "))
            buffer_truncate(&line, line.length - 1);
        utf8_add_printable(out, buffer_text(&line));
        buffer_add_char(out, '\n');
    }
    buffer_clear(&line);
}
