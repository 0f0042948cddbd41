#include "core/load/load.h"

#include "core/base/write_behind.h"
#include "core/load/cache.h"
#include "core/load/symbolication.h"
#include "core/store/format.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool head_is(const char *path, bool (*test)(struct text head))
{
    char head[SQLITE_HEADER_BYTES];
    struct stat status;
    /* Not a pipe, since what is read here would be lost to the importer. */
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    const bool matches = test((struct text){head, fread(head, 1, sizeof head, file)});
    fclose(file);
    return matches;
}

bool load_is_database(const char *path)
{
    return head_is(path, format_recognizes);
}

static const char *saved_input(const struct load_request *request)
{
    return request->inputs.count == 1 && load_is_database(request->inputs.items[0])
               ? request->inputs.items[0]
               : NULL;
}

bool load_can_repeat(const struct load_request *request)
{
    for (size_t i = 0; i < request->inputs.count; i++) {
        struct stat status;
        if (stat(request->inputs.items[i], &status) != 0 ||
            !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
            return false;
    }
    return !saved_input(request);
}

static struct trace *open_saved(const char *path, int run, struct error *error)
{
    struct trace *trace = trace_open(path, error);
    if (trace && run != LAST_RUN && run != trace_loaded_run(trace)->number) {
        error_set(error,
                  "a database holds one run, and this one holds run %d; open the original "
                  "trace with --run %d",
                  trace_loaded_run(trace)->number, run);
        trace_close(trace);
        trace = NULL;
    }
    return trace;
}

struct trace *load_open_copy(const char *path, const struct load_request *request,
                             struct error *error)
{
    return format_migrate(path, &request->progress, error) ? open_saved(path, request->run, error)
                                                           : NULL;
}

char *load_title(const struct load_request *request)
{
    if (request->title)
        return xstrdup(request->title);
    if (!request->inputs.count)
        return xstrdup("Synthetic demo");
    struct text name = text_basename(text_of(request->inputs.items[0]));
    if (text_is(name, "-"))
        name = TEXT("stdin");
    if (request->inputs.count > 1)
        return string_printf("%.*s +%zu", TEXT_ARGS(name), request->inputs.count - 1);
    return text_copy(name);
}

/* What was read may then be part old and part new. */
static bool import_steadily(const struct loader *loader, const struct load_request *request,
                            struct writer *writer, struct error *error)
{
    const uint64_t identity = cache_identity(request->inputs);
    const bool is_imported = loader->import(request, writer, error);
    if (is_imported && identity && cache_identity(request->inputs) != identity)
        writer_warn_of_loss(
            writer, "input-changed",
            "the input changed while it was being read; open it again once it is complete");
    return is_imported;
}

static bool import_into(struct symbolication *symbolication, const char *path, struct error *error)
{
    const struct loader *loader = symbolication->loader;
    const struct load_request *request = symbolication->request;
    char *title = load_title(request);
    const struct writer_options options = symbolication_writer_options(symbolication, title);
    struct load_request first = *request;
    first.may_start_over = load_can_repeat(request);
    struct writer *writer = writer_new(path, &options, error);
    bool is_done = writer && import_steadily(loader, &first, writer, error);
    if (is_done && first.may_start_over && writer_wants_rereading(writer)) {
        writer_free(writer);
        symbolication_clear(symbolication);
        writer = truncate(path, 0) == 0 ? writer_new(path, &options, error) : NULL;
        is_done = writer ? import_steadily(loader, request, writer, error)
                         : FAIL(error, "cannot write the database: %s", strerror(errno));
    }
    is_done = is_done && writer_finish(writer, error);
    writer_free(writer);
    free(title);
    return is_done;
}

static bool copy_saved(const char *from, const struct load_request *request, const char *to,
                       struct error *error)
{
    struct db original;
    db_open(&original, from, DB_READ);
    const bool is_copied =
        format_check_version(&original, error) && db_copy(&original, to, &request->progress, error);
    db_close(&original);
    trace_close(is_copied ? load_open_copy(to, request, error) : NULL);
    if (error_is_set(error))
        error_prefix(error, from);
    return !error_is_set(error);
}

bool load_check_symbols(const struct load_request *request, struct error *error)
{
    for (size_t i = 0; i < request->symbols.count; i++)
        if (access(request->symbols.items[i], R_OK) != 0)
            return FAIL(error, "--symbols %s: %s", request->symbols.items[i], strerror(errno));
    return true;
}

static bool write_database(struct symbolication *symbolication, const char *path,
                           struct error *error)
{
    const struct load_request *request = symbolication->request;
    if (!load_check_symbols(request, error))
        return false;
    const char *saved = saved_input(request);
    const bool is_written =
        saved ? copy_saved(saved, request, path, error) : import_into(symbolication, path, error);
    return is_written && symbolication_apply(symbolication, path, error);
}

/* For a file that is to be published, and so must reach the disk. */
static bool write_durably(struct symbolication *symbolication, const struct temp_file *file,
                          struct error *error)
{
    struct write_behind behind = {0};
    write_behind_begin(&behind, file->descriptor);
    const bool is_written = write_database(symbolication, file->path, error);
    return (write_behind_end(&behind) ||
            FAIL(error, "cannot write the database: %s", strerror(EIO))) &&
           is_written;
}

static struct trace *open_cached(const char *entry_path)
{
    /* A damaged entry is simply made again. */
    struct error ignored = {0};
    struct trace *trace = cache_use(entry_path) ? trace_open(entry_path, &ignored) : NULL;
    if (trace)
        trace->cache_entry = xstrdup(entry_path);
    return trace;
}

static bool still_belongs_at(const struct load_request *request, const char *entry_path)
{
    char *path_now = cache_entry_path(request);
    const bool is_same = text_is(text_of(path_now), entry_path);
    free(path_now);
    return is_same;
}

/* The trace takes the temporary file. */
static struct trace *open_temp_file(struct temp_file *temp, struct error *error)
{
    struct trace *trace = trace_open(temp->path, error);
    if (trace) {
        trace->temp = *temp;
        *temp = (struct temp_file){0};
    }
    return trace;
}

/* Of a trace whose images are not known yet, this is a path where there is nothing. */
static struct trace *open_cached_as_named(struct symbolication *symbolication, const char *key_path)
{
    cache_read_images(key_path, &symbolication->images);
    symbolication_search(symbolication);
    char *entry_path = cache_named_path(key_path, &symbolication->images, symbolication->identity);
    struct trace *trace = entry_path ? open_cached(entry_path) : NULL;
    free(entry_path);
    symbolication_clear(symbolication);
    return trace;
}

static struct trace *publish(const struct symbolication *symbolication, struct temp_file *temp,
                             const char *key_path, struct error *error)
{
    char *entry_path =
        still_belongs_at(symbolication->request, key_path)
            ? cache_named_path(key_path, &symbolication->images, symbolication->identity)
            : NULL;
    FILE *lease = entry_path ? cache_publish(temp, entry_path) : NULL;
    struct trace *trace = lease ? trace_open(entry_path, error) : open_temp_file(temp, error);
    if (lease) {
        cache_write_images(key_path, &symbolication->images);
        fclose(lease);
    }
    free(entry_path);
    return trace;
}

/* Fails with no error if it is the cache that cannot be written. */
static struct trace *open_through_cache(const struct loader *loader,
                                        const struct load_request *request, const char *key_path,
                                        struct error *error)
{
    struct symbolication symbolication = {loader, request};
    struct trace *trace = open_cached_as_named(&symbolication, key_path);
    struct temp_file temp;
    if (trace || !temp_file_create_beside(&temp, key_path, 0600))
        return trace;
    if (write_durably(&symbolication, &temp, error))
        trace = publish(&symbolication, &temp, key_path, error);
    else if (!temp_file_has_room(&temp, &(struct error){0}))
        *error = (struct error){0};
    temp_file_remove(&temp);
    symbolication_clear(&symbolication);
    return trace;
}

static void blame_disk_if_full(const struct temp_file *temp, const char *advice,
                               struct error *error)
{
    struct error disk = {0};
    if (temp_file_has_room(temp, &disk))
        return;
    *error = (struct error){0};
    error_set(error, "%s; free some space, or %s", disk.message, advice);
}

static struct trace *open_uncached(const struct loader *loader, const struct load_request *request,
                                   struct error *error)
{
    struct temp_file temp;
    if (!temp_file_create(&temp, error))
        return NULL;
    struct symbolication symbolication = {loader, request};
    struct trace *trace =
        write_database(&symbolication, temp.path, error) ? open_temp_file(&temp, error) : NULL;
    symbolication_clear(&symbolication);
    if (!trace)
        blame_disk_if_full(&temp, "set TMPDIR", error);
    temp_file_remove(&temp);
    return trace;
}

struct trace *load_trace(const struct loader *loader, const struct load_request *request,
                         struct error *error)
{
    temp_file_sweep();
    const char *saved = saved_input(request);
    if (saved && !request->symbols.count && !head_is(saved, format_is_earlier)) {
        struct trace *trace = open_saved(saved, request->run, error);
        if (!trace)
            error_prefix(error, saved);
        if (!trace ||
            !symbolication_could_add(&(struct symbolication){loader, request}, &trace->db))
            return trace;
        trace_close(trace);
    }
    char *entry_path = request->skips_cache ? NULL : cache_entry_path(request);
    struct trace *trace =
        entry_path ? open_through_cache(loader, request, entry_path, error) : NULL;
    free(entry_path);
    return trace || error_is_set(error) ? trace : open_uncached(loader, request, error);
}

/* Whether a resolved path is that file, or lies in that folder. Names would not tell, since they
 * may differ by a link, a mount or their case. */
static bool is_within(const char *path, const struct stat *place)
{
    char *part = xstrdup(path);
    bool is_found = false;
    for (char *end = strchr(part, '\0'); end && !is_found; end = strrchr(part, '/')) {
        struct stat status;
        *end = '\0';
        is_found = stat(part, &status) == 0 && status.st_dev == place->st_dev &&
                   status.st_ino == place->st_ino;
    }
    free(part);
    return is_found;
}

static bool check_untouched(struct path_list inputs, const char *output, struct error *error)
{
    for (size_t i = 0; i < inputs.count; i++) {
        const char *input = inputs.items[i];
        struct stat status;
        if ((strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(input, &status)) == 0 &&
            is_within(output, &status))
            return FAIL(error, "writing %s would change the input %s; name another output", output,
                        input);
    }
    return true;
}

bool load_spares_inputs(const struct load_request *request, const char *path, struct error *error)
{
    char *output = output_resolve(path);
    /* A folder of symbols may well be the current one, so a new file may be made in it. */
    bool are_spared = check_untouched(request->inputs, output, error) &&
                      (access(output, F_OK) != 0 || load_is_database(output) ||
                       check_untouched(request->symbols, output, error));
    for (const struct import_option *option = request->options.items; option->name; option++)
        are_spared &= !option->names_files || check_untouched(option->values, output, error);
    free(output);
    return are_spared;
}

static bool begin_saving(struct output *output, const struct load_request *request,
                         struct output_request saving, struct error *error)
{
    static const struct output_kind kind = {"a saved database", format_recognizes, 0666, true};
    return load_spares_inputs(request, saving.path, error) &&
           output_begin(output, saving, &kind, error);
}

/* A journal that another program left beside the earlier database would be applied to this one. */
static bool finish_saving(struct output *output, const struct load_request *request,
                          struct error *error)
{
    static const char *const suffixes[] = {"-journal", "-wal", "-shm"};
    if (request->last_touch.run &&
        !request->last_touch.run(request->last_touch.context, output->temp.path, error))
        return false;
    const bool replaces_database = load_is_database(output->final_path);
    if (!output_publish(output, error))
        return false;
    for (size_t i = 0; replaces_database && i < COUNT_OF(suffixes); i++) {
        char *path = string_printf("%s%s", output->final_path, suffixes[i]);
        unlink(path);
        free(path);
    }
    return true;
}

struct trace *load_and_save(const struct loader *loader, const struct load_request *request,
                            struct output_request saving, struct error *error)
{
    struct output output = {0};
    struct symbolication symbolication = {loader, request};
    bool is_saved = begin_saving(&output, request, saving, error);
    if (is_saved && !(is_saved = write_durably(&symbolication, &output.temp, error)))
        blame_disk_if_full(&output.temp, "name another output", error);
    symbolication_clear(&symbolication);
    is_saved = is_saved && finish_saving(&output, request, error);
    output_end(&output);
    return is_saved ? trace_open(saving.path, error) : NULL;
}

bool load_save_open(const struct load_request *request, struct trace *trace,
                    struct output_request saving, struct error *error)
{
    struct output output = {0};
    const bool is_saved = begin_saving(&output, request, saving, error) &&
                          trace_copy(trace, output.temp.path, &request->progress, error) &&
                          finish_saving(&output, request, error);
    output_end(&output);
    return is_saved;
}
