/* Rows of the profilers. */
#include "import/instruments/tables/table.h"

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

static void add_sample(struct table *table)
{
    writer_set_weight_unit(table->writer, unit_of_weight(row_cell(table, SLOT_WEIGHT)->type));
    writer_add_sample(table->writer, &(struct sample){.time_ns = row_int(table, SLOT_TIME, 0),
                                                      .owner = row_owner(table),
                                                      .cpu = row_cpu(table),
                                                      .state = row_name(table, SLOT_STATE),
                                                      .weight = row_int(table, SLOT_WEIGHT, 1),
                                                      .stack = row_stack(table)});
}

void samples_begin(struct table *table)
{
    table_bind(table, SLOT_THREAD, "thread");
    table_bind(table, SLOT_PROCESS, "process");
    table_bind(table, SLOT_CORE, "core core-index");
    table_bind(table, SLOT_STATE, "thread-state");
    table_bind(table, SLOT_WEIGHT, "weight");
    table_bind(table, SLOT_STACK, "stack cp-user-callstack");
    table->add_row = add_sample;
}
