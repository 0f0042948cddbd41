#include "tests/support/macho_writer.h"

void add_little(struct buffer *out, uint64_t number, size_t width)
{
    for (size_t i = 0; i < width; i++, number >>= 8)
        buffer_add_char(out, (char)number);
}

static void add_big(struct buffer *out, uint64_t number, size_t width)
{
    while (width--)
        buffer_add_char(out, (char)(number >> 8 * width));
}

#define ADD_WORDS(out, ...)                          \
    do {                                             \
        const uint64_t words[] = {__VA_ARGS__};      \
        for (size_t i = 0; i < COUNT_OF(words); i++) \
            add_little(out, words[i], 4);            \
    } while (0)

static void add_name(struct buffer *out, const char *name)
{
    buffer_add_string(out, name);
    add_little(out, 0, 16 - strlen(name));
}

static void add_text_segment(struct buffer *out, uint64_t address, size_t width)
{
    ADD_WORDS(out, width == 8 ? 0x19 : 0x1, width == 8 ? 152 : 124);
    add_name(out, "__TEXT");
    add_little(out, address, width);
    add_little(out, CODE_END, width);
    add_little(out, 0, 2 * width);
    ADD_WORDS(out, 5, 5, 1, 0);
    add_name(out, "__text");
    add_name(out, "__TEXT");
    add_little(out, address + CODE_START, width);
    add_little(out, CODE_END - CODE_START, width);
    add_little(out, 0, 24 + width);
}

#define CACHED_TABLES_OFFSET 1024
#define SEGMENT_BYTES 72U

static void add_tables_segment(struct buffer *out, uint64_t address)
{
    ADD_WORDS(out, 0x19, SEGMENT_BYTES);
    add_name(out, "__LINKEDIT");
    add_little(out, address, 16);
    add_little(out, CACHED_TABLES_OFFSET, 32);
}

void add_macho(struct buffer *out, const struct fixture_image *image)
{
    const size_t width = image->is_32_bit ? 4 : 8;
    const uint64_t address = image->cached_address ? image->cached_address
                             : image->is_32_bit    ? 0x4000
                                                   : 0x100000000;
    const bool is_cached = image->cached_address;
    const size_t start = out->length;
    struct buffer symbols = {0}, strings = {0}, starts = {0};
    buffer_add(&strings, TEXT(" \0"));
    for (const struct fixture_symbol *symbol = image->symbols; symbol->name; symbol++) {
        ADD_WORDS(&symbols, strings.length, symbol->type | 1U << 8);
        add_little(&symbols, address + symbol->offset, width);
        buffer_add(&strings, (struct text){symbol->name, strlen(symbol->name) + 1});
    }
    for (size_t i = 0; image->function_starts[i]; i++) {
        uint64_t distance = image->function_starts[i] - (i ? image->function_starts[i - 1] : 0);
        for (; distance; distance >>= 7)
            buffer_add_char(&starts, (char)((distance & 0x7F) | (distance > 0x7F ? 0x80 : 0)));
    }

    const size_t commands_bytes =
        (width == 8 ? 152U : 124U) + 24 + 24 + 16 + (is_cached ? SEGMENT_BYTES : 0U);
    const size_t tables_at = is_cached ? CACHED_TABLES_OFFSET : 24 + width + commands_bytes;
    ADD_WORDS(out, width == 8 ? 0xFEEDFACF : 0xFEEDFACE, width == 8 ? 0x100000C : 12, 0, 2,
              4U + is_cached, commands_bytes);
    add_little(out, 0, width);
    add_text_segment(out, address, width);
    if (is_cached)
        add_tables_segment(out, address + CODE_END);
    ADD_WORDS(out, 0x1B, 24);
    buffer_add(out, KEY_OF(image->uuid));
    ADD_WORDS(out, 0x2, 24, tables_at + starts.length, symbols.length / (8 + width),
              tables_at + starts.length + symbols.length, strings.length);
    ADD_WORDS(out, 0x26, 16, tables_at, starts.length);
    add_little(out, 0, start + tables_at - out->length);
    struct buffer *const tables[] = {&starts, &symbols, &strings};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        buffer_add(out, buffer_text(tables[i]));
        buffer_clear(tables[i]);
    }
}

void write_macho(const char *path, const struct fixture_image *image)
{
    struct buffer file = {0};
    add_macho(&file, image);
    write_file(path, buffer_text(&file));
    buffer_clear(&file);
}

void add_universal(struct buffer *out, const struct fixture_image *images, size_t count,
                   bool has_wide_offsets)
{
    const size_t width = has_wide_offsets ? 8 : 4;
    struct buffer slices = {0};
    add_big(out, has_wide_offsets ? 0xCAFEBABF : 0xCAFEBABE, 4);
    add_big(out, count, 4);
    for (size_t i = 0; i < count; i++) {
        const size_t start = slices.length;
        add_macho(&slices, &images[i]);
        add_big(out, 0, 8);
        add_big(out, 8 + count * (8 + 3 * width) + start, width);
        add_big(out, slices.length - start, width);
        add_big(out, 0, width);
    }
    buffer_add(out, buffer_text(&slices));
    buffer_clear(&slices);
}

void write_unnamed_trace(const char *path, const uint8_t *uuid, const uint64_t *offsets,
                         size_t count)
{
    struct writer *writer = begin_database(path);
    const image_id image = writer_image(writer, &(struct image){TEXT("/Applications/App"), uuid});
    for (size_t i = 0; i < count; i++) {
        const struct frame frame = {.image = image, .has_offset = true, .image_offset = offsets[i]};
        writer_add_sample(writer,
                          &(struct sample){
                              .time_ns = (int64_t)i * NS_PER_MS,
                              .owner = writer_thread(writer, 1, 1),
                              .cpu = NO_CPU,
                              .state = STATE_RUNNING,
                              .weight = 1,
                              .stack = writer_stack_push(writer, 0, writer_frame(writer, &frame)),
                          });
    }
    trace_close(finish_database(writer, path));
}
