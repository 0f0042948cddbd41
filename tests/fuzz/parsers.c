/* The parsers that can be called alone, which is a hundred times as fast as an import. */
#include "import/common/json/values.h"
#include "import/instruments/archive/foundation.h"
#include "import/instruments/metadata/keyed.h"
#include "import/instruments/metadata/symbol_archive.h"
#include "import/package/expression.h"
#include "import/symbols/binary/symbol_table.h"
#include "import/symbols/demangle/demangle.h"
#include "import/symbols/dwarf/child.h"
#include "import/symbols/shared_cache.h"
#include "tests/fuzz/targets.h"

/* Reads every byte, so that a sanitizer sees a text that reaches too far. */
static void touch(struct text text)
{
    const volatile uint64_t hash = hash_text(text);
    (void)hash;
}

void fuzz_demangle(struct text input)
{
    struct buffer readable = {0};
    const bool is_read = demangle(input, &readable);
    REQUIRE(is_read == (readable.length > 0) && readable.length <= MAX_DEMANGLED_BYTES);
    buffer_clear(&readable);
}

void fuzz_expression(struct text input)
{
    const struct operand bindings[] = {
        integer_operand(INT64_MIN),     integer_operand(-1),
        {OPERAND_REAL, .real = 1e300},  text_operand(TEXT("text")),
        operand_parse(TEXT("0x10")),    {OPERAND_NONE},
        {OPERAND_THREAD, .integer = 1}, {OPERAND_BOOLEAN, .integer = 1},
    };
    struct interner variables = {0};
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        interner_add(&variables, text_of(label_printf("%c", (int)('a' + i)).text), &(bool){0});

    char *source = text_copy(input);
    struct expression expression = {0};
    struct error error = {0};
    if (expression_parse(&expression, source, &variables, &error)) {
        struct evaluation evaluation = {.bindings = bindings};
        struct buffer rendered = {0};
        const struct operand result = expression_evaluate(&expression, &evaluation);
        operand_render(&result, &rendered);
        buffer_clear(&rendered);
        evaluation_clear(&evaluation);
    } else {
        REQUIRE(error_is_set(&error));
    }
    expression_clear(&expression);
    interner_clear(&variables);
    free(source);
}

/* What is written from any value reads back, and is then written the same. */
void fuzz_json_value(struct text input)
{
    struct json_parser parser = {0};
    struct buffer written[3] = {0};
    struct json value;
    for (size_t i = 0; i < COUNT_OF(written) && json_parse(&parser, input, &value); i++) {
        json_microseconds(value, &(int64_t){0});
        json_int_or(value, 0);
        json_add_value(&written[i], value);
        input = buffer_text(&written[i]);
    }
    /* The first writing may make two keys the same, by replacing their bad bytes. */
    REQUIRE(!written[0].length == !written[2].length);
    REQUIRE(text_equal(buffer_text(&written[1]), buffer_text(&written[2])));
    for (size_t i = 0; i < COUNT_OF(written); i++)
        buffer_clear(&written[i]);
    json_parser_clear(&parser);
}

void fuzz_object(struct text input)
{
    write_file("image", input);
    struct objects images = {0};
    struct error error = {0};
    REQUIRE(objects_list("image", &images, &error) || error_is_set(&error));
    ARRAY_EACH (const struct object, image, &images) {
        struct symbol_table table = {0};
        if (symbol_table_read(&table, "image", image, &error))
            for (uint64_t offset = 0x800; offset; offset += offset < 0x2000 ? 0x180 : offset)
                touch(text_of(symbol_table_find(&table, offset)));
        symbol_table_clear(&table);
    }
    objects_clear(&images);
}

void fuzz_shared_cache(struct text input)
{
    write_file("image", input);
    struct shared_caches caches = {0};
    struct buffer text = {0};
    shared_caches_add(&caches, "image");
    for (size_t i = 0; i < caches.images.count && i < 16; i++) {
        struct cached_image *image = caches.images.items[i];
        shared_cache_image_at(image->cache, image->address + 1);
        cached_image_read_path(image, &text);
        const struct symbol_table *table = cached_image_symbols(image);
        ARRAY_EACH (const struct table_symbol, symbol, &table->symbols)
            if (symbol->rank != SYMBOL_NAMELESS)
                cached_image_read_name(image, symbol, &text);
    }
    buffer_clear(&text);
    shared_caches_clear(&caches);
}

static void check_chain(void *context, const struct debug_chain *chain)
{
    (void)context;
    REQUIRE(chain->count >= 1 && chain->count <= MAX_INLINE_DEPTH + 1);
    for (size_t i = 0; i < chain->count; i++) {
        REQUIRE(!i || chain->calls[i].raw_name);
        touch(interner_key(chain->texts, chain->calls[i].raw_name));
        touch(interner_key(chain->texts, chain->calls[i].file));
    }
}

/* A child hides its coverage and its crashes, which may be libdwarf's. With FUZZ_IN_PROCESS set
 * there is none, and a crash is worth a look if its stack ends in our code. */
void fuzz_dwarf(struct text input)
{
    write_file("image", input);
    struct objects objects = {0};
    objects_list("image", &objects, &(struct error){0});
    ARRAY_EACH (const struct object, object, &objects) {
        uint64_t offsets[256];
        for (size_t i = 0; i < COUNT_OF(offsets); i++)
            offsets[i] = 0x300 + i * 0x18;
        const struct debug_lookup lookup = {"image", object, offsets, COUNT_OF(offsets),
                                            check_chain};
        struct error error = {0};
        const bool is_read = getenv("FUZZ_IN_PROCESS")
                                 ? debug_look_up(&lookup, &error)
                                 : debug_look_up_in_child(&lookup, &(struct progress){0}, &error);
        REQUIRE(is_read == !error_is_set(&error));
    }
    objects_clear(&objects);
}

void fuzz_plist(struct text input)
{
    struct keyed archive = {0};
    struct plist_nodes nodes = {0};
    struct keyed_pairs entries = {0};
    struct error error = {0};
    REQUIRE(keyed_init(&archive, input, &error) || error_is_set(&error));
    touch(keyed_text(&archive, keyed_top(&archive, "root")));
    ARRAY_EACH (plist_t, object, &archive.objects) {
        touch(keyed_text(&archive, keyed_get(&archive, *object, "name")));
        touch(keyed_text(&archive, *object));
        keyed_number(&archive, keyed_get_numbered(&archive, *object, 1), 0);
        keyed_list_items(&archive, *object, &nodes);
        keyed_list_positional(&archive, *object, &nodes);
        keyed_list_pairs(&archive, *object, &entries);
    }
    ARRAY_CLEAR(&nodes);
    ARRAY_CLEAR(&entries);
    keyed_clear(&archive);
}

void fuzz_symbol_archive(struct text input)
{
    struct symbol_archive archive = {0};
    buffer_add(&archive.bytes, input);
    if (symbol_archive_parse(&archive)) {
        for (uint64_t offset = 0x800; offset; offset += offset < 0x2000 ? 0x88 : offset) {
            struct frame frame = {0};
            struct inlined_call inlined[MAX_INLINE_DEPTH];
            symbol_archive_describe(&archive, TEXT("__TEXT"), offset, &frame, inlined);
            for (size_t i = 0; i < frame.inlined_count; i++) {
                touch(inlined[i].raw_symbol);
                touch(inlined[i].file);
            }
            touch(frame.raw_symbol);
            touch(frame.file);
        }
    }
    symbol_archive_clear(&archive);
}

/* Objects refer to each other in cycles, so the walk has a budget. */
static void visit(struct ts_value value, int *budget)
{
    if (--*budget < 0)
        return;
    if (value.kind == TS_BYTES || value.kind == TS_COMPOUND)
        touch((struct text){value.data, value.length});
    for (struct bytes members = ts_members(value); members.left && !members.failed;)
        ts_read_integer(&members);
    ts_find_class(value, "XRRun");
    for (size_t i = 0; i < ts_count(value) && *budget > 0; i++)
        visit(ts_at(value, i), budget);
}

void fuzz_typedstream(struct text input)
{
    struct typedstream stream = {0};
    struct error error = {0};
    int budget = 500;
    if (typedstream_init(&stream, input, &error))
        visit(stream.top, &budget);
    else
        REQUIRE(error_is_set(&error));
    typedstream_clear(&stream);
}
