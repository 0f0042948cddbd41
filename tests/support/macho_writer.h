/* Mach-O files that hold only what naming needs, and databases with frames to name. */
#ifndef TESTS_SUPPORT_MACHO_WRITER_H
#define TESTS_SUPPORT_MACHO_WRITER_H

#include "tests/support/testing.h"

/* The one section, from the load address. */
#define CODE_START 0x1000
#define CODE_END 0x2000

enum fixture_symbol_type {
    FIXTURE_UNDEFINED = 0x01,
    FIXTURE_LOCAL = 0x0E,
    FIXTURE_EXTERNAL = 0x0F,
    FIXTURE_DEBUG_NOTE = 0x2E,
};

struct fixture_symbol {
    const char *name;
    uint64_t offset;
    enum fixture_symbol_type type;
};

struct fixture_image {
    uint8_t uuid[UUID_BYTES];
    bool is_32_bit;
    struct fixture_symbol symbols[12]; /* up to one with no name */
    uint64_t function_starts[8];       /* rising, up to a zero */
    uint64_t cached_address;           /* if it is to go into a shared cache: where it is loaded */
};

void add_little(struct buffer *out, uint64_t number, size_t width);

void add_macho(struct buffer *out, const struct fixture_image *image);
void write_macho(const char *path, const struct fixture_image *image);
void add_universal(struct buffer *out, const struct fixture_image *images, size_t count,
                   bool has_wide_offsets);

/* A database with one sample at each offset of an image called App, in the order given. */
void write_unnamed_trace(const char *path, const uint8_t *uuid, const uint64_t *offsets,
                         size_t count);

#endif
