#include "core/index/track.h"

#include "core/base/arith.h"
#include "core/base/min_heap.h"
#include "data/embedded.h"

void track_create_tables(struct db *db)
{
    db_script(db, embedded_summary_sql);
}

void track_drop_lane(struct db *db, lane_id lane)
{
    DB_RUN(db, "DELETE FROM ls_chunk WHERE lane = ?", id_value(lane));
    DB_RUN(db, "DELETE FROM ls_page WHERE lane = ?", id_value(lane));
}

void track_writer_add(struct track_writer *writer, const struct mark *mark)
{
    if (!writer->chunk_marks)
        writer->chunk_start_ns = mark->start_ns;
    mark_encode(&writer->chunk, &writer->previous, mark);
    writer->latest_end_ns = MAX(writer->latest_end_ns, mark_end(mark));
    if (++writer->chunk_marks == MARKS_PER_CHUNK)
        track_writer_flush(writer);
}

static void store_chunk(struct track track, int64_t end_ns, struct text marks)
{
    DB_RUN(track.db, "INSERT INTO ls_chunk (lane, track, end_ns, marks) VALUES (?,?,?,?)",
           id_value(track.lane), int_value(track.row), int_value(end_ns), blob_value(marks));
}

void track_writer_flush(struct track_writer *writer)
{
    if (!writer->chunk_marks)
        return;
    store_chunk(writer->track, writer->latest_end_ns, buffer_text(&writer->chunk));
    ARRAY_PUSH(&writer->stored, (struct range){writer->chunk_start_ns, writer->latest_end_ns});
    buffer_truncate(&writer->chunk, 0);
    writer->previous = (struct mark){0};
    writer->chunk_marks = 0;
}

void track_writer_show(const struct track_writer *writer, const struct mark *open,
                       struct tail *tail)
{
    if (!writer->chunk_marks && !open)
        return;
    struct tail_chunk chunk = {writer->track.lane, writer->track.row, writer->latest_end_ns,
                               tail->marks.length};
    buffer_add(&tail->marks, buffer_text(&writer->chunk));
    if (open) {
        struct mark previous = writer->previous;
        mark_encode(&tail->marks, &previous, open);
        chunk.end_ns = MAX(chunk.end_ns, mark_end(open));
    }
    chunk.length = tail->marks.length - chunk.offset;
    ARRAY_PUSH(&tail->chunks, chunk);
}

void track_writer_clear(struct track_writer *writer)
{
    buffer_clear(&writer->chunk);
    ARRAY_CLEAR(&writer->stored);
}

void track_store_tail(struct db *db, const struct tail *tail)
{
    ARRAY_EACH (const struct tail_chunk, chunk, &tail->chunks)
        store_chunk((struct track){db, chunk->lane, chunk->row}, chunk->end_ns,
                    tail_marks(tail, chunk));
}

void track_cursor_init(struct track_cursor *cursor, struct track track, struct range range)
{
    *cursor = (struct track_cursor){.track = track, .range = range, .chunk_end_ns = range.start_ns};
}

static void begin_chunk(struct track_cursor *cursor, struct text marks)
{
    buffer_set(&cursor->chunk, marks);
    cursor->unread = bytes_of(buffer_text(&cursor->chunk));
    cursor->mark = (struct mark){0};
}

static bool load_stored_chunk(struct track_cursor *cursor)
{
    struct db *db = cursor->track.db;
    /* Two seeks, since one would step over all earlier chunks that end at the same time. */
    sqlite3_stmt *row = DB_QUERY(db,
                                 "SELECT end_ns, id, marks FROM ls_chunk WHERE id = coalesce("
                                 " (SELECT id FROM ls_chunk WHERE lane = ?1 AND track = ?2"
                                 "  AND end_ns = ?3 AND id > ?4 ORDER BY id),"
                                 " (SELECT id FROM ls_chunk WHERE lane = ?1 AND track = ?2"
                                 "  AND end_ns > ?3 AND id > ?4 ORDER BY end_ns, id))",
                                 id_value(cursor->track.lane), int_value(cursor->track.row),
                                 int_value(cursor->chunk_end_ns), int_value(cursor->chunk_id));
    if (!db_step(db, row) || db_int(row, 1) <= cursor->chunk_id)
        return false;
    cursor->chunk_end_ns = db_int(row, 0);
    cursor->chunk_id = db_int(row, 1);
    begin_chunk(cursor, db_blob(row, 2));
    sqlite3_reset(row);
    return true;
}

static bool load_next_chunk(struct track_cursor *cursor)
{
    if (cursor->is_past_chunks)
        return false;
    if (load_stored_chunk(cursor))
        return true;
    cursor->is_past_chunks = true;
    const struct track *track = &cursor->track;
    const struct tail_chunk *last = tail_find(track->tail, track->lane, track->row);
    if (last)
        begin_chunk(cursor, tail_marks(track->tail, last));
    return last != NULL;
}

bool track_cursor_next(struct track_cursor *cursor)
{
    do {
        if (!cursor->unread.left && !load_next_chunk(cursor))
            return false;
        if (!mark_decode(&cursor->unread, &cursor->mark))
            return FAIL(&cursor->track.db->error, "the index of lane %u is damaged",
                        cursor->track.lane);
        if (cursor->mark.start_ns >= cursor->range.end_ns)
            return false;
    } while (!mark_touches(&cursor->mark, cursor->range));
    return true;
}

void track_cursor_clear(struct track_cursor *cursor)
{
    buffer_clear(&cursor->chunk);
}

void merge_add_track(struct merge *merge, struct track track, struct range range)
{
    struct track_cursor cursor;
    track_cursor_init(&cursor, track, range);
    ARRAY_PUSH(&merge->cursors, cursor);
}

void merge_add_tracks(struct merge *merge, struct tracks tracks, struct range range)
{
    for (int row = 0; row < tracks.count; row++)
        merge_add_track(merge, track_at(tracks, row), range);
}

static inline bool cursor_precedes(const void *left, const void *right)
{
    const struct track_cursor *const *a = left, *const *b = right;
    return mark_precedes(&(*a)->mark, &(*b)->mark);
}

static inline bool advance(const struct merge *merge, struct track_cursor *cursor)
{
    while (track_cursor_next(cursor))
        if (!merge->is_cpu_only || state_uses_cpu(cursor->mark.state))
            return true;
    return false;
}

const struct mark *merge_next(struct merge *merge)
{
    if (!merge->has_started) {
        merge->has_started = true;
        ARRAY_EACH (struct track_cursor, cursor, &merge->cursors)
            if (advance(merge, cursor))
                MIN_HEAP_PUSH(&merge->heap, &cursor, cursor_precedes);
    } else if (merge->heap.count) {
        struct track_cursor *first = merge->heap.items[0];
        if (advance(merge, first))
            MIN_HEAP_REPLACE_FIRST(&merge->heap, &first, cursor_precedes);
        else
            MIN_HEAP_POP(&merge->heap, cursor_precedes);
    }
    return merge->heap.count ? &merge->heap.items[0]->mark : NULL;
}

void merge_clear(struct merge *merge)
{
    ARRAY_EACH (struct track_cursor, cursor, &merge->cursors)
        track_cursor_clear(cursor);
    ARRAY_CLEAR(&merge->cursors);
    ARRAY_CLEAR(&merge->heap);
    merge->has_started = false;
}
