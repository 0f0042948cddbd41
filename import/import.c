/* Hands each input to its importer, and finishes what they share. */
#include "import/import.h"

#include "core/base/hash.h"
#include "core/base/spill_file.h"
#include "import/common/io/inflate.h"
#include "import/demo/demo.h"
#include "import/input.h"
#include "import/instruments/tables/mapping.h"
#include "import/instruments/xctrace/xctrace.h"
#include "import/package/package.h"
#include "import/refusal.h"

#include <sys/stat.h>

/* What the inputs of one format share. */
struct format_family {
    const struct importer *importer;
    void *gathered;
};

typedef ARRAY(struct format_family) family_list;

/* Whatever goes wrong here is told when the input is loaded. */
static void survey_path(struct import *import, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return;
    struct opened_input opened;
    if (input_open(&opened, path, NULL, &(struct error){0}) && opened.importer &&
        opened.importer->survey)
        opened.importer->survey(import, &opened.input);
    input_close(&opened);
}

/* A saved database that came packed or through a pipe. SQLite needs it as a file. */
static bool restore(struct import *import, struct source *source, struct error *error)
{
    if (!import_is_alone(import))
        return FAIL(error, "a saved database must be opened alone");
    struct temp_file temp = {0};
    struct trace *saved =
        temp_file_create(&temp, error) && source_copy(source, temp.descriptor, error)
            ? load_open_copy(temp.path, import->request, error)
            : NULL;
    import->is_restored = saved && writer_restore(import->writer, &saved->db, error);
    trace_close(saved);
    temp_file_remove(&temp);
    return import->is_restored;
}

static struct format_family *family_of(family_list *families, const struct importer *importer)
{
    ARRAY_EACH (struct format_family, family, families)
        if (family->importer == importer)
            return family;
    ARRAY_PUSH(families, (struct format_family){importer});
    return &families->items[families->count - 1];
}

static bool copy_with_digest(struct source *source, int descriptor, uint64_t *digest,
                             struct error *error)
{
    char block[1 << 16];
    for (struct text read = {block}; (read.length = source_read(source, block, sizeof block));) {
        *digest = hash_combine(*digest, hash_text(read));
        if (!spill_append(descriptor, read, error))
            return false;
    }
    return !source_failure(source) || FAIL(error, "%s", source_failure(source));
}

/* Rows with no time may well be alike in two parts, so only a whole input can be told to be a
 * repeat, and that must be known before it is loaded. */
static bool load_unless_copy(struct import *import, const struct importer *importer,
                             struct input input, struct error *error)
{
    struct temp_file temp = {0};
    bool is_loaded = temp_file_create(&temp, error) &&
                     copy_with_digest(input.source, temp.descriptor,
                                      &clocks_current(&import->clocks)->digest, error);
    if (is_loaded && !clocks_is_copy(&import->clocks, import->clocks.inputs.count - 1)) {
        input.source = source_open(temp.path, error);
        input.head = input.source ? source_peek(input.source, input.head.length) : NO_TEXT;
        is_loaded = input.source && importer->load(import, &input, error);
        source_close(input.source);
    }
    temp_file_remove(&temp);
    return is_loaded;
}

static bool load_input(struct import *import, const struct opened_input *opened,
                       struct error *error)
{
    const struct input *input = &opened->input;
    const struct importer *importer = opened->importer;
    if (!importer)
        return restore(import, input->source, error);
    if (opened->passed_over_count)
        writer_report(import->writer, SEVERITY_NOTE, "files-passed-over",
                      (int64_t)opened->passed_over_count,
                      "the files beside %s are no traces, and were passed over", input->name);
    if (importer->origin)
        writer_set_origin(import->writer, importer->origin);
    writer_set_weight_unit(import->writer, UNIT_SAMPLES);
    const bool is_loaded = importer->clock == ON_NO_CLOCK && !import_is_alone(import)
                               ? load_unless_copy(import, importer, *input, error)
                               : importer->load(import, input, error);
    return is_loaded && inflation_check(input->source, error);
}

/* A tree whose content was never fetched is the cause of whatever else went wrong with it. */
static void tell_of_stand_ins(struct import *import, struct folder *folder, struct error *error)
{
    const char *remedy;
    const struct folder_file *file = refusal_find_stand_in(folder, &remedy);
    if (file && !error_is_set(error)) {
        writer_warn_of_loss(import->writer, WARNING_NOT_FETCHED, "%s is %s", file->path, remedy);
    } else if (file && !strstr(error->message, remedy)) {
        const struct error effect = *error;
        *error = (struct error){0};
        error_set(error, "%s is %s. As it is, %s", file->path, remedy, effect.message);
    }
}

/* As the user knows it, with as little of its path as tells it from the other inputs. */
static char *name_among(struct path_list paths, const char *path, const char *name)
{
    const struct text base = text_basename(text_of(path));
    for (size_t i = 0; base.data > path && i < paths.count; i++) {
        if (paths.items[i] != path && text_equal(text_basename(text_of(paths.items[i])), base)) {
            const struct text folder =
                text_basename((struct text){path, (size_t)(base.data - path) - 1});
            return string_printf("%.*s/%s", TEXT_ARGS(folder), name);
        }
    }
    return xstrdup(name);
}

static bool introduce(struct import *import, family_list *families, const char *path,
                      const struct opened_input *opened, struct error *error)
{
    const struct importer *importer = opened->importer;
    import->gathered = &family_of(families, importer)->gathered;
    char *name = name_among(import->request->inputs, path, opened->input.name);
    const struct input_clock clock = {importer->description, importer->clock, importer->is_whole};
    const bool fits = clocks_add(&import->clocks, name, clock, error);
    free(name);
    return fits;
}

static bool import_path(struct import *import, family_list *families, const char *path,
                        struct error *error)
{
    struct feed feed = import->request->feed;
    struct opened_input opened;
    const bool is_open = input_open(&opened, path, feed.goes_on ? &feed : NULL, error);
    if (is_open && opened.importer && !introduce(import, families, path, &opened, error)) {
        input_close(&opened);
        return false;
    }
    const bool is_loaded = is_open && load_input(import, &opened, error);
    if (opened.input.folder)
        tell_of_stand_ins(import, opened.input.folder, error);
    if (!is_loaded)
        error_prefix(error, strcmp(path, "-") == 0 ? "stdin" : path);
    input_close(&opened);
    return is_loaded;
}

static bool finish(struct import *import, const family_list *families, struct error *error)
{
    if (!exports_finish(import, error))
        return false;
    if (!import->has_chosen_run && import->request->run > 1)
        return FAIL(error, "there is no run %d: this recording has only one", import->request->run);
    if (!clocks_settle(&import->clocks, error))
        return false;
    ARRAY_EACH (const struct format_family, family, families)
        if (family->gathered && !family->importer->write_gathered(family->gathered, error))
            return false;
    return mapping_finish(import->mapping, error) && packages_finish(import, error);
}

/* Leaves out each path that leads to the same file or folder as an earlier one. The caller frees
 * the items. */
static struct path_list distinct_paths(struct path_list paths, struct writer *writer)
{
    const char **distinct = xcalloc(paths.count + 1, sizeof *distinct);
    struct interner seen = {0};
    size_t count = 0;
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        bool is_new = true;
        if (strcmp(paths.items[i], "-") != 0 && stat(paths.items[i], &status) == 0) {
            const uint64_t identity[] = {(uint64_t)status.st_dev, (uint64_t)status.st_ino};
            interner_add(&seen, KEY_OF(identity), &is_new);
        }
        if (is_new)
            distinct[count++] = paths.items[i];
        else
            report_repeated_input(writer, text_basename(text_of(paths.items[i])));
    }
    interner_clear(&seen);
    return (struct path_list){distinct, count};
}

bool import_all(const struct load_request *given, struct writer *writer, struct error *error)
{
    struct load_request request = *given;
    const struct path_list paths = request.inputs = distinct_paths(given->inputs, writer);
    struct import import = {&request, writer, mapping_new(writer), .clocks = {writer}};
    family_list families = {0};
    bool is_loaded = packages_begin(&import, error);
    if (!paths.count)
        demo_write(writer, &request.feed);
    for (size_t i = 0; !import_is_alone(&import) && i < paths.count; i++)
        survey_path(&import, paths.items[i]);
    for (size_t i = 0; is_loaded && i < paths.count; i++)
        is_loaded = import_path(&import, &families, paths.items[i], error);
    is_loaded = is_loaded && (import.is_restored || finish(&import, &families, error));
    ARRAY_EACH (const struct format_family, family, &families)
        if (family->gathered)
            family->importer->free_gathered(family->gathered);
    ARRAY_CLEAR(&families);
    clocks_clear(&import.clocks);
    packages_free(import.packages);
    exports_free(import.exports);
    mapping_free(import.mapping);
    free((void *)paths.items);
    return is_loaded;
}
