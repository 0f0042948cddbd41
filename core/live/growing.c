#include "core/live/growing.h"

#include "core/base/arith.h"
#include "core/index/pyramid.h"

#include <math.h>

#define KEPT_MARKS 8

/* Pages of all lanes end at the same moments. Each lane adds its own only every few chunks, and out
 * of step with its neighbours, so that no round has them all to do. */
#define CHUNKS_PER_STEP 12

/* Each round copies the edge, so slow tracks do not stay in it until their chunks are full. */
#define ROUNDS_PER_FLUSH 100

struct growing_row {
    struct track_writer track;
    int64_t latest_start_ns;
    struct mark tip;       /* if it says that it is one */
    int64_t summarized_ns; /* the pages that end by then are stored */
    size_t summarized_step;
    size_t flushed_chunk_count; /* after the last regular flush */
};

static void take_stretch(void *context, const struct mark *stretch)
{
    struct growing *growing = context;
    ARRAY_PUSH(&growing->fresh, *stretch);
}

struct growing *growing_new(struct db *db, struct db *mirror, lane_id lane)
{
    struct growing *growing = xcalloc(1, sizeof *growing);
    *growing = (struct growing){.db = db, .mirror = mirror, .lane = lane};
    sweep_init(&growing->sweep, lane, take_stretch, growing);
    return growing;
}

void growing_free(struct growing *growing)
{
    if (!growing)
        return;
    ARRAY_EACH (struct growing_row, row, &growing->rows)
        track_writer_clear(&row->track);
    ARRAY_CLEAR(&growing->rows);
    ARRAY_CLEAR(&growing->fresh);
    ARRAY_CLEAR(&growing->given);
    sweep_clear(&growing->sweep);
    free(growing);
}

static bool is_free(const struct growing_row *row, int64_t time_ns)
{
    return row->track.latest_end_ns <= time_ns && !row->tip.is_tip;
}

static struct growing_row *row_for(struct growing *growing, int64_t time_ns)
{
    size_t row = 0;
    while (row < growing->rows.count && row + 1 < MAX_TRACKS_PER_LANE &&
           !is_free(&growing->rows.items[row], time_ns))
        row++;
    if (row == growing->rows.count) {
        const bool may_overlap = row + 1 == MAX_TRACKS_PER_LANE;
        const struct track_writer track = {.track = {growing->db, growing->lane, (int)row},
                                           .mirror = may_overlap ? NULL : growing->mirror};
        ARRAY_PUSH(&growing->rows, (struct growing_row){track});
    }
    return &growing->rows.items[row];
}

/* The last row is shared, and must stay in order all the same. So it takes no tips, and a mark that
 * comes to it late loses its beginning until the lane is summarized for good. */
static void place(struct growing *growing, struct mark mark)
{
    struct growing_row *row = row_for(growing, mark.start_ns);
    if (mark.is_tip) {
        if (row->track.track.row + 1 < MAX_TRACKS_PER_LANE)
            row->tip = mark;
        return;
    }
    if (mark.start_ns < row->latest_start_ns) {
        mark.duration_ns = MAX(mark_end(&mark) - row->latest_start_ns, 0);
        mark.start_ns = row->latest_start_ns;
    }
    track_writer_add(&row->track, &mark);
    row->latest_start_ns = mark.start_ns;
    growing->mark_count++;
}

/* For good. The database has all that the mirror has. */
static void leave_mirror(struct track_writer *writer)
{
    track_drop((struct track){writer->mirror, writer->track.lane, writer->track.row});
    writer->mirror = NULL;
}

/* No page is completed while time stands still, as it does for samples with no clock, so nothing
 * would ever leave the mirror. */
static void leave_mirror_if_stuck(struct track_writer *writer)
{
    const int64_t *starts_ns = writer->chunk_starts_ns.items;
    const size_t count = writer->chunk_starts_ns.count;
    if (writer->mirror && count > CHUNKS_PER_STEP &&
        starts_ns[count - 1 - CHUNKS_PER_STEP] == starts_ns[count - 1])
        leave_mirror(writer);
}

/* Pages are made from stored chunks, so they stop where the last chunk begins. */
static void extend_pyramid(struct growing_row *row)
{
    const size_t chunk_count = row->track.chunk_starts_ns.count;
    const size_t step = (chunk_count + row->track.track.lane) / CHUNKS_PER_STEP;
    if (!chunk_count || row->summarized_step == step)
        return;
    leave_mirror_if_stuck(&row->track);
    const int64_t until_ns = row->track.chunk_starts_ns.items[chunk_count - 1];
    pyramid_extend(&row->track, row->summarized_ns, until_ns);
    row->summarized_ns = until_ns;
    row->summarized_step = step;
}

/* The past can be of any length, and only pages take chunks out of the mirror. */
void growing_add_earlier(struct growing *growing, const struct mark *mark)
{
    place(growing, *mark);
    if (growing->mark_count % MARKS_PER_CHUNK == 0)
        ARRAY_EACH (struct growing_row, row, &growing->rows)
            extend_pyramid(row);
}

static void append_fresh(struct growing *growing, struct lane *lane)
{
    ARRAY_EACH (const struct mark, mark, &growing->fresh)
        place(growing, *mark);
    lane->track_count = (int)growing->rows.count;
    lane->mark_count = growing->mark_count;
    ARRAY_EACH (struct growing_row, row, &growing->rows) {
        extend_pyramid(row);
        lane->mark_count += row->tip.is_tip;
    }
    lane->drawn_from = lane->mark_count ? lane->id : 0;
}

static void sort(struct marks *marks)
{
    size_t ordered = 1;
    while (ordered < marks->count &&
           !mark_precedes(&marks->items[ordered], &marks->items[ordered - 1]))
        ordered++;
    if (ordered < marks->count)
        ARRAY_SORT(marks, mark_compare);
}

/* For a round that draws other marks than it was given. */
static const struct marks *take_fresh(struct growing *growing)
{
    const struct marks given = growing->fresh;
    growing->fresh = growing->given;
    growing->fresh.count = 0;
    growing->given = given;
    sort(&growing->given);
    return &growing->given;
}

static void draw_until(struct growing *growing, struct mark mark, int64_t end_ns, bool is_tip)
{
    mark.duration_ns = end_ns - mark.start_ns;
    mark.is_tip = is_tip;
    ARRAY_PUSH(&growing->fresh, mark);
}

void growing_pack(struct growing *growing, struct lane *lane)
{
    sort(&growing->fresh);
    append_fresh(growing, lane);
}

/* A value that comes after a later one is left for the final summary. */
void growing_hold_levels(struct growing *growing, struct lane *lane, int64_t now_ns)
{
    const struct marks *values = take_fresh(growing);
    ARRAY_EACH (const struct mark, value, values) {
        if (growing->level.shape != MARK_LEVEL)
            lane->low = lane->high = value->level;
        else if (value->start_ns >= growing->level.start_ns)
            draw_until(growing, growing->level, value->start_ns, false);
        else
            continue;
        growing->level = *value;
        lane->low = MIN(lane->low, value->level);
        lane->high = MAX(lane->high, value->level);
    }
    if (growing->level.shape == MARK_LEVEL)
        draw_until(growing, growing->level, now_ns, true);
    append_fresh(growing, lane);
}

void growing_count_load(struct growing *growing, struct lane *lane, int64_t now_ns,
                        int64_t sample_ns)
{
    struct sweep *sweep = &growing->sweep;
    const int64_t from_ns = sweep->now_ns;
    const struct marks *running = take_fresh(growing);
    ARRAY_EACH (const struct mark, mark, running)
        sweep_add(sweep, mark, sample_ns);
    sweep_advance(sweep, now_ns);
    if (sweep->stretch.weight)
        draw_until(growing, sweep->stretch, now_ns, true);

    double busy_ns = 0;
    ARRAY_EACH (const struct mark, stretch, &growing->fresh)
        busy_ns += (double)stretch->weight *
                   (double)MAX(mark_end(stretch) - MAX(stretch->start_ns, from_ns), 0);
    lane->high = fmax(lane->high, load_scale(busy_ns / (double)MAX(now_ns - from_ns, 1)));
    append_fresh(growing, lane);
}

void growing_flush(struct growing *growing)
{
    ARRAY_EACH (struct growing_row, row, &growing->rows)
        track_writer_flush(&row->track);
}

/* A track that filled no chunk since the last flush takes minutes over a page. Thousands of them
 * outweigh the busy ones in the mirror, yet they would seldom read from the disk. */
static void leave_full_mirror_if_slow(struct growing_row *row)
{
    const size_t before = row->flushed_chunk_count;
    row->flushed_chunk_count = row->track.chunk_starts_ns.count;
    const bool is_slow = before && row->flushed_chunk_count <= before + 1;
    if (is_slow && row->track.mirror && db_used_bytes(row->track.mirror) > GROWING_MIRROR_BYTES)
        leave_mirror(&row->track);
}

void growing_end_round(struct growing *growing, struct edge *edge)
{
    if ((edge->round + growing->lane) % ROUNDS_PER_FLUSH == 0) {
        growing_flush(growing);
        ARRAY_EACH (struct growing_row, row, &growing->rows)
            leave_full_mirror_if_slow(row);
    }
    ARRAY_EACH (struct growing_row, row, &growing->rows) {
        track_writer_show(&row->track, row->tip.is_tip ? &row->tip : NULL, edge);
        row->tip.is_tip = false;
    }
    /* A steady lane keeps its room for the next round. */
    if (growing->fresh.capacity > 4 * growing->fresh.count + KEPT_MARKS)
        ARRAY_CLEAR(&growing->fresh);
    growing->fresh.count = 0;
}
