/* Beginnings that wait for their ends. Memory follows how many wait at once. */
#ifndef IMPORT_COMMON_UNFINISHED_H
#define IMPORT_COMMON_UNFINISHED_H

#include "core/base/alloc.h"
#include "import/common/entry.h"

struct beginning {
    struct entry entry;
    int64_t pid;
    struct beginning *older, *newer;
    struct beginning *next_in_bucket, **link_in_bucket;
    size_t payload_bytes;
    char payload[];
};

/* A zeroed set is empty. */
struct unfinished {
    struct beginning *oldest, *newest;
    ARRAY(struct beginning *) buckets; /* each leads from newer to older */
    size_t count, bytes;
};

void unfinished_add(struct unfinished *set, const struct entry *begin, int64_t pid,
                    struct text payload);

/* What an end closes, or NULL: the latest earlier beginning with its key, and with its name if it
 * has one, and at best on its thread, or else in its process. An interval's end that names none
 * closes the latest. `*has_rival` tells if a signpost's end would fit another beginning as well. */
struct beginning *unfinished_find(const struct unfinished *set, const struct entry *end,
                                  int64_t pid, bool *has_rival);

/* Frees it. */
void unfinished_remove(struct unfinished *set, struct beginning *beginning);

void unfinished_clear(struct unfinished *set);

#endif
