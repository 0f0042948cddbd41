/* Output in which each run of spaces is one, so that a test can spell a row without its padding. */
#ifndef TESTS_SUPPORT_SQUEEZED_H
#define TESTS_SUPPORT_SQUEEZED_H

#include "tests/support/testing.h"

/* Both fail the test if the program did. Their text is valid until the next call. */
const char *squeezed(struct outcome outcome);
const char *squeezed_screen(const char *file, const char *size, const char *keys);

/* Renders many seeded scripts, of `first` and then of any of `keys`, at odd sizes. */
void press_random_keys(const char *file, const char *first, const char *const *keys, size_t count);

#endif
