#include "import/instruments/tables/schemas.h"

#include "core/base/alloc.h"

#include <fnmatch.h>

#define ANALYSED_SAMPLES "time-profile cpu-profile counters-profile"
#define POINTS_OF_INTEREST "PointsOfInterest"

/* The first match wins. */
static const struct schema_rule rules[] = {
    {"time-profile", .meaning = ROWS_SAMPLES},
    {"cpu-profile", .meaning = ROWS_SAMPLES},
    /* It restates nothing whole, but must wait to learn of time-profile and of its events' names.
     */
    {"counters-profile", ROWS_SAMPLES, .restates = ""},
    {"time-sample", ROWS_SAMPLES, .restates = ANALYSED_SAMPLES},
    {"kdebug-counters-*", .restates = ANALYSED_SAMPLES},

    {"thread-state", .placement = PLACE_THREAD_STATE, .title = "States", .name_column = "state"},
    {"cpu-state", .placement = PLACE_CPU, .name_column = "state"},
    {"syscall", .placement = PLACE_IN_THREAD, .title = "System calls", .name_column = "call"},
    {"virtual-memory", .placement = PLACE_IN_THREAD, .title = "Faults", .name_column = "operation"},
    {"context-switch", .name_column = "event", .restates = "thread-state"},
    {"thread-snapshot", .restates = "thread-state"},
    {"thread-narrative", .restates = "thread-state"},
    {"cpu-narrative", .restates = "cpu-state thread-state"},

    {"os-signpost", .meaning = ROWS_SIGNPOST_PARTS},
    {"os-signpost-interval", .meaning = ROWS_SIGNPOSTS},
    {"OSSignpostIntervals", .meaning = ROWS_SIGNPOSTS},
    {"region-of-interest", ROWS_SIGNPOSTS, .category = POINTS_OF_INTEREST},
    {"PointsOfInterestEvents", ROWS_SIGNPOSTS, .category = POINTS_OF_INTEREST},
    {"kdebug-signpost", .restates = "region-of-interest"},
    {"os-log", .meaning = ROWS_LOGS},
    {"os-signpost-arg", .restates = "os-signpost os-signpost-interval OSSignpostIntervals"},
    {"os-log-arg", .restates = "os-log"},

    {"potential-hangs", .placement = PLACE_HANGS, .title = "Hangs", .name_column = "hang-type"},
    {"hang-risks", .placement = PLACE_HANGS, .title = "Hang risks", .name_column = "message"},
    {"hitches", .placement = PLACE_HANGS, .title = "Hitches"},
    {"life-cycle-period", .placement = PLACE_STATUS, .title = "Life cycle",
     .name_column = "period"},
    {"device-thermal-state-intervals", .placement = PLACE_STATUS, .title = "Thermal state",
     .name_column = "thermal-state"},
    {"runloop-*", .name_column = "interval-type"},
    {"gcd-perf-event", .name_column = "dispatch-perf-event"},
    {"dyld-library-load", .name_column = "path"},

    {"activity-monitor-process-live", ROWS_COUNTERS, .title = "Processes"},
    {"activity-monitor-system", ROWS_COUNTERS, .title = "System"},
    {"activity-monitor-process-ledger", .restates = "activity-monitor-process-live"},
    {"sysmon-process", ROWS_COUNTERS, .title = "Processes",
     .restates = "activity-monitor-process-live"},
    {"sysmon-system", ROWS_COUNTERS, .title = "System", .restates = "activity-monitor-system"},
    {"system-load", ROWS_COUNTERS, .title = "System"},
    {"core-animation-fps-estimate", ROWS_COUNTERS, .title = "Graphics"},
    {"graphics-statistic", ROWS_NAMED_COUNTERS, .title = "Graphics", .name_column = "stat"},

    {"thread-info", .meaning = ROWS_NAMES},
    {"thread-name", .meaning = ROWS_NAMES},
    {"developer-thread-name-update", .meaning = ROWS_NAMES},
    {"process-info", .meaning = ROWS_NAMES},
    {"time-info", .meaning = ROWS_CLOCK},

    /* The kernel's raw events are what Instruments made the other tables from. */
    {"kdebug", .meaning = ROWS_RESTATED},
    {"kdebug-strings", .meaning = ROWS_RESTATED},
    {"tick", .meaning = ROWS_RESTATED},
    {"roi-metadata", .meaning = ROWS_RESTATED},
    {"global-*-layout", .meaning = ROWS_RESTATED},
    {"syscall-name-map", .meaning = ROWS_RESTATED},
    {"target-capability", .meaning = ROWS_RESTATED},
    {"modeler-log", .meaning = ROWS_RESTATED},

    {"*", .meaning = ROWS_INTERVALS},
};

const struct schema_rule *schema_rule_for(const char *schema)
{
    const struct schema_rule *rule = rules;
    while (rule < &rules[COUNT_OF(rules) - 1] && fnmatch(rule->pattern, schema, 0) != 0)
        rule++;
    return rule;
}

const char *schema_counter_title(struct text name, enum lane_role *role)
{
    static const struct {
        const char *name, *title;
    } key_counters[] = {
        {"cpu-percent", "CPU"},         {"memory-physical-footprint", "Memory footprint"},
        {"cpu-total-load", "CPU load"}, {"memory-physical-used", "Memory used"},
        {"fps", "Frames per second"},   {"device-utilization", "GPU utilization"},
    };
    for (size_t i = 0; i < COUNT_OF(key_counters); i++) {
        if (text_is(name, key_counters[i].name)) {
            *role = ROLE_KEY_COUNTER;
            return key_counters[i].title;
        }
    }
    *role = ROLE_PLAIN;
    return NULL;
}

bool schema_is_identifier(const char *mnemonic)
{
    static const char *const identifiers[] = {
        "pid",
        "ppid",
        "pgid",
        "uid",
        "responsible-pid",
        "app-nap",
        "sandbox",
        "restricted",
        "recently-died",
        "sudden-termination",
        "preventing-sleep",
    };
    for (size_t i = 0; i < COUNT_OF(identifiers); i++)
        if (strcmp(mnemonic, identifiers[i]) == 0)
            return true;
    return false;
}
