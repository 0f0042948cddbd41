#include "import/bundle/types.h"

#include "core/base/alloc.h"

#include <fnmatch.h>

/* Names, without "XR" and "TypeID", are between spaces and may hold wildcards. The first match
 * wins. */
static const struct {
    struct engineering_type type;
    const char *names;
} known_types[] = {
    {{ENCODED_NUMBER, CELL_TIME, 8}, "StartTime *Timestamp"},
    {{ENCODED_NUMBER, CELL_DURATION, 8}, "Duration"},
    {{ENCODED_NUMBER, CELL_CPU_TIME, 8}, "DurationOnCPU DurationWaiting TimeSampleWeight"},
    {{ENCODED_NUMBER, CELL_CYCLES, 8}, "CycleWeight"},
    {{ENCODED_NUMBER, CELL_EVENTS, 8}, "PMCEvent"},
    {{ENCODED_NUMBER, CELL_CORE, 4}, "CPUCore"},
    {{ENCODED_NUMBER, CELL_BYTES_PER_SECOND, 8}, "*SizeInBytesPerSecond"},
    {{ENCODED_NUMBER, CELL_BYTES, 8}, "*SizeInBytes"},
    {{ENCODED_NUMBER, CELL_HEX, 8},
     "VirtualMemoryAddress KDebugArgument SystemCallArgument OSSignpostIdentifier VFSVnode "
     "UnsignedIntegerHexLowercase"},
    {{ENCODED_FIXED_POINT, CELL_PERCENT, 8}, "Percentage SystemCPUPercentage PercentageLoads"},
    {{ENCODED_FIXED_POINT, CELL_REAL, 8}, "SystemLoad FramesPerSecond PrototypeFixedDecimalValue"},
    {{ENCODED_DATE, CELL_INTEGER, 8}, "TimeSinceEpoch"},
    {{ENCODED_NUMBER, CELL_INTEGER, 8},
     "MachAbsoluteTime MachContinuousTime MachTimebaseInfo ThreadID KDebugStringID "
     "SystemCallReturnCode SizeInPages *PerSecond SamplingFrequency GraphicsDriverCounter "
     "PrototypeValue"},

    {{ENCODED_THREAD_NAME, CELL_TEXT, 8}, "ThreadName"},
    {{ENCODED_PROCESS, CELL_PROCESS, 4}, "Process"},
    {{ENCODED_THREAD, CELL_THREAD, 4}, "Thread"},
    {{ENCODED_NARRATIVE, CELL_TEXT, 4}, "NarrativeEntry OSLogMetadata FormattedLabel"},
    {{ENCODED_ANY, CELL_NULL, 4}, "Any"},
    {{ENCODED_BACKTRACE, CELL_STACK, 4}, "Backtrace"},
    {{ENCODED_TAGGED_BACKTRACE, CELL_STACK, 4}, "TaggedBacktrace"},
    {{ENCODED_RAW_CALLSTACK, CELL_STACK, 4}, "CoreProfileCallstack"},
    {{ENCODED_UNKNOWN_STACK, CELL_STACK, 4}, "TextBacktrace"},
    {{ENCODED_TEXT_SYMBOL, CELL_HEX, 4}, "TextSymbol"},
    {{ENCODED_LOCATION, CELL_HEX, 8}, "ReturnLocation"},
    {{ENCODED_UUID, CELL_TEXT, 4}, "UUID"},
    {{ENCODED_NUMBER_LIST, CELL_TEXT, 4}, "CoreProfilePMCEventsArray PrototypeUInt64Array"},

    {{ENCODED_STRING, CELL_TEXT, 4},
     "ThreadState CPUState SchedulingEvent OSLogEvent OSLogSubsystem OSLogCategory "
     "RegionOfInterestClass RegionOfInterestKind EventConcept ApplicationPeriod ThermalState "
     "LoadCommitment ProcessStatus Capability NarrativeText SymbolicArgument SymbolicErrnoValue "
     "PrototypeEvent GraphicsDriverStatistic *String *Name"},
    /* Inferred from exports, where these are words: no bundle at hand has a row with one. */
    {{ENCODED_STRING, CELL_TEXT, 4},
     "HangType KDebugSignpostVariant FilePath DiskIOOperation RegionOfInterestScope "
     "SwiftTaskState MetalObjectLabel GPUState VSyncEvent HitchPhase MarkdownText"},
};

static bool matches_any(const char *patterns, const char *name)
{
    while (*patterns) {
        const struct text pattern = next_word(&patterns);
        if (fnmatch(label_printf("%.*s", TEXT_ARGS(pattern)).text, name, 0) == 0)
            return true;
    }
    return false;
}

struct engineering_type engineering_type_named(struct text name)
{
    if (text_starts_with(name, "XR") && text_ends_with(name, "TypeID")) {
        const struct label bare =
            label_printf("%.*s", (int)(name.length - strlen("XRTypeID")), name.data + strlen("XR"));
        for (size_t i = 0; i < COUNT_OF(known_types); i++)
            if (matches_any(known_types[i].names, bare.text))
                return known_types[i].type;
    }
    return (struct engineering_type){ENCODED_NUMBER, CELL_INTEGER, 4};
}
