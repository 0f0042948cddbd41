#include "tui/commands/catalog.h"

#include "tui/commands/browse.h"
#include "tui/commands/inspect.h"
#include "tui/commands/record.h"
#include "tui/export/export.h"
#include "tui/reports/commands.h"

const struct command *const catalog[] = {
    &browse_command,    &demo_command,
    &import_command,    &info_command,
    &sql_command,       &summary_command,
    &top_command,       &tree_command,
    &callers_command,   &source_command,
    &threads_command,   &why_command,
    &signposts_command, &events_command,
    &memory_command,    &diff_command,
    &export_command,    &record_command,
    &live_command,      &replay_command,
    &render_command,    NULL,
};

const struct command *catalog_find(const struct arguments *arguments)
{
    for (size_t i = 0; arguments->words.count && catalog[i]; i++)
        if (catalog[i]->name && strcmp(catalog[i]->name, arguments->words.items[0]) == 0)
            return catalog[i];
    return &browse_command;
}

struct label catalog_option_forms(enum option option)
{
    const struct option_spec *spec = &option_specs[option];
    const struct label short_form =
        spec->short_name ? label_printf("-%c, ", spec->short_name) : (struct label){0};
    return label_printf("%s--%s%s%s", short_form.text, spec->name, spec->value_name ? " " : "",
                        spec->value_name ? spec->value_name : "");
}

struct label catalog_command_words(const struct command *command)
{
    return command->name ? label_printf("lanescope %s", command->name) : label_printf("lanescope");
}

static void print_options(FILE *out, const struct command *command)
{
    fputs("\nOptions:\n", out);
    for (enum option option = 0; option < OPTION_LIMIT; option++)
        if (option_list_has(command->options, option) ||
            (!command->name && option_list_has(OPTION_LIST(OPTION_HELP, OPTION_VERSION), option)))
            fprintf(out, "  %-23s %s\n", catalog_option_forms(option).text,
                    option_specs[option].help);
}

static void print_synopsis(FILE *out, const struct command *command)
{
    fprintf(out, "  %s %s\n      %s\n", catalog_command_words(command).text, command->synopsis,
            command->summary);
}

void catalog_print_help(FILE *out, const struct command *command)
{
    if (command->name) {
        fputs("Usage:\n", out);
        print_synopsis(out, command);
        print_options(out, command);
        return;
    }
    fputs("lanescope shows Apple's Instruments traces in the terminal.\n\nUsage:\n", out);
    for (size_t i = 0; catalog[i]; i++)
        print_synopsis(out, catalog[i]);
    print_options(out, command);
    fputs(
        "\nA FILE is known by its content, may be compressed or in a zip or tar, and - is stdin.\n"
        "`lanescope COMMAND --help` lists a command's options. In the program, ? lists the "
        "keys.\n",
        out);
}
