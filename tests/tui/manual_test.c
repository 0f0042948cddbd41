/* The manual against the program: its keys, which come from the tables of actions, and its SQL. */
#include "tests/support/testing.h"
#include "tui/app.h"
#include "tui/typed_commands.h"

static void assert_unambiguous(const struct action *table)
{
    for (const struct action *action = table; action->help; action++) {
        if (action->name)
            assert_ptr_equal(action_named(table, text_of(action->name)), action);
        for (struct text keys = text_of(action->keys); keys.length; keys = text_skip(keys, 1)) {
            const uint32_t key = input_next(&keys).key;
            assert_ptr_equal(action_for_key(table, key), action);
            assert_true(table == app_actions || !action_for_key(app_actions, key));
        }
    }
}

TEST(no_key_or_name_is_bound_twice)
{
    assert_unambiguous(app_actions);
    for (enum view_id view = 0; view < VIEW_LIMIT; view++)
        assert_unambiguous(views[view]->actions);
}

static void add_table(struct buffer *page, const char *title, const struct action *action)
{
    buffer_printf(page, "\n## %s\n\n| Keys | Action | Name |\n|---|---|---|\n", title);
    for (; action->help; action++) {
        if (!action->run)
            continue;
        const struct label keys = action_keys_label(action);
        buffer_add_string(page, "| `");
        for (const char *c = keys.text; *c; c++)
            buffer_add_string(page, *c == ' ' ? "` `" : label_printf("%c", *c).text);
        buffer_printf(page, "` | %s | %s |\n", action->help, action->name ? action->name : "");
    }
}

TEST(the_manual_lists_the_keys_that_there_are)
{
    struct buffer page = {0};
    buffer_add_string(
        &page,
        "# Keys\n\n`?` lists the keys of the view that you are in. `:NAME` runs an action by its "
        "name.\n"
        "This page is made from the program's own tables by `UPDATE_EXPECTED=1 ./run check`.\n");
    add_table(&page, "Everywhere", app_actions);
    for (enum view_id view = 0; view < VIEW_LIMIT; view++)
        add_table(&page, views[view]->name, views[view]->actions);
    buffer_add_string(&page, "\n## Commands\n\n| Command | Action |\n|---|---|\n");
    for (const struct typed_command *command = typed_commands; command->name; command++)
        buffer_printf(&page, "| `:%s %s` | %s |\n", command->name, command->operand, command->help);
    assert_as_saved("docs/keys.md", page.data);
    buffer_clear(&page);
}

/* Each block of SQL in the page about tables. */
TEST(the_manuals_queries_give_rows)
{
    struct buffer page = {0};
    char *path = string_printf("%s/docs/tables.md", getenv("SOURCE_DIR"));
    read_file(path, &page);
    assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    int count = 0;
    for (const char *start = page.data; (start = strstr(start, "```sql")); count++) {
        start += strlen("```sql");
        char *query = text_copy((struct text){start, strcspn(start, "`")});
        assert_string_not_equal(SQL(query, "demo.db"), "");
        free(query);
    }
    assert_true(count > 0);
    buffer_clear(&page);
    free(path);
}

RUN_TESTS(cmocka_unit_test(the_manuals_queries_give_rows),
          cmocka_unit_test(no_key_or_name_is_bound_twice),
          cmocka_unit_test(the_manual_lists_the_keys_that_there_are))
