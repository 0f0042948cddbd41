/* The columns of causes and of steps, which are mostly the same. */
#include "core/base/arith.h"
#include "core/query/event.h"
#include "tui/screen/abridge.h"
#include "tui/views/why/answer.h"
#include "tui/widgets/wording.h"

#include <math.h>

#define BAR_WIDTH 7
#define FUNCTION_COLUMNS_IN_PRINT 60
#define DETAIL_COLUMNS_IN_PRINT 70
#define MAX_INDENT 4

static double percent_of(const struct why_answer *answer, const struct cause *cause)
{
    return 100 * (double)cause->total_ns / (double)MAX(answer->path.total_ns, 1);
}

static struct row_cell time_on_path(const struct cause *cause, int64_t ns)
{
    struct row_cell cell = duration_cell(ns);
    cell.is_estimate = cause->basis == BASIS_ESTIMATED;
    return cell;
}

static const struct path_link *link_of(const struct why_answer *answer, const struct cause *cause)
{
    return cause->link.value ? &answer->path.links.items[cause->link.value] : NULL;
}

static int depth_of(const struct path *path, link_id link)
{
    int depth = 0;
    for (; link; link = path->links.items[link].parent)
        depth++;
    return depth;
}

static void paint_bar(void *context, const void *item, struct area cell)
{
    const struct cause *cause = item;
    const enum style style = cause->state ? style_for_state(cause->state) : STYLE_DIM;
    const int width = (int)lround(cell.width * percent_of(context, cause) / 100);
    area_fill(cell, ' ', STYLE_PLAIN);
    area_put(cell, 0, 0, U'▏', style);
    area_fill(area_part(cell, 0, 0, width, 1), U'▇', style);
}

/* The columns from the thread to the function. */
static void add_what(struct row *row, const struct why_answer *answer, const struct cause *cause,
                     int depth)
{
    const struct owner_info owner = owner_lookup(answer_trace(answer), cause->thread);
    const struct path *path = &answer->path;
    const bool is_on_screen = row->medium == ON_SCREEN;
    struct buffer *name = ROW_ADD_TEXT(row, "thread", "Thread", .cut_width = 13);
    if (row->medium == FOR_SCRIPTS) {
        add_thread_name(name, &answer->selection, cause->thread, row->medium);
    } else if (cause->total_ns) {
        if (depth)
            buffer_printf(name, "%*s> ", MIN(depth, MAX_INDENT) - 1, "");
        answer_add_thread(name, answer, cause->thread, path->subjects.items[path->slowest].thread);
    }
    ROW_ADD(row, number_cell(int_or_null(owner.tid, NO_TID)), "tid");
    ROW_ADD(row, number_cell(int_or_null(owner.pid, NO_PID)), "pid");
    const char *gap = cause->basis ? "Not running" : "Not recorded";
    ROW_ADD(row, text_cell(cause->state ? state_name(cause->state) : gap), "state", "State",
            .style = cause->state ? style_for_state(cause->state) : STYLE_DIM);
    const char *call = cause_call(cause, answer->frames);
    const char *function = cause->function ? frames_get(answer->frames, cause->function)->name : "";
    ROW_ADD(row, text_cell(call), "call", "In", IN_PRINT, .is_optional = true);
    name = ROW_ADD_TEXT(row, "function", is_on_screen ? "In" : "Function", .is_optional = true,
                        .cut_width = 22);
    /* Few rows have a call, so on the screen it shares a column. */
    if (is_on_screen && call[0] && strcmp(call, function) != 0)
        buffer_printf(name, "%s%s", call, function[0] ? " < " : "");
    if (row->medium == IN_PRINT)
        abridge_name(name, text_of(function), FUNCTION_COLUMNS_IN_PRINT);
    else
        buffer_add_string(name, function);
}

/* Of a cause whose steps differ, the rival or the detail with the most time. */
static void add_detail(struct row *row, const struct why_answer *answer, const struct cause *cause)
{
    struct trace *trace = answer_trace(answer);
    const struct rival rival = path_rival(&answer->path, cause->rival.value);
    const struct leader words = cause->detail.value ? cause->detail : cause->ending;
    const bool has_rival = rival.tid || rival.priority.scale;
    struct buffer *text = ROW_ADD_TEXT(row, "detail", "Detail", .is_optional = true,
                                       .style = STYLE_DIM, .cut_width = 20, .drop_order = 2);
    if (has_rival) {
        buffer_add_string(text, row->medium == FOR_SCRIPTS ? "by " : "first by ");
        add_rival(text, &answer->selection, rival, row->medium);
    } else if (words.value && row->medium == IN_PRINT) {
        abridge_name(text, text_of(trace_string(trace, words.value)), DETAIL_COLUMNS_IN_PRINT);
    } else {
        buffer_add_string(text, trace_string(trace, words.value));
    }
    const int64_t part_ns = has_rival ? cause->rival.total_ns : words.total_ns;
    if (text->length && row->medium != FOR_SCRIPTS && part_ns < cause->total_ns)
        buffer_add_string(text, ", among others");
}

static void add_figures(struct row *row, const struct why_answer *answer, const struct cause *cause)
{
    ROW_ADD(row, duration_cell(cause->total_ns), "on_path_ns");
    ROW_ADD(row, percent_cell(percent_of(answer, cause)), "percent");
    ROW_ADD(row, text_cell(basis_name(cause->basis)), "basis");
}

/* The columns that tell of other threads. */
static void add_others(struct row *row, const struct why_answer *answer, const struct cause *cause)
{
    struct trace *trace = answer_trace(answer);
    const struct path_link *link = link_of(answer, cause);
    struct buffer *name = ROW_ADD_TEXT(row, "waiter", "Holds up", .is_optional = true,
                                       .style = STYLE_DIM, .cut_width = 12, .drop_order = 4);
    if (link)
        add_thread_name(name, &answer->selection, link->waiter, row->medium);
    ROW_ADD(row, number_cell(int_or_null(owner_lookup(trace, link ? link->waiter : 0).tid, NO_TID)),
            "waiter_tid");
    ROW_ADD(row, text_cell(trace_string(trace, link ? link->call : 0)), "waiter_call",
            "Which waits in", ON_SCREEN, .is_optional = true, .style = STYLE_DIM, .cut_width = 14,
            .drop_order = 5);
    add_detail(row, answer, cause);
    add_rival_fields(row, path_rival(&answer->path, cause->rival.value));
}

static void describe_cause(struct row *row, void *context, const void *item)
{
    const struct why_answer *answer = context;
    const struct cause *cause = item;
    ROW_ADD(row, time_on_path(cause, cause->total_ns), NULL, "On path", .is_main = true);
    ROW_ADD(row, percent_cell(percent_of(answer, cause)), NULL, "Share");
    ROW_ADD(row, text_cell(NULL), NULL, "", ON_SCREEN, .paint = paint_bar,
            .paint_width = BAR_WIDTH);
    add_what(row, answer, cause, 0);
    add_figures(row, answer, cause);
    const bool compares = answer_compares(answer);
    ROW_ADD(row, cell_if(compares, time_on_path(cause, answer_usual_ns(answer, cause))), "usual_ns",
            "Usual", .is_optional = true, .drop_order = 1);
    ROW_ADD(row, cell_if(compares, time_on_path(cause, cause->slowest_ns)), "slowest_ns", "Slowest",
            .is_optional = true, .drop_order = 1);
    add_others(row, answer, cause);
}

static void describe_step(struct row *row, void *context, const void *item)
{
    const struct why_answer *answer = context;
    const struct path *path = &answer->path;
    const struct critical_step *step = item;
    const bool is_real = range_length(step->range) > 0;
    const struct cause cause = is_real ? answer_cause_of_step(answer, step) : (struct cause){0};
    const struct row_cell start = time_in_range(
        step->range.start_ns, is_real ? path->subjects.items[path->slowest].range : ALL_TIME);
    const int depth = depth_of(path, step->link);
    const bool is_shared = step->subject == SHARED_STEP;
    ROW_ADD(row, start, NULL, "From", .style = STYLE_DIM);
    ROW_ADD(row, time_on_path(&cause, range_length(step->range)), NULL, "For");
    add_what(row, answer, &cause, depth);
    add_figures(row, answer, &cause);
    ROW_ADD(row, start, "start_ns");
    ROW_ADD(row, count_cell(depth), "depth");
    ROW_ADD(row,
            cell_if(answer_compares(answer) && !is_shared, count_cell((int64_t)step->subject + 1)),
            "instance", "Instance", .is_optional = true, .style = STYLE_DIM, .drop_order = 3);
    ROW_ADD(row, cell_if(is_shared, count_cell(step->subject_count)), "shared_by", "Shared by",
            .is_optional = true, .style = STYLE_DIM);
    add_others(row, answer, &cause);
}

struct rows answer_cause_rows(struct why_answer *answer)
{
    return ROWS(describe_cause, answer, &answer->causes.list);
}

struct rows answer_step_rows(struct why_answer *answer)
{
    return ROWS(describe_step, answer, &answer->path.steps);
}
