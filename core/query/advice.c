#include "core/query/advice.h"

#include "core/query/overview.h"

static const char *const remedies[ORIGIN_LIMIT][LACK_LIMIT] = {
    [ORIGIN_UNKNOWN] = {[LACK_WAKE_UPS] = "record with System Trace, or with perf's sched events"},
    [ORIGIN_INSTRUMENTS] =
        {
            [LACK_SAMPLES] = "record with Time Profiler or CPU Profiler",
            [LACK_STATES] =
                "record with System Trace, or with Time Profiler and Record Waiting Threads",
            [LACK_WAKE_UPS] = "record with System Trace",
            [LACK_SIGNPOSTS] = "record with the os_signpost or Points of Interest instrument",
            [LACK_ALLOCATIONS] = "record with Allocations or Leaks",
        },
    [ORIGIN_KDEBUG] =
        {
            [LACK_SAMPLES] = "`lanescope record --events samples` records them",
            [LACK_STATES] = "`lanescope record --events states` records them",
            [LACK_WAKE_UPS] = "use `lanescope record --events states,calls,samples`",
            [LACK_SIGNPOSTS] = "`lanescope record` takes those of a command or a --pid",
        },
    [ORIGIN_PERF] =
        {
            [LACK_SAMPLES] = "`perf record -g` records them",
            [LACK_STATES] = "`perf record -g -e sched:sched_switch` records them",
            [LACK_WAKE_UPS] = "record with `perf record -a -g --switch-events -e cpu-clock -e "
                              "sched:sched_switch,sched:sched_waking`",
        },
    [ORIGIN_LOG] = {[LACK_SIGNPOSTS] = "`log show --signpost` keeps them"},
    [ORIGIN_SPINDUMP] = {[LACK_STATES] = "`spindump -timeline` records them"},
    [ORIGIN_METRICKIT] = {[LACK_STATES] = "MetricKit reports only stacks"},
    [ORIGIN_SAMPLY] = {[LACK_WAKE_UPS] = "record with System Trace, or with perf's sched events"},
};

/* Each may be the cause of those below it. */
static const struct {
    const char *warning, *lead;
} causes[] = {
    {WARNING_RECORDING_FAILED, "the recording failed. "},
    {WARNING_NOT_FETCHED, "part of it is missing: "},
    {WARNING_STORE_DAMAGED, "part of it is missing: "},
    {WARNING_ARCHIVE_DAMAGED, "part of it is missing: "},
};

enum origin trace_origin(struct trace *trace)
{
    const char *name = overview_property(trace, PROPERTY_ORIGIN);
    for (enum origin origin = ORIGIN_UNKNOWN + 1; origin < ORIGIN_LIMIT; origin++)
        if (strcmp(name, origin_name(origin)) == 0)
            return origin;
    return ORIGIN_UNKNOWN;
}

void advice_add(struct buffer *out, struct trace *trace, enum lack lack)
{
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        ARRAY_EACH (const struct warning_info, warning, &trace->warnings) {
            if (!text_starts_with(text_of(warning->name), causes[i].warning))
                continue;
            buffer_printf(out, "%s%s", causes[i].lead, warning->detail);
            if (text_ends_with(buffer_text(out), "."))
                buffer_truncate(out, out->length - 1);
            return;
        }
    }
    const char *remedy = remedies[trace_origin(trace)][lack];
    buffer_add_string(out, remedy ? remedy : "`lanescope info` lists what it holds");
}
