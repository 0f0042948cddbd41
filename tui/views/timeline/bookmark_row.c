/* The row of bookmarks above the ruler, which is there only if the trace has some. */
#include "tui/views/timeline/internal.h"

struct column_span {
    int first, last; /* either may be just out of view */
};

static struct column_span columns_of(struct app *app, const struct bookmark *bookmark)
{
    const struct range range = bookmark->range;
    return (struct column_span){
        viewport_column(app->place.viewport, range.start_ns),
        viewport_column(app->place.viewport, MAX(range.end_ns - 1, range.start_ns))};
}

static void draw_extent(struct area strip, struct column_span columns)
{
    area_fill(area_part(strip, columns.first, 0, columns.last - columns.first + 1, 1), U'─',
              STYLE_WARNING);
    area_put(strip, columns.last, 0, U'┤', STYLE_WARNING);
    area_put(strip, columns.first, 0, columns.first == columns.last ? U'◆' : U'├', STYLE_WARNING);
}

/* A name lies within its range if it fits there, and otherwise after it, or else before it. It
 * keeps within `space`, and this returns the column after it. */
static int draw_name(struct area strip, struct column_span columns, const char *name,
                     struct column_span space)
{
    const int width = shown_width(text_of(name)), start_x = MAX(columns.first, -1) + 1;
    const int end_x = MIN(space.last + 1, strip.width);
    const bool is_within = start_x + width <= columns.last || columns.last + width >= end_x;
    int x = is_within && start_x + 2 < columns.last ? start_x : columns.last + 1;
    int room = (x <= columns.last ? MIN(columns.last, end_x) : end_x) - x;
    if (room < width && columns.first - width >= space.first) {
        x = columns.first - width;
        room = width;
    }
    if (room < MIN(width, 2))
        return 0;
    area_text(area_part(strip, x, 0, room, 1), 0, 0, text_of(name), STYLE_BOLD);
    return x + MIN(room, width);
}

void draw_bookmarks(struct app *app, struct area row)
{
    struct timeline *timeline = timeline_of(app);
    const struct bookmarks *bookmarks = &app->document->bookmarks;
    const struct area gutter = area_part(row, 0, 0, timeline->gutter_width - 1, 1);
    const struct area strip = area_part(row, timeline->gutter_width, 0, row.width, row.height);
    timeline->bookmarks = strip;
    if (!row.height)
        return;
    size_t before_count = 0, after_count = 0;
    ARRAY_EACH (const struct bookmark, bookmark, &bookmarks->all) {
        const struct column_span columns = columns_of(app, bookmark);
        before_count += columns.last < 0;
        after_count += columns.first >= strip.width;
        draw_extent(strip, columns);
    }
    int free_x = 0;
    for (size_t i = 0; i < bookmarks->all.count; i++) {
        const struct bookmark *bookmark = &bookmarks->all.items[i];
        const struct column_span columns = columns_of(app, bookmark);
        const int next_x =
            i + 1 < bookmarks->all.count ? columns_of(app, bookmark + 1).first : strip.width;
        if (columns.last < 0 || columns.first >= strip.width)
            continue;
        const int end_x =
            draw_name(strip, columns, bookmark->name, (struct column_span){free_x, next_x - 1});
        free_x = MAX(free_x, MAX(end_x, columns.last + 1) + 1);
    }
    struct label count = label_printf("%zu", bookmarks->all.count);
    if (before_count || after_count)
        count = label_printf("◀%zu %zu▶", before_count, after_count);
    const int count_x = area_text_right(gutter, 0, text_of(count.text), STYLE_DIM);
    area_text(area_part(gutter, 0, 0, count_x - 1, 1), 1, 0, TEXT("Bookmarks"), STYLE_DIM);
}

/* The last to begin by that column, since a name mostly follows its sign; or else the next. */
void click_bookmark(struct app *app, int column)
{
    const struct bookmark *clicked = NULL;
    ARRAY_EACH (const struct bookmark, bookmark, &app->document->bookmarks.all) {
        const struct column_span columns = columns_of(app, bookmark);
        const int width = shown_width(text_of(bookmark->name));
        if (columns.first - (clicked ? 0 : width) <= column && columns.last >= 0 &&
            columns.first < timeline_of(app)->bookmarks.width && column <= columns.last + width)
            clicked = bookmark;
    }
    if (clicked)
        timeline_view.go_to(app, clicked->range);
}
