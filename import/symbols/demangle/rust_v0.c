/* Rust's second scheme, after "v0 Symbol Format" in the rustc book. It is in prefix order, so it is
 * printed as it is read, and a back reference reads an earlier part again. Crate hashes and the
 * types of constants are left out, as in a backtrace. */
#include "core/base/utf8.h"
#include "import/common/numbers.h"
#include "import/common/scanner.h"
#include "import/symbols/demangle/punycode.h"
#include "import/symbols/demangle/schemes.h"

#include <inttypes.h>

#define MAX_BOUND_LIFETIMES 1000

struct rust_reader {
    struct scanner in;
    struct text whole; /* back references count from here */
    struct buffer *out;
    bool in_type; /* where generic arguments need no `::` */
    uint64_t bound_lifetimes;
    int depth, steps;
};

typedef void production(struct rust_reader *reader);

static production read_path, read_type, read_const;

static void put(struct rust_reader *reader, const char *string)
{
    buffer_add_string(reader->out, string);
}

/* All recursion goes through here. */
static void descend(struct rust_reader *reader, production *read)
{
    if (reader->depth == MAX_DEMANGLE_DEPTH || ++reader->steps > MAX_DEMANGLE_STEPS ||
        reader->out->length > MAX_DEMANGLED_BYTES)
        scan_fail(&reader->in);
    if (reader->in.failed)
        return;
    reader->depth++;
    read(reader);
    reader->depth--;
}

static void skip(struct rust_reader *reader, production *read)
{
    const size_t length = reader->out->length;
    descend(reader, read);
    buffer_truncate(reader->out, length);
}

/* Items up to an `E`. Returns how many. */
static size_t read_list(struct rust_reader *reader, production *read, const char *separator)
{
    size_t count = 0;
    while (!reader->in.failed && !scan_accept(&reader->in, "E")) {
        put(reader, count++ ? separator : "");
        descend(reader, read);
    }
    return count;
}

static void read_tuple(struct rust_reader *reader, production *read)
{
    put(reader, "(");
    put(reader, read_list(reader, read, ", ") == 1 ? ",)" : ")");
}

static uint64_t read_base62(struct scanner *in)
{
    static const char digits[] = DIGITS LOWER_CASE UPPER_CASE;
    const struct text spelt = scan_span(in, digits);
    scan_expect(in, "_");
    uint64_t number = 0;
    for (size_t i = 0; i < spelt.length; i++)
        number = number * 62 + (uint64_t)(strchr(digits, spelt.data[i]) - digits);
    return spelt.length ? number + 1 : 0;
}

static uint64_t read_tagged_number(struct scanner *in, const char *tag)
{
    return scan_accept(in, tag) ? read_base62(in) + 1 : 0;
}

static void follow_reference(struct rust_reader *reader, production *read)
{
    const size_t tag_at = reader->whole.length - reader->in.rest.length - 1;
    const uint64_t target = read_base62(&reader->in);
    if (reader->in.failed || target >= tag_at) {
        scan_fail(&reader->in);
        return;
    }
    const struct scanner after = reader->in;
    reader->in.rest = text_skip(reader->whole, (size_t)target);
    descend(reader, read);
    if (!reader->in.failed)
        reader->in = after;
}

static void read_name(struct rust_reader *reader)
{
    struct scanner *in = &reader->in;
    const bool is_punycode = scan_accept(in, "u");
    const size_t length = scan_accept(in, "0") ? 0 : scan_decimal(in);
    scan_accept(in, "_");
    const struct text name = scan_take(in, length);
    if (!is_punycode)
        buffer_add(reader->out, name);
    else if (!punycode_decode(name, '0', reader->out))
        scan_fail(in);
}

static void put_lifetime(struct rust_reader *reader, uint64_t index)
{
    const uint64_t level = reader->bound_lifetimes - index;
    if (index > reader->bound_lifetimes)
        scan_fail(&reader->in);
    else if (!index)
        put(reader, "'_");
    else if (level < 26)
        buffer_printf(reader->out, "'%c", 'a' + (int)level);
    else
        buffer_printf(reader->out, "'_%" PRIu64, level);
}

static void read_with_binder(struct rust_reader *reader, production *read)
{
    const uint64_t count = read_tagged_number(&reader->in, "G");
    if (count > MAX_BOUND_LIFETIMES) {
        scan_fail(&reader->in);
        return;
    }
    for (uint64_t i = 0; i < count; i++) {
        put(reader, i ? ", " : "for<");
        reader->bound_lifetimes++;
        put_lifetime(reader, 1);
    }
    put(reader, count ? "> " : "");
    descend(reader, read);
    reader->bound_lifetimes -= count;
}

/* ---- Paths ---- */

static void read_generic_argument(struct rust_reader *reader)
{
    if (scan_accept(&reader->in, "L"))
        put_lifetime(reader, read_base62(&reader->in));
    else
        descend(reader, scan_accept(&reader->in, "K") ? read_const : read_type);
}

static void read_nested_path(struct rust_reader *reader)
{
    const char space = scan_next(&reader->in);
    descend(reader, read_path);
    const uint64_t number = read_tagged_number(&reader->in, "s");
    const bool has_name = scan_peek(&reader->in) != '0';
    if (is_lower(space)) {
        put(reader, has_name ? "::" : "");
        read_name(reader);
    } else if (is_upper(space)) {
        const char letter[] = {space, '\0'};
        const char *kind = space == 'C' ? "closure" : space == 'S' ? "shim" : letter;
        buffer_printf(reader->out, "::{%s%s", kind, has_name ? ":" : "");
        read_name(reader);
        buffer_printf(reader->out, "#%" PRIu64 "}", number);
    } else {
        scan_fail(&reader->in);
    }
}

static void read_type_path(struct rust_reader *reader)
{
    const bool was_in_type = reader->in_type;
    reader->in_type = true;
    descend(reader, read_path);
    reader->in_type = was_in_type;
}

static void read_path(struct rust_reader *reader)
{
    const char tag = scan_next(&reader->in);
    switch (tag) {
    case 'C':
        read_tagged_number(&reader->in, "s");
        read_name(reader);
        break;
    case 'N':
        read_nested_path(reader);
        break;
    case 'M': /* impl T */
    case 'X': /* impl Trait for T */
    case 'Y': /* the trait's own definition */
        if (tag != 'Y') {
            read_tagged_number(&reader->in, "s");
            skip(reader, read_path);
        }
        put(reader, "<");
        descend(reader, read_type);
        if (tag != 'M') {
            put(reader, " as ");
            read_type_path(reader);
        }
        put(reader, ">");
        break;
    case 'I':
        descend(reader, read_path);
        put(reader, reader->in_type ? "<" : "::<");
        read_list(reader, read_generic_argument, ", ");
        put(reader, ">");
        break;
    case 'B':
        follow_reference(reader, read_path);
        break;
    default:
        scan_fail(&reader->in);
    }
}

/* ---- Types ---- */

static void read_function_type(struct rust_reader *reader)
{
    struct buffer *out = reader->out;
    put(reader, scan_accept(&reader->in, "U") ? "unsafe " : "");
    if (scan_accept(&reader->in, "KC")) {
        put(reader, "extern \"C\" ");
    } else if (scan_accept(&reader->in, "K")) {
        put(reader, "extern \"");
        const size_t start = out->length;
        read_name(reader);
        for (size_t i = start; i < out->length; i++)
            if (out->data[i] == '_')
                out->data[i] = '-';
        put(reader, "\" ");
    }
    put(reader, "fn(");
    read_list(reader, read_type, ", ");
    put(reader, ")");
    if (!scan_accept(&reader->in, "u")) {
        put(reader, " -> ");
        descend(reader, read_type);
    }
}

static void read_dyn_trait(struct rust_reader *reader)
{
    read_type_path(reader);
    while (scan_accept(&reader->in, "p")) {
        /* Associated types join the trait's own arguments. */
        const bool has_arguments = text_ends_with(buffer_text(reader->out), ">");
        buffer_truncate(reader->out, reader->out->length - has_arguments);
        put(reader, has_arguments ? ", " : "<");
        read_name(reader);
        put(reader, " = ");
        read_generic_argument(reader);
        put(reader, ">");
    }
}

static void read_dyn_traits(struct rust_reader *reader)
{
    read_list(reader, read_dyn_trait, " + ");
}

static void read_optional_lifetime(struct rust_reader *reader, const char *before,
                                   const char *after)
{
    const uint64_t index = scan_accept(&reader->in, "L") ? read_base62(&reader->in) : 0;
    if (index) {
        put(reader, before);
        put_lifetime(reader, index);
        put(reader, after);
    }
}

static void read_type(struct rust_reader *reader)
{
    static const char *const basic_types[26] = {
        "i8",    "bool", "char", "f64", "str",  "f32",  NULL,  "u8", "isize",
        "usize", NULL,   "i32",  "u32", "i128", "u128", "_",   NULL, NULL,
        "i16",   "u16",  "()",   "...", NULL,   "i64",  "u64", "!"};
    if (is_one_of(scan_peek(&reader->in), "CNMXYI")) {
        read_type_path(reader);
        return;
    }
    const char tag = scan_next(&reader->in);
    switch (tag) {
    case 'R':
    case 'Q':
        put(reader, "&");
        read_optional_lifetime(reader, "", " ");
        put(reader, tag == 'Q' ? "mut " : "");
        descend(reader, read_type);
        break;
    case 'P':
    case 'O':
        put(reader, tag == 'P' ? "*const " : "*mut ");
        descend(reader, read_type);
        break;
    case 'A':
    case 'S':
        put(reader, "[");
        descend(reader, read_type);
        if (tag == 'A') {
            put(reader, "; ");
            descend(reader, read_const);
        }
        put(reader, "]");
        break;
    case 'T':
        read_tuple(reader, read_type);
        break;
    case 'F':
        read_with_binder(reader, read_function_type);
        break;
    case 'D':
        put(reader, "dyn ");
        read_with_binder(reader, read_dyn_traits);
        read_optional_lifetime(reader, " + ", "");
        break;
    case 'B':
        follow_reference(reader, read_type);
        break;
    default:
        if (is_lower(tag) && basic_types[tag - 'a'])
            put(reader, basic_types[tag - 'a']);
        else
            scan_fail(&reader->in);
    }
}

/* ---- Constants ---- */

static void read_literal(struct rust_reader *reader, char type)
{
    put(reader, scan_accept(&reader->in, "n") ? "-" : "");
    const struct text digits = scan_span(&reader->in, DIGITS "abcdef");
    uint64_t value = 0;
    parse_hex(digits, &value);
    scan_expect(&reader->in, "_");
    if (type == 'e') {
        struct buffer string = {0};
        for (size_t i = 0; i + 1 < digits.length; i += 2)
            buffer_add_char(&string,
                            (char)(hex_digit(digits.data[i]) * 16 + hex_digit(digits.data[i + 1])));
        buffer_add_json_string(reader->out, buffer_text(&string));
        buffer_clear(&string);
    } else if (digits.length > 16) {
        buffer_printf(reader->out, "0x%.*s", TEXT_ARGS(digits));
    } else if (type == 'b') {
        put(reader, value ? "true" : "false");
    } else if (type != 'c') {
        buffer_add_uint(reader->out, value);
    } else if (is_unicode_scalar(value) && utf8_is_printable((uint32_t)value)) {
        put(reader, value == '\'' || value == '\\' ? "'\\" : "'");
        utf8_add(reader->out, (uint32_t)value);
        put(reader, "'");
    } else {
        buffer_printf(reader->out, "'\\u{%" PRIx64 "}'", value);
    }
}

static void read_field(struct rust_reader *reader)
{
    read_tagged_number(&reader->in, "s");
    read_name(reader);
    put(reader, ": ");
    descend(reader, read_const);
}

static void read_const_list(struct rust_reader *reader, const char *open, production *read,
                            const char *close)
{
    put(reader, open);
    read_list(reader, read, ", ");
    put(reader, close);
}

static void read_const(struct rust_reader *reader)
{
    const char tag = scan_next(&reader->in);
    switch (tag) {
    case 'p':
        put(reader, "_");
        break;
    case 'R':
    case 'Q':
        put(reader, tag == 'Q' ? "&mut " : scan_peek(&reader->in) == 'e' ? "" : "&");
        descend(reader, read_const);
        break;
    case 'A':
        read_const_list(reader, "[", read_const, "]");
        break;
    case 'T':
        read_tuple(reader, read_const);
        break;
    case 'V':
        descend(reader, read_path);
        if (scan_accept(&reader->in, "T"))
            read_const_list(reader, "(", read_const, ")");
        else if (scan_accept(&reader->in, "S"))
            read_const_list(reader, " { ", read_field, " }");
        else
            scan_expect(&reader->in, "U");
        break;
    case 'B':
        follow_reference(reader, read_const);
        break;
    default:
        if (is_one_of(tag, "abcehijlmnostxy"))
            read_literal(reader, tag);
        else
            scan_fail(&reader->in);
    }
}

bool demangle_rust_v0(struct text name, struct buffer *out)
{
    struct rust_reader reader = {.in = {name}, .out = out};
    scan_expect(&reader.in, "R");
    reader.whole = reader.in.rest;
    descend(&reader, read_path);
    /* The crate that instantiated a generic. */
    if (is_upper(scan_peek(&reader.in)))
        skip(&reader, read_path);
    return !reader.in.failed && (!reader.in.rest.length || is_one_of(scan_peek(&reader.in), ".$"));
}
