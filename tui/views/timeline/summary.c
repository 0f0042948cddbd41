/* The summary: the trace's findings, in the detail pane until the cursor first moves.
 *
 * A frame waits only briefly for them. What needs a long scan is found once the frame is on screen,
 * for as long as no key comes. */
#include "tui/views/timeline/internal.h"

#include <limits.h>

#define FAR_FINDINGS 1000000

bool summary_is_shown(struct app *app)
{
    return app->place.finding_number || !timeline_of(app)->has_cursor;
}

static void select_all(struct selection *selection, struct trace *trace)
{
    selection_init(selection, trace, ALL_TIME);
    selection->metric = trace->default_metric;
}

/* As many as can be had without holding up a frame. */
static const struct findings *quick_findings(struct app *app)
{
    struct summary_pane *summary = &timeline_of(app)->summary;
    const bool hides_inlined = app->document->frames.hides_inlined;
    if (!summary->is_current || summary->hides_inlined != hides_inlined) {
        struct selection selection;
        select_all(&selection, app_trace(app));
        findings_find_quickly(&summary->findings, &selection, &app->document->stacks);
        selection_clear(&selection);
        summary->is_current = true;
        summary->hides_inlined = hides_inlined;
    }
    return &summary->findings;
}

/* Returns whether it replaced the quick ones, which it does only if it is not cut short. */
static bool find_the_rest(struct app *app, struct progress progress)
{
    if (quick_findings(app)->is_complete)
        return false;
    struct findings *kept = &timeline_of(app)->summary.findings, found = {0};
    struct selection selection;
    select_all(&selection, app_trace(app));
    const bool is_complete = findings_find(&found, &selection, &app->document->stacks, &progress);
    selection_clear(&selection);
    findings_clear(is_complete ? kept : &found);
    if (is_complete)
        *kept = found;
    return is_complete;
}

const struct findings *summary_findings(struct app *app)
{
    find_the_rest(app, app_progress(app));
    return &timeline_of(app)->summary.findings;
}

/* A stream would outdate a long search, and stand still during it. */
bool summary_work(struct app *app)
{
    return summary_is_shown(app) && !app->place.finding_number && !app_trace(app)->is_growing &&
           find_the_rest(app, app_yielding_progress(app));
}

static const struct finding *told(const struct findings *findings, size_t position)
{
    return &findings->all.items[findings->told.items[position]];
}

const struct finding *summary_selection(struct app *app)
{
    const struct findings *findings = &timeline_of(app)->summary.findings;
    const size_t number = MIN(app->place.finding_number, findings->told.count);
    return number ? told(findings, number - 1) : NULL;
}

/* ---- Drawing ---- */

/* Lists the `room` findings of lowest rank, in their own order. */
static void choose_rows(struct summary_pane *summary, size_t room)
{
    const struct findings *findings = &summary->findings;
    int last_rank = -1;
    size_t surely_count = 0, count = 0;
    while (count < MIN(room, findings->told.count)) {
        last_rank++;
        surely_count = count;
        for (size_t i = 0; i < findings->told.count; i++)
            count += told(findings, i)->rank == last_rank;
    }
    size_t spare = room - surely_count;
    summary->row_count = 0;
    for (size_t i = 0; i < findings->told.count; i++) {
        const int rank = told(findings, i)->rank;
        const bool takes_spare = rank == last_rank && spare;
        spare -= takes_spare;
        if (rank < last_rank || takes_spare)
            summary->rows[summary->row_count++] = i;
    }
}

/* Lists as many as fit around the selected one, which is shown whole and so may take more rows. */
static void scroll_rows(struct summary_pane *summary, size_t selected, size_t its_rows, size_t room)
{
    const size_t count = summary->findings.told.count, others = room - MIN(its_rows, room);
    summary->first = CLAMP(summary->first, selected - MIN(others, selected), selected);
    summary->row_count = 0;
    for (size_t i = summary->first; i < count; i++)
        for (size_t row = 0; row < (i == selected ? its_rows : 1); row++)
            if (summary->row_count < room)
                summary->rows[summary->row_count++] = i;
}

static void draw_finding(struct area area, int label_width, const struct finding *finding,
                         const struct finding *above, bool is_selected)
{
    static const enum style styles[] = {
        [TONE_PLAIN] = STYLE_DIM, [TONE_WARNING] = STYLE_WARNING, [TONE_ALARM] = STYLE_ERROR};
    const struct area text = area_part(area, label_width + 1, 0, area.width, area.height);
    if (is_selected) {
        area_fill(area, ' ', STYLE_SELECTED);
        area_put(area, 0, 0, '>', STYLE_SELECTED);
        draw_paragraph(text, finding->sentence.data, STYLE_SELECTED);
    } else {
        area_text(text, 0, 0, buffer_text(&finding->sentence), STYLE_PLAIN);
    }
    if (!above || strcmp(above->heading.text, finding->heading.text) != 0)
        area_text(area_part(area, 1, 0, label_width - 1, 1), 0, 0, text_of(finding->heading.text),
                  is_selected ? STYLE_SELECTED : styles[finding->tone]);
}

struct label summary_draw(struct app *app, struct area area, int label_width)
{
    struct summary_pane *summary = &timeline_of(app)->summary;
    /* The list must not change under the user's selection. */
    const struct findings *findings =
        app->place.finding_number ? &summary->findings : quick_findings(app);
    const struct finding *selected = summary_selection(app);
    const size_t room = (size_t)CLAMP(area.height, 0, MAX_SUMMARY_ROWS);
    int selected_rows = 1;
    if (selected) {
        app->place.finding_number = MIN(app->place.finding_number, findings->told.count);
        selected_rows = draw_paragraph(area_part(area, label_width + 1, 0, area.width, 0),
                                       selected->sentence.data, STYLE_PLAIN);
        scroll_rows(summary, app->place.finding_number - 1, (size_t)selected_rows, room);
    } else {
        choose_rows(summary, room);
    }
    const struct finding *above = NULL;
    for (size_t y = 0; y < summary->row_count; y++) {
        const struct finding *finding = told(findings, summary->rows[y]);
        if (finding != above)
            draw_finding(
                area_part(area, 0, (int)y, area.width, finding == selected ? selected_rows : 1),
                label_width, finding, above, finding == selected);
        above = finding;
    }
    if (selected)
        return label_printf("%zu of %zu", app->place.finding_number, findings->told.count);
    if (!findings->is_complete)
        return label_printf("i finds more");
    const size_t hidden = findings->told.count - summary->row_count;
    return hidden ? label_printf("i lists %zu more", hidden) : (struct label){0};
}

void summary_print(struct app *app, struct buffer *out)
{
    const struct findings *findings = summary_findings(app);
    struct sheet sheet = {0};
    for (size_t i = 0; i < findings->told.count; i++)
        buffer_add(sheet_add_detail(&sheet, told(findings, i)->heading.text),
                   buffer_text(&told(findings, i)->sentence));
    sheet_print(&sheet, out);
    sheet_clear(&sheet);
}

/* ---- Choosing one ---- */

void summary_toggle(struct app *app, int unused)
{
    (void)unused;
    struct place *place = &app->place;
    timeline_of(app)->is_in_details = false;
    if (place->finding_number)
        place->finding_number = 0;
    else if (summary_findings(app)->told.count)
        place->finding_number = 1;
    else
        app_say(app, STYLE_DIM, "Nothing stands out in this trace");
}

static void move(struct app *app, int step)
{
    const int count = (int)MIN(timeline_of(app)->summary.findings.told.count, INT_MAX);
    app->place.finding_number = (size_t)CLAMP((int)app->place.finding_number + step, 1, count);
}

static void move_by_page(struct app *app, int pages)
{
    move(app, pages * timeline_of(app)->details.height);
}

static void show_time(struct app *app, const struct mark *mark)
{
    timeline_show_time(app, mark->start_ns, mark->lane);
    if (mark->duration_ns)
        take_range(app, mark_range(mark), 0);
}

/* A finding is of the whole trace, and so must be the view that tells more. */
static void show_view(struct app *app, enum view_id view)
{
    const struct range extent = app_trace(app)->extent;
    const enum view_id before = app->place.view;
    if (view == VIEW_SOURCE || view == VIEW_CALLERS)
        views[view]->open(app, view);
    else
        app_show_view(app, view);
    if (app->place.view == before)
        return;
    app->place.has_range = false;
    app->place.viewport = viewport_fit(extent, app->place.viewport.count, extent);
    app->place.finding_number = 0;
}

static void enter(struct app *app, int unused)
{
    (void)unused;
    const struct finding *finding = summary_selection(app);
    switch (finding ? finding->lead : LEADS_NOWHERE) {
    case LEADS_NOWHERE:
        app_say(app, STYLE_DIM, "There is no more to see of this");
        break;
    case LEADS_TO_EVENT:
        timeline_show_event(app, &finding->mark);
        break;
    case LEADS_TO_TIME:
        show_time(app, &finding->mark);
        break;
    case LEADS_TO_FUNCTION:
        show_view(app, frames_get(&app->document->frames, finding->frame)->line ? VIEW_SOURCE
                                                                                : VIEW_CALLERS);
        break;
    case LEADS_TO_THREADS:
        show_view(app, VIEW_THREADS);
        break;
    case LEADS_TO_MEMORY:
        show_view(app, VIEW_MEMORY);
        break;
    case LEADS_TO_LEAKS:
        show_view(app, VIEW_MEMORY);
        views[VIEW_MEMORY]->open(app, VIEW_MEMORY);
        break;
    case LEADS_TO_WARNINGS:
        overlay_open(app, OVERLAY_WARNINGS);
        break;
    }
}

/* A click selects, and another enters. The wheel moves the selection. */
void summary_mouse(struct app *app, const struct user_input *input)
{
    const struct timeline *timeline = timeline_of(app);
    const struct summary_pane *summary = &timeline->summary;
    const size_t row = (size_t)(input->y - timeline->details.y);
    if (input->key == MOUSE_PRESS && row < summary->row_count) {
        if (app->place.finding_number == summary->rows[row] + 1)
            enter(app, 0);
        else
            app->place.finding_number = summary->rows[row] + 1;
    } else if (input->key == MOUSE_WHEEL_UP || input->key == MOUSE_WHEEL_DOWN) {
        if (app->place.finding_number)
            move(app, input->key == MOUSE_WHEEL_UP ? -1 : 1);
        else
            summary_toggle(app, 0);
    }
}

const struct action summary_actions[] = {
    {.help = "In the summary"},
    {"j <Down>", NULL, "Select the next finding", move, 1, "j/k finding"},
    {"k <Up>", NULL, "Select the previous finding", move, -1},
    {"<PgDn>", NULL, "Go down a page", move_by_page, 1},
    {"<PgUp>", NULL, "Go up a page", move_by_page, -1},
    {"g <Home>", NULL, "Select the first", move, -FAR_FINDINGS},
    {"G <End>", NULL, "Select the last", move, FAR_FINDINGS},
    {"<Enter>", NULL, "Go to what it tells of", enter, .hint = "Enter go there"},
    {"<Tab>", NULL, "Go back to the lanes", summary_toggle, .hint = "Tab lanes"},
    {0},
};
