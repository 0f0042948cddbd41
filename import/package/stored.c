#include "import/package/stored.h"

#define EVENTS_PER_REPORT 16384

/* Within one tick, a string is set before it is used, and cleared after. */
enum stored_type {
    STORED_STRING,
    STORED_RECORD,
    STORED_CLEARING,
};

/* The text of a string is its payload. */
struct stored_event {
    struct record record; /* the tick is in ns; for a string, the first argument is its id */
    enum stored_type type;
    owner_id thread;
    stack_id stack;
};

struct stored_row {
    const struct table_column *columns;
    const struct cell *cells;
    size_t count;
};

static const struct cell *cell_named(const struct stored_row *row, const char *mnemonic)
{
    static const struct cell null = {CELL_NULL};
    for (size_t i = 0; i < row->count; i++)
        if (strcmp(row->columns[i].mnemonic, mnemonic) == 0)
            return &row->cells[i];
    return &null;
}

static uint64_t number_named(const struct stored_row *row, const char *mnemonic, uint64_t if_null)
{
    const struct cell *cell = cell_named(row, mnemonic);
    if (cell->type != CELL_TEXT)
        return cell_is_integer(cell) ? cell->number : if_null;
    /* Exports do not say which types are numbers. */
    const struct operand number = operand_parse(cell->text);
    return number.type == OPERAND_INTEGER ? (uint64_t)number.integer : if_null;
}

/* A bundle has the number, and an export the word. */
static uint64_t function_of(const struct stored_row *row)
{
    const struct cell *cell = cell_named(row, "function");
    const struct text word = cell->type == CELL_TEXT ? cell->text : NO_TEXT;
    const bool starts = text_contains(word, TEXT("START")), ends = text_contains(word, TEXT("END"));
    return number_named(row, "function",
                        (starts ? FUNCTION_START : 0) | (ends ? FUNCTION_END : 0)) &
           3;
}

static bool read_record(const struct stored_events *stored, const struct stored_row *row,
                        struct stored_event *event)
{
    static const char *const arguments[ARGUMENT_COUNT] = {"arg1", "arg2", "arg3", "arg4"};
    struct record *record = &event->record;
    record->debugid = (uint32_t)((number_named(row, "class", 0) & 0xFF) << 24 |
                                 (number_named(row, "subclass", 0) & 0xFF) << 16 |
                                 (number_named(row, "code", 0) & 0x3FFF) << 2 | function_of(row));
    if (!kdebug_rows_want(stored->rows, record->debugid))
        return false;
    for (size_t i = 0; i < ARGUMENT_COUNT; i++)
        record->args[i] = number_named(row, arguments[i], 0);
    const uint64_t cpu = number_named(row, "core-index", UINT64_MAX);
    const struct cell *stack = cell_named(row, "cp-user-callstack");
    record->cpu = cpu <= INT32_MAX ? (int32_t)cpu : NO_CPU;
    event->type = STORED_RECORD;
    event->thread = cell_named(row, "thread")->owner;
    event->stack = stack->type == CELL_STACK ? stack->stack : 0;
    return true;
}

static struct text read_string(const struct stored_row *row, struct stored_event *event)
{
    const struct cell *cell = cell_named(row, "raw-string");
    const struct text text = cell->type == CELL_TEXT ? cell->text : NO_TEXT;
    event->record.args[0] = number_named(row, "raw-string-id", 0);
    event->type = text.length ? STORED_STRING : STORED_CLEARING;
    return text;
}

static bool wants(void *context, const char *schema)
{
    (void)context;
    return strcmp(schema, "kdebug") == 0 || strcmp(schema, "kdebug-strings") == 0;
}

static void begin_table(void *context, const char *schema)
{
    repeats_begin_source(&((struct stored_events *)context)->repeats, schema);
}

static void see_row(void *context, const char *schema, const struct table_column *columns,
                    const struct cell *cells, size_t count)
{
    struct stored_events *stored = context;
    const struct stored_row row = {columns, cells, count};
    struct stored_event event = {0};
    struct text string = NO_TEXT;
    if (strcmp(schema, "kdebug") != 0)
        string = read_string(&row, &event);
    else if (!read_record(stored, &row, &event))
        return;
    event.record.tick = number_named(&row, "time", UINT64_MAX);
    const int64_t time_ns = (int64_t)event.record.tick;
    if (event.record.tick > TIME_LIMIT_NS)
        writer_warn_of_loss(stored->rows->writer, "row-without-time",
                            "rows that have no time were dropped, the first from %s", schema);
    else if (event.type != STORED_RECORD ||
             repeats_is_new(&stored->repeats, time_ns, hash_text(KEY_OF(event.record))))
        external_sort_add(&stored->events, (struct order_key){time_ns, event.type}, &event, string);
}

void stored_init(struct stored_events *stored, struct kdebug_rows *rows)
{
    stored->rows = rows;
    repeats_init(&stored->repeats, writer_spill_error(rows->writer));
    external_sort_init(&stored->events, sizeof(struct stored_event),
                       writer_spill_error(rows->writer));
}

struct table_watcher stored_watcher(struct stored_events *stored)
{
    return (struct table_watcher){wants, begin_table, see_row, stored};
}

bool stored_play_back(struct stored_events *stored, struct error *error)
{
    struct kdebug_rows *rows = stored->rows;
    const double count = (double)stored->events.count;
    struct stored_event event;
    struct text string;
    for (int64_t done = 0; external_sort_take(&stored->events, &event, &string); done++) {
        if (event.type == STORED_RECORD)
            kdebug_rows_see(rows, (int64_t)event.record.tick, &event.record, event.thread,
                            event.stack);
        else
            string_table_set(&rows->strings, event.record.args[0], string, rows->writer);
        if (done % EVENTS_PER_REPORT == 0 &&
            !writer_progress(rows->writer, "Running packages", (double)done / count, error))
            return false;
    }
    kdebug_rows_break(rows, NO_TIME);
    return true;
}

void stored_clear(struct stored_events *stored)
{
    repeats_clear(&stored->repeats);
    external_sort_clear(&stored->events);
}
