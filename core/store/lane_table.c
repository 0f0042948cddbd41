#include "core/store/lane_table.h"

#include "core/base/arith.h"

#define MAX_LANE_DEPTH 16

/* So many are read at once, so that most traces are checked whole when they are opened. */
#define FIRST_LANES 1024

/* No row is smaller, which bounds the ids that a file can truly hold. */
#define LEAST_ROW_BYTES 16

#define NONSENSE "its lanes make no sense"

static struct lane blank_lane(lane_id id)
{
    return (struct lane){.id = id, .title = ""};
}

static bool seek(struct lane_table *table, lane_id id)
{
    const bool is_next = table->cursor && id == table->cursor_id + 1;
    table->cursor_id = id;
    if (is_next && db_step(table->db, table->cursor) && db_int(table->cursor, 0) == id)
        return true;
    table->cursor =
        DB_QUERY(table->db,
                 "SELECT id, parent, first_child, next_sibling, kind, role, title, name, owner,"
                 " unit, starts_folded, drawn_from, track_count, mark_count, event_count,"
                 " busy, low, high, metric FROM ls_lane WHERE id >= ? ORDER BY id",
                 id_value(id));
    return db_step(table->db, table->cursor) && db_int(table->cursor, 0) == id;
}

static char *keep_title(struct lane_table *table, struct text title)
{
    ARRAY_PUSH(&table->titles, text_copy(title));
    return table->titles.items[table->titles.count - 1];
}

static bool read_row(struct lane_table *table, lane_id id, struct lane *lane)
{
    if (!seek(table, id) || db_id(table->cursor, 4) >= LANE_KIND_LIMIT)
        return false;
    sqlite3_stmt *row = table->cursor;
    const uint32_t unit = db_id(row, 9), track_count = db_id(row, 12);
    const struct text title = db_text(row, 6);
    *lane = (struct lane){
        .id = id,
        .parent = db_id(row, 1),
        .first_child = db_id(row, 2),
        .next_sibling = db_id(row, 3),
        .kind = (enum lane_kind)db_id(row, 4),
        .role = (enum lane_role)db_id(row, 5),
        .title = text_is(title, lane->title) ? lane->title : keep_title(table, title),
        .name = db_id(row, 7),
        .owner = db_id(row, 8),
        .unit = unit < UNIT_LIMIT ? (enum unit)unit : UNIT_COUNT,
        .starts_folded = db_int(row, 10),
        .drawn_from = db_id(row, 11),
        .track_count = (int)MIN(track_count, MAX_TRACKS_PER_LANE),
        .mark_count = db_int(row, 13),
        .event_count = db_int(row, 14),
        .busy = db_int(row, 15),
        .low = sqlite3_column_double(row, 16),
        .high = sqlite3_column_double(row, 17),
        .metric = db_id(row, 18),
    };
    return true;
}

/* Its ancestors must have been read. */
static bool is_shallow(const struct lane_table *table, const struct lane *lane)
{
    for (int depth = 0; lane->parent; depth++) {
        if (depth == MAX_LANE_DEPTH || lane->parent >= table->slots.count || lane->id == ROOT_LANE)
            return false;
        lane = &table->slots.items[lane->parent];
    }
    return true;
}

/* Only one link may lead to a lane, so no list of children can loop. */
static bool note_link(struct lane_table *table, lane_id target, lane_id parent)
{
    if (!target || !parent)
        return true;
    if (target >= table->linked_under.count || table->linked_under.items[target])
        return false;
    table->linked_under.items[target] = parent;
    const struct lane *child = &table->slots.items[target];
    return !child->id || child->parent == parent;
}

static bool admit(struct lane_table *table, const struct lane *lane)
{
    if (!is_shallow(table, lane) || !note_link(table, lane->first_child, lane->id) ||
        !note_link(table, lane->next_sibling, lane->parent))
        return false;
    const lane_id expected = table->linked_under.items[lane->id];
    return !expected || expected == lane->parent;
}

static void note_kind(struct lane_table *table, const struct lane *lane)
{
    table->kinds_with_events |= (uint32_t)(lane->event_count != 0) << lane->kind;
    table->kinds_with_lengths |= (uint32_t)(lane->busy != 0) << lane->kind;
}

static bool read_with_ancestors(struct lane_table *table, lane_id id, int depth)
{
    if (id >= table->slots.count || depth > MAX_LANE_DEPTH)
        return false;
    if (table->slots.items[id].id == id)
        return true;
    struct lane lane = blank_lane(id);
    if (!read_row(table, id, &lane) || !read_with_ancestors(table, lane.parent, depth + 1) ||
        !admit(table, &lane))
        return false;
    table->slots.items[id] = lane;
    note_kind(table, &lane);
    return true;
}

void lane_table_read(struct lane_table *table, lane_id id)
{
    if (read_with_ancestors(table, id, 0))
        return;
    table->slots.items[id] = blank_lane(id);
    error_set(&table->db->error, NONSENSE);
}

void lane_table_open(struct lane_table *table)
{
    struct db *db = table->db;
    int64_t last = db_number(db, "SELECT max(id) FROM ls_lane");
    if (last < ROOT_LANE || last > MIN(db_size_bytes(db) / LEAST_ROW_BYTES, INT32_MAX)) {
        error_set(&db->error, NONSENSE);
        last = ROOT_LANE;
    }
    /* Unlike ARRAY_RESIZE(), this leaves the pages of unread lanes untouched. */
    const size_t count = (size_t)last + 1;
    table->slots.items = xcalloc(count, sizeof *table->slots.items);
    table->slots.count = table->slots.capacity = count;
    table->slots.items[0] = blank_lane(0);
    ARRAY_RESIZE(&table->linked_under, count);
    for (lane_id id = ROOT_LANE; id < MIN(count, FIRST_LANES); id++)
        lane_table_get(table, id);

    /* The busiest of each kind speaks for the others. */
    for (int kind = 0; count > FIRST_LANES && kind < LANE_KIND_LIMIT; kind++) {
        sqlite3_stmt *row = DB_QUERY(
            db, "SELECT id FROM ls_lane WHERE kind = ? AND event_count ORDER BY busy DESC LIMIT 1",
            int_value(kind));
        if (db_step(db, row))
            lane_table_get(table, db_id(row, 0));
    }
}

void lane_table_add_blanks(struct lane_table *table, size_t count)
{
    while (table->slots.count < count)
        ARRAY_PUSH(&table->slots, blank_lane((lane_id)table->slots.count));
}

void lane_table_add(struct lane_table *table, struct lane lane, const char *title)
{
    lane.title = keep_title(table, text_of(title));
    ARRAY_PUSH(&table->slots, lane);
}

bool lane_table_reread(struct lane_table *table, lane_id id)
{
    return read_row(table, id, &table->slots.items[id]);
}

bool lane_table_check(struct lane_table *table, lane_id stored_limit)
{
    table->cursor = NULL;
    table->knows_threads = false;
    table->kinds_with_events = table->kinds_with_lengths = 0;
    table->linked_under.count = 0;
    ARRAY_RESIZE(&table->linked_under, table->slots.count);
    ARRAY_EACH (const struct lane, lane, &table->slots) {
        if (!admit(table, lane))
            return FAIL(&table->db->error, NONSENSE);
        if (lane->id < stored_limit)
            note_kind(table, lane);
    }
    return true;
}

lane_id lane_table_find_thread(struct lane_table *table, owner_id thread)
{
    for (lane_id id = ROOT_LANE; !table->knows_threads && id < table->slots.count; id++) {
        const struct lane *lane = lane_table_get(table, id);
        if (lane->kind == LANE_THREAD)
            map_put(&table->thread_lanes, lane->owner, id);
    }
    table->knows_threads = true;
    return map_get(&table->thread_lanes, thread);
}

void lane_table_clear(struct lane_table *table)
{
    ARRAY_CLEAR(&table->slots);
    ARRAY_CLEAR(&table->linked_under);
    ARRAY_EACH (char *, title, &table->titles)
        free(*title);
    ARRAY_CLEAR(&table->titles);
    map_clear(&table->thread_lanes);
}
