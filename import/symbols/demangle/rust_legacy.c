/* Rust's first scheme is a C++ nested name whose last part is a hash, `h` and 16 hex digits. What
 * C++ does not allow in a part is escaped: `$LT$` for `<`, `$u20$` for a space, `..` for `::`. */
#include "core/base/alloc.h"
#include "core/base/utf8.h"
#include "import/common/scanner.h"
#include "import/symbols/demangle/punycode.h"
#include "import/symbols/demangle/schemes.h"

#define HEX_DIGITS DIGITS "abcdef"
#define HASH_DIGITS 16

static bool accept_hash(struct scanner *in)
{
    return scan_accept(in, "h") && scan_span(in, HEX_DIGITS).length == HASH_DIGITS;
}

/* The character of an escape, or 0 with nothing taken. */
static uint32_t accept_escape(struct scanner *in)
{
    static const struct {
        const char *escape;
        uint32_t code;
    } named[] = {{"$SP$", '@'}, {"$BP$", '*'}, {"$RF$", '&'}, {"$LT$", '<'},
                 {"$GT$", '>'}, {"$LP$", '('}, {"$RP$", ')'}, {"$C$", ','}};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (scan_accept(in, named[i].escape))
            return named[i].code;

    struct scanner ahead = *in;
    scan_expect(&ahead, "$u");
    const struct text digits = scan_span(&ahead, HEX_DIGITS);
    uint32_t code = 0;
    for (size_t i = 0; i < digits.length && is_unicode_scalar(code); i++)
        code = code << 4 | (uint32_t)hex_digit(digits.data[i]);
    if (!scan_accept(&ahead, "$") || !is_unicode_scalar(code) || !utf8_is_printable(code))
        return 0;
    *in = ahead;
    return code;
}

/* One part, or several with `::` between them. */
static void add_unescaped(struct buffer *out, struct text parts)
{
    bool starts_part = true;
    for (struct scanner in = {parts}; in.rest.length;) {
        /* A part may not begin with `$`, so it gets an underscore first. */
        if (starts_part && text_starts_with(in.rest, "_$"))
            scan_next(&in);
        starts_part = scan_accept(&in, "::");
        uint32_t code;
        if (starts_part || scan_accept(&in, ".."))
            buffer_add_string(out, "::");
        else if ((code = accept_escape(&in)))
            utf8_add(out, code);
        else
            buffer_add_char(out, scan_next(&in));
    }
}

bool demangle_rust_legacy(struct text name, struct buffer *out)
{
    struct scanner in = {name};
    scan_expect(&in, "ZN");
    while (is_digit(scan_peek(&in))) {
        const struct text part = scan_take(&in, scan_decimal(&in));
        struct scanner hash = {part};
        /* LLVM may add a suffix such as `.llvm.123`, which changes with the build like the hash. */
        if (accept_hash(&hash) && !hash.rest.length && scan_accept(&in, "E"))
            return !in.rest.length || scan_peek(&in) == '.';
        buffer_add_string(out, out->length ? "::" : "");
        add_unescaped(out, part);
    }
    return false;
}

bool demangle_rust_path(struct text name, struct buffer *out)
{
    for (struct scanner in = {name}; in.rest.length; scan_next(&in)) {
        struct scanner end = in;
        if (scan_accept(&end, "::") && accept_hash(&end) &&
            (!end.rest.length || scan_accept(&end, ".") || scan_accept(&end, " (."))) {
            add_unescaped(out, (struct text){name.data, name.length - in.rest.length});
            return true;
        }
    }
    return false;
}
