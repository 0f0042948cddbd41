/* Things that have begun and wait for their end, found by a key that several may share.
 *
 * Unlike a `struct map` it shrinks, so its memory follows what is open and not the whole capture.
 * A zeroed one is empty. */
#ifndef IMPORT_KDEBUG_OPENINGS_H
#define IMPORT_KDEBUG_OPENINGS_H

#include "core/base/alloc.h"

#include <stdbool.h>
#include <stdint.h>

#define MAX_OPENINGS 65536

/* The first member of each item. Items come from the heap, and whoever takes one frees it. */
struct opening {
    struct opening *older;
    uint64_t key;
};

struct openings {
    struct opening **buckets;
    size_t count;
    size_t first_used; /* no bucket before this one holds anything */
};

/* How well an item suits an end, from FIT_NONE to FIT_PERFECT. */
typedef int fit_function(const void *item, const void *end);

enum {
    FIT_NONE = 0,
    FIT_PERFECT = 100,
};

static inline bool openings_are_full(const struct openings *openings)
{
    return openings->count >= MAX_OPENINGS;
}

void openings_add(struct openings *openings, uint64_t key, struct opening *item);

/* The latest item with this key, or NULL. It stays where it is. */
const void *openings_find(const struct openings *openings, uint64_t key);

/* Removes the item with this key that fits best, and of equals the latest. With no `fit`, all fit
 * perfectly. */
void *openings_take(struct openings *openings, uint64_t key, fit_function *fit, const void *end);

/* Whether one of the latest few with this key fits as well as `wanted_fit`. */
bool openings_have_fit(const struct openings *openings, uint64_t key, fit_function *fit,
                       const void *end, int wanted_fit);

/* The item after this one, in no useful order, or with NULL the first. NULL after the last. */
const void *openings_next(const struct openings *openings, const void *item);

/* Removes some item. NULL when none is left. */
void *openings_take_any(struct openings *openings);

/* Frees the items too. */
void openings_clear(struct openings *openings);

#endif
