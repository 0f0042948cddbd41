#include "import/symbols/demangle/schemes.h"

/* One is the scheme's, one Mach-O's, and two more mark a block. */
#define MAX_UNDERSCORES 4

static bool restart(struct buffer *out)
{
    buffer_truncate(out, 0);
    return true;
}

static bool demangle_by_prefix(struct text name, struct buffer *out)
{
    size_t underscores = 0;
    while (underscores < MAX_UNDERSCORES && underscores < name.length &&
           name.data[underscores] == '_')
        underscores++;
    const struct text bare = text_skip(name, underscores);

    /* Legacy Rust is also valid C++, so it has the first try. */
    if (underscores && text_starts_with(bare, "Z"))
        return demangle_rust_legacy(bare, out) || (restart(out) && demangle_cxx(bare, out));
    if (underscores && text_starts_with(bare, "R"))
        return demangle_rust_v0(bare, out);
    if (text_starts_with(bare, "$") || (underscores && text_starts_with(bare, "T0")))
        return demangle_swift(bare, out);
    return false;
}

bool demangle(struct text name, struct buffer *out)
{
    if (!name.length || name.length > MAX_MANGLED_BYTES || memchr(name.data, '\0', name.length))
        return false;
    struct buffer readable = {0};
    const bool is_read = (demangle_rust_path(name, &readable) ||
                          (restart(&readable) && demangle_by_prefix(name, &readable))) &&
                         readable.length && readable.length <= MAX_DEMANGLED_BYTES;
    if (is_read)
        buffer_add(out, buffer_text(&readable));
    buffer_clear(&readable);
    return is_read;
}
