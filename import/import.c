/* Hands each input to its importer, and finishes what they share. */
#include "import/import.h"

#include "core/base/spill_file.h"
#include "import/common/io/inflate.h"
#include "import/demo/demo.h"
#include "import/input.h"
#include "import/instruments/tables/mapping.h"
#include "import/instruments/xctrace/xctrace.h"
#include "import/package/package.h"
#include "import/refusal.h"

#include <sys/stat.h>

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
    if (import->request->inputs.count > 1)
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

static bool load_input(struct import *import, const struct opened_input *opened,
                       struct error *error)
{
    const struct input *input = &opened->input;
    if (!opened->importer)
        return restore(import, input->source, error);
    if (opened->passed_over_count)
        writer_report(import->writer, SEVERITY_NOTE, "files-passed-over",
                      (int64_t)opened->passed_over_count,
                      "the files beside %s are no traces, and were passed over", input->name);
    writer_set_weight_unit(import->writer, UNIT_SAMPLES);
    const bool is_loaded =
        opened->importer->load(import, input, error) && inflation_check(input->source, error);
    writer_set_origin(import->writer, opened->importer->origin);
    return is_loaded;
}

/* A tree whose content was never fetched is the cause of whatever else went wrong with it. */
static void tell_of_stand_ins(struct import *import, struct folder *folder, struct error *error)
{
    const char *remedy;
    const struct folder_file *file = refusal_find_stand_in(folder, &remedy);
    if (file && !error_is_set(error)) {
        writer_warn(import->writer, WARNING_NOT_FETCHED, "%s is %s", file->path, remedy);
    } else if (file && !strstr(error->message, remedy)) {
        const struct error effect = *error;
        *error = (struct error){0};
        error_set(error, "%s is %s. As it is, %s", file->path, remedy, effect.message);
    }
}

static bool import_path(struct import *import, const char *path, struct error *error)
{
    struct feed feed = import->request->feed;
    struct opened_input opened;
    const bool is_loaded = input_open(&opened, path, feed.goes_on ? &feed : NULL, error) &&
                           load_input(import, &opened, error);
    if (opened.input.folder)
        tell_of_stand_ins(import, opened.input.folder, error);
    if (!is_loaded)
        error_prefix(error, strcmp(path, "-") == 0 ? "stdin" : path);
    input_close(&opened);
    return is_loaded;
}

static bool finish(struct import *import, struct error *error)
{
    if (!exports_finish(import, error))
        return false;
    if (!import->has_chosen_run && import->request->run > 1)
        return FAIL(error, "there is no run %d: this recording has only one", import->request->run);
    return mapping_finish(import->mapping, error) && packages_finish(import, error);
}

bool import_all(const struct load_request *request, struct writer *writer, struct error *error)
{
    struct import import = {.request = request, .writer = writer, .mapping = mapping_new(writer)};
    bool is_loaded = packages_begin(&import, error);
    if (!request->inputs.count)
        demo_write(writer, &request->feed);
    for (size_t i = 0; request->inputs.count > 1 && i < request->inputs.count; i++)
        survey_path(&import, request->inputs.items[i]);
    for (size_t i = 0; is_loaded && i < request->inputs.count; i++)
        is_loaded = import_path(&import, request->inputs.items[i], error);
    is_loaded = is_loaded && (import.is_restored || finish(&import, error));
    packages_free(import.packages);
    exports_free(import.exports);
    mapping_free(import.mapping);
    return is_loaded;
}
