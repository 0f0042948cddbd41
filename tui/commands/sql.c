#include "core/query/sql.h"
#include "tui/commands/inspect.h"

static enum exit_status run_sql(struct invocation *invocation)
{
    struct trace *trace = command_load(invocation, &invocation->request, NULL);
    if (trace) {
        struct printer printer = {.file = invocation->out, .format = invocation->format};
        const struct result_sink sink = printer_sink(&printer);
        const struct sql_request request = {invocation->operands.items[0], trace->extent,
                                            command_progress(invocation)};
        command_hide_progress(invocation); /* rows may be going to the same terminal */
        sql_run(trace, &request, &sink, &invocation->error);
        printer_finish(&printer);
    }
    return command_finish(invocation, trace);
}

const struct command sql_command = {
    .name = "sql",
    .synopsis = "QUERY FILE...",
    .summary = "run read-only SQL on the trace's tables",
    .options = OPTION_LIST(LOADING_OPTIONS, OPTION_FORMAT),
    .operands_before_files = 1,
    .run = run_sql,
};
