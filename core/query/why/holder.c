#include "core/query/why/holder.h"

#include "core/base/arith.h"
#include "core/query/why/reel.h"

typedef ARRAY(struct reel) reel_list;

/* The CPU that a thread ran on just before a time, or NULL. */
static struct reel *cpu_left_at(reel_list *cpus, owner_id thread, int64_t time_ns)
{
    struct mark run;
    ARRAY_EACH (struct reel, cpu, cpus)
        if (reel_find_covering(cpu, time_ns - 1, &run) && run.label == thread)
            return cpu;
    return NULL;
}

struct leader cpu_holder_of(const struct path *path, const struct selection *selection,
                            owner_id thread)
{
    struct trace *trace = selection->trace;
    reel_list cpus = {0};
    for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit; id++)
        if (trace_lane(trace, id)->kind == LANE_CPU)
            ARRAY_PUSH(&cpus, reel_of(trace_tracks(trace, id)));
    struct reel states = reel_of(selection_tracks(selection, thread, LANE_STATES));
    int64_t *held_ns = xcalloc(selection->owners.count, sizeof *held_ns);
    struct leader holder = {0};
    ARRAY_EACH (const struct critical_step, step, &path->steps) {
        struct mark state, run;
        if (step->thread != thread || step->state != STATE_PREEMPTED ||
            !reel_find_covering(&states, step->range.start_ns, &state))
            continue;
        struct reel *cpu = cpu_left_at(&cpus, thread, state.start_ns);
        for (struct range rest = step->range;
             cpu && range_length(rest) > 0 && reel_find(cpu, rest.start_ns, &run) &&
             run.start_ns < rest.end_ns;
             rest.start_ns = MAX(mark_end(&run), run.start_ns + 1)) {
            if (run.state != STATE_RUNNING || !run.label || run.label >= selection->owners.count)
                continue;
            const int64_t run_ns =
                MIN(mark_end(&run), rest.end_ns) - MAX(run.start_ns, rest.start_ns);
            held_ns[run.label] = saturating_add(held_ns[run.label],
                                                saturating_multiply(run_ns, step->subject_count));
            if (held_ns[run.label] > holder.total_ns)
                holder = (struct leader){run.label, held_ns[run.label]};
        }
    }
    free(held_ns);
    reel_clear(&states);
    ARRAY_EACH (struct reel, cpu, &cpus)
        reel_clear(cpu);
    ARRAY_CLEAR(&cpus);
    return holder;
}
