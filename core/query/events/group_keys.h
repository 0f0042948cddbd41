/* For grouping and sorting: numbers the distinct values of one column, from 1 as they come.
 *
 * A cell is read only once for each of its origins: the ids or the number that decide what it
 * holds. So the work for most events is one lookup, and names need no rows at all. */
#ifndef CORE_QUERY_EVENTS_GROUP_KEYS_H
#define CORE_QUERY_EVENTS_GROUP_KEYS_H

#include "core/query/events/listing.h"

struct key_reader {
    struct listing *listing;
    enum event_field field;
    struct pace *pace;
    bool needs_facts;
    struct interner spellings; /* see listing_spell() */
    struct map number_of_origin;
    struct buffer scratch;
};

/* If the pace is cancelled by then, only clear it. */
struct key_reader key_reader_of(struct listing *listing, enum event_field field, struct pace *pace);
void key_reader_clear(struct key_reader *reader);

/* The number in `spellings` of the value that an event has. */
uint32_t key_reader_number(struct key_reader *reader, uint32_t position);

#endif
