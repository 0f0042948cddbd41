#include "tui/cli/markdown.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"

#include <ctype.h>

#define NO_BREAK_SPACE "\u00a0"

/* So many hex digits are linked to a commit. */
#define SHORTEST_COMMIT 7

static void add_fence(struct buffer *out, struct text code)
{
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < code.length; i++) {
        run = code.data[i] == '`' ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    for (size_t i = 0; i <= longest; i++)
        buffer_add_char(out, '`');
}

/* The text is printable and not empty. */
static void add_code(struct buffer *out, struct text code, bool is_in_table)
{
    const char *padding = code.data[0] == '`' || text_ends_with(code, "`") ? " " : "";
    add_fence(out, code);
    buffer_add_string(out, padding);
    bool is_indent = true; /* of a tree, among its guides; a browser would close it up */
    for (size_t i = 0; i < code.length; i++) {
        const char c = code.data[i];
        is_indent = is_indent && (c == ' ' || (uint8_t)c >= 0x80);
        if (is_indent && c == ' ')
            buffer_add_string(out, NO_BREAK_SPACE);
        else if (is_in_table && c == '|')
            buffer_add_string(out, "\\|");
        else if (is_in_table && text_starts_with(text_skip(code, i), "\\|"))
            buffer_add_string(out, "\\x5c"); /* parsers differ on which would escape which */
        else
            buffer_add_char(out, c);
    }
    buffer_add_string(out, padding);
    add_fence(out, code);
}

void markdown_add_cell(struct buffer *out, struct text text)
{
    struct buffer printable = {0};
    utf8_add_printable(&printable, text);
    if (printable.length)
        add_code(out, buffer_text(&printable), true);
    buffer_clear(&printable);
}

static bool is_plain(struct text word)
{
    size_t hex_run = 0;
    for (size_t i = 0; i < word.length; i++) {
        const uint8_t c = (uint8_t)word.data[i];
        const bool is_before_digit = i + 1 < word.length && isdigit((uint8_t)word.data[i + 1]);
        const bool is_in_number =
            is_before_digit && (i ? isdigit((uint8_t)word.data[i - 1]) && (c == '.' || c == ',')
                                  : c == '+' || c == '-' || c == '~');
        hex_run = isxdigit(c) ? hex_run + 1 : 0;
        if (hex_run == SHORTEST_COMMIT ||
            !(c >= 0x80 || isalnum(c) || is_in_number || strchr("%()'?", c)))
            return false;
    }
    return true;
}

void markdown_add_words(struct buffer *out, struct text text, bool is_in_table)
{
    struct buffer printable = {0};
    utf8_add_printable(&printable, text);
    const char *rest = buffer_string(&printable), *gap = "";
    for (struct text word; (word = next_word(&rest)).length; gap = " ") {
        struct text stem = word;
        while (stem.length && strchr(".,:;!", stem.data[stem.length - 1]))
            stem.length--;
        buffer_add_string(out, gap);
        /* A dash alone is a zero in a table, and elsewhere may begin a list. */
        if (is_plain(stem) || (is_in_table && text_is(word, "-")))
            buffer_add(out, stem);
        else
            add_code(out, stem, is_in_table);
        buffer_add(out, text_skip(word, stem.length));
    }
    buffer_clear(&printable);
}
