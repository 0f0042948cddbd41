#include "core/model/model.h"

const char *state_name(enum state state)
{
    static const char *const names[STATE_LIMIT] = {
        [STATE_RUNNING] = "Running",         [STATE_RUNNABLE] = "Runnable",
        [STATE_BLOCKED] = "Blocked",         [STATE_PREEMPTED] = "Preempted",
        [STATE_INTERRUPTED] = "Interrupted", [STATE_IDLE] = "Idle",
        [STATE_TERMINATED] = "Terminated",   [STATE_UNKNOWN] = "Unknown",
    };
    return names[state];
}

struct label cpu_title(int32_t cpu, enum cpu_kind kind)
{
    static const char *const suffixes[CPU_KIND_LIMIT] = {
        [CPU_KIND_UNKNOWN] = "", [CPU_PERFORMANCE] = " (P core)", [CPU_EFFICIENCY] = " (E core)"};
    return label_printf("CPU %d%s", (int)cpu, suffixes[kind]);
}
