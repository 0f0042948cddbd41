/* What lanescope's recorder adds to a stream, since version 2 has no other place for it. The codes
 * are at the far end of the kernel's class for facts about the trace. */
#ifndef IMPORT_KDEBUG_RECORDER_EVENTS_H
#define IMPORT_KDEBUG_RECORDER_EVENTS_H

enum {
    /* The capture has reached this tick. */
    EVENT_HEARTBEAT = 0x0700FF00,

    /* A pid, and the process's name in the other three arguments. */
    EVENT_TARGET = 0x0700FF04,        /* was launched or attached to */
    EVENT_LISTED_THREAD = 0x0700FF08, /* has the record's thread */

    /* The name that the record's thread already had, cut up as the kernel cuts a new one. */
    EVENT_LISTED_THREAD_NAME = 0x0700FF0C,
};

#endif
