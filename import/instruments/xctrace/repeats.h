/* Finds the rows that one table repeats from an earlier one of the same schema: the same table in
 * two files, a copy that was cut short, or tables whose filters overlap. Twins within one table are
 * separate events.
 *
 * Most schemas come once, so their rows' fingerprints are only written away. They are read back
 * when a second table turns up. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_REPEATS_H
#define IMPORT_INSTRUMENTS_XCTRACE_REPEATS_H

#include "core/base/hash.h"
#include "import/instruments/xctrace/pages.h"

struct repeats {
    struct pages fingerprints;
    struct interner schemas;
    ARRAY(struct unread_rows) unread; /* by number in `schemas`, from 0 */
    struct map known;                 /* fingerprint -> position in `counts`, from 1 */
    ARRAY(struct row_count) counts;
    uint32_t table, schema; /* the current ones */
    bool has_earlier_table;
};

void repeats_init(struct repeats *repeats, struct error *error);
void repeats_clear(struct repeats *repeats);

void repeats_begin_table(struct repeats *repeats, const char *schema);

/* Takes the next row of the current table, and returns whether it is new. */
bool repeats_admit(struct repeats *repeats, uint64_t fingerprint);

#endif
