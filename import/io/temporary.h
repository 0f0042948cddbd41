/* Files with no name, for what does not fit in memory. Not tmpfile(), which on Linux ignores
 * TMPDIR: these can take gigabytes. */
#ifndef IMPORT_IO_TEMPORARY_H
#define IMPORT_IO_TEMPORARY_H

#include "import/io/source.h"

#include <stdio.h>

/* These set errno on failure. */
int temporary_open(void);
FILE *temporary_open_stream(void);

/* These write at the file's position. A run of zeros takes no room. */
bool temporary_append(int descriptor, struct text bytes, struct error *error);
bool temporary_fill(int descriptor, struct source *source, struct error *error);

/* Says why such a file failed and what to try, and returns false. */
bool temporary_fail(struct error *error, int reason);

#endif
