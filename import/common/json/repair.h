/* The two ways in which PyTorch's profiler departs from JSON: it leaves the backslashes of Windows
 * paths unescaped, and prints inf and nan as C does. */
#ifndef IMPORT_COMMON_JSON_REPAIR_H
#define IMPORT_COMMON_JSON_REPAIR_H

#include "core/base/text.h"

/* Adds the value as json-c reads it. False if there was nothing to repair. */
bool json_repair(struct buffer *out, struct text value);

#endif
