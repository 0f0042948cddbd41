/* Rows that describe the run and are no events: names of threads and processes, and the clock. */
#include "import/instruments/tables/table.h"

static void add_names(struct table *table)
{
    struct writer *writer = table->writer;
    /* developer-thread-name-update has no thread column: its name cell carries the thread. */
    owner_id thread = row_cell(table, SLOT_THREAD)->owner;
    if (!thread)
        thread = row_cell(table, SLOT_NAME)->owner;
    writer_name_owner(writer, thread, row_text(table, SLOT_NAME), NAME_RECORDED);
    if (row_int(table, SLOT_VALUE, 0) == 1)
        writer_set_main_thread(writer, thread);
    writer_name_owner(writer, row_cell(table, SLOT_PROCESS)->owner, row_text(table, SLOT_DETAIL),
                      NAME_RECORDED);
}

void names_begin(struct table *table)
{
    table_bind(table, SLOT_THREAD, "thread");
    table_bind(table, SLOT_NAME, "name thread-name");
    table_bind(table, SLOT_VALUE, "main-thread");
    table_bind(table, SLOT_PROCESS, "process");
    table_bind(table, SLOT_DETAIL, "process-name");
    table->add_row = add_names;
}

static void add_clock(struct table *table)
{
    writer_set_start_date(table->writer, row_int(table, SLOT_VALUE, NO_TIME));
}

void clock_begin(struct table *table)
{
    table_bind(table, SLOT_VALUE, "trace-start-time");
    table->add_row = add_clock;
}
