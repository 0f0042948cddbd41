/* What goes with the selected line: a summary below the source, or with room a sidebar. */
#include "core/base/arith.h"
#include "core/query/calls/describe.h"
#include "tui/screen/abridge.h"
#include "tui/views/source/study.h"

#include <inttypes.h>

#define CALLEE_COLUMNS 40
#define FIGURE_COLUMNS 10
#define MAX_HOT_LINES 8

static void describe_line(struct buffer *out, const struct breakdown_table *table,
                          const struct line_weight *line)
{
    if (breakdown_is_compared(table) && (line->total || line->before.total))
        describe_breakdown_change(out, table, line->before, line->after);
    else if (line->total)
        buffer_printf(out, "%s of the function",
                      format_percent(breakdown_percent(table, line->total)).text);
}

/* "src/decode.c:12". It loses its first folders if it must. */
static void describe_place(struct buffer *out, const struct annotated_line *line, int columns)
{
    struct text path = text_of(line->file ? line->file->shown_path : line->weight.file);
    const struct label number =
        line->weight.line ? label_printf(":%" PRIu32, line->weight.line) : (struct label){0};
    const char *prefix = "";
    for (const char *slash; shown_width(path) + (int)strlen(number.text) >= columns &&
                            path.length && (slash = memchr(path.data + 1, '/', path.length - 1));) {
        path = text_skip(path, (size_t)(slash - path.data));
        prefix = "…";
    }
    buffer_printf(out, "%s%.*s%s", prefix, TEXT_ARGS(path), number.text);
}

static void draw_rule(const struct study *study, const struct annotated_line *line, struct area row)
{
    struct buffer weight = {0}, place = {0};
    describe_line(&weight, &study->table, &line->weight);
    describe_place(&place, line, row.width - shown_width(buffer_text(&weight)) - 10);
    area_fill(row, U'─', STYLE_DIM);
    int x = 0;
    if (place.length)
        x = area_printf(row, 2, 0, STYLE_BOLD, " %s ", buffer_string(&place));
    if (weight.length)
        area_printf(row, x + 2, 0, STYLE_PLAIN, " %s ", buffer_string(&weight));
    buffer_clear(&weight);
    buffer_clear(&place);
}

void draw_line_summary(struct app *app, const struct annotated_line *line, struct area area)
{
    const struct study *study = study_of(app);
    draw_rule(study, line, area_row(area, 0));
    struct buffer text = {0};
    describe_code(&text, line); /* again, since the columns beside it may have cut it short */
    area_text(area, 1, 1, text_trim(buffer_text(&text)), STYLE_PLAIN);
    const int y = text.length ? 2 : 1;
    buffer_truncate(&text, 0);
    for (size_t i = 0; i < line->weight.call_count && text.length < 4 * (size_t)area.width; i++) {
        const struct neighbour *call =
            &study->breakdown.line_calls.items[line->weight.first_call + i];
        buffer_add_string(&text, i ? ", " : "");
        abridge_name(&text, text_of(call->name), CALLEE_COLUMNS);
        const struct label figure = breakdown_figure(&study->table, call->before, call->after);
        buffer_add_char(&text, ' ');
        buffer_add(&text, text_trim(text_of(figure.text)));
    }
    const int x = area_text(area, 1, y, text.length ? TEXT("Calls ") : NO_TEXT, STYLE_DIM);
    area_text(area, x, y, buffer_text(&text), STYLE_PLAIN);
    buffer_clear(&text);
}

/* ---- The sidebar ---- */

struct sidebar {
    struct app *app;
    struct study *study;
    struct area area;
    int y;
    size_t most_rows; /* in one section */
};

static void add_title(struct sidebar *sidebar, const char *title)
{
    sidebar->y += sidebar->y > 0;
    area_text(sidebar->area, 1, sidebar->y++, text_of(title), STYLE_BOLD);
}

/* Draws the figure, and returns the rest of the row. */
static struct area add_row(struct sidebar *sidebar, struct label figure)
{
    const struct area row = area_row(sidebar->area, sidebar->y++);
    area_text_right(area_part(row, 0, 0, FIGURE_COLUMNS, 1), 0, text_of(figure.text), STYLE_PLAIN);
    return area_part(row, FIGURE_COLUMNS + 2, 0, row.width - FIGURE_COLUMNS - 3, 1);
}

static struct area add_weighed_row(struct sidebar *sidebar, struct sums before, struct sums after)
{
    const struct breakdown_table *table = &sidebar->study->table;
    const struct area rest = add_row(sidebar, breakdown_figure(table, before, after));
    area_restyle(area_part(sidebar->area, 0, sidebar->y - 1, FIGURE_COLUMNS, 1),
                 breakdown_style(table, before, after));
    return rest;
}

static void add_rest(struct sidebar *sidebar, size_t count, size_t shown)
{
    if (count > shown)
        area_printf(add_row(sidebar, (struct label){0}), 0, 0, STYLE_DIM, "and %s more",
                    format_count((int64_t)(count - shown)).text);
}

static void paint_frame(struct sidebar *sidebar, frame_id frame, struct area cell, enum style style)
{
    const struct frame_info *info = frames_get(&sidebar->app->document->frames, frame);
    const int x =
        study_paint_name(sidebar->app, frame, cell, 0, info->is_system ? STYLE_DIM : style);
    struct buffer source = {0};
    describe_source(&source, info);
    if (x + 2 + shown_width(buffer_text(&source)) <= cell.width)
        area_text_right(cell, 0, buffer_text(&source), STYLE_DIM);
    buffer_clear(&source);
}

static void add_neighbours(struct sidebar *sidebar, const char *title,
                           const struct neighbour_list *list, size_t first, size_t count)
{
    if (count)
        add_title(sidebar, title);
    for (size_t i = first; i < first + MIN(count, sidebar->most_rows); i++)
        paint_frame(sidebar, list->items[i].frame,
                    add_weighed_row(sidebar, list->items[i].before, list->items[i].after),
                    STYLE_PLAIN);
    add_rest(sidebar, count, sidebar->most_rows);
}

static void add_hot_lines(struct sidebar *sidebar, const struct annotated_line *selected)
{
    const struct study *study = sidebar->study;
    const size_t count = study->hot_lines.count, most = MIN(sidebar->most_rows, MAX_HOT_LINES);
    if (count)
        add_title(sidebar, breakdown_is_compared(&study->table) ? "Lines by change" : "Hot lines");
    struct buffer code = {0};
    for (size_t i = 0; i < MIN(count, most); i++) {
        const struct annotated_line *line = study->hot_lines.items[i].line;
        const struct area cell = add_weighed_row(sidebar, line->weight.before, line->weight.after);
        if (line == selected)
            area_put(sidebar->area, !breakdown_is_compared(&study->table) ? 1 : FIGURE_COLUMNS + 1,
                     sidebar->y - 1, U'▸', STYLE_ACCENT);
        buffer_truncate(&code, 0);
        describe_code(&code, line);
        const int x = line->weight.line
                          ? area_printf(cell, 0, 0, STYLE_DIM, "%4" PRIu32 "  ", line->weight.line)
                          : 0;
        area_text(cell, x, 0, text_trim(buffer_text(&code)), STYLE_PLAIN);
    }
    add_rest(sidebar, count, most);
    buffer_clear(&code);
}

static void add_stack(struct sidebar *sidebar, struct frame_choice subject)
{
    struct frame_list stack = {0};
    frames_of_stack(&sidebar->app->document->frames, subject.stack, &stack);
    if (stack.count)
        add_title(sidebar, "The stack that led here");
    const size_t first = subject.depth - MIN(subject.depth, sidebar->most_rows / 2);
    for (size_t depth = first; depth < MIN(stack.count, first + sidebar->most_rows); depth++) {
        if (depth == subject.depth)
            area_put(sidebar->area, 1, sidebar->y, U'▸', STYLE_ACCENT);
        paint_frame(sidebar, stack.items[depth], add_row(sidebar, label_printf("%zu", depth)),
                    depth == subject.depth ? STYLE_BOLD : STYLE_PLAIN);
    }
    add_rest(sidebar, stack.count, first + sidebar->most_rows);
    ARRAY_CLEAR(&stack);
}

void draw_line_sidebar(struct app *app, const struct annotated_line *line, struct area area)
{
    struct study *study = study_of(app);
    const struct breakdown *breakdown = &study->breakdown;
    const int section_count = app->place.subject.stack ? 4 : 3, rows_of_frame = 3;
    struct sidebar sidebar = {app, study, area, 0,
                              (size_t)MAX(area.height / section_count - rows_of_frame, 1)};
    size_t caller_count = 0;
    ARRAY_EACH (const struct neighbour, neighbour, &breakdown->neighbours)
        caller_count += neighbour->role == NEIGHBOUR_CALLER;
    add_hot_lines(&sidebar, line);
    add_neighbours(&sidebar, "Called from", &breakdown->neighbours, 0, caller_count);
    add_stack(&sidebar, app->place.subject);
    add_neighbours(&sidebar, "This line calls", &breakdown->line_calls, line->weight.first_call,
                   line->weight.call_count);
}
