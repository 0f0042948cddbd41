/* XRRun, which every run archive begins with. Its values are objects:
 *
 *   0, 1   start and end, in Unix seconds
 *   2      the run's number
 *   3      the segments, between which recording was paused
 *   4      whether an array of flags follows
 *
 * and then, at no fixed place, a dictionary with `_pid` and one that describes the device. */
#include "import/instruments/archive/run.h"

#include "core/base/arith.h"

#include <inttypes.h>

enum run_value {
    RUN_START,
    RUN_END,
    RUN_NUMBER,
    RUN_SEGMENTS,
    RUN_HAS_FLAGS,
    RUN_FLAGS,
};

/* The last version has 13, and two that are optional. */
#define MAX_RUN_VALUES 15

static bool unzip_archive(struct run_archive *archive, struct error *error)
{
    struct buffer zipped = archive->bytes;
    archive->bytes = (struct buffer){0};
    struct folder *folder = folder_open_zip_bytes(buffer_text(&zipped), error);
    struct source *member = NULL;
    if (folder && folder->files.count != 1)
        error_set(error, "the zip holds %zu files instead of one", folder->files.count);
    else if (folder)
        member = folder_open_file(folder, folder->files.items, error);
    const bool is_read =
        member && source_read_all(member, &archive->bytes, MAX_TYPEDSTREAM_BYTES, error);
    source_close(member);
    folder_close(folder);
    buffer_clear(&zipped);
    return is_read;
}

bool archive_read(struct run_archive *archive, struct source *source, struct error *error)
{
    *archive = (struct run_archive){0};
    if (!source_read_all(source, &archive->bytes, MAX_TYPEDSTREAM_BYTES, error))
        return false;
    if (folder_looks_like_zip(buffer_text(&archive->bytes)) && !unzip_archive(archive, error))
        return false;
    if (!typedstream_init(&archive->stream, buffer_text(&archive->bytes), error))
        return false;
    archive->root = ts_at(archive->stream.top, 0);
    return archive->root.kind == TS_OBJECT || FAIL(error, "it holds no object");
}

bool archive_read_file(struct run_archive *archive, struct folder *folder,
                       const struct folder_file *file, struct error *error)
{
    *archive = (struct run_archive){0};
    struct source *source = folder_open_file(folder, file, error);
    const bool is_read = source && archive_read(archive, source, error);
    source_close(source);
    return is_read;
}

void archive_clear(struct run_archive *archive)
{
    typedstream_clear(&archive->stream);
    buffer_clear(&archive->bytes);
    archive->root = (struct ts_value){0};
}

void archived_run_clear(struct archived_run *run)
{
    interner_clear(&run->flags);
    ARRAY_CLEAR(&run->next_value_ns);
}

/* Only listed files can be found, but a name must not reach another part of the bundle either. */
static bool is_plain_name(struct text name)
{
    return name.length && !memchr(name.data, '/', name.length) &&
           !memchr(name.data, '\0', name.length);
}

const struct folder_file *run_find_data(const struct archived_run *run, struct text name)
{
    const struct bundle *bundle = run->bundle;
    return is_plain_name(name) ? folder_find(bundle->folder, "%sTrace%d.run/%.*s", bundle->root,
                                             bundle->run, TEXT_ARGS(name))
                               : NULL;
}

bool run_read_shared(const struct archived_run *run, struct ts_value reference,
                     struct run_archive *archive, struct error *error)
{
    const struct bundle *bundle = run->bundle;
    const struct text uuid = ns_text(ts_at(reference, 0));
    *archive = (struct run_archive){0};
    if (!uuid.length)
        return false;
    char *path = string_printf("shared_data/%d.run/%.*s.zip", bundle->run, TEXT_ARGS(uuid));
    const struct folder_file *file =
        is_plain_name(uuid) ? folder_find(bundle->folder, "%s%s", bundle->root, path) : NULL;
    const bool is_read = archive_read_file(archive, bundle->folder, file, error);
    if (!is_read)
        error_prefix(error, path);
    free(path);
    return is_read;
}

/* A segment ends with its start and its length, in seconds, and a boolean. */
static bool read_segment(struct ts_value segment, struct range *range)
{
    const size_t count = ts_count(segment);
    const int64_t start_ns = ns_from_seconds(ns_real(ts_at(segment, count - 3)));
    const int64_t duration_ns = ns_from_seconds(ns_real(ts_at(segment, count - 2)));
    *range = (struct range){start_ns, start_ns + duration_ns};
    return start_ns != NO_TIME && duration_ns != NO_DURATION;
}

/* A run that was left paused ends long after anything was recorded. */
static int64_t duration_of(struct ts_value root)
{
    const struct ts_value segments = ts_at(root, RUN_SEGMENTS);
    const size_t count = ns_item_count(segments);
    struct range last;
    if (count && read_segment(ns_item(segments, count - 1), &last) && last.end_ns)
        return last.end_ns;
    return ns_from_seconds(ns_real(ts_at(root, RUN_END)) - ns_real(ts_at(root, RUN_START)));
}

void run_describe(struct writer *writer, struct ts_value root, int number, bool is_loaded)
{
    writer_add_run(writer,
                   &(struct run){.number = number,
                                 .is_loaded = is_loaded,
                                 .start_unix_ns = ns_from_seconds(ns_real(ts_at(root, RUN_START))),
                                 .duration_ns = duration_of(root)});
}

void run_set_target(struct archived_run *run, int64_t pid, struct text name)
{
    if (pid <= 0)
        return;
    run->target_pid = pid;
    writer_set_target(run->writer, pid);
    writer_name_owner(run->writer, writer_process(run->writer, pid), name, NAME_RECORDED);
    writer_add_run(run->writer, &(struct run){run->bundle->run, true, name, NO_TIME, NO_DURATION});
}

/* The value for a key, in whichever of XRRun's dictionaries has it. */
static struct ts_value setting(struct ts_value root, const char *key)
{
    struct ts_value value = {0};
    for (size_t i = 0; i < MAX_RUN_VALUES && value.kind == TS_NOTHING; i++)
        value = ns_get(ts_at(root, i), key);
    return value;
}

/* The device's name is its owner's, and is left there. */
static void describe_device(struct writer *writer, struct ts_value root)
{
    const struct text version = ns_text(setting(root, "_productVersion"));
    const struct text build = ns_text(setting(root, "_deviceVersion"));
    writer_set_property(writer, "Device", ns_text(setting(root, "_productType")));
    if (version.length && build.length)
        writer_set_property(
            writer, "System",
            text_of(label_printf("%.*s (%.*s)", TEXT_ARGS(version), TEXT_ARGS(build)).text));
}

/* A single segment would only restate the run. */
static void add_segments(struct archived_run *run, struct ts_value segments)
{
    struct writer *writer = run->writer;
    const size_t count = ns_item_count(segments);
    if (run->has_segments || count < 2)
        return;
    run->has_segments = true;
    const struct interval_kind kind = {writer_name(writer, TEXT("run-segment")),
                                       writer_name(writer, TEXT("Recording")), PLACE_STATUS};
    for (size_t i = 0; i < count; i++) {
        struct range range;
        if (read_segment(ns_item(segments, i), &range))
            writer_add_interval(writer, &kind,
                                &(struct interval){.start_ns = range.start_ns,
                                                   .duration_ns = range_length(range),
                                                   .name = kind.title,
                                                   .cpu = NO_CPU});
        else
            writer_warn(writer, "segment-damaged", "segments of the run have no possible time");
    }
}

void run_add_flag(struct archived_run *run, struct text name, int64_t time_ns)
{
    struct writer *writer = run->writer;
    const struct interval_kind kind = {writer_name(writer, TEXT("flag")),
                                       writer_name(writer, TEXT("Flags")), PLACE_FLAGS};
    const struct interval flag = {.start_ns = time_ns,
                                  .duration_ns = NO_DURATION,
                                  .name = writer_name(writer, name.length ? name : TEXT("Flag")),
                                  .cpu = NO_CPU};
    const int64_t key[] = {time_ns, flag.name};
    bool is_new;
    interner_add(&run->flags, KEY_OF(key), &is_new);
    if (is_new)
        writer_add_interval(writer, &kind, &flag);
}

/* XRFlag holds a dictionary with the name, and its subclass XRTimeFlag one with the time. */
static void add_flags(struct archived_run *run, struct ts_value flags)
{
    for (size_t i = 0; i < ns_item_count(flags); i++) {
        const struct ts_value flag = ns_item(flags, i);
        const int64_t time_ns = ns_integer(ns_get(ts_at(flag, 1), "_nanoTimestamp"), NO_TIME);
        if (time_ns == NO_TIME)
            writer_warn(run->writer, "flag-without-time", "flags that have no time were left out");
        else
            run_add_flag(run, ns_text(ns_get(ts_at(flag, 0), "_name")), time_ns);
    }
}

void run_read_common(struct archived_run *run, struct ts_value root)
{
    run_describe(run->writer, root, run->bundle->run, true);
    run->duration_ns = duration_of(root);
    if (!bundle_form_describes(run->bundle, run->bundle->run)) {
        describe_device(run->writer, root);
        run_set_target(run, ns_integer(setting(root, "_pid"), NO_PID), NO_TEXT);
    }
    add_segments(run, ts_at(root, RUN_SEGMENTS));
    if (ns_integer(ts_at(root, RUN_HAS_FLAGS), false))
        add_flags(run, ts_at(root, RUN_FLAGS));
}

int run_number(struct ts_value root)
{
    return (int)CLAMP(ns_integer(ts_at(root, RUN_NUMBER), 1), 1, INT32_MAX);
}

void run_check_version(struct writer *writer, const struct ts_class *class, int64_t last_version)
{
    if (!class || class->version <= last_version)
        return;
    char *name = string_printf("version-unknown:%.*s", TEXT_ARGS(class->name));
    writer_warn(writer, name,
                "%.*s version %" PRId64 " is not known, and was read as version %" PRId64,
                TEXT_ARGS(class->name), class->version, last_version);
    free(name);
}

struct ts_value run_find_rows(struct ts_value root, const char *key)
{
    for (size_t i = 0; i < ts_count(root); i++) {
        const struct ts_value rows = ts_at(root, i);
        if (ns_item_count(rows) && ns_get(ns_item(rows, 0), key).kind != TS_NOTHING)
            return rows;
    }
    return (struct ts_value){0};
}
