/* The vector instructions against plain loops. */
#include "core/base/scan.h"

#include "tests/support/testing.h"

#define WANTED "\"\\\n\xE9"

static void fill(char *bytes, size_t count, struct rng *rng)
{
    const int64_t rarity = 1 + rng_below(rng, 40);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (char)(rng_below(rng, rarity) ? rng_below(rng, 256) : WANTED[rng_below(rng, 4)]);
}

TEST(masks_equal_the_plain_ones)
{
    struct rng rng = {1};
    for (int round = 0; round < 20000; round++) {
        char bytes[2 * SCAN_BYTES];
        fill(bytes, sizeof bytes, &rng);
        const char *block = bytes + round % SCAN_BYTES;
        assert_int_equal(scan_mask(block, WANTED), scan_mask_plain(block, SCAN_BYTES, WANTED));
        assert_int_equal(scan_mask(block, "\n"), scan_mask_plain(block, SCAN_BYTES, "\n"));
    }
}

TEST(the_first_is_found_in_text_of_any_length)
{
    struct rng rng = {2};
    for (size_t round = 0; round < 20000; round++) {
        const size_t length = 1 + round % 70;
        char *bytes = xcalloc(length, 1); /* so that a sanitizer sees a read past the end */
        fill(bytes, length, &rng);
        size_t first = 0;
        while (first < length && !(bytes[first] && strchr(WANTED, bytes[first])))
            first++;
        assert_ptr_equal(scan_find(bytes, bytes + length, WANTED), bytes + first);
        free(bytes);
    }
}

RUN_TESTS(cmocka_unit_test(masks_equal_the_plain_ones),
          cmocka_unit_test(the_first_is_found_in_text_of_any_length))
