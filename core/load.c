#include "core/load.h"

#include "core/base/thread.h"
#include "core/cache.h"
#include "core/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define TICKS_PER_SYNC 25

bool load_is_database(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char head[sizeof magic] = {0};
    struct stat status;
    /* Not a pipe, since what is read here would be lost to the importer. */
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    const bool matches =
        fread(head, sizeof head, 1, file) == 1 && memcmp(head, magic, sizeof magic) == 0;
    fclose(file);
    return matches;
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
    if (!trace)
        error_prefix(error, path);
    return trace;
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

static bool import_into(const struct loader *loader, const struct load_request *request,
                        const char *path, struct error *error)
{
    char *title = load_title(request);
    const struct writer_options options = {title, loader->demangle, request->progress};
    struct writer *writer = writer_new(path, &options, error);
    const bool is_done =
        writer && loader->import(request, writer, error) && writer_finish(writer, error);
    writer_free(writer);
    free(title);
    return is_done;
}

static bool copy_saved(const char *from, const struct load_request *request, const char *to,
                       struct error *error)
{
    struct trace *original = open_saved(from, request->run, error);
    const bool is_copied = original && db_copy(&original->db, to, &request->progress, error);
    if (original && !is_copied)
        error_prefix(error, from);
    trace_close(original);
    return is_copied;
}

bool load_add_symbols(const struct loader *loader, const struct load_request *request,
                      const char *path, struct error *error)
{
    if (!request->symbols.count)
        return true;
    struct naming *naming = naming_begin(path, &request->progress, error);
    const bool is_done = naming && loader->symbolicate(request->symbols, naming, error) &&
                         naming_finish(naming, error);
    naming_free(naming);
    return is_done;
}

static bool write_database(const struct loader *loader, const struct load_request *request,
                           const char *path, struct error *error)
{
    /* Symbols are read last, and a slip of the pen should not cost a long import. */
    for (size_t i = 0; i < request->symbols.count; i++)
        if (access(request->symbols.items[i], R_OK) != 0)
            return FAIL(error, "--symbols %s: %s", request->symbols.items[i], strerror(errno));
    const char *saved = saved_input(request);
    const bool is_written =
        saved ? copy_saved(saved, request, path, error) : import_into(loader, request, path, error);
    return is_written && load_add_symbols(loader, request, path, error);
}

static struct trace *open_cached(const char *entry_path)
{
    /* A damaged entry is simply made again. */
    struct error ignored = {0};
    struct trace *trace = trace_open(entry_path, &ignored);
    if (trace) {
        trace->cache_entry = xstrdup(entry_path);
        cache_touch(entry_path);
    }
    return trace;
}

static struct trace *write_and_open(const struct loader *loader, const struct load_request *request,
                                    const char *entry_path, struct error *error)
{
    struct draft draft;
    const bool is_for_cache = entry_path && draft_begin(&draft, entry_path);
    if (!is_for_cache && !draft_begin_temporary(&draft, error))
        return NULL;
    struct trace *trace =
        write_database(loader, request, draft.path, error) ? trace_open(draft.path, error) : NULL;
    if (trace && is_for_cache && rename(draft.path, entry_path) == 0)
        cache_trim(entry_path);
    draft_end(&draft);
    return trace;
}

struct trace *load_trace(const struct loader *loader, const struct load_request *request,
                         struct error *error)
{
    const char *saved = saved_input(request);
    if (saved && !request->symbols.count)
        return open_saved(saved, request->run, error);
    char *entry_path = request->skips_cache ? NULL : cache_entry_path(request);
    struct trace *trace = entry_path ? open_cached(entry_path) : NULL;
    if (!trace)
        trace = write_and_open(loader, request, entry_path, error);
    free(entry_path);
    return trace;
}

/* Where `path` would be, with links followed, whether or not it exists. */
static char *resolve_output(const char *path)
{
    char *resolved = realpath(path, NULL);
    if (resolved)
        return resolved;
    const struct text name = text_basename(text_of(path));
    char *folder = string_printf("%.*s.", (int)(name.data - path), path);
    char *resolved_folder = realpath(folder, NULL);
    resolved =
        string_printf("%s/%.*s", resolved_folder ? resolved_folder : folder, TEXT_ARGS(name));
    free(resolved_folder);
    free(folder);
    return resolved;
}

static bool check_untouched(struct path_list inputs, const char *output, struct error *error)
{
    for (size_t i = 0; i < inputs.count; i++) {
        const bool is_stdin = strcmp(inputs.items[i], "-") == 0;
        char *input = realpath(is_stdin ? "/dev/stdin" : inputs.items[i], NULL);
        const size_t length = input ? strlen(input) : 0;
        const bool is_touched = input && strncmp(output, input, length) == 0 &&
                                (output[length] == '\0' || output[length] == '/');
        free(input);
        if (is_touched)
            return FAIL(error, "writing %s would change the input %s; name another output", output,
                        inputs.items[i]);
    }
    return true;
}

static bool check_output(const struct load_request *request, const char *output,
                         struct error *error)
{
    struct stat status;
    if (stat(output, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL(error, "%s is not a regular file; name another output", output);
    /* A folder of symbols may well be the current one, so a database may be saved in it. */
    return check_untouched(request->inputs, output, error) &&
           (access(output, F_OK) != 0 || load_is_database(output) ||
            check_untouched(request->symbols, output, error));
}

/* Sends a draft to disk while it is still being written, so that the last fsync() is short. */
struct write_behind {
    int descriptor;
    atomic_bool is_done;
};

static void *keep_syncing(void *context)
{
    struct write_behind *behind = context;
    for (int64_t ticks = 1; !behind->is_done; ticks++) {
        nanosleep(&(struct timespec){.tv_nsec = 10 * NS_PER_MS}, NULL);
        if (ticks % TICKS_PER_SYNC == 0 && fsync(behind->descriptor) != 0)
            return behind; /* the system reports a failed write only once */
    }
    return NULL;
}

static bool write_durably(const struct loader *loader, const struct load_request *request,
                          const struct draft *draft, struct error *error)
{
    struct write_behind behind = {.descriptor = draft->descriptor};
    pthread_t thread;
    const bool has_thread = thread_start(&thread, keep_syncing, &behind);
    const bool is_written = write_database(loader, request, draft->path, error);
    void *failure = NULL;
    behind.is_done = true;
    if (has_thread)
        pthread_join(thread, &failure);
    return is_written && (!failure || FAIL(error, "cannot write %s to disk", draft->path));
}

struct trace *load_and_save(const struct loader *loader, const struct load_request *request,
                            const char *path, struct error *error)
{
    char *output = resolve_output(path);
    struct trace *trace = NULL;
    struct draft draft;
    if (check_output(request, output, error) && draft_begin(&draft, output)) {
        if (write_durably(loader, request, &draft, error) && draft_publish(&draft, output))
            trace = trace_open(output, error);
        else
            error_set(error, "cannot write %s: %s", path, strerror(errno));
        draft_end(&draft);
    } else {
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    }
    free(output);
    return trace;
}

bool load_save_open(const struct load_request *request, struct trace *trace, const char *path,
                    struct error *error)
{
    char *output = resolve_output(path);
    struct draft draft;
    bool is_saved = check_output(request, output, error) && draft_begin(&draft, output);
    if (is_saved) {
        is_saved = db_copy(&trace->db, draft.path, &request->progress, error) &&
                   draft_publish(&draft, output);
        const int reason = errno;
        draft_end(&draft);
        errno = reason;
    }
    if (!is_saved)
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    free(output);
    return is_saved;
}
