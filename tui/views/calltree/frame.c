#include "core/query/calls/describe.h"
#include "core/query/metrics.h"
#include "core/query/overview.h"
#include "tui/screen/abridge.h"
#include "tui/screen/chip.h"
#include "tui/screen/sheet.h"
#include "tui/views/calltree/columns.h"
#include "tui/views/calltree/tree_state.h"

#define MIN_HEIGHT_FOR_DETAILS 14
#define MIN_HEIGHT_FOR_LONG_NAMES 30
#define MIN_WIDTH_FOR_WORDS 124
#define HOTTEST_SHOWN 8
#define FOCUS_NAME_COLUMNS 40
#define LINE_NUMBER_COLUMNS 7
#define WRAPPING_SLACK_COLUMNS 8 /* rows break at spaces, short of the edge */

static const struct {
    char key;
    const char *word, *words;
} chips[TREE_TOGGLE_LIMIT] = {
    [TOGGLE_INVERT] = {'i', "invert", "invert"},
    [TOGGLE_TOP_FUNCTIONS] = {'T', "top", "top functions"},
    [TOGGLE_BY_THREAD] = {'t', "threads", "by thread"},
    [TOGGLE_ALL_STATES] = {'a', "waits", "all states"},
    [TOGGLE_BY_STATE] = {'S', "states", "by state"},
    [TOGGLE_HIDE_SYSTEM] = {'H', "no system", "hide system"},
    [TOGGLE_FLATTEN_RECURSION] = {'r', "no recursion", "flatten recursion"},
    [TOGGLE_ONE_LANE] = {'L', "lane", "one lane"},
    [TOGGLE_BYTES] = {'b', "bytes", "bytes"},
    [TOGGLE_EVENTS] = {'E', "events", "events"},
    [TOGGLE_COUNT] = {'#', "count", "by count"},
};

struct function tree_function(const struct tree_state *state, node_id id)
{
    const struct tree_node *node = tree_node(state, id);
    struct function function =
        stack_table_function(state->stacks, node->kind == NODE_FUNCTION ? node->function : 0);
    function.is_system |= frames_get(state->stacks->frames, node->frame)->is_system;
    return function;
}

bool tree_is_inlined(const struct tree_state *state, node_id id)
{
    return frames_get(state->stacks->frames, tree_node(state, id)->frame)->is_inlined;
}

bool tree_matches(const struct tree_state *state, node_id id)
{
    const struct buffer *text = state->search.length ? &state->search : &state->filter;
    return text->length && text_contains(text_of(tree_function(state, id).name), buffer_text(text));
}

struct label tree_weight(const struct tree_state *state, int64_t weight)
{
    return format_tree_weight(&state->tree, weight, state->weights.unit);
}

void tree_describe_source(struct tree_state *state, node_id id, struct buffer *out)
{
    const frame_id frame = tree_node(state, id)->frame;
    describe_source(out, frames_get(state->stacks->frames, frame));
}

/* "1.20 s Running, from 1,200 samples". */
static void describe_total(const struct tree_state *state, struct buffer *out)
{
    struct trace *trace = state->stacks->frames->trace;
    const struct weights *weights = &state->weights;
    const struct tree_node *root = tree_node(state, ROOT_NODE);
    if (weights_are_events(weights)) {
        if (weights->unit == UNIT_NS)
            buffer_printf(out, "%s in ", tree_weight(state, root->total).text);
        buffer_printf(out, "%s of %s", format_counted(root->count, "event").text,
                      event_source_kind(weights->events, trace));
        return;
    }
    if (weights->unit == UNIT_SAMPLES) { /* of which there may be one */
        metric_describe(trace, trace->metric, root->total, out);
    } else {
        buffer_add_string(out, tree_weight(state, root->total).text);
        if (!weights->is_bytes)
            metric_describe_unit(trace, trace->metric, out);
    }
    if (profile_knows_states(&weights->profile))
        buffer_add_string(out, tree_toggle_is_on(state, TOGGLE_ALL_STATES) ? " in all states"
                                                                           : " Running");
    if (weights->is_bytes)
        buffer_printf(out, " allocated in %s", format_counted(root->count, "block").text);
    else if (overview_is_wall_time(trace))
        buffer_add_string(out, " running or waiting");
    else if (weights->unit == UNIT_NS && trace->has_clock)
        buffer_printf(out, ", from %s", format_counted(root->count, "sample").text);
}

/* "Running  1.20 s → 1.50 s, +300 ms (+25.0%): slower". The app's header has the ranges. */
static void draw_whole_change(const struct tree_state *state, struct area row)
{
    struct trace *trace = state->stacks->frames->trace;
    const struct weights *weights = &state->weights;
    const char *metric = metric_caption(trace, trace->metric);
    const char *what = weights_are_stock(weights)    ? "Persistent"
                       : weights->is_bytes           ? "Allocated"
                       : weights_are_events(weights) ? event_source_kind(weights->events, trace)
                       : metric                      ? metric
                       : weights->unit != UNIT_NS    ? unit_name(weights->unit)
                       : tree_toggle_is_on(state, TOGGLE_ALL_STATES) ? "All states"
                       : profile_knows_states(&weights->profile)     ? "Running"
                                                                     : "Sampled";
    const struct difference whole = tree_difference(state, ROOT_NODE);
    struct buffer text = {0};
    describe_change(&text, &state->scale, whole, row.width >= MIN_WIDTH_FOR_WORDS);
    const int x = area_text(row, 1, 0, text_of(what), STYLE_BOLD);
    area_text(row, x + 2, 0, buffer_text(&text),
              difference_is_real(whole) ? change_style(whole) : STYLE_PLAIN);
    buffer_clear(&text);
}

static void draw_heading(struct app *app, struct area row, bool is_built)
{
    if (is_built && tree_is_compared(tree_state_of(app))) {
        draw_whole_change(tree_state_of(app), row);
        return;
    }
    struct buffer text = {0};
    if (is_built && tree_node(tree_state_of(app), ROOT_NODE)->count)
        describe_total(tree_state_of(app), &text);
    struct buffer range = {0};
    app_describe_range(app, &range);
    const int x = area_printf(row, 1, 0, STYLE_BOLD, "In %s", buffer_string(&range));
    area_text(row, x + 3, 0, buffer_text(&text), STYLE_PLAIN);
    buffer_clear(&range);
    buffer_clear(&text);
}

static bool is_worth_offering(const struct tree_state *state, enum tree_toggle toggle)
{
    const struct weights *weights = &state->weights;
    if (toggle == TOGGLE_ALL_STATES || toggle == TOGGLE_BY_STATE)
        return !weights->is_bytes &&
               (tree_toggle_is_on(state, toggle) || profile_has_waits(&weights->profile) ||
                profile_has_waits(&weights->old_profile));
    if (toggle == TOGGLE_EVENTS || toggle == TOGGLE_COUNT)
        return weights_are_events(weights) &&
               (toggle == TOGGLE_EVENTS || weights->by_count || weights->unit == UNIT_NS);
    if (toggle == TOGGLE_BY_THREAD || toggle == TOGGLE_ONE_LANE)
        return !weights->is_bytes;
    return toggle != TOGGLE_BYTES || weights->is_bytes || weights->offers_bytes;
}

static void draw_chips(struct tree_state *state, struct area row)
{
    int x = 0;
    for (enum tree_toggle toggle = 0; toggle < TREE_TOGGLE_LIMIT; toggle++) {
        const char *words =
            row.width >= MIN_WIDTH_FOR_WORDS ? chips[toggle].words : chips[toggle].word;
        const bool is_on = tree_toggle_is_on(state, toggle);
        state->chips[toggle] = is_worth_offering(state, toggle)
                                   ? chip_draw(row, x, chips[toggle].key, words, is_on)
                                   : (struct area){0};
        x += state->chips[toggle].width;
    }
    const struct trace *trace = state->stacks->frames->trace;
    state->metric_chip =
        metrics_count(trace) > 1 && !state->weights.is_bytes && !weights_are_events(&state->weights)
            ? chip_draw(row, x, 'M', "metric", trace->metric != trace->default_metric)
            : (struct area){0};
}

bool tree_mouse(struct app *app, const struct user_input *input)
{
    if (input->key == MOUSE_PRESS &&
        area_contains(tree_state_of(app)->metric_chip, input->x, input->y)) {
        app_next_metric(app, 0);
        return true;
    }
    for (int toggle = 0; input->key == MOUSE_PRESS && toggle < TREE_TOGGLE_LIMIT; toggle++) {
        if (area_contains(tree_state_of(app)->chips[toggle], input->x, input->y)) {
            tree_toggle(app, toggle);
            return true;
        }
    }
    return false;
}

static void add_clause(struct buffer *out, const char *words, struct text name)
{
    buffer_printf(out, "%s%s", out->length ? " · " : "", words);
    abridge_name(out, name, FOCUS_NAME_COLUMNS);
}

void tree_describe_weighing(struct app *app, struct buffer *out)
{
    const struct tree_state *state = tree_state_of(app);
    const struct weights *weights = &state->weights;
    if (weights->is_excerpt)
        buffer_add(out, buffer_text(&weights->excerpt.caption));
    else if (weights->caption)
        buffer_add_string(out, weights->caption);
    if (weights_are_events(weights) && weights->events.lane != ROOT_LANE)
        add_clause(out,
                   "Events of: ", text_of(trace_lane(app_trace(app), weights->events.lane)->title));
    if (weights->lane)
        add_clause(out, "Lane: ", text_of(trace_lane(app_trace(app), weights->lane)->title));
    if (state->stacks->frames->hides_inlined)
        add_clause(out, "Real functions only (I shows inlined ones)", NO_TEXT);
    if (state->filter.length)
        add_clause(out, "Stacks with: ", buffer_text(&state->filter));
    ARRAY_EACH (const struct cut, cut, &state->options.cuts)
        add_clause(out, cut->kind == CUT_CHARGE ? "Charged: " : "Pruned: ",
                   text_of(cut->function ? cut->function : cut->image));
}

/* All that keeps the tree from being the whole of the range, plainly drawn. */
static void describe_narrowing(struct app *app, bool is_built, struct buffer *out)
{
    const struct tree_state *state = tree_state_of(app);
    tree_describe_weighing(app, out);
    if (state->options.by_image)
        add_clause(out, "By image", NO_TEXT);
    if (tree_folds_recursion(&state->options))
        add_clause(out, "Recursion folded", NO_TEXT);
    if (state->options.focus)
        add_clause(out, "All calls of: ",
                   text_of(stack_table_function(state->stacks, state->options.focus).name));
    if (is_built && state->top != ROOT_NODE) {
        struct buffer name = {0};
        calltree_describe(&state->tree, state->top, &name);
        add_clause(out, "Zoomed to: ", buffer_text(&name));
        buffer_clear(&name);
    }
    if (state->search.length) {
        add_clause(out, "Search: ", buffer_text(&state->search));
        buffer_add_string(out, " (n next, 0 clears)");
    }
}

static void describe_weights(const struct tree_state *state, int columns, struct buffer *out)
{
    const struct tree_node *node = tree_node(state, state->cursor);
    const struct calltree *tree = &state->tree;
    if (tree_is_compared(state)) {
        describe_change(out, &state->scale, tree_difference(state, state->cursor), true);
        if (columns >= MIN_WIDTH_FOR_WORDS && (node->self || node->before.self)) {
            buffer_add_string(out, " · self ");
            describe_change(out, &state->scale,
                            difference_in_self(&state->yardstick, node->before, node->after),
                            false);
        }
        return;
    }
    buffer_printf(out, "%s (%s), self %s", tree_weight(state, node->total).text,
                  format_percent(calltree_percent(tree, node->total)).text,
                  node->self ? tree_weight(state, node->self).text : "0");
    /* Without a clock, a row stands for any number of samples. */
    if (state->stacks->frames->trace->has_clock)
        buffer_printf(out, ", %s", format_counted(node->count, weights_noun(&state->weights)).text);
}

/* The image and the source, with the source's folder if there is room. */
static void draw_origin(struct tree_state *state, struct area row)
{
    const frame_id frame = tree_node(state, state->cursor)->frame;
    const struct frame_info *info = frames_get(state->stacks->frames, frame);
    const struct text path = text_of(info->file);
    struct buffer text = {0};
    buffer_printf(&text, "%s%s%s", info->is_inlined ? "Inlined  " : "", info->image,
                  info->image[0] ? "  " : "");
    if (shown_width(buffer_text(&text)) + shown_width(path) + LINE_NUMBER_COLUMNS <= row.width)
        buffer_add(&text, (struct text){path.data, path.length - text_basename(path).length});
    describe_source(&text, info);
    if (frame && frame_lacks_symbol(info))
        buffer_add_string(&text, info->image[0]
                                     ? "No symbol; --symbols takes its dSYM or binary"
                                     : "No symbol, and no image is known at this address");
    area_text(row, 1, 0, buffer_text(&text), STYLE_DIM);
    buffer_clear(&text);
}

/* The name is abridged only if it outgrows all the rows. Returns how many it took. */
static int draw_full_name(struct tree_state *state, struct rung rung, struct area area)
{
    const int columns = (area.width - WRAPPING_SLACK_COLUMNS) * area.height;
    struct buffer name = {0}, line = {0};
    calltree_describe(&state->tree, state->cursor, &name);
    if (rung.folded_count)
        chain_describe(state, rung, columns, &line);
    else
        abridge_name(&line, buffer_text(&name), columns);
    const int row_count = draw_paragraph(area_part(area, 1, 0, area.width, area.height),
                                         buffer_string(&line), STYLE_BOLD);
    buffer_clear(&line);
    buffer_clear(&name);
    return row_count;
}

static void draw_details(struct tree_state *state, struct area area)
{
    struct buffer text = {0};
    area_fill(area_row(area, 0), U'─', STYLE_DIM);
    describe_weights(state, area.width, &text);
    const int x = area_printf(area, 2, 0, STYLE_PLAIN, " %s ", buffer_string(&text));

    const struct rung rung = chain_rung_of(state, state->cursor);
    const int y = 1 + draw_full_name(state, rung, area_part(area, 0, 1, area.width, area.height));
    buffer_truncate(&text, 0);
    tree_describe_source(state, state->cursor, &text);
    if (rung.folded_count)
        area_text(area, 1, y, TEXT("Each calls only the next; Enter unfolds them"), STYLE_DIM);
    else if (y < area.height)
        draw_origin(state, area_row(area, y));
    else if (text.length)
        area_printf(area, x + 2, 0, STYLE_DIM, " %s ", buffer_string(&text));
    buffer_clear(&text);
}

static const char *why_empty(const struct tree_state *state)
{
    const struct weights *weights = &state->weights;
    if (!weights->profile.strands.count && weights->remark)
        return weights->remark;
    if (!weights->profile.strands.count && weights_are_events(weights))
        return "There are no such events in this range; E takes another sort";
    if (!weights->profile.strands.count)
        return weights->is_bytes ? "No such blocks were created in this range"
               : weights->lane   ? "This lane has no samples in this range; L shows every thread"
                                 : "There are no samples in this range";
    if (state->options.cuts.count)
        return "No stack in this range is left; Esc undoes the last cut";
    if (state->filter.length || state->options.focus)
        return "No stack in this range holds that; 0 shows the whole tree";
    return "Nothing was running in this range; a shows where the threads waited";
}

/* What the import stored, for a frame that cannot wait for the tree. */
static void draw_hottest(struct tree_state *state, struct area area)
{
    struct frames *frames = state->stacks->frames;
    struct hot_function functions[HOTTEST_SHOWN];
    const size_t count = overview_hot_functions(frames->trace, frames->hides_inlined, functions,
                                                COUNT_OF(functions));
    if (count)
        area_text(area, 0, 0, TEXT("Hottest functions"), STYLE_DIM);
    for (size_t i = 0; i < count; i++)
        area_printf(area, 0, 1 + (int)i, STYLE_PLAIN, "%7s  %s",
                    format_percent(100 * functions[i].share).text,
                    frames_get(frames, functions[i].frame)->name);
}

struct area tree_draw_frame(struct app *app, struct area area)
{
    struct tree_state *state = tree_state_of(app);
    const bool is_put_off = tree_state_puts_off(app);
    const bool is_built = !is_put_off && tree_state_refresh(app, app_yielding_progress(app));
    int y = 0;
    draw_heading(app, area_row(area, y++), is_built);
    draw_chips(state, area_row(area, y++));
    struct buffer narrowing = {0};
    describe_narrowing(app, is_built, &narrowing);
    if (narrowing.length)
        area_text(area, 1, y++, buffer_text(&narrowing), STYLE_ACCENT);
    buffer_clear(&narrowing);

    if (!is_built || !tree_node(state, ROOT_NODE)->has_children) {
        draw_paragraph(area_part(area, 1, y + 1, area.width, area.height),
                       is_built ? why_empty(state) : "Building the call tree…", STYLE_PLAIN);
        if (is_put_off)
            draw_hottest(state, area_part(area, 1, y + 3, area.width, area.height));
        return area_part(area, 0, 0, 0, 0);
    }
    if (state->weights.remark)
        area_text(area, 1, y++, text_of(state->weights.remark), STYLE_WARNING);
    const int details = area.height < MIN_HEIGHT_FOR_DETAILS      ? 0
                        : area.height < MIN_HEIGHT_FOR_LONG_NAMES ? 3
                                                                  : 4;
    if (details)
        draw_details(state, area_part(area, 0, area.height - details, area.width, details));
    return area_part(area, 0, y, area.width, area.height - y - details);
}
