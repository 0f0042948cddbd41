/* Where a recording goes. A file that is already there keeps its content until the recording has
 * really begun, and a new one does not outlast a recording that never did. */
#ifndef IMPORT_CAPTURE_DESTINATION_H
#define IMPORT_CAPTURE_DESTINATION_H

#include "core/capture.h"

struct destination {
    const char *path; /* NULL for a descriptor that is borrowed */
    int descriptor;
    bool is_new, has_begun;
    bool is_plain_file; /* so that nobody is watching the stream, and stdout is free */
};

/* These two act with the rights of the moment. */
bool destination_open(struct destination *destination, const struct record_request *request,
                      struct error *error);
void destination_close(struct destination *destination, struct error *error);

bool destination_begin(struct destination *destination, struct error *error);

/* Returns false. */
bool destination_fail(const struct destination *destination, int code, struct error *error);

#endif
