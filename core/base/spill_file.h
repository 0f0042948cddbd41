/* Files with no name, for what does not fit in memory. Not tmpfile(), which on Linux ignores
 * TMPDIR: these can take gigabytes. */
#ifndef CORE_BASE_SPILL_FILE_H
#define CORE_BASE_SPILL_FILE_H

#include "core/base/error.h"
#include "core/base/text.h"

#include <stdio.h>

/* These set errno on failure. */
int spill_open(void);
FILE *spill_open_stream(void);

/* Writes at the file's position. A run of zeros takes no room. */
bool spill_append(int descriptor, struct text bytes, struct error *error);

/* Says why such a file failed and what to try, and returns false. */
bool spill_fail(struct error *error, int reason);

#endif
