#include "tui/widgets/list.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"

#define GUTTER_WIDTH 2 /* for the mark of the selection */
#define SCROLLBAR_WIDTH 1
#define GAP_WIDTH 2
#define WHEEL_ROWS 3
#define ROWS_TO_MEASURE 200
#define MAX_MEASURED_BYTES 1024
#define ROWS_OF_UNDRAWN_PAGE 20

static void take_columns(struct list *list)
{
    struct row row = {ON_SCREEN};
    rows_read(&list->rows, 0, &row);
    ARRAY_RESIZE(&list->columns, row.count);
    for (size_t i = 0; i < row.count; i++) {
        const struct column *given = &row.entries.items[i].column;
        list->columns.items[i] =
            (struct list_column){given->title,       row.entries.items[i].cell.format != AS_TEXT,
                                 given->is_optional, given->cut_width,
                                 given->drop_order,  list->columns.items[i].seen_width};
    }
    row_clear(&row);
}

void list_show(struct list *list, struct rows rows)
{
    list->is_measured &= rows.count == list->rows.count;
    list->rows = rows;
    list_select(list, list->selected);
    if (rows.count)
        take_columns(list);
}

void list_select(struct list *list, size_t row)
{
    list->selected = list->rows.count ? MIN(row, list->rows.count - 1) : 0;
}

void list_forget_widths(struct list *list)
{
    ARRAY_EACH (struct list_column, column, &list->columns)
        column->seen_width = 0;
    list->is_measured = false;
}

void list_clear(struct list *list)
{
    ARRAY_CLEAR(&list->columns);
}

static void measure_row(struct list *list, size_t position, struct row *row)
{
    rows_read(&list->rows, position, row);
    for (size_t i = 0; i < row->count; i++) {
        struct row_entry *entry = &row->entries.items[i];
        int *seen_width = &list->columns.items[i].seen_width;
        buffer_truncate(&entry->text, MAX_MEASURED_BYTES);
        const int width = MAX(shown_width(buffer_text(&entry->text)), entry->column.paint_width);
        *seen_width = MAX(*seen_width, width);
    }
}

static size_t end_of_page(const struct list *list)
{
    return MIN(list->top + (size_t)list->body.height, list->rows.count);
}

/* Rows from all over the list are looked at once, so that few columns grow as it scrolls. */
void list_measure(struct list *list)
{
    struct row row = {ON_SCREEN};
    for (size_t i = 0; !list->is_measured && i < list->rows.count;
         i += list->rows.count / ROWS_TO_MEASURE + 1)
        measure_row(list, i, &row);
    list->is_measured = true;
    for (size_t i = list->top; i < end_of_page(list); i++)
        measure_row(list, i, &row);
    row_clear(&row);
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
    return list->body.width - GUTTER_WIDTH - SCROLLBAR_WIDTH;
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

static void draw_row(const struct list *list, size_t position, struct row *row)
{
    const struct area line = area_row(list->body, (int)(position - list->top));
    const bool is_lit = position == list->selected && !list->is_unfocused;
    if (is_lit)
        area_restyle(area_part(line, 0, 0, line.width - SCROLLBAR_WIDTH, 1), STYLE_SELECTED);
    if (position == list->selected)
        area_put(line, 0, 0, is_lit ? '>' : U'▸', is_lit ? STYLE_SELECTED : STYLE_ACCENT);
    rows_read(&list->rows, position, row);
    for (size_t i = 0; i < row->count; i++) {
        const struct row_entry *entry = &row->entries.items[i];
        const struct area cell = cell_area(line, &list->columns.items[i]);
        if (cell.width && entry->column.paint)
            entry->column.paint(list->rows.context, rows_item(&list->rows, position), cell);
        else if (cell.width)
            draw_text(cell, &list->columns.items[i], buffer_text(&entry->text),
                      is_lit && !entry->column.keeps_style ? STYLE_SELECTED : entry->column.style);
    }
}

static void draw_scrollbar(const struct list *list)
{
    const size_t height = (size_t)list->body.height;
    if (list->rows.count <= height)
        return;
    const size_t length = MAX(height * height / list->rows.count, 1);
    const size_t y = list->top * (height - length) / (list->rows.count - height);
    area_fill(area_part(list->body, list->body.width - 1, (int)y, 1, (int)length), U'┃', STYLE_DIM);
}

static size_t page_rows(const struct list *list)
{
    return list->body.height ? (size_t)list->body.height : ROWS_OF_UNDRAWN_PAGE;
}

/* A selection that has leapt out of sight comes back in the middle, with rows on both sides. */
static void scroll_to_selection(struct list *list)
{
    const size_t height = page_rows(list), row = list->selected;
    if (row + height < list->top || row >= list->top + 2 * height)
        list->top = row - MIN(row, height / 2);
    list->top = CLAMP(list->top, row - MIN(row, height - 1), row);
    list->top = MIN(list->top, list->rows.count - MIN(list->rows.count, height));
}

void list_draw(struct list *list, struct area area)
{
    list->titles = area_row(area, 0);
    list->body = area_part(area, 0, 1, area.width, area.height - 1);
    scroll_to_selection(list);
    list_measure(list);
    fit_columns(list);
    draw_titles(list);
    struct row row = {ON_SCREEN};
    for (size_t i = list->top; i < end_of_page(list); i++)
        draw_row(list, i, &row);
    row_clear(&row);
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
    for (fit_columns(list); list->body.width && list->first_column < column &&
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
        list_select(list, motion == LIST_FIRST ? 0 : list->rows.count);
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
        if (list->columns.items[i].width && list->body.x + list->columns.items[i].x <= grid_x)
            found = i;
    return found;
}

static struct list_click press_rows(struct list *list, const struct user_input *input)
{
    const size_t y = (size_t)(input->y - list->body.y), height = (size_t)list->body.height;
    const bool is_on_scrollbar =
        input->x == list->body.x + list->body.width - 1 && list->rows.count > height;
    const size_t row =
        is_on_scrollbar ? y * (list->rows.count - 1) / MAX(height - 1, 1) : list->top + y;
    if (row >= list->rows.count || (input->key == MOUSE_DRAG && !is_on_scrollbar))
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
    if (!area_contains(list->body, input->x, input->y))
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

/* With no row, the titles. */
static void print_row(const struct list *list, const struct row *row, struct buffer *out)
{
    const char *separator = "";
    for (size_t i = 0; i < list->columns.count; i++) {
        const struct list_column *column = &list->columns.items[i];
        if (!column->title[0] || is_blank(column))
            continue;
        buffer_add_string(out, separator);
        utf8_add_printable(out,
                           row ? buffer_text(&row->entries.items[i].text) : text_of(column->title));
        separator = "\t";
    }
    buffer_add_char(out, '\n');
}

void list_print(const struct list *list, size_t first_row, size_t count, struct buffer *out)
{
    struct row row = {ON_SCREEN};
    print_row(list, NULL, out);
    for (size_t i = first_row; i < list->rows.count && i - first_row < count; i++) {
        rows_read(&list->rows, i, &row);
        print_row(list, &row, out);
    }
    row_clear(&row);
}
