/* Records the kernel's events as a version 2 stream.
 *
 *   kernel -> tracing -> filter -> queue -> destination      moved along by the pump
 *                       preamble -^                            what was there already */
#ifndef IMPORT_RECORD_RECORDER_H
#define IMPORT_RECORD_RECORDER_H

#include "core/load/recorder.h"

bool record_capture(const struct kernel *kernel, const struct record_request *request,
                    struct record_result *result, struct error *error);

#endif
