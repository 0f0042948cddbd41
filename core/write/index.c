/* Gives every lane its tracks: leaves from their sorted marks, and groups from their children.
 *
 * This thread packs tracks into a scratch database, where it can read them again for their groups.
 * Those that need no packing stay in the sorter's. Meanwhile the writing thread stores a copy of
 * them, and builds their pyramids. */
#include "core/base/arith.h"
#include "core/index/packer.h"
#include "core/index/pyramid.h"
#include "core/index/summarizer.h"
#include "core/write/internal.h"

/* A load's scale is its peak when the whole run is seen this many cells wide, or up to twice. */
#define SCALE_CELLS 128

#define CHUNKS_PER_JOB 256
#define MOST_MARKS_UNREPORTED 1000000

struct indexer {
    struct writer *writer;
    struct lane *lanes;
    struct range extent;
    int64_t sample_ns;
    size_t done_count;
    ARRAY(struct lane *) loads; /* whose scales wait for their pyramids */

    struct db scratch;
    struct bulk_table *chunks;
    int64_t copied_id;            /* of its last chunk that the writing thread has */
    int64_t given_count;          /* of all chunks */
    int64_t lead;                 /* how many more marks that thread has summarized than this one */
    struct summarizer summarizer; /* the writing thread's */
};

static struct tracks tracks_in(struct db *db, const struct lane *lane)
{
    return (struct tracks){db, lane->id, lane->track_count, lane->mark_count};
}

static enum packing packing_of(const struct indexer *indexer, const struct lane *lane)
{
    const bool has_rounds = lane->kind == LANE_SAMPLES && indexer->writer->events.round_ns;
    return has_rounds ? PACK_ROUNDS : packing_for(lane->kind);
}

/* None if the lane must be packed. */
static struct tracks sorted_track(const struct indexer *indexer, const struct lane *lane)
{
    if (lane->first_child || packing_of(indexer, lane) != PACK_ROWS)
        return (struct tracks){0};
    return mark_sort_track(&indexer->writer->sort, lane->id);
}

static void begin_pyramids(void *context)
{
    struct indexer *indexer = context;
    summarizer_init(&indexer->summarizer, &indexer->writer->db);
}

static void build_pyramids(void *context)
{
    struct indexer *indexer = context;
    summarizer_catch_up(&indexer->summarizer);
}

/* Gives the writing thread the chunks that a query finds. False if the user has cancelled. */
static bool give_chunks(struct indexer *indexer, struct db *db, sqlite3_stmt *row)
{
    struct writer *writer = indexer->writer;
    while (db_step(db, row)) {
        BULK_ADD(indexer->chunks, db_value(row, 0), db_value(row, 1), db_value(row, 2),
                 db_value(row, 3));
        if (++indexer->given_count % CHUNKS_PER_JOB)
            continue;
        bulk_run(writer->bulk, build_pyramids, indexer);
        if (!progress_report(&writer->options.progress, "Indexing", FRACTION_UNKNOWN))
            return false;
    }
    return true;
}

/* Does nothing until there are at least that many new ones. */
static bool give_packed(struct indexer *indexer, int64_t least_count)
{
    struct db *db = &indexer->scratch;
    const int64_t after_id = indexer->copied_id, last_id = sqlite3_last_insert_rowid(db->handle);
    if (last_id - after_id < least_count)
        return true;
    indexer->copied_id = last_id;
    return give_chunks(
        indexer, db,
        DB_QUERY(db, "SELECT lane, track, end_ns, marks FROM ls_chunk WHERE id > ? ORDER BY id",
                 int_value(after_id)));
}

/* With nothing to pack this thread would be idle, so it takes its share of the pyramids. Not of the
 * longest lanes, since it could not be cancelled meanwhile. */
static void share_pyramid(struct indexer *indexer, struct tracks sorted)
{
    if (sorted.mark_count <= (int64_t)PYRAMID_FULL * MARKS_PER_CHUNK)
        return;
    const bool is_ours = indexer->lead > 0 && sorted.mark_count <= MOST_MARKS_UNREPORTED;
    indexer->lead += is_ours ? -sorted.mark_count : sorted.mark_count;
    if (!is_ours)
        return;
    summarize_track(track_at(sorted, 0));
    struct bulk_table *pages =
        bulk_shared_table(indexer->writer->bulk, "ls_page (lane, track, shift, page, buckets)");
    sqlite3_stmt *row =
        DB_QUERY(sorted.db, "SELECT lane, track, shift, page, buckets FROM ls_page WHERE lane = ?",
                 id_value(sorted.lane));
    while (db_step(sorted.db, row))
        BULK_ADD(pages, db_value(row, 0), db_value(row, 1), db_value(row, 2), db_value(row, 3),
                 db_value(row, 4));
}

static bool give_sorted(struct indexer *indexer, struct lane *lane, struct tracks sorted)
{
    lane->drawn_from = lane->id;
    lane->track_count = sorted.count;
    lane->mark_count = sorted.mark_count;
    share_pyramid(indexer, sorted);
    return give_packed(indexer, 1) &&
           give_chunks(
               indexer, sorted.db,
               DB_QUERY(
                   sorted.db,
                   "SELECT lane, track, end_ns, marks FROM ls_chunk WHERE lane = ? AND track = 0"
                   " ORDER BY end_ns, id",
                   id_value(lane->id)));
}

/* Called after each lane, and now and then within a long one. */
static bool pass_on(void *context, const char *stage, double fraction)
{
    struct indexer *indexer = context;
    return give_packed(indexer, CHUNKS_PER_JOB) &&
           progress_report(&indexer->writer->options.progress, stage, fraction);
}

static void set_load_scale(const struct indexer *indexer, struct lane *lane)
{
    struct cells cells = {.cell_ns = 1, .count = 2 * SCALE_CELLS + 2};
    while (cells.cell_ns <= range_length(indexer->extent) / SCALE_CELLS / 2)
        cells.cell_ns *= 2;
    cells.start_ns = indexer->extent.start_ns - indexer->extent.start_ns % cells.cell_ns;
    struct tally *tallies = xcalloc((size_t)cells.count, sizeof *tallies);
    pyramid_read(tracks_in(&indexer->writer->db, lane), 0, cells, tallies);
    int64_t peak_ns = 0;
    for (int i = 0; i < cells.count; i++)
        peak_ns = MAX(peak_ns, tally_cpu(&tallies[i]));
    free(tallies);
    lane->high = load_scale((double)peak_ns / (double)cells.cell_ns);
}

bool lane_feeds(const struct lane *lanes, const struct lane *child, const struct lane *group)
{
    if (!child->drawn_from)
        return false;
    const enum lane_kind drawn = lanes[child->drawn_from].kind;
    if (group->kind != LANE_LOAD)
        return drawn == group->kind;
    /* The CPUs and the threads tell of the same work. */
    return child->role != ROLE_CPUS && (drawn == LANE_LOAD || drawn == LANE_STATES ||
                                        drawn == LANE_SAMPLES || drawn == LANE_CPU);
}

/* With no CPU time to show, the overview takes the first of these that the trace has. */
static lane_id overview_stand_in(const struct lane *lanes)
{
    static const enum lane_role roles[] = {ROLE_MEMORY, ROLE_SIGNPOSTS, ROLE_FEATURED,
                                           ROLE_COUNTERS};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        EACH_CHILD (child, lanes, ROOT_LANE)
            if (lanes[child].role == roles[i])
                return child;
    return 0;
}

lane_id lane_stand_in(const struct lane *lanes, const struct lane *lane)
{
    lane_id best = lane->id == ROOT_LANE ? overview_stand_in(lanes) : 0;
    EACH_CHILD (child, lanes, lane->id) {
        const enum lane_kind kind = lanes[child].kind, drawn = lanes[lanes[child].drawn_from].kind;
        /* Another metric stands in only for its own thread, and only if that lacks the default. */
        if (kind == LANE_STATES || (kind == LANE_SAMPLES && lanes[best].kind == LANE_WEIGHTS) ||
            (!best && lanes[child].drawn_from && (drawn != LANE_WEIGHTS || kind == LANE_WEIGHTS)))
            best = child;
    }
    return lanes[best].drawn_from;
}

static bool pack(struct indexer *indexer, struct lane *lane, struct merge *marks)
{
    struct packer packer = {&indexer->scratch, lane->id, packing_of(indexer, lane),
                            indexer->sample_ns};
    if (lane->kind == LANE_LOAD)
        ARRAY_PUSH(&indexer->loads, lane);
    return packer_pack_all(&packer, marks, indexer->extent.end_ns, lane,
                           &(struct progress){pass_on, indexer});
}

/* Whether there is more to pack than a copy of one child. */
static bool merge_children(struct indexer *indexer, struct lane *lane, struct merge *marks)
{
    size_t feeder_count = 0;
    lane_id feeder = 0;
    EACH_CHILD (child, indexer->lanes, lane->id) {
        if (lane_feeds(indexer->lanes, &indexer->lanes[child], lane)) {
            feeder = indexer->lanes[child].drawn_from;
            feeder_count++;
            const struct lane *source = &indexer->lanes[feeder];
            const struct tracks sorted = sorted_track(indexer, source);
            merge_add_tracks(marks, sorted.count ? sorted : tracks_in(&indexer->scratch, source),
                             ALL_TIME);
        }
    }
    if (feeder_count == 1 && indexer->lanes[feeder].kind == lane->kind)
        lane->drawn_from = feeder;
    return feeder_count && !lane->drawn_from;
}

static bool add_tracks(struct indexer *indexer, struct lane *lane)
{
    const struct tracks sorted = sorted_track(indexer, lane);
    if (sorted.count)
        return give_sorted(indexer, lane, sorted);
    struct merge marks = {0};
    mark_sort_read(&indexer->writer->sort, lane->id, &marks);
    const bool has_marks =
        lane->first_child ? merge_children(indexer, lane, &marks) : lane->id != ROOT_LANE;
    const bool is_done = !has_marks || pack(indexer, lane, &marks);
    merge_clear(&marks);
    return is_done;
}

static bool index_lane(struct indexer *indexer, lane_id id)
{
    struct writer *writer = indexer->writer;
    struct lane *lane = &indexer->lanes[id];
    EACH_CHILD (child, indexer->lanes, id)
        if (!index_lane(indexer, child))
            return false;

    const bool is_done = add_tracks(indexer, lane);
    if (!lane->drawn_from)
        lane->drawn_from = lane_stand_in(indexer->lanes, lane);
    const double fraction = (double)++indexer->done_count / (double)writer->lanes.count;
    return is_done && pass_on(indexer, "Indexing", fraction);
}

bool lanes_summarize(struct writer *writer, struct range extent)
{
    struct indexer indexer = {writer, writer->lanes.items, extent, events_sample_ns(writer)};
    indexer.chunks = bulk_shared_table(writer->bulk, "ls_chunk (lane, track, end_ns, marks)");
    bulk_run(writer->bulk, begin_pyramids, &indexer);
    if (db_open(&indexer.scratch, NULL, DB_SCRATCH))
        track_create_tables(&indexer.scratch);
    const bool is_done =
        !db_ok(&indexer.scratch) || (index_lane(&indexer, ROOT_LANE) && give_packed(&indexer, 1));
    writer_check_scratch(writer, db_ok(&indexer.scratch) ? NULL : indexer.scratch.error.message);
    db_close(&indexer.scratch);

    bulk_sync(writer->bulk);
    summarizer_finish(&indexer.summarizer);
    for (size_t i = 0; is_done && i < indexer.loads.count; i++)
        set_load_scale(&indexer, indexer.loads.items[i]);
    ARRAY_CLEAR(&indexer.loads);
    if (writer->events.round_ns)
        lanes_sum_up(writer);
    return is_done;
}
