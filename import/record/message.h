/* The recorder's messages, as records of a stream. */
#ifndef IMPORT_RECORD_MESSAGE_H
#define IMPORT_RECORD_MESSAGE_H

#include "import/kdebug/recorder_events.h"

void message_add_records(const struct recorder_message *message, uint64_t tick, struct buffer *out);

#endif
