#include "core/load/same_function.h"

#include "core/base/alloc.h"
#include "core/base/units.h"

#define RUST_HASH_BYTES 17 /* `h` and 16 digits */

static bool is_in_word(char c)
{
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' ||
           c & 0x80;
}

static bool is_decoration(struct text word, bool follows_dot)
{
    static const char *const clones[] = {"cold", "constprop", "isra",   "llvm",
                                         "part", "lto_priv",  "__uniq", "localalias"};
    return (follows_dot && TEXT_IS_ANY(word, clones)) || text_is(word, "const") ||
           text_is(word, "volatile") || (word.data[0] >= '0' && word.data[0] <= '9') ||
           (word.length == RUST_HASH_BYTES && word.data[0] == 'h' &&
            strspn(label_printf("%.*s", TEXT_ARGS(word)).text + 1, "0123456789abcdef") ==
                RUST_HASH_BYTES - 1);
}

/* The last word outside all brackets; or with none, as in `-[View draw]`, the whole name. */
static struct text last_plain_word(struct text name)
{
    struct text last = name;
    int depth = 0;
    for (size_t at = 0; at < name.length && (depth || name.data[at] != '@');) {
        const char c = name.data[at], previous = (char)(at ? name.data[at - 1] : ' ');
        struct text word = {name.data + at, 0};
        while (at < name.length && is_in_word(name.data[at]))
            at++, word.length++;
        if (!word.length) {
            depth += c == '(' || c == '[' || c == '{' || c == '<';
            depth -= depth && (c == ')' || c == ']' || c == '}' || (c == '>' && previous != '-'));
            at++;
        } else if (!depth && !is_decoration(word, previous == '.')) {
            last = word;
            if (text_is(word, "operator")) /* whose brackets need not pair up */
                break;
        }
    }
    return last;
}

/* One tool may demangle what another cannot. */
static bool is_mangled_form(struct text mangled, struct text word)
{
    return (text_starts_with(mangled, "_Z") || text_starts_with(mangled, "_R") ||
            text_starts_with(mangled, "_D") || text_starts_with(mangled, "caml")) &&
           text_contains(mangled, word);
}

bool is_same_function(struct text a, struct text b)
{
    if (text_equal(a, b))
        return true;
    const struct text word_of_a = last_plain_word(a), word_of_b = last_plain_word(b);
    return a.length && b.length &&
           (text_equal(word_of_a, word_of_b) || is_mangled_form(a, word_of_b) ||
            is_mangled_form(b, word_of_a));
}
