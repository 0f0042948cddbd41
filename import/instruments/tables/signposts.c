/* Rows of the unified log: signposts, raw and ready-made, and log lines. */
#include "import/instruments/tables/table.h"

#include "core/base/arith.h"

static void bind_shared(struct table *table)
{
    /* region-of-interest also has a `thread`, which it leaves null. */
    table_bind(table, SLOT_THREAD, "start-thread thread");
    table_bind(table, SLOT_PROCESS, "process");
    table_bind(table, SLOT_SUBSYSTEM, "subsystem");
    table_bind(table, SLOT_CATEGORY, "category");
    table_bind(table, SLOT_MESSAGE, "start-message message");
    table_bind(table, SLOT_STACK, "start-backtrace backtrace");
    table_bind(table, SLOT_CALLER, "start-emit-location emit-location");
}

static void note_repeat(struct writer *writer)
{
    writer_report(writer, SEVERITY_NOTE, "signpost-repeated", 1,
                  "signposts that several tables hold were loaded once");
}

static void add_signpost_part(struct table *table)
{
    struct signpost_tables *tables = &table->mapping->signposts;
    const struct text type = row_text(table, SLOT_TYPE);
    const struct cell *id = row_cell(table, SLOT_IDENTIFIER);
    struct pending_event part = {
        .type = PENDING_SIGNPOST,
        .part = text_is(type, "Begin") ? PART_BEGIN
                : text_is(type, "End") ? PART_END
                                       : PART_WHOLE,
        .time_ns = row_int(table, SLOT_TIME, 0),
        .duration_ns = NO_DURATION,
        .name = row_name(table, SLOT_NAME),
        .subsystem = row_name(table, SLOT_SUBSYSTEM),
        .category = row_name(table, SLOT_CATEGORY),
        .message = writer_text(table->writer, row_text(table, SLOT_MESSAGE)),
        .owner = row_owner(table),
        .call = calls_of_stack(&tables->parts.calls, row_stack(table)),
    };
    part.key = signpost_part_key(table->writer, &part, cell_is_integer(id) ? id->number : 0,
                                 row_text(table, SLOT_SCOPE));
    if (repeats_is_new(&tables->repeats, part.time_ns,
                       hash_combine(part.key, map_key(part.owner, part.part))))
        event_sorter_add(&tables->parts, &part, NO_TEXT);
    else
        note_repeat(table->writer);

    /* Early tables of regions have no subsystem, and are matched by name alone. */
    map_put(&tables->has_parts, map_key(part.subsystem, part.name), true);
    map_put(&tables->has_parts, map_key(0, part.name), true);
    tables->last_part_ns = MAX(tables->last_part_ns, part.time_ns);
}

void signpost_parts_begin(struct table *table)
{
    bind_shared(table);
    table_bind(table, SLOT_NAME, "name");
    table_bind(table, SLOT_TYPE, "event-type");
    table_bind(table, SLOT_SCOPE, "scope");
    table_bind(table, SLOT_IDENTIFIER, "identifier");
    table->add_row = add_signpost_part;
    repeats_begin_source(&table->mapping->signposts.repeats, "parts");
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
    struct signpost_tables *tables = &table->mapping->signposts;
    if (repeats_is_new(&tables->repeats, signpost.start_ns,
                       map_key(signpost.subsystem, signpost.name)))
        external_sort_add(&tables->derived, (struct order_key){signpost.start_ns}, &signpost,
                          NO_TEXT);
    else
        note_repeat(table->writer);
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
    repeats_begin_source(&table->mapping->signposts.repeats, "derived");
}

void signpost_tables_init(struct signpost_tables *tables, struct writer *writer)
{
    *tables = (struct signpost_tables){0};
    repeats_init(&tables->repeats, writer_spill_error(writer));
    event_sorter_init(&tables->parts, writer);
    external_sort_init(&tables->derived, sizeof(struct signpost), writer_spill_error(writer));
}

bool signpost_tables_write(struct signpost_tables *tables, struct error *error)
{
    if (!event_sorter_finish(&tables->parts, error))
        return false;
    /* Parts that stop early, as those of a cut file do, stand for nothing later. */
    for (struct signpost signpost; external_sort_take(&tables->derived, &signpost, NULL);) {
        if (signpost.start_ns <= tables->last_part_ns &&
            map_get(&tables->has_parts, map_key(signpost.subsystem, signpost.name)))
            note_repeat(tables->parts.writer);
        else
            writer_add_signpost(tables->parts.writer, &signpost);
    }
    return true;
}

void signpost_tables_clear(struct signpost_tables *tables)
{
    repeats_clear(&tables->repeats);
    event_sorter_clear(&tables->parts);
    external_sort_clear(&tables->derived);
    map_clear(&tables->has_parts);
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
