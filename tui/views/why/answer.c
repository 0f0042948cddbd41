#include "tui/views/why/answer.h"

#include "core/base/arith.h"
#include "tui/widgets/wording.h"

void answer_init(struct why_answer *answer, struct frames *frames)
{
    *answer = (struct why_answer){.frames = frames};
    selection_init(&answer->selection, frames->trace, ALL_TIME);
}

/* Events whose own names, such as a hitch's id, would tell the reader less than their kind does. */
static const struct noun {
    const char *kind, *one, *several;
} nouns[] = {
    {"potential-hangs", "hang", "hangs"},
    {"hitches", "hitch", "hitches"},
    {"hitches-summary", "hitch", "hitches"},
};

static const struct noun *noun_for(struct trace *trace, const struct mark *mark)
{
    static const struct noun launch = {"life-cycle-period", "launch", "launches"};
    const struct lane *lane = trace_lane(trace, mark->lane);
    const char *kind = lane->kind == LANE_INTERVALS ? trace_string(trace, lane->name) : "";
    for (size_t i = 0; i < COUNT_OF(nouns); i++)
        if (strcmp(kind, nouns[i].kind) == 0)
            return &nouns[i];
    return strcmp(kind, launch.kind) == 0 && !mark->label ? &launch : NULL;
}

static void name_instances(struct why_answer *answer, const struct instance_list *instances)
{
    struct trace *trace = answer_trace(answer);
    const struct mark *first = &instances->items[0].mark;
    const struct noun *noun = noun_for(trace, first);
    bool has_one_name = first->label && trace_lane(trace, first->lane)->kind != LANE_CPU;
    ARRAY_EACH (const struct instance, instance, instances) {
        has_one_name &= instance->mark.label == first->label;
        noun = noun_for(trace, &instance->mark) == noun ? noun : NULL;
    }
    const char *name = has_one_name ? trace_string(trace, first->label) : NULL;
    const struct label count = format_count((int64_t)answer->path.subjects.count);
    if (answer->path.subjects.count == 1 && (noun || !name))
        buffer_printf(&answer->lead, "The %s", noun ? noun->one : "event");
    else if (answer->path.subjects.count == 1)
        buffer_add_string(&answer->lead, name);
    else if (noun || !name)
        buffer_printf(&answer->lead, "%s %s", count.text, noun ? noun->several : "events");
    else
        buffer_printf(&answer->lead, "%s instances of %s", count.text, name);
}

void answer_ask_instances(struct why_answer *answer, const struct instance_list *instances,
                          struct range within)
{
    answer->is_of_instances = true;
    subjects_add_instances(&answer->path.subjects, &answer->selection, instances, within);
    if (!answer->path.subjects.count)
        return;
    name_instances(answer, instances);
    bool is_cut = false;
    ARRAY_EACH (const struct instance, instance, instances)
        is_cut |=
            instance->mark.start_ns < within.start_ns || mark_end(&instance->mark) > within.end_ns;
    buffer_add_string(&answer->lead, is_cut ? ", within the range, took" : " took");
}

void answer_ask_threads(struct why_answer *answer, const struct selection *threads)
{
    /* The extent ends just after the last event. */
    const int64_t end_ns = threads->trace->extent.end_ns - 1;
    int64_t count = 0;
    owner_id last = 0;
    for (owner_id thread = 0; thread < threads->owners.count; thread++) {
        if (!selection_has_owner(threads, thread) || !selection_lane_of(threads, thread))
            continue;
        count++;
        last = thread;
        ARRAY_EACH (const struct range, range, selection_time_of(threads, thread))
            if (range->start_ns < end_ns)
                ARRAY_PUSH(
                    &answer->path.subjects,
                    (struct path_subject){{range->start_ns, MIN(range->end_ns, end_ns)}, thread});
    }
    if (count == 1)
        add_thread_name(&answer->lead, threads, last, IN_PRINT);
    else
        buffer_add_string(&answer->lead, format_counted(count, "thread").text);
    buffer_add_string(&answer->lead, " spent");
}

static bool find_bystanders(struct why_answer *answer, const struct progress *progress)
{
    struct selection *selection = &answer->selection;
    selection->metric = selection->trace->default_metric;
    selection->time.count = 0;
    ARRAY_EACH (const struct path_subject, subject, &answer->path.subjects)
        range_set_add(&selection->time, subject->range);
    range_set_tidy(&selection->time);
    ARRAY_EACH (const struct critical_step, step, &answer->path.steps)
        selection->owners.items[step->thread] = false;
    return threads_measure(&answer->bystanders, selection, progress);
}

bool answer_find(struct why_answer *answer, const struct progress *progress)
{
    if (!path_follow(&answer->path, &answer->selection, progress) ||
        !causes_sum(&answer->causes, &answer->path, &answer->selection, answer->frames, progress))
        return false;
    ARRAY_EACH (const struct critical_step, step, &answer->path.steps) {
        answer->is_estimated |= step->basis == BASIS_ESTIMATED;
        answer->is_untimed |= step_is_untimed(step);
    }
    return !answer->is_estimated || find_bystanders(answer, progress);
}

int64_t answer_usual_ns(const struct why_answer *answer, const struct cause *cause)
{
    return (cause->total_ns - cause->slowest_ns) / MAX((int64_t)answer->path.subjects.count - 1, 1);
}

struct cause answer_cause_of_step(const struct why_answer *answer, const struct critical_step *step)
{
    const int64_t step_ns = step_total_ns(step);
    return (struct cause){
        .thread = step->thread,
        .state = step->state,
        .basis = step->basis,
        .call = step->call,
        .function = step->state == STATE_PREEMPTED
                        ? 0
                        : telling_frame(answer->frames, step->stack, step->state),
        .total_ns = step_ns,
        .link = {step->link, step_ns},
        .stack = {step->stack, step_ns},
        .detail = {step->detail, step_ns},
        .ending = {step->ending, step_ns},
        .rival = {step->rival, step_ns},
        .longest_step = (uint32_t)(step - answer->path.steps.items),
    };
}

void answer_clear(struct why_answer *answer)
{
    selection_clear(&answer->selection);
    buffer_clear(&answer->lead);
    path_clear(&answer->path);
    causes_clear(&answer->causes);
    ARRAY_CLEAR(&answer->bystanders);
    *answer = (struct why_answer){0};
}
