#include "tui/commands/inspect.h"

enum exit_status save_database(struct invocation *invocation)
{
    const struct output_request saving = option_output(&invocation->arguments);
    if (!saving.path || !saving.path[0])
        return USAGE_ERROR(invocation, "name the database to write with -o OUT.db");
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
