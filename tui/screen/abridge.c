#include "tui/screen/abridge.h"

#include "core/base/arith.h"

#include <ctype.h>

#define ELLIPSIS "…"

/* A shorter ending, such as "const" or "getter", says too little to stand for a name. */
#define MIN_ENDING_BYTES 8

/* Of one such as [abi:ne180100], which libc++ puts on most of its names. */
#define MAX_TAG_BYTES 32

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* 1 for a bracket that opens a list, and -1 for one that closes. `->` and `operator<<` are none. */
static int bracket_at(struct text name, size_t position)
{
    const char c = name.data[position];
    if (c == '(' || c == ')')
        return c == '(' ? 1 : -1;
    struct text before = {name.data, position};
    if ((c != '<' && c != '>') || text_ends_with(before, "-"))
        return 0;
    if (before.length && before.data[before.length - 1] == c)
        before.length--;
    return text_ends_with(before, "operator") ? 0 : c == '<' ? 1 : -1;
}

static void drop_last_word(struct buffer *out)
{
    size_t length = out->length;
    while (length && is_word(out->data[length - 1]))
        length--;
    buffer_truncate(out, length);
}

/* Empties the lists that are nested more than `most_depth` deep, and drops scopes in the others.
 * Rust's `<Type as Trait>::method` opens with a list that is the heart of the name, so it stays. */
static void empty_lists(struct buffer *out, struct text name, int most_depth)
{
    int depth = 0, limit = most_depth;
    for (size_t i = 0; i < name.length; i++) {
        const int bracket = bracket_at(name, i);
        const struct text rest = text_skip(name, i);
        const char *tag_end = text_starts_with(rest, "[abi:")
                                  ? memchr(rest.data, ']', MIN(rest.length, MAX_TAG_BYTES))
                                  : NULL;
        if (tag_end) {
            i += (size_t)(tag_end - rest.data);
            continue;
        }
        if (!depth)
            limit = text_starts_with(rest, "<impl ") || !i ? MAX(most_depth, 1) : most_depth;
        if (bracket < 0 && depth)
            depth--;
        if (depth > limit) {
            if (!text_ends_with(buffer_text(out), ELLIPSIS))
                buffer_add_string(out, ELLIPSIS);
        } else if (depth && i && is_word(name.data[i - 1]) && text_starts_with(rest, "::")) {
            drop_last_word(out);
            i++;
        } else {
            buffer_add_char(out, name.data[i]);
        }
        depth += bracket > 0;
    }
}

/* The longest ending that begins at a scope or a word and fits, or else the shortest. */
static struct text ending_of(struct text name, int columns)
{
    struct text ending = name;
    int depth = 0;
    for (size_t i = 0; i + MIN_ENDING_BYTES < name.length; i++) {
        const int bracket = bracket_at(name, i);
        depth = MAX(depth + bracket, 0);
        const bool is_scope = i && name.data[i] == ':' && name.data[i - 1] == ':';
        if (depth || !(is_scope || name.data[i] == '.' || name.data[i] == ' '))
            continue;
        if (!is_word(name.data[i + 1]) && name.data[i + 1] != '~' && name.data[i + 1] != '<')
            continue;
        ending = text_skip(name, i + 1);
        if (ending.length <= (size_t)columns * sizeof ELLIPSIS && shown_width(ending) < columns)
            break;
    }
    return ending;
}

void abridge_name(struct buffer *out, struct text name, int columns)
{
    struct buffer shorter = {0};
    struct text best = name;
    for (int depth = 1; depth >= 0 && shown_width(best) > columns; depth--) {
        buffer_truncate(&shorter, 0);
        empty_lists(&shorter, name, depth);
        best = buffer_text(&shorter);
    }
    const struct text ending = shown_width(best) > columns ? ending_of(best, columns) : best;
    if (ending.length < best.length && shown_width(ending) < columns)
        buffer_add_string(out, ELLIPSIS);
    buffer_add(out, ending);
    buffer_clear(&shorter);
}

void abridge_stack(struct buffer *out, struct text stack, int columns)
{
    const struct text mark = TEXT(" < ");
    const size_t start = out->length;
    while (stack.length && shown_width(text_skip(buffer_text(out), start)) < columns) {
        size_t length = 0;
        while (length < stack.length && !text_starts_with(text_skip(stack, length), mark.data))
            length++;
        abridge_name(out, (struct text){stack.data, length}, columns / 2);
        stack = text_skip(stack, MIN(length + mark.length, stack.length));
        buffer_add(out, stack.length ? mark : NO_TEXT);
    }
    buffer_add_string(out, stack.length ? ELLIPSIS : "");
}

int area_name(struct area area, int x, int y, struct text name, enum style style)
{
    struct buffer abridged = {0};
    abridge_name(&abridged, name, MAX(area.width - x, 0));
    x = area_text(area, x, y, buffer_text(&abridged), style);
    buffer_clear(&abridged);
    return x;
}
