#include "core/index/summarizer.h"

#include "core/index/pyramid.h"

struct summarized_track {
    struct chunk_spans chunks;
    int64_t paged_until_ns;
};

void summarizer_init(struct summarizer *summarizer, struct db *db)
{
    *summarizer = (struct summarizer){db, db_number(db, "SELECT max(id) FROM ls_chunk")};
}

static struct range span_of_chunk(struct text chunk, int64_t end_ns)
{
    struct bytes marks = bytes_of(chunk);
    struct mark first = {0};
    mark_decode(&marks, &first);
    return (struct range){first.start_ns, end_ns};
}

static bool has_pages(struct track track)
{
    return db_step(track.db,
                   DB_QUERY(track.db, "SELECT 1 FROM ls_page WHERE lane = ? AND track = ?",
                            id_value(track.lane), int_value(track.row)));
}

static void add_pages(struct summarizer *summarizer, bool is_whole)
{
    for (size_t row = 0; row < summarizer->tracks.count; row++) {
        struct summarized_track *track = &summarizer->tracks.items[row];
        const struct track stored = {summarizer->db, summarizer->lane, (int)row};
        if (track->chunks.count <= PYRAMID_FULL || (!track->paged_until_ns && has_pages(stored)))
            continue;
        const struct range ends = {track->paged_until_ns,
                                   is_whole ? INT64_MAX : chunk_spans_settled_ns(&track->chunks)};
        pyramid_extend(stored, &track->chunks, ends, PYRAMID_FULL);
        track->paged_until_ns = ends.end_ns;
    }
}

static void end_lane(struct summarizer *summarizer)
{
    add_pages(summarizer, true);
    ARRAY_EACH (struct summarized_track, track, &summarizer->tracks)
        ARRAY_CLEAR(&track->chunks);
    ARRAY_CLEAR(&summarizer->tracks);
}

void summarizer_catch_up(struct summarizer *summarizer)
{
    sqlite3_stmt *chunk =
        DB_QUERY(summarizer->db,
                 "SELECT id, lane, track, end_ns, marks FROM ls_chunk WHERE id > ? ORDER BY id",
                 int_value(summarizer->chunk_id));
    while (db_step(summarizer->db, chunk)) {
        if (db_id(chunk, 1) != summarizer->lane)
            end_lane(summarizer);
        summarizer->chunk_id = db_int(chunk, 0);
        summarizer->lane = db_id(chunk, 1);
        const size_t row = db_id(chunk, 2);
        if (row >= summarizer->tracks.count)
            ARRAY_RESIZE(&summarizer->tracks, row + 1);
        ARRAY_PUSH(&summarizer->tracks.items[row].chunks,
                   span_of_chunk(db_blob(chunk, 4), db_int(chunk, 3)));
    }
    add_pages(summarizer, false);
}

void summarizer_finish(struct summarizer *summarizer)
{
    summarizer_catch_up(summarizer);
    end_lane(summarizer);
}

void summarize_track(struct track track)
{
    struct chunk_spans chunks = {0};
    sqlite3_stmt *chunk = DB_QUERY(
        track.db,
        "SELECT marks, end_ns FROM ls_chunk WHERE lane = ? AND track = ? ORDER BY end_ns, id",
        id_value(track.lane), int_value(track.row));
    while (db_step(track.db, chunk))
        ARRAY_PUSH(&chunks, span_of_chunk(db_blob(chunk, 0), db_int(chunk, 1)));
    pyramid_extend(track, &chunks, (struct range){0, INT64_MAX}, PYRAMID_FULL);
    ARRAY_CLEAR(&chunks);
}
