#include "core/index/mark_sort.h"

struct sorted_lane {
    ARRAY(struct mark) waiting;
    bool is_out_of_order;
    int run_count;
    struct mark last_spilled;
    int64_t run_end_ns;
};

void mark_sort_init(struct mark_sort *sort, size_t waiting_limit)
{
    *sort = (struct mark_sort){.waiting_limit = waiting_limit};
    if (db_open(&sort->db, NULL, DB_SCRATCH))
        track_create_tables(&sort->db);
}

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
    ARRAY_EACH (const struct mark, mark, &lane->waiting)
        track_writer_add(&run, mark);
    track_writer_flush(&run);
    lane->run_end_ns = run.latest_end_ns;
    track_writer_clear(&run);

    lane->last_spilled = lane->waiting.items[lane->waiting.count - 1];
    lane->is_out_of_order = false;
    sort->waiting_count -= lane->waiting.count;
    ARRAY_CLEAR(&lane->waiting);
}

void mark_sort_add(struct mark_sort *sort, lane_id id, const struct mark *mark)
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

void mark_sort_read(struct mark_sort *sort, lane_id id, struct merge *merge)
{
    if (id >= sort->lanes.count)
        return;
    spill(sort, id);
    for (int run = 0; run < sort->lanes.items[id].run_count; run++)
        merge_add_track(merge, (struct track){&sort->db, id, run}, ALL_TIME);
}

void mark_sort_clear(struct mark_sort *sort)
{
    ARRAY_EACH (struct sorted_lane, lane, &sort->lanes)
        ARRAY_CLEAR(&lane->waiting);
    ARRAY_CLEAR(&sort->lanes);
    db_close(&sort->db);
}
