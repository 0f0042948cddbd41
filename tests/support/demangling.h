/* Checks shared by the tests of each mangling scheme. */
#ifndef TESTS_SUPPORT_DEMANGLING_H
#define TESTS_SUPPORT_DEMANGLING_H

#include "tests/support/testing.h"

struct name_pair {
    const char *stored;
    const char *readable; /* NULL if it must stay as stored */
};

/* Also demangles each name cut at every length and with seeded damage, which must stay in bounds.
 */
void check_names(const struct name_pair *pairs, size_t count);

#define CHECK_NAMES(...)                                \
    do {                                                \
        const struct name_pair pairs[] = {__VA_ARGS__}; \
        check_names(pairs, COUNT_OF(pairs));            \
    } while (0)

void assert_stays_mangled(struct text name);

void add_repeated(struct buffer *out, const char *piece, size_t count);

#endif
