/* Files with no name, for what does not fit in memory. Not tmpfile(), which on Linux ignores
 * TMPDIR: these can take gigabytes. */
#ifndef IMPORT_IO_TEMPORARY_H
#define IMPORT_IO_TEMPORARY_H

#include "core/base/error.h"

#include <stdio.h>

/* These set errno on failure. */
int temporary_open(void);
FILE *temporary_open_stream(void);

/* Says why such a file failed and what to try, and returns false. */
bool temporary_fail(struct error *error, int reason);

#endif
