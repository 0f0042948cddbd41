#include "tui/views/why/question.h"

#include "core/query/event.h"
#include "core/query/events/during.h"

static bool holds_events(const struct lane *lane)
{
    return lane->kind == LANE_SIGNPOSTS || lane->kind == LANE_INTERVALS;
}

/* The first event of a lane that lasts and touches the range, or with `is_exact`, that is it. */
static bool find_event(struct trace *trace, lane_id lane, struct range range, bool is_exact,
                       struct mark *event)
{
    struct merge merge = {0};
    merge_add_tracks(&merge, trace_tracks(trace, lane),
                     is_exact ? (struct range){range.start_ns, range.start_ns + 1} : range);
    const struct mark *mark;
    while ((mark = merge_next(&merge)) &&
           (!mark->duration_ns || (is_exact && !ranges_are_equal(mark_range(mark), range))))
        continue;
    if (mark)
        *event = *mark;
    merge_clear(&merge);
    return mark != NULL;
}

struct question question_of(struct app *app, bool wants_all)
{
    struct trace *trace = app_trace(app);
    const struct place *place = &app->place;
    const struct lane *lane = trace_lane(trace, place->lane);
    const struct lane *home = trace_lane(trace, place->item.lane);
    struct question question = {ASKS_THREAD, .range = app_range(app), .lane = lane->id,
                                .edition = app->document->live.edition};
    const bool has_span = place->has_item && place->item.duration_ns;
    if (has_span && holds_events(home)) {
        question.kind = ASKS_EVENT;
        question.event = mark_renewed(trace, &place->item);
    } else if (has_span && home->kind == LANE_STATES && home->parent == lane->id) {
        question.range = place->has_range ? place->range : mark_range(&place->item);
    } else if (holds_events(lane) && place->has_range &&
               find_event(trace, lane->id, place->range, true, &question.event)) {
        question.kind = ASKS_EVENT;
    } else if (holds_events(lane) && !lane->first_child &&
               find_event(trace, lane->id, question.range, false, &question.event)) {
        question.kind = ASKS_ALL;
    }
    if (question.kind == ASKS_EVENT) {
        question.kind = wants_all ? ASKS_ALL : ASKS_EVENT;
        question.range = ALL_TIME;
    }
    return question;
}

bool questions_are_equal(const struct question *a, const struct question *b)
{
    return a->kind == b->kind && mark_is_same_event(&a->event, &b->event) &&
           ranges_are_equal(a->range, b->range) && a->lane == b->lane && a->edition == b->edition;
}

bool question_answer(const struct question *question, struct why_answer *answer,
                     struct frames *frames, const struct progress *progress)
{
    struct trace *trace = frames->trace;
    struct selection selection;
    struct instance_list instances = {0};
    bool is_done = true;
    answer_init(answer, frames);
    selection_init(&selection, trace, question->range);
    if (question->kind == ASKS_THREAD) {
        selection_keep_lane(&selection, question->lane);
        selection_keep_thread(&selection, leading_thread(&selection));
        answer_ask_threads(answer, &selection);
    } else {
        if (question->kind == ASKS_ALL)
            is_done = instances_like(&instances, &selection, &question->event, progress);
        else
            ARRAY_PUSH(&instances, (struct instance){question->event,
                                                     event_of_mark(trace, &question->event).owner});
        answer_ask_instances(answer, &instances, question->range);
    }
    ARRAY_CLEAR(&instances);
    selection_clear(&selection);
    return is_done && answer_find(answer, progress);
}
