#include "core/index/mark_sort.h"

#define MARKS_PER_JOB 32768

struct unsorted_mark {
    struct mark mark;
    lane_id lane;
};

struct sorted_lane {
    ARRAY(struct mark) waiting;
    bool is_out_of_order, has_overlap;
    int run_count;
    int64_t spilled_count, chunk_count;
    struct mark last_spilled;
    int64_t run_end_ns;
};

static void spill(struct mark_sort *sort, lane_id id)
{
    struct sorted_lane *lane = &sort->lanes.items[id];
    if (!lane->waiting.count)
        return;
    if (lane->is_out_of_order)
        ARRAY_SORT(&lane->waiting, mark_compare);
    if (!lane->run_count || mark_precedes(&lane->waiting.items[0], &lane->last_spilled))
        lane->run_count++;

    struct track_writer run = {.track = {&sort->db, id, lane->run_count - 1},
                               .latest_end_ns = lane->run_end_ns};
    ARRAY_EACH (const struct mark, mark, &lane->waiting) {
        lane->has_overlap |= mark->start_ns < run.latest_end_ns;
        track_writer_add(&run, mark);
    }
    track_writer_flush(&run);
    lane->spilled_count += (int64_t)lane->waiting.count;
    lane->chunk_count += (int64_t)run.stored.count;
    lane->run_end_ns = run.latest_end_ns;
    track_writer_clear(&run);

    lane->last_spilled = lane->waiting.items[lane->waiting.count - 1];
    lane->is_out_of_order = false;
    sort->waiting_count -= lane->waiting.count;
    ARRAY_CLEAR(&lane->waiting);
}

static void add_to_lane(struct mark_sort *sort, lane_id id, const struct mark *mark)
{
    if (id >= sort->lanes.count)
        ARRAY_RESIZE(&sort->lanes, (size_t)id + 1);
    struct sorted_lane *lane = &sort->lanes.items[id];
    if (lane->waiting.count && mark_precedes(mark, &lane->waiting.items[lane->waiting.count - 1]))
        lane->is_out_of_order = true;
    ARRAY_PUSH(&lane->waiting, *mark);
    ARRAY_PREFETCH_END(&lane->waiting);
    sort->waiting_count++;
    while (sort->waiting_count >= sort->waiting_limit) {
        spill(sort, sort->next_to_spill);
        sort->next_to_spill = (lane_id)((sort->next_to_spill + 1) % sort->lanes.count);
    }
}

static void add_to_lanes(struct mark_sort *sort, struct unsorted_marks *marks)
{
    const struct unsorted_marks all = *marks;
    ARRAY_EACH (const struct unsorted_mark, added, &all)
        add_to_lane(sort, added->lane, &added->mark);
    marks->count = 0;
}

static void do_job(void *context, size_t slot)
{
    struct mark_sort *sort = context;
    add_to_lanes(sort, &sort->jobs[slot]);
    sort->has_failed = !db_ok(&sort->db);
}

void mark_sort_init(struct mark_sort *sort, size_t waiting_limit)
{
    *sort = (struct mark_sort){.waiting_limit = waiting_limit};
    worker_init(&sort->worker, MARK_SORT_SLOTS, do_job, sort);
    if (db_open(&sort->db, NULL, DB_SCRATCH))
        track_create_tables(&sort->db);
}

void mark_sort_add(struct mark_sort *sort, lane_id lane, const struct mark *mark)
{
    ARRAY_PUSH(&sort->added, (struct unsorted_mark){*mark, lane});
    if (sort->added.count < MARKS_PER_JOB)
        return;
    worker_start(&sort->worker);
    sort->is_working = true;
    struct unsorted_marks *job = &sort->jobs[worker_claim(&sort->worker)];
    const struct unsorted_marks emptied = *job;
    *job = sort->added;
    sort->added = emptied;
    worker_submit(&sort->worker);
}

static struct sorted_lane finish_lane(struct mark_sort *sort, lane_id id)
{
    if (sort->is_working)
        worker_wait(&sort->worker);
    sort->is_working = false;
    add_to_lanes(sort, &sort->added);
    if (id >= sort->lanes.count)
        return (struct sorted_lane){0};
    spill(sort, id);
    return sort->lanes.items[id];
}

void mark_sort_read(struct mark_sort *sort, lane_id id, struct merge *merge)
{
    merge_add_tracks(merge, (struct tracks){&sort->db, id, finish_lane(sort, id).run_count},
                     ALL_TIME);
}

struct tracks mark_sort_track(struct mark_sort *sort, lane_id id)
{
    const struct sorted_lane lane = finish_lane(sort, id);
    /* Each spill ends a chunk, and small chunks are slow to read. */
    const bool is_compact = (lane.chunk_count - 1) * MARKS_PER_CHUNK <= 2 * lane.spilled_count;
    if (lane.run_count != 1 || lane.has_overlap || !is_compact)
        return (struct tracks){0};
    return (struct tracks){&sort->db, id, 1, lane.spilled_count};
}

const char *mark_sort_failure(const struct mark_sort *sort)
{
    return (sort->is_working ? sort->has_failed : !db_ok(&sort->db)) ? sort->db.error.message
                                                                     : NULL;
}

void mark_sort_clear(struct mark_sort *sort)
{
    worker_clear(&sort->worker);
    ARRAY_CLEAR(&sort->added);
    for (size_t slot = 0; slot < MARK_SORT_SLOTS; slot++)
        ARRAY_CLEAR(&sort->jobs[slot]);
    ARRAY_EACH (struct sorted_lane, lane, &sort->lanes)
        ARRAY_CLEAR(&lane->waiting);
    ARRAY_CLEAR(&sort->lanes);
    db_close(&sort->db);
}
