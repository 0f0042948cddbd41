/* Plays a capture at its recorded pace. */
#ifndef IMPORT_CAPTURE_REPLAY_H
#define IMPORT_CAPTURE_REPLAY_H

#include "core/capture.h"

bool replay_capture(const struct replay_request *request, FILE *out, struct error *error);

#endif
