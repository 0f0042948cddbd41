/* XRStreamedPowerRun: the energy and network instruments of iOS. Their archives are empty. All of
 * them share files of big-endian doubles, in which each record begins with its time in seconds. */
#include "import/instruments/archive/run.h"

#define NETWORK_FILE "network_activity.dat.archive"
#define LEVEL_FILE "level.dat.archive"

/* Time and duration, and then six for each of Wi-Fi, cellular, an unused kind and loopback: packets
 * in and out, bytes in and out, and two of unknown meaning. */
#define NETWORK_DOUBLES 26
#define WIFI 2
#define CELLULAR 8
#define LOOPBACK 20

#define LEVEL_DOUBLES 3 /* time, zero and the energy level */

/* Wi-Fi's packets out are left out: they are 0 even while bytes go out. */
static const struct {
    size_t position;
    const char *name, *title;
    enum unit unit;
} network_counters[] = {
    {WIFI, "WiFiPacketsInPerSecond", "Wi-Fi packets in a second", UNIT_COUNT},
    {WIFI + 2, "WiFiBytesInPerSecond", "Wi-Fi in", UNIT_BYTES_PER_SECOND},
    {WIFI + 3, "WiFiBytesOutPerSecond", "Wi-Fi out", UNIT_BYTES_PER_SECOND},
    {CELLULAR, "CellularPacketsInPerSecond", "Cellular packets in a second", UNIT_COUNT},
    {CELLULAR + 1, "CellularPacketsOutPerSecond", "Cellular packets out a second", UNIT_COUNT},
    {CELLULAR + 2, "CellularBytesInPerSecond", "Cellular in", UNIT_BYTES_PER_SECOND},
    {CELLULAR + 3, "CellularBytesOutPerSecond", "Cellular out", UNIT_BYTES_PER_SECOND},
    {LOOPBACK, "LoopbackPacketsPerSecond", "Loopback packets a second", UNIT_COUNT},
    {LOOPBACK + 2, "LoopbackBytesPerSecond", "Loopback", UNIT_BYTES_PER_SECOND},
};

struct series {
    struct writer *writer;
    const char *name;
    struct buffer bytes;
    struct bytes unread;
    int64_t time_ns; /* of the last record read */
};

static struct series open_series(const struct archived_run *run, const char *name)
{
    struct series series = {.writer = run->writer, .name = name, .time_ns = NO_TIME};
    const struct folder_file *file = run_find_data(run, text_of(name));
    struct error why = {0};
    if (file && !folder_read_file(run->bundle->folder, file, &series.bytes, &why))
        writer_warn_of_loss(run->writer, "series-damaged", "%s: %s", name, why.message);
    series.unread = bytes_of(buffer_text(&series.bytes));
    return series;
}

static bool next_record(struct series *series, double *record, size_t count)
{
    while (series->unread.left) {
        for (size_t i = 0; i < count; i++) {
            const uint64_t bits = bytes_be(&series->unread, sizeof bits);
            memcpy(&record[i], &bits, sizeof bits);
        }
        if (!series->unread.failed && ns_from_seconds(record[0]) > series->time_ns) {
            series->time_ns = ns_from_seconds(record[0]);
            return true;
        }
        writer_warn_of_loss(
            series->writer, "series-damaged",
            "records that are cut short or out of order were left out, the first in %s",
            series->name);
    }
    return false;
}

static void add_value(const struct series *series, const char *heading, const char *name,
                      const char *title, enum unit unit, double value)
{
    struct writer *writer = series->writer;
    const struct counter counter = {.name = writer_name(writer, text_of(name)),
                                    .title = writer_name(writer, text_of(title)),
                                    .heading = writer_name(writer, text_of(heading)),
                                    .unit = unit,
                                    .role = unit == UNIT_BYTES_PER_SECOND ? ROLE_KEY_COUNTER
                                                                          : ROLE_PLAIN};
    writer_add_value(writer, writer_counter(writer, &counter), series->time_ns, NO_DURATION, value);
}

/* The first record with any traffic counts all that there was since the device started. */
static void read_network(const struct archived_run *run)
{
    struct series series = open_series(run, NETWORK_FILE);
    bool has_baseline = false;
    for (double record[NETWORK_DOUBLES]; next_record(&series, record, NETWORK_DOUBLES);) {
        const double seconds = record[1];
        for (size_t i = 0; has_baseline && seconds > 0 && i < COUNT_OF(network_counters); i++)
            add_value(&series, "Network", network_counters[i].name, network_counters[i].title,
                      network_counters[i].unit, record[network_counters[i].position] / seconds);
        for (size_t i = 2; i < NETWORK_DOUBLES; i++)
            has_baseline |= record[i] > 0;
    }
    buffer_clear(&series.bytes);
}

static void read_energy_level(const struct archived_run *run)
{
    struct series series = open_series(run, LEVEL_FILE);
    for (double record[LEVEL_DOUBLES]; next_record(&series, record, LEVEL_DOUBLES);)
        add_value(&series, "Energy", "EnergyLevel", "Energy level", UNIT_COUNT, record[2]);
    buffer_clear(&series.bytes);
}

static void report_other_series(const struct archived_run *run)
{
    struct buffer unread = {0};
    int64_t unread_count = 0, count = 0;
    ARRAY_EACH (const struct folder_file, file, &run->bundle->folder->files) {
        const struct text name = text_basename(text_of(file->path));
        if (!text_ends_with(name, ".dat.archive") || run_find_data(run, name) != file)
            continue;
        count++;
        if (file->size_bytes && !text_is(name, NETWORK_FILE) && !text_is(name, LEVEL_FILE))
            buffer_printf(&unread, "%s%.*s", unread_count++ ? ", " : "",
                          (int)(name.length - strlen(".dat.archive")), name.data);
    }
    if (unread_count)
        writer_report(run->writer, SEVERITY_WARNING, "series-unread", unread_count,
                      "these were left out, since lanescope does not read them: %s", unread.data);
    if (!count)
        writer_warn(run->writer, "series-missing",
                    "the energy and network measurements, in Trace%d.run, are missing",
                    run->bundle->run);
    buffer_clear(&unread);
}

bool power_read(struct archived_run *run, struct ts_value root, struct error *error)
{
    (void)root;
    if (!run->has_power) {
        run->has_power = true;
        read_network(run);
        read_energy_level(run);
        report_other_series(run);
    }
    return writer_progress(run->writer, "Reading counters", FRACTION_UNKNOWN, error);
}
