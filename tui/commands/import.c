#include "tui/commands/inspect.h"

/* A store that cannot be read should not cost the import. */
static bool add_bookmarks(void *context, const char *path, struct error *error)
{
    struct invocation *invocation = context;
    struct trace *trace = trace_open(path, error);
    if (!trace)
        return false;
    struct bookmarks bookmarks = {fingerprint_take(trace, &invocation->request, false)};
    struct error reading = {0};
    const bool has_all = bookmarks_sync(&bookmarks, trace, &reading);
    trace_close(trace);
    if (!has_all) {
        command_hide_progress(invocation);
        print_line(invocation->err, "lanescope: warning: cannot read the bookmarks: %s",
                   reading.message);
    }
    const bool is_added = !has_all || bookmarks_save(&bookmarks, path, error);
    bookmarks_clear(&bookmarks);
    return is_added;
}

enum exit_status save_database(struct invocation *invocation)
{
    const struct output_request saving = option_output(&invocation->arguments);
    if (!saving.path || !saving.path[0])
        return USAGE_ERROR(invocation, "name the database to write with -o OUT.db");
    invocation->request.last_touch.run = add_bookmarks;
    invocation->request.last_touch.context = invocation;
    struct trace *trace = command_load(invocation, &invocation->request, &saving);
    if (trace && trace->runs.count > 1) {
        struct buffer others = {0};
        ARRAY_EACH (const struct run_info, run, &trace->runs)
            if (!run->is_loaded)
                buffer_printf(&others, "%s%d", others.length ? ", " : "", run->number);
        print_line(invocation->err,
                   "lanescope: saved run %d and left out %s %s; --run picks another",
                   trace_loaded_run(trace)->number, trace->runs.count > 2 ? "runs" : "run",
                   buffer_string(&others));
        buffer_clear(&others);
    }
    return command_finish(invocation, trace);
}

const struct command import_command = {
    .name = "import",
    .synopsis = "-o OUT.db FILE...",
    .summary = "save the database, which is then a FILE like any other",
    .options = OPTION_LIST(LOADING_OPTIONS, OUTPUT_OPTIONS),
    .run = save_database,
};
