/* What lanescope's recorder adds to a stream, since version 2 has no other place for it. The codes
 * are at the far end of the kernel's class for facts about the trace. */
#ifndef IMPORT_KDEBUG_RECORDER_EVENTS_H
#define IMPORT_KDEBUG_RECORDER_EVENTS_H

#include "core/base/text.h"

enum {
    /* The capture has reached this tick. */
    EVENT_HEARTBEAT = 0x0700FF00,

    /* A pid, and the process's name in the other three arguments. */
    EVENT_TARGET = 0x0700FF04,        /* was launched or attached to */
    EVENT_LISTED_THREAD = 0x0700FF08, /* has the record's thread */

    /* The name that the record's thread already had, cut up as the kernel cuts a new one. */
    EVENT_LISTED_THREAD_NAME = 0x0700FF0C,

    /* The kernel samples a thread after each wait of more than this many ticks. */
    EVENT_WAITS_SAMPLED = 0x0700FF10,

    /* The rest are messages. */

    /* An image that dyld has not announced. Numbers: pid, load address, and whether the UUID is
     * known. Bytes: the UUID and the path. */
    EVENT_FOUND_IMAGE = 0x0700FF14,

    /* Numbers: the two halves of an image's UUID, and the offset at which a function begins. Bytes:
     * its symbol, or none if it was stripped. */
    EVENT_FUNCTION = 0x0700FF18,

    /* Numbers: the UUID likewise, and then two offsets: of an instruction in the high half, and in
     * the low half of its function, or OUTSIDE_IMAGE. */
    EVENT_INSTRUCTION = 0x0700FF1C,

    /* An event of the unified log. Numbers: its own tick, pid and tid. Bytes: each `enum
     * log_field`, with a NUL after all but the last. */
    EVENT_LOG = 0x0700FF20,

    /* Numbers: an `enum trouble`. Bytes: a sentence for the user. */
    EVENT_TROUBLE = 0x0700FF24,
};

#define OUTSIDE_IMAGE UINT32_MAX

enum log_field {
    LOG_FIELD_TYPE, /* of a signpost "begin", "end" or "event"; or "line", or "loss" */
    LOG_FIELD_SCOPE,
    LOG_FIELD_ID,
    LOG_FIELD_NAME, /* of a line, its level */
    LOG_FIELD_SUBSYSTEM,
    LOG_FIELD_CATEGORY,
    LOG_FIELD_MESSAGE,
    LOG_FIELD_COUNT,
};

enum trouble {
    TROUBLE_WITH_NAMES,
    TROUBLE_WITH_LOG,
};

#define MESSAGE_KIND_COUNT ((EVENT_TROUBLE - EVENT_FOUND_IMAGE) / 4 + 1)
#define MAX_MESSAGE_BYTES 65536

/* Its first record has START, the count of bytes and the numbers. Each further one has 32 bytes,
 * and the last has END. Records of other events may come between them. */
struct recorder_message {
    uint32_t event;
    uint64_t numbers[3];
    struct text bytes;
};

#endif
