#include "tui/views/source/study.h"

#include "tui/screen/abridge.h"
#include "tui/views/calltree/tree_state.h"

#define INLINED_MARK " [inlined]"
#define MIN_NAME_COLUMNS 20
#define MIN_WIDTH_FOR_LONG_BARS 120
#define MIN_WIDTH_FOR_LONG_BARS_AND_SIDEBAR 190
#define SHORT_BAR_COLUMNS 6
#define LONG_BAR_COLUMNS 16

struct study *study_of(struct app *app)
{
    return app_state(app, VIEW_SOURCE);
}

void *study_new(struct app *app)
{
    struct study *study = xcalloc(1, sizeof *study);
    study->files = document_source_files(app->document);
    study->table = (struct breakdown_table){&study->tree, &study->breakdown, &study->annotation};
    return study;
}

void study_free(void *untyped)
{
    struct study *study = untyped;
    calltree_clear(&study->tree);
    breakdown_clear(&study->breakdown);
    source_files_forget(&study->files);
    annotation_clear(&study->annotation);
    ARRAY_CLEAR(&study->starts_in_comment);
    ARRAY_CLEAR(&study->hot_lines);
    list_clear(&study->lines);
    buffer_clear(&study->search);
    free(study);
}

bool study_refresh(struct app *app, struct progress progress)
{
    struct study *study = study_of(app);
    struct tree_state *state = tree_state_of(app);
    if (!app->place.subject.frame || !tree_state_refresh(app, progress))
        return false;
    const function_id function = stack_table_function_of(state->stacks, app->place.subject.frame);
    const struct tree_options options = breakdown_tree_options(state->options, function);
    if (study->tree_edition != state->edition || study->tree.options.spared != options.spared) {
        breakdown_clear(&study->breakdown);
        study->tree_edition = 0;
        if (!tree_state_build(state, &study->tree, options, &progress))
            return false;
        study->tree_edition = state->edition;
        study->table.weighs_samples =
            !state->weights.is_bytes && !weights_are_events(&state->weights);
        study->table.unit = state->weights.unit;
        study->table.yardstick = &state->yardstick;
    }
    if (study->breakdown.function != function) {
        breakdown_make(&study->breakdown, &study->tree, function);
        study->annotated_frame = 0;
    }
    return true;
}

/* ---- Choosing the function ---- */

/* Of a stack, the innermost frame that is the program's own, and best one that has a line. */
static struct frame_choice choose_in_stack(struct frames *frames, stack_id stack)
{
    struct frame_choice best = {0};
    struct frame_list list = {0};
    frames_of_stack(frames, stack, &list);
    int best_merit = -1;
    for (uint32_t depth = 0; depth < list.count; depth++) {
        const struct frame_info *info = frames_get(frames, list.items[depth]);
        const int merit = 2 * !info->is_system + (info->line != 0);
        if (merit > best_merit)
            best = (struct frame_choice){list.items[depth], true, stack, depth};
        best_merit = MAX(best_merit, merit);
    }
    ARRAY_CLEAR(&list);
    return best;
}

/* The program's own function with the most weight or change, that of the system under it included.
 */
static struct frame_choice choose_hottest(struct app *app)
{
    struct tree_state *state = tree_state_ready(app);
    if (!state)
        return (struct frame_choice){0};
    const struct progress progress = app_progress(app);
    struct tree_options options = breakdown_tree_options(state->options, 0);
    options.shape = TREE_INVERTED;
    options.hides_system = true;
    struct calltree tree = {0};
    struct frame_choice hottest = {0};
    if (tree_state_build(state, &tree, options, &progress)) {
        const struct node_span functions = calltree_children(&tree, ROOT_NODE);
        for (uint32_t i = 0; i < functions.count && !hottest.frame; i++)
            hottest.frame = calltree_node(&tree, functions.first + i)->frame;
    }
    calltree_clear(&tree);
    return hottest;
}

void study_go_to(struct app *app, enum view_id view, struct frame_choice subject)
{
    app_remember(app);
    app->place.view = view;
    app->place.subject = subject;
    app->place.row_number = 0;
    study_of(app)->first_column = 0;
}

void study_open(struct app *app, enum view_id view)
{
    const struct view *current = views[app->place.view];
    struct weights *weights = &tree_state_of(app)->weights;
    if (!current->may_weigh_bytes && weights->is_bytes &&
        trace_has_lanes_of_kind(app_trace(app), LANE_SAMPLES))
        weights_use_samples(weights);

    struct frame_choice choice =
        current->chosen_frame ? current->chosen_frame(app) : (struct frame_choice){0};
    if (!choice.frame && choice.stack)
        choice = choose_in_stack(&app->document->frames, choice.stack);
    if (!choice.frame)
        choice = choose_hottest(app);
    /* A finding keeps the frame that it had before inlined functions were hidden. */
    if (choice.frame && app->document->frames.hides_inlined)
        choice.frame = frames_host_of(&app->document->frames, choice.frame);
    if (!choice.frame) {
        app_say(app, STYLE_DIM,
                "No function is selected, and none of the program's is in the range");
        trail_leave_out(app); /* with another tree, it might open one */
    } else if (view != app->place.view || choice.frame != app->place.subject.frame) {
        study_go_to(app, view, choice);
    }
}

/* The depth that the real function at or outside `depth` has in another listing of the stack. */
static uint32_t depth_of_host(struct frames *frames, const struct frame_list *from, uint32_t depth,
                              const struct frame_list *to)
{
    size_t real_count = 0;
    for (uint32_t i = 0; i < depth && i < from->count; i++)
        real_count += !frames_get(frames, from->items[i])->is_inlined;
    for (uint32_t i = 0; i < to->count; i++)
        if (!frames_get(frames, to->items[i])->is_inlined && real_count-- == 0)
            return i;
    return 0;
}

void study_toggle_inlined(struct app *app, int unused)
{
    struct frames *frames = &app->document->frames;
    struct frame_choice *subject = &app->place.subject;
    struct frame_list before = {0}, after = {0};
    frames_of_stack(frames, subject->stack, &before);
    tree_toggle_inlined(app, unused);
    frames_of_stack(frames, subject->stack, &after);
    subject->depth = depth_of_host(frames, &before, subject->depth, &after);
    subject->frame =
        after.count ? after.items[subject->depth] : frames_host_of(frames, subject->frame);
    app->place.row_number = 0;
    ARRAY_CLEAR(&before);
    ARRAY_CLEAR(&after);
}

/* ---- Drawing ---- */

int study_paint_name(struct app *app, frame_id frame, struct area cell, int x, enum style style)
{
    const struct frame_info *info = frames_get(&app->document->frames, frame);
    struct stack_table *stacks = &app->document->stacks;
    const function_id function = stack_table_function_of(stacks, frame);
    const struct text mark = info->is_inlined ? TEXT(INLINED_MARK) : NO_TEXT;
    const int width = MAX(cell.width - (int)mark.length, x + MIN_NAME_COLUMNS);
    x = area_name(area_part(cell, 0, 0, width, 1), x, 0,
                  text_of(stack_table_function(stacks, function).name), style);
    return area_text(cell, x, 0, mark, style == STYLE_SELECTED ? style : STYLE_DIM);
}

static void draw_name_and_weight(struct app *app, struct area row)
{
    const struct frame_info *info = frames_get(&app->document->frames, app->place.subject.frame);
    struct buffer weight = {0};
    if (study_of(app)->breakdown.neighbours.count)
        describe_breakdown(&weight, &study_of(app)->table);
    const int needed = shown_width(buffer_text(&weight)) + 2;
    const struct area left = area_part(row, 0, 0, MAX(row.width - needed, MIN_NAME_COLUMNS), 1);
    const int x = study_paint_name(app, app->place.subject.frame, left, 1, STYLE_BOLD) + 2;
    if (x + shown_width(text_of(info->image)) <= left.width)
        area_text(left, x, 0, text_of(info->image), STYLE_DIM);
    area_text_right(area_part(row, left.width + 1, 0, row.width - left.width - 2, 1), 0,
                    buffer_text(&weight), STYLE_PLAIN);
    buffer_clear(&weight);
}

static void draw_scope(struct app *app, struct area row)
{
    const struct tree_state *state = tree_state_of(app);
    struct buffer text = {0};
    const struct study *study = study_of(app);
    if (breakdown_is_compared(&study->table)) {
        buffer_add_string(&text, "Self ");
        describe_change(
            &text, &state->scale,
            difference_in_self(&state->yardstick, study->breakdown.before, study->breakdown.after),
            false);
    } else {
        buffer_add_string(&text, "In ");
        app_describe_range(app, &text);
    }
    const int x = area_text(row, 1, 0, buffer_text(&text), STYLE_DIM);
    buffer_truncate(&text, 0);
    tree_describe_weighing(app, &text);
    if (!state->weights.is_bytes && tree_toggle_is_on(state, TOGGLE_ALL_STATES))
        buffer_printf(&text, "%sAll states", text.length ? " · " : "");
    if (state->options.hides_system)
        buffer_printf(&text, "%sSystem hidden", text.length ? " · " : "");
    if (app->document->frames.hides_inlined)
        buffer_printf(&text, "%sReal functions only", text.length ? " · " : "");
    area_text(row, x + 3, 0, buffer_text(&text), STYLE_ACCENT);
    buffer_clear(&text);
}

struct area study_draw_heading(struct app *app, struct area area)
{
    if (!study_refresh(app, app_yielding_progress(app))) {
        area_text(area, 1, 1,
                  app->place.subject.frame
                      ? TEXT("Building the call tree…")
                      : TEXT("Select a function in the call tree, and press u"),
                  STYLE_PLAIN);
        return area_part(area, 0, 0, 0, 0);
    }
    if (tree_state_of(app)->weights.is_refused) {
        draw_paragraph(area_part(area, 1, 1, area.width - 2, area.height),
                       tree_state_of(app)->weights.remark, STYLE_PLAIN);
        return area_part(area, 0, 0, 0, 0);
    }
    const bool has_sidebar = app->place.view == VIEW_SOURCE && area.width >= MIN_WIDTH_FOR_SIDEBAR;
    study_of(app)->table.bar_width =
        area.width < (has_sidebar ? MIN_WIDTH_FOR_LONG_BARS_AND_SIDEBAR : MIN_WIDTH_FOR_LONG_BARS)
            ? SHORT_BAR_COLUMNS
            : LONG_BAR_COLUMNS;
    draw_name_and_weight(app, area_row(area, 0));
    draw_scope(app, area_row(area, 1));
    int y = 2;
    if (!study_of(app)->breakdown.neighbours.count) {
        const struct tree_state *state = tree_state_of(app);
        const bool may_wait = profile_has_waits(&state->weights.profile) &&
                              !tree_toggle_is_on(state, TOGGLE_ALL_STATES);
        area_printf(area, 1, y++, STYLE_WARNING, "It has no weight here%s",
                    may_wait ? "; a counts waiting threads too" : "");
    }
    return area_part(area, 0, y, area.width, area.height);
}
