/* Rows of measurements: Activity Monitor's, frame rates and the graphics driver's. */
#include "import/instruments/tables/table.h"

static enum unit unit_of(enum cell_type type)
{
    switch (type) {
    case CELL_PERCENT:
        return UNIT_PERCENT;
    case CELL_BYTES:
        return UNIT_BYTES;
    case CELL_BYTES_PER_SECOND:
        return UNIT_BYTES_PER_SECOND;
    case CELL_DURATION:
    case CELL_CPU_TIME:
        return UNIT_NS;
    default:
        return UNIT_COUNT;
    }
}

static void add_value(struct table *table, struct text name, const struct cell *cell)
{
    const bool is_real = cell->type == CELL_REAL || cell->type == CELL_PERCENT;
    if (!is_real && !cell_is_integer(cell))
        return;
    struct writer *writer = table->writer;
    struct counter counter = {.name = writer_name(writer, name),
                              .process = row_cell(table, SLOT_PROCESS)->owner,
                              .heading = writer_name(writer, text_of(table->rule->title)),
                              .unit = unit_of(cell->type)};
    counter.title = writer_name(writer, text_of(schema_counter_title(name, &counter.role)));
    const lane_id lane = writer_counter(writer, &counter);

    const int64_t time_ns = row_int(table, SLOT_TIME, 0);
    const int64_t key[] = {lane, time_ns};
    bool is_new;
    interner_add(&table->mapping->counter_times, KEY_OF(key), &is_new);
    if (is_new)
        writer_add_value(writer, lane, time_ns, row_int(table, SLOT_DURATION, NO_DURATION),
                         is_real ? cell->real : (double)cell->number);
    else
        writer_report(writer, SEVERITY_NOTE, "counter-repeated", 1,
                      "of two values for one counter and time, the first was kept (first in %s)",
                      table->schema);
}

static void add_columns(struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (!table->has_slot[i] && !schema_is_identifier(table->columns[i].mnemonic))
            add_value(table, text_of(table->columns[i].mnemonic), &table->row[i]);
}

void counters_begin(struct table *table)
{
    table_bind_type(table, SLOT_DURATION, CELL_DURATION);
    table_bind(table, SLOT_PROCESS, "process");
    table->reads_all_columns = true;
    table->add_row = add_columns;
}

static void add_named_value(struct table *table)
{
    const struct text name = row_text(table, SLOT_NAME);
    add_value(table, name.length ? name : text_of(table->schema), row_cell(table, SLOT_VALUE));
}

void named_counters_begin(struct table *table)
{
    table_bind(table, SLOT_NAME, table->rule->name_column);
    table_bind(table, SLOT_VALUE, "value");
    table->add_row = add_named_value;
}
