/* What a command is, and what it is given. A new one is a file and a row of the table in catalog.c.
 */
#ifndef TUI_CLI_COMMAND_H
#define TUI_CLI_COMMAND_H

#include "tui/cli/options.h"
#include "tui/cli/printer.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_REGRESSION = 3,
};

struct invocation {
    const struct loader *loader;
    FILE *out, *err;
    struct arguments arguments;
    struct path_list operands;   /* the words after the command's name */
    struct load_request request; /* its inputs are the operands that are files */
    enum output_format format;
    struct budget budget; /* of --fail-if; it decides the status of a command that succeeds */
    struct error error;   /* printed when the command returns, unless a signal ended it */
    bool error_is_urgent; /* even then: a recorder may have left tracing on */

    int64_t next_progress_ns;
    bool shows_progress;
};

struct command {
    const char *name; /* NULL for browsing, which needs none */
    const char *synopsis;
    const char *summary;
    const enum option *options; /* an OPTION_LIST() of those that it takes */
    size_t operands_before_files;
    bool takes_no_files;
    bool reads_runs; /* --run is not simply the one to load */
    enum exit_status (*run)(struct invocation *invocation);
};

/* Loads a trace, or with `saving` saves it too. Shows progress where stderr is a terminal, and
 * prints the trace's warnings there. Sets the invocation's error on failure. */
struct trace *command_load(struct invocation *invocation, const struct load_request *request,
                           const struct output_request *saving);

void command_print_warnings(struct invocation *invocation, const struct trace *trace);

/* Closes the trace, and turns any failure in reading it into the invocation's. */
enum exit_status command_finish(struct invocation *invocation, struct trace *trace);

/* For other long work: it shows in the same way, and is cancelled by Ctrl-C. */
struct progress command_progress(struct invocation *invocation);

/* Takes the progress line away, before anything else is printed. */
void command_hide_progress(struct invocation *invocation);

#define USAGE_ERROR(invocation, ...) (error_set(&(invocation)->error, __VA_ARGS__), EXIT_USAGE)

#endif
