#include "import/instruments/bundle/runs.h"

#include "core/base/arith.h"
#include "import/instruments/archive/archive.h"
#include "import/instruments/bundle/problems.h"
#include "import/instruments/metadata/form.h"

#include <limits.h>

#define MAX_FILES_NAMED 3

#define MISSING_FILES_ADVICE \
    "copy the whole bundle again. A .gitignore with *.zip or core leaves them out"

static bool has_run(const struct run_numbers *runs, uint64_t number)
{
    ARRAY_EACH (const int, known, runs)
        if ((uint64_t)*known == number)
            return true;
    return false;
}

static void add_run(struct run_numbers *runs, uint64_t number)
{
    if (number > 0 && number <= INT_MAX && runs->count <= MAX_BUNDLE_RUNS && !has_run(runs, number))
        ARRAY_PUSH(runs, (int)number);
}

int runs_number_of_folder(struct text path)
{
    if (!text_starts_with(path, "Trace"))
        return 0;
    struct text digits = text_skip(path, strlen("Trace"));
    const struct text rest = text_skip(digits, strspn(digits.data, "0123456789"));
    digits.length -= rest.length;
    uint64_t number;
    return text_starts_with(rest, ".run/") && text_to_uint(digits, &number) && number <= INT_MAX
               ? (int)number
               : 0;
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

bool runs_have_stores(const struct bundle *bundle, uint64_t run)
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

/* Events and samples, which cannot be read without the run's archives. */
static bool has_records(const struct bundle *bundle, int run)
{
    ARRAY_EACH (const struct folder_file, file, &bundle->folder->files) {
        const struct text path = bundle_path(bundle, file);
        if (runs_number_of_folder(path) == run &&
            (text_ends_with(path, ".oa") || text_ends_with(path, "sampler.data")))
            return true;
    }
    return has_shared_data(bundle, run);
}

/* The last run that form.template lists and that has lost its archives, or 0. */
static int find_missing(const struct bundle *bundle, const struct run_numbers *stored,
                        const struct run_numbers *archived)
{
    struct plist_nodes listed = {0};
    int missing = 0;
    form_list_runs(bundle, &listed);
    for (size_t i = 0; i < MIN(listed.count, MAX_BUNDLE_RUNS); i++) {
        const int run = (int)MIN(keyed_number(&bundle->form, listed.items[i], 0), INT_MAX);
        if (run && !has_run(archived, (uint64_t)run) &&
            (!has_run(stored, (uint64_t)run) || has_records(bundle, run))) {
            missing = run;
            writer_warn_of_loss(
                bundle->writer, "run-file-missing",
                "instrument_data/*/run_data/%d.run.zip is missing, so what it held is left "
                "out; " MISSING_FILES_ADVICE,
                run);
        }
    }
    ARRAY_CLEAR(&listed);
    return missing;
}

/* Returns what find_missing() does. Beside stores, a run's archives are mere stubs unless they have
 * shared data, as Allocations do.
 */
static int list_runs(const struct bundle *bundle, struct run_numbers *runs)
{
    struct run_numbers archived = {0};
    ARRAY_EACH (const struct folder_file, file, &bundle->folder->files) {
        add_run(runs, store_run_of_path(bundle_path(bundle, file)));
        add_run(&archived, archive_run_of_path(bundle_path(bundle, file)));
    }
    const int missing = find_missing(bundle, runs, &archived);
    const bool uses_stores = runs->count > 0;
    ARRAY_EACH (const int, run, &archived) {
        if (!uses_stores || has_shared_data(bundle, *run))
            add_run(runs, (uint64_t)*run);
        else if (!runs_have_stores(bundle, (uint64_t)*run))
            writer_warn(bundle->writer, "run-without-tables",
                        "runs whose tables are gone are left out, such as run %d", *run);
    }
    ARRAY_CLEAR(&archived);
    ARRAY_SORT(runs, compare_ints);
    return missing;
}

bool runs_refuse_if_unanalysed(const struct bundle *bundle, struct error *error)
{
    ARRAY_EACH (const struct folder_file, file, &bundle->folder->files)
        if (text_ends_with(text_of(file->path), ".atrc"))
            return FAIL(error, "this recording was never analysed; open it once in Instruments "
                               "and save it");
    return true;
}

/* Instruments makes the run's folder as it begins, and writes the rest when it has stopped. */
static bool refuse_if_incomplete(const struct bundle *bundle, struct error *error)
{
    struct buffer held = {0};
    struct text run_path = NO_TEXT;
    size_t count = 0;
    ARRAY_EACH (const struct folder_file, file, &bundle->folder->files) {
        const struct text path = bundle_path(bundle, file);
        if (runs_number_of_folder(path))
            run_path = (struct text){file->path, strlen(bundle->root) + strcspn(path.data, "/")};
        if (path.data && ++count <= MAX_FILES_NAMED)
            buffer_printf(&held, "%s%s (%s)", held.length ? ", " : "", path.data,
                          format_bytes((double)file->size_bytes).text);
    }
    if (count > MAX_FILES_NAMED)
        buffer_printf(&held, " and %zu more", count - MAX_FILES_NAMED);
    if (run_path.data) {
        struct error cause = {0};
        problems_report(bundle->folder, run_path, bundle->writer, &cause);
        error_set(error,
                  "this recording was never finished, and holds only %s. %s%s%sRecord again, and "
                  "let Instruments or xctrace save before it exits",
                  buffer_string(&held), error_is_set(&cause) ? "Instruments reported: " : "",
                  cause.message, error_is_set(&cause) ? ". " : "");
    }
    buffer_clear(&held);
    return !run_path.data;
}

bool runs_choose(struct bundle *bundle, struct run_numbers *runs, struct error *error)
{
    const int wanted = bundle->import->request->run, missing = list_runs(bundle, runs);
    if (missing && !has_run(runs, (uint64_t)missing) && (!runs->count || wanted == missing))
        return FAIL(error,
                    "the files of run %d are missing: instrument_data/*/run_data/%d.run.zip and "
                    "corespace/run%d/core; " MISSING_FILES_ADVICE,
                    missing, missing, missing);
    if (!runs->count)
        return runs_refuse_if_unanalysed(bundle, error) && refuse_if_incomplete(bundle, error) &&
               FAIL(error, "this bundle holds no runs; record one in Instruments and save it");
    if (runs->count > MAX_BUNDLE_RUNS)
        return FAIL(error, "it holds more than the limit of %d runs", MAX_BUNDLE_RUNS);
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
