/* Foundation's classes, as a typedstream holds them. Their mutable forms count too. */
#ifndef IMPORT_INSTRUMENTS_ARCHIVE_FOUNDATION_H
#define IMPORT_INSTRUMENTS_ARCHIVE_FOUNDATION_H

#include "import/instruments/archive/typedstream.h"

/* Of an NSString, an NSData or plain bytes; otherwise no text. */
struct text ns_text(struct ts_value value);

/* Of an NSNumber or a plain number. ns_real() also reads an NSDate and a string of digits, and
 * gives NAN for anything else. */
int64_t ns_integer(struct ts_value value, int64_t otherwise);
double ns_real(struct ts_value value);

/* Seconds as nanoseconds, or NO_TIME if they are no possible time. */
int64_t ns_from_seconds(double seconds);

/* Of an NSArray or an NSSet. Anything else is empty. */
size_t ns_item_count(struct ts_value array);

static inline struct ts_value ns_item(struct ts_value array, size_t position)
{
    return ts_at(array, 1 + position);
}

/* Of an NSDictionary. Anything else is empty. */
size_t ns_pair_count(struct ts_value dictionary);
struct ts_value ns_get(struct ts_value dictionary, const char *key);

static inline struct ts_value ns_key(struct ts_value dictionary, size_t position)
{
    return ts_at(dictionary, 1 + 2 * position);
}

static inline struct ts_value ns_value(struct ts_value dictionary, size_t position)
{
    return ts_at(dictionary, 2 + 2 * position);
}

#endif
