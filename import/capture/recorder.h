/* Records the kernel's events as a version 2 stream.
 *
 *   kernel -> tracing -> sieve -> outlet -> destination      moved along by the pump
 *                       census -^                            what was there already */
#ifndef IMPORT_CAPTURE_RECORDER_H
#define IMPORT_CAPTURE_RECORDER_H

#include "core/capture.h"

bool record_capture(const struct kernel *kernel, const struct record_request *request,
                    struct record_result *result, struct error *error);

#endif
