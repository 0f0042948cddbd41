#include "tui/views/source/syntax.h"

#include <ctype.h>

static bool is_keyword(struct text word)
{
    const char *keywords =
        "async auto await break case catch class const continue default defer do else enum "
        "extension extern false final fn for func goto guard if impl import in inline let loop "
        "match mut namespace nil private pub public return self sizeof static struct switch "
        "template throw throws trait true try typedef union unsafe using var while";
    return is_among(word, keywords);
}

/* Bytes beyond ASCII count too, so that no character is split. */
static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c > 0x7F;
}

static size_t comment_length(struct text line, size_t from, bool *is_in_comment)
{
    while (from < line.length && !text_starts_with(text_skip(line, from), "*/"))
        from++;
    *is_in_comment = from == line.length;
    return *is_in_comment ? from : from + 2;
}

/* An apostrophe opens a literal only if it closes at once, since Rust's lifetimes never do. */
static size_t literal_length(struct text line)
{
    const char quote = line.data[0];
    size_t end = 1;
    while (end < line.length && line.data[end] != quote)
        end += line.data[end] == '\\' ? 2 : 1;
    if (end >= line.length)
        return 0;
    return quote == '"' || end == 2 || line.data[1] == '\\' ? end + 1 : 0;
}

struct code_token syntax_next(struct text *line, bool *is_in_comment)
{
    struct code_token token = {{line->data, 1}, STYLE_PLAIN};
    const char first = line->data[0];
    if (*is_in_comment || text_starts_with(*line, "/*")) {
        token.text.length = comment_length(*line, *is_in_comment ? 0 : 2, is_in_comment);
        token.style = STYLE_DIM;
    } else if (text_starts_with(*line, "//")) {
        token = (struct code_token){*line, STYLE_DIM};
    } else if ((first == '"' || first == '\'') && literal_length(*line)) {
        token = (struct code_token){{line->data, literal_length(*line)}, STYLE_COUNTER};
    } else if (is_in_word(first)) {
        while (token.text.length < line->length && is_in_word(line->data[token.text.length]))
            token.text.length++;
        token.style = isdigit((unsigned char)first) ? STYLE_HEAP
                      : is_keyword(token.text)      ? STYLE_VM
                                                    : STYLE_PLAIN;
    }
    *line = text_skip(*line, token.text.length);
    return token;
}
