#include "import/instruments/tables/types.h"

#include "core/base/alloc.h"

#include <fnmatch.h>

/* A bundle's names, without "XR" and "TypeID", and then an export's. They are between spaces and
 * may hold wildcards. The first match wins. */
static const struct {
    struct engineering_type type;
    const char *in_bundles, *in_exports;
} known_types[] = {
    {{ENCODED_NUMBER, CELL_TIME, 8},
     "StartTime *Timestamp",
     "sample-time start-time event-time *timestamp"},
    {{ENCODED_NUMBER, CELL_DURATION, 8}, "Duration", "duration"},
    {{ENCODED_NUMBER, CELL_CPU_TIME, 8},
     "DurationOnCPU DurationWaiting TimeSampleWeight",
     "duration-on-core duration-waiting weight"},
    {{ENCODED_NUMBER, CELL_CYCLES, 8}, "CycleWeight", "cycle-weight"},
    {{ENCODED_NUMBER, CELL_EVENTS, 8}, "PMCEvent", "pmc-event"},
    {{ENCODED_NUMBER, CELL_CORE, 4}, "CPUCore", "core"},
    {{ENCODED_NUMBER, CELL_BYTES_PER_SECOND, 8},
     "*SizeInBytesPerSecond",
     "*size-in-bytes-per-second"},
    {{ENCODED_NUMBER, CELL_BYTES, 8}, "*SizeInBytes", "*size-in-bytes"},
    {{ENCODED_NUMBER, CELL_HEX, 8},
     "VirtualMemoryAddress KDebugArgument SystemCallArgument OSSignpostIdentifier VFSVnode "
     "UnsignedIntegerHexLowercase",
     "address kdebug-arg syscall-arg os-signpost-identifier vnode uint*-hex*"},
    {{ENCODED_FIXED_POINT, CELL_PERCENT, 8},
     "Percentage SystemCPUPercentage PercentageLoads",
     "*percent percent*"},
    {{ENCODED_FIXED_POINT, CELL_REAL, 8},
     "SystemLoad FramesPerSecond PrototypeFixedDecimalValue",
     "fixed-decimal"},
    {{ENCODED_DATE, CELL_DATE, 8}, "TimeSinceEpoch", ""},
    {{ENCODED_NUMBER, CELL_INTEGER, 8},
     "MachAbsoluteTime MachContinuousTime MachTimebaseInfo ThreadID KDebugStringID "
     "SystemCallReturnCode SizeInPages *PerSecond SamplingFrequency GraphicsDriverCounter "
     "PrototypeValue VisualConnectionUUID64 DisplayedSurfaceIOSurface",
     "uint64 syscall-return"},
    {{ENCODED_NUMBER, CELL_INTEGER, 4},
     "Boolean GenericUInt32 SchedulingPriority EventCount FileDescriptor ProcessUID GPUFrameNumber "
     "KDebugClass KDebugSubclass KDebugCode KDebugFunction *Level RenderingBufferDepth "
     "MetalWorkloadPriority AbstractPower *ID",
     "boolean uint32 sched-priority event-count fd process-uid *-id *-identifier *-level *-depth "
     "connection-uuid64 metal-workload-priority"},
    {{ENCODED_NUMBER, CELL_HEX, 8}, "", "register-content mach-o-vm-offset eight-byte-array"},

    {{ENCODED_THREAD_NAME, CELL_TEXT, 8}, "ThreadName", "thread-name"},
    {{ENCODED_PROCESS, CELL_PROCESS, 4}, "Process", "process"},
    {{ENCODED_THREAD, CELL_THREAD, 4}, "Thread", "thread"},
    {{ENCODED_NARRATIVE, CELL_TEXT, 4},
     "NarrativeEntry OSLogMetadata FormattedLabel",
     "narrative os-log-metadata formatted-label"},
    {{ENCODED_ANY, CELL_NULL, 4}, "Any", ""},
    {{ENCODED_BACKTRACE, CELL_STACK, 4}, "Backtrace", "*backtrace"},
    {{ENCODED_TAGGED_BACKTRACE, CELL_STACK, 4}, "TaggedBacktrace", ""},
    {{ENCODED_RAW_CALLSTACK, CELL_STACK, 4}, "CoreProfileCallstack", "kperf-bt"},
    {{ENCODED_UNKNOWN_STACK, CELL_STACK, 4}, "TextBacktrace", ""},
    {{ENCODED_TEXT_SYMBOL, CELL_HEX, 4}, "TextSymbol", ""},
    {{ENCODED_LOCATION, CELL_STACK, 8}, "ReturnLocation", ""},
    {{ENCODED_UUID, CELL_TEXT, 4}, "UUID", ""},
    {{ENCODED_NUMBER_LIST, CELL_TEXT, 4},
     "CoreProfilePMCEventsArray PrototypeUInt64Array",
     "pmc-events"},
    /* As exports give it: no bundle at hand has a row with one. */
    {{ENCODED_SOCKET_ADDRESS, CELL_TEXT, 4}, "SockAddr", "sockaddr"},
    {{ENCODED_CODE, CELL_TEXT, 4}, "", "syscall kdebug-func time-sample-kind"},

    {{ENCODED_STRING, CELL_TEXT, 4},
     "ThreadState CPUState SchedulingEvent OSLogEvent OSLogSubsystem OSLogCategory "
     "RegionOfInterestClass RegionOfInterestKind EventConcept ApplicationPeriod ThermalState "
     "LoadCommitment ProcessStatus Capability NarrativeText SymbolicArgument SymbolicErrnoValue "
     "PrototypeEvent GraphicsDriverStatistic GPUPerformanceState MetalEvent ConnectionRoute "
     "EnergyImpact *String *Name",
     "*string *-name *-text *-state *-label *path subsystem category event-type event-concept"},
    /* Inferred from exports, where these are words: no bundle at hand has a row with one. */
    {{ENCODED_STRING, CELL_TEXT, 4},
     "HangType KDebugSignpostVariant FilePath DiskIOOperation RegionOfInterestScope "
     "SwiftTaskState SwiftActorClass MetalObjectLabel GPUState VSyncEvent HitchPhase MarkdownText "
     "NetworkInterface NetworkProtocol",
     ""},
};

static const struct engineering_type unknown_type = {ENCODED_UNKNOWN, CELL_INTEGER, 4};

static bool matches_any(const char *patterns, const char *name)
{
    while (*patterns) {
        const struct text pattern = next_word(&patterns);
        if (fnmatch(label_printf("%.*s", TEXT_ARGS(pattern)).text, name, 0) == 0)
            return true;
    }
    return false;
}

struct engineering_type engineering_type_in_bundle(struct text name)
{
    if (!text_starts_with(name, "XR") || !text_ends_with(name, "TypeID"))
        return unknown_type;
    const struct label bare =
        label_printf("%.*s", (int)(name.length - strlen("XRTypeID")), name.data + strlen("XR"));
    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        if (matches_any(known_types[i].in_bundles, bare.text))
            return known_types[i].type;
    return unknown_type;
}

struct engineering_type engineering_type_in_export(struct text name)
{
    const struct label bare = label_printf("%.*s", TEXT_ARGS(name));
    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        if (matches_any(known_types[i].in_exports, bare.text))
            return known_types[i].type;
    return unknown_type;
}

enum column_use engineering_type_use(struct text name)
{
    static const char *const types[] = {
        [USE_NAME] = "*EventName* *Operation* *SignpostName* *ObjectLabel* *FormattedLabel* "
                     "*PrototypeEvent* *CallName* *event-name *operation *-op signpost-name "
                     "*-label syscall",
        [USE_LANE] = "*DeviceName* *DisplayName* *ChannelName* *NetworkInterface* *device-name "
                     "display-name *channel-name network-interface",
        [USE_PROSE] = "*Narrative* *OSLogMetadata* *FilePath* *Markdown* narrative* "
                      "os-log-metadata *path markdown*",
        [USE_TINT] = "*EventConcept* event-concept",
    };
    const struct label terminated = label_printf("%.*s", TEXT_ARGS(name));
    for (enum column_use use = USE_NAME; use <= USE_TINT; use++)
        if (matches_any(types[use], terminated.text))
            return use;
    return USE_ANY;
}
