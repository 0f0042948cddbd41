/* Plays a capture at its recorded pace. */
#ifndef IMPORT_RECORD_REPLAY_H
#define IMPORT_RECORD_REPLAY_H

#include "core/load/recorder.h"
#include "import/common/io/source.h"

/* `name` is for errors. */
bool replay_capture(const struct replay_request *request, struct source *source, const char *name,
                    FILE *out, struct error *error);

#endif
