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

/* Fewer shared keys are easier to read again than to look up. */
#define FEWEST_REFERRED_KEYS 5

static bool has_same_action(const struct key_table *table, const struct action *action)
{
    for (const struct action *other = table->actions; other->help; other++)
        if (other->run && text_equal(text_of(other->keys), text_of(action->keys)) &&
            strcmp(other->help, action->help) == 0 &&
            text_equal(text_of(other->name), text_of(action->name)))
            return true;
    return false;
}

/* The earlier table that shares the most keys with this one, or NULL. */
static const struct key_table *find_likeness(const struct key_table *first,
                                             const struct key_table *table)
{
    const struct key_table *best = NULL;
    int best_count = FEWEST_REFERRED_KEYS - 1;
    for (const struct key_table *earlier = first; earlier < table; earlier++) {
        int count = 0;
        for (const struct action *action = table->actions; action->help; action++)
            count += action->run && has_same_action(earlier, action);
        if (count > best_count) {
            best = earlier;
            best_count = count;
        }
    }
    return best;
}

static struct label heading_of(const struct key_table *table)
{
    const struct key_table *view = table;
    while (view->is_mode)
        view--;
    return label_printf("%s%s%s", view->title, table->is_mode ? ": " : "",
                        table->is_mode ? table->title : "");
}

static void add_keys(struct buffer *page, const struct action *action)
{
    const struct label label = action_keys_label(action);
    for (const char *keys = label.text; *keys;) {
        const struct text key = next_word(&keys);
        buffer_printf(page, text_is(key, "`") ? " `` %.*s ``" : " `%.*s`", TEXT_ARGS(key));
    }
}

static void add_key_table(struct buffer *page, const struct key_table *table,
                          const struct key_table *likeness)
{
    const bool has_names = !table->is_mode && !table->takes_every_key;
    buffer_printf(page, "\n%s %s\n", table->is_mode ? "###" : "##", heading_of(table).text);
    struct buffer rows = {0}, shared = {0};
    for (const struct action *action = table->actions; action->help; action++) {
        if (!action->run)
            continue;
        if (likeness && has_same_action(likeness, action)) {
            add_keys(&shared, action);
            continue;
        }
        buffer_add_char(&rows, '|');
        add_keys(&rows, action);
        buffer_add_char(&rows, ' ');
        add_prose_cell(&rows, action->help);
        if (has_names)
            add_prose_cell(&rows, action->name ? action->name : "");
        buffer_add_string(&rows, "|\n");
    }
    if (rows.length)
        buffer_printf(page, "\n| Keys | Action |%s\n|---|---|%s\n%s", has_names ? " Name |" : "",
                      has_names ? "---|" : "", rows.data);
    if (likeness)
        buffer_printf(page, "\nThese keys work as in \"%s\":%s\n", heading_of(likeness).text,
                      buffer_string(&shared));
    buffer_clear(&shared);
    buffer_clear(&rows);
}

void markdown_keys(struct buffer *page)
{
    ARRAY_EACH (const struct key_table, table, find_key_tables())
        add_key_table(page, table, find_likeness(find_key_tables()->items, table));
    buffer_add_string(page, "\n## At the : prompt\n\n| Command | Action |\n|---|---|\n");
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
        char *usage =
            string_printf("%s %s", catalog_command_words(*command).text, (*command)->synopsis);
        add_code_cell(page, usage);
        free(usage);
        add_prose_cell(page, (*command)->summary);
        buffer_add_string(page, takes_loading_options(*command) ? "| [loading](#loading) " : "| ");
        for (enum option option = 0; option < OPTION_LIMIT; option++)
            if (is_listed_with(*command, option))
                buffer_printf(page, "`--%s` ", option_specs[option].name);
        buffer_add_string(page, "|\n");
    }
    buffer_add_char(page, '\n');
}

static void add_options(struct buffer *page, bool are_for_loading)
{
    buffer_add_string(page, "\n| Option | Meaning |\n|---|---|\n");
    for (enum option option = 0; option < OPTION_LIMIT; option++) {
        if (is_for_loading(option) != are_for_loading)
            continue;
        add_code_cell(page, catalog_option_forms(option).text);
        add_prose_cell(page, option_specs[option].help);
        buffer_add_string(page, "|\n");
    }
    buffer_add_char(page, '\n');
}

void markdown_loading_options(struct buffer *page)
{
    add_options(page, true);
}

void markdown_other_options(struct buffer *page)
{
    add_options(page, false);
}
