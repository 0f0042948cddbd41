/* Finds the bundle in a folder, and loads one of its runs.
 *
 *   form.template                 the runs, names and load addresses       ../metadata/form.c
 *   corespace/runN/core/stores/   a folder for each table                  stores.c, store.c
 *   corespace/runN/core/uniquing/ what the tables' cells point to          uniquing.c, cells.c
 *   TraceN.run/                   what went wrong while recording          problems.c
 *   symbols/stores/               a symbol archive for each image          ../metadata/symbols.c
 *   instrument_data/              Allocations, and all of an old trace     ../archive/ */
#include "import/instruments/bundle/importer.h"

#include "import/instruments/archive/archive.h"
#include "import/instruments/bundle/problems.h"
#include "import/instruments/bundle/remarks.h"
#include "import/instruments/bundle/runs.h"
#include "import/instruments/bundle/stores.h"
#include "import/instruments/metadata/form.h"

/* The length of the path to the bundle that a file is part of, or -1. */
static ptrdiff_t root_length(const char *path)
{
    static const char *const landmarks[] = {"form.template", "corespace/", "instrument_data/"};
    for (const char *part = path; *part; part += strcspn(part, "/"), part += *part == '/') {
        if (runs_number_of_folder(text_of(part)) || TEXT_STARTS_WITH_ANY(text_of(part), landmarks))
            return part - path;
    }
    return -1;
}

static bool probe(const struct input *input)
{
    /* The member of a lone archive's zip is often named by its full path, bundle and all. */
    if (input->folder && !archive_importer.probe(input))
        ARRAY_EACH (const struct folder_file, file, &input->folder->files)
            if (root_length(file->path) >= 0)
                return true;
    return false;
}

/* A bundle of nothing but aliases is another name for one, unless there is no other. */
static bool find_root(struct bundle *bundle, struct error *error)
{
    struct text root = NO_TEXT;
    bool is_alias = false;
    ARRAY_EACH (const struct folder_file, file, &bundle->folder->files) {
        const ptrdiff_t length = root_length(file->path);
        if (length < 0 || (root.data && file->is_alias))
            continue;
        if (!root.data || is_alias)
            root = (struct text){file->path, (size_t)length};
        else if (strncmp(file->path, root.data, root.length) != 0)
            return FAIL(error, "it holds several traces, such as %.*s and %.*s; open one of them",
                        TEXT_ARGS(root), (int)length, file->path);
        is_alias = file->is_alias;
    }
    bundle->root = text_copy(root);
    return root.data != NULL;
}

static void warn_of_form(const struct bundle *bundle, const struct folder_file *file,
                         const struct error *why)
{
    /* Run archives describe themselves. */
    if (error_is_set(why) && runs_have_stores(bundle, (uint64_t)bundle->run))
        writer_warn(bundle->writer, file ? "form-template-damaged" : "form-template-missing",
                    "form.template cannot be read: %s%s. Stacks have symbols only if the run "
                    "launched its target",
                    why->message, file ? "" : ", as when a recording is ended with Ctrl-C");
}

static bool choose_run(struct bundle *bundle, struct run_numbers *runs, struct error *error)
{
    if (!writer_progress(bundle->writer, "Reading the runs", FRACTION_UNKNOWN, error))
        return false;
    const struct folder_file *file = folder_find(bundle->folder, "%sform.template", bundle->root);
    struct error why = {0};
    bundle_read_keyed(bundle, file, &bundle->form, &why);
    if (!runs_choose(bundle, runs, error))
        return false;
    warn_of_form(bundle, file, &why);
    char *run_path = string_printf("%sTrace%d.run", bundle->root, bundle->run);
    problems_report(bundle->folder, text_of(run_path), bundle->writer, &(struct error){0});
    free(run_path);
    return true;
}

static bool load_run(const struct bundle *bundle, struct error *error)
{
    struct archives_outcome archives = {0};
    if (!archives_load(bundle, &archives, error))
        return false;
    if (runs_have_stores(bundle, (uint64_t)bundle->run))
        return stores_load(bundle, archives.instrument_count > 0, error);
    if (!archives.sound_count)
        return FAIL(error, "%s", archives.first_damage.message);
    if (archives.instrument_count)
        return true;
    if (bundle_form_describes(bundle, bundle->run))
        writer_warn(bundle->writer, "run-without-tables",
                    "run %d has no tables in corespace/; the bundle may be incomplete",
                    bundle->run);
    return runs_refuse_if_unanalysed(bundle, error);
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    struct bundle bundle = {.import = import, .writer = import->writer, .folder = input->folder};
    struct run_numbers runs = {0};
    bool is_loaded = find_root(&bundle, error) && choose_run(&bundle, &runs, error);
    if (is_loaded) {
        ARRAY_EACH (const int, number, &runs) {
            form_describe_run(&bundle, *number);
            if (*number != bundle.run && !bundle_form_describes(&bundle, *number))
                archives_describe_run(&bundle, *number);
        }
        form_name_owners(&bundle);
        remarks_load(&bundle);
        is_loaded = load_run(&bundle, error);
    }
    keyed_clear(&bundle.form);
    ARRAY_CLEAR(&runs);
    free(bundle.root);
    return is_loaded;
}

const struct importer bundle_importer = {
    "Instruments .trace bundles", probe,           load, .origin = &instruments_origin,
    .clock = ON_RUN_CLOCK,        .is_whole = true};
