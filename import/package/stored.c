#include "import/package/stored.h"

#include "core/base/arith.h"

#define EVENTS_PER_REPORT 16384
#define MAX_EVENTS_AT_ONE_TIME 256 /* how far back a repeat is looked for */

/* Within one tick, a string is set before it is used, and cleared after. */
enum stored_type {
    STORED_STRING,
    STORED_RECORD,
    STORED_CLEARING,
};

struct stored_event {
    struct record record; /* the tick is in ns; for a string, the first argument is its id */
    size_t arrival;
    enum stored_type type;
    owner_id thread;
    stack_id stack;
    uint32_t string; /* number in `strings` */
};

struct row {
    const struct table_column *columns;
    const struct cell *cells;
    size_t count;
};

static const struct cell *cell_named(const struct row *row, const char *mnemonic)
{
    static const struct cell null = {CELL_NULL};
    for (size_t i = 0; i < row->count; i++)
        if (strcmp(row->columns[i].mnemonic, mnemonic) == 0)
            return &row->cells[i];
    return &null;
}

static uint64_t number_named(const struct row *row, const char *mnemonic, uint64_t if_null)
{
    const struct cell *cell = cell_named(row, mnemonic);
    if (cell->type != CELL_TEXT)
        return cell_is_integer(cell) ? cell->number : if_null;
    /* Exports do not say which types are numbers. */
    const struct operand number = operand_parse(cell->text);
    return number.type == OPERAND_INTEGER ? (uint64_t)number.integer : if_null;
}

/* A bundle has the number, and an export the word. */
static uint64_t function_of(const struct row *row)
{
    const struct cell *cell = cell_named(row, "function");
    const struct text word = cell->type == CELL_TEXT ? cell->text : NO_TEXT;
    const bool starts = text_contains(word, TEXT("START")), ends = text_contains(word, TEXT("END"));
    return number_named(row, "function",
                        (starts ? FUNCTION_START : 0) | (ends ? FUNCTION_END : 0)) &
           3;
}

static bool read_record(const struct stored_events *stored, const struct row *row,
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

static void read_string(struct stored_events *stored, const struct row *row,
                        struct stored_event *event)
{
    const struct cell *text = cell_named(row, "raw-string");
    event->record.args[0] = number_named(row, "raw-string-id", 0);
    event->type = text->type == CELL_TEXT && text->text.length ? STORED_STRING : STORED_CLEARING;
    if (event->type == STORED_STRING)
        event->string = interner_add(&stored->strings, text->text, NULL);
}

static bool wants(void *context, const char *schema)
{
    (void)context;
    return strcmp(schema, "kdebug") == 0 || strcmp(schema, "kdebug-strings") == 0;
}

static void see_row(void *context, const char *schema, const struct table_column *columns,
                    const struct cell *cells, size_t count)
{
    struct stored_events *stored = context;
    const struct row row = {columns, cells, count};
    struct stored_event event = {.arrival = stored->events.count};
    if (strcmp(schema, "kdebug") != 0)
        read_string(stored, &row, &event);
    else if (!read_record(stored, &row, &event))
        return;
    event.record.tick = number_named(&row, "time", UINT64_MAX);
    if (event.record.tick <= TIME_LIMIT_NS)
        ARRAY_PUSH(&stored->events, event);
    else
        writer_warn(stored->rows->writer, "row-without-time",
                    "rows that have no time were dropped, the first from %s", schema);
}

struct table_watcher stored_watcher(struct stored_events *stored)
{
    return (struct table_watcher){wants, see_row, stored};
}

static int compare_events(const void *left, const void *right)
{
    const struct stored_event *a = left, *b = right;
    if (a->record.tick != b->record.tick)
        return COMPARE(a->record.tick, b->record.tick);
    return a->type != b->type ? COMPARE(a->type, b->type) : COMPARE(a->arrival, b->arrival);
}

/* One CPU cannot log the same record twice in one tick, so twins are copies. */
static bool is_repeat(const struct stored_event *events, size_t position)
{
    const struct record *record = &events[position].record;
    for (size_t back = 1; back <= MIN(position, MAX_EVENTS_AT_ONE_TIME); back++) {
        const struct record *earlier = &events[position - back].record;
        if (earlier->tick != record->tick || events[position - back].type != STORED_RECORD)
            break;
        if (earlier->debugid == record->debugid && earlier->cpu == record->cpu &&
            memcmp(earlier->args, record->args, sizeof record->args) == 0)
            return true;
    }
    return false;
}

bool stored_play_back(struct stored_events *stored, struct error *error)
{
    struct kdebug_rows *rows = stored->rows;
    ARRAY_SORT(&stored->events, compare_events);
    for (size_t i = 0; i < stored->events.count; i++) {
        const struct stored_event *event = &stored->events.items[i];
        if (event->type != STORED_RECORD)
            string_table_set(&rows->strings, event->record.args[0],
                             interner_key(&stored->strings, event->string), rows->writer);
        else if (!is_repeat(stored->events.items, i))
            kdebug_rows_see(rows, (int64_t)event->record.tick, &event->record, event->thread,
                            event->stack);
        if (i % EVENTS_PER_REPORT == 0 &&
            !writer_progress(rows->writer, "Running packages",
                             (double)i / (double)stored->events.count, error))
            return false;
    }
    kdebug_rows_break(rows, NO_TIME);
    return true;
}

void stored_clear(struct stored_events *stored)
{
    ARRAY_CLEAR(&stored->events);
    interner_clear(&stored->strings);
}
