/* Finds the rows that one source repeats from earlier ones, in bounded memory: a file given twice,
 * a copy that was cut short, or tables whose filters overlap.
 *
 * Twins within one source are separate events, since a tight loop can log two in one tick. So of
 * rows that are alike, as many are new as the source that has most of them holds. A row should pass
 * only one `repeats`: a second would take what is left of a source's twins for all of them.
 *
 * A source's rows are only written away, until another source of its kind begins and they are
 * sorted by time. Looking up is quick while rows come roughly in order, or fit in the cache. */
#ifndef IMPORT_COMMON_REPEATS_H
#define IMPORT_COMMON_REPEATS_H

#include "core/base/hash.h"
#include "import/common/spill_array.h"

struct repeats {
    uint32_t source; /* how many have begun */
    struct spill_array rows;
    struct interner kind_names;
    ARRAY(struct seen_kind) kinds; /* by number in `kind_names`, from 0 */
    struct seen_kind *kind;        /* of the current source */
};

/* If the temporary file fails, answers are wrong and `error` is set. */
void repeats_init(struct repeats *repeats, struct error *error);
void repeats_clear(struct repeats *repeats);

/* A source is a file or a table. It is compared with the earlier ones of its kind alone. */
void repeats_begin_source(struct repeats *repeats, const char *kind);

/* Takes the next row of the current source. The fingerprint is a hash of all that tells it from
 * other rows of its time. */
bool repeats_is_new(struct repeats *repeats, int64_t time_ns, uint64_t fingerprint);

#endif
