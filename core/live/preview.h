/* Shows a database to readers while it is still being written.
 *
 * Each preview is a commit and an edge (summary/edge.h), which together make a whole database of
 * the usual format. What has begun and not ended is in it as open rows, which the next preview
 * takes back. The previews' tracks are provisional too: writer_finish() replaces them, so the
 * result is that of an import that nobody watched. */
#ifndef CORE_LIVE_PREVIEW_H
#define CORE_LIVE_PREVIEW_H

#include "core/write/writer.h"

struct preview_report {
    int64_t event_count;
    int64_t held_back_ns; /* by the importer */
    int64_t disk_bytes;   /* of all its files, as of the preview before, with room to finish */
};

/* Returns while most of the work is under way: another thread calls `on_shown` when readers can see
 * it. False, with nothing done, if the importer has set no stream hooks or added no event. A write
 * that fails shows in writer_progress(). */
bool writer_preview(struct writer *writer, struct preview_report *report,
                    void (*on_shown)(void *context), void *context);

/* Whether the last is still under way, so that another would have to wait. */
bool writer_is_previewing(const struct writer *writer);

/* What writer_ask_to_reread() has been told. */
struct rereading {
    bool is_wanted;
    int64_t late_count;
};

struct rereading writer_rereading(const struct writer *writer);

/* Tells the importer that its input has gone quiet. */
void writer_note_silence(struct writer *writer);

#endif
