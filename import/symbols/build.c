#include "import/symbols/build.h"

#include "core/load/same_function.h"
#include "core/write/writer.h"
#include "import/symbols/demangle/demangle.h"

/* A linker that folds identical functions can leave thousands of names at one address. */
#define MAX_ALIASES 4096

void build_add_readable(const struct build *build, struct text raw_symbol, struct buffer *symbol)
{
    /* Mach-O's name for the C function `main` is `_main`. */
    const bool has_prefix = build->files->object.format == OBJECT_MACHO &&
                            text_starts_with(raw_symbol, "_") && raw_symbol.length > 1;
    if (!demangle(raw_symbol, symbol))
        buffer_add(symbol, text_skip(raw_symbol, has_prefix));
}

bool build_has_alias(const struct build *build, size_t position, struct text symbol)
{
    const struct symbol_table *table = &build->table;
    const uint64_t offset = table->symbols.items[position].offset;
    struct buffer readable = {0};
    bool is_found = false;
    for (size_t i = position + 1; !is_found && i-- > 0 && position - i < MAX_ALIASES;) {
        const struct table_symbol *alias = &table->symbols.items[i];
        if (alias->offset != offset || alias->rank == SYMBOL_NAMELESS)
            break;
        const char *name = table->strings.data + alias->name;
        const struct text raw_symbol = {name, strnlen(name, MAX_TEXT_BYTES)};
        buffer_truncate(&readable, 0);
        build_add_readable(build, raw_symbol, &readable);
        is_found =
            text_equal(raw_symbol, symbol) || is_same_function(buffer_text(&readable), symbol);
    }
    buffer_clear(&readable);
    return is_found;
}
