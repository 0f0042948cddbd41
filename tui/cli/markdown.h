/* Text for GitHub's Markdown, in which nothing that a trace holds is obeyed.
 *
 * A backslash would stop markup, but not a mention, a reference to an issue or a bare link. Only a
 * code span stops them all. */
#ifndef TUI_CLI_MARKDOWN_H
#define TUI_CLI_MARKDOWN_H

#include "core/base/text.h"

/* For a table's cell: all of it as one code span. */
void markdown_add_cell(struct buffer *out, struct text text);

/* Plain words and numbers stay as they are, and any other word becomes a code span. */
void markdown_add_words(struct buffer *out, struct text text, bool is_in_table);

#endif
