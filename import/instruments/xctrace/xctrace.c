/* Gathers the exports of one recording from files, folders and zips.
 *
 *   xml.c            bytes to tags
 *   export.c         tags to nodes and rows; toc.c for a table of contents
 *   elements.c       a row's elements to cells, with values.c and stacks.c; items.c keeps them
 *   table_loader.c   rows to the mapping, each fact once; details.c for rows with no schema
 *   witnesses.c      whether the documents are of one recording */
#include "import/instruments/xctrace/xctrace.h"

#include "core/base/arith.h"
#include "import/common/io/inflate.h"
#include "import/instruments/xctrace/exports.h"

#define MAX_LISTED_RUNS 20

/* NULL if the file is no export. */
static struct source *open_export(struct folder *folder, const struct folder_file *file,
                                  struct error *why)
{
    struct source *source = folder_open_file(folder, file, why);
    if (!source)
        return NULL;
    source = source_decode(source);
    if (export_is_recognised(source_peek(source, PROBE_BYTES)))
        return source;
    if (source_failure(source))
        error_set(why, "%s", source_failure(source));
    source_close(source);
    return NULL;
}

static bool probe(const struct input *input)
{
    if (!input->folder)
        return export_is_recognised(input->head);
    bool is_found = false;
    for (size_t i = 0; !is_found && i < MIN(input->folder->files.count, MAX_FILES_PROBED); i++) {
        struct error ignored = {0};
        struct source *source =
            open_export(input->folder, &input->folder->files.items[i], &ignored);
        is_found = source != NULL;
        source_close(source);
    }
    return is_found;
}

static struct exports *exports_of(struct import *import)
{
    if (!import->exports) {
        struct exports *exports = import->exports = xcalloc(1, sizeof *exports);
        exports->writer = exports->witnesses.writer = import->writer;
        exports->wanted_run = import->request->run;
        table_loader_init(&exports->loader, import->mapping, import->writer);
        exports->details = (struct details){&exports->loader, import->writer};
    }
    return import->exports;
}

static void survey(struct import *import, const struct input *input)
{
    if (!input->folder) {
        export_survey(exports_of(import), input->source);
        return;
    }
    ARRAY_EACH (const struct folder_file, file, &input->folder->files) {
        struct error ignored = {0};
        struct source *source = file->is_alias ? NULL : open_export(input->folder, file, &ignored);
        if (source)
            export_survey(exports_of(import), source);
        source_close(source);
    }
}

static bool load_member(struct exports *exports, const struct input *input,
                        const struct folder_file *file, struct error *error)
{
    struct error why = {0};
    struct source *source = open_export(input->folder, file, &why);
    char *name = string_printf("%s/%s", input->name, file->path);
    const bool is_read =
        !source || (folder_file_inflates_too_far(file) ? inflation_fail(error)
                                                       : export_read(exports, name, source, error));
    if (error_is_set(&why))
        writer_warn_of_loss(exports->writer, "file-unreadable",
                            "files could not be read, such as %s: %s", name, why.message);
    else if (!source && text_ends_with(text_of(name), ".xml"))
        writer_warn(exports->writer, "xml-not-export",
                    "XML files that are empty or no export were passed over, such as %s", name);
    else if (!source)
        writer_report(exports->writer, SEVERITY_NOTE, "file-not-export", 1,
                      "files that are no export were passed over, such as %s", name);
    source_close(source);
    free(name);
    return is_read;
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    struct exports *exports = exports_of(import);
    exports->input_count++;
    survey(import, input);
    if (!input->folder)
        return export_read(exports, clocks_current(&import->clocks)->name, input->source, error);
    ARRAY_EACH (const struct folder_file, file, &input->folder->files)
        if (!file->is_alias && !load_member(exports, input, file, error))
            return false;
    return true;
}

const struct importer xctrace_importer = {
    "xctrace's XML exports", probe, load, survey, .origin = &instruments_origin,
    .clock = ON_RUN_CLOCK};

/* For when no node named a run: those on offer are then the table of contents', or else just one.
 */
static void offer_listed_runs(struct exports *exports)
{
    for (int position = 1; position <= (int)MAX(exports->toc.runs.count, 1); position++) {
        ARRAY_PUSH(&exports->positions, position);
        if (exports->wanted_run == LAST_RUN ||
            exports->wanted_run == toc_run_number(&exports->toc, position))
            exports->loaded_position = position;
    }
}

static bool describe_runs(struct exports *exports, struct error *error)
{
    const bool has_other_rows = exports->positions.count > 1;
    if (!exports->positions.count)
        offer_listed_runs(exports);
    const int loaded = toc_run_number(&exports->toc, exports->loaded_position);
    toc_describe(&exports->toc, loaded, exports->writer);
    struct buffer others = {0};
    int other_count = 0;
    ARRAY_EACH (const int, position, &exports->positions) {
        const int number = toc_run_number(&exports->toc, *position);
        writer_add_run(exports->writer,
                       &(struct run){number, number == loaded, NO_TEXT, NO_TIME, NO_DURATION});
        if (number != loaded && ++other_count <= MAX_LISTED_RUNS)
            buffer_printf(&others, "%s%d", others.length ? ", " : "", number);
    }
    if (other_count > MAX_LISTED_RUNS)
        buffer_printf(&others, " and %d more", other_count - MAX_LISTED_RUNS);
    if (!loaded)
        error_set(error, "there is no run %d; the exports are of run %s", exports->wanted_run,
                  buffer_string(&others));
    else if (has_other_rows)
        writer_warn(exports->writer, "runs-left-out",
                    "run %d is loaded, and the exports also hold run %s; choose with --run", loaded,
                    buffer_string(&others));
    buffer_clear(&others);
    return loaded != 0;
}

bool exports_finish(struct import *import, struct error *error)
{
    struct exports *exports = import->exports;
    if (!exports)
        return true;
    const struct path_list inputs = import->request->inputs;
    const bool is_alone = exports->input_count == inputs.count;
    if (is_alone && !exports->node_count && !exports->toc.runs.count)
        return FAIL(error,
                    "%s: the export holds no table: it is cut short, or its --xpath matched "
                    "nothing. `xctrace export --toc` lists the tables of a recording",
                    strcmp(inputs.items[0], "-") == 0 ? "stdin" : inputs.items[0]);
    if (!witnesses_agree(&exports->witnesses, error) || !describe_runs(exports, error))
        return false;
    import->has_chosen_run = true;
    if (is_alone && !exports->node_count)
        toc_advise(&exports->toc, exports->loaded_position, exports->writer);

    details_finish(&exports->details);
    toc_name_counters(&exports->toc, exports->loaded_position, import->mapping, exports->writer);
    return table_loader_finish(&exports->loader, error);
}

void exports_free(struct exports *exports)
{
    if (!exports)
        return;
    table_loader_clear(&exports->loader);
    details_clear(&exports->details);
    toc_clear(&exports->toc);
    witnesses_clear(&exports->witnesses);
    map_clear(&exports->has_position);
    ARRAY_CLEAR(&exports->positions);
    free(exports);
}
