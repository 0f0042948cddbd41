/* Loads the packages before any input, so that a mistake in one is told at once, and connects their
 * schemas to the three sources of events:
 *
 *   a raw capture, as the decoder reads it       kdebug_rows.c
 *   the kdebug tables of bundles and exports     stored.c
 *   the signposts of any input, at the end       signpost_rows.c */
#include "import/package/package.h"

#include "import/package/stored.h"

#define MAX_SCHEMAS 256

struct packages {
    struct package_file *files;
    size_t package_file_count;
    struct schemas schemas;
    struct kdebug_rows kdebug;
    struct stored_events stored;
    struct decoder_observer observer;
};

static bool read_schema(struct packages *packages, const struct package_file *file,
                        const struct element *element, struct error *error)
{
    if (packages->schemas.count == MAX_SCHEMAS)
        return element_fail(element, error, "there can be at most %d schemas", MAX_SCHEMAS);
    struct schema *schema = xcalloc(1, sizeof *schema);
    ARRAY_PUSH(&packages->schemas, schema);
    if (!schema_read(schema, file, element, error))
        return false;
    if (!schema->is_for_signposts)
        ARRAY_PUSH(&packages->kdebug.schemas, schema);
    return true;
}

static bool read_package(struct packages *packages, const struct package_file *file,
                         struct error *error)
{
    const struct element *root = file->root;
    if (!element_is(root, "package"))
        return element_fail(root, error, "the root is <%s>, and a package's is <package>",
                            root->name);
    EACH_ELEMENT(child, root)
    {
        if (schema_is_supported(child)) {
            if (!read_schema(packages, file, child, error))
                return false;
        } else if (!element_is_among(child, "id title version owner note template import-schema "
                                            "instrument")) {
            package_file_warn_unsupported(file, child);
        }
    }
    EACH_ELEMENT(child, root)
    if (element_is(child, "instrument"))
        instrument_read(file, child, &packages->schemas);
    return true;
}

static bool read_all(struct packages *packages, struct path_list paths, struct writer *writer,
                     struct error *error)
{
    packages->files = xcalloc(paths.count, sizeof *packages->files);
    packages->package_file_count = paths.count;
    packages->kdebug.writer = writer;
    stored_init(&packages->stored, &packages->kdebug);
    for (size_t i = 0; i < paths.count; i++) {
        struct package_file *file = &packages->files[i];
        if (!package_file_read(file, paths.items[i], writer, error) ||
            !read_package(packages, file, error)) {
            error_prefix(error, paths.items[i]);
            return false;
        }
    }
    return true;
}

static void see_record(void *context, int64_t time_ns, const struct record *record, owner_id thread)
{
    kdebug_rows_see(context, time_ns, record, thread, 0);
}

static void see_string(void *context, uint64_t id, struct text text)
{
    struct kdebug_rows *rows = context;
    string_table_set(&rows->strings, id, text, rows->writer);
}

static void see_break(void *context, int64_t time_ns)
{
    kdebug_rows_break(context, time_ns);
}

bool packages_begin(struct import *import, struct error *error)
{
    const struct path_list paths = import_option_values(&import->request->options, "package");
    if (!paths.count)
        return true;
    struct packages *packages = import->packages = xcalloc(1, sizeof *packages);
    if (!read_all(packages, paths, import->writer, error))
        return false;
    for (size_t i = 0; i < packages->schemas.count; i++)
        instrument_add_default_plot(packages->schemas.items[i]);
    if (!packages->kdebug.schemas.count)
        return true;
    const struct table_watcher watcher = stored_watcher(&packages->stored);
    mapping_set_watcher(import->mapping, &watcher);
    packages->observer =
        (struct decoder_observer){see_record, see_string, see_break, &packages->kdebug};
    import->kdebug_observer = &packages->observer;
    return true;
}

bool packages_finish(struct import *import, struct error *error)
{
    struct packages *packages = import->packages;
    if (!packages)
        return true;
    if (!stored_play_back(&packages->stored, error))
        return false;
    for (size_t i = 0; i < packages->schemas.count; i++) {
        struct schema *schema = packages->schemas.items[i];
        if (schema->is_for_signposts && !signpost_rows_add_all(schema, error))
            return false;
        if (!schema->has_rows)
            package_file_warn(schema->file, schema->element, "no %s of the trace matches %s",
                              schema->is_for_signposts ? "signpost" : "kdebug event", schema->id);
    }
    return true;
}

void packages_free(struct packages *packages)
{
    if (!packages)
        return;
    stored_clear(&packages->stored);
    kdebug_rows_clear(&packages->kdebug);
    for (size_t i = 0; i < packages->schemas.count; i++)
        schema_free(packages->schemas.items[i]);
    ARRAY_CLEAR(&packages->schemas);
    for (size_t i = 0; i < packages->package_file_count; i++)
        package_file_clear(&packages->files[i]);
    free(packages->files);
    free(packages);
}

static void list_pattern(const struct pattern *pattern, struct event_patterns *patterns)
{
    ARRAY_PUSH(patterns, (struct event_pattern){pattern->debugid_mask, pattern->debugid});
}

bool packages_list_events(struct path_list paths, struct event_patterns *patterns,
                          struct error *error)
{
    if (!paths.count)
        return true;
    /* Reading a schema makes its table, of which nothing is wanted here. */
    struct writer *writer = writer_new(":memory:", &(struct writer_options){0}, error);
    struct packages *packages = xcalloc(1, sizeof *packages);
    const bool are_read = writer && read_all(packages, paths, writer, error);
    for (size_t i = 0; are_read && i < packages->kdebug.schemas.count; i++) {
        const struct schema *schema = packages->kdebug.schemas.items[i];
        list_pattern(&schema->start, patterns);
        if (schema->is_interval)
            list_pattern(&schema->end, patterns);
    }
    packages_free(packages);
    writer_free(writer);
    return are_read;
}
