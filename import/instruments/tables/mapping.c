/* Chooses the rule for a table, and finds its columns. */
#include "import/instruments/tables/table.h"

struct mapping *mapping_new(struct writer *writer)
{
    struct mapping *mapping = xcalloc(1, sizeof *mapping);
    mapping->writer = writer;
    signpost_tables_init(&mapping->signposts, writer);
    blocked_states_init(&mapping->blocked, writer);
    run_loops_init(&mapping->run_loop_transitions, writer);
    counter_values_init(&mapping->counters, writer);
    return mapping;
}

void mapping_declare(struct mapping *mapping, const char *schema)
{
    interner_add(&mapping->declared, text_of(schema), NULL);
}

static bool is_needless(const struct mapping *mapping, const char *schema)
{
    const struct schema_rule *rule = schema_rule_for(schema);
    if (rule->meaning == ROWS_WAIT_STACKS)
        return false;
    for (const char *list = rule->restates; list && *list;)
        if (interner_find(&mapping->declared, next_word(&list)))
            return true;
    return rule->meaning == ROWS_RESTATED;
}

void mapping_set_watcher(struct mapping *mapping, const struct table_watcher *watcher)
{
    mapping->watcher = *watcher;
}

static bool is_watched(const struct mapping *mapping, const char *schema)
{
    return mapping->watcher.wants && mapping->watcher.wants(mapping->watcher.context, schema);
}

bool mapping_skips(struct mapping *mapping, const char *schema)
{
    if (!is_needless(mapping, schema))
        return false;
    interner_add(&mapping->skipped, text_of(schema), NULL);
    return !is_watched(mapping, schema);
}

static void assign(struct table *table, enum slot slot, size_t column)
{
    table->slots[slot] = column;
    table->has_slot[column] = true;
}

size_t table_find_column(const struct table *table, struct text mnemonic)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (text_is(mnemonic, table->columns[i].mnemonic))
            return i;
    return NO_COLUMN;
}

void table_bind(struct table *table, enum slot slot, const char *mnemonics)
{
    while (mnemonics && *mnemonics && table->slots[slot] == NO_COLUMN) {
        const size_t column = table_find_column(table, next_word(&mnemonics));
        if (column != NO_COLUMN)
            assign(table, slot, column);
    }
}

void table_bind_type(struct table *table, enum slot slot, enum cell_type type)
{
    for (size_t i = 0; i < table->column_count && table->slots[slot] == NO_COLUMN; i++)
        if (table->columns[i].type == type && !table->has_slot[i])
            assign(table, slot, i);
}

void table_bind_duration(struct table *table)
{
    const size_t named = table_find_column(table, TEXT("duration"));
    if (named != NO_COLUMN && table->columns[named].type == CELL_DURATION)
        assign(table, SLOT_DURATION, named);
    for (size_t i = 0; i < table->column_count && table->slots[SLOT_DURATION] == NO_COLUMN; i++)
        if (table->columns[i].type == CELL_DURATION && !table->has_slot[i] &&
            !schema_is_statistic(table->columns[i].mnemonic))
            assign(table, SLOT_DURATION, i);
}

struct table *table_begin(struct mapping *mapping, const char *schema,
                          const struct table_column *columns, size_t column_count)
{
    /* A table that is begun is wanted, so one that only restates others gets the generic rule. */
    static void (*const begin[])(struct table *) = {
        [ROWS_INTERVALS] = intervals_begin,
        [ROWS_SAMPLES] = samples_begin,
        [ROWS_SIGNPOST_PARTS] = signpost_parts_begin,
        [ROWS_SIGNPOSTS] = signposts_begin,
        [ROWS_LOGS] = logs_begin,
        [ROWS_COUNTERS] = counters_begin,
        [ROWS_NAMED_COUNTERS] = named_counters_begin,
        [ROWS_NAMES] = names_begin,
        [ROWS_CLOCK] = clock_begin,
        [ROWS_RESTATED] = intervals_begin,
        [ROWS_RUN_LOOPS] = run_loops_begin,
        [ROWS_WAIT_STACKS] = wait_stacks_begin,
    };
    struct table *table = xcalloc(1, sizeof *table);
    *table = (struct table){.mapping = mapping,
                            .writer = mapping->writer,
                            .schema = xstrdup(schema),
                            .rule = schema_rule_for(schema),
                            .columns = columns,
                            .column_count = column_count,
                            .has_slot = xcalloc(column_count, sizeof(bool))};
    for (int slot = 0; slot < SLOT_LIMIT; slot++)
        table->slots[slot] = NO_COLUMN;
    table_bind_type(table, SLOT_TIME, CELL_TIME);
    table->is_watched = is_watched(mapping, schema);
    if (table->is_watched)
        mapping->watcher.begin_table(mapping->watcher.context, schema);
    if (!table->is_watched || !is_needless(mapping, schema))
        begin[table->rule->meaning](table);
    return table;
}

bool table_reads_column(const struct table *table, size_t column)
{
    return table->reads_all_columns || table->is_watched || table->has_slot[column];
}

void table_add_row(struct table *table, const struct cell *cells)
{
    const struct table_watcher *watcher = &table->mapping->watcher;
    if (table->is_watched)
        watcher->see_row(watcher->context, table->schema, table->columns, cells,
                         table->column_count);
    if (!table->add_row)
        return;
    table->row = cells;
    if (table->rule->meaning == ROWS_NAMES || cell_is_integer(row_cell(table, SLOT_TIME)))
        table->add_row(table);
    else
        writer_warn_of_loss(table->writer, "row-without-time",
                            "rows that have no time were dropped, the first from %s",
                            table->schema);
}

/* `intervals` keeps every column in `fields`; the other tables have no place for the rest. */
static void note_unread_columns(const struct table *table)
{
    if (!table->row || table->reads_all_columns || table->rule->meaning == ROWS_NAMES ||
        table->rule->meaning == ROWS_CLOCK || table->rule->meaning == ROWS_WAIT_STACKS)
        return;
    struct buffer names = {0};
    for (size_t i = 0; i < table->column_count; i++)
        if (!table->has_slot[i])
            buffer_printf(&names, "%s%s", names.length ? ", " : "", table->columns[i].mnemonic);
    char *name = string_printf("columns-skipped:%s", table->schema);
    if (names.length)
        writer_report(table->writer, SEVERITY_NOTE, name, 1,
                      "columns of %s that are not loaded: %s", table->schema, names.data);
    free(name);
    buffer_clear(&names);
}

void table_end(struct table *table)
{
    if (!table)
        return;
    note_unread_columns(table);
    buffer_clear(&table->scratch);
    ARRAY_CLEAR(&table->counted_metrics);
    struct phrase *const phrases[] = {&table->title,  &table->name,           &table->detail,
                                      &table->legend, &table->graphs.heading, &table->graphs.name};
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        phrase_clear(phrases[i]);
    map_clear(&table->lane_titles);
    ARRAY_CLEAR(&table->graphs.columns);
    for (size_t i = 0; table->field_keys && i < table->column_count; i++)
        free(table->field_keys[i]);
    free(table->field_keys);
    free(table->has_slot);
    free(table->schema);
    free(table);
}

bool mapping_finish(struct mapping *mapping, struct error *error)
{
    blocked_states_write(&mapping->blocked, mapping->writer);
    run_loops_write(&mapping->run_loop_transitions, mapping->writer);
    counter_values_write(&mapping->counters, mapping->writer);
    const bool is_written = signpost_tables_write(&mapping->signposts, error);
    const uint32_t count = (uint32_t)mapping->skipped.ends.count;
    struct buffer names = {0};
    for (uint32_t i = 1; i <= count; i++)
        buffer_printf(&names, "%s%.*s", i > 1 ? ", " : "",
                      TEXT_ARGS(interner_key(&mapping->skipped, i)));
    if (count)
        writer_report(mapping->writer, SEVERITY_NOTE, "tables-skipped", count,
                      "raw or derived tables that others stand for: %s", names.data);
    buffer_clear(&names);
    return is_written;
}

void mapping_free(struct mapping *mapping)
{
    interner_clear(&mapping->declared);
    interner_clear(&mapping->skipped);
    ARRAY_CLEAR(&mapping->counted_events);
    blocked_states_clear(&mapping->blocked);
    external_sort_clear(&mapping->run_loop_transitions);
    interner_clear(&mapping->legends.keys);
    ARRAY_CLEAR(&mapping->legends.entries);
    counter_values_clear(&mapping->counters);
    signpost_tables_clear(&mapping->signposts);
    free(mapping);
}

const struct cell *row_cell(const struct table *table, enum slot slot)
{
    static const struct cell null = {.type = CELL_NULL};
    return table->slots[slot] == NO_COLUMN ? &null : &table->row[table->slots[slot]];
}

struct text row_text(const struct table *table, enum slot slot)
{
    const struct cell *cell = row_cell(table, slot);
    return cell->type == CELL_TEXT ? cell->text : NO_TEXT;
}

string_id row_name(const struct table *table, enum slot slot)
{
    return writer_name(table->writer, row_text(table, slot));
}

int64_t row_int(const struct table *table, enum slot slot, int64_t if_null)
{
    const struct cell *cell = row_cell(table, slot);
    if (!cell_is_integer(cell))
        return if_null;
    return cell->number > INT64_MAX ? INT64_MAX : (int64_t)cell->number;
}

int32_t row_cpu(const struct table *table)
{
    const int64_t cpu = row_int(table, SLOT_CORE, NO_CPU);
    return cpu <= INT32_MAX ? (int32_t)cpu : NO_CPU;
}

stack_id row_stack(const struct table *table)
{
    const struct cell *cell = row_cell(table, SLOT_STACK);
    if (cell->type != CELL_STACK)
        cell = row_cell(table, SLOT_CALLER);
    return cell->type == CELL_STACK ? cell->stack : 0;
}

owner_id row_owner(const struct table *table)
{
    const owner_id thread = row_cell(table, SLOT_THREAD)->owner;
    return thread ? thread : row_cell(table, SLOT_PROCESS)->owner;
}
