#include "core/query/events/radix_sort.h"

#define DIGIT_BITS 11
#define DIGIT_LIMIT (1U << DIGIT_BITS)

/* It skips the digits that all keys share, which are most of them. */
void radix_sort(struct positions *positions, const uint64_t *keys, struct pace *pace)
{
    const size_t count = positions->count;
    uint32_t *from = positions->items;
    uint64_t varying = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= keys[from[i]] ^ keys[from[0]];
        is_sorted &= keys[from[i - 1]] <= keys[from[i]];
    }
    if (is_sorted)
        return;
    uint32_t *to = xcalloc(count, sizeof *to);
    for (int shift = 0; shift < 64 && pace_steps(pace, STEPS_PER_REPORT); shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGIT_LIMIT == 0)
            continue;
        uint32_t starts[DIGIT_LIMIT + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(keys[from[i]] >> shift) % DIGIT_LIMIT + 1]++;
        for (size_t digit = 1; digit < DIGIT_LIMIT; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[(keys[from[i]] >> shift) % DIGIT_LIMIT]++] = from[i];
        uint32_t *const spare = from;
        from = to;
        to = spare;
    }
    free(to);
    *positions = (struct positions){from, count, count};
}
