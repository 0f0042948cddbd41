/* Opens each input, finds its format by content, and hands it to that importer. */
#include "import/import.h"

#include "import/archive/archive.h"
#include "import/bundle/bundle.h"
#include "import/demo/demo.h"
#include "import/io/inflate.h"
#include "import/json/formats.h"
#include "import/kdebug/kdebug.h"
#include "import/package/package.h"
#include "import/text/formats.h"
#include "import/xctrace/xctrace.h"

#include <sys/stat.h>

static const struct importer *const importers[] = {
    &kdebug_importer, /* first, since it takes the bundles that hold nothing but a raw capture */
    &bundle_importer,   &archive_importer, &xctrace_importer, &chrome_importer,
    &log_show_importer, &perf_importer,    &sample_importer,  &deep_copy_importer,
    &dtrace_importer,   &folded_importer, /* last, since its lines say the least about it */
};

static const struct importer *find_importer(const struct input *input)
{
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        if (importers[i]->probe(input))
            return importers[i];
    return NULL;
}

static bool refuse(const struct input *input, struct error *error)
{
    if (input->source && source_failure(input->source))
        return FAIL(error, "%s", source_failure(input->source));
    if (input->source && !input->head.length)
        return FAIL(error, "the file is empty");
    if (text_starts_with(input->head, "SQLite format 3"))
        return FAIL(error, "a saved database must be opened alone, as an uncompressed file");
    struct buffer known = {0};
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        buffer_printf(&known, "%s, ", importers[i]->description);
    error_set(error, "%s; lanescope reads %sand its own databases",
              !input->folder       ? "this is not a known format"
              : input->folder->zip ? "this zip holds no trace"
                                   : "this folder holds no trace",
              known.data);
    buffer_clear(&known);
    return false;
}

/* A slow stream may take minutes to fill a head, so it is probed as it comes. Any other format is
 * read to the end that it has now, like any file. */
static void await_head(struct input *input, struct feed *feed)
{
    input->head = source_peek(input->source, 1);
    for (size_t probed = 0; probed < input->head.length;) {
        const struct importer *importer = find_importer(input);
        if (importer && importer->is_streamed)
            return;
        if (importer || folder_looks_like_zip(input->head))
            feed->follows = false;
        probed = input->head.length;
        input->head = source_peek_more(input->source, PROBE_BYTES);
    }
}

static bool open_input(const char *path, struct feed *feed, struct input *input,
                       struct error *error)
{
    struct stat status;
    const bool exists = strcmp(path, "-") != 0 && stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return (input->folder = folder_open_directory(path, error)) != NULL;

    struct source *file = source_open_fed(path, feed, error);
    if (!file)
        return false;
    input->source = source_decode(file);
    if (feed)
        await_head(input, feed);
    else
        input->head = source_peek(input->source, PROBE_BYTES);
    if (!folder_looks_like_zip(input->head))
        return true;

    const bool can_seek = exists && S_ISREG(status.st_mode) && input->source == file;
    input->folder =
        can_seek ? folder_open_zip(path, error) : folder_open_zip_stream(input->source, error);
    source_close(input->source);
    input->source = NULL;
    input->head = NO_TEXT;
    return input->folder != NULL;
}

/* Whatever goes wrong here is told when the input is loaded. */
static void survey_path(struct import *import, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return;
    struct input input = {.name = path};
    struct error ignored = {0};
    const struct importer *importer =
        open_input(path, NULL, &input, &ignored) ? find_importer(&input) : NULL;
    if (importer && importer->survey)
        importer->survey(import, &input);
    source_close(input.source);
    folder_close(input.folder);
}

static bool import_path(struct import *import, const char *path, struct error *error)
{
    struct input input = {.name = strcmp(path, "-") == 0 ? "stdin" : path};
    struct feed feed = import->request->feed;
    bool is_loaded = open_input(path, feed.goes_on ? &feed : NULL, &input, error);
    if (is_loaded) {
        const struct importer *importer = find_importer(&input);
        is_loaded = importer ? importer->load(import, &input, error) : refuse(&input, error);
        is_loaded = is_loaded && inflation_check(input.source, error);
    }
    if (!is_loaded)
        error_prefix(error, input.name);
    source_close(input.source);
    folder_close(input.folder);
    return is_loaded;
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
    is_loaded = is_loaded && exports_finish(&import, error);
    if (is_loaded && !import.has_chosen_run && request->run > 1)
        is_loaded = FAIL(error, "there is no run %d: this recording has only one", request->run);
    if (is_loaded)
        mapping_finish(import.mapping);
    is_loaded = is_loaded && packages_finish(&import, error);
    packages_free(import.packages);
    exports_free(import.exports);
    mapping_free(import.mapping);
    return is_loaded;
}
