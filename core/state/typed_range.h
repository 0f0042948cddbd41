/* Times as people type them: 1.5s, 1.2s..1250ms, @slow, @tap..@drawn, 2s.. */
#ifndef CORE_STATE_TYPED_RANGE_H
#define CORE_STATE_TYPED_RANGE_H

#include "core/state/bookmarks.h"

#define BOOKMARK_SIGN '@'

/* A moment gives an empty range, and an end that is left out is that of ALL_TIME. Only a name that
 * no bookmark has sets the error, since what else to say depends on where it was typed. */
bool typed_range_read(struct text text, const struct bookmarks *bookmarks, struct range *range,
                      struct error *error);

/* Adds what reads back exactly. */
void typed_range_write(struct buffer *out, struct range range);

#endif
