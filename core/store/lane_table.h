/* The lanes of an open trace, each read when it is first asked for, since a trace may have
 * far more than any frame shows.
 *
 * A lane is checked as it is read, so that those in memory make a shallow tree and every walk over
 * them ends. One that fails is left blank, and the database has an error from then on. */
#ifndef CORE_STORE_LANE_TABLE_H
#define CORE_STORE_LANE_TABLE_H

#include "core/index/track.h"

/* Start with only `db` set. */
struct lane_table {
    struct db *db;
    ARRAY(struct lane) slots; /* by id; lane 0 is all zeros, and so is one that has not been read */
    ARRAY(lane_id) linked_under; /* by id: the parent whose list of children has led to it, or 0 */
    ARRAY(char *) titles;        /* past ones too, since a title lasts as long as the trace */

    sqlite3_stmt *cursor; /* at the row of `cursor_id`, as most lanes are read in order */
    lane_id cursor_id;

    uint32_t kinds_with_events, kinds_with_lengths; /* a bit for each enum lane_kind */
    struct map thread_lanes;                        /* owner_id -> lane_id */
    bool knows_threads;
};

/* For a database that no longer changes. */
void lane_table_open(struct lane_table *table);

/* Reads a lane that is in `slots` and has not been read. */
void lane_table_read(struct lane_table *table, lane_id id);

static inline struct lane *lane_table_get(struct lane_table *table, lane_id id)
{
    id = id < table->slots.count ? id : 0;
    if (table->slots.items[id].id != id)
        lane_table_read(table, id);
    return &table->slots.items[id];
}

/* For a lane that was made on demand, whose id must be the next. */
void lane_table_add(struct lane_table *table, struct lane lane, const char *title);

/* For a stream's database, all of whose lanes are in memory. Add blank ones, read each again when
 * it has changed, and then check them all. */
void lane_table_add_blanks(struct lane_table *table, size_t count);
bool lane_table_reread(struct lane_table *table, lane_id id);
bool lane_table_check(struct lane_table *table, lane_id stored_limit);

/* The first call reads every lane. */
lane_id lane_table_find_thread(struct lane_table *table, owner_id thread);

void lane_table_clear(struct lane_table *table);

#endif
