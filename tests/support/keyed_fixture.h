/* Writes keyed archives. Each function that adds an object returns a UID node for it. */
#ifndef TESTS_SUPPORT_KEYED_FIXTURE_H
#define TESTS_SUPPORT_KEYED_FIXTURE_H

#include "core/base/text.h"

#include <plist/plist.h>

struct keyed_fixture {
    plist_t objects;
};

void keyed_fixture_init(struct keyed_fixture *archive);

/* The lists end with NULL, which the macros add. */
plist_t keyed_fixture_object(struct keyed_fixture *archive, const void *const *names_and_values);
plist_t keyed_fixture_positional(struct keyed_fixture *archive, const plist_t *values);
plist_t keyed_fixture_array(struct keyed_fixture *archive, const plist_t *values);
plist_t keyed_fixture_dictionary(struct keyed_fixture *archive, const plist_t *keys_and_values);

/* Frees the archive. `top` is names and values in turn. */
void keyed_fixture_finish(struct keyed_fixture *archive, const void *const *top,
                          struct buffer *out);

#define KEYED_OBJECT(archive, ...) \
    keyed_fixture_object(archive, (const void *const[]){__VA_ARGS__, NULL})
#define KEYED_POSITIONAL(archive, ...) \
    keyed_fixture_positional(archive, (const plist_t[]){__VA_ARGS__, NULL})
#define KEYED_ARRAY(archive, ...) keyed_fixture_array(archive, (const plist_t[]){__VA_ARGS__, NULL})
#define KEYED_DICTIONARY(archive, ...) \
    keyed_fixture_dictionary(archive, (const plist_t[]){__VA_ARGS__, NULL})
#define KEYED_FINISH(archive, out, ...) \
    keyed_fixture_finish(archive, (const void *const[]){__VA_ARGS__, NULL}, out)

#endif
