/* The Callers view: a function in the middle, with its callers above and its callees below. */
#include "core/query/calls/describe.h"
#include "tui/views/calltree/tree_state.h"
#include "tui/views/source/study.h"

#define MAX_NAME_COLUMNS 110

struct callers_state {
    struct list list;
    struct neighbour_list rows; /* the heaviest of each side lies next to the function */
    bool must_centre;
    bool was_compared; /* and so had other columns */
};

static struct callers_state *state_of(struct app *app)
{
    return app_state(app, VIEW_CALLERS);
}

static void *new_state(struct app *app)
{
    (void)app;
    return xcalloc(1, sizeof(struct callers_state));
}

static void free_state(void *untyped)
{
    struct callers_state *state = untyped;
    list_clear(&state->list);
    ARRAY_CLEAR(&state->rows);
    free(state);
}

static void paint(void *context, const void *item, struct area cell)
{
    struct app *app = context;
    const struct neighbour *neighbour = item;
    const struct neighbour_list *rows = &state_of(app)->rows;
    const struct frame_info *info = frames_get(&app->document->frames, neighbour->frame);
    const bool is_lit = area_glyph(cell, 0, 0)->style == STYLE_SELECTED;
    const bool is_self = neighbour->role == NEIGHBOUR_SELF;
    const enum style faint = is_lit ? STYLE_SELECTED : STYLE_DIM;
    const char *mark = is_self                                      ? "◆  "
                       : neighbour == rows->items                   ? "┌─ "
                       : neighbour == rows->items + rows->count - 1 ? "└─ "
                                                                    : "├─ ";
    int x = area_text(cell, 0, 0, text_of(mark), is_self && !is_lit ? STYLE_CURSOR : faint);
    x = study_paint_name(app, neighbour->frame, cell, x,
                         is_self && !is_lit          ? STYLE_BOLD
                         : is_lit || info->is_system ? faint
                                                     : STYLE_PLAIN);
    struct buffer source = {0};
    describe_source(&source, info);
    if (!source.length && !text_starts_with(text_of(info->name), info->image))
        buffer_add_string(&source, info->image);
    if (x + 2 + shown_width(buffer_text(&source)) <= cell.width)
        area_text_right(cell, 0, buffer_text(&source), faint);
    buffer_clear(&source);
}

static void describe(struct row *row, void *context, const void *item)
{
    const struct neighbour *neighbour = item;
    add_neighbour_columns(row, &study_of(context)->table, neighbour);
    ROW_ADD(row, text_cell(neighbour->name), NULL, "Function", .cut_width = 36, .paint = paint,
            .paint_width = MAX_NAME_COLUMNS);
}

static void list_rows(struct app *app)
{
    struct callers_state *state = state_of(app);
    const struct neighbour_list *all = &study_of(app)->breakdown.neighbours;
    size_t middle = 0;
    while (middle < all->count && all->items[middle].role == NEIGHBOUR_CALLER)
        middle++;
    state->rows.count = 0;
    for (size_t i = 0; i < all->count; i++)
        ARRAY_PUSH(&state->rows, all->items[i < middle ? middle - 1 - i : i]);
    if (!app->place.row_number) {
        app->place.row_number = middle + 1;
        state->must_centre = true;
    }
    if (state->was_compared != breakdown_is_compared(&study_of(app)->table))
        list_forget_widths(&state->list);
    state->was_compared = breakdown_is_compared(&study_of(app)->table);
    list_show(&state->list, ROWS(describe, app, &state->rows));
    list_select(&state->list, app->place.row_number - 1);
}

/* The selected row, with the list up to date. NULL if there is none. */
static const struct neighbour *ready(struct app *app)
{
    if (!study_refresh(app, app_progress(app)))
        return NULL;
    list_rows(app);
    return list_selection(&state_of(app)->list);
}

static void draw(struct app *app, struct area area)
{
    struct callers_state *state = state_of(app);
    area = study_draw_heading(app, area);
    if (!area.height)
        return;
    list_rows(app);
    struct list *list = &state->list;
    if (state->must_centre)
        list->top = list->selected - MIN(list->selected, (size_t)(area.height - 1) / 2);
    state->must_centre = false;
    if (state->rows.count)
        list_draw(list, area);
}

static void move(struct app *app, int motion)
{
    if (!ready(app))
        return;
    list_move(&state_of(app)->list, (enum list_motion)motion);
    app->place.row_number = state_of(app)->list.selected + 1;
}

static struct frame_choice chosen_frame(struct app *app)
{
    const struct neighbour *neighbour = ready(app);
    if (!neighbour || neighbour->role == NEIGHBOUR_SELF)
        return app->place.subject;
    return (struct frame_choice){neighbour->frame, neighbour->role == NEIGHBOUR_CALLER};
}

static void enter(struct app *app, int unused)
{
    (void)unused;
    const struct neighbour *neighbour = ready(app);
    if (neighbour)
        study_go_to(app, neighbour->role == NEIGHBOUR_SELF ? VIEW_SOURCE : VIEW_CALLERS,
                    chosen_frame(app));
}

static void mouse(struct app *app, const struct user_input *input)
{
    struct list *list = &state_of(app)->list;
    if (input->key == MOUSE_MOVE || input->key == MOUSE_RELEASE || !ready(app))
        return;
    const struct list_click click = list_mouse(list, input);
    app->place.row_number = list->selected + 1;
    if (click.kind == CLICK_AGAIN)
        enter(app, 0);
}

static void search(struct app *app, struct text text)
{
    const struct callers_state *state = state_of(app);
    if (!text.length || !ready(app))
        return;
    for (size_t i = 1; i <= state->rows.count; i++) {
        const size_t row = (state->list.selected + i) % state->rows.count;
        if (text_contains(text_of(state->rows.items[row].name), text)) {
            app->place.row_number = row + 1;
            return;
        }
    }
    app_say(app, STYLE_WARNING, "No row matches \"%.*s\"", TEXT_ARGS(text));
}

static void copy(struct app *app, struct buffer *out)
{
    if (ready(app))
        list_print(&state_of(app)->list, 0, SIZE_MAX, out);
}

static const struct action actions[] = {
    {.help = "Callers and callees", .hint = "u source"},
    {"<Enter>", "neighbour", "Put this function in the middle; in the middle, show its source",
     enter, .hint = "Enter go there"},
    LIST_ACTIONS(move),
    STUDY_ACTIONS,
    {0},
};

static const char *const legend[] = {
    "◆",           "The function. Above it are its callers, and below it its callees",
    "Total",       "The weight of the stacks that hold that call; each counts once",
    "▇▇░░",        "The function's own weight, and that of its callees",
    CHANGE_LEGEND, NULL,
};

const struct view callers_view = {
    .name = "Callers",
    .actions = actions,
    .legend = legend,
    .may_weigh_bytes = true,
    .compares = true,
    .new_state = new_state,
    .free_state = free_state,
    .draw = draw,
    .mouse = mouse,
    .search = search,
    .chosen_frame = chosen_frame,
    .open = study_open,
    .copy = copy,
};
