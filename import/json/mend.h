/* The two ways in which PyTorch's profiler departs from JSON: it leaves the backslashes of Windows
 * paths unescaped, and prints inf and nan as C does. */
#ifndef IMPORT_JSON_MEND_H
#define IMPORT_JSON_MEND_H

#include "core/base/text.h"

/* Adds the value as json-c reads it. False if there was nothing to mend. */
bool json_mend(struct buffer *out, struct text value);

#endif
