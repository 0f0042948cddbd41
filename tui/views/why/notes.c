/* What follows the sentence, where there is more to point out. */
#include "core/base/arith.h"
#include "core/query/advice.h"
#include "tui/views/why/answer.h"

#define MAX_BYSTANDERS 3
#define MAX_COUNTED_FUNCTIONS 3

/* Of the path, in waits whose wake-up is missing, for that to be worth advice. */
#define LEAST_UNEXPLAINED_PERCENT 10

/* Threads of unlike priority wait for each other briefly all the time. */
#define LEAST_INVERTED_PERCENT 1

static void add_counts(struct buffer *out, const struct why_answer *answer)
{
    const struct trace *trace = answer_trace(answer);
    const struct causes *causes = &answer->causes;
    buffer_printf(out, "The samples do not measure time: their metric is %s.",
                  trace_metric(trace, trace->default_metric)->name);
    double total = 0;
    ARRAY_EACH (const struct function_count, count, &causes->counts)
        total += count->weight;
    int named = 0;
    ARRAY_EACH (const struct function_count, count, &causes->counts) {
        if (!count->frame || count->weight <= 0 || named == MAX_COUNTED_FUNCTIONS)
            continue;
        buffer_printf(out, "%s%s", named++ ? ", " : " Of that metric, ",
                      format_percent(100 * count->weight / total).text);
        answer_add_function(out, answer, named == 1 ? " is in " : " in ", count->frame);
    }
    if (named)
        buffer_add_char(out, '.');
}

static void add_estimate(struct buffer *out, const struct why_answer *answer)
{
    if (answer->is_untimed)
        add_counts(out, answer);
    else if (answer->is_estimated && answer->path.links.count > 1)
        buffer_add_string(out, "Estimated from samples.");
    else if (answer->is_estimated)
        buffer_add_string(out, "Estimated from samples, which do not tell who ended a wait.");
    if (answer->path.links.count < 2)
        return;
    ARRAY_EACH (const struct warning_info, warning, &answer_trace(answer)->warnings)
        if (strcmp(warning->name, WARNING_WAKER_UNSURE) == 0)
            buffer_printf(out, "%sThe chain is not certain: %s.", out->length ? " " : "",
                          warning->detail);
}

static void add_slowest(struct buffer *out, const struct why_answer *answer)
{
    if (!answer_compares(answer))
        return;
    const struct path *path = &answer->path;
    const struct range range = path->subjects.items[path->slowest].range;
    const int64_t usual_ns =
        (path->total_ns - range_length(range)) / (int64_t)(path->subjects.count - 1);
    buffer_printf(out, "The slowest, at %s, took %s against a usual %s",
                  format_time(range.start_ns, NS_PER_MS).text,
                  format_duration(range_length(range)).text, format_duration(usual_ns).text);
    const struct cause *most = NULL;
    int64_t most_ns = 0;
    ARRAY_EACH (const struct cause, cause, &answer->causes.list) {
        if (cause->slowest_ns - answer_usual_ns(answer, cause) > most_ns) {
            most_ns = cause->slowest_ns - answer_usual_ns(answer, cause);
            most = cause;
        }
    }
    if (most) {
        buffer_printf(out, ", with %s more of ", format_duration(most_ns).text);
        answer_add_cause(out, answer, most);
    }
    buffer_add_char(out, '.');
}

static void add_inversion(struct buffer *out, const struct why_answer *answer)
{
    const struct path_link *worst = answer->path.links.items;
    ARRAY_EACH (const struct path_link, link, &answer->path.links)
        if (link->inverted_ns > worst->inverted_ns)
            worst = link;
    if (worst->inverted_ns <= answer->path.total_ns / 100 * LEAST_INVERTED_PERCENT)
        return;
    answer_add_thread(out, answer, worst->waiter, worst->waiter);
    buffer_printf(out, " waited %s for a thread of lower priority: ",
                  format_duration(worst->inverted_ns).text);
    answer_add_thread(out, answer, worst->waker, worst->waiter);
    buffer_printf(out, " had %d against its %d%s.", (int)worst->waker_priority.number,
                  (int)worst->waiter_priority.number,
                  worst->waker_priority.scale == PRIORITY_LINUX ? ", where less is more urgent"
                                                                : "");
}

static void add_handover(struct buffer *out, const struct why_answer *answer)
{
    const struct subject_list *subjects = &answer->path.subjects;
    int64_t count = 0;
    ARRAY_EACH (const struct path_subject, subject, subjects)
        count += subject->began_on != 0;
    if (count && subjects->count > 1) {
        buffer_printf(out, "%s ended on another thread, and %s followed back from there.",
                      format_counted(count, "instance").text, count > 1 ? "are" : "is");
    } else if (count) {
        const struct path_subject *only = subjects->items;
        buffer_add_string(out, "It began on ");
        answer_add_thread(out, answer, only->began_on, only->thread);
        buffer_add_string(out, ", and is followed back from its end on ");
        answer_add_thread(out, answer, only->thread, only->began_on);
        buffer_add_char(out, '.');
    }
}

static void add_bystanders(struct buffer *out, const struct why_answer *answer)
{
    const struct trace *trace = answer_trace(answer);
    const struct path *path = &answer->path;
    int64_t count = 0;
    ARRAY_EACH (const struct thread_time, time, &answer->bystanders) {
        if (!time->in_state[STATE_RUNNING] || count++ >= MAX_BYSTANDERS)
            continue;
        const enum unit unit =
            time->basis == BASIS_EXACT ? UNIT_NS : trace_metric(trace, trace->default_metric)->unit;
        buffer_add_string(out, count > 1 ? ", " : "Busy meanwhile, and not known to be a cause: ");
        answer_add_thread(out, answer, time->thread, path->subjects.items[path->slowest].thread);
        buffer_printf(out, " (%s)",
                      format_quantity((double)time->in_state[STATE_RUNNING], unit).text);
    }
    if (count > MAX_BYSTANDERS)
        buffer_printf(out, " and %s more", format_count(count - MAX_BYSTANDERS).text);
    if (count)
        buffer_add_char(out, '.');
}

/* Where wake-ups are recorded, a thread is Runnable between waiting and running. */
static bool lacks_wake_ups(const struct path *path)
{
    bool has_leap = false;
    for (size_t i = 0; i < path->steps.count; i++) {
        const struct critical_step *step = &path->steps.items[i];
        if (step->link || step->state == STATE_RUNNABLE)
            return false;
        has_leap |= i && step->state == STATE_RUNNING && step[-1].state == STATE_BLOCKED &&
                    step[-1].subject == step->subject;
    }
    return has_leap;
}

/* A perf recording of one program has its other wake-ups, but none from a thread that is exiting.
 */
static bool lacks_some_wake_ups(const struct path *path)
{
    int64_t unexplained_ns = 0;
    for (size_t i = 1; i < path->steps.count; i++) {
        const struct critical_step *step = &path->steps.items[i], *wait = step - 1;
        if (step->state == STATE_RUNNING && wait->state == STATE_BLOCKED &&
            wait->thread == step->thread && wait->subject == step->subject)
            unexplained_ns = saturating_add(unexplained_ns, step_total_ns(wait));
    }
    return unexplained_ns > path->total_ns / 100 * LEAST_UNEXPLAINED_PERCENT;
}

static void add_advice(struct buffer *out, const struct why_answer *answer)
{
    struct trace *trace = answer_trace(answer);
    if (trace->traits & TRAIT_NAMES_BLOCKERS)
        return;
    const bool may_miss_some = *advice_remedy(trace, LACK_SOME_WAKE_UPS);
    if (!answer->is_estimated && !lacks_wake_ups(&answer->path) &&
        !(may_miss_some && lacks_some_wake_ups(&answer->path)))
        return;
    buffer_add_string(out, answer->is_untimed ? "To see where the time went, "
                                              : "To follow waits to their cause, ");
    advice_add(out, trace, LACK_WAKE_UPS);
    buffer_add_char(out, '.');
    if (may_miss_some && !answer->is_estimated)
        buffer_printf(out, " %s", advice_remedy(trace, LACK_SOME_WAKE_UPS));
}

void answer_add_note(struct buffer *out, const struct why_answer *answer, enum answer_note note)
{
    static void (*const writers[ANSWER_NOTE_LIMIT])(struct buffer *, const struct why_answer *) = {
        [NOTE_ESTIMATE] = add_estimate,     [NOTE_SLOWEST] = add_slowest,
        [NOTE_INVERSION] = add_inversion,   [NOTE_HANDOVER] = add_handover,
        [NOTE_BYSTANDERS] = add_bystanders, [NOTE_ADVICE] = add_advice,
    };
    writers[note](out, answer);
}
