/* View 7: why an event, or a thread over the range, took as long as it did. From the top: a
 * sentence, a chart of the path, the causes by share, and the steps in order. */
#include "core/base/arith.h"
#include "tui/views/why/state.h"

#define ROWS_ABOVE_A_LIST 2 /* the count and the titles */
#define MIN_LIST_ROWS (ROWS_ABOVE_A_LIST + 2)
#define MAX_TEXT_COLUMNS 132

/* Of the room below the chart. */
#define MIN_HEIGHT_FOR_DETAILS 26
#define MAX_DETAILS_HEIGHT 11

static void *new_state(struct app *app)
{
    struct why *why = xcalloc(1, sizeof *why);
    why->causes = pane_new(&causes_pane_type, app);
    why->steps = pane_new(&steps_pane_type, app);
    why->causes->leaves_details = why->steps->leaves_details = true;
    return why;
}

static void free_state(void *state)
{
    struct why *why = state;
    why_forget(why);
    pane_free(why->causes);
    pane_free(why->steps);
    free(why);
}

/* Returns how many rows it took. */
static int draw_words(const struct why *why, struct area area)
{
    area.width = MIN(area.width, MAX_TEXT_COLUMNS);
    int y = draw_paragraph(area, buffer_string(&why->sentence), STYLE_BOLD);
    for (enum answer_note note = 0; note < ANSWER_NOTE_LIMIT; note++) {
        const enum style style = note == NOTE_ESTIMATE || note == NOTE_INVERSION ? STYLE_WARNING
                                 : note == NOTE_ADVICE                           ? STYLE_DIM
                                                                                 : STYLE_PLAIN;
        if (why->notes[note].length)
            y += draw_paragraph(area_part(area, 0, y, area.width, area.height),
                                buffer_string(&why->notes[note]), style);
    }
    return MIN(y, area.height);
}

static int draw_head(const struct why *why, struct area area)
{
    const int spare = area.height - 2 * MIN_LIST_ROWS - 1;
    const int gap = area.height >= 30;
    const struct area head = area_part(area, 1, 0, area.width - 2, MAX(spare, 2));
    int y = gap + draw_words(why, area_part(head, 0, gap, head.width, head.height));
    const int chart_rows = MIN(spare - y - 2 - gap, area.height / 5);
    if (chart_rows < 2)
        return y;
    const struct critical_step *lit = why->is_in_steps ? list_selection(&why->steps->list) : NULL;
    y += gap;
    if (lit && lit->subject == SHARED_STEP)
        lit = NULL;
    y += answer_draw_chart(&why->answer, lit ? lit->subject : why->answer.path.slowest, lit,
                           area_part(head, 0, y, head.width, chart_rows + 1));
    return y + 1;
}

/* The list that has the keys gets the greater part, and the other whatever it leaves. */
static int causes_height(const struct why *why, int height)
{
    const int wanted = (int)MIN(why->causes->rows.count + ROWS_ABOVE_A_LIST, (size_t)height);
    const int for_steps = (int)MIN(why->steps->rows.count + ROWS_ABOVE_A_LIST + 1, (size_t)height);
    if (height < 2 * MIN_LIST_ROWS)
        return why->is_in_steps ? 0 : height;
    const int share = MAX(height * (why->is_in_steps ? 35 : 55) / 100, MIN_LIST_ROWS);
    return MIN(wanted, MAX(share, height - for_steps));
}

static void draw(struct app *app, struct area area)
{
    struct why *why = why_of(app);
    struct pane *focused = why_focused_pane(app);
    const struct progress progress = app_yielding_progress(app);
    why->causes->list.is_unfocused = why->is_in_steps;
    why->steps->list.is_unfocused = !why->is_in_steps;
    const bool is_ready = pane_prepare(why->causes, &progress) && why->causes->rows.count &&
                          pane_prepare(why->steps, &progress);
    if (!is_ready || focused->is_in_details) {
        why->steps_area = why->is_in_steps ? area : (struct area){0};
        pane_draw(focused, area);
        return;
    }
    area = area_part(area, 0, draw_head(why, area), area.width, area.height);
    const int below = area.height < MIN_HEIGHT_FOR_DETAILS || !focused->list.rows.count
                          ? 0
                          : MIN(area.height / 5, MAX_DETAILS_HEIGHT);
    const struct area details = area_part(area, 0, area.height - below, area.width, below);
    area.height -= below;
    const int height = causes_height(why, area.height);
    pane_draw(why->causes, area_part(area, 0, 0, area.width, height));
    why->steps_area = area_part(area, 0, height, area.width, area.height);
    area_fill(area_row(why->steps_area, 0), U'─', why->is_in_steps ? STYLE_ACCENT : STYLE_DIM);
    pane_draw(why->steps, area_part(why->steps_area, 0, 1, area.width, area.height));
    if (below)
        pane_draw_details(focused, details);
}

static void mouse(struct app *app, const struct user_input *input)
{
    struct why *why = why_of(app);
    if ((input->key == MOUSE_PRESS || input->key >= MOUSE_WHEEL_UP) &&
        !area_contains(why_focused_pane(app)->details_area, input->x, input->y))
        why->is_in_steps = area_contains(why->steps_area, input->x, input->y);
    pane_mouse(app, input);
}

static void toggle_focus(struct app *app, int unused)
{
    (void)unused;
    why_of(app)->is_in_steps ^= true;
}

static void toggle_all(struct app *app, int unused)
{
    (void)unused;
    if (question_of(app, false).kind == ASKS_EVENT)
        why_of(app)->wants_all ^= true;
    else
        app_say(app, STYLE_DIM, "Select one event on the timeline first, as ) does");
}

static bool back(struct app *app)
{
    struct why *why = why_of(app);
    if (pane_back(app))
        return true;
    bool *mode = why->is_in_steps ? &why->is_in_steps : &why->wants_all;
    const bool was_on = *mode;
    *mode = false;
    return was_on;
}

static void copy(struct app *app, struct buffer *out)
{
    struct pane *pane = why_focused_pane(app);
    if (pane_selection(pane) && !pane->is_in_details)
        buffer_printf(out, "%s\n\n", buffer_string(&why_of(app)->sentence));
    pane_copy(app, out);
}

static bool has_content(struct app *app)
{
    return why_of(app)->causes->rows.count > 0;
}

static bool has_source(struct app *app)
{
    const struct why *why = why_of(app);
    bool has_stacks = false;
    ARRAY_EACH (const struct cause, cause, &why->answer.causes.list)
        has_stacks |= cause->stack.value != 0;
    return has_stacks;
}

static bool is_in_steps(struct app *app)
{
    return why_of(app)->is_in_steps;
}

static bool is_in_causes(struct app *app)
{
    return !is_in_steps(app);
}

static bool is_of_event(struct app *app)
{
    return question_of(app, false).kind == ASKS_EVENT;
}

static const struct action actions[] = {
    {.help = "Why", .hint = "Enter open"},
    {"<Enter>", "open", "Open the call tree of the cause, or show the step on the timeline",
     pane_act, PANE_ENTER, "u source", has_source},
    {"<Tab>", "steps", "Go between the causes and the steps", toggle_focus, .hint = "Tab steps",
     .is_useful = is_in_causes},
    {"a", "all", "Sum all events like the selected one, or explain it alone", toggle_all,
     .hint = "Tab causes", .is_useful = is_in_steps},
    {"p", "path", "Pin the path on the timeline", why_show_path, .hint = "a all",
     .is_useful = is_of_event},
    {"d", "details", "Enter the details, for the chain and the whole stack", pane_act, PANE_DETAILS,
     "p pin path"},
    {"o", "origin", "Show the thread that took the CPU on the timeline", why_go_to_rival,
     .hint = "d details"},
    PANE_ACTIONS,
    {0},
};

static const char *const legend[] = {
    "▇▇▇ ░░░ ▒▒▒ ───",
    "On the path: running, runnable, preempted or interrupted, blocked",
    "???",
    "Not recorded, or not known from the samples",
    "···",
    "Waiting for another thread, which is on the path in its place",
    "> resizer",
    "A step further down the chain of waits",
    "≈ 12.0 ms",
    "Estimated from samples",
    PANE_LEGEND,
    NULL,
};

const struct view why_view = {
    .name = "Why",
    .actions = actions,
    .legend = legend,
    .new_state = new_state,
    .free_state = free_state,
    .draw = draw,
    .has_content = has_content,
    .mouse = mouse,
    .focused_pane = why_focused_pane,
    .mode_actions = pane_mode_actions,
    .back = back,
    .search = pane_search,
    .filter = pane_filter,
    .open_function = why_open_function,
    .copy = copy,
};
