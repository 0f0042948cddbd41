#include "core/query/events/row_filter.h"

#include "core/base/arith.h"
#include "core/base/units.h"

static struct text take_word(struct text *text, bool takes_all)
{
    const char *space = takes_all ? NULL : memchr(text->data, ' ', text->length);
    const struct text word = {text->data, space ? (size_t)(space - text->data) : text->length};
    *text = text_trim(text_skip(*text, word.length));
    return word;
}

static bool read_bound(struct row_filter *filter, struct text word)
{
    int64_t ns;
    if ((word.data[0] != '>' && word.data[0] != '<') || !parse_time(text_skip(word, 1), &ns))
        return false;
    if (word.data[0] == '>')
        filter->least_ns = MAX(filter->least_ns, saturating_add(ns, 1));
    else
        filter->most_ns = MIN(filter->most_ns, ns - 1);
    return true;
}

struct row_filter row_filter_read(struct text text, bool has_lengths)
{
    struct row_filter filter = {.least_ns = INT64_MIN, .most_ns = INT64_MAX};
    for (text = text_trim(text); text.length;) {
        const struct text word = take_word(&text, filter.word_count == MAX_FILTER_WORDS - 1);
        const bool is_unwanted = word.data[0] == '!';
        /* A lone ! is a word still being typed. */
        if (text_is(word, "!") || (has_lengths && read_bound(&filter, word)))
            continue;
        filter.wanted |= (word_set)!is_unwanted << filter.word_count;
        filter.words[filter.word_count++] = text_skip(word, is_unwanted);
    }
    return filter;
}

word_set row_filter_words_in(const struct row_filter *filter, struct text text)
{
    word_set found = 0;
    for (int i = 0; i < filter->word_count; i++)
        found |= (word_set)text_contains(text, filter->words[i]) << i;
    return found;
}

/* Takes a name or a value, and the sign after it, off the inside of an object. Escapes are left as
 * they are, which is what makes this quick enough to do for each key typed. */
static struct text take_token(struct text *json)
{
    size_t end = 0;
    int depth = 0;
    for (bool is_quoted = false; end < json->length; end++) {
        const char c = json->data[end];
        if (c == '"')
            is_quoted = !is_quoted;
        else if (is_quoted)
            end += c == '\\' && end + 1 < json->length;
        else if (c == '{' || c == '[')
            depth++;
        else if (c == '}' || c == ']' ? !depth-- : !depth && (c == ',' || c == ':'))
            break;
    }
    const struct text token = {json->data, end};
    *json = text_skip(*json, end + 1);
    return end >= 2 && token.data[0] == '"' ? (struct text){token.data + 1, end - 2} : token;
}

static bool is_equation(struct text word, struct text name, struct text value)
{
    return word.length == name.length + 1 + value.length && word.data[name.length] == '=' &&
           text_contains((struct text){word.data, name.length}, name) &&
           text_contains(text_skip(word, name.length + 1), value);
}

word_set row_filter_words_in_fields(const struct row_filter *filter, struct text json)
{
    word_set found = 0;
    for (json = text_skip(json, 1); json.length;) {
        const struct text name = take_token(&json);
        const struct text value = take_token(&json);
        found |= row_filter_words_in(filter, value);
        for (int i = 0; i < filter->word_count; i++)
            found |= (word_set)is_equation(filter->words[i], name, value) << i;
    }
    return found;
}
