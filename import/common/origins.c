#include "import/common/origins.h"

const struct origin instruments_origin = {
    .name = "Instruments",
    .remedies[LACK_SAMPLES] = "record with Time Profiler or CPU Profiler",
    .remedies[LACK_STATES] =
        "record with System Trace, or with Time Profiler and Record Waiting Threads",
    .remedies[LACK_WAKE_UPS] = "record with System Trace",
    .remedies[LACK_SIGNPOSTS] = "record with the os_signpost or Points of Interest instrument",
    .remedies[LACK_ALLOCATIONS] = "record with Allocations or Leaks",
};

const struct origin kdebug_origin = {
    .name = "kdebug",
    .remedies[LACK_SAMPLES] = "`lanescope record --events samples` records them",
    .remedies[LACK_STATES] = "`lanescope record --events states` records them",
    .remedies[LACK_WAKE_UPS] = "use `lanescope record --events states,calls,samples`",
    .remedies[LACK_SIGNPOSTS] = "`lanescope record` takes those of a command or a --pid",
};

const struct origin perf_origin = {
    .name = "perf",
    .traits = TRAIT_NO_RUN_LOOPS,
    .remedies[LACK_SAMPLES] = "`perf record -g` records them",
    .remedies[LACK_STATES] = "`perf record -g -e sched:sched_switch` records them",
    .remedies[LACK_WAKE_UPS] = "record with `perf record -a -g --switch-events -e cpu-clock -e "
                               "sched:sched_switch,sched:sched_waking`",
    .remedies[LACK_SOME_WAKE_UPS] = "Without -a, perf misses the wake-ups from other programs, and "
                                    "from an exit, as in pthread_join and wait.",
};

const struct origin log_origin = {
    .name = "log",
    .remedies[LACK_SIGNPOSTS] = "`log show --signpost` keeps them",
};

const struct origin spindump_origin = {
    .name = "spindump",
    .traits = TRAIT_WAITS_IN_KERNEL | TRAIT_HAS_BYSTANDERS | TRAIT_NAMES_BLOCKERS,
    .remedies[LACK_STATES] = "`spindump -timeline` records them",
};

const struct origin metrickit_origin = {
    .name = "MetricKit",
    .traits = TRAIT_BLAMES_THREAD,
    .remedies[LACK_STATES] = "MetricKit reports only stacks",
};

const struct origin samply_origin = {.name = "samply"};
