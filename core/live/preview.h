/* Shows a database to readers while it is still being written.
 *
 * Each preview is a commit of a whole database of the usual format, with a tail (index/tail.h).
 * What has begun and not ended is in it as open rows, which the next preview takes back. The
 * previews' tracks are provisional too: writer_finish() makes new ones, so the result has the rows
 * of an import that nobody watched. Those that were shown open come earlier among them. */
#ifndef CORE_LIVE_PREVIEW_H
#define CORE_LIVE_PREVIEW_H

#include "core/write/writer.h"

struct preview_report {
    int64_t event_count;
    int64_t held_back_ns; /* by the importer */
    int64_t disk_bytes;   /* of all its files, as of the preview before, with room to finish */

    /* What writer_ask_to_reread() has been told. */
    bool wants_rereading;
    int64_t late_count;
};

/* Before the importer begins. The writing thread calls `on_shown` whenever readers can see more. */
struct preview *preview_new(struct writer *writer, void (*on_shown)(void *context), void *context);

/* Returns while most of the work is under way. False, with nothing done, if the importer has set no
 * stream hooks or added no event. A write that fails shows in writer_progress(). */
bool preview_show(struct preview *preview);

/* Whether the last is still under way, so that another would have to wait. */
bool preview_is_pending(const struct preview *preview);

struct preview_report preview_report(const struct preview *preview);

/* Tells the importer that its input has gone quiet. */
void preview_note_silence(const struct preview *preview);

/* Before writer_finish(). Readers keep the last preview until that commits. */
void preview_free(struct preview *preview);

#endif
