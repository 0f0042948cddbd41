/* A name that the user typed must match whole. One that matches nothing is an error that lists the
 * nearest. */
#ifndef CORE_QUERY_SUGGESTIONS_H
#define CORE_QUERY_SUGGESTIONS_H

#include "core/base/alloc.h"
#include "core/base/error.h"
#include "core/base/text.h"

struct suggestion {
    char *name;
    size_t distance;
};

/* The names nearest to one that may not be found. Start with only `wanted` set. */
struct suggestions {
    const char *wanted;
    ARRAY(struct suggestion) nearest;
};

void suggestions_add(struct suggestions *suggestions, const char *name);

/* Frees the suggestions, after making an error of them if nothing was found. Returns `is_found`. */
bool suggestions_finish(struct suggestions *suggestions, bool is_found, const char *noun,
                        struct error *error);

#endif
