/* How a number reads: the one place where cells and fields are put into words. */
#ifndef CORE_MODEL_NOTATION_H
#define CORE_MODEL_NOTATION_H

#include "core/base/value.h"

/* Stored in databases: add at the end. */
enum notation {
    NOTATION_UNKNOWN,
    NOTATION_NUMBER,
    NOTATION_HEX,
    NOTATION_TIME, /* ns from the start of the run */
    NOTATION_DURATION,
    NOTATION_DATE, /* Unix ns */
    NOTATION_BYTES,
    NOTATION_BYTES_PER_SECOND,
    NOTATION_PERCENT,
    NOTATION_CORE,
    NOTATION_LIMIT,
};

/* Text is added as it is, and null adds nothing. */
void notation_add(struct buffer *out, struct value value, enum notation notation);

#endif
