/* Where the main process's time went: the code that ran, and what its main thread waited for. */
#include "core/query/calls/calltree.h"
#include "core/query/calls/describe.h"
#include "core/query/findings/finder.h"
#include "core/query/metrics.h"
#include "core/query/overview.h"
#include "core/query/threads/wait_kind.h"
#include "core/query/threads/waits.h"

#define MOST_FUNCTIONS 5
#define MOST_WAITS 3
#define WAITS_EXAMINED 16

/* Below this share of the samples, the program's own code is not what is slow. */
#define NOTABLE_PERCENT 1

/* A wait shorter than this is no stall that anyone sees, and one so many times shorter than the
 * longest is not worth a line. */
#define NOTABLE_WAIT_NS NS_PER_MS
#define WAIT_RATIO 100

static const struct lane *main_process(const struct trace *trace)
{
    return trace_lane(trace, trace_child_with_role(trace, ROOT_LANE, ROLE_MAIN_PROCESS));
}

/* A copy of the selection; of the main process alone, unless the user has chosen the threads. */
static void select_subject(struct selection *subject, const struct inquiry *inquiry)
{
    selection_init(subject, inquiry->trace, ALL_TIME);
    subject->metric = inquiry->selection->metric;
    range_set_intersect(&subject->time, &inquiry->selection->time);
    for (owner_id owner = 0; owner < subject->owners.count; owner++)
        subject->owners.items[owner] = selection_has_owner(inquiry->selection, owner);
    if (inquiry->has_all_owners && main_process(inquiry->trace)->id)
        selection_keep_lane(subject, main_process(inquiry->trace)->id);
}

static void add_function(struct inquiry *inquiry, const char *measure, const char *heading,
                         int rank, frame_id frame, double percent)
{
    const char *name = frames_get(inquiry->stacks->frames, frame)->name;
    struct finding *finding =
        add_figure(inquiry, TOPIC_CPU, measure, real_value(percent), UNIT_PERCENT, name);
    finding->lead = LEADS_TO_FUNCTION;
    finding->frame = frame;
    buffer_printf(tell(finding, heading, rank), "%7s  %s", format_percent(percent).text, name);
}

/* The plain ranking matters less once the program's own code has been named. */
static void add_hottest(struct inquiry *inquiry, size_t position, frame_id frame, double percent)
{
    const struct finding *own = findings_first(inquiry->findings, TOPIC_CPU, "own_code");
    const int first_rank = own && own->rank == RANK_FIRST ? RANK_BACKGROUND : RANK_FIRST;
    add_function(inquiry, "function", "Hottest functions", first_rank + (int)position, frame,
                 percent);
}

static bool add_ranking(struct inquiry *inquiry, const struct profile *profile, bool is_own)
{
    struct calltree tree = {0};
    struct function_list functions = {0};
    const bool is_built =
        calltree_build(&tree, inquiry->stacks, profile,
                       &(struct tree_options){.hides_system = is_own}, inquiry->pace.progress);
    if (is_built)
        calltree_functions(&tree, &functions);
    size_t count = 0;
    ARRAY_EACH (const struct function_weight, function, &functions) {
        const double percent = calltree_percent(&tree, function->self);
        if (count == MOST_FUNCTIONS || !function->self)
            break;
        if (function->function <= FUNCTION_SYSTEM ||
            (is_own && !frame_is_own(frames_get(inquiry->stacks->frames, function->frame))))
            continue;
        if (is_own)
            add_function(inquiry, "own_code", "Hottest own code",
                         (int)count + (percent < NOTABLE_PERCENT ? RANK_BACKGROUND : RANK_FIRST),
                         function->frame, percent);
        else
            add_hottest(inquiry, count, function->frame, percent);
        count++;
    }
    ARRAY_CLEAR(&functions);
    calltree_clear(&tree);
    return is_built;
}

static bool is_stored(const struct inquiry *inquiry)
{
    return inquiry->is_whole && inquiry->selection->metric == inquiry->trace->default_metric;
}

/* Each of the program's functions is charged with the system code that it calls. */
bool find_hot_code(struct inquiry *inquiry)
{
    struct selection subject;
    struct profile profile = {0};
    select_subject(&subject, inquiry);
    bool is_done = profile_add_samples(&profile, &subject, inquiry->pace.progress);
    if (is_done && profile.strands.count)
        is_done = add_ranking(inquiry, &profile, true) &&
                  (is_stored(inquiry) || add_ranking(inquiry, &profile, false));
    profile_clear(&profile);
    selection_clear(&subject);
    return is_done;
}

static void add_cpu_time(struct inquiry *inquiry, const struct lane *process)
{
    struct trace *trace = inquiry->trace;
    const struct lane *first =
        trace_drawn_lane(trace, trace_child_of_kind(trace, process->id, LANE_THREAD));
    struct finding *finding = add_figure(inquiry, TOPIC_CPU, "total", int_value(process->busy),
                                         process->unit, process->title);
    finding->lead = LEADS_TO_THREADS;
    struct buffer *text =
        tell(finding, process->unit == UNIT_NS ? "CPU time" : "CPU use", RANK_THIRD);
    overview_describe_load(trace, process, text);
    buffer_printf(text, " in %s, %s", process->title,
                  first->kind == LANE_STATES && !trace->has_sampled_states
                      ? "exact"
                      : "estimated from samples");
}

/* Activity Monitor knows a process only by its counters. */
static void add_peaks(struct inquiry *inquiry, const struct lane *process)
{
    struct trace *trace = inquiry->trace;
    EACH_CHILD_LANE (id, trace, process->id) {
        const struct lane *counter = trace_lane(trace, id);
        if (counter->role != ROLE_KEY_COUNTER)
            continue;
        struct mark peak = tally_selected(inquiry, id).top;
        peak.duration_ns = 0;
        struct finding *finding =
            add_figure(inquiry, counter->unit == UNIT_BYTES ? TOPIC_MEMORY : TOPIC_CPU,
                       "counter_peak", real_value(peak.level), counter->unit, counter->title);
        lead_to_mark(finding, LEADS_TO_TIME, &peak);
        buffer_printf(tell(finding, counter->title, RANK_SECOND), "peak %s at %s, in %s",
                      format_quantity(peak.level, counter->unit).text, moment_of(trace, &peak).text,
                      process->title);
    }
}

/* What the import stored, which even the first frame of the largest trace can have. */
bool find_stored_cpu(struct inquiry *inquiry)
{
    struct trace *trace = inquiry->trace;
    if (!is_stored(inquiry))
        return true;
    struct hot_function functions[MOST_FUNCTIONS];
    const size_t count = overview_hot_functions(trace, inquiry->stacks->frames->hides_inlined,
                                                functions, COUNT_OF(functions));
    for (size_t i = 0; i < count; i++)
        add_hottest(inquiry, i, functions[i].frame, 100 * functions[i].share);
    const struct lane *process = main_process(trace);
    if (trace_drawn_lane(trace, process->id)->kind != LANE_LOAD)
        add_peaks(inquiry, process);
    else if (overview_metric_is_cpu(trace, trace->default_metric))
        add_cpu_time(inquiry, process);
    return true;
}

/* Every stack that Linux takes at a switch ends in these. */
static bool is_scheduler(const struct frame_info *frame)
{
    return text_is(text_of(frame->name), "__schedule") || text_is(text_of(frame->name), "schedule");
}

/* The call or else the innermost frame, and the program's own function that got there. Where calls
 * were not recorded, the state itself may name one. */
static void write_place(struct buffer *out, struct frames *frames, const struct thread_wait *wait)
{
    string_id call = wait->call;
    if (!call && wait->state == STATE_BLOCKED && wait->basis == BASIS_EXACT &&
        !frames->trace->has_sampled_states)
        call = event_of_mark(frames->trace, &wait->mark).message;
    struct frame_list stack = {0};
    frames_of_wait(frames, wait->stack, &stack);
    size_t inner = 0;
    while (inner < stack.count && is_scheduler(frames_get(frames, stack.items[inner])))
        inner++;
    size_t own = inner;
    while (own < stack.count && !frame_is_own(frames_get(frames, stack.items[own])))
        own++;
    if (call || inner < stack.count) {
        const char *name =
            call ? trace_string(frames->trace, call) : frames_get(frames, stack.items[inner])->name;
        const struct wait_kind *kind = wait_kind_of(frames, call, wait->stack);
        buffer_printf(out, " in %s", name);
        if (kind && !strstr(name, kind->part))
            buffer_printf(out, " for %s", kind->object);
    }
    if (own < stack.count && (own > inner || call))
        buffer_printf(out, ", from %s", frames_get(frames, stack.items[own])->name);
    ARRAY_CLEAR(&stack);
}

static void add_wait(struct inquiry *inquiry, const struct thread_wait *wait, int rank)
{
    struct trace *trace = inquiry->trace;
    const bool is_exact = wait->basis == BASIS_EXACT;
    const enum unit unit =
        is_exact ? UNIT_NS : trace_metric(trace, inquiry->selection->metric)->unit;
    struct buffer detail = {0};
    buffer_add_string(&detail, state_name(wait->state));
    write_place(&detail, inquiry->stacks->frames, wait);
    struct finding *finding = add_figure(inquiry, TOPIC_WAITS, is_exact ? "longest" : "sampled",
                                         int_value(wait->amount), unit, buffer_string(&detail));
    lead_to_mark(finding, is_exact ? LEADS_TO_EVENT : LEADS_TO_THREADS, &wait->mark);
    struct buffer *text = tell(finding, "Main thread waits", rank);
    buffer_printf(text, "%s%7s  %s", is_exact && !trace->has_sampled_states ? "" : "≈",
                  format_quantity((double)wait->amount, unit).text, buffer_string(&detail));
    if (is_exact && wait->amount < wait->mark.duration_ns)
        buffer_printf(text, ", part of %s at %s", format_duration(wait->mark.duration_ns).text,
                      moment_of(trace, &wait->mark).text);
    else if (is_exact)
        buffer_printf(text, ", at %s", moment_of(trace, &wait->mark).text);
    buffer_clear(&detail);
}

/* On Darwin, other processes wake an idle run loop all the time, with input and replies. */
static bool was_ended_by_worker(struct trace *trace, const struct thread_wait *wait)
{
    return wait->waker &&
           (trace->traits & TRAIT_NO_RUN_LOOPS ||
            owner_lookup(trace, wait->waker).pid == owner_lookup(trace, wait->thread).pid);
}

/* An idle run loop is known by the names in its stack. Without them, only a call that no run loop
 * sleeps in shows that the thread had work to do, or with no call, who ended the wait. */
static bool may_be_parked(struct frames *frames, const struct thread_wait *wait)
{
    struct frame_list stack = {0};
    frames_of_wait(frames, wait->stack, &stack);
    const bool has_names = stack.count && !frame_lacks_symbol(frames_get(frames, stack.items[0]));
    ARRAY_CLEAR(&stack);
    return wait->state == STATE_BLOCKED && !has_names &&
           (wait->call ? strstr(trace_string(frames->trace, wait->call), "mach_msg") != NULL
                       : !was_ended_by_worker(frames->trace, wait));
}

bool find_waits(struct inquiry *inquiry)
{
    struct trace *trace = inquiry->trace;
    const lane_id thread = trace_child_with_role(trace, main_process(trace)->id, ROLE_MAIN_THREAD);
    if (!thread)
        return true;
    struct selection subject;
    struct waits waits = {0};
    select_subject(&subject, inquiry);
    selection_keep_lane(&subject, thread);
    const bool is_done = waits_find(&waits, &subject, inquiry->stacks->frames, WAITS_EXAMINED,
                                    inquiry->pace.progress);
    int count = 0;
    int64_t least = 0;
    ARRAY_EACH (const struct thread_wait, wait, &waits.held_up) {
        if (count == MOST_WAITS || wait->amount < least)
            break;
        if (may_be_parked(inquiry->stacks->frames, wait))
            continue;
        const bool is_brief = wait->basis == BASIS_EXACT && wait->amount < NOTABLE_WAIT_NS;
        least = MAX(least, wait->amount / WAIT_RATIO);
        add_wait(inquiry, wait, (is_brief ? RANK_BACKGROUND : RANK_FIRST) + 2 * count++);
    }
    waits_clear(&waits);
    selection_clear(&subject);
    return is_done;
}
