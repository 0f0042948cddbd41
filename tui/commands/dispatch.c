/* Finds the command, checks the command line against it, and reports how it ended. */
#include "tui/commands/dispatch.h"

#include "tui/commands/catalog.h"
#include "tui/screen/signals.h"

#include <errno.h>
#include <sys/stat.h>

static bool read_format(struct invocation *invocation)
{
    static const char *const names[] = {"table", "tsv", "csv", "json", "markdown", NULL};
    const size_t choice = option_choice(&invocation->arguments, OPTION_FORMAT, names);
    invocation->format = (enum output_format)choice;
    return names[choice] ||
           FAIL(&invocation->error, "--format takes table, markdown, tsv, csv or json, not '%s'",
                option_value(&invocation->arguments, OPTION_FORMAT));
}

static bool read_request(struct invocation *invocation, const struct command *command)
{
    const struct arguments *arguments = &invocation->arguments;
    struct load_request *request = &invocation->request;
    request->skips_cache = option_is_given(arguments, OPTION_NO_CACHE);
    request->symbols = option_values(arguments, OPTION_SYMBOLS);
    request->options = option_for_import(arguments);

    const char *run = option_value(arguments, OPTION_RUN);
    return (!run || command->reads_runs ||
            option_read_run(run, &request->run, &invocation->error)) &&
           invocation->loader->check_options(&request->options, &invocation->error);
}

static bool check_sources(struct invocation *invocation)
{
    const struct path_list folders = option_values(&invocation->arguments, OPTION_SOURCES);
    struct stat status;
    for (size_t i = 0; i < folders.count; i++)
        if (stat(folders.items[i], &status) != 0 || !S_ISDIR(status.st_mode))
            return FAIL(&invocation->error, "--sources takes a folder, and '%s' is not one",
                        folders.items[i]);
    return true;
}

static bool check_usage(struct invocation *invocation, const struct command *command)
{
    const struct arguments *arguments = &invocation->arguments;
    struct error *error = &invocation->error;
    const char *name = command->name ? command->name : "browsing";
    for (enum option option = 0; option < OPTION_LIMIT; option++)
        if (option_is_given(arguments, option) && !option_list_has(command->options, option))
            return FAIL(error, "%s does not take --%s", name, option_specs[option].name);

    const size_t skipped = command->name != NULL;
    const size_t count = arguments->words.count - skipped;
    const size_t leading = command->operands_before_files;
    if (command->takes_no_files ? count != leading : count <= leading)
        return command->name ? FAIL(error, "usage: lanescope %s %s", name, command->synopsis)
                             : FAIL(error, "name a trace to open, or try `lanescope demo`");
    invocation->operands = (struct path_list){arguments->words.items + skipped, count};
    invocation->request.inputs =
        (struct path_list){invocation->operands.items + leading, count - leading};
    return read_format(invocation) && check_sources(invocation) &&
           read_request(invocation, command) &&
           budget_read(&invocation->budget, option_values(arguments, OPTION_FAIL_IF), error);
}

static enum exit_status run_command(struct invocation *invocation, const struct command *command)
{
    const enum exit_status status = command->run(invocation);
    if (!budget_is_sound(&invocation->budget)) {
        invocation->error = invocation->budget.mistake;
        return EXIT_USAGE;
    }
    if (status == EXIT_DONE)
        budget_warn_of_absent_names(&invocation->budget, invocation->err);
    return status == EXIT_DONE && budget_is_broken(&invocation->budget, &invocation->error)
               ? EXIT_REGRESSION
               : status;
}

static enum exit_status dispatch(struct invocation *invocation)
{
    const struct command *command = catalog_find(&invocation->arguments);
    if (option_value(&invocation->arguments, OPTION_HELP))
        catalog_print_help(invocation->out, command);
    else if (option_value(&invocation->arguments, OPTION_VERSION))
        fputs("lanescope " PACKAGE_VERSION "\n", invocation->out);
    else
        return check_usage(invocation, command) ? run_command(invocation, command) : EXIT_USAGE;
    return EXIT_DONE;
}

int cli_run(int argc, const char *const *argv, const struct loader *loader, FILE *out, FILE *err)
{
    struct invocation invocation = {.loader = loader, .out = out, .err = err};
    enum exit_status status = arguments_parse(&invocation.arguments, argc, argv, &invocation.error)
                                  ? dispatch(&invocation)
                                  : EXIT_USAGE;
    if (fflush(out) != 0 || ferror(out)) {
        error_set(&invocation.error, "cannot write the output: %s", strerror(errno));
        status = EXIT_FAILED;
    }
    if (error_is_set(&invocation.error) && (invocation.error_is_urgent || !signals_ending()))
        print_line(err, "lanescope: %s%s", invocation.error.message,
                   status == EXIT_USAGE ? " (see lanescope --help)" : "");
    budget_clear(&invocation.budget);
    arguments_clear(&invocation.arguments);
    return (int)status;
}
