/* The path of one subject as a staircase: a row for each thread, and time running to the right. */
#include "core/base/arith.h"
#include "tui/screen/abridge.h"
#include "tui/views/why/answer.h"

#include <assert.h>
#include <math.h>

#define MIN_GUTTER_COLUMNS 13

struct chart_row {
    owner_id thread;
    int64_t total_ns; /* on the path, or waiting for those that are */
};

struct path_chart {
    const struct why_answer *answer;
    struct range range;
    const struct critical_step *first, *end;
    ARRAY(struct chart_row) rows;
    struct map positions; /* of threads in `rows`, from 1 */
    struct area graph;
};

static void count_time(struct path_chart *chart, owner_id thread, int64_t ns)
{
    MAP_ITEM(&chart->positions, thread, &chart->rows, (struct chart_row){thread})->total_ns += ns;
}

/* A waiter has at least the time of those that it waits for, so the chain reads downward. */
static int compare_rows(const void *left, const void *right)
{
    const struct chart_row *a = left, *b = right;
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
                                      : COMPARE(a->thread, b->thread);
}

static void list_rows(struct path_chart *chart)
{
    const struct path_link *links = chart->answer->path.links.items;
    for (const struct critical_step *step = chart->first; step < chart->end; step++) {
        count_time(chart, step->thread, range_length(step->range));
        for (link_id link = step->link; link; link = links[link].parent)
            count_time(chart, links[link].waiter, range_length(step->range) + 1);
    }
    ARRAY_SORT(&chart->rows, compare_rows);
    for (uint32_t i = 0; i < chart->rows.count; i++)
        map_put(&chart->positions, chart->rows.items[i].thread, i + 1);
}

static int column_of(const struct path_chart *chart, int64_t time_ns)
{
    return (int)lround(chart->graph.width * (double)(time_ns - chart->range.start_ns) /
                       (double)range_length(chart->range));
}

/* Empty for a thread that has no room. What is too brief for a column takes one all the same. */
static struct area cells_of(const struct path_chart *chart, owner_id thread, struct range range)
{
    const int x = MIN(column_of(chart, range.start_ns), chart->graph.width - 1);
    return area_part(chart->graph, x, (int)map_get(&chart->positions, thread) - 1,
                     MAX(column_of(chart, range.end_ns) - x, 1), 1);
}

static void paint_waiters(const struct path_chart *chart, const struct critical_step *step)
{
    const struct path_link *links = chart->answer->path.links.items;
    for (link_id link = step->link; link; link = links[link].parent)
        area_fill(cells_of(chart, links[link].waiter, step->range), U'·', STYLE_DIM);
}

static void paint_step(const struct path_chart *chart, const struct critical_step *step,
                       bool is_lit)
{
    static const uint32_t signs[STATE_LIMIT] = {
        [STATE_NONE] = U'─',    [STATE_RUNNING] = U'▇',    [STATE_RUNNABLE] = U'░',
        [STATE_BLOCKED] = U'─', [STATE_PREEMPTED] = U'▒',  [STATE_INTERRUPTED] = U'▒',
        [STATE_IDLE] = U'─',    [STATE_TERMINATED] = U'─', [STATE_UNKNOWN] = '?',
    };
    struct frames *frames = chart->answer->frames;
    const struct area cells = cells_of(chart, step->thread, step->range);
    const enum style style = is_lit        ? STYLE_SELECTED
                             : step->state ? style_for_state(step->state)
                                           : STYLE_DIM;
    area_fill(cells, step->basis ? signs[step->state] : '?', is_lit ? STYLE_ACCENT : style);
    if (cells.width < 6)
        return;
    if (step->state == STATE_RUNNING && step->stack) {
        const struct frame_info *frame =
            frames_get(frames, telling_frame(frames, step->stack, step->state));
        struct buffer name = {0};
        abridge_name(&name, text_of(frame->name), cells.width - 2);
        area_bar(cells, buffer_text(&name),
                 is_lit ? style : style_for_function(frame->name, frame->is_system));
        buffer_clear(&name);
    } else if (step->call) {
        area_text(area_part(cells, 1, 0, cells.width - 2, 1), 0, 0,
                  text_of(trace_string(frames->trace, step->call)), style);
    }
}

/* Those that fill a column go over those that only touch it. */
static void paint_steps(const struct path_chart *chart, const struct critical_step *lit)
{
    for (const struct critical_step *step = chart->first; step < chart->end; step++)
        paint_waiters(chart, step);
    for (int is_wide = 0; is_wide < 2; is_wide++)
        for (const struct critical_step *step = chart->first; step < chart->end; step++)
            if (is_wide ==
                (column_of(chart, step->range.end_ns) > column_of(chart, step->range.start_ns)))
                paint_step(chart, step, false);
    if (lit)
        paint_step(chart, lit, true);
}

/* Where the subject starts and how long it took, which also tells it from the others. */
static void draw_scale(const struct path_chart *chart, uint32_t subject, struct area row,
                       int gutter)
{
    const struct path *path = &chart->answer->path;
    const int64_t length_ns = range_length(chart->range);
    if (path->subjects.count > 1)
        area_text(area_part(row, 0, 0, gutter - 1, 1), 0, 0,
                  text_of(subject == path->slowest
                              ? "The slowest"
                              : label_printf("%u of %zu", subject + 1, path->subjects.count).text),
                  STYLE_DIM);
    area_printf(row, gutter, 0, STYLE_DIM, "╷%s",
                format_time(chart->range.start_ns, length_ns / 10).text);
    area_text_right(row, 0, text_of(label_printf("+ %s╷", format_duration(length_ns).text).text),
                    STYLE_DIM);
}

static void name_row(const struct path_chart *chart, uint32_t subject, int y, struct buffer *name)
{
    buffer_truncate(name, 0);
    answer_add_thread(name, chart->answer, chart->rows.items[y].thread,
                      chart->answer->path.subjects.items[subject].thread);
}

int answer_draw_chart(const struct why_answer *answer, uint32_t subject,
                      const struct critical_step *lit, struct area area)
{
    const struct path *path = &answer->path;
    const struct critical_step *const last = path->steps.items + path->steps.count;
    struct path_chart chart = {answer, path->subjects.items[subject].range, path->steps.items};
    while (chart.first < last && chart.first->subject < subject)
        chart.first++;
    for (chart.end = chart.first; chart.end < last && chart.end->subject == subject;)
        chart.end++;
    list_rows(&chart);
    assert(chart.rows.items);

    const struct area scale = area_row(area, 0);
    area = area_part(area, 0, 1, area.width, area.height);
    const int count = (int)chart.rows.count, height = MIN(count, area.height);
    const int shown = count > height ? height - 1 : height;
    struct buffer name = {0};
    int gutter = MIN_GUTTER_COLUMNS;
    for (int y = 0; y < shown; y++) {
        name_row(&chart, subject, y, &name);
        gutter = MAX(gutter, MIN(shown_width(buffer_text(&name)) + 2, area.width * 3 / 10));
    }
    chart.graph = area_part(area, gutter, 0, area.width, shown);
    draw_scale(&chart, subject, scale, gutter);
    for (int y = 0; y < shown; y++) {
        name_row(&chart, subject, y, &name);
        area_text(area_part(area, 0, y, gutter - 1, 1), 0, 0, buffer_text(&name), STYLE_PLAIN);
    }
    buffer_clear(&name);
    if (shown < height)
        area_printf(area, 0, shown, STYLE_DIM, "and %s",
                    format_counted(count - shown, "more thread").text);
    paint_steps(&chart, lit);
    map_clear(&chart.positions);
    ARRAY_CLEAR(&chart.rows);
    return 1 + height;
}
