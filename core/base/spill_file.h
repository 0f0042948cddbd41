/* Files with no name, for what does not fit in memory. Not tmpfile(), which on Linux ignores
 * TMPDIR: these can take gigabytes. */
#ifndef CORE_BASE_SPILL_FILE_H
#define CORE_BASE_SPILL_FILE_H

#include "core/base/error.h"
#include "core/base/text.h"

#include <stdio.h>

/* One that is read and written at any offset. Start with only `error` set: the file is made when it
 * is first written. A failure sets the error, and once that is set, nothing more is tried. */
struct spill_file {
    struct error *error;
    uint64_t length; /* 0 until there is a file */
    int descriptor;
};

void spill_write(struct spill_file *file, uint64_t offset, struct text bytes);
bool spill_read(struct spill_file *file, uint64_t offset, void *into, size_t count);

/* Leaves it empty, to be used again. */
void spill_close(struct spill_file *file);

/* One for a library that wants a stream or a descriptor. Sets errno on failure. */
FILE *spill_open_stream(void);

/* Writes at the file's position. A run of zeros takes no room. */
bool spill_append(int descriptor, struct text bytes, struct error *error);

/* Says why such a file failed and what to try, and returns false. */
bool spill_fail(struct error *error, int reason);

#endif
