#include "import/refusal.h"

#include "core/store/format.h"
#include "import/common/io/lines.h"
#include "import/common/json/extent.h"
#include "import/kdebug/container.h"
#include "import/stacks/importers.h"

#include <unistd.h>

#define LFS_OPENING "version https://git-lfs."
#define LFS_REMEDY "a Git LFS pointer, and not the file itself; fetch that with `git lfs pull`"
#define SHORTEST_LFS_POINTER_BYTES 120
#define LONGEST_LFS_POINTER_BYTES 140

const struct folder_file *refusal_find_stand_in(struct folder *folder, const char **remedy)
{
    ARRAY_EACH (const struct folder_file, file, &folder->files) {
        *remedy = file->is_broken_link ? folder_explain_broken_link(folder) : LFS_REMEDY;
        if (file->is_broken_link)
            return file;
        if (file->size_bytes < SHORTEST_LFS_POINTER_BYTES ||
            file->size_bytes > LONGEST_LFS_POINTER_BYTES)
            continue;
        struct source *source = folder_open_file(folder, file, &(struct error){0});
        const bool is_pointer =
            source && text_starts_with(source_peek(source, sizeof LFS_OPENING), LFS_OPENING);
        source_close(source);
        if (is_pointer)
            return file;
    }
    return NULL;
}

/* For a line that is to be pasted into a shell. The caller frees it. */
static char *shell_word(struct text path)
{
    struct buffer word = {0};
    buffer_add_string(&word, text_starts_with(path, "-") ? "'./" : "'");
    for (size_t i = 0; i < path.length; i++)
        buffer_add(&word, path.data[i] == '\'' ? TEXT("'\\''") : (struct text){path.data + i, 1});
    buffer_add_char(&word, '\'');
    return word.data;
}

/* The path up to the end of a folder on it whose name ends so, or no text. */
static struct text holder_named(const char *path, const char *suffix)
{
    const char *found = strstr(path, label_printf("%s/", suffix).text);
    return found ? (struct text){path, (size_t)(found - path) + strlen(suffix)} : NO_TEXT;
}

static bool holds_log_chunks(const struct folder *folder)
{
    ARRAY_EACH (const struct folder_file, file, &folder->files)
        if (text_ends_with(text_of(file->path), ".tracev3"))
            return true;
    return false;
}

static void explain_log(const struct input *input, const char *path, struct error *error)
{
    struct text archive = holder_named(path, ".logarchive");
    if (!archive.data)
        archive = input->is_packed || !input->folder ? TEXT("NAME.logarchive") : text_of(path);
    char *word = shell_word(archive);
    error_set(error,
              "this is the unified log in Apple's own form; on a Mac, turn it into JSON with `log "
              "show --archive %s --style ndjson --signpost > log.ndjson`",
              word);
    free(word);
}

bool refusal_is_perf_data(struct text head)
{
    return text_starts_with(head, "PERFILE2") || text_starts_with(head, "2ELIFREP");
}

static void explain_perf_data(const struct input *input, const char *path, struct error *error)
{
    struct text name = input->is_packed || strcmp(path, "-") == 0
                           ? TEXT("perf.data")
                           : (struct text){path, strlen(path)};
    /* `perf record --threads` makes a folder, with the header in this file. */
    if (text_ends_with(name, ".data/data"))
        name.length -= strlen("/data");
    char *word = shell_word(name);
    error_set(error,
              "this is perf's own binary file; %sopen its text with `perf script -i %s | "
              "lanescope -`",
              input->is_packed ? "unpack it, and " : "", word);
    free(word);
}

static bool has_line_starting(struct text head, const char *start)
{
    for (struct text line; lines_take(&head, &line);)
        if (text_starts_with(line, start))
            return true;
    return false;
}

/* What one of Apple's reports is, if it holds no profile; or NULL. An .ips file has a line of JSON
 * that gives its type, and Console's copy of a crash has the same as text. */
static const char *name_of_report(struct text head)
{
    const struct text json = text_starts_with(text_trim(head), "{") ? head : NO_TEXT;
    const struct text type = json_glance(json, 1, "bug_type");
    if (text_starts_with(type, "\"309\"") || json_glance(json, 1, "faultingThread").data ||
        has_line_starting(head, "Exception Type:"))
        return "a crash report, with one stack for each thread at one instant";
    if (text_starts_with(type, "\"288\""))
        return "a stackshot report, with one stack for each thread at one instant";
    if (text_starts_with(type, "\"298\""))
        return "a Jetsam report of memory use";
    if (type.data)
        return "an .ips report without sampled stacks";
    if (json_glance(json, 1, "timeStampBegin").data)
        return "a MetricKit payload without call stacks";
    return NULL;
}

/* A keyed archive, a store's description or the list of a run's problems, as bundles hold them. */
static bool looks_like_part_of_bundle(struct text head)
{
    return (text_starts_with(head, "bplist") && text_contains(head, TEXT("com.apple.xray"))) ||
           text_starts_with(head, "<schema name=") ||
           (text_starts_with(head, SQLITE_MAGIC) && text_contains(head, TEXT("ZISSUE")));
}

static void explain_content(const struct input *input, const char *path, struct error *error)
{
    const struct text head = input->head;
    if (source_failure(input->source))
        error_set(error, "%s", source_failure(input->source));
    else if (!head.length)
        error_set(error, "the file is empty");
    else if (text_starts_with(head, LFS_OPENING))
        error_set(error, "this is " LFS_REMEDY);
    else if (refusal_is_perf_data(head))
        explain_perf_data(input, path, error);
    else if (container_is_unified_log(head))
        explain_log(input, path, error);
    else if (has_line_starting(head, "dtrace: "))
        error_set(error, DTRACE_WITHOUT_STACKS);
    else if (name_of_report(head))
        error_set(error,
                  "this is %s, and no profile; of Apple's reports, lanescope reads those of hangs, "
                  "spins, CPU use and disk writes, and MetricKit's diagnostics",
                  name_of_report(head));
}

static bool is_bundle(const char *folder)
{
    static const char *const landmarks[] = {"form.template", "corespace", "instrument_data",
                                            "Trace1.run"};
    bool has_landmark = false;
    for (size_t i = 0; i < COUNT_OF(landmarks); i++) {
        char *path = string_printf("%s/%s", folder, landmarks[i]);
        has_landmark |= access(path, F_OK) == 0;
        free(path);
    }
    return has_landmark && text_ends_with(text_of(folder), ".trace");
}

/* The bundle that a path lies in, or NULL. The caller frees it. */
static char *bundle_around(const char *path)
{
    char *folder = realpath(path, NULL);
    for (char *slash; folder && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if (is_bundle(folder))
            return folder;
    }
    free(folder);
    return NULL;
}

void refusal_explain(const struct input *input, const char *path, struct error *error)
{
    if (input->source)
        explain_content(input, path, error);
    else if (holds_log_chunks(input->folder))
        explain_log(input, path, error);

    char *bundle = bundle_around(path);
    if (bundle && input->folder)
        *error = (struct error){0}; /* its run archives pass for several traces */
    if (bundle)
        error_set(error, "this is a part of a bundle; open the whole of %s", bundle);
    else if (looks_like_part_of_bundle(input->head))
        error_set(error, "this is one file from inside a .trace bundle; open the whole bundle");
    else if (text_starts_with(input->head, SQLITE_MAGIC))
        error_set(error, "this SQLite database was not saved by lanescope");
    free(bundle);
}
