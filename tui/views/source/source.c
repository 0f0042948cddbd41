/* The Source view: a function's file, with the weight of each line beside it. */
#include "core/base/arith.h"
#include "tui/screen/sheet.h"
#include "tui/views/calltree/tree_state.h"
#include "tui/views/source/study.h"

#define MAX_SIDEBAR_WIDTH 64
#define MIN_HEIGHT_FOR_SUMMARY 12
#define SIDEWAYS_COLUMNS 16
#define MAX_FIRST_COLUMN 1000

/* The selected line, with the list up to date. NULL if there is none. */
static const struct annotated_line *ready(struct app *app)
{
    if (!study_refresh(app, app_progress(app)))
        return NULL;
    study_list_lines(app);
    return list_selection(&study_of(app)->lines);
}

static void draw(struct app *app, struct area area)
{
    struct study *study = study_of(app);
    struct list *list = &study->lines;
    area = study_draw_heading(app, area);
    if (!area.height)
        return;
    study_list_lines(app);
    const struct annotated_line *line = list_selection(list);
    if (!line)
        return;
    if (study->annotation.remark.length) {
        const int row_count = draw_paragraph(area_part(area, 1, 0, area.width - 2, 2),
                                             study->annotation.remark.data, STYLE_WARNING);
        area = area_part(area, 0, MIN(row_count, 2), area.width, area.height);
    }
    const bool has_sidebar = area.width >= MIN_WIDTH_FOR_SIDEBAR;
    const int below = area.height < MIN_HEIGHT_FOR_SUMMARY ? 0 : has_sidebar ? 1 : 3;
    area.height -= below;
    draw_line_summary(app, line,
                      (struct area){area.grid, area.x, area.y + area.height, area.width, below});
    if (has_sidebar) {
        const int x = area.width - MIN(area.width * 3 / 10, MAX_SIDEBAR_WIDTH);
        area_fill(area_part(area, x, 0, 1, area.height), U'│', STYLE_DIM);
        draw_line_sidebar(app, line, area_part(area, x + 1, 0, area.width, area.height));
        area.width = x;
    }
    if (study->must_centre)
        list->top = list->selected - MIN(list->selected, (size_t)area.height / 2);
    study->must_centre = false;
    list_draw(list, area);
}

/* ---- Moving among the lines ---- */

static void move(struct app *app, int motion)
{
    if (!ready(app))
        return;
    list_move(&study_of(app)->lines, (enum list_motion)motion);
    app->place.row_number = study_of(app)->lines.selected + 1;
}

static void scroll_sideways(struct app *app, int direction)
{
    int *column = &study_of(app)->first_column;
    *column = CLAMP(*column + direction * SIDEWAYS_COLUMNS, 0, MAX_FIRST_COLUMN);
}

static void leap_to(struct app *app, const struct annotated_line *line)
{
    struct study *study = study_of(app);
    const size_t row = (size_t)(line - study->annotation.lines.items), top = study->lines.top;
    app->place.row_number = row + 1;
    study->must_centre |= row <= top || row + 1 >= top + (size_t)study->lines.body.height;
}

/* To the next line that holds the text, or with none that has weight. It goes round at the ends. */
static bool step_to(struct app *app, struct text text, int direction)
{
    const struct study *study = study_of(app);
    if (!ready(app))
        return false;
    const size_t count = study->annotation.lines.count, step = direction > 0 ? 1 : count - 1;
    for (size_t i = 0, row = study->lines.selected; i < count; i++) {
        row = (row + step) % count;
        const struct annotated_line *line = &study->annotation.lines.items[row];
        if (text.length ? text_contains(line->text, text)
                        : line->weight.total || line->weight.before.total) {
            leap_to(app, line);
            return true;
        }
    }
    return false;
}

static void step_weighted(struct app *app, int direction)
{
    if (!step_to(app, NO_TEXT, direction))
        app_say(app, STYLE_DIM, "No line has any weight here");
}

static void step_match(struct app *app, int direction)
{
    const struct text text = buffer_text(&study_of(app)->search);
    if (!text.length)
        step_weighted(app, direction);
    else if (!step_to(app, text, direction))
        app_say(app, STYLE_WARNING, "No line matches \"%.*s\"", TEXT_ARGS(text));
}

static void search(struct app *app, struct text text)
{
    buffer_set(&study_of(app)->search, text);
    if (text.length)
        step_match(app, 1);
}

static void step_by_weight(struct app *app, int direction)
{
    const struct annotated_line *selected = ready(app);
    const struct study *study = study_of(app);
    const size_t count = selected ? study->hot_lines.count : 0;
    size_t rank = 0;
    while (rank < count && study->hot_lines.items[rank].line != selected)
        rank++;
    rank = rank == count ? 0 : rank + (size_t)direction;
    if (rank < count)
        leap_to(app, study->hot_lines.items[rank].line);
    else
        app_say(app, STYLE_DIM, direction > 0 ? "No line is lighter" : "No line is heavier");
}

/* ---- Leaving the function ---- */

/* Moves outwards or inwards along the stack that led here, if it goes on that way. */
static bool follow_stack(struct app *app, int direction)
{
    struct frame_choice next = app->place.subject;
    struct frame_list stack = {0};
    frames_of_stack(&app->document->frames, next.stack, &stack);
    next.depth += (uint32_t)direction;
    next.frame = next.depth < stack.count ? stack.items[next.depth] : 0;
    ARRAY_CLEAR(&stack);
    if (next.frame)
        study_go_to(app, VIEW_SOURCE, next);
    return next.frame != 0;
}

static void go_in(struct app *app, int unused)
{
    (void)unused;
    const struct annotated_line *line = ready(app);
    const struct study *study = study_of(app);
    const struct frame_info *subject = frames_get(&app->document->frames, app->place.subject.frame);
    if (!line || (annotation_find(&study->annotation, subject) == study->lines.selected &&
                  follow_stack(app, -1)))
        return;
    if (line->weight.call_count)
        study_go_to(app, VIEW_SOURCE,
                    (struct frame_choice){
                        study->breakdown.line_calls.items[line->weight.first_call].frame});
    else
        app_say(app, STYLE_DIM, "No call on this line has any weight");
}

static void go_out(struct app *app, int unused)
{
    (void)unused;
    if (!study_refresh(app, app_progress(app)) || follow_stack(app, 1))
        return;
    const struct breakdown *breakdown = &study_of(app)->breakdown;
    ARRAY_EACH (const struct neighbour, caller, &breakdown->neighbours) {
        if (caller->role == NEIGHBOUR_CALLER && caller->function != breakdown->function) {
            study_go_to(app, VIEW_SOURCE, (struct frame_choice){caller->frame, true});
            return;
        }
    }
    app_say(app, STYLE_DIM, "It has no caller here");
}

static void edit(struct app *app, int unused)
{
    (void)unused;
    const struct annotated_line *line = ready(app);
    struct error error = {0};
    if (!line || !line->file || !line->file->path) {
        app_say(app, STYLE_DIM,
                line && line->text.data ? "This source is in the trace, so there is no file to edit"
                                        : "There is no file here to edit");
        return;
    }
    if (!app->host.edit)
        error_set(&error, "Editing needs a terminal");
    else
        app->host.edit(line->file->path, line->weight.line, &error);
    if (error_is_set(&error))
        app_say(app, STYLE_ERROR, "%s", error.message);
    source_files_forget(&study_of(app)->files);
    study_of(app)->annotated_frame = 0;
}

static void mouse(struct app *app, const struct user_input *input)
{
    struct list *list = &study_of(app)->lines;
    if (input->key == MOUSE_MOVE || input->key == MOUSE_RELEASE || !ready(app))
        return;
    if (input->key == MOUSE_WHEEL_LEFT || input->key == MOUSE_WHEEL_RIGHT) {
        scroll_sideways(app, input->key == MOUSE_WHEEL_LEFT ? -1 : 1);
        return;
    }
    const struct list_click click = list_mouse(list, input);
    app->place.row_number = list->selected + 1;
    if (click.kind == CLICK_AGAIN)
        go_in(app, 0);
}

static struct frame_choice chosen_frame(struct app *app)
{
    return app->place.subject;
}

/* From the first line that has weight to the last, in the selected line's file. */
static void copy(struct app *app, struct buffer *out)
{
    const struct annotated_line *selected = ready(app);
    if (!selected)
        return;
    const struct study *study = study_of(app);
    const struct annotated_line *first = selected, *last = selected;
    ARRAY_EACH (const struct hot_line, hot, &study->hot_lines) {
        if (hot->line->file == selected->file) {
            first = MIN(first, hot->line);
            last = MAX(last, hot->line);
        }
    }
    list_print(&study->lines, (size_t)(first - study->annotation.lines.items),
               (size_t)(last - first) + 1, out);
}

static const struct action actions[] = {
    {.help = "Source"},
    {")", "lighter", "Go to the next line by weight", step_by_weight, 1, ")/( hot lines"},
    {"(", "heavier", "Go to the line that is next heavier", step_by_weight, -1},
    {"]", "next-weighted", "Go down to the next line that has weight", step_weighted, 1},
    {"[", "previous-weighted", "Go up to the one before", step_weighted, -1},
    {"<Enter> w +", "callee", "Go into the heaviest call on the line", go_in, .hint = "Enter in"},
    {"s -", "caller", "Go out to the line that calls the function", go_out, .hint = "s out"},
    {"e", "edit", "Open the file at this line in $EDITOR", edit, .hint = "e edit"},
    {"n", "next-match", "Go to the next match of the search, or line with weight", step_match, 1,
     "B callers"},
    {"N", "previous-match", "Go to the one before", step_match, -1, "/ search"},
    {"l <Right>", "right", "Scroll the text to the right", scroll_sideways, 1, "h/l scroll"},
    {"h <Left>", "left", "Scroll back to the left", scroll_sideways, -1},
    LIST_ACTIONS(move),
    STUDY_ACTIONS,
    {0},
};

static const char *const legend[] = {
    "▇▇░░",        "A line's own weight, and that of its calls; the heaviest line's bar is full",
    "→ f +2",      "The heaviest function that the line calls, and how many others",
    CHANGE_LEGEND, NULL,
};

const struct view source_view = {
    .name = "Source",
    .actions = actions,
    .legend = legend,
    .may_weigh_bytes = true,
    .compares = true,
    .new_state = study_new,
    .free_state = study_free,
    .draw = draw,
    .mouse = mouse,
    .search = search,
    .chosen_frame = chosen_frame,
    .open = study_open,
    .copy = copy,
};
