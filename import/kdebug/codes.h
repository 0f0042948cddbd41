/* Names of event ids, from tables in the format of macOS's trace.codes: on each line a hexadecimal
 * id, white space and a name. A zeroed table is empty. */
#ifndef IMPORT_KDEBUG_CODES_H
#define IMPORT_KDEBUG_CODES_H

#include "core/base/hash.h"

struct codes {
    struct map name_of_event; /* -> number in `names` */
    struct interner names;
};

/* A later name for an id replaces an earlier one. Lines that name nothing are passed over.
 * Returns how many names there were. */
size_t codes_add(struct codes *codes, struct text table);

void codes_add_builtin(struct codes *codes);

/* Valid until the next addition. No text if the event has no name. */
struct text codes_name(const struct codes *codes, uint32_t event);

void codes_clear(struct codes *codes);

#endif
