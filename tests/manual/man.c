/* The lists of the man page, in the macros of man(7). */
#include "tests/manual/manual.h"

#include "core/base/utf8.h"

/* As ASCII, with what would be typeset as a dash or a curly quote kept fit for pasting. */
static void add_roff(struct buffer *page, const char *string)
{
    for (struct text text = text_of(string); text.length;) {
        const uint32_t code = utf8_next(&text);
        if (code == '-')
            buffer_add_string(page, "\\-");
        else if (code == '\'')
            buffer_add_string(page, "\\(aq");
        else if (code == '\\')
            buffer_add_string(page, "\\e");
        else if (code > '~')
            buffer_printf(page, "\\[u%04X]", code);
        else
            buffer_add_char(page, (char)code);
    }
}

static void add_bold(struct buffer *page, const char *text)
{
    buffer_add_string(page, "\\fB");
    add_roff(page, text);
    buffer_add_string(page, "\\fR");
}

static void add_entry(struct buffer *page, const char *indent, const char *term, const char *help)
{
    buffer_printf(page, ".TP%s\n", indent);
    add_bold(page, term);
    buffer_add_char(page, '\n');
    add_roff(page, help);
    buffer_add_char(page, '\n');
}

void man_synopses(struct buffer *page)
{
    for (const struct command *const *command = catalog; *command; command++) {
        add_bold(page, catalog_command_words(*command).text);
        buffer_add_char(page, ' ');
        add_roff(page, (*command)->synopsis);
        buffer_add_string(page, command[1] ? "\n.br\n" : "\n");
    }
}

static void add_command(struct buffer *page, const struct command *command)
{
    add_entry(page, " 12", command->name ? command->name : "(none)", command->summary);
    buffer_add_string(page, ".br\nOptions:");
    const char *separator = " ";
    if (takes_loading_options(command)) {
        buffer_add_string(page, " those for loading");
        separator = ", ";
    }
    for (enum option option = 0; option < OPTION_LIMIT; option++) {
        if (!is_listed_with(command, option))
            continue;
        buffer_add_string(page, separator);
        add_roff(page, label_printf("--%s", option_specs[option].name).text);
        separator = ", ";
    }
    buffer_add_char(page, '\n');
}

static void add_options(struct buffer *page, const char *title, bool are_for_loading)
{
    buffer_printf(page, ".SS %s\n", title);
    for (enum option option = 0; option < OPTION_LIMIT; option++)
        if (is_for_loading(option) == are_for_loading)
            add_entry(page, " 23", catalog_option_forms(option).text, option_specs[option].help);
}

static void add_keys(struct buffer *page)
{
    const char *view = "";
    ARRAY_EACH (const struct key_table, table, find_key_tables()) {
        view = table->is_mode ? view : table->title;
        buffer_printf(page, ".SS %s%s%s\n", view, table->is_mode ? ": " : "",
                      table->is_mode ? table->title : "");
        for (const struct action *action = table->actions; action->help; action++)
            if (action->run)
                add_entry(page, " 15", action_keys_label(action).text, action->help);
    }
    buffer_add_string(page, ".SS At the : prompt\n");
    for (const struct typed_command *command = typed_commands; command->name; command++)
        add_entry(page, " 15", label_printf(":%s %s", command->name, command->operand).text,
                  command->help);
}

void man_reference(struct buffer *page)
{
    buffer_add_string(page, ".SH COMMANDS\n");
    for (const struct command *const *command = catalog; *command; command++)
        add_command(page, *command);
    buffer_add_string(page, ".SH OPTIONS\n");
    add_options(page, "Loading", true);
    add_options(page, "Others", false);
    buffer_add_string(page, ".SH KEYS\n");
    add_keys(page);
}
