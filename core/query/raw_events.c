#include "core/query/raw_events.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"

#include <inttypes.h>

void raw_events_read_owners(struct trace *trace, struct owner_records *owners)
{
    ARRAY_PUSH(owners, (struct owner_record){NO_PID, NO_TID, xstrdup(""), xstrdup("")});
    sqlite3_stmt *row =
        DB_ROWS(&trace->db, "SELECT pid, tid, name, process FROM ls_owner ORDER BY id");
    while (db_step(&trace->db, row))
        ARRAY_PUSH(owners,
                   (struct owner_record){db_int_or(row, 0, NO_PID), db_int_or(row, 1, NO_TID),
                                         text_copy(db_text(row, 2)), text_copy(db_text(row, 3))});
}

void raw_events_clear_owners(struct owner_records *owners)
{
    ARRAY_EACH (struct owner_record, owner, owners) {
        free(owner->name);
        free(owner->process);
    }
    ARRAY_CLEAR(owners);
}

bool raw_events_add_fields(struct trace *trace, string_id fields, struct buffer *out)
{
    sqlite3_stmt *row =
        DB_QUERY(&trace->db, "SELECT json(text) FROM ls_string WHERE id = ? AND json_valid(text)",
                 id_value(fields));
    const struct text object = db_step(&trace->db, row) ? db_text(row, 0) : NO_TEXT;
    if (object.length <= strlen("{}") || object.data[0] != '{')
        return false;
    /* json() leaves no spaces, so whatever is not printable is within a string. */
    for (struct text members = {object.data + 1, object.length - 2}; members.length;) {
        const uint32_t code = utf8_next(&members);
        if (utf8_is_printable(code))
            utf8_add(out, code);
        else
            buffer_printf(out, "\\u%04" PRIx32, code);
    }
    return true;
}

void raw_events_read_hidden(struct trace *trace, lane_id lane, struct marks *marks)
{
    sqlite3_stmt *row = DB_QUERY(
        &trace->db, "SELECT id, start_ns, duration_ns, name FROM ls_interval WHERE lane = ?",
        id_value(lane));
    while (db_step(&trace->db, row))
        ARRAY_PUSH(marks, (struct mark){.start_ns = CLAMP(db_int(row, 1), 0, TIME_LIMIT_NS),
                                        .duration_ns = CLAMP(db_int(row, 2), 0, TIME_LIMIT_NS),
                                        .lane = lane,
                                        .event = db_id(row, 0),
                                        .label = db_id(row, 3),
                                        .shape = db_value(row, 2).type == VALUE_NULL ? MARK_POINT
                                                                                     : MARK_SPAN});
}
