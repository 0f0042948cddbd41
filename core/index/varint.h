/* Numbers in seven-bit groups, low group first, with the high bit set on all but the last. */
#ifndef CORE_INDEX_VARINT_H
#define CORE_INDEX_VARINT_H

#include "core/base/bytes.h"

#define VARINT_MAX_BYTES ((size_t)10)

#define VARINT_HIGH_BITS UINT64_C(0x8080808080808080)

/* Lengths are hard to predict, so up to eight groups are moved at once, with no branch. There must
 * be room for VARINT_MAX_BYTES. */
static inline char *varint_put(char *out, uint64_t number)
{
    if (number >> 56) {
        for (; number >= 0x80; number >>= 7)
            *out++ = (char)(number | 0x80);
        *out++ = (char)number;
        return out;
    }
    const size_t last = (63 ^ (unsigned)__builtin_clzll(number | 1)) / 7;
    number = (number & 0xFFFFFFF) | (number & 0xFFFFFFF0000000) << 4;
    number = (number & 0x00003FFF00003FFF) | (number & 0x0FFFC0000FFFC000) << 2;
    number = (number & 0x007F007F007F007F) | (number & 0x3F803F803F803F80) << 1;
    store_le64(out, number | (VARINT_HIGH_BITS & ((UINT64_C(1) << 8 * last) - 1)));
    return out + last + 1;
}

static inline uint64_t varint_get_slowly(struct bytes *in)
{
    const uint8_t *next = in->next;
    const size_t most = in->left < VARINT_MAX_BYTES ? in->left : VARINT_MAX_BYTES;
    uint64_t number = 0;
    for (size_t i = 0; i < most; i++) {
        number |= (uint64_t)(next[i] & 0x7F) << 7 * i;
        if (next[i] < 0x80) {
            in->next += i + 1;
            in->left -= i + 1;
            return number;
        }
    }
    in->failed = true;
    return 0;
}

static inline uint64_t varint_get(struct bytes *in)
{
    const uint64_t word = in->left >= 8 ? load_le64(in->next) : UINT64_MAX;
    const uint64_t ends = ~word & VARINT_HIGH_BITS;
    if (__builtin_expect(!ends, 0))
        return varint_get_slowly(in);
    const size_t length = (size_t)__builtin_ctzll(ends) / 8 + 1;
    in->next += length;
    in->left -= length;
    uint64_t number = word & (ends ^ (ends - 1));
    number = (number & 0x007F007F007F007F) | (number & 0x7F007F007F007F00) >> 1;
    number = (number & 0x00003FFF00003FFF) | (number & 0x3FFF00003FFF0000) >> 2;
    return (number & 0xFFFFFFF) | (number & 0x0FFFFFFF00000000) >> 4;
}

/* Interleaves differences as 0, -1, 1, -2, so that small ones of either sign are short. */
static inline uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t unzigzag(uint64_t code)
{
    return code >> 1 ^ (0 - (code & 1));
}

/* Round doubles end in zero bytes, which make a short varint once they come first. */
static inline uint64_t real_to_code(double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return __builtin_bswap64(bits);
}

static inline double real_from_code(uint64_t code)
{
    const uint64_t bits = __builtin_bswap64(code);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

#endif
