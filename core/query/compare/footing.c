#include "core/query/compare/footing.h"

#include "core/query/overview.h"

const char *const per_words[] = {"run", "second", "instance", NULL};

static enum run_ending ending_of(const struct selection *selection)
{
    struct trace *trace = selection->trace;
    if (trace->is_growing || range_set_hull(&selection->time).end_ns < trace->extent.end_ns)
        return ENDING_HALTED;
    const char *reason = overview_property(trace, PROPERTY_END_REASON);
    return !reason[0] ? ENDING_UNKNOWN : strstr(reason, "exited") ? ENDING_EXITED : ENDING_HALTED;
}

struct exposure exposure_of(const struct selection *selection, double instance_count)
{
    const struct trace *trace = selection->trace;
    /* An extent is never empty, even if the trace is. */
    if (!trace->has_clock || range_length(trace->extent) == 1)
        return (struct exposure){0};
    return (struct exposure){range_set_overlap(&selection->time, trace->extent), instance_count,
                             ending_of(selection)};
}

double exposure_amount(struct exposure exposure, enum per per)
{
    return per == PER_INSTANCE ? exposure.instance_count
           : per == PER_SECOND ? (double)exposure.duration_ns / NS_PER_S
                               : 1;
}

static bool both_have(struct exposure before, struct exposure after, enum per per)
{
    return exposure_amount(before, per) > 0 && exposure_amount(after, per) > 0;
}

struct footing footing_of(struct exposure before, struct exposure after, enum per wish)
{
    struct footing footing = {PER_RUN};
    if (wish && both_have(before, after, wish))
        footing.per = wish;
    else if (both_have(before, after, PER_INSTANCE))
        footing.per = PER_INSTANCE;
    else if (both_have(before, after, PER_SECOND) &&
             (before.ending == ENDING_HALTED || after.ending == ENDING_HALTED))
        footing.per = PER_SECOND;
    else
        footing.is_in_doubt = before.ending != ENDING_EXITED && after.ending != ENDING_EXITED;
    footing.before_count =
        exposure_amount(before, footing.per) / exposure_amount(after, footing.per);
    return footing;
}

const char *per_name(enum per per)
{
    return per == PER_INSTANCE ? "per instance" : per == PER_SECOND ? "rates" : "totals";
}
