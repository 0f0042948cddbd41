/* What the keys do to the function at the cursor, done to one that is named. */
#include "tui/views/calltree/tree_state.h"

/* The function is looked for in a tree that hides nothing. */
static bool focus_on(struct app *app, const char *name, struct error *error)
{
    struct tree_state *state = tree_state_of(app);
    const struct progress progress = app_progress(app);
    struct calltree whole = {0};
    const function_id function =
        tree_state_build(state, &whole, (struct tree_options){.all_states = true}, &progress)
            ? calltree_find_function(&whole, name, error)
            : 0;
    calltree_clear(&whole);
    if (!function)
        return false;
    tree_remember(app);
    state->options.focus = function;
    return true;
}

static bool cut_out(struct app *app, enum cut_kind kind, const char *name, struct error *error)
{
    struct tree_state *state = tree_state_of(app);
    struct cut cut = {kind};
    if (!cut_aim(&cut, state->stacks, name, error))
        return false;
    tree_remember(app);
    ARRAY_PUSH(&state->options.cuts, cut);
    return true;
}

bool tree_choose(struct app *app, enum choice choice, const char *name, struct error *error)
{
    struct tree_state *state = tree_state_of(app);
    const enum view_id view = app->place.view == VIEW_FLAME ? VIEW_FLAME : VIEW_TREE;
    app_show_view(app, view);
    if (choice == CHOOSE_KIND) {
        struct event_source source;
        if (!event_source_named(&source, app_trace(app), name, error))
            return false;
        tree_widen_fully(app, 0);
        weights_use_events(&state->weights, source);
    } else if (!tree_state_refresh(app, app_progress(app)) ||
               !(choice == CHOOSE_FOCUS
                     ? focus_on(app, name, error)
                     : cut_out(app, choice == CHOOSE_CHARGE ? CUT_CHARGE : CUT_PRUNE, name,
                               error))) {
        return false;
    }
    state->top = state->cursor = ROOT_NODE;
    state->is_stale = true;
    return true;
}
