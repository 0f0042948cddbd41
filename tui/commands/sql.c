#include "core/query/sql.h"
#include "tui/commands/inspect.h"

static bool show_bookmarks(struct invocation *invocation, struct trace *trace)
{
    if (!text_contains(text_of(invocation->operands.items[0]), TEXT("bookmarks")))
        return true;
    struct bookmarks bookmarks = {fingerprint_take(trace, &invocation->request, false)};
    const bool is_read = bookmarks_sync(&bookmarks, trace, &invocation->error);
    if (is_read)
        bookmarks_show_to_sql(&bookmarks, trace);
    else
        error_prefix(&invocation->error, "cannot read the bookmarks");
    bookmarks_clear(&bookmarks);
    return is_read;
}

static enum exit_status run_sql(struct invocation *invocation)
{
    struct trace *trace = command_load(invocation, &invocation->request, NULL);
    if (trace && show_bookmarks(invocation, trace)) {
        struct printer printer = {invocation->out, invocation->format, &invocation->budget};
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
    .options = OPTION_LIST(LOADING_OPTIONS, OPTION_FORMAT, OPTION_FAIL_IF, OPTION_ANYWAY),
    .operands_before_files = 1,
    .run = run_sql,
};
