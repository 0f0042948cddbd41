/* Records the kernel's events as a version 2 stream.
 *
 *   kernel -> tracing -> filter -> queue -> name stage -> destination
 *                       preamble -^  ^         ^
 *            `log` -> log reader -> log feed    namer
 *
 * The pump moves records as far as the queue, whose own thread does the rest. The preamble is what
 * was there already. The namer and the log reader are processes without root. */
#ifndef IMPORT_RECORD_RECORDER_H
#define IMPORT_RECORD_RECORDER_H

#include "core/load/recorder.h"

bool record_capture(const struct kernel *kernel, const struct record_request *request,
                    struct record_result *result, struct error *error);

#endif
