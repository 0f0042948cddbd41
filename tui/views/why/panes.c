/* The two lists, and where their rows lead. */
#include "core/base/arith.h"
#include "core/query/advice.h"
#include "tui/views/calltree/view.h"
#include "tui/views/timeline/timeline.h"
#include "tui/views/why/state.h"
#include "tui/widgets/wording.h"

void why_forget(struct why *why)
{
    pane_reload(why->causes);
    pane_reload(why->steps);
    answer_clear(&why->answer);
    buffer_clear(&why->sentence);
    for (size_t i = 0; i < COUNT_OF(why->notes); i++)
        buffer_clear(&why->notes[i]);
    why->has_answer = false;
}

struct why *why_of(struct app *app)
{
    struct why *why = app_state(app, VIEW_WHY);
    const struct question question = question_of(app, why->wants_all);
    if (!questions_are_equal(&question, &why->question)) {
        why_forget(why);
        pane_select(why->causes, 0);
        pane_select(why->steps, 0);
        why->question = question;
    }
    return why;
}

static bool can_answer(struct trace *trace, struct buffer *why_not)
{
    if (!trace->has_clock) {
        buffer_add_string(why_not,
                          "This profile has no clock, so it has no path; 2 shows its tree.");
    } else if (!trace_has_lanes_of_kind(trace, LANE_STATES) &&
               !trace_has_lanes_of_kind(trace, LANE_SAMPLES)) {
        buffer_add_string(why_not, "This trace has no thread states or samples to go by; ");
        advice_add(why_not, trace, LACK_STATES);
        buffer_add_char(why_not, '.');
    }
    return !why_not->length;
}

static bool find_answer(struct why *why, struct pane *pane, const struct progress *progress)
{
    if (!can_answer(app_trace(pane->app), &pane->note))
        return true;
    buffer_add_string(&pane->note, "There is no time to explain here. " WIDEN_THE_RANGE);
    if (why->has_answer)
        return true;
    answer_clear(&why->answer);
    why->has_answer =
        question_answer(&why->question, &why->answer, &pane->app->document->frames, progress);
    if (why->has_answer && why->answer.path.total_ns) {
        answer_add_sentence(&why->sentence, &why->answer);
        for (enum answer_note note = 0; note < ANSWER_NOTE_LIMIT; note++)
            answer_add_note(&why->notes[note], &why->answer, note);
    }
    return why->has_answer;
}

static bool query_causes(struct pane *pane, const struct progress *progress)
{
    struct why *why = app_state(pane->app, VIEW_WHY);
    if (!find_answer(why, pane, progress))
        return false;
    pane->rows = answer_cause_rows(&why->answer);
    buffer_add_string(&pane->scope, "by share");
    if (!pane->rows.count)
        return true;
    if (why->question.kind == ASKS_EVENT)
        buffer_add_string(&pane->remark, "press a to sum all events like this one");
    else if (why->question.kind == ASKS_THREAD)
        buffer_add_string(&pane->remark, "select an event on the timeline to explain that");
    return true;
}

static bool query_steps(struct pane *pane, const struct progress *progress)
{
    struct why *why = app_state(pane->app, VIEW_WHY);
    if (!find_answer(why, pane, progress))
        return false;
    pane->rows = answer_step_rows(&why->answer);
    buffer_add_string(&pane->scope, "on the path");
    return true;
}

/* ---- Where rows lead ---- */

static void show_step(struct app *app, const struct why_answer *answer,
                      const struct critical_step *step)
{
    const lane_id lane = selection_lane_of(&answer->selection, step->thread);
    timeline_show_range(app, step->range);
    app->place.has_item = false;
    timeline_select_lane(app, lane);
}

static struct range hull_of(const struct subject_list *subjects)
{
    struct range hull = subjects->items[0].range;
    ARRAY_EACH (const struct path_subject, subject, subjects)
        hull.end_ns = MAX(hull.end_ns, subject->range.end_ns);
    return hull;
}

/* False if the cause has no stacks. */
static bool open_tree(struct app *app, const struct why *why, const struct cause *cause)
{
    const struct why_answer *answer = &why->answer;
    struct profile profile = {0};
    cause_add_profile(&profile, &answer->causes, cause);
    if (!profile.strands.count)
        return false;
    struct buffer caption = {0};
    buffer_add_string(&caption, "On the critical path: ");
    answer_add_cause(&caption, answer, cause);
    app_show_view(app, VIEW_TREE);
    if (why->question.kind != ASKS_THREAD || app->place.has_item) {
        app->place.has_range = true;
        app->place.range = hull_of(&answer->path.subjects);
        app->place.range_name = why->question.kind == ASKS_EVENT ? why->question.event.label : 0;
    }
    tree_weigh_excerpt(app, &profile, buffer_string(&caption),
                       frames_get(answer->frames, cause->function)->name);
    buffer_clear(&caption);
    return true;
}

static void enter_cause(struct pane *pane, const void *item)
{
    const struct why *why = app_state(pane->app, VIEW_WHY);
    const struct cause *cause = item;
    if (open_tree(pane->app, why, cause))
        return;
    show_step(pane->app, &why->answer, &why->answer.path.steps.items[cause->longest_step]);
    app_say(pane->app, STYLE_PLAIN, "That cause has no stacks, so here is its longest step");
}

static void enter_step(struct pane *pane, const void *item)
{
    const struct why *why = app_state(pane->app, VIEW_WHY);
    show_step(pane->app, &why->answer, item);
}

/* The selected cause, or the one that the selected step's function is summed in; or NULL. */
static const struct cause *chosen_cause(struct why *why)
{
    if (!why->is_in_steps)
        return pane_selection(why->causes);
    const struct critical_step *step = pane_selection(why->steps);
    struct frames *frames = why->answer.frames;
    const frame_id frame = step ? answer_cause_of_step(&why->answer, step).function : 0;
    ARRAY_EACH (const struct cause, cause, &why->answer.causes.list)
        if (frame && cause->thread == step->thread && cause->state == step->state &&
            cause->call == step->call &&
            frames_get(frames, cause->function)->function == frames_get(frames, frame)->function)
            return cause;
    return NULL;
}

/* By way of the cause's tree, which the function's views weigh. Esc comes straight back. */
void why_open_function(struct app *app, enum view_id view)
{
    struct why *why = why_of(app);
    const struct cause *cause = chosen_cause(why);
    const struct place here = app->place;
    if (!cause || !open_tree(app, why, cause)) {
        app_say(app, STYLE_DIM, "Select a row that has a function");
        return;
    }
    app->history.count--;
    views[view]->open(app, view);
    if (app->place.view == VIEW_TREE)
        app->place = here;
    else
        app->history.items[app->history.count - 1] = here;
}

void why_show_path(struct app *app, int unused)
{
    (void)unused;
    struct why *why = why_of(app);
    if (!pane_selection(why->causes))
        return;
    const struct path *path = &why->answer.path;
    struct extra_lane lane;
    extra_lane_begin(&lane, app_trace(app));
    ARRAY_EACH (const struct critical_step, step, &path->steps)
        if (step->lane)
            extra_lane_add(&lane, &(struct mark){.start_ns = step->range.start_ns,
                                                 .duration_ns = range_length(step->range),
                                                 .weight = 1,
                                                 .lane = step->lane,
                                                 .event = step->event,
                                                 .label = step->state,
                                                 .state = (uint8_t)step->state});
    timeline_show_path(app, &lane, hull_of(&path->subjects));
}

void why_go_to_rival(struct app *app, int unused)
{
    (void)unused;
    struct why *why = why_of(app);
    const struct path *path = &why->answer.path;
    const void *item = pane_selection(why_focused_pane(app));
    if (!item)
        return;
    const struct critical_step *step =
        why->is_in_steps ? item : &path->steps.items[((const struct cause *)item)->longest_step];
    const owner_id rival = path_rival(path, step->rival).thread;
    const lane_id lane = rival ? trace_thread_lane(app_trace(app), rival) : 0;
    if (lane)
        timeline_show_time(app, step->range.start_ns, lane);
    else
        app_say(app, STYLE_DIM, "The trace names no thread that took the CPU here");
}

/* ---- Details ---- */

static void write_cause(struct pane *pane, const void *item, struct sheet *sheet)
{
    const struct why_answer *answer = &((struct why *)app_state(pane->app, VIEW_WHY))->answer;
    const struct path *path = &answer->path;
    const struct cause *cause = item;
    struct trace *trace = answer_trace(answer);
    write_thread_detail(sheet, "thread", trace, cause->thread);
    for (link_id id = cause->link.value; id; id = path->links.items[id].parent) {
        const struct path_link *link = &path->links.items[id];
        const frame_id frame = telling_frame(answer->frames, link->stack, STATE_BLOCKED);
        struct buffer *text = sheet_add_detail(sheet, "holds up");
        answer_add_thread(text, answer, link->waiter, link->waker);
        if (link->call)
            buffer_printf(text, ", in %s", trace_string(trace, link->call));
        if (frame)
            buffer_printf(text, ", called from %s", frames_get(answer->frames, frame)->name);
    }
    const struct rival rival = path_rival(path, cause->rival.value);
    if (rival.tid || rival.priority.scale)
        add_rival(sheet_add_detail(sheet, "CPU went to"), &answer->selection, rival, ON_SCREEN);
    write_detail(sheet, "detail", text_of(trace_string(trace, cause->detail.value)));
    write_detail(sheet, "ended", text_of(trace_string(trace, cause->ending.value)));
    write_stack_detail(sheet, pane, cause->stack.value);
}

static void write_step(struct pane *pane, const void *item, struct sheet *sheet)
{
    const struct why *why = app_state(pane->app, VIEW_WHY);
    const struct cause cause = answer_cause_of_step(&why->answer, item);
    write_cause(pane, &cause, sheet);
}

const struct pane_type causes_pane_type = {
    "cause",     sizeof(struct pane), query_causes,         NULL,
    enter_cause, write_cause,         .ignores_range = true};

const struct pane_type steps_pane_type = {
    "step", sizeof(struct pane), query_steps, NULL, enter_step, write_step, .ignores_range = true};
