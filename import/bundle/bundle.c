/* Finds the bundle in a folder, lists its runs, and loads one.
 *
 *   form.template                 the runs, names and load addresses       form.c
 *   corespace/runN/core/stores/   a folder for each table                  stores.c, store.c
 *   corespace/runN/core/uniquing/ what the tables' cells point to          uniquing.c, cells.c
 *   symbols/stores/               a symbol archive for each image          symbols.c
 *   instrument_data/              Allocations, and all of an old trace     ../archive/ */
#include "import/bundle/bundle.h"

#include "core/base/arith.h"
#include "import/archive/archive.h"
#include "import/bundle/form.h"
#include "import/bundle/stores.h"

#include <limits.h>

struct run_numbers {
    int *items;
    size_t count, capacity;
};

/* The length of the path to the bundle that a file is part of, or -1. */
static ptrdiff_t root_length(const char *path)
{
    static const char *const landmarks[] = {"form.template", "corespace/", "instrument_data/"};
    for (const char *part = path; *part; part += strcspn(part, "/"), part += *part == '/')
        for (size_t i = 0; i < COUNT_OF(landmarks); i++)
            if (text_starts_with(text_of(part), landmarks[i]))
                return part - path;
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

static bool find_root(struct bundle *bundle, struct error *error)
{
    ARRAY_EACH (const struct folder_file, file, &bundle->folder->files) {
        const ptrdiff_t length = root_length(file->path);
        if (length < 0)
            continue;
        if (!bundle->root)
            bundle->root = text_copy((struct text){file->path, (size_t)length});
        else if (!text_starts_with(text_of(file->path), bundle->root))
            return FAIL(error, "it holds several traces, such as %s and %.*s; open one of them",
                        bundle->root, (int)length, file->path);
    }
    return bundle->root != NULL;
}

static void add_run(struct run_numbers *runs, uint64_t number)
{
    ARRAY_EACH (const int, known, runs)
        if ((uint64_t)*known == number)
            return;
    if (number > 0 && number <= INT_MAX && runs->count <= MAX_BUNDLE_RUNS)
        ARRAY_PUSH(runs, (int)number);
}

static int compare_ints(const void *a, const void *b)
{
    return COMPARE(*(const int *)a, *(const int *)b);
}

/* The run whose store a path describes, or 0. A deleted run leaves its folder, but no stores. */
static uint64_t store_run_of_path(struct text path)
{
    if (!text_starts_with(path, "corespace/run") || !text_ends_with(path, "/schema.xml"))
        return 0;
    struct text digits = text_skip(path, strlen("corespace/run"));
    digits.length = strcspn(digits.data, "/");
    uint64_t number;
    return text_to_uint(digits, &number) ? number : 0;
}

struct text bundle_path(const struct bundle *bundle, const struct folder_file *file)
{
    const struct text path = text_of(file->path);
    return text_starts_with(path, bundle->root) ? text_skip(path, strlen(bundle->root)) : NO_TEXT;
}

static bool has_stores(const struct bundle *bundle, uint64_t run)
{
    ARRAY_EACH (const struct folder_file, file, &bundle->folder->files)
        if (store_run_of_path(bundle_path(bundle, file)) == run)
            return true;
    return false;
}

static bool has_shared_data(const struct bundle *bundle, int run)
{
    const struct label prefix = label_printf("shared_data/%d.run/", run);
    ARRAY_EACH (const struct folder_file, file, &bundle->folder->files)
        if (text_starts_with(bundle_path(bundle, file), prefix.text))
            return true;
    return false;
}

/* Beside stores, a run's archives are mere stubs unless they have shared data, as Allocations do.
 */
static void list_runs(const struct bundle *bundle, struct run_numbers *runs)
{
    struct run_numbers archived = {0};
    ARRAY_EACH (const struct folder_file, file, &bundle->folder->files) {
        add_run(runs, store_run_of_path(bundle_path(bundle, file)));
        add_run(&archived, archive_run_of_path(bundle_path(bundle, file)));
    }
    const bool uses_stores = runs->count > 0;
    ARRAY_EACH (const int, run, &archived) {
        if (!uses_stores || has_shared_data(bundle, *run))
            add_run(runs, (uint64_t)*run);
        else if (!has_stores(bundle, (uint64_t)*run))
            writer_warn(bundle->writer, "run-without-tables",
                        "runs whose tables are gone are left out, such as run %d", *run);
    }
    ARRAY_CLEAR(&archived);
    ARRAY_SORT(runs, compare_ints);
}

static bool refuse_if_unanalysed(const struct bundle *bundle, struct error *error)
{
    ARRAY_EACH (const struct folder_file, file, &bundle->folder->files)
        if (text_ends_with(text_of(file->path), ".atrc"))
            return FAIL(error, "this recording was never analysed; open it once in Instruments "
                               "and save it");
    return true;
}

static bool choose_run(struct bundle *bundle, const struct run_numbers *runs, struct error *error)
{
    if (!runs->count)
        return refuse_if_unanalysed(bundle, error) &&
               FAIL(error, "this bundle holds no runs; record one in Instruments and save it");
    if (runs->count > MAX_BUNDLE_RUNS)
        return FAIL(error, "it holds more than the limit of %d runs", MAX_BUNDLE_RUNS);
    const int wanted = bundle->import->request->run;
    struct buffer numbers = {0};
    ARRAY_EACH (const int, number, runs) {
        if (wanted == LAST_RUN || wanted == *number)
            bundle->run = *number;
        buffer_printf(&numbers, "%s%d", numbers.length ? ", " : "", *number);
    }
    if (!bundle->run)
        error_set(error, "there is no run %d; its runs are %s", wanted, numbers.data);
    buffer_clear(&numbers);
    bundle->import->has_chosen_run = true;
    return bundle->run != 0;
}

bool bundle_form_describes(const struct bundle *bundle, int run)
{
    return keyed_get(&bundle->form, form_run(bundle, run), "runInfo") ||
           keyed_get(&bundle->form, form_run(bundle, run), "recordingInfoSummary");
}

bool bundle_read_keyed(const struct bundle *bundle, const struct folder_file *file,
                       struct keyed *archive, struct error *error)
{
    struct buffer bytes = {0};
    *archive = (struct keyed){0};
    const bool is_read = folder_read_file(bundle->folder, file, &bytes, error) &&
                         keyed_init(archive, buffer_text(&bytes), error);
    buffer_clear(&bytes);
    return is_read;
}

static void read_form(struct bundle *bundle)
{
    const struct folder_file *file = folder_find(bundle->folder, "%sform.template", bundle->root);
    struct error why = {0};
    /* Run archives describe themselves. */
    if (!bundle_read_keyed(bundle, file, &bundle->form, &why) &&
        has_stores(bundle, (uint64_t)bundle->run))
        writer_warn(bundle->writer, file ? "form-template-damaged" : "form-template-missing",
                    "form.template cannot be read: %s%s. Stacks have addresses but no symbols",
                    why.message, file ? "" : ", as when a recording is ended with Ctrl-C");
}

static bool load_run(const struct bundle *bundle, struct error *error)
{
    struct archives_outcome archives = {0};
    if (!archives_load(bundle, &archives, error))
        return false;
    if (has_stores(bundle, (uint64_t)bundle->run))
        return stores_load(bundle, error);
    if (!archives.sound_count)
        return FAIL(error, "%s", archives.first_damage.message);
    if (archives.instrument_count)
        return true;
    if (bundle_form_describes(bundle, bundle->run))
        writer_warn(bundle->writer, "run-without-tables",
                    "run %d has no tables in corespace/; the bundle may be incomplete",
                    bundle->run);
    return refuse_if_unanalysed(bundle, error);
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    struct bundle bundle = {.import = import, .writer = import->writer, .folder = input->folder};
    struct run_numbers runs = {0};
    if (import->has_chosen_run)
        return FAIL(error, "each bundle is a recording with a clock of its own; open one at a "
                           "time, or compare two with `diff`");
    bool is_loaded = find_root(&bundle, error);
    if (is_loaded) {
        list_runs(&bundle, &runs);
        is_loaded = choose_run(&bundle, &runs, error) &&
                    writer_progress(bundle.writer, "Reading the runs", FRACTION_UNKNOWN, error);
    }
    if (is_loaded) {
        read_form(&bundle);
        ARRAY_EACH (const int, number, &runs) {
            form_describe_run(&bundle, *number);
            if (*number != bundle.run && !bundle_form_describes(&bundle, *number))
                archives_describe_run(&bundle, *number);
        }
        form_name_owners(&bundle);
        is_loaded = load_run(&bundle, error);
    }
    keyed_clear(&bundle.form);
    ARRAY_CLEAR(&runs);
    free(bundle.root);
    return is_loaded;
}

const struct importer bundle_importer = {"Instruments .trace bundles (as a folder or a zip)", probe,
                                         load};
