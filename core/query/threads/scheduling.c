#include "core/query/threads/scheduling.h"

#include "core/query/event.h"

bool priority_is_lower(struct priority a, struct priority b)
{
    if (!a.scale || a.scale != b.scale)
        return false;
    return a.scale == PRIORITY_LINUX ? a.number > b.number : a.number < b.number;
}

static void read_field(void *context, struct text name, struct value value)
{
    struct scheduling *scheduling = context;
    if (value.type != VALUE_INTEGER)
        return;
    const bool is_of_rival =
        text_starts_with(name, "preempted-by-") || text_starts_with(name, "yielded-to-");
    struct priority *priority = is_of_rival ? &scheduling->rival.priority : &scheduling->priority;
    if (is_of_rival && text_ends_with(name, "-thread"))
        scheduling->rival.tid = value.integer;
    else if (is_of_rival ? text_ends_with(name, "-priority") : text_is(name, "priority"))
        *priority = (struct priority){PRIORITY_DARWIN, (int32_t)value.integer};
    else if (is_of_rival ? text_ends_with(name, "-prio") : text_is(name, "prio"))
        *priority = (struct priority){PRIORITY_LINUX, (int32_t)value.integer};
}

struct scheduling scheduling_of(struct trace *trace, string_id fields)
{
    struct scheduling scheduling = {0};
    if (fields)
        event_visit_fields(trace, fields, read_field, &scheduling);
    if (scheduling.rival.tid) {
        sqlite3_stmt *row =
            DB_QUERY(&trace->db, "SELECT id FROM ls_owner WHERE tid = ? ORDER BY has_events DESC",
                     int_value(scheduling.rival.tid));
        scheduling.rival.thread = db_step(&trace->db, row) ? db_id(row, 0) : 0;
    }
    return scheduling;
}

struct rival rival_of_state(struct trace *trace, const struct mark *state)
{
    if (state->state != STATE_PREEMPTED)
        return (struct rival){0};
    return scheduling_of(trace, event_of_mark(trace, state).fields).rival;
}
