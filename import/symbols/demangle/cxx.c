/* C++ names, spelt as Instruments spells them whichever runtime does the work. So a function has
 * one name in a bundle and in its export, and on Linux and on macOS. */
#include "core/base/alloc.h"
#include "import/common/scanner.h"
#include "import/symbols/demangle/cxx_runtime.h"
#include "import/symbols/demangle/schemes.h"

/* What is inside the parentheses that come next. */
static struct text take_parenthesized(struct scanner *in)
{
    scan_expect(in, "(");
    const char *start = in->rest.data;
    for (int depth = 1; depth && !in->failed;) {
        const char c = scan_next(in);
        depth += (c == '(') - (c == ')');
    }
    return in->failed ? NO_TEXT : (struct text){start, (size_t)(in->rest.data - 1 - start)};
}

/* GNU's `{lambda(int)#1}` and `#2}` are LLVM's `'lambda'(int)` and `'lambda0'(int)`. */
static void respell_ordinal(struct scanner *in, const char *word, struct buffer *out)
{
    scan_expect(in, "#");
    const uint32_t ordinal = scan_decimal(in);
    scan_expect(in, "}");
    if (ordinal > 1)
        buffer_printf(out, "'%s%u'", word, ordinal - 2);
    else
        buffer_printf(out, "'%s'", word);
}

static bool respell(struct text gnu, int depth, struct buffer *out);

static void respell_parameters(struct scanner *in, struct text list, int depth, struct buffer *out)
{
    buffer_add_char(out, '(');
    if (!respell(list, depth + 1, out))
        scan_fail(in);
    buffer_add_char(out, ')');
}

static bool respell(struct text gnu, int depth, struct buffer *out)
{
    struct scanner in = {gnu};
    while (in.rest.length && depth < MAX_DEMANGLE_DEPTH) {
        if (text_starts_with(in.rest, "> >")) {
            buffer_add_char(out, scan_take(&in, 2).data[0]);
        } else if (scan_accept(&in, "{lambda")) {
            /* Template parameters, which only recent runtimes print. */
            while (scan_peek(&in) != '(' && !in.failed)
                scan_next(&in);
            const struct text parameters = take_parenthesized(&in);
            respell_ordinal(&in, "lambda", out);
            respell_parameters(&in, parameters, depth, out);
        } else if (scan_accept(&in, "{unnamed type")) {
            respell_ordinal(&in, "unnamed", out);
        } else if (scan_accept(&in, "( block_pointer)")) {
            respell_parameters(&in, take_parenthesized(&in), depth, out);
            buffer_add_string(out, " block_pointer");
        } else if (text_starts_with(in.rest, " __vector(")) {
            scan_expect(&in, " __vector");
            const struct text size = take_parenthesized(&in);
            buffer_printf(out, " vector[%.*s]", TEXT_ARGS(size));
        } else if (scan_accept(&in, "decltype(nullptr)")) {
            buffer_add_string(out, "std::nullptr_t");
        } else {
            buffer_add_char(out, scan_next(&in));
        }
    }
    return !in.failed && !in.rest.length;
}

/* libc++ tags its inline functions with its version, as in `B8ne200100`, and GCC 12's runtime
 * cannot read that on a constructor template. Returns whether there was a tag. */
static bool remove_version_tags(char *name)
{
    char *kept = name;
    struct scanner in = {text_of(name)};
    while (in.rest.length) {
        struct scanner ahead = in;
        scan_expect(&ahead, "B");
        struct scanner tag = {scan_take(&ahead, scan_decimal(&ahead))};
        if (scan_span(&tag, LOWER_CASE).length && scan_span(&tag, DIGITS).length >= 5 &&
            !tag.rest.length)
            in = ahead;
        else
            *kept++ = scan_next(&in);
    }
    const bool is_shorter = *kept != '\0';
    *kept = '\0';
    return is_shorter;
}

/* Tries a name with each `from` spelt as `to`, if it has any. */
static bool demangle_replacing(const char *name, const char *from, const char *to,
                               struct buffer *out)
{
    struct buffer changed = {0};
    for (const char *found; (found = strstr(name, from)); name = found + strlen(from))
        buffer_printf(&changed, "%.*s%s", (int)(found - name), name, to);
    const bool has_any = changed.length > 0;
    buffer_add_string(&changed, name);
    const bool is_read = has_any && cxx_runtime_demangle(changed.data, out);
    buffer_clear(&changed);
    return is_read;
}

/* Some releases of clang count a return type of `auto` among what later parts can refer back to,
 * which runtimes do only for a vendor's type. And older runtimes know _Float16 only as `half`. */
static bool demangle_leniently(char *name, struct buffer *out)
{
    return cxx_runtime_demangle(name, out) || demangle_replacing(name, "EDa", "Eu4auto", out) ||
           demangle_replacing(name, "DF16_", "Dh", out) ||
           (remove_version_tags(name) && demangle_leniently(name, out));
}

bool demangle_cxx(struct text name, struct buffer *out)
{
    /* Clang adds `.cold.1` to a part that it splits off, and `_block_invoke_2` for a block. */
    char *encoding = string_printf("_%.*s", TEXT_ARGS(name));
    const size_t length = strcspn(encoding, ".");
    const struct text suffix = text_skip(name, length - 1);
    encoding[length] = '\0';
    char *block = strstr(encoding, "_block_invoke");
    if (block &&
        !block[strlen("_block_invoke") + strspn(block + strlen("_block_invoke"), "_" DIGITS)]) {
        *block = '\0';
        buffer_add_string(out, "invocation function for block in ");
    }

    struct buffer spelt = {0};
    const bool is_read = demangle_leniently(encoding, &spelt) &&
                         spelt.length <= MAX_DEMANGLED_BYTES &&
                         respell(buffer_text(&spelt), 0, out);
    if (suffix.length)
        buffer_printf(out, " (%.*s)", TEXT_ARGS(suffix));
    buffer_clear(&spelt);
    free(encoding);
    return is_read;
}
