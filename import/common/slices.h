/* Cutting a line from either end. Names may hold anything, so what follows one is found from the
 * right. */
#ifndef IMPORT_COMMON_SLICES_H
#define IMPORT_COMMON_SLICES_H

#include "core/base/text.h"

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool has_byte(struct text text, char byte)
{
    return text.length && memchr(text.data, byte, text.length);
}

static inline size_t indent_of(struct text line)
{
    size_t count = 0;
    while (count < line.length && is_blank(line.data[count]))
        count++;
    return count;
}

/* Leaves the blanks that follow the word. */
static inline struct text take_word(struct text *text)
{
    const size_t start = indent_of(*text);
    size_t end = start;
    while (end < text->length && !is_blank(text->data[end]))
        end++;
    const struct text word = text_skip((struct text){text->data, end}, start);
    *text = text_skip(*text, end);
    return word;
}

/* Leaves the blanks that were before the word. */
static inline struct text take_last_word(struct text *text)
{
    while (text->length && is_blank(text->data[text->length - 1]))
        text->length--;
    const struct text whole = *text;
    while (text->length && !is_blank(text->data[text->length - 1]))
        text->length--;
    return text_skip(whole, text->length);
}

/* If `mark` occurs, cuts the text before its last occurrence and gives what follows that. */
static inline bool cut_at_last(struct text *text, const char *mark, struct text *after)
{
    for (size_t start = text->length; start-- > 0;)
        if (text->data[start] == mark[0] && text_starts_with(text_skip(*text, start), mark)) {
            *after = text_skip(*text, start + strlen(mark));
            text->length = start;
            return true;
        }
    return false;
}

/* The same for text that ends in `close`, giving what lies between the two. */
static inline bool cut_enclosed(struct text *text, const char *open, const char *close,
                                struct text *inside)
{
    if (!text_ends_with(*text, close))
        return false;
    struct text rest = {text->data, text->length - strlen(close)};
    if (!cut_at_last(&rest, open, inside))
        return false;
    *text = rest;
    return true;
}

#endif
