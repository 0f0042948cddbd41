/* A track is one row of a lane: marks in time order, stored as chunks.
 *
 * A chunk is keyed by the latest end of any mark up to and including its own. That key never
 * falls, even where marks overlap, so one seek finds everything that reaches into a window. */
#ifndef CORE_INDEX_TRACK_H
#define CORE_INDEX_TRACK_H

#include "core/index/tail.h"

#define MARKS_PER_CHUNK 256

/* Marks that find every row taken share the last. */
#define MAX_TRACKS_PER_LANE 64

struct track {
    struct db *db;
    lane_id lane;
    int row;
    const struct tail *tail; /* or NULL, unless the database is growing */
};

/* The tracks that a lane draws. A zeroed one has none. */
struct tracks {
    struct db *db;
    lane_id lane;
    int count;
    int64_t mark_count;
    const struct tail *tail;
};

static inline struct track track_at(struct tracks tracks, int row)
{
    return (struct track){tracks.db, tracks.lane, row, tracks.tail};
}

/* Adds the tables for tracks and their summaries to a new database. */
void track_create_tables(struct db *db);

/* Removes all tracks and summaries of a lane. */
void track_drop_lane(struct db *db, lane_id lane);

/* For each chunk of a track, the start of its first mark and its key. Neither ever falls. */
struct chunk_spans {
    struct range *items;
    size_t count, capacity;
};

/* The marks that start before this are all in those chunks, whatever may follow. */
static inline int64_t chunk_spans_settled_ns(const struct chunk_spans *chunks)
{
    return chunks->count ? chunks->items[chunks->count - 1].start_ns : 0;
}

/* Start with only `track` set, add marks in order, and then flush. */
struct track_writer {
    struct track track;
    struct buffer chunk;
    struct mark previous;
    int chunk_marks;
    int64_t chunk_start_ns, latest_end_ns;
    struct chunk_spans stored;
};

void track_writer_add(struct track_writer *writer, const struct mark *mark);
void track_writer_flush(struct track_writer *writer);

/* Adds what is not yet stored to a tail, followed by `open` unless that is NULL. The chunk stays
 * open for more. Tracks must come in the tail's order. */
void track_writer_show(const struct track_writer *writer, const struct mark *open,
                       struct tail *tail);

void track_writer_clear(struct track_writer *writer);

/* Stores a tail as chunks, in a copy of the database that it belongs to. */
void track_store_tail(struct db *db, const struct tail *tail);

/* Holds its own copy of a chunk, so any number can be open at once. */
struct track_cursor {
    struct track track;
    struct range range;
    struct mark mark; /* the current one */
    struct buffer chunk;
    struct bytes unread;
    int64_t chunk_end_ns;
    int64_t chunk_id;
    bool is_past_chunks;
};

#define ALL_TIME ((struct range){0, TIME_LIMIT_NS + 1})

/* Visits the marks that touch the range. */
void track_cursor_init(struct track_cursor *cursor, struct track track, struct range range);
bool track_cursor_next(struct track_cursor *cursor);
void track_cursor_clear(struct track_cursor *cursor);

/* Several tracks read as one, in time order. A zeroed merge has no sources. */
struct merge {
    ARRAY(struct track_cursor) cursors;
    ARRAY(struct track_cursor *) heap; /* those that have a mark, earliest first */
    bool has_started;
    bool is_cpu_only; /* set it to pass over the marks that use no CPU */
};

void merge_add_track(struct merge *merge, struct track track, struct range range);
void merge_add_tracks(struct merge *merge, struct tracks tracks, struct range range);

/* The next mark, valid until the next call, or NULL. */
const struct mark *merge_next(struct merge *merge);

void merge_clear(struct merge *merge);

#endif
