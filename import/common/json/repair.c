#include "import/common/json/repair.h"

#include "core/base/alloc.h"

#include <ctype.h>

/* Of the escape that the text begins with, or 0 if it is none. */
static size_t escape_length(struct text text)
{
    size_t length = 2;
    if (!text_starts_with(text, "\\u"))
        return text.length >= 2 && text.data[1] && strchr("\"\\/bfnrt", text.data[1]) ? length : 0;
    while (length < 6 && length < text.length && isxdigit((unsigned char)text.data[length]))
        length++;
    return length == 6 ? length : 0;
}

/* One lone backslash shows that nothing in the string was escaped, so the \n of "a\nn\x.py" is no
 * newline either. Returns the string's length. */
static size_t repair_string(struct buffer *out, struct text text)
{
    size_t end = 1;
    bool is_raw = false;
    for (; end < text.length && text.data[end] != '"'; end++) {
        if (text.data[end] == '\\')
            is_raw |= !escape_length(text_skip(text, end++));
    }
    end = end < text.length ? end + 1 : text.length;
    for (size_t i = 0; i < end; i++) {
        const bool is_backslash = text.data[i] == '\\' && i + 1 < end;
        buffer_add_char(out, text.data[i]);
        if (is_backslash && is_raw && text.data[i + 1] != '"' && text.data[i + 1] != '\\')
            buffer_add_char(out, '\\');
        else if (is_backslash)
            buffer_add_char(out, text.data[++i]);
    }
    return end;
}

/* Returns how much of the text it stood for. */
static size_t repair_word(struct buffer *out, struct text text)
{
    static const struct {
        const char *written, *meant;
    } words[] = {
        {"infinity", "Infinity"}, {"inf", "Infinity"}, {"-nan(ind)", "NaN"},
        {"-nan", "NaN"},          {"nan", "NaN"},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_starts_with(text, words[i].written)) {
            buffer_add_string(out, words[i].meant);
            return strlen(words[i].written);
        }
    }
    buffer_add_char(out, text.data[0]);
    return 1;
}

bool json_repair(struct buffer *out, struct text value)
{
    for (struct text rest = value; rest.length;)
        rest = text_skip(rest,
                         rest.data[0] == '"' ? repair_string(out, rest) : repair_word(out, rest));
    return !text_equal(buffer_text(out), value);
}
