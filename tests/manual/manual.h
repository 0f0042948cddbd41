/* Writes the parts of the manual and of the completions that come from the program's tables.
 *
 * What it writes is committed, so that installing runs nothing that was just compiled, and works
 * when cross-compiling. manual_test fails when that is out of date. */
#ifndef TESTS_MANUAL_MANUAL_H
#define TESTS_MANUAL_MANUAL_H

#include "tests/support/testing.h"
#include "tui/app/typed_commands.h"
#include "tui/commands/catalog.h"

struct key_table {
    const char *title;
    const struct action *actions;
    bool is_mode;         /* of the last table that is not */
    bool takes_every_key; /* the app's own keys do not work there */
};

struct key_tables {
    struct key_table *items;
    size_t count, capacity;
};

/* In the manual's order. Finding them takes a second, so they are kept. */
const struct key_tables *find_key_tables(void);

bool is_for_loading(enum option option);
bool takes_loading_options(const struct command *command);

/* The options for loading are not, if the command takes them all. */
bool is_listed_with(const struct command *command, enum option option);

/* Adds a text, with `escape` before each of the `special` characters. */
void add_escaped(struct buffer *page, const char *text, const char *special, const char *escape);

void markdown_keys(struct buffer *page);
void markdown_commands(struct buffer *page);
void markdown_loading_options(struct buffer *page);
void markdown_other_options(struct buffer *page);

void man_synopses(struct buffer *page);
void man_reference(struct buffer *page);

void bash_tables(struct buffer *page);
void zsh_tables(struct buffer *page);

#endif
