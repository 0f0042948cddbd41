/* The tables that the scripts of data/completion/ work from. */
#include "tests/manual/manual.h"

static bool takes_a_path(const struct option_spec *spec)
{
    const struct text value = text_of(spec->value_name);
    return text_is(value, "FILE") || text_is(value, "PATH") || text_starts_with(value, "OUT");
}

static bool skip_prefix(const char **rest, const char *prefix)
{
    const bool has_it = strncmp(*rest, prefix, strlen(prefix)) == 0;
    *rest += has_it ? strlen(prefix) : 0;
    return has_it;
}

/* "a b c", if all that the help says is "a (a remark), b or c". Otherwise nothing. */
static struct label choices_of(const struct option_spec *spec)
{
    struct label choices = {0};
    for (const char *rest = spec->help; *rest;) {
        const int length = (int)strcspn(rest, " ,");
        choices = label_printf("%s%s%.*s", choices.text, choices.text[0] ? " " : "", length, rest);
        rest += length;
        if (skip_prefix(&rest, " (")) {
            rest += strcspn(rest, ")");
            skip_prefix(&rest, ")");
        }
        if (*rest && !skip_prefix(&rest, ", ") && !skip_prefix(&rest, " or "))
            return (struct label){0};
    }
    return choices;
}

static const char *operands_of(const struct command *command)
{
    if (!command->name)
        return "first";
    if (strstr(command->synopsis, "COMMAND"))
        return "program";
    if (command->takes_no_files)
        return command->operands_before_files ? "files" : "nothing";
    return command->operands_before_files ? "query" : "files";
}

/* The same in both shells. Browsing is the last case, since any other word is a file. */
static void add_command_case(struct buffer *page, const struct command *command)
{
    buffer_printf(page, "    %s) operands=%s takes=(", command->name ? command->name : "*",
                  operands_of(command));
    const char *separator = "";
    for (enum option option = 0; option < OPTION_LIMIT; option++) {
        if (!option_list_has(command->options, option) && option != OPTION_HELP &&
            (command->name || option != OPTION_VERSION))
            continue;
        buffer_printf(page, "%s--%s", separator, option_specs[option].name);
        if (option_specs[option].short_name)
            buffer_printf(page, " -%c", option_specs[option].short_name);
        separator = " ";
    }
    buffer_add_string(page, ") ;;\n");
}

static void add_command_function(struct buffer *page)
{
    buffer_add_string(page, "_lanescope_command() {\n    case $1 in\n");
    for (const struct command *const *command = catalog + 1; *command; command++)
        add_command_case(page, *command);
    add_command_case(page, catalog[0]);
    buffer_add_string(page, "    esac\n}\n");
}

void bash_tables(struct buffer *page)
{
    buffer_add_string(page, "_lanescope_commands='");
    for (const struct command *const *command = catalog; *command; command++)
        if ((*command)->name)
            buffer_printf(page, "%s%c", (*command)->name, command[1] ? ' ' : '\'');
    buffer_add_string(page, "\n\n");
    add_command_function(page);
    buffer_add_string(page, "\n_lanescope_value() {\n    case $1 in\n");
    for (const struct option_spec *spec = option_specs; spec < option_specs + OPTION_LIMIT; spec++)
        if (spec->value_name)
            buffer_printf(page, "    --%s%s) value='%s' ;;\n", spec->name,
                          spec->short_name ? label_printf(" | -%c", spec->short_name).text : "",
                          takes_a_path(spec) ? "FILE" : choices_of(spec).text);
    buffer_add_string(page, "    *) return 1 ;;\n    esac\n}\n");
}

/* Within double quotes, and then within the brackets of _arguments. */
static void add_zsh_help(struct buffer *page, const char *help)
{
    add_escaped(page, help, "[]\"$`\\", "\\");
}

static void add_zsh_option(struct buffer *page, const struct option_spec *spec, const char *form,
                           const char *joiner)
{
    const bool repeats = takes_a_path(spec) && !spec->short_name;
    buffer_printf(page, "    %s \"%s%s%s[", form, repeats ? "*" : "", form,
                  spec->value_name ? joiner : "");
    add_zsh_help(page, spec->help);
    buffer_add_char(page, ']');
    const struct label choices = choices_of(spec);
    if (takes_a_path(spec))
        buffer_printf(page, ":%s:_files", spec->value_name);
    else if (spec->value_name && choices.text[0])
        buffer_printf(page, ":%s:(%s)", spec->value_name, choices.text);
    else if (spec->value_name)
        buffer_printf(page, ":%s: ", spec->value_name);
    buffer_add_string(page, "\"\n");
}

void zsh_tables(struct buffer *page)
{
    buffer_add_string(page, "local -a subcommands=(\n");
    for (const struct command *const *command = catalog; *command; command++) {
        if ((*command)->name) {
            buffer_printf(page, "    \"%s:", (*command)->name);
            add_zsh_help(page, (*command)->summary);
            buffer_add_string(page, "\"\n");
        }
    }
    buffer_add_string(page, ")\n\nlocal -A specs=(\n");
    for (enum option option = 0; option < OPTION_LIMIT; option++) {
        const struct option_spec *spec = &option_specs[option];
        add_zsh_option(page, spec, label_printf("--%s", spec->name).text, "=");
        if (spec->short_name)
            add_zsh_option(page, spec, label_printf("-%c", spec->short_name).text, "+");
    }
    buffer_add_string(page, ")\n\n");
    add_command_function(page);
}
