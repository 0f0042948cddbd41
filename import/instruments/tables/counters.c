/* Rows of measurements: Activity Monitor's, frame rates, and columns of other tables. */
#include "import/instruments/tables/table.h"

#include "core/base/arith.h"

/* Less than one part in this many of a period between two amounts is no gap. */
#define ROUNDING_OF_PERIODS 100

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

static bool number_in(const struct cell *cell, double *number)
{
    const bool is_real = cell->type == CELL_REAL || cell->type == CELL_PERCENT;
    *number = is_real ? cell->real : cell_is_integer(cell) ? (double)cell->number : 0;
    return is_real || cell_is_integer(cell);
}

static lane_id lane_of(struct writer *writer, struct counter counter)
{
    const char *title = schema_counter_title(writer_name_text(writer, counter.name), &counter.role);
    counter.title = writer_name(writer, text_of(title));
    return writer_counter(writer, &counter);
}

static void add_level(struct table *table, lane_id lane, double level)
{
    const int64_t time_ns = row_int(table, SLOT_TIME, 0);
    const int64_t key[] = {lane, time_ns};
    bool is_new;
    interner_add(&table->mapping->counters.times, KEY_OF(key), &is_new);
    if (is_new)
        writer_add_value(table->writer, lane, time_ns, row_int(table, SLOT_DURATION, NO_DURATION),
                         level);
    else
        writer_report(table->writer, SEVERITY_NOTE, "counter-repeated", 1,
                      "of two values for one counter and time, the first was kept (first in %s)",
                      table->schema);
}

static void add_value(struct table *table, struct text name, const struct cell *cell)
{
    double level;
    if (!number_in(cell, &level))
        return;
    struct writer *writer = table->writer;
    const struct counter counter = {.name = writer_name(writer, name),
                                    .process = row_cell(table, SLOT_PROCESS)->owner,
                                    .heading = writer_name(writer, text_of(table->rule->title)),
                                    .unit = unit_of(cell->type)};
    add_level(table, lane_of(writer, counter), level);
}

static void add_columns(struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (!table->has_slot[i] && !schema_is_identifier(table->columns[i].mnemonic))
            add_value(table, text_of(table->columns[i].mnemonic), &table->row[i]);
}

void counters_begin(struct table *table)
{
    table_bind_duration(table);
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

/* ---- Amounts ---- */

struct amount {
    lane_id lane;
    int64_t time_ns, duration_ns;
    double value;
};

void counter_values_init(struct counter_values *values, struct writer *writer)
{
    *values = (struct counter_values){0};
    external_sort_init(&values->amounts, sizeof(struct amount), writer_spill_error(writer));
}

void counter_values_clear(struct counter_values *values)
{
    interner_clear(&values->times);
    external_sort_clear(&values->amounts);
    map_clear(&values->schema_of_lane);
}

/* Two schemas tell of the same traffic, so a counter takes its amounts from the first. It begins
 * with the first that is not 0, so that an idle interface has no graphs. */
static void add_amount(struct table *table, lane_id lane, double value)
{
    struct counter_values *values = &table->mapping->counters;
    if (value != 0 && !map_get(&values->schema_of_lane, lane))
        map_put(&values->schema_of_lane, lane, table->kind.name);
    const struct amount amount = {lane, row_int(table, SLOT_TIME, 0),
                                  row_int(table, SLOT_DURATION, table->rule->graphs.period_ns),
                                  value};
    if (map_get(&values->schema_of_lane, lane) == table->kind.name)
        external_sort_add(&values->amounts, (struct order_key){lane, (uint64_t)amount.time_ns},
                          &amount, NO_TEXT);
}

/* A value would hold until the next, so a gap between two begins with a zero. */
static void write_amount(struct writer *writer, struct amount sum, const struct amount *next)
{
    writer_add_value(writer, sum.lane, sum.time_ns, sum.duration_ns, sum.value);
    const int64_t end_ns = saturating_add(sum.time_ns, sum.duration_ns);
    const bool has_gap = next && next->lane == sum.lane &&
                         next->time_ns - end_ns > sum.duration_ns / ROUNDING_OF_PERIODS;
    if (has_gap && sum.duration_ns && sum.value != 0)
        writer_add_value(writer, sum.lane, end_ns, next->time_ns - end_ns, 0);
}

void counter_values_write(struct counter_values *values, struct writer *writer)
{
    struct amount sum = {0};
    for (struct amount next; external_sort_take(&values->amounts, &next, NULL);) {
        if (next.lane == sum.lane && next.time_ns == sum.time_ns) {
            sum.value += next.value;
            sum.duration_ns = MAX(sum.duration_ns, next.duration_ns);
            continue;
        }
        if (sum.lane)
            write_amount(writer, sum, &next);
        sum = next;
    }
    if (sum.lane)
        write_amount(writer, sum, NULL);
}

/* ---- Graphs beside intervals ---- */

static bool is_measure(enum cell_type type)
{
    return type == CELL_REAL || type == CELL_PERCENT || type == CELL_BYTES ||
           type == CELL_BYTES_PER_SECOND;
}

/* With any other column, rows could be of different things, which one graph would mix. */
static bool holds_only_measures(const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (i != table->slots[SLOT_TIME] && i != table->slots[SLOT_DURATION] &&
            !is_measure(table->columns[i].type))
            return false;
    return true;
}

void graphs_begin(struct table *table)
{
    const struct graph_rule *rule = &table->rule->graphs;
    struct graphs *graphs = &table->graphs;
    for (const char *list = rule->columns; list && *list;) {
        const size_t column = table_find_column(table, next_word(&list));
        if (column != NO_COLUMN)
            ARRAY_PUSH(&graphs->columns, column);
    }
    if (!schema_is_known(table->rule) && holds_only_measures(table))
        for (size_t i = 0; i < table->column_count; i++)
            if (is_measure(table->columns[i].type))
                ARRAY_PUSH(&graphs->columns, i);
    phrase_init(&graphs->heading, table, rule->heading);
    phrase_init(&graphs->name, table, rule->name);
    graphs->totals_ns = NO_TIME;
}

static bool holds_totals(struct table *table)
{
    struct graphs *graphs = &table->graphs;
    const int64_t time_ns = row_int(table, SLOT_TIME, 0);
    double value;
    ARRAY_EACH (const size_t, column, &graphs->columns) {
        if (graphs->totals_ns == NO_TIME && number_in(&table->row[*column], &value) && value > 0) {
            graphs->totals_ns = time_ns;
            writer_report(table->writer, SEVERITY_NOTE, "totals-not-graphed", 1,
                          "the first amounts of %s count from when the device started, so they "
                          "are in `intervals` but not in `counters`",
                          table->schema);
        }
    }
    return time_ns == graphs->totals_ns;
}

void graphs_add_row(struct table *table)
{
    const struct graph_rule *rule = &table->rule->graphs;
    struct graphs *graphs = &table->graphs;
    struct writer *writer = table->writer;
    if (!graphs->columns.count || (rule->starts_with_totals && holds_totals(table)))
        return;
    const string_id heading = writer_name(writer, phrase_say(&graphs->heading, table));
    const string_id name = writer_name(writer, phrase_say(&graphs->name, table));
    ARRAY_EACH (const size_t, column, &graphs->columns) {
        const struct cell *cell = &table->row[*column];
        double value;
        if (!number_in(cell, &value))
            continue;
        const struct counter counter = {
            .name = name ? name : writer_name(writer, text_of(table->columns[*column].mnemonic)),
            .heading = heading ? heading : table->kind.name,
            .unit = graphs->name.unit ? graphs->name.unit : unit_of(cell->type),
        };
        (rule->period_ns ? add_amount : add_level)(table, lane_of(writer, counter), value);
    }
}
