/* Puts the timeline together: overview, ruler, lanes with their titles, and the detail pane. */
#include "core/query/overview.h"
#include "tui/views/timeline/internal.h"

#define MIN_GUTTER_FOR_FIGURES 30

/* What says most about a lane in a few characters. */
static struct label figure_of(const struct trace *trace, const struct lane_line *line)
{
    const struct lane *lane = trace_lane(trace, line->lane);
    const struct lane *drawn = trace_drawn_lane(trace, line->lane);
    if (drawn->kind == LANE_COUNTER)
        return line->is_open || is_drawer(trace, lane) ? (struct label){0}
                                                       : format_quantity(drawn->high, drawn->unit);
    if (lane->kind != LANE_THREAD && lane->kind != LANE_LOAD && lane->kind != LANE_CPU)
        return format_count(lane->event_count);
    if (!lane->busy)
        return (struct label){0};
    /* Cycles and events run to many digits. */
    const bool is_time = lane->unit == UNIT_NS || lane->kind == LANE_CPU;
    return is_time ? format_duration(lane->busy) : format_rounded_count(lane->busy);
}

static void draw_title(struct app *app, const struct lane_line *line, struct area gutter,
                       int64_t hidden_count)
{
    const struct lane *lane = trace_lane(app_trace(app), line->lane);
    const bool is_selected = lane->id == app->place.lane;
    const enum style style = is_selected                                        ? STYLE_SELECTED
                             : lane->role == ROLE_HANGS                         ? STYLE_ERROR
                             : lane->kind == LANE_MATCHES                       ? STYLE_WARNING
                             : lane_can_fold(lane) && lane->parent == ROOT_LANE ? STYLE_BOLD
                                                                                : STYLE_PLAIN;
    struct area row = area_row(gutter, 0);
    if (is_selected) {
        area_fill(row, ' ', style);
        area_put(row, 0, 0, '>', style);
    }
    const int indent = 1 + line->depth * (gutter.width < MIN_GUTTER_FOR_FIGURES ? 1 : 2);
    if (line->is_pinned)
        area_put(row, indent, 0, U'•', is_selected ? style : STYLE_ACCENT);
    else if (lane_can_fold(lane))
        area_put(row, indent, 0, line->is_open ? U'▾' : U'▸', is_selected ? style : STYLE_DIM);

    struct label figure = figure_of(app_trace(app), line);
    /* A folded group is expected to hide things. */
    if (hidden_count > 0 && !lane_can_fold(lane)) {
        const struct label hidden =
            label_printf("+%s hidden", format_rounded_count(hidden_count).text);
        if (gutter.height > 1)
            area_text_right(gutter, gutter.height - 1, text_of(hidden.text), STYLE_WARNING);
        else
            figure = hidden;
    }
    const int needed =
        indent + 3 + shown_width(text_of(lane->title)) + shown_width(text_of(figure.text));
    if (needed <= row.width || (row.width >= MIN_GUTTER_FOR_FIGURES && lane->kind != LANE_COUNTER))
        row.width =
            area_text_right(row, 0, text_of(figure.text), is_selected ? style : STYLE_DIM) - 1;
    /* The id that tells threads of one name apart is the last to be cut. */
    struct text title = text_of(lane->title);
    const char *id = lane->kind == LANE_THREAD ? strrchr(lane->title, ' ') : NULL;
    if (id && text_starts_with(text_of(id), " 0x") && indent + 2 + shown_width(title) > row.width) {
        row.width = area_text_right(row, 0, text_of(id + 1), style);
        title.length = (size_t)(id - lane->title);
    }
    area_text(row, indent + 2, 0, title, style);
}

/* What lies outside the range loses its colour. */
static void fade_outside(struct app *app, struct area graphs, struct range range)
{
    const int first = viewport_column(app->place.viewport, range.start_ns);
    const int last = viewport_column(app->place.viewport, range.end_ns - 1);
    for (int y = 0; y < graphs.height; y++) {
        for (int x = 0; x < graphs.width; x++) {
            struct glyph *glyph = area_glyph(graphs, x, y);
            if ((x < first || x > last) && glyph->style != STYLE_SELECTED)
                glyph->style = style_is_filled(glyph->style) ? STYLE_FADED_FILL : STYLE_DIM;
        }
    }
}

static void draw_cursor(struct area graphs, int x)
{
    for (int y = 0; y < graphs.height; y++) {
        struct glyph *glyph = area_glyph(graphs, x, y);
        if (!glyph)
            return;
        const bool is_bare = !style_is_filled(glyph->style) && glyph->style != STYLE_SELECTED;
        const bool is_block = glyph->code >= U'▁' && glyph->code <= U'▓';
        if (is_bare && glyph->code == ' ')
            area_put(graphs, x, y, U'│', STYLE_CURSOR);
        else if (is_bare && (glyph->code == U'─' || glyph->code == U'·'))
            area_put(graphs, x, y, U'┼', STYLE_CURSOR);
        else
            glyph->style = is_bare && is_block ? STYLE_CURSOR : STYLE_CURSOR_FILL;
    }
}

static void explain_emptiness(struct app *app, struct area area)
{
    const struct timeline *timeline = timeline_of(app);
    const int y = area.height / 5;
    if (timeline->filter.length) {
        area_printf(area, 3, y, STYLE_BOLD, "No lane matches \"%s\".", timeline->filter.data);
        area_text(area, 3, y + 1, TEXT("& and Enter shows them all again."), STYLE_DIM);
        return;
    }
    if (!app_trace(app)->has_clock) {
        area_text(area, 3, y, TEXT("This is a call tree with no clock, so it has no timeline."),
                  STYLE_BOLD);
        area_text(area, 3, y + 1, TEXT("2 shows it as a tree, and 3 as a flame graph."), STYLE_DIM);
        return;
    }
    const bool has_memory = overview_has_allocations(app_trace(app));
    area_text(area, 3, y,
              has_memory ? TEXT("Nothing in this run has a place in time.")
                         : TEXT("This run has no events."),
              STYLE_BOLD);
    if (has_memory)
        area_text(area, 3, y + 1, TEXT("6 shows its allocations."), STYLE_DIM);
    else if (app_trace(app)->runs.count > 1)
        area_text(area, 3, y + 1, TEXT("@ picks another run."), STYLE_DIM);

    /* The warnings are likely to say why, and what to do. */
    struct sheet reasons = {0};
    for (size_t i = 0; i < app_trace(app)->warning_count; i++)
        buffer_add_string(sheet_add(&reasons, "", STYLE_PLAIN, STYLE_PLAIN),
                          app_trace(app)->warnings.items[i].detail);
    sheet_draw(&reasons, area_part(area, 3, y + 3, area.width - 6, area.height), 0, true);
    sheet_clear(&reasons);
}

static void draw_lanes(struct app *app, struct area area)
{
    struct timeline *timeline = timeline_of(app);
    const struct painter painter = {app_trace(app), &app->document->frames, &app->place, timeline,
                                    app->place.viewport};
    const int gutter_width = timeline->gutter_width;
    layout_place(app, area);
    int used_rows = 0;
    ARRAY_EACH (const struct lane_line, line, &timeline->lines) {
        if (!line->area.height)
            continue;
        const struct area gutter = area_part(line->area, 0, 0, gutter_width - 1, line->area.height);
        const int64_t hidden_count = paint_lane(
            &painter, line, area_part(line->area, gutter_width, 0, area.width, line->area.height),
            gutter);
        draw_title(app, line, gutter, hidden_count);
        used_rows += line->area.height;
    }
    const struct area graphs = area_part(area, gutter_width, 0, area.width, used_rows);
    if (timeline->is_selecting || app->place.has_range)
        fade_outside(app, graphs,
                     timeline->is_selecting ? range_being_selected(app) : app->place.range);
    if (timeline->has_cursor)
        draw_cursor(graphs, viewport_column(app->place.viewport, app->place.cursor_ns));
    if (!timeline->lines.count)
        explain_emptiness(app, area);
}

static bool pane_has_keys(struct app *app)
{
    return timeline_of(app)->is_in_details || app->place.finding_number;
}

/* The remark is on what the pane has no room for. */
static void draw_divider(struct app *app, struct area row, struct label remark)
{
    const struct timeline *timeline = timeline_of(app);
    struct buffer text = {0};
    area_fill(row, U'─', pane_has_keys(app) ? STYLE_ACCENT : STYLE_DIM);

    size_t lines_below = 0;
    for (size_t i = timeline->lines.count; i-- > 0 && !timeline->lines.items[i].area.height;)
        lines_below++;
    if (pane_has_keys(app) && remark.text[0])
        buffer_printf(&text, " %s ", remark.text);
    else if (lines_below && !pane_has_keys(app))
        buffer_printf(&text, " ▼ %s ", format_counted((int64_t)lines_below, "lane").text);
    row.width -= 2;
    row.width = area_text_right(row, 0, buffer_text(&text), STYLE_DIM);

    const struct label time = format_time(app->place.cursor_ns, app->place.viewport.cell_ns);
    int x = summary_is_shown(app) ? area_text(row, 2, 0, TEXT(" Summary "), STYLE_BOLD)
                                  : area_printf(row, 2, 0, STYLE_BOLD, " at %s ", time.text);
    if (remark.text[0] && !pane_has_keys(app))
        x = area_printf(row, x, 0, STYLE_DIM, "(%s) ", remark.text);
    buffer_truncate(&text, 0);
    if (timeline->is_selecting)
        buffer_printf(&text, "selecting %s; v ends",
                      format_duration(range_length(range_being_selected(app))).text);
    else if (app->place.has_range)
        app_describe_range(app, &text);
    if (text.length)
        x = area_printf(row, x + 2, 0, STYLE_ACCENT, " %s%s ",
                        timeline->is_selecting ? "" : "range: ", text.data);
    if (timeline->filter.length)
        area_printf(row, x + 2, 0, STYLE_WARNING, " filter: %s ", timeline->filter.data);
    buffer_clear(&text);
}

static void draw_details(struct app *app, struct area area)
{
    struct timeline *timeline = timeline_of(app);
    timeline->details = area_part(area, 1, 1, area.width - 1, area.height);
    const int label_width = MIN(timeline->gutter_width - 1, area.width / 5 + 2);
    struct label remark = {0};
    if (summary_is_shown(app)) {
        remark = summary_draw(app, area_part(area, 0, 1, area.width, area.height), label_width);
    } else {
        if (!timeline->is_in_details)
            timeline->sheet.scroll = 0;
        sheet_clear(&timeline->sheet);
        write_hover(app, &timeline->sheet, timeline->is_in_details);
        const int hidden_rows =
            sheet_draw(&timeline->sheet, timeline->details, label_width, timeline->is_in_details);
        if (timeline->is_in_details && hidden_rows)
            remark = label_printf("▼ %s", format_counted(hidden_rows, "more line").text);
    }
    draw_divider(app, area_row(area, 0), remark);
}

/* A new width keeps the same stretch of time in view, or while following, the same zoom. */
static void fit_viewport(struct app *app, int columns)
{
    struct place *place = &app->place;
    if (place->viewport.count == columns)
        return;
    if (place->following) {
        place->viewport.count = columns;
        timeline_follow(app, FOLLOW_ON);
    } else {
        place->viewport =
            viewport_fit(cells_range(place->viewport), columns, app_trace(app)->extent);
    }
}

void timeline_draw(struct app *app, struct area area)
{
    struct timeline *timeline = timeline_of(app);
    timeline->gutter_width = CLAMP(area.width / 4 + 3, 14, 42);
    fit_viewport(app, area.width - timeline->gutter_width);

    const int bookmark_rows = app->document->bookmarks.all.count > 0;
    const int head_rows = 2 + bookmark_rows;
    const int detail_rows =
        pane_has_keys(app) ? area.height * 2 / 3 : CLAMP(area.height / 4 + 1, 3, 12);
    const struct area lanes =
        area_part(area, 0, head_rows, area.width, area.height - head_rows - detail_rows);
    const struct area details =
        area_part(area, 0, area.height - detail_rows, area.width, detail_rows);
    timeline->graphs = area_part(lanes, timeline->gutter_width, 0, lanes.width, lanes.height);
    if (!app_trace(app)->has_clock) {
        explain_emptiness(app, lanes);
        draw_details(app, details);
        return;
    }
    if (!timeline->was_drawn)
        layout_fill(app, lanes.height);
    timeline->was_drawn = true;
    layout_lines(app, lanes.height);
    draw_overview(app, area_row(area, 0));
    draw_bookmarks(app, area_part(area, 0, 1, area.width, bookmark_rows));
    draw_ruler(app, area_row(area, head_rows - 1));
    draw_lanes(app, lanes);
    draw_details(app, details);
}
