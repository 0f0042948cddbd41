/* What surrounds every view: the title and tabs above, and the keys or a message below. */
#include "tui/app/app.h"

#define MIN_WIDTH 40
#define MIN_HEIGHT 10
#define MIN_TITLE_WIDTH 12

static struct label tab_label(enum view_id view, bool is_named)
{
    return is_named ? label_printf(" %d %s ", view + 1, views[view]->name)
                    : label_printf(" %d ", view + 1);
}

/* A view that has no tab gets one while it is shown. */
static struct label passing_tab_label(const struct app *app)
{
    return app->place.view < TABBED_VIEW_LIMIT ? (struct label){0}
                                               : label_printf(" %s ", views[app->place.view]->name);
}

static int tabs_width(const struct app *app, bool names_all)
{
    size_t width = strlen(passing_tab_label(app).text);
    for (enum view_id view = 0; view < TABBED_VIEW_LIMIT; view++)
        width += strlen(tab_label(view, names_all || view == app->place.view).text);
    return (int)width;
}

static void draw_tabs(struct app *app, struct area row, int x, bool names_all)
{
    for (enum view_id view = 0; view < TABBED_VIEW_LIMIT; view++) {
        const struct label label = tab_label(view, names_all || view == app->place.view);
        const int end = area_text(row, x, 0, text_of(label.text), STYLE_DIM);
        app->tabs[view] = area_part(row, x, 0, end - x, 1);
        if (view == app->place.view && app->overlay.kind == OVERLAY_NONE)
            area_light(app->tabs[view]);
        x = end;
    }
    const int end = area_text(row, x, 0, text_of(passing_tab_label(app).text), STYLE_DIM);
    if (end > x && app->overlay.kind == OVERLAY_NONE)
        area_light(area_part(row, x, 0, end - x, 1));
}

static void draw_header(struct app *app, struct area row)
{
    const struct trace *trace = app_trace(app);
    struct label badge = {0}, run = {0};
    if (trace->warning_count && row.width >= 100)
        badge =
            label_printf(" ! %s ", format_counted((int64_t)trace->warning_count, "warning").text);
    else if (trace->warning_count)
        badge = label_printf(" !%zu ", trace->warning_count);
    const int badge_x = area_text_right(row, 0, text_of(badge.text), STYLE_WARNING);
    app->warnings_badge = area_part(row, badge_x, 0, row.width, 1);
    if (trace->runs.count > 1)
        run = label_printf(" run %d/%d", trace_loaded_run(trace)->number,
                           trace->runs.items[trace->runs.count - 1].number);

    const int room = badge_x - (int)strlen(run.text) - 2;
    const bool names_all = room - tabs_width(app, true) >= MIN_TITLE_WIDTH;
    const struct area title = area_part(row, 0, 0, room - tabs_width(app, names_all), 1);
    int x = area_text(title, 1, 0, text_of(trace->title), STYLE_BOLD);
    x = area_text(row, x, 0, text_of(run.text), STYLE_ACCENT);
    draw_tabs(app, row, x + 2, names_all);
}

/* A hint is its keys, a space, and what they do. */
static int draw_hint(struct area row, int x, const char *hint)
{
    const size_t keys = strcspn(hint, " ");
    x = area_text(row, x, 0, (struct text){hint, keys}, STYLE_ACCENT);
    return area_text(row, x, 0, text_of(hint + keys), STYLE_DIM) + 2;
}

static bool has_hint(struct app *app, const struct action *action)
{
    return action->hint && (!action->is_useful || action->is_useful(app));
}

static void draw_hints(struct app *app, struct area row, const struct action *table,
                       const struct action *last)
{
    int reserved = 0;
    for (const struct action *action = last; action && action->help; action++)
        reserved += has_hint(app, action) ? shown_width(text_of(action->hint)) + 2 : 0;
    int x = 1;
    for (; table && table->help; table++)
        if (has_hint(app, table) && x + shown_width(text_of(table->hint)) + reserved <= row.width)
            x = draw_hint(row, x, table->hint);
    for (; last && last->help; last++)
        if (has_hint(app, last))
            x = draw_hint(row, x, last->hint);
}

static void draw_footer(struct app *app, struct area row)
{
    const struct view *view = views[app->place.view];
    const bool is_empty = view->has_content && !view->has_content(app);
    if (app->prompt.kind != PROMPT_NONE)
        prompt_draw(&app->prompt, row);
    else if (app->message.length)
        area_text(row, 1, 0, buffer_text(&app->message), app->message_style);
    else if (trace_error(app_trace(app)))
        area_printf(row, 1, 0, STYLE_ERROR, "Cannot read all of the trace: %s",
                    trace_error(app_trace(app)));
    else if (app->overlay.kind != OVERLAY_NONE)
        draw_hints(app, row, overlay_actions(&app->overlay), NULL);
    else
        draw_hints(app, row, is_empty ? NULL : app_view_actions(app), app_actions);
}

void app_draw(struct app *app, struct grid *grid, int width, int height)
{
    const struct area screen = grid_reset(grid, width, height);
    app->width = width;
    app->height = height;
    if (width < MIN_WIDTH || height < MIN_HEIGHT) {
        area_printf(screen, 0, 0, STYLE_WARNING, "Too small: %dx%d needed", MIN_WIDTH, MIN_HEIGHT);
        return;
    }
    trace_trim_strings(app_trace(app));
    const int status_rows = app->document->live.stream != NULL;
    const int top = app->place.baseline.trace ? 2 : 1;
    const struct area body = area_part(screen, 0, top, width, height - top - 1 - status_rows);
    if (app->overlay.kind != OVERLAY_NONE)
        overlay_draw(app, body);
    else
        views[app->place.view]->draw(app, body);
    draw_header(app, area_row(screen, 0));
    if (app->place.baseline.trace)
        baseline_draw(app, area_row(screen, 1));
    if (status_rows)
        live_draw_status(app, area_row(screen, height - 2));
    draw_footer(app, area_row(screen, height - 1));
}

void app_draw_unseen(struct app *app)
{
    app_draw(app, &app->unseen, app->width, app->height);
}

bool app_parse_size(const char *size, int *width, int *height)
{
    const size_t cross = strcspn(size, "x");
    uint64_t columns, rows;
    if (!text_to_uint((struct text){size, cross}, &columns) ||
        !text_to_uint(text_skip(text_of(size), cross + 1), &rows) || !columns || !rows ||
        columns > MAX_SCREEN_SIDE || rows > MAX_SCREEN_SIDE)
        return false;
    *width = (int)columns;
    *height = (int)rows;
    return true;
}
