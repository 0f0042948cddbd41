/* Instruments that keep an array of dictionaries, one for each moment: XRActivityInstrumentRun
 * (Activity Monitor) and XRVideoCardRun (Core Animation and the GPU driver). Every number in them
 * becomes a counter, named by its key. */
#include "core/base/arith.h"
#include "import/instruments/archive/run.h"

#include <math.h>

#define ACTIVITY_TIME_KEY "XRActivityClientTraceRelativeTimestamp"
#define GRAPHICS_TIME_KEY "XRVideoCardRunTimeStamp"

struct counter_style {
    const char *key, *title;
    enum unit unit;
    bool is_key; /* these come first in their table, in the order that they are shown */
};

static const struct counter_style system_styles[] = {
    {"CPUTotalLoad", "CPU load", UNIT_PERCENT, true},
    {"PhysicalMemoryUsed", "Memory used", UNIT_BYTES, true},
    {"DiskBytesReadPerSecond", "Disk reading", UNIT_BYTES_PER_SECOND, true},
    {"DiskBytesWrittenPerSecond", "Disk writing", UNIT_BYTES_PER_SECOND, true},
    {"NetBytesInPerSecond", "Network in", UNIT_BYTES_PER_SECOND, true},
    {"NetBytesOutPerSecond", "Network out", UNIT_BYTES_PER_SECOND, true},
    {"CPUUserLoad", "User load", UNIT_PERCENT},
    {"CPUSystemLoad", "System load", UNIT_PERCENT},
    {"CPUNiceLoad", "Nice load", UNIT_PERCENT},
    {"PhysicalMemoryFree", "Memory free", UNIT_BYTES},
    {"PhysicalMemoryWired", "Memory wired", UNIT_BYTES},
    {"PhysicalMemoryActive", "Memory active", UNIT_BYTES},
    {"PhysicalMemoryInactive", "Memory inactive", UNIT_BYTES},
    {"TotalVMSize", "Virtual memory", UNIT_BYTES},
    {"VMSwapUsed", "Swap used", UNIT_BYTES},
    {"VMPageInBytes", "Paged in", UNIT_BYTES},
    {"VMPageOutBytes", "Paged out", UNIT_BYTES},
    {"DiskBytesRead", "Disk bytes read", UNIT_BYTES},
    {"DiskBytesWritten", "Disk bytes written", UNIT_BYTES},
    {"DiskReadOps", "Disk reads"},
    {"DiskWriteOps", "Disk writes"},
    {"DiskReadOpsPerSecond", "Disk reads a second"},
    {"DiskWriteOpsPerSecond", "Disk writes a second"},
    {"NetBytesIn", "Bytes received", UNIT_BYTES},
    {"NetBytesOut", "Bytes sent", UNIT_BYTES},
    {"NetPacketsIn", "Packets received"},
    {"NetPacketsOut", "Packets sent"},
    {"NetPacketsInPerSecond", "Packets in a second"},
    {"NetPacketsOutPerSecond", "Packets out a second"},
    {"TotalThreads", "Threads"},
    {"TotalProcesses", "Processes"},
    {0},
};

static const struct counter_style process_styles[] = {
    {"CPUUsage", "CPU", UNIT_PERCENT, true},
    {"ResidentSize", "Real memory", UNIT_BYTES, true},
    {"VirtualSize", "Virtual memory", UNIT_BYTES},
    {"Private", "Real private memory", UNIT_BYTES},
    {"Shared", "Real shared memory", UNIT_BYTES},
    {"VPrivate", "Virtual private memory", UNIT_BYTES},
    {"TotalSeconds", "CPU time, whole seconds"},
    {"TotalMicroSeconds", "CPU time, odd microseconds"},
    {"PageIns", "Page-ins"},
    {"ContextSwitches", "Context switches"},
    {"UnixSyscalls", "Unix system calls"},
    {"MachSyscalls", "Mach system calls"},
    {"MessagesSent", "Messages sent"},
    {"MessagesReceived", "Messages received"},
    {0},
};

static const struct counter_style graphics_styles[] = {
    {"FramesPerSecond", "Frames per second", UNIT_COUNT, true},
    {"CoreAnimationFramesPerSecond", "Frames per second", UNIT_COUNT, true},
    {"Device Utilization %", "GPU utilization", UNIT_PERCENT, true},
    {"Renderer Utilization %", "Renderer utilization", UNIT_PERCENT},
    {"Tiler Utilization %", "Tiler utilization", UNIT_PERCENT},
    {0},
};

/* Where the numbers of one dictionary go. */
struct counter_group {
    const struct counter_style *styles;
    const char *heading;
    owner_id process;
};

struct monitor {
    struct archived_run *run;
    int64_t time_ns, duration_ns; /* of the moment being read */

    /* References let a small archive repeat one large dictionary without end. A pair that is
     * really there takes several bytes, so the archive's size is budget enough. */
    size_t pairs_left;
};

static bool is_measurement(struct text key)
{
    static const char *const others[] = {"PID",
                                         "PPID",
                                         "PGID",
                                         "UID",
                                         "Architecture",
                                         "Command",
                                         "SampleNumber",
                                         ACTIVITY_TIME_KEY,
                                         GRAPHICS_TIME_KEY};
    return key.length > 0 && !TEXT_IS_ANY(key, others);
}

static enum unit guess_unit(struct text key)
{
    if (text_ends_with(key, "%") || text_ends_with(key, "Load"))
        return UNIT_PERCENT;
    return text_ends_with(key, "Bytes") ? UNIT_BYTES : UNIT_COUNT;
}

static lane_id counter_lane(struct writer *writer, struct counter_group place, struct text key)
{
    const struct counter_style *style = place.styles;
    while (style->key && !text_is(key, style->key))
        style++;
    const struct counter counter = {.name = writer_name(writer, key),
                                    .title = writer_name(writer, text_of(style->title)),
                                    .process = place.process,
                                    .heading = writer_name(writer, text_of(place.heading)),
                                    .unit = style->key ? style->unit : guess_unit(key),
                                    .role = style->is_key ? ROLE_KEY_COUNTER : ROLE_PLAIN};
    return writer_counter(writer, &counter);
}

static void add_value(struct monitor *monitor, struct counter_group place, struct text key,
                      double value)
{
    struct archived_run *run = monitor->run;
    const lane_id lane = counter_lane(run->writer, place, key);
    if (lane >= run->next_value_ns.count)
        ARRAY_RESIZE(&run->next_value_ns, (size_t)lane + 1);
    if (monitor->time_ns < run->next_value_ns.items[lane]) {
        writer_report(
            run->writer, SEVERITY_NOTE, "counter-repeated", 1,
            "where instruments measured the same thing, the first one's values were kept");
        return;
    }
    run->next_value_ns.items[lane] = monitor->time_ns + 1;
    writer_add_value(run->writer, lane, monitor->time_ns, monitor->duration_ns, value);
}

static bool spend(struct monitor *monitor, struct ts_value dictionary)
{
    monitor->pairs_left -= MIN(monitor->pairs_left, ns_pair_count(dictionary) + 1);
    return monitor->pairs_left > 0;
}

/* `prefix` goes before each key. */
static void add_numbers(struct monitor *monitor, struct counter_group place, const char *prefix,
                        struct ts_value dictionary)
{
    /* Lanes are shown in the order that they were made, and a dictionary has none. */
    for (const struct counter_style *style = place.styles; style->is_key; style++)
        counter_lane(monitor->run->writer, place, text_of(style->key));
    struct buffer name = {0};
    for (size_t i = 0, count = ns_pair_count(dictionary); i < count; i++) {
        const struct text key = ns_text(ns_key(dictionary, i));
        const double value = ns_real(ns_value(dictionary, i));
        if (isnan(value) || !is_measurement(key))
            continue;
        buffer_set(&name, text_of(prefix));
        buffer_add(&name, key);
        add_value(monitor, place, buffer_text(&name), value);
    }
    buffer_clear(&name);
}

static void add_activity(struct monitor *monitor, struct ts_value moment)
{
    struct writer *writer = monitor->run->writer;
    const struct counter_group system = {system_styles, "System"};
    add_numbers(monitor, system, "", moment);

    const struct ts_value cpus = ns_get(moment, "IndividualCPULoad");
    for (size_t i = 0; i < ns_item_count(cpus) && spend(monitor, ns_item(cpus, i)); i++)
        add_numbers(monitor, system, label_printf("CPU %zu ", i).text, ns_item(cpus, i));

    const struct ts_value processes = ns_get(moment, "Processes");
    for (size_t i = 0; i < ns_item_count(processes) && spend(monitor, ns_item(processes, i)); i++) {
        const struct ts_value process = ns_item(processes, i);
        const int64_t pid = ns_integer(ns_get(process, "PID"), NO_PID);
        if (pid < 0) {
            writer_warn_of_loss(writer, "process-without-pid",
                                "processes that have no pid were left out");
            continue;
        }
        const owner_id owner = writer_process(writer, pid);
        const struct text name = ns_text(ns_get(process, "Command"));
        writer_name_owner(writer, owner, name, NAME_FALLBACK);
        if (pid == monitor->run->target_pid)
            run_set_target(monitor->run, pid, name);
        add_numbers(monitor, (struct counter_group){process_styles, .process = owner}, "", process);
    }
}

static void add_graphics(struct monitor *monitor, struct ts_value moment)
{
    add_numbers(monitor, (struct counter_group){graphics_styles, "Graphics"}, "", moment);
}

static int64_t time_of(struct ts_value moment, const char *key, int64_t unit_ns)
{
    const int64_t time_ns = saturating_multiply(ns_integer(ns_get(moment, key), NO_TIME), unit_ns);
    return time_ns >= 0 && time_ns < TIME_LIMIT_NS ? time_ns : NO_TIME;
}

static bool read_moments(struct archived_run *run, struct ts_value root, const char *time_key,
                         int64_t unit_ns, void (*add)(struct monitor *, struct ts_value),
                         struct error *error)
{
    struct monitor monitor = {.run = run, .pairs_left = run->archive_bytes};
    const struct ts_value moments = run_find_rows(root, time_key);
    const size_t count = ns_item_count(moments);
    for (size_t i = 0; i < count && spend(&monitor, ns_item(moments, i)); i++) {
        const int64_t next_ns = time_of(ns_item(moments, i + 1), time_key, unit_ns);
        monitor.time_ns = time_of(ns_item(moments, i), time_key, unit_ns);
        /* So that the counters of a process end when it does. */
        monitor.duration_ns = next_ns > monitor.time_ns ? next_ns - monitor.time_ns : NO_DURATION;
        if (monitor.time_ns == NO_TIME)
            writer_warn_of_loss(run->writer, "measurement-without-time",
                                "measurements with no possible time were left out");
        else
            add(&monitor, ns_item(moments, i));
        if (!writer_progress(run->writer, "Reading counters", (double)i / (double)count, error))
            return false;
    }
    if (!monitor.pairs_left)
        writer_warn(run->writer, "measurements-repeated",
                    "an archive repeats its measurements beyond reason, and was read only in part");
    else if (!count)
        writer_report(run->writer, SEVERITY_NOTE, "instrument-empty", 1,
                      "%.*s holds no measurements", TEXT_ARGS(root.object->class->name));
    return true;
}

bool activity_read(struct archived_run *run, struct ts_value root, struct error *error)
{
    return read_moments(run, root, ACTIVITY_TIME_KEY, 1, add_activity, error);
}

bool graphics_read(struct archived_run *run, struct ts_value root, struct error *error)
{
    return read_moments(run, root, GRAPHICS_TIME_KEY, NS_PER_US, add_graphics, error);
}
