/* The manual and the completions against the program. `make manual` brings them up to date. */
#include "tests/manual/manual.h"

static void assert_unambiguous(const struct key_table *table)
{
    for (const struct action *action = table->actions; action->help; action++) {
        if (action->name)
            assert_ptr_equal(action_named(table->actions, text_of(action->name)), action);
        for (struct text keys = text_of(action->keys); keys.length; keys = text_skip(keys, 1)) {
            const uint32_t key = input_next(&keys).key;
            assert_true(table->takes_every_key || action_for_key(table->actions, key) == action);
            assert_true(table->takes_every_key || table->actions == app_actions ||
                        !action_for_key(app_actions, key));
        }
    }
}

TEST(no_key_or_name_is_bound_twice)
{
    ARRAY_EACH (const struct key_table, table, find_key_tables())
        assert_unambiguous(table);
}

/* What lies between the lines that say "begin NAME" and "end NAME" is the program's to write. */
static void assert_part_is_current(const char *path, const char *name,
                                   void (*write_part)(struct buffer *page))
{
    struct buffer saved = {0}, page = {0};
    char *full_path = string_printf("%s/%s", getenv("SOURCE_DIR"), path);
    read_file(full_path, &saved);
    const char *start = strstr(saved.data, label_printf(" begin %s:", name).text);
    const char *end = strstr(saved.data, label_printf(" end %s", name).text);
    assert_true(start && end && start < end);
    start += strcspn(start, "\n") + 1;
    while (end[-1] != '\n')
        end--;
    buffer_add(&page, (struct text){saved.data, (size_t)(start - saved.data)});
    write_part(&page);
    buffer_add_string(&page, end);
    if (!getenv("UPDATE_EXPECTED") && strcmp(page.data, saved.data) != 0)
        fail_msg("the %s in %s are not the program's; run `make manual`", name, path);
    assert_as_saved(path, page.data);
    free(full_path);
    buffer_clear(&page);
    buffer_clear(&saved);
}

TEST(the_pages_list_the_keys_commands_and_options_that_there_are)
{
    assert_part_is_current("docs/reference/keys.md", "keys", markdown_keys);
    assert_part_is_current("docs/reference/commands.md", "commands", markdown_commands);
    assert_part_is_current("docs/reference/commands.md", "loading options",
                           markdown_loading_options);
    assert_part_is_current("docs/reference/commands.md", "other options", markdown_other_options);
    assert_part_is_current("data/lanescope.1", "synopses", man_synopses);
    assert_part_is_current("data/lanescope.1", "reference", man_reference);
}

TEST(so_do_the_completions)
{
    assert_part_is_current("data/completion/lanescope", "tables", bash_tables);
    assert_part_is_current("data/completion/_lanescope", "tables", zsh_tables);
}

/* What Tab offers after a line, whose words are split as bash would. */
static void assert_bash_offers(const char *words, const char *expected)
{
    char *script =
        string_printf(". \"$SOURCE_DIR/data/completion/lanescope\"\n"
                      "COMP_WORDS=(lanescope %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
                      "_lanescope; IFS='|'; printf %%s \"${COMPREPLY[*]}\"",
                      words);
    write_file("complete.sh", text_of(script));
    free(script);
    assert_int_equal(system("bash complete.sh > offered"), 0); /* NOLINT(cert-env33-c) */
    struct buffer offered = {0};
    read_file("offered", &offered);
    assert_string_equal(buffer_string(&offered), expected);
    buffer_clear(&offered);
}

TEST(bash_completes_commands_options_values_and_files)
{
    if (system("command -v bash > /dev/null") != 0) /* NOLINT(cert-env33-c) */
        skip();
    write_file("my app.trace", TEXT(""));
    assert_bash_offers("sig", "signposts");
    assert_bash_offers("my", "my app.trace");
    assert_bash_offers("--run 2 tree --inv", "--invert");
    assert_bash_offers("info --inv", "");
    assert_bash_offers("top --format ''", "table|markdown|tsv|csv|json");
    assert_bash_offers("memory --scope = ", "all|heap|vm|regions");
    assert_bash_offers("--format = csv top --by-to", "--by-total");
    assert_bash_offers("import -o my", "my app.trace");
    assert_bash_offers("top --limit my", "");
    assert_bash_offers("sql my", "");
    assert_bash_offers("sql 'SELECT 1' my", "my app.trace");
    assert_bash_offers("demo my", "");
}

RUN_TESTS(cmocka_unit_test(no_key_or_name_is_bound_twice),
          cmocka_unit_test(the_pages_list_the_keys_commands_and_options_that_there_are),
          cmocka_unit_test(so_do_the_completions),
          cmocka_unit_test(bash_completes_commands_options_values_and_files))
