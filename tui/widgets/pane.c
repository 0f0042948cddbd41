/* Draws a pane, and takes its keys. */
#include "tui/widgets/pane.h"

#include "core/base/arith.h"

#define MIN_HEIGHT_FOR_DETAILS 16
#define MAX_DETAIL_ROWS 10
#define ROWS_ABOVE_ENTERED_DETAILS 5
#define FAR_ROWS 1000000
#define WHEEL_ROWS 3
#define MAX_COPIED_ROWS 10000

void *pane_new(const struct pane_type *type, struct app *app)
{
    struct pane *pane = xcalloc(1, type->size);
    *pane = (struct pane){type, app, {.scrolls_sideways = true}};
    return pane;
}

void pane_free(struct pane *pane)
{
    if (pane->type->clear)
        pane->type->clear(pane);
    list_clear(&pane->list);
    ARRAY_CLEAR(&pane->order);
    buffer_clear(&pane->scope);
    buffer_clear(&pane->caveat);
    buffer_clear(&pane->remark);
    buffer_clear(&pane->note);
    buffer_clear(&pane->filter);
    buffer_clear(&pane->search);
    sheet_clear(&pane->details);
    free(pane);
}

static struct pane *focused_pane(struct app *app)
{
    return views[app->place.view]->focused_pane(app);
}

/* ---- Drawing ---- */

static void draw_count(struct pane *pane, struct area row)
{
    int x = 1;
    if (pane->filter.length)
        x = area_printf(row, x, 0, STYLE_ACCENT, "&%s: %s of ", buffer_string(&pane->filter),
                        format_count((int64_t)pane->list.rows.count).text);
    x = area_printf(
        row, x, 0, pane->list.is_unfocused ? STYLE_PLAIN : STYLE_BOLD, "%s ",
        format_counted((int64_t)pane->rows.count, pane->noun ? pane->noun : pane->type->noun).text);
    if (pane->caveat.length)
        x = area_printf(row, x, 0, STYLE_WARNING, "(%s) ", buffer_string(&pane->caveat));
    struct buffer scope = {0};
    buffer_add(&scope, buffer_text(&pane->scope));
    if (!scope.length) {
        buffer_add_string(&scope, "in ");
        app_describe_range(pane->app, &scope);
    }
    if (pane->remark.length)
        buffer_printf(&scope, "; %s", buffer_string(&pane->remark));
    area_text(row, x, 0, buffer_text(&scope), STYLE_DIM);
    buffer_clear(&scope);
}

static const char *why_empty(const struct pane *pane, bool is_ready)
{
    if (!is_ready)
        return "Working…";
    return pane->rows.count ? "No row passes the filter; Esc clears it."
                            : buffer_string(&pane->note);
}

static struct sheet *write_details(struct pane *pane)
{
    sheet_clear(&pane->details);
    pane->type->write_details(pane, list_selection(&pane->list), &pane->details);
    return &pane->details;
}

void pane_draw_details(struct pane *pane, struct area area)
{
    struct sheet *sheet = write_details(pane);
    if (!pane->is_in_details)
        sheet->scroll = 0;
    int label_width = 0;
    ARRAY_EACH (const struct sheet_line, line, &sheet->lines)
        label_width = MAX(label_width, shown_width(text_of(line->label)) + 2);
    pane->details_area = area;
    const int hidden = sheet_draw(sheet, area_part(area, 1, 1, area.width - 2, area.height),
                                  CLAMP(label_width, 12, area.width / 3), true);

    struct area divider = area_row(area, 0);
    area_fill(divider, U'─', pane->is_in_details ? STYLE_ACCENT : STYLE_DIM);
    area_printf(divider, 2, 0, STYLE_BOLD, " Row %s ",
                format_count((int64_t)pane->list.selected + 1).text);
    divider.width -= 2;
    const struct label more = label_printf(" ▼ %s ", format_counted(hidden, "more line").text);
    if (hidden)
        area_text_right(divider, 0, text_of(more.text), STYLE_DIM);
}

/* With the divider. */
static int details_height(const struct pane *pane, int height)
{
    if (!pane->type->write_details)
        return 0;
    if (pane->is_in_details)
        return height - ROWS_ABOVE_ENTERED_DETAILS;
    if (pane->leaves_details || height < MIN_HEIGHT_FOR_DETAILS)
        return 0;
    return MIN(height / 4, MAX_DETAIL_ROWS) + 1;
}

void pane_draw(struct pane *pane, struct area area)
{
    const struct progress progress = app_yielding_progress(pane->app);
    const bool is_ready = pane_prepare(pane, &progress);
    const int below = pane->list.rows.count ? details_height(pane, area.height) : 0;
    const struct area middle = area_part(area, 0, 1, area.width, area.height - 1 - below);
    pane->details_area = pane->list.titles = (struct area){0};
    if (is_ready || pane->list.rows.count)
        draw_count(pane, area_row(area, 0));
    if (pane->list.rows.count)
        list_draw(&pane->list, middle);
    else
        draw_paragraph(area_part(middle, 2, middle.height > 2, middle.width - 3, middle.height),
                       why_empty(pane, is_ready), STYLE_DIM);
    if (below > 0)
        pane_draw_details(pane, area_part(area, 0, area.height - below, area.width, below));
}

/* ---- Actions ---- */

static void sort_by(struct pane *pane, size_t column)
{
    if (pane->has_fixed_order) {
        if (pane->type->reorder)
            pane->type->reorder(pane);
        else
            app_say(pane->app, STYLE_DIM, "These rows have an order of their own");
        return;
    }
    list_measure(&pane->list);
    list_sort_by(&pane->list, column);
    list_reveal_column(&pane->list, column);
    pane_rearrange(pane, false);
}

static void find(struct pane *pane, int direction)
{
    const struct progress progress = app_progress(pane->app);
    if (!pane->search.length) {
        app_say(pane->app, STYLE_DIM, "Search with / first");
        return;
    }
    if (pane_prepare(pane, &progress) && pane_find(pane, direction, &progress))
        return;
    if (pane->app->is_cancelled)
        app_say(pane->app, STYLE_DIM, "Cancelled");
    else
        app_say(pane->app, STYLE_WARNING, "No row matches \"%s\"", buffer_string(&pane->search));
}

void pane_act(struct app *app, int command)
{
    struct pane *pane = focused_pane(app);
    struct list *list = &pane->list;
    /* Stepping through the columns need not wait for each sort on the way. */
    const bool is_sort = command >= PANE_SORT_BY_NEXT && command <= PANE_REVERSE;
    if (!(is_sort && !pane->is_arranged && list->rows.count) && !pane_selection(pane))
        return;
    switch (command) {
    case PANE_ENTER:
        pane->is_in_details = false;
        pane->type->enter(pane, list_selection(list));
        break;
    case PANE_SORT_BY_NEXT:
    case PANE_SORT_BY_PREVIOUS:
        list_measure(list);
        sort_by(pane, list_next_column(list, command == PANE_SORT_BY_NEXT ? 1 : -1));
        break;
    case PANE_REVERSE:
        sort_by(pane, list->sort_column);
        break;
    case PANE_NEXT_MATCH:
    case PANE_PREVIOUS_MATCH:
        find(pane, command == PANE_NEXT_MATCH ? 1 : -1);
        break;
    case PANE_DETAILS:
        pane->is_in_details = pane->type->write_details;
        break;
    default:
        list_move(list, (enum list_motion)command);
    }
}

static void scroll_details(struct app *app, int rows)
{
    struct sheet *sheet = &focused_pane(app)->details;
    sheet->scroll = CLAMP(sheet->scroll + rows, 0, FAR_ROWS);
}

static void page_details(struct app *app, int pages)
{
    scroll_details(app, pages * MAX(focused_pane(app)->details_area.height - 2, 1));
}

static void leave_details(struct app *app, int unused)
{
    (void)unused;
    focused_pane(app)->is_in_details = false;
}

const struct action *pane_mode_actions(struct app *app)
{
    static const struct action actions[] = {
        {.help = "In the details"},
        {"<Tab>", NULL, "Go back to the rows", leave_details, .hint = "Tab rows"},
        {"g <Home>", NULL, "Go to the first line", scroll_details, -FAR_ROWS},
        {"G <End>", NULL, "Go to the last line", scroll_details, FAR_ROWS},
        {"j <Down>", NULL, "Scroll down", scroll_details, 1, "j/k scroll"},
        {"k <Up>", NULL, "Scroll up", scroll_details, -1},
        {"<PgDn>", NULL, "Scroll down a page", page_details, 1},
        {"<PgUp>", NULL, "Scroll up a page", page_details, -1},
        {0},
    };
    return focused_pane(app)->is_in_details ? actions : NULL;
}

void pane_mouse(struct app *app, const struct user_input *input)
{
    struct pane *pane = focused_pane(app);
    const bool is_wheel = input->key == MOUSE_WHEEL_UP || input->key == MOUSE_WHEEL_DOWN;
    if (input->key == MOUSE_MOVE || input->key == MOUSE_RELEASE || !pane_selection(pane))
        return;
    if (area_contains(pane->details_area, input->x, input->y)) {
        pane->is_in_details = is_wheel || pane->is_in_details != (input->key == MOUSE_PRESS);
        if (is_wheel)
            scroll_details(app, input->key == MOUSE_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
        return;
    }
    const struct list_click click = list_mouse(&pane->list, input);
    if (click.kind == CLICK_TITLE && pane->list.columns.items[click.column].title[0])
        sort_by(pane, click.column);
    else if (click.kind == CLICK_AGAIN)
        pane_act(app, PANE_ENTER);
}

bool pane_back(struct app *app)
{
    struct pane *pane = focused_pane(app);
    const bool has_step = pane->is_in_details || pane->filter.length;
    if (pane->is_in_details)
        pane->is_in_details = false;
    else if (has_step)
        pane_filter(app, TEXT(""));
    return has_step;
}

void pane_search(struct app *app, struct text text)
{
    struct pane *pane = focused_pane(app);
    buffer_set(&pane->search, text);
    if (text.length)
        find(pane, 1);
}

void pane_filter(struct app *app, struct text text)
{
    struct pane *pane = focused_pane(app);
    if (text_equal(text, buffer_text(&pane->filter)))
        return;
    buffer_set(&pane->filter, text);
    /* Clearing a filter shows the selected row among its neighbours. */
    pane_rearrange(pane, !text.length);
}

struct frame_choice pane_chosen_frame(struct app *app)
{
    struct pane *pane = focused_pane(app);
    pane->details.stack = pane->details.frame = 0;
    if (pane_selection(pane) && pane->type->write_details)
        write_details(pane);
    return (struct frame_choice){pane->details.frame, .stack = pane->details.stack};
}

void pane_copy(struct app *app, struct buffer *out)
{
    struct pane *pane = focused_pane(app);
    struct list *list = &pane->list;
    if (!pane_selection(pane))
        return;
    if (pane->is_in_details) {
        sheet_print(write_details(pane), out);
        return;
    }
    const size_t first = list->rows.count > MAX_COPIED_ROWS ? list->selected : 0;
    list_measure(list);
    list_print(list, first, MAX_COPIED_ROWS, out);
    if (list->rows.count > MAX_COPIED_ROWS)
        buffer_printf(out, "(rows %zu to %zu of %zu)\n", first + 1,
                      MIN(first + MAX_COPIED_ROWS, list->rows.count), list->rows.count);
}
