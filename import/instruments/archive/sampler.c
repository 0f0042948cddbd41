/* XRSamplerRun: Time Profiler to Xcode 7, and Sampler. Its last value is a dictionary of settings,
 * and its samples are in a record file whose fields come in a different order from file to file. */
#include "core/base/arith.h"
#include "import/instruments/archive/backtraces.h"
#include "import/instruments/archive/records.h"

#include <inttypes.h>

#define MAX_FIELDS 64
#define WIDE_FIELD_TYPE 2

struct field {
    size_t offset;
    size_t width; /* 0 if the records lack it */
};

struct sample_layout {
    struct field timestamp, tid, backtrace, cpu, running_time;
    size_t record_bytes;
};

static struct ts_value field_setting(struct ts_value fields, size_t position, const char *key)
{
    return ns_get(ts_at(ns_item(fields, position), 0), key);
}

static size_t field_width(struct ts_value fields, size_t position)
{
    return ns_integer(field_setting(fields, position, "_type"), 0) == WIDE_FIELD_TYPE ? 8 : 4;
}

/* Fields are packed in the order of their indexes. */
static struct field find_field(struct ts_value fields, const char *name,
                               struct sample_layout *layout)
{
    const size_t count = MIN(ns_item_count(fields), MAX_FIELDS);
    for (size_t wanted = 0; wanted < count; wanted++) {
        if (!text_is(ns_text(field_setting(fields, wanted, "_name")), name))
            continue;
        const int64_t index = ns_integer(field_setting(fields, wanted, "_index"), 0);
        struct field field = {0, field_width(fields, wanted)};
        for (size_t i = 0; i < count; i++)
            if (ns_integer(field_setting(fields, i, "_index"), 0) < index)
                field.offset += field_width(fields, i);
        layout->record_bytes = MAX(layout->record_bytes, field.offset + field.width);
        return field;
    }
    return (struct field){0};
}

static bool read_layout(struct ts_value descriptor, struct sample_layout *layout,
                        struct error *error)
{
    const struct ts_value fields = descriptor_get(descriptor, "_fields");
    layout->timestamp = find_field(fields, "timestamp", layout);
    layout->tid = find_field(fields, "tid", layout);
    layout->backtrace = find_field(fields, "backtrace", layout);
    layout->cpu = find_field(fields, "cpu", layout);
    layout->running_time = find_field(fields, "runningTime", layout);
    return layout->timestamp.width || FAIL(error, "its archive does not say where the times are");
}

static int64_t field_value(const uint8_t *record, struct field field, int64_t otherwise)
{
    if (!field.width)
        return otherwise;
    return field.width == 8 ? (int64_t)load_le64(record + field.offset)
                            : load_le32(record + field.offset);
}

struct sampler {
    struct archived_run *run;
    struct ts_value settings;
    struct sample_layout layout;
    struct records records;
    int64_t target_pid;
    struct map owner_of_tid;
};

/* "Main Thread  0x1defe" is called "Main Thread". */
static struct text without_tid(struct text name, int64_t tid)
{
    const struct label suffix = label_printf(" 0x%" PRIx64, (uint64_t)tid);
    if (text_ends_with(name, suffix.text))
        name.length -= strlen(suffix.text);
    return text_trim(name);
}

/* The fifth value of an XRThread has its details. */
static void name_threads(struct sampler *sampler)
{
    struct writer *writer = sampler->run->writer;
    const struct ts_value threads = ns_get(sampler->settings, "_threadsByTid");
    for (size_t i = 0; i < ns_pair_count(threads); i++) {
        const struct ts_value details = ts_at(ns_value(threads, i), 4);
        const int64_t tid = ns_integer(ns_key(threads, i), NO_TID);
        const int64_t pid = ns_integer(ns_get(details, "pid"), sampler->target_pid);
        if (tid == NO_TID)
            continue;
        const owner_id thread = writer_thread(writer, pid, tid);
        map_put(&sampler->owner_of_tid, (uint64_t)tid, thread);
        writer_name_owner(writer, thread,
                          without_tid(ns_text(ns_get(details, "overrideName")), tid),
                          NAME_RECORDED);
        writer_name_owner(writer, writer_process(writer, pid), ns_text(ns_get(details, "execName")),
                          NAME_RECORDED);
    }
}

/* Each sample weighs one interval, as it does in Instruments. */
static int64_t sample_weight_ns(const struct sampler *sampler)
{
    const int64_t interval_us =
        ns_integer(ns_get(sampler->settings, "XRSamplerRunSampleRateKey"), 0);
    if (interval_us > 0)
        return saturating_multiply(interval_us, NS_PER_US);
    writer_warn(sampler->run->writer, "sample-interval-guessed",
                "the archive gives no sampling interval, so 1 ms was assumed");
    return NS_PER_MS;
}

static bool add_samples(struct sampler *sampler, struct backtraces *backtraces, struct error *error)
{
    struct writer *writer = sampler->run->writer;
    const struct sample_layout *layout = &sampler->layout;
    struct sample sample = {.weight = sample_weight_ns(sampler)};
    writer_set_weight_unit(writer, UNIT_NS);
    if (layout->running_time.width)
        writer_set_wall_time(writer);
    for (const uint8_t *record; (record = records_next(&sampler->records));) {
        const int64_t tid = field_value(record, layout->tid, NO_TID);
        const struct backtrace backtrace =
            backtraces_get(backtraces, (uint32_t)field_value(record, layout->backtrace, NO_RECORD));
        sample.time_ns = field_value(record, layout->timestamp, NO_TIME);
        sample.cpu = MAX((int32_t)field_value(record, layout->cpu, NO_CPU), NO_CPU);
        sample.stack = backtrace.stack;
        sample.owner = map_get(&sampler->owner_of_tid, (uint64_t)tid);
        if (!sample.owner)
            sample.owner = writer_thread(
                writer, backtrace.pid == NO_PID ? sampler->target_pid : backtrace.pid, tid);
        writer_add_sample(writer, &sample);
        if (sampler->records.read_count % ITEMS_PER_REPORT == 1 &&
            !writer_progress(writer, "Reading samples", records_fraction(&sampler->records), error))
            return false;
    }
    if (layout->running_time.width)
        writer_warn(writer, "samples-include-waiting",
                    "Sampler records waiting threads too, and does not say which they are, so its "
                    "times are not CPU time");
    return true;
}

/* In all but the oldest traces, the name begins with the instrument's UUID. */
static const struct folder_file *find_samples(const struct archived_run *run)
{
    char *name = string_printf("%.*s-sampler.data", TEXT_ARGS(run->instrument_uuid));
    const struct folder_file *file = run_find_data(run, text_of(name));
    free(name);
    return file ? file : run_find_data(run, TEXT("sampler.data"));
}

bool sampler_read(struct archived_run *run, struct ts_value root, struct error *error)
{
    struct sampler sampler = {.run = run, .settings = ts_at(root, ts_count(root) - 1)};
    const struct ts_value descriptor = ns_get(sampler.settings, "_eventDescriptor");
    const struct ts_value repository =
        ns_get(sampler.settings, "XRSamplerRunMultipleRepositoryKey");
    const struct folder_file *file = find_samples(run);
    sampler.target_pid = repository_set_target(run, repository);

    struct error why = {0};
    bool may_go_on = true;
    if (run->has_samples) {
        writer_warn(run->writer, "sampler-repeated",
                    "only the first of several sampling instruments was read, or time would count "
                    "twice");
    } else if (read_layout(descriptor, &sampler.layout, &why) &&
               records_open(&sampler.records, run, file, descriptor, sampler.layout.record_bytes,
                            &why)) {
        struct backtraces *backtraces = backtraces_new(run, descriptor, repository, ADDRESS_PC);
        name_threads(&sampler);
        may_go_on = add_samples(&sampler, backtraces, error);
        records_warn_if_cut(&sampler.records, run->writer, "samples-cut", file);
        run->has_samples = sampler.records.read_count > 0;
        backtraces_warn_if_unnamed(backtraces);
        backtraces_free(backtraces);
    } else {
        writer_warn_of_loss(run->writer, "samples-unreadable",
                            "there are no samples, as Trace%d.run/sampler.data cannot be read: %s",
                            run->bundle->run, why.message);
    }
    records_close(&sampler.records);
    map_clear(&sampler.owner_of_tid);
    return may_go_on;
}
