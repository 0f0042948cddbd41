#include "import/instruments/tables/schemas.h"

#include "core/base/alloc.h"

#include <fnmatch.h>

#define ANALYSED_SAMPLES "time-profile cpu-profile counters-profile"
#define POINTS_OF_INTEREST "PointsOfInterest"

/* What the recording was made for, what goes with that, and what Instruments never shows. */
#define FEATURED(heading, lane) .placement = PLACE_FEATURED, .group = (heading), .title = (lane)
#define GROUPED(heading, lane) .placement = PLACE_GROUPED, .group = (heading), .title = (lane)
#define PLUMBING .placement = PLACE_PLUMBING

/* Metal's labels end with their thread or process in brackets. */
#define METAL_LABEL "{event-label< (}"

/* Of "0x1cb641f83 (404)", the id comes first, since many tasks share a function. */
#define TASK "Task {task^(<)} {task< (}|Task {task}"

/* Of "0xa917 <x-coredata://STORE/Entity/p95>". */
#define ENTITY_IN(column) "{" column ">//>/</}"

#define ADDRESSES "{remote-address} from {local-address}"
#define TRAFFIC                                                                                  \
    "rx-bytes tx-bytes bytes-in bytes-out rx-packets tx-packets packets-in packets-out tx-retx " \
    "rx-dups rx-ooo"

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
    {"thread-narrative", ROWS_WAIT_STACKS, .restates = "thread-state"},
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
    {"hitches", .placement = PLACE_HANGS, .title = "Hitches",
     .name = "{narrative-description}|Hitch"},
    {"hitches-summary", .placement = PLACE_HANGS, .title = "Hitches",
     .name = "{type-label} ({severity})|{type-label}|Hitch ({severity})|Hitch",
     .tint_column = "severity"},
    {"app-spin", GROUPED("App", "Spins")},
    {"life-cycle-period", .placement = PLACE_STATUS, .title = "Life cycle",
     .name_column = "period"},
    {"device-thermal-state-intervals", .placement = PLACE_STATUS, .title = "Thermal state",
     .name_column = "thermal-state"},
    {"runloop-events", ROWS_RUN_LOOPS, PLUMBING, .name_column = "interval-type"},
    {"runloop-*", GROUPED("Run loop intervals", "{thread}"), .name_column = "interval-type"},
    {"gcd-perf-event", GROUPED("Dispatch", "Performance events"),
     .name_column = "dispatch-perf-event", .tint_column = "severity"},
    {"dyld-library-load", GROUPED("Libraries", "Loads"), .name_column = "path"},

    {"hitches-renders", GROUPED("Display", "Renders"), .name = "Render {label}|Render",
     .tint_column = "frame-color"},
    {"hitches-*", GROUPED("Display", NULL), .tint_column = "frame-color"},
    {"display-vsyncs-interval", GROUPED("Display", "VSync: {display-name}|VSync"), .name = "VSync"},
    {"displayed-surfaces-interval", GROUPED("Display", "{display-name}|Surfaces"),
     .name = "{event-label}"},
    {"ca-client-buffer-wait-interval", GROUPED("Display", "Waits for a drawable")},
    {"ca-client-present-request", GROUPED("Display", "Requests to present")},
    {"ca-client-presented-handler", GROUPED("Display", "Presented")},

    {"metal-gpu-intervals", FEATURED("GPU", "{channel-name}|Work"),
     .name = "{event-label<  (}|{process}|{state}", .detail = "{process}"},
    {"mps-hw-intervals", FEATURED("GPU", "{channel-name}|Shaders"), .name = METAL_LABEL "|{state}",
     .detail = "{process}"},
    {"metal-shader-profiler-intervals", FEATURED("GPU", "{shader-type} shaders|Shaders")},
    {"metal-application-encoders-list", FEATURED("Metal", "Encoders"), .name = "{encoder-label}",
     .detail = "{cmdbuffer-label}"},
    {"metal-application-command-buffer-submissions", FEATURED("Metal", "Command buffers"),
     .name = "{event-label>\"<\"}|{event-label}", .detail = "{event-label}"},
    {"graphics-compiler-activity-intervals", FEATURED("Metal", "Shader compiler"),
     .name = "{program-type< (}|{compiler}", .detail = "{process}"},
    {"metal-command-buffer-error", FEATURED("Metal", "Errors"), .name = "Error {error-code}"},
    {"metal-application-event-interval", FEATURED("Metal", "Events"),
     .name = METAL_LABEL "|{event-type}"},
    {"metal-application-intervals", GROUPED("Metal driver", "Encoding"),
     .name = METAL_LABEL "|{event-type}"},
    {"metal-driver-intervals", GROUPED("Metal driver", "Processing"),
     .name = METAL_LABEL "|{event-type}", .detail = "{process}"},
    {"metal-driver-event-intervals", GROUPED("Metal driver", "Events"), .name = "{event-type}",
     .detail = "{event-label}"},
    {"metal-gpu-allocations", GROUPED("Metal driver", "Resources"), .detail = "{event-label}"},
    {"metal-gpu-state-intervals", GROUPED("GPU state", "Activity"), .tint_column = "state"},
    {"gpu-performance-state-intervals", GROUPED("GPU state", "Performance"),
     .name = "{gpu-performance-state}"},
    {"metal-gpu-current-allocated-size", PLUMBING,
     .graphs = {"current-allocated-size", "GPU memory of {process}|GPU memory"}},
    {"gpu-counter-info", PLUMBING, .legend = {"counter-id", "{name}", "type"}},
    {"gpu-counter-value", PLUMBING, .name = "{@counter-id}",
     .graphs = {"value", "GPU counters", "{@counter-id}|GPU counter {counter-id}"}},
    {"metal-gpu-counter-intervals", PLUMBING, .graphs = {"value", "GPU counters", "{name}"},
     .restates = "gpu-counter-value"},
    {"metal-command-buffer-*", PLUMBING},
    {"metal-driver-event-per-thread-intervals", PLUMBING},
    {"metal-gpu-allocations-kernel", PLUMBING},
    {"metal-gpu-counter-profile", PLUMBING},
    {"metal-gpu-execution-points", PLUMBING},
    {"metal-gpu-submission-to-*", PLUMBING},
    {"metal-io-surface-access", PLUMBING},
    {"metal-known-compositor-process", PLUMBING},
    {"metal-object-*", PLUMBING},
    {"metal-shader-profiler-shader-list", PLUMBING},
    {"metal-visual-*", PLUMBING},
    {"*-gpu-info", PLUMBING},
    {"gpu-aps-stream", PLUMBING},
    {"gpu-performance-*", PLUMBING},
    {"gpu-shader-profiler-*", PLUMBING},
    {"visual-chain", PLUMBING, .name = "{route}"},
    {"visual-c*", PLUMBING},

    {"SwiftTaskStateTable", FEATURED("Swift tasks", TASK), .tint_column = "state"},
    {"SwiftTaskLifetime", GROUPED("Task lifetimes", TASK)},
    {"SwiftTaskCreationEvent", GROUPED("Task creation", "{thread}|Tasks")},
    {"SwiftActorLifetime", GROUPED("Swift actors", "{actor-class}|Actors")},
    {"SwiftActorQueueSize", PLUMBING, .graphs = {"count", "Actors' queues", "{actor}"}},
    {"SwiftTasksInfoTable", PLUMBING},
    {"ModelLoadingTable", FEATURED("Model loading", "{asset-id^language.}|{asset-id}|Models"),
     .name = "{transition}", .detail = "{asset-id}", .tint_column = "transition-color"},

    {"core-data-fetch", FEATURED("Core Data", "{fetch-entity} fetches|Fetches"),
     .name = "{fetch-entity}"},
    {"core-data-fault", FEATURED("Core Data", ENTITY_IN("fault-object") " faults|Faults"),
     .name = ENTITY_IN("fault-object") "|{fault-object}"},
    {"core-data-relationship-fault", FEATURED("Core Data", "Relationship faults"),
     .name = ENTITY_IN("relationship-fault-source") ".{relationship}|{relationship}"},
    {"core-data-save", FEATURED("Core Data", "Saves"), .name = "Save"},

    {"detected-fs-antipattern", FEATURED("File problems", "{type}|Problems"),
     .name = "{type}: {syscall}|{type}", .detail = "{description}", .tint_column = "significance"},
    {"fs-syscall", FEATURED("File activity", "{process}|Calls"), .name_column = "syscall"},
    {"disk-io-routine", FEATURED("Disk", "{operation}|Transfers"), .name_column = "operation"},
    {"vnode-to-path", PLUMBING},

    {"abstract-power-measurement", GROUPED("Energy impact", "Impact"), .name = "{impact}",
     .graphs = {"abstract-power", "Energy"}},
    {"logged-power-source", GROUPED("Energy impact", "Power source")},
    {"energy-log-event", GROUPED("Energy impact", "Events")},
    {"energy-log-measurement", PLUMBING},
    {"logged-network-activity", PLUMBING,
     .graphs = {"bytes-in bytes-out packets-in", "{interface}|Network", .period_ns = NS_PER_S,
                .starts_with_totals = true}},
    {"network-connection-detected", PLUMBING, .name = ADDRESSES,
     .legend = {"connection-serial", ADDRESSES}},
    {"network-connection-update", GROUPED("Connections", "{@connection-serial}|Updates"),
     .name = "{@connection-serial}|Connection {connection-serial}",
     .graphs = {TRAFFIC, "Network", .period_ns = NS_PER_S}},
    {"[Nn]etwork*[Cc]onnection*[Ss]tat*", GROUPED("Traffic by process", "{process}|Unknown"),
     .name = ADDRESSES "|{description}", .graphs = {TRAFFIC, "Network", .period_ns = NS_PER_S}},

    {"audio-hal-client-io-cycle", GROUPED("Audio", "Client cycles"), .name = "{description}",
     .tint_column = "concept"},
    {"audio-hal-client-io-cycle-ioproc", GROUPED("Audio", "IOProc")},
    {"audio-hal-io-cycle", GROUPED("Audio", "Server cycles"), .name = "{description}",
     .tint_column = "concept"},
    {"audio-hal-io-cycle-hardware", GROUPED("Audio", "Hardware")},
    {"audio-hal-client-poi", GROUPED("Audio", "Client events"), .tint_column = "concept"},
    {"audio-hal-poi", GROUPED("Audio", "Server events"), .tint_column = "concept"},
    {"audio-hal-client-io-cycle-load", PLUMBING, .graphs = {"load", "Audio client"}},
    {"audio-hal-io-cycle-load", PLUMBING, .graphs = {"load", "Audio server"}},
    {"audio-hal-*", PLUMBING},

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

bool schema_is_known(const struct schema_rule *rule)
{
    return rule != &rules[COUNT_OF(rules) - 1];
}

enum table_turn schema_turn(const struct schema_rule *rule)
{
    if (rule->meaning == ROWS_NAMES || rule->legend.key)
        return TURN_FIRST;
    const bool needs_legend = rule->name && strstr(rule->name, "{@");
    return needs_legend || rule->meaning == ROWS_WAIT_STACKS ? TURN_LAST : TURN_MIDDLE;
}
