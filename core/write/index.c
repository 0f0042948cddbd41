/* Gives every lane its tracks: leaves from their sorted marks, and groups from their children. */
#include "core/base/arith.h"
#include "core/index/packer.h"
#include "core/index/pyramid.h"
#include "core/write/internal.h"

/* A load's scale is its peak when the whole run is seen this many cells wide, or up to twice. */
#define SCALE_CELLS 128

struct indexer {
    struct writer *writer;
    struct lane *lanes;
    struct range extent;
    int64_t sample_ns;
    size_t done_count;
};

static struct tracks tracks_of(const struct indexer *indexer, lane_id id)
{
    const struct lane *lane = &indexer->lanes[indexer->lanes[id].drawn_from];
    return (struct tracks){&indexer->writer->db, lane->id, lane->track_count, lane->mark_count};
}

static void set_load_scale(const struct indexer *indexer, struct lane *lane)
{
    struct cells cells = {.cell_ns = 1, .count = 2 * SCALE_CELLS + 2};
    while (cells.cell_ns <= range_length(indexer->extent) / SCALE_CELLS / 2)
        cells.cell_ns *= 2;
    cells.start_ns = indexer->extent.start_ns - indexer->extent.start_ns % cells.cell_ns;
    struct tally *tallies = xcalloc((size_t)cells.count, sizeof *tallies);
    pyramid_read(tracks_of(indexer, lane->id), 0, cells, tallies);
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

static bool pack(const struct indexer *indexer, struct lane *lane, struct merge *marks)
{
    struct writer *writer = indexer->writer;
    const bool has_rounds = lane->kind == LANE_SAMPLES && writer->events.round_ns;
    struct packer packer = {&writer->db, lane->id,
                            has_rounds ? PACK_ROUNDS : packing_for(lane->kind), indexer->sample_ns};
    const bool is_done =
        packer_pack_all(&packer, marks, indexer->extent.end_ns, lane, &writer->options.progress);
    if (lane->kind == LANE_LOAD)
        set_load_scale(indexer, lane);
    return is_done;
}

/* Whether there is more to pack than a copy of one child. */
static bool merge_children(const struct indexer *indexer, struct lane *lane, struct merge *marks)
{
    size_t feeder_count = 0;
    lane_id feeder = 0;
    EACH_CHILD (child, indexer->lanes, lane->id) {
        if (lane_feeds(indexer->lanes, &indexer->lanes[child], lane)) {
            feeder = indexer->lanes[child].drawn_from;
            feeder_count++;
            merge_add_tracks(marks, tracks_of(indexer, child), ALL_TIME);
        }
    }
    if (feeder_count == 1 && indexer->lanes[feeder].kind == lane->kind)
        lane->drawn_from = feeder;
    return feeder_count && !lane->drawn_from;
}

static bool index_lane(struct indexer *indexer, lane_id id)
{
    struct writer *writer = indexer->writer;
    struct lane *lane = &indexer->lanes[id];
    EACH_CHILD (child, indexer->lanes, id)
        if (!index_lane(indexer, child))
            return false;

    struct merge marks = {0};
    mark_sort_read(&writer->sort, id, &marks);
    const bool has_marks =
        lane->first_child ? merge_children(indexer, lane, &marks) : id != ROOT_LANE;
    const bool is_done = !has_marks || pack(indexer, lane, &marks);
    merge_clear(&marks);
    if (!lane->drawn_from)
        lane->drawn_from = lane_stand_in(indexer->lanes, lane);
    const double fraction = (double)++indexer->done_count / (double)writer->lanes.count;
    return is_done && progress_report(&writer->options.progress, "Indexing", fraction);
}

bool lanes_summarize(struct writer *writer, struct range extent)
{
    struct indexer indexer = {writer, writer->lanes.items, extent, events_sample_ns(writer)};
    const bool is_done = index_lane(&indexer, ROOT_LANE);
    if (writer->events.round_ns)
        lanes_sum_up(writer);
    return is_done;
}
