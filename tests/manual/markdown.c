/* The tables of docs/reference/keys.md and docs/reference/commands.md. */
#include "tests/manual/manual.h"

static void add_prose_cell(struct buffer *page, const char *text)
{
    buffer_add_string(page, "| ");
    add_escaped(page, text, "|<*", "\\");
    buffer_add_char(page, ' ');
}

static void add_code_cell(struct buffer *page, const char *text)
{
    buffer_add_string(page, "| `");
    add_escaped(page, text, "|", "\\");
    buffer_add_string(page, "` ");
}

static void add_key_table(struct buffer *page, const struct key_table *table)
{
    const bool has_names = !table->is_mode && !table->takes_every_key;
    buffer_printf(page, "\n%s %s\n\n| Keys | Action |%s\n|---|---|%s\n",
                  table->is_mode ? "###" : "##", table->title, has_names ? " Name |" : "",
                  has_names ? "---|" : "");
    for (const struct action *action = table->actions; action->help; action++) {
        if (!action->run)
            continue;
        const struct label label = action_keys_label(action);
        buffer_add_string(page, "| ");
        for (const char *keys = label.text; *keys;) {
            const struct text key = next_word(&keys);
            buffer_printf(page, "`%.*s` ", TEXT_ARGS(key));
        }
        add_prose_cell(page, action->help);
        if (has_names)
            add_prose_cell(page, action->name ? action->name : "");
        buffer_add_string(page, "|\n");
    }
}

void markdown_keys(struct buffer *page)
{
    struct key_tables tables = find_key_tables();
    ARRAY_EACH (const struct key_table, table, &tables)
        add_key_table(page, table);
    ARRAY_CLEAR(&tables);
    buffer_add_string(page, "\n## Commands\n\n| Command | Action |\n|---|---|\n");
    for (const struct typed_command *command = typed_commands; command->name; command++) {
        add_code_cell(page, label_printf(":%s %s", command->name, command->operand).text);
        add_prose_cell(page, command->help);
        buffer_add_string(page, "|\n");
    }
    buffer_add_char(page, '\n');
}

void markdown_commands(struct buffer *page)
{
    buffer_add_string(page, "\n| Command | Use it to | Options |\n|---|---|---|\n");
    for (const struct command *const *command = catalog; *command; command++) {
        const uint64_t options = own_options(*command);
        char *usage =
            string_printf("%s %s", catalog_command_words(*command).text, (*command)->synopsis);
        add_code_cell(page, usage);
        free(usage);
        add_prose_cell(page, (*command)->summary);
        buffer_add_string(page, options == (*command)->options ? "| " : "| [loading](#loading) ");
        for (enum option option = 0; next_option(options, &option); option++)
            buffer_printf(page, "`--%s` ", option_specs[option].name);
        buffer_add_string(page, "|\n");
    }
    buffer_add_char(page, '\n');
}

static void add_options(struct buffer *page, uint64_t options)
{
    buffer_add_string(page, "\n| Option | Meaning |\n|---|---|\n");
    for (enum option option = 0; next_option(options, &option); option++) {
        add_code_cell(page, catalog_option_forms(option).text);
        add_prose_cell(page, option_specs[option].help);
        buffer_add_string(page, "|\n");
    }
    buffer_add_char(page, '\n');
}

void markdown_loading_options(struct buffer *page)
{
    add_options(page, LOADING_OPTIONS);
}

void markdown_other_options(struct buffer *page)
{
    add_options(page, ~LOADING_OPTIONS);
}
