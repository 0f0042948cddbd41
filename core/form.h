/* How a number reads: the one place where cells and fields are put into words. */
#ifndef CORE_FORM_H
#define CORE_FORM_H

#include "core/base/value.h"

/* Stored in databases: add at the end. */
enum form {
    FORM_UNKNOWN,
    FORM_NUMBER,
    FORM_HEX,
    FORM_TIME, /* ns from the start of the run */
    FORM_DURATION,
    FORM_DATE, /* Unix ns */
    FORM_BYTES,
    FORM_BYTES_PER_SECOND,
    FORM_PERCENT,
    FORM_CORE,
    FORM_LIMIT,
};

/* Text is added as it is, and null adds nothing. */
void form_add(struct buffer *out, struct value value, enum form form);

#endif
