#include "core/summary/spool.h"

struct spooled_lane {
    ARRAY(struct mark) waiting;
    bool is_out_of_order;
    int run_count;
    struct mark last_spilled;
    int64_t run_end_ns;
};

void spool_init(struct spool *spool, size_t waiting_limit)
{
    *spool = (struct spool){.waiting_limit = waiting_limit};
    if (db_open(&spool->db, NULL, DB_SCRATCH))
        track_create_tables(&spool->db);
}

static void spill(struct spool *spool, lane_id id)
{
    struct spooled_lane *lane = &spool->lanes.items[id];
    if (!lane->waiting.count)
        return;
    if (lane->is_out_of_order)
        ARRAY_SORT(&lane->waiting, mark_compare);
    if (!lane->run_count || mark_precedes(&lane->waiting.items[0], &lane->last_spilled))
        lane->run_count++;

    struct track_writer run = {.track = {&spool->db, id, lane->run_count - 1},
                               .latest_end_ns = lane->run_end_ns};
    ARRAY_EACH (const struct mark, mark, &lane->waiting)
        track_writer_add(&run, mark);
    track_writer_flush(&run);
    lane->run_end_ns = run.latest_end_ns;
    track_writer_clear(&run);

    lane->last_spilled = lane->waiting.items[lane->waiting.count - 1];
    lane->is_out_of_order = false;
    spool->waiting_count -= lane->waiting.count;
    ARRAY_CLEAR(&lane->waiting);
}

void spool_add(struct spool *spool, lane_id id, const struct mark *mark)
{
    if (id >= spool->lanes.count)
        ARRAY_RESIZE(&spool->lanes, (size_t)id + 1);
    struct spooled_lane *lane = &spool->lanes.items[id];
    if (lane->waiting.count && mark_precedes(mark, &lane->waiting.items[lane->waiting.count - 1]))
        lane->is_out_of_order = true;
    ARRAY_PUSH(&lane->waiting, *mark);
    ARRAY_PREFETCH_END(&lane->waiting);
    spool->waiting_count++;
    while (spool->waiting_count >= spool->waiting_limit) {
        spill(spool, spool->next_to_spill);
        spool->next_to_spill = (lane_id)((spool->next_to_spill + 1) % spool->lanes.count);
    }
}

void spool_read(struct spool *spool, lane_id id, struct merge *merge)
{
    if (id >= spool->lanes.count)
        return;
    spill(spool, id);
    for (int run = 0; run < spool->lanes.items[id].run_count; run++)
        merge_add_track(merge, (struct track){&spool->db, id, run}, ALL_TIME);
}

void spool_clear(struct spool *spool)
{
    ARRAY_EACH (struct spooled_lane, lane, &spool->lanes)
        ARRAY_CLEAR(&lane->waiting);
    ARRAY_CLEAR(&spool->lanes);
    db_close(&spool->db);
}
