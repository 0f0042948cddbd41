/* Text is compared once for each distinct string. From there on the search is over ids: strings
 * flag frames, frames flag stacks, and those flag events. */
#include "core/query/events/search.h"

#include "core/query/pace.h"

struct id_set {
    uint8_t *items; /* one bit for each id */
    size_t count, capacity;
};

struct search {
    struct trace *trace;
    struct text needle;
    struct pace pace;
    struct extra_lane *matches;
    struct id_set strings, frames, stacks;
    int64_t id_limit; /* the size of the file, since ids count rows; a damaged one may be vast */
};

static void add_id(const struct search *search, struct id_set *set, uint32_t id)
{
    if (id > search->id_limit)
        return;
    if (id / 8 >= set->count)
        ARRAY_RESIZE(set, (size_t)id / 8 + 1);
    set->items[id / 8] |= (uint8_t)(1U << id % 8);
}

static bool has_id(const struct id_set *set, uint32_t id)
{
    return id / 8 < set->count && set->items[id / 8] >> id % 8 & 1;
}

static bool next_row(struct search *search, sqlite3_stmt *row)
{
    return pace_step(&search->pace) && db_step(&search->trace->db, row);
}

static void flag_ids(struct search *search)
{
    struct db *db = &search->trace->db;
    sqlite3_stmt *row = DB_ROWS(db, "SELECT id, text FROM ls_string");
    while (next_row(search, row))
        if (text_contains(db_text(row, 1), search->needle))
            add_id(search, &search->strings, db_id(row, 0));

    /* A frame with no symbol is shown, and so is found, by its image and offset or its address. */
    row = DB_ROWS(db, "SELECT f.id, symbol, CASE WHEN symbol THEN NULL"
                      " WHEN image_offset NOTNULL THEN printf('%s + 0x%x', i.name, image_offset)"
                      " ELSE printf('0x%x', address) END"
                      " FROM ls_frame f LEFT JOIN ls_image i ON i.id = f.image");
    while (next_row(search, row))
        if (has_id(&search->strings, db_id(row, 1)) ||
            text_contains(db_text(row, 2), search->needle))
            add_id(search, &search->frames, db_id(row, 0));

    /* A frame is also found by what is inlined in it. */
    row = DB_ROWS(db, "SELECT f.id, call.value FROM ls_frame f,"
                      " json_each('[' || f.inlined || ']') call"
                      " WHERE f.inlined NOTNULL AND json_valid('[' || f.inlined || ']')");
    while (search->frames.count && next_row(search, row))
        if (has_id(&search->frames, db_id(row, 1)))
            add_id(search, &search->frames, db_id(row, 0));

    /* Callers come first, so one pass reaches every stack below a frame. */
    row = DB_ROWS(db, "SELECT id, caller, frame FROM ls_node ORDER BY id");
    while (search->frames.count && next_row(search, row))
        if (has_id(&search->stacks, db_id(row, 1)) || has_id(&search->frames, db_id(row, 2)))
            add_id(search, &search->stacks, db_id(row, 0));
}

/* The query gives an id, a stack, and then strings. */
static void flag_events(struct search *search, const char *sql, struct id_set *events)
{
    for (sqlite3_stmt *row = DB_ROWS(&search->trace->db, sql); next_row(search, row);) {
        bool matches = has_id(&search->stacks, db_id(row, 1));
        for (int column = 2; !matches && column < sqlite3_column_count(row); column++)
            matches = has_id(&search->strings, db_id(row, column));
        if (matches)
            add_id(search, events, db_id(row, 0));
    }
}

static void collect(struct search *search, enum lane_kind kind, const struct id_set *flagged)
{
    struct trace *trace = search->trace;
    for (lane_id id = ROOT_LANE; flagged->count && id < trace->stored_lane_limit; id++) {
        const struct lane *lane = trace_lane(trace, id);
        if (kind == LANE_SAMPLES
                ? !is_kind_of_samples(lane->kind) || trace_shown_samples(trace, lane->parent) != id
                : lane->kind != kind || lane->first_child)
            continue;
        struct merge marks = {0};
        merge_add_tracks(&marks, trace_tracks(trace, id), ALL_TIME);
        for (const struct mark *mark; pace_step(&search->pace) && (mark = merge_next(&marks));)
            if (has_id(flagged, kind == LANE_SAMPLES ? mark->label : mark->event))
                extra_lane_add(search->matches, mark);
        merge_clear(&marks);
    }
}

bool search_events(struct trace *trace, struct text needle, struct progress progress,
                   struct extra_lane *matches)
{
    static const struct {
        enum lane_kind kind;
        const char *sql;
    } tables[] = {
        {LANE_SIGNPOSTS,
         "SELECT id, stack, name, subsystem, category, message, end_message FROM ls_signpost"},
        {LANE_LOGS, "SELECT id, stack, subsystem, category, message FROM ls_log"},
        {LANE_INTERVALS, "SELECT id, stack, name, detail, fields FROM ls_interval"},
    };
    struct search search = {trace, needle, {&progress, "Searching"}, matches};
    search.id_limit =
        db_number(&trace->db, "PRAGMA page_count") * db_number(&trace->db, "PRAGMA page_size");
    flag_ids(&search);
    collect(&search, LANE_SAMPLES, &search.stacks);
    for (size_t i = 0; (search.strings.count || search.stacks.count) && i < COUNT_OF(tables); i++) {
        struct id_set events = {0};
        flag_events(&search, tables[i].sql, &events);
        collect(&search, tables[i].kind, &events);
        ARRAY_CLEAR(&events);
    }
    ARRAY_CLEAR(&search.strings);
    ARRAY_CLEAR(&search.frames);
    ARRAY_CLEAR(&search.stacks);
    return !search.pace.is_cancelled;
}
