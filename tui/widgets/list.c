#include "tui/widgets/list.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "core/query/pace.h"

#define GUTTER_WIDTH 2 /* for the mark of the selection */
#define SCROLLBAR_WIDTH 1
#define GAP_WIDTH 2
#define WHEEL_ROWS 3
#define ROWS_TO_MEASURE 200
#define MAX_MEASURED_BYTES 1024
#define ROWS_OF_UNDRAWN_PAGE 20

void list_set_columns(struct list *list, const struct list_column *columns, size_t count)
{
    list->columns.count = list->first_column = 0;
    for (size_t i = 0; i < count; i++)
        list_add_column(list, columns[i]);
}

void list_add_column(struct list *list, struct list_column column)
{
    ARRAY_PUSH(&list->columns, column);
    list->is_measured = false;
}

void list_forget_widths(struct list *list)
{
    ARRAY_EACH (struct list_column, column, &list->columns)
        column->seen_width = 0;
    list->is_measured = false;
}

void list_set_count(struct list *list, size_t count)
{
    list->is_measured &= count == list->count;
    list->count = count;
    list_select(list, list->selected);
}

void list_select(struct list *list, size_t row)
{
    list->selected = list->count ? MIN(row, list->count - 1) : 0;
}

void list_clear(struct list *list)
{
    ARRAY_CLEAR(&list->columns);
}

static enum style describe(const struct list *list, size_t row, size_t column, struct buffer *cell)
{
    buffer_truncate(cell, 0);
    return list->describe(list->context, row, column, cell);
}

static void measure_row(struct list *list, size_t row, struct buffer *cell)
{
    for (size_t i = 0; i < list->columns.count; i++) {
        struct list_column *column = &list->columns.items[i];
        describe(list, row, i, cell);
        buffer_truncate(cell, MIN(cell->length, MAX_MEASURED_BYTES));
        const int width = shown_width(buffer_text(cell));
        column->seen_width = MAX(column->seen_width, MAX(width, column->paint_width));
    }
}

static size_t end_of_page(const struct list *list)
{
    return MIN(list->top + (size_t)list->rows.height, list->count);
}

/* Rows from all over the list are looked at once, so that few columns grow as it scrolls. */
void list_measure(struct list *list)
{
    struct buffer cell = {0};
    for (size_t row = 0; !list->is_measured && row < list->count;
         row += list->count / ROWS_TO_MEASURE + 1)
        measure_row(list, row, &cell);
    list->is_measured = true;
    for (size_t row = list->top; row < end_of_page(list); row++)
        measure_row(list, row, &cell);
    buffer_clear(&cell);
}

static bool is_blank(const struct list_column *column)
{
    return column->is_optional && !column->seen_width;
}

static int full_width(const struct list_column *column)
{
    const int width = shown_width(text_of(column->title));
    return MAX(MAX(column->seen_width, width), 1);
}

static int used_width(const struct list *list)
{
    int width = -GAP_WIDTH;
    ARRAY_EACH (const struct list_column, column, &list->columns)
        width += column->width ? column->width + GAP_WIDTH : 0;
    return width;
}

static bool drop_a_column(struct list *list)
{
    struct list_column *least = NULL;
    ARRAY_EACH (struct list_column, column, &list->columns) {
        const bool is_sorted = list->is_sorted && column == list->columns.items + list->sort_column;
        const bool is_first = column == list->columns.items + list->first_column;
        if (column->width && !is_sorted && !(is_first && list->first_column) &&
            column->drop_order >= (least ? least->drop_order : 1))
            least = column;
    }
    if (least)
        least->width = 0;
    return least;
}

/* The columns that were cut share what is spare, a cell at a time. */
static void widen(struct list *list, int spare)
{
    for (int before = 0; spare > 0 && spare != before;) {
        before = spare;
        ARRAY_EACH (struct list_column, column, &list->columns) {
            if (spare && column->width && column->width < full_width(column)) {
                column->width++;
                spare--;
            }
        }
    }
}

static int room_for_columns(const struct list *list)
{
    return list->rows.width - GUTTER_WIDTH - SCROLLBAR_WIDTH;
}

static void fit_columns(struct list *list)
{
    const int room = room_for_columns(list);
    for (size_t i = 0; i < list->columns.count; i++) {
        struct list_column *column = &list->columns.items[i];
        const int full = full_width(column);
        column->width = column->cut_width ? MIN(full, column->cut_width) : full;
        if (i < list->first_column || is_blank(column))
            column->width = 0;
    }
    while (used_width(list) > room && drop_a_column(list))
        continue;
    widen(list, room - used_width(list));
    int x = GUTTER_WIDTH;
    ARRAY_EACH (struct list_column, column, &list->columns) {
        column->x = x;
        x += column->width ? column->width + GAP_WIDTH : 0;
    }
}

/* Whether scrolling to the right would bring in another column. */
static bool has_more_at_right(const struct list *list)
{
    size_t count = 0;
    bool is_cut = used_width(list) > room_for_columns(list);
    for (size_t i = list->first_column; i < list->columns.count; i++) {
        const struct list_column *column = &list->columns.items[i];
        count += !is_blank(column);
        is_cut |= list->scrolls_sideways && !is_blank(column) && !column->width;
    }
    return is_cut && count > 1;
}

/* A number that the edge would cut is not shown, since its first digits would read as another. */
static struct area cell_area(struct area row, const struct list_column *column)
{
    const int room = row.width - SCROLLBAR_WIDTH - column->x;
    const bool is_hidden = column->is_number && column->width > room;
    return area_part(row, column->x, 0, is_hidden ? 0 : MIN(column->width, room), 1);
}

static void draw_text(struct area cell, const struct list_column *column, struct text text,
                      enum style style)
{
    if (column->is_number)
        area_text_right(cell, 0, text, style);
    else
        area_text(cell, 0, 0, text, style);
}

static void draw_titles(const struct list *list)
{
    for (size_t i = 0; i < list->columns.count; i++) {
        const struct list_column *column = &list->columns.items[i];
        const struct area cell = cell_area(list->titles, column);
        const bool is_sorted = list->is_sorted && i == list->sort_column;
        const struct text title = text_of(column->title);
        draw_text(cell, column, title, is_sorted ? STYLE_BOLD : STYLE_DIM);
        const int end = column->is_number ? cell.width : MIN(shown_width(title), cell.width);
        if (is_sorted && cell.width)
            area_put(list->titles, column->x + end, 0, list->is_descending ? U'▼' : U'▲',
                     STYLE_ACCENT);
    }
    if (list->first_column)
        area_put(list->titles, 0, 0, U'◀', STYLE_ACCENT);
    if (has_more_at_right(list))
        area_put(list->titles, list->titles.width - 1, 0, U'▶', STYLE_ACCENT);
}

static void draw_row(const struct list *list, size_t row, struct buffer *text)
{
    const struct area line = area_row(list->rows, (int)(row - list->top));
    const bool is_lit = row == list->selected && !list->is_unfocused;
    if (is_lit)
        area_restyle(area_part(line, 0, 0, line.width - SCROLLBAR_WIDTH, 1), STYLE_SELECTED);
    if (row == list->selected)
        area_put(line, 0, 0, is_lit ? '>' : U'▸', is_lit ? STYLE_SELECTED : STYLE_ACCENT);
    for (size_t i = 0; i < list->columns.count; i++) {
        const struct list_column *column = &list->columns.items[i];
        const struct area cell = cell_area(line, column);
        if (!cell.width)
            continue;
        const enum style style = describe(list, row, i, text);
        draw_text(cell, column, buffer_text(text), is_lit ? STYLE_SELECTED : style);
        if (column->paint)
            column->paint(list->context, row, cell);
    }
}

static void draw_scrollbar(const struct list *list)
{
    const size_t height = (size_t)list->rows.height;
    if (list->count <= height)
        return;
    const size_t length = MAX(height * height / list->count, 1);
    const size_t y = list->top * (height - length) / (list->count - height);
    area_fill(area_part(list->rows, list->rows.width - 1, (int)y, 1, (int)length), U'┃', STYLE_DIM);
}

static size_t page_rows(const struct list *list)
{
    return list->rows.height ? (size_t)list->rows.height : ROWS_OF_UNDRAWN_PAGE;
}

/* A selection that has leapt out of sight comes back in the middle, with rows on both sides. */
static void scroll_to_selection(struct list *list)
{
    const size_t height = page_rows(list), row = list->selected;
    if (row + height < list->top || row >= list->top + 2 * height)
        list->top = row - MIN(row, height / 2);
    list->top = CLAMP(list->top, row - MIN(row, height - 1), row);
    list->top = MIN(list->top, list->count - MIN(list->count, height));
}

void list_draw(struct list *list, struct area area)
{
    list->titles = area_row(area, 0);
    list->rows = area_part(area, 0, 1, area.width, area.height - 1);
    scroll_to_selection(list);
    list_measure(list);
    fit_columns(list);
    draw_titles(list);
    struct buffer text = {0};
    for (size_t row = list->top; row < end_of_page(list); row++)
        draw_row(list, row, &text);
    buffer_clear(&text);
    draw_scrollbar(list);
}

/* The rows move, and the selection with them. */
static void scroll(struct list *list, size_t rows, bool is_down)
{
    list->top = is_down ? list->top + rows : list->top - MIN(list->top, rows);
    list_select(list, is_down ? list->selected + rows : list->selected - MIN(list->selected, rows));
    scroll_to_selection(list);
}

static void scroll_sideways(struct list *list, bool is_right)
{
    const struct list_column *columns = list->columns.items;
    list_measure(list);
    fit_columns(list);
    if (is_right && has_more_at_right(list)) {
        while (is_blank(&columns[++list->first_column]))
            continue;
    } else if (!is_right) {
        while (list->first_column && is_blank(&columns[--list->first_column]))
            continue;
    }
}

void list_reveal_column(struct list *list, size_t column)
{
    const struct list_column *wanted = &list->columns.items[column];
    list->first_column = MIN(list->first_column, column);
    for (fit_columns(list); list->rows.width && list->first_column < column &&
                            wanted->x + wanted->width > GUTTER_WIDTH + room_for_columns(list);
         fit_columns(list))
        list->first_column++;
}

void list_move(struct list *list, enum list_motion motion)
{
    switch (motion) {
    case LIST_DOWN:
        list_select(list, list->selected + 1);
        break;
    case LIST_UP:
        list->selected -= list->selected > 0;
        break;
    case LIST_PAGE_DOWN:
    case LIST_PAGE_UP:
        scroll(list, MAX(page_rows(list) - 1, 1), motion == LIST_PAGE_DOWN);
        break;
    case LIST_FIRST:
    case LIST_LAST:
        list_select(list, motion == LIST_FIRST ? 0 : list->count);
        break;
    case LIST_LEFT:
    case LIST_RIGHT:
        scroll_sideways(list, motion == LIST_RIGHT);
        break;
    }
}

static size_t column_at(const struct list *list, int grid_x)
{
    size_t found = list->first_column;
    for (size_t i = 0; i < list->columns.count; i++)
        if (list->columns.items[i].width && list->rows.x + list->columns.items[i].x <= grid_x)
            found = i;
    return found;
}

static struct list_click press_rows(struct list *list, const struct user_input *input)
{
    const size_t y = (size_t)(input->y - list->rows.y), height = (size_t)list->rows.height;
    const bool is_on_scrollbar =
        input->x == list->rows.x + list->rows.width - 1 && list->count > height;
    const size_t row = is_on_scrollbar ? y * (list->count - 1) / MAX(height - 1, 1) : list->top + y;
    if (row >= list->count || (input->key == MOUSE_DRAG && !is_on_scrollbar))
        return (struct list_click){CLICK_NOTHING};
    const bool is_again = row == list->selected && !is_on_scrollbar && !list->is_unfocused;
    list->selected = row;
    return (struct list_click){is_again ? CLICK_AGAIN : CLICK_SELECTED, column_at(list, input->x)};
}

struct list_click list_mouse(struct list *list, const struct user_input *input)
{
    if (input->key == MOUSE_PRESS && list->columns.count &&
        area_contains(list->titles, input->x, input->y))
        return (struct list_click){CLICK_TITLE, column_at(list, input->x)};
    if (!area_contains(list->rows, input->x, input->y))
        return (struct list_click){CLICK_NOTHING};
    if (input->key == MOUSE_PRESS || input->key == MOUSE_DRAG)
        return press_rows(list, input);
    if (input->key == MOUSE_WHEEL_UP || input->key == MOUSE_WHEEL_DOWN)
        scroll(list, WHEEL_ROWS, input->key == MOUSE_WHEEL_DOWN);
    else if (input->key == MOUSE_WHEEL_LEFT || input->key == MOUSE_WHEEL_RIGHT)
        list_move(list, input->key == MOUSE_WHEEL_LEFT ? LIST_LEFT : LIST_RIGHT);
    return (struct list_click){CLICK_NOTHING};
}

void list_sort_by(struct list *list, size_t column)
{
    const bool is_again = list->is_sorted && column == list->sort_column;
    list->is_descending = is_again ? !list->is_descending : list->columns.items[column].is_number;
    list->is_sorted = true;
    list->sort_column = column;
}

size_t list_next_column(const struct list *list, int direction)
{
    const size_t count = list->columns.count, step = direction > 0 ? 1 : count - 1;
    size_t position = list->is_sorted ? list->sort_column : direction > 0 ? count - 1 : 0;
    for (size_t tries = 0; tries < count; tries++) {
        position = (position + step) % count;
        const struct list_column *column = &list->columns.items[position];
        if (column->title[0] && !is_blank(column))
            break;
    }
    return position;
}

bool list_row_matches(const struct list *list, size_t row, const struct row_filter *pattern)
{
    struct buffer cell = {0};
    word_set found = 0;
    for (size_t column = 0; pattern->word_count && column < list->columns.count; column++) {
        describe(list, row, column, &cell);
        found |= row_filter_words_in(pattern, buffer_text(&cell));
    }
    buffer_clear(&cell);
    return row_filter_accepts(pattern, found, 0);
}

bool list_find(struct list *list, row_test *matches, const struct row_filter *pattern,
               int direction, const struct progress *progress)
{
    struct pace pace = {progress, "Searching"};
    const size_t step = direction > 0 ? 1 : list->count - 1;
    size_t row = list->selected;
    for (size_t tries = 0; tries < list->count && pace_steps(&pace, STEPS_PER_SEEK); tries++) {
        row = (row + step) % list->count;
        if (matches(list, row, pattern)) {
            list->selected = row;
            return true;
        }
    }
    return false;
}

/* NO_ROW stands for the titles. */
static void print_row(const struct list *list, size_t row, struct buffer *out)
{
    struct buffer cell = {0};
    const char *separator = "";
    for (size_t i = 0; i < list->columns.count; i++) {
        const struct list_column *column = &list->columns.items[i];
        if (!column->title[0] || is_blank(column))
            continue;
        if (row != NO_ROW)
            describe(list, row, i, &cell);
        buffer_add_string(out, separator);
        utf8_add_printable(out, row == NO_ROW ? text_of(column->title) : buffer_text(&cell));
        separator = "\t";
    }
    buffer_add_char(out, '\n');
    buffer_clear(&cell);
}

void list_print(const struct list *list, size_t first_row, size_t count, struct buffer *out)
{
    if (list->count)
        print_row(list, NO_ROW, out);
    for (size_t row = first_row; row < list->count && row - first_row < count; row++)
        print_row(list, row, out);
}
