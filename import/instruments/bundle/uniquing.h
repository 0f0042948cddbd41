/* The shared values of a run, which cells refer to by number. Lookups check their bounds. */
#ifndef IMPORT_INSTRUMENTS_BUNDLE_UNIQUING_H
#define IMPORT_INSTRUMENTS_BUNDLE_UNIQUING_H

#include "core/base/bytes.h"
#include "import/instruments/metadata/bundle.h"
#include "import/instruments/tables/types.h"

/* A list of little-endian u64. */
struct numbers {
    const char *data;
    size_t count;
};

/* Past the end, a list reads as null. */
static inline uint64_t number_at(struct numbers numbers, size_t position)
{
    return position < numbers.count ? load_le64(numbers.data + 8 * position) : UINT64_MAX;
}

struct uniquer {
    struct buffer index, data;
};

struct uniquing {
    plist_t string_list;
    ARRAY(struct text) strings;
    ARRAY(struct engineering_type) types;
    struct uniquer arrays;
    struct uniquer typed_arrays; /* of (type, value) pairs */
};

/* A part that is missing or damaged is left empty, with a warning. */
void uniquing_init(struct uniquing *uniquing, const struct bundle *bundle);
void uniquing_clear(struct uniquing *uniquing);

size_t uniquer_count(const struct uniquer *uniquer);

/* `data` is NULL if there is no such array. */
struct numbers uniquer_get(const struct uniquer *uniquer, uint64_t position);

#endif
