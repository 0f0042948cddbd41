/* Joins the parts of a recording that are in one format.
 *
 * Events are put aside as they are read, in bounded memory. Once the clocks are settled they come
 * back as those of the whole would: on the run's clock, in order, and each once. So what begins in
 * one file can end in another. */
#ifndef IMPORT_COMMON_PARTS_H
#define IMPORT_COMMON_PARTS_H

#include "core/base/hash.h"
#include "import/common/clocks.h"
#include "import/common/spill_array.h"

struct part_event {
    int64_t time_ns;      /* on the input's clock as it goes in, and the run's as it comes out */
    uint64_t fingerprint; /* a hash of all that tells it from others of its time */
    bool is_timeless;
    uint64_t series; /* of a sample: its thread and counter, which one recording has at a time */
    uint8_t detail;  /* of two copies, the one with more is kept */

    /* Set as it comes out: nothing was recording since the event before, so what was open then
     * has no known end. */
    bool follows_gap;
};

/* The item and the payload are borrowed, and the item is aligned. */
typedef void part_receiver(void *context, const struct part_event *event, const void *item,
                           struct text payload);

struct parts {
    struct clocks *clocks;
    size_t item_bytes;
    struct spill_array events;
    ARRAY(struct recording_part) list;
    bool is_broken_off, is_disordered;
    int64_t longest_step_ns; /* within a part */
    int64_t grain_ns; /* how finely copies of an event agree on its time; 1 unless it is set */
    struct map series_positions; /* (series, input) -> position in `series`, from 1 */
    ARRAY(struct series_span) series;
    struct buffer record;
};

void parts_init(struct parts *parts, struct clocks *clocks, size_t item_bytes);
void parts_clear(struct parts *parts);

/* Of the input being read, whose clock learns of it. */
void parts_add(struct parts *parts, struct part_event event, const void *item, struct text payload);

/* Each input is a part. This begins another within it, for files that were run together. */
void parts_begin_another(struct parts *parts);

/* Call this once. False if the user cancels, a write fails, or two recordings sample the same work.
 * `error` is NULL for a preview, which calls from within the writer and so can report nothing. */
bool parts_join(struct parts *parts, part_receiver *receive, void *context, struct error *error);

#endif
