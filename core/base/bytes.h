/* A cursor over untrusted bytes.
 *
 * A read past the end gives zero and sets `failed`, which stays set. So a parser reads a whole
 * record and checks once. */
#ifndef CORE_BASE_BYTES_H
#define CORE_BASE_BYTES_H

#include "core/base/text.h"

struct bytes {
    const uint8_t *next;
    size_t left;
    bool failed;
};

static inline struct bytes bytes_of(struct text text)
{
    return (struct bytes){(const uint8_t *)text.data, text.length, false};
}

/* The next `count` bytes, or no text. */
static inline struct text bytes_take(struct bytes *bytes, uint64_t count)
{
    if (bytes->failed || count > bytes->left || !bytes->next) {
        *bytes = (struct bytes){.failed = true};
        return NO_TEXT;
    }
    const struct text taken = {(const char *)bytes->next, (size_t)count};
    bytes->next += count;
    bytes->left -= (size_t)count;
    return taken;
}

static inline struct bytes bytes_at(struct text text, uint64_t offset)
{
    struct bytes bytes = bytes_of(text);
    bytes_take(&bytes, offset);
    return bytes;
}

/* These two do not check: they are for fields of a record that was taken whole. */
static inline uint32_t load_le32(const void *field)
{
    const uint8_t *b = field;
    return b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
}

static inline uint64_t load_le64(const void *field)
{
    return load_le32(field) | (uint64_t)load_le32((const uint8_t *)field + 4) << 32;
}

static inline void store_le64(void *field, uint64_t number)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    number = __builtin_bswap64(number);
#endif
    memcpy(field, &number, sizeof number);
}

static inline uint8_t bytes_u8(struct bytes *bytes)
{
    const struct text field = bytes_take(bytes, 1);
    return field.data ? (uint8_t)field.data[0] : 0;
}

static inline uint16_t bytes_le16(struct bytes *bytes)
{
    const uint8_t low = bytes_u8(bytes);
    return (uint16_t)(low | bytes_u8(bytes) << 8);
}

static inline uint32_t bytes_le32(struct bytes *bytes)
{
    const struct text field = bytes_take(bytes, 4);
    return field.data ? load_le32(field.data) : 0;
}

static inline uint64_t bytes_le64(struct bytes *bytes)
{
    const struct text field = bytes_take(bytes, 8);
    return field.data ? load_le64(field.data) : 0;
}

/* A big-endian number of `width` bytes; of a wider one than 8, the low 8. */
static inline uint64_t bytes_be(struct bytes *bytes, size_t width)
{
    const struct text field = bytes_take(bytes, width);
    uint64_t number = 0;
    for (size_t i = 0; i < field.length; i++)
        number = number << 8 | (uint8_t)field.data[i];
    return number;
}

/* Seven bits to a byte, the lowest first, and the top bit set in all but the last. */
static inline uint64_t bytes_uleb128(struct bytes *bytes)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        const uint8_t byte = bytes_u8(bytes);
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
    *bytes = (struct bytes){.failed = true};
    return 0;
}

/* The same, where the highest of those bits is the sign. */
static inline int64_t bytes_sleb128(struct bytes *bytes)
{
    const size_t left = bytes->left;
    const uint64_t number = bytes_uleb128(bytes), bit_count = 7 * (left - bytes->left);
    const bool is_negative = !bytes->failed && bit_count < 64 && number >> (bit_count - 1);
    return (int64_t)(is_negative ? number | UINT64_MAX << bit_count : number);
}

/* A field of `width` bytes, up to its first NUL. */
static inline struct text bytes_padded_string(struct bytes *bytes, uint64_t width)
{
    struct text field = bytes_take(bytes, width);
    if (field.data)
        field.length = strnlen(field.data, field.length);
    return field;
}

#endif
