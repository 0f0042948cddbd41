/* Rows of the profilers. One of CPU Counters also has a list of counts, each the change in a
 * counter since the core's previous sample, and so a weight of its own. */
#include "import/common/slices.h"
#include "import/instruments/tables/table.h"

/* Below the other profilers' time and cycles. */
enum {
    RANK_OF_TRIGGER = -1,
    RANK_OF_COUNTED = -2
};

void mapping_name_counters(struct mapping *mapping, string_id trigger, const string_id *counted,
                           size_t count)
{
    mapping->trigger_event = trigger;
    mapping->counted_events.count = 0;
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&mapping->counted_events, counted[i]);
}

static enum unit unit_of_weight(enum cell_type type)
{
    switch (type) {
    case CELL_DURATION:
    case CELL_CPU_TIME:
        return UNIT_NS;
    case CELL_CYCLES:
        return UNIT_CYCLES;
    case CELL_NULL:
        return UNIT_SAMPLES;
    default:
        return UNIT_EVENTS;
    }
}

static metric_id trigger_metric(struct table *table)
{
    if (!table->trigger_metric) {
        const struct text name = writer_name_text(table->writer, table->mapping->trigger_event);
        table->trigger_metric =
            writer_metric(table->writer, &(struct metric){name.length ? name : TEXT("events"),
                                                          UNIT_EVENTS, RANK_OF_TRIGGER});
    }
    return table->trigger_metric;
}

/* An event may be counted twice, or both counted and sampled on, and those must not be added. */
static bool is_name_taken(const struct table *table, size_t position)
{
    const string_id *names = table->mapping->counted_events.items;
    for (size_t i = 0; i < position; i++)
        if (names[i] == names[position])
            return true;
    return names[position] == table->mapping->trigger_event;
}

static metric_id make_counted_metric(struct table *table, size_t position, size_t count)
{
    const struct mapping *mapping = table->mapping;
    struct buffer name = {0};
    if (mapping->counted_events.count == count) {
        buffer_add(&name, writer_name_text(table->writer, mapping->counted_events.items[position]));
        if (is_name_taken(table, position))
            buffer_printf(&name, " (counter %zu)", position + 1);
    } else {
        buffer_printf(&name, "counter-%zu", position + 1);
        writer_report(table->writer, SEVERITY_NOTE, "counter-unnamed", 1,
                      "counters go by number, since no list of their names fits; an export needs "
                      "its recording's table of contents, from `xctrace export --toc`");
    }
    const metric_id metric = writer_metric(
        table->writer, &(struct metric){buffer_text(&name), UNIT_EVENTS, RANK_OF_COUNTED});
    buffer_clear(&name);
    return metric;
}

static size_t count_words(struct text text)
{
    size_t count = 0;
    while (take_word(&text).length)
        count++;
    return count;
}

static void add_counts(struct table *table, struct sample sample)
{
    struct text counts = row_text(table, SLOT_COUNTS);
    const size_t count = count_words(counts);
    for (size_t i = 0; i < count; i++) {
        if (i == table->counted_metrics.count)
            ARRAY_PUSH(&table->counted_metrics, make_counted_metric(table, i, count));
        uint64_t number;
        if (!text_to_uint(take_word(&counts), &number) || number > INT64_MAX) {
            writer_warn_of_loss(table->writer, "count-unreadable",
                                "values of CPU counters that are no count were dropped");
            continue;
        }
        sample.weight = (int64_t)number;
        sample.metric = table->counted_metrics.items[i];
        writer_add_sample(table->writer, &sample);
    }
}

/* CPU Counters on a timer weighs the same time as a Time Profiler beside it. */
static bool restates_time(const struct table *table, enum unit unit)
{
    return unit == UNIT_NS && strcmp(table->schema, "time-profile") != 0 &&
           interner_find(&table->mapping->declared, TEXT("time-profile"));
}

static void add_sample(struct table *table)
{
    const enum unit unit = unit_of_weight(row_cell(table, SLOT_WEIGHT)->type);
    const struct sample sample = {.time_ns = row_int(table, SLOT_TIME, 0),
                                  .owner = row_owner(table),
                                  .cpu = row_cpu(table),
                                  .state = row_name(table, SLOT_STATE),
                                  .weight = row_int(table, SLOT_WEIGHT, 1),
                                  .stack = row_stack(table),
                                  .metric = unit == UNIT_EVENTS ? trigger_metric(table) : 0};
    writer_set_weight_unit(table->writer, unit);
    if (!restates_time(table, unit))
        writer_add_sample(table->writer, &sample);
    add_counts(table, sample);
}

void samples_begin(struct table *table)
{
    table_bind(table, SLOT_THREAD, "thread");
    table_bind(table, SLOT_PROCESS, "process");
    table_bind(table, SLOT_CORE, "core core-index");
    table_bind(table, SLOT_STATE, "thread-state");
    table_bind(table, SLOT_WEIGHT, "weight");
    table_bind(table, SLOT_COUNTS, "counters-array");
    table_bind(table, SLOT_STACK, "stack cp-user-callstack");
    table->add_row = add_sample;
}
