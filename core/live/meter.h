/* Measures a stream for its status line: how fast events come, and how long they wait to be shown.
 *
 * Bytes carry no time of arrival. But whenever the input is found empty, all that came before has
 * been read, and the next preview will show it. Times are on the machine's clock. */
#ifndef CORE_LIVE_METER_H
#define CORE_LIVE_METER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct meter {
    int64_t since_ns, event_count_then; /* of the last reading */
    int64_t caught_up_ns;               /* all that came before this has been read */
    int64_t previewed_until_ns;         /* and all before this is in some preview */

    /* Shared with the thread that shows previews. */
    _Atomic int64_t oldest_unshown_ns, longest_wait_ns;
};

struct meter_reading {
    double events_per_s;
    int64_t longest_wait_ns;
};

/* At the first byte. */
void meter_start(struct meter *meter, int64_t now_ns);

/* The input has nothing to read. */
void meter_note_lull(struct meter *meter, int64_t now_ns, bool has_unshown_bytes);

/* A preview is about to be made, and later, on any thread, can be seen. */
void meter_note_preview(struct meter *meter);
void meter_note_shown(struct meter *meter, int64_t now_ns);

/* Gives the figures since the last reading, if another is due. */
bool meter_read(struct meter *meter, int64_t now_ns, int64_t event_count,
                struct meter_reading *reading);

#endif
