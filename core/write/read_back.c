/* The connection cannot be read while the visitor's rows are being written, so signposts are
 * copied out a page at a time. */
#include "core/write/read_back.h"

#include "core/write/internal.h"

#define SIGNPOSTS_PER_PAGE 4096

struct stored_signpost {
    struct signpost is;
    char *message, *end_message;
};

struct signpost_batch {
    struct stored_signpost *items;
    size_t count, capacity;
};

static char *copy_of_string(struct db *db, string_id id)
{
    sqlite3_stmt *row = DB_QUERY(db, "SELECT text FROM ls_string WHERE id = ?", id_value(id));
    char *copy = db_step(db, row) ? text_copy(db_text(row, 0)) : NULL;
    sqlite3_reset(row);
    return copy;
}

static void add_to_page(struct db *db, struct signpost_batch *page, const struct signpost *signpost)
{
    const struct stored_signpost stored = {*signpost, copy_of_string(db, signpost->message),
                                           copy_of_string(db, signpost->end_message)};
    ARRAY_PUSH(page, stored);
}

static void read_written(struct db *db, struct signpost_filter filter, int64_t *last_id,
                         struct signpost_batch *page)
{
    sqlite3_stmt *row =
        DB_QUERY(db,
                 "SELECT id, start_ns, duration_ns, is_open, name, subsystem, category, message,"
                 " end_message, owner, stack FROM ls_signpost WHERE id > ?1"
                 " AND ?2 IN (0, subsystem) AND ?3 IN (0, category) AND ?4 IN (0, name)"
                 " ORDER BY id LIMIT ?5",
                 int_value(*last_id), int_value(filter.subsystem), int_value(filter.category),
                 int_value(filter.name), int_value(SIGNPOSTS_PER_PAGE));
    while (db_step(db, row)) {
        const struct signpost signpost = {
            .start_ns = db_int(row, 1),
            .duration_ns = db_int_or(row, 2, NO_DURATION),
            .is_open = db_int(row, 3),
            .name = db_id(row, 4),
            .subsystem = db_id(row, 5),
            .category = db_id(row, 6),
            .message = db_id(row, 7),
            .end_message = db_id(row, 8),
            .owner = db_id(row, 9),
            .stack = db_id(row, 10),
        };
        *last_id = db_int(row, 0);
        add_to_page(db, page, &signpost);
    }
}

static bool passes(struct signpost_filter filter, const struct signpost *signpost)
{
    return (!filter.subsystem || filter.subsystem == signpost->subsystem) &&
           (!filter.category || filter.category == signpost->category) &&
           (!filter.name || filter.name == signpost->name);
}

/* Those that are open until the end of the run have no row yet. */
static void read_waiting(struct writer *writer, struct signpost_filter filter, size_t *next,
                         struct signpost_batch *page)
{
    for (; *next < writer->events.open_signposts.count && page->count < SIGNPOSTS_PER_PAGE; ++*next)
        if (passes(filter, &writer->events.open_signposts.items[*next]))
            add_to_page(&writer->db, page, &writer->events.open_signposts.items[*next]);
}

bool writer_read_signposts(struct writer *writer, struct signpost_filter filter,
                           signpost_visitor *visit, void *context)
{
    struct signpost_batch page = {0};
    int64_t last_id = 0;
    size_t next_waiting = 0;
    bool may_go_on = true;
    bulk_seal(writer->bulk);
    do {
        page.count = 0;
        bulk_sync(writer->bulk);
        read_written(&writer->db, filter, &last_id, &page);
        read_waiting(writer, filter, &next_waiting, &page);
        ARRAY_EACH (struct stored_signpost, stored, &page) {
            may_go_on = may_go_on && visit(context, &stored->is, text_of(stored->message),
                                           text_of(stored->end_message));
            free(stored->message);
            free(stored->end_message);
        }
    } while (may_go_on && page.count == SIGNPOSTS_PER_PAGE);
    ARRAY_CLEAR(&page);
    return may_go_on;
}
