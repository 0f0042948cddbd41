/* Rows of the unified log: signposts, raw and ready-made, and log lines. */
#include "import/instruments/tables/table.h"

static void bind_shared(struct table *table)
{
    /* region-of-interest also has a `thread`, which it leaves null. */
    table_bind(table, SLOT_THREAD, "start-thread thread");
    table_bind(table, SLOT_PROCESS, "process");
    table_bind(table, SLOT_SUBSYSTEM, "subsystem");
    table_bind(table, SLOT_CATEGORY, "category");
    table_bind(table, SLOT_MESSAGE, "start-message message");
    table_bind(table, SLOT_STACK, "start-backtrace backtrace");
}

static void add_edge(struct table *table)
{
    const struct text type = row_text(table, SLOT_TYPE);
    const struct text scope = row_text(table, SLOT_SCOPE);
    const struct cell *identifier = row_cell(table, SLOT_IDENTIFIER);
    const struct signpost_edge edge = {
        .time_ns = row_int(table, SLOT_TIME, 0),
        .identifier = cell_is_integer(identifier) ? identifier->number : 0,
        .name = row_name(table, SLOT_NAME),
        .subsystem = row_name(table, SLOT_SUBSYSTEM),
        .category = row_name(table, SLOT_CATEGORY),
        .message = writer_text(table->writer, row_text(table, SLOT_MESSAGE)),
        .owner = row_owner(table),
        .stack = row_stack(table),
        .edge = text_is(type, "Begin") ? EDGE_BEGIN
                : text_is(type, "End") ? EDGE_END
                                       : EDGE_POINT,
        .scope = text_is(scope, "Thread")   ? SCOPE_THREAD
                 : text_is(scope, "System") ? SCOPE_SYSTEM
                                            : SCOPE_PROCESS,
        .table = table->number,
    };
    pairing_add_edge(&table->mapping->signposts, &edge);
}

void signpost_edges_begin(struct table *table)
{
    bind_shared(table);
    table_bind(table, SLOT_NAME, "name");
    table_bind(table, SLOT_TYPE, "event-type");
    table_bind(table, SLOT_SCOPE, "scope");
    table_bind(table, SLOT_IDENTIFIER, "identifier");
    table->add_row = add_edge;
}

static void add_signpost(struct table *table)
{
    const bool is_point =
        table->slots[SLOT_DURATION] == NO_COLUMN || text_is(row_text(table, SLOT_TYPE), "Point");
    const bool lacks_end = table->slots[SLOT_END_THREAD] != NO_COLUMN &&
                           row_cell(table, SLOT_END_THREAD)->type == CELL_NULL &&
                           row_cell(table, SLOT_THREAD)->type != CELL_NULL;
    const int64_t duration_ns = is_point ? NO_DURATION : row_int(table, SLOT_DURATION, NO_DURATION);
    const string_id category = row_name(table, SLOT_CATEGORY);
    const struct signpost signpost = {
        .start_ns = row_int(table, SLOT_TIME, 0),
        .duration_ns = duration_ns,
        .is_open = !is_point && (lacks_end || duration_ns == NO_DURATION),
        .name = row_name(table, SLOT_NAME),
        .subsystem = row_name(table, SLOT_SUBSYSTEM),
        .category =
            category ? category : writer_name(table->writer, text_of(table->rule->category)),
        .message = writer_text(table->writer, row_text(table, SLOT_MESSAGE)),
        .end_message = writer_text(table->writer, row_text(table, SLOT_END_MESSAGE)),
        .owner = row_owner(table),
        .stack = row_stack(table),
    };
    pairing_add_derived(&table->mapping->signposts, &signpost, table->number);
}

void signposts_begin(struct table *table)
{
    bind_shared(table);
    table_bind(table, SLOT_NAME, "name");
    table_bind(table, SLOT_DURATION, "duration");
    table_bind(table, SLOT_TYPE, "class");
    table_bind(table, SLOT_END_THREAD, "end-thread");
    table_bind(table, SLOT_END_MESSAGE, "end-message");
    table->add_row = add_signpost;
}

static void add_log(struct table *table)
{
    /* A line whose arguments were not recorded still has its format. */
    const enum slot message = row_text(table, SLOT_MESSAGE).data ? SLOT_MESSAGE : SLOT_DETAIL;
    const struct log_line line = {
        .time_ns = row_int(table, SLOT_TIME, 0),
        .level = row_name(table, SLOT_TYPE),
        .subsystem = row_name(table, SLOT_SUBSYSTEM),
        .category = row_name(table, SLOT_CATEGORY),
        .message = writer_text(table->writer, row_text(table, message)),
        .owner = row_owner(table),
        .stack = row_stack(table),
    };
    writer_add_log(table->writer, &line);
}

void logs_begin(struct table *table)
{
    bind_shared(table);
    table_bind(table, SLOT_TYPE, "message-type");
    table_bind(table, SLOT_DETAIL, "format-string");
    table->add_row = add_log;
}
