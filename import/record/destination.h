/* Where a recording goes. A file takes its name once the recording has really begun, so that it can
 * be followed as it grows. Until then an earlier one stays as it is. */
#ifndef IMPORT_RECORD_DESTINATION_H
#define IMPORT_RECORD_DESTINATION_H

#include "core/load/recorder.h"

struct destination {
    struct output file; /* zeroed for a descriptor that is borrowed */
    int descriptor;
    bool is_plain_file; /* so that nobody is watching the stream, and stdout is free */
};

/* These three act with the rights of the moment. */
bool destination_open(struct destination *destination, const struct record_request *request,
                      struct error *error);
bool destination_begin(struct destination *destination, struct error *error);
void destination_close(struct destination *destination, struct error *error);

/* Returns false. */
bool destination_fail(const struct destination *destination, int code, struct error *error);

#endif
