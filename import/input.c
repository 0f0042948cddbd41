#include "import/input.h"

#include "core/base/arith.h"
#include "core/store/format.h"
#include "import/chrome/importer.h"
#include "import/common/io/inflate.h"
#include "import/instruments/archive/archive.h"
#include "import/instruments/bundle/importer.h"
#include "import/instruments/xctrace/xctrace.h"
#include "import/kdebug/kdebug.h"
#include "import/metrickit/metrickit.h"
#include "import/oslog/log_show.h"
#include "import/perf/perf.h"
#include "import/refusal.h"
#include "import/samply/samply.h"
#include "import/spindump/spindump.h"
#include "import/stacks/importers.h"

#include <sys/stat.h>

static const struct importer *const importers[] = {
    &kdebug_importer, /* first, since it takes the bundles that hold nothing but a raw capture */
    &bundle_importer,        &archive_importer, &xctrace_importer, &spindump_timeline_importer,
    &spindump_tree_importer, &samply_importer,  &chrome_importer,  &log_show_importer,
    &metrickit_importer,     &perf_importer,    &sample_importer,  &deep_copy_importer,
    &dtrace_importer,        &folded_importer, /* last, since its lines say the least about it */
};

static const struct importer *find_importer(const struct input *input)
{
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        if ((input->head.length <= PROBE_BYTES || importers[i]->may_begin_late) &&
            importers[i]->probe(input))
            return importers[i];
    return NULL;
}

static bool is_wrapping(struct text head)
{
    return folder_looks_like_zip(head) || folder_looks_like_tar(head);
}

/* A slow stream may take minutes to fill a head, so it is probed as it comes. Any other format is
 * read to the end that it has now, like any file. */
static void await_head(struct input *input, struct feed *feed)
{
    input->head = source_peek(input->source, 1);
    for (size_t probed = 0; probed < input->head.length;) {
        const struct importer *importer = is_wrapping(input->head) ? NULL : find_importer(input);
        if (importer && importer->streams)
            return;
        if (importer || is_wrapping(input->head) || format_recognizes(input->head))
            feed->follows = false;
        probed = input->head.length;
        input->head = source_peek_more(input->source, PROBE_BYTES);
    }
}

/* Text that nobody knows is looked into further, for the formats that may begin late. */
static const struct importer *probe_source(struct input *input, size_t most_bytes)
{
    const struct importer *importer = find_importer(input);
    for (size_t bytes = PROBE_BYTES; !importer && input->head.length == bytes &&
                                     bytes < most_bytes &&
                                     !memchr(input->head.data, '\0', PROBE_BYTES);) {
        bytes *= 4;
        input->head = source_peek(input->source, bytes);
        importer = find_importer(input);
    }
    return importer;
}

static struct source *open_member(struct folder *folder, const struct folder_file *file,
                                  struct error *error)
{
    struct source *source = folder_open_file(folder, file, error);
    return source ? source_decode(source) : NULL;
}

enum member_kind {
    MEMBER_OTHER,
    MEMBER_PERF_DATA,
    MEMBER_TRACE,
};

static enum member_kind probe_member(struct folder *folder, const struct folder_file *file)
{
    struct error ignored = {0};
    struct input input = {.source = open_member(folder, file, &ignored)};
    if (!input.source)
        return MEMBER_OTHER;
    input.head = source_peek(input.source, PROBE_BYTES);
    const bool is_trace =
        is_wrapping(input.head) || format_recognizes(input.head) ||
        probe_source(&input, MAX(MAX_PROBE_BYTES / folder->files.count, PROBE_BYTES));
    const bool is_perf_data = refusal_is_perf_data(input.head);
    source_close(input.source);
    return is_trace ? MEMBER_TRACE : is_perf_data ? MEMBER_PERF_DATA : MEMBER_OTHER;
}

/* The one file that is a trace, or else one whose refusal will say more than the folder's. NULL if
 * there is no such. */
static const struct folder_file *choose_member(struct folder *folder, struct error *error)
{
    const struct folder_file *chosen = NULL, *perf_data = NULL;
    if (folder->files.count == 1)
        return folder->files.items;
    for (size_t i = 0; i < MIN(folder->files.count, MAX_FILES_PROBED); i++) {
        const struct folder_file *file = &folder->files.items[i];
        if (file->is_alias || (chosen && folder_file_is_hidden(file)))
            continue;
        const enum member_kind kind = probe_member(folder, file);
        if (kind == MEMBER_PERF_DATA && !perf_data)
            perf_data = file;
        if (kind != MEMBER_TRACE)
            continue;
        if (chosen && !folder_file_is_hidden(chosen)) {
            error_set(error, "it holds several traces, such as %s and %s; %s", chosen->path,
                      file->path,
                      folder->directory ? "name those that you want"
                                        : "unpack it, and name those that you want");
            return NULL;
        }
        chosen = file;
    }
    return chosen ? chosen : perf_data;
}

/* `file_path` is where the same bytes can be read in place, or NULL. */
static bool unwrap(struct input *input, const char *file_path, struct error *error)
{
    input->folder = folder_looks_like_tar(input->head) ? folder_open_tar(input->source, error)
                    : file_path                        ? folder_open_zip(file_path, error)
                                : folder_open_zip_stream(input->source, error);
    source_close(input->source);
    input->source = NULL;
    input->head = NO_TEXT;
    input->is_packed = true;
    return input->folder != NULL;
}

static bool enter_member(struct opened_input *opened, const struct folder_file *file,
                         struct error *error)
{
    struct input *input = &opened->input;
    struct folder *folder = input->folder;
    char *name = string_printf("%s/%s", opened->name, file->path);
    free(opened->name);
    input->name = opened->name = name;
    input->folder = NULL;
    ARRAY_PUSH(&opened->wrappings, folder);
    if (folder->directory)
        opened->member_path =
            string_printf("%s%s%s", folder->directory,
                          text_ends_with(text_of(folder->directory), "/") ? "" : "/", file->path);
    ARRAY_EACH (const struct folder_file, other, &folder->files)
        opened->passed_over_count += other != file && !other->is_alias;
    if (opened->wrappings.count > MAX_WRAPPINGS)
        return FAIL(error, "its archives nest deeper than the limit of %d; unpack it first",
                    MAX_WRAPPINGS);
    if (folder_file_inflates_too_far(file))
        return inflation_fail(error);
    input->source = open_member(folder, file, error);
    if (!input->source)
        return false;
    input->is_packed |= input->source->inner != NULL;
    input->head = source_peek(input->source, PROBE_BYTES);
    return !is_wrapping(input->head) || unwrap(input, NULL, error);
}

static bool open_outermost(struct input *input, const char *path, struct feed *feed,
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
    input->is_packed = input->source != file;
    if (feed)
        await_head(input, feed);
    else
        input->head = source_peek(input->source, PROBE_BYTES);
    const bool can_seek = exists && S_ISREG(status.st_mode) && !input->is_packed;
    return !is_wrapping(input->head) || unwrap(input, can_seek ? path : NULL, error);
}

static bool refuse(const struct opened_input *opened, const char *path, struct error *error)
{
    const struct input *input = &opened->input;
    const struct folder *folder =
        input->folder || !opened->wrappings.count ? input->folder : opened->wrappings.items[0];
    refusal_explain(input, opened->member_path ? opened->member_path : path, error);
    struct buffer known = {0};
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        buffer_printf(&known, "%s, ", importers[i]->description);
    error_set(error,
              "%s; lanescope reads %sand its own databases. Text is UTF-8, or begins with a "
              "byte-order mark",
              !folder             ? "this is not a known format"
              : folder->directory ? "this folder holds no trace"
              : folder->zip       ? "this zip holds no trace"
                                  : "this tar holds no trace",
              known.data);
    buffer_clear(&known);
    return false;
}

bool input_open(struct opened_input *opened, const char *path, struct feed *feed,
                struct error *error)
{
    struct input *input = &opened->input;
    *opened = (struct opened_input){
        .name = text_copy(strcmp(path, "-") == 0 ? TEXT("stdin") : text_basename(text_of(path)))};
    input->name = opened->name;
    if (!open_outermost(input, path, feed, error))
        return false;
    while (input->folder && !(opened->importer = find_importer(input))) {
        const struct folder_file *member = choose_member(input->folder, error);
        if (!member)
            return refuse(opened, path, error);
        if (!enter_member(opened, member, error))
            return false;
    }
    const bool is_database = format_recognizes(input->head);
    if (!input->folder && !is_database)
        opened->importer = probe_source(input, MAX_PROBE_BYTES);
    if (feed && !(opened->importer && opened->importer->streams))
        feed->keep = NULL;
    return is_database || opened->importer || refuse(opened, path, error);
}

void input_close(struct opened_input *opened)
{
    source_close(opened->input.source);
    folder_close(opened->input.folder);
    while (opened->wrappings.count)
        folder_close(opened->wrappings.items[--opened->wrappings.count]);
    ARRAY_CLEAR(&opened->wrappings);
    free(opened->member_path);
    free(opened->name);
}
