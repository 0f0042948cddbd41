/* Numbers in seven-bit groups, low group first, with the high bit set on all but the last. */
#ifndef CORE_INDEX_VARINT_H
#define CORE_INDEX_VARINT_H

#include "core/base/bytes.h"

#define VARINT_MAX_BYTES ((size_t)10)

static inline char *varint_put(char *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *out++ = (char)(number | 0x80);
    *out++ = (char)number;
    return out;
}

static inline uint64_t varint_get(struct bytes *in)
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
