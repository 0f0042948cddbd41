/* Private to files.c: which file here is meant by a path from another machine.
 *
 * Of equal matches, an earlier folder wins, and then a direct one. If two remain, neither does. */
#ifndef CORE_QUERY_SOURCE_SEARCH_H
#define CORE_QUERY_SOURCE_SEARCH_H

#include "core/base/text.h"

/* Start with only `wanted` set, and free both paths at the end. */
struct source_search {
    const char *wanted;
    char *best;         /* resolved, or NULL */
    char *rival;        /* another that is just as good, or NULL */
    size_t match_count; /* of the names at the end of `best` */
    bool is_direct;     /* those names lead to it from the top of a folder */
    bool is_settled;    /* it is from an earlier folder, and so wins a tie */
};

/* Looks for a match of at least `least_count` names that is better than the best so far. */
void source_search_folder(struct source_search *search, const char *folder, size_t least_count);

/* The rest of a resolved path that lies under a resolved folder, or NULL. */
const char *path_under(const char *path, const char *folder);

#endif
