/* Looks for any of a few characters in sixteen bytes at once, with SSE2 or NEON.
 *
 * `wanted` is a string literal, so that each character becomes one comparison. */
#ifndef CORE_BASE_SCAN_H
#define CORE_BASE_SCAN_H

#include <stddef.h>
#include <stdint.h>

#if defined __SSE2__
#include <emmintrin.h>
#elif defined __aarch64__
#include <arm_neon.h>
#endif

#define SCAN_BYTES 16

#define SCAN_INLINE static inline __attribute__((always_inline))

/* The same as scan_mask(), for other processors and for fewer bytes than a block. */
static inline uint32_t scan_mask_plain(const char *bytes, size_t count, const char *wanted)
{
    uint32_t mask = 0;
    for (size_t i = 0; i < count; i++)
        for (const char *c = wanted; *c; c++)
            mask |= (uint32_t)(bytes[i] == *c) << i;
    return mask;
}

/* Bit i is set if byte i of the block is wanted. The block need not be aligned. */
SCAN_INLINE uint32_t scan_mask(const char *block, const char *wanted)
{
#if defined __SSE2__
    const __m128i bytes = _mm_loadu_si128((const __m128i *)block);
    __m128i found = _mm_setzero_si128();
#pragma GCC unroll 8
    for (size_t i = 0; i < __builtin_strlen(wanted); i++)
        found = _mm_or_si128(found, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted[i])));
    return (uint32_t)_mm_movemask_epi8(found);
#elif defined __aarch64__
    const uint8x16_t bytes = vld1q_u8((const uint8_t *)block);
    uint8x16_t found = vdupq_n_u8(0);
#pragma GCC unroll 8
    for (size_t i = 0; i < __builtin_strlen(wanted); i++)
        found = vorrq_u8(found, vceqq_u8(bytes, vdupq_n_u8((uint8_t)wanted[i])));
    /* NEON cannot gather a bit from each byte, so each keeps a different one and they are added. */
    found = vandq_u8(found, (uint8x16_t){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128});
    return vaddv_u8(vget_low_u8(found)) | (uint32_t)vaddv_u8(vget_high_u8(found)) << 8;
#else
    return scan_mask_plain(block, SCAN_BYTES, wanted);
#endif
}

/* The first wanted byte, or `end`. Nothing from `end` on is read. */
SCAN_INLINE const char *scan_find(const char *at, const char *end, const char *wanted)
{
    for (; end - at >= SCAN_BYTES; at += SCAN_BYTES) {
        const uint32_t mask = scan_mask(at, wanted);
        if (mask)
            return at + __builtin_ctz(mask);
    }
    const uint32_t mask = scan_mask_plain(at, (size_t)(end - at), wanted);
    return mask ? at + __builtin_ctz(mask) : end;
}

#endif
