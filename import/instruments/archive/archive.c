/* Finds the archives of a run, and hands each to the reader for the class of its root.
 *
 *   instrument_data/UUID/run_data/N.run.zip   one instrument's run N                 run.c
 *   shared_data/N.run/UUID.zip                buckets of allocations, or symbols     backtraces.c
 *   TraceN.run/                               events and samples, as plain records   records.c */
#include "import/instruments/archive/archive.h"

#include "import/instruments/archive/backtraces.h"

#include <inttypes.h>

#define LAST_RUN_VERSION 11
#define SECONDS_FROM_1970_TO_2001 978307200

static void report_unread(struct writer *writer, const char *name, size_t count, const char *what)
{
    if (count)
        writer_report(writer, SEVERITY_LOSS, name, (int64_t)count,
                      "%s were left out, since their layout is not known", what);
}

/* The root's array of XRLeakSnapshotInfo has one for each check. Xcode 6 keeps none. */
static size_t count_leak_checks(struct ts_value root)
{
    for (size_t i = 0; i < ts_count(root); i++)
        if (ts_class_named(ns_item(ts_at(root, i), 0), "XRLeakSnapshotInfo"))
            return ns_item_count(ts_at(root, i));
    return 0;
}

/* From its first int: a layout number, a repository, and the array of leaks. */
static bool leaks_read(struct archived_run *run, struct ts_value root, struct error *error)
{
    (void)error;
    repository_set_target(run, ts_find_class(root, "XRBacktraceRepository"));
    const size_t leaks = ns_item_count(ts_at(root, ts_find_type(root, 'i') + 2));
    const size_t checks = count_leak_checks(root);
    report_unread(run->writer, "leaks-unread", leaks, "leaks");
    char *finding =
        leaks    ? string_printf("%s, which only `xctrace export` can list",
                                 format_counted((int64_t)leaks, "leak").text)
        : checks ? string_printf("no leaks in %s", format_counted((int64_t)checks, "check").text)
                 : xstrdup("none listed, and no check is on record");
    writer_set_property(run->writer, PROPERTY_LEAKS, text_of(finding));
    free(finding);
    return true;
}

static bool vm_tracker_read(struct archived_run *run, struct ts_value root, struct error *error)
{
    (void)error;
    report_unread(run->writer, "vm-snapshots-unread",
                  ns_item_count(ns_get(ts_at(root, ts_count(root) - 1), "XRVMRunAllVMStatesKey")),
                  "VM Tracker's snapshots");
    return true;
}

static bool automation_read(struct archived_run *run, struct ts_value root, struct error *error)
{
    struct writer *writer = run->writer;
    const struct ts_value rows = run_find_rows(root, "LogType");
    const double start_seconds = ns_real(ts_at(root, 0)) - SECONDS_FROM_1970_TO_2001;
    for (size_t i = 0; i < ns_item_count(rows); i++) {
        const struct ts_value row = ns_item(rows, i);
        const struct log_line line = {
            .time_ns = ns_from_seconds(ns_real(ns_get(row, "Timestamp")) - start_seconds),
            .level = writer_name(writer, ns_text(ns_get(row, "LogType"))),
            .subsystem = writer_name(writer, TEXT("Automation")),
            .message = writer_text(writer, ns_text(ns_get(row, "Message"))),
        };
        writer_add_log(writer, &line);
        if (i % ITEMS_PER_REPORT == 0 &&
            !writer_progress(writer, "Reading Automation", FRACTION_UNKNOWN, error))
            return false;
    }
    return true;
}

/* Allocations checks its events against its buckets, so a version that was never seen is worth
 * trying. Nothing would tell if the others were misread. */
static const struct run_class {
    const char *class_name;
    int64_t last_version;
    instrument_reader *read;
    bool tries_any_version;
} instruments[] = {
    {"XRObjectAllocRun", 0, allocations_read, true},
    {"XRSamplerRun", 6, sampler_read},
    {"XRActivityInstrumentRun", 4, activity_read},
    {"XRVideoCardRun", 3, graphics_read},
    {"XRStreamedPowerRun", 0, power_read},
    {"XRLeaksRun", 0, leaks_read},
    {"XRVMRun", 0, vm_tracker_read},
    {"UIARun", INT64_MAX, automation_read}, /* found by its keys, wherever they lie */
};

static const struct run_class *find_instrument(struct writer *writer, const struct ts_class *class)
{
    const struct run_class *found = NULL;
    for (size_t i = 0; i < COUNT_OF(instruments); i++)
        if (text_is(class->name, instruments[i].class_name))
            found = &instruments[i];
    if (found && class->version <= found->last_version)
        return found;
    if (found && found->tries_any_version) {
        run_check_version(writer, class, found->last_version);
        return found;
    }
    char *name = string_printf("instrument-unknown:%.*s", TEXT_ARGS(class->name));
    /* No figure is ever made of an instrument that has no reader. */
    writer_report(writer, found ? SEVERITY_LOSS : SEVERITY_WARNING, name, 1,
                  "%.*s version %" PRId64 " is not known, so its data was left out",
                  TEXT_ARGS(class->name), class->version);
    free(name);
    return NULL;
}

/* An instrument whose data is in the stores leaves an archive of plain XRRun. */
static bool is_stub(const struct run_archive *archive)
{
    return text_is(archive->root.object->class->name, "XRRun");
}

static bool read_instrument(struct archived_run *run, const struct run_archive *archive,
                            struct error *error)
{
    const struct ts_class *base = ts_class_named(archive->root, "XRRun");
    if (base)
        run_read_common(run, archive->root);
    if (is_stub(archive))
        return true;
    run_check_version(run->writer, base, LAST_RUN_VERSION);
    run->archive_bytes = archive->bytes.length;
    const struct run_class *instrument = find_instrument(run->writer, archive->root.object->class);
    return !instrument || instrument->read(run, archive->root, error);
}

uint64_t archive_run_of_path(struct text path)
{
    struct text digits = text_basename(path);
    uint64_t number;
    if (!text_starts_with(path, "instrument_data/") || !text_ends_with(digits, ".run.zip"))
        return 0;
    digits.length -= strlen(".run.zip");
    return text_to_uint(digits, &number) ? number : 0;
}

void archives_describe_run(const struct bundle *bundle, int number)
{
    const struct folder_file *smallest = NULL;
    ARRAY_EACH (const struct folder_file, file, &bundle->folder->files)
        if (archive_run_of_path(bundle_path(bundle, file)) == (uint64_t)number &&
            (!smallest || file->size_bytes < smallest->size_bytes))
            smallest = file;
    struct run_archive archive;
    struct error ignored = {0}; /* loading that run will tell */
    if (archive_read_file(&archive, bundle->folder, smallest, &ignored) &&
        ts_class_named(archive.root, "XRRun"))
        run_describe(bundle->writer, archive.root, number, false);
    archive_clear(&archive);
}

static bool load_file(struct archived_run *run, const struct folder_file *file,
                      struct archives_outcome *outcome, struct error *error)
{
    const struct text path = bundle_path(run->bundle, file);
    run->instrument_uuid = text_skip(path, strlen("instrument_data/"));
    run->instrument_uuid.length = strcspn(run->instrument_uuid.data, "/");

    struct run_archive archive;
    struct error why = {0};
    bool may_go_on = true;
    if (archive_read_file(&archive, run->bundle->folder, file, &why)) {
        outcome->sound_count++;
        outcome->instrument_count += !is_stub(&archive);
        may_go_on = read_instrument(run, &archive, error);
    } else {
        error_prefix(&why, path.data);
        error_set(&outcome->first_damage, "%s", why.message);
        writer_warn_of_loss(run->writer, WARNING_ARCHIVE_DAMAGED, "an instrument was left out: %s",
                            why.message);
    }
    archive_clear(&archive);
    return may_go_on;
}

bool archives_load(const struct bundle *bundle, struct archives_outcome *outcome,
                   struct error *error)
{
    struct archived_run run = {.bundle = bundle, .writer = bundle->writer};
    bool may_go_on = true;
    ARRAY_EACH (const struct folder_file, file, &bundle->folder->files)
        if (may_go_on && archive_run_of_path(bundle_path(bundle, file)) == (uint64_t)bundle->run)
            may_go_on =
                writer_progress(run.writer, "Reading run archives", FRACTION_UNKNOWN, error) &&
                load_file(&run, file, outcome, error);
    archived_run_clear(&run);
    return may_go_on;
}

static bool probe(const struct input *input)
{
    if (!input->folder)
        return typedstream_has_signature(input->head);
    if (input->folder->directory || input->folder->files.count != 1)
        return false;
    struct error ignored = {0};
    struct source *member = folder_open_file(input->folder, input->folder->files.items, &ignored);
    const bool is_archive = member && typedstream_has_signature(source_peek(member, PROBE_BYTES));
    source_close(member);
    return is_archive;
}

static bool load_lone(struct import *import, const struct run_archive *archive, struct error *error)
{
    if (!ts_class_named(archive->root, "XRRun"))
        return FAIL(error, "this archive holds %.*s and not a run; open the .trace that it is from",
                    TEXT_ARGS(archive->root.object->class->name));
    const int number = run_number(archive->root), wanted = import->request->run;
    if (wanted != LAST_RUN && wanted != number)
        return FAIL(error, "there is no run %d; this is run %d", wanted, number);
    import->has_chosen_run = true;
    if (is_stub(archive))
        writer_warn(import->writer, "archive-without-data",
                    "this instrument keeps its data elsewhere; open the .trace that it is from");

    struct folder no_files = {0};
    char no_root[] = "";
    const struct bundle bundle = {import, import->writer, &no_files, no_root, number};
    struct archived_run run = {.bundle = &bundle, .writer = bundle.writer};
    const bool is_loaded = read_instrument(&run, archive, error);
    archived_run_clear(&run);
    return is_loaded;
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    struct run_archive archive;
    struct folder *zip = input->folder;
    const bool is_loaded = (zip ? archive_read_file(&archive, zip, zip->files.items, error)
                                : archive_read(&archive, input->source, error)) &&
                           load_lone(import, &archive, error);
    archive_clear(&archive);
    return is_loaded;
}

const struct importer archive_importer = {
    "run archives (1.run.zip)", probe,           load, .origin = &instruments_origin,
    .clock = ON_RUN_CLOCK,      .is_whole = true};
