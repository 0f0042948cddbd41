/* Rows that last, or that mark a moment: states, system calls, hangs, and any unknown table. */
#include "import/instruments/tables/table.h"

#include <math.h>

static void add_json_value(const struct table *table, const struct cell *cell, struct buffer *out)
{
    switch (cell->type) {
    case CELL_TEXT:
        buffer_add_json_string(out, cell->text);
        break;
    case CELL_THREAD:
        buffer_add_int(out, writer_tid(table->writer, cell->owner));
        break;
    case CELL_PROCESS:
        buffer_add_int(out, writer_pid(table->writer, cell->owner));
        break;
    case CELL_REAL:
    case CELL_PERCENT:
        if (isfinite(cell->real))
            buffer_add_real(out, cell->real);
        else
            buffer_add_string(out, "null");
        break;
    default:
        /* As the bit pattern, since SQLite would round a number above 2^63 to a real. */
        buffer_add_int(out, (int64_t)cell->number);
    }
}

/* The columns that have no place of their own, as a JSON object. */
static string_id other_fields(struct table *table)
{
    struct buffer *json = &table->scratch;
    buffer_truncate(json, 0);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct cell *cell = &table->row[i];
        if (cell->type == CELL_NULL || cell->type == CELL_STACK || !table->field_keys[i])
            continue;
        buffer_add_char(json, json->length ? ',' : '{');
        buffer_add_string(json, table->field_keys[i]);
        add_json_value(table, cell, json);
    }
    if (!json->length)
        return 0;
    buffer_add_char(json, '}');
    if (json->length <= MAX_TEXT_BYTES)
        return writer_text(table->writer, buffer_text(json));
    writer_warn(table->writer, "fields-too-long",
                "`fields` is left null where it would pass %d bytes, first in %s", MAX_TEXT_BYTES,
                table->schema);
    return 0;
}

static struct text without_call_prefix(struct text call)
{
    const bool has_prefix = text_starts_with(call, "BSC_") || text_starts_with(call, "MSC_");
    return text_skip(call, has_prefix ? 4 : 0);
}

static string_id interval_name(const struct table *table)
{
    const struct text name = row_text(table, SLOT_NAME);
    if (table->rule->placement == PLACE_GENERIC && name.length > 128)
        return writer_text(table->writer, name); /* prose, which is unlikely to repeat */
    return writer_name(table->writer, without_call_prefix(name));
}

/* Before Xcode 27 gave the waker a column, only the note named it. */
static owner_id waker_of(const struct table *table)
{
    if (row_cell(table, SLOT_WAKER)->owner)
        return row_cell(table, SLOT_WAKER)->owner;
    return text_starts_with(row_text(table, SLOT_DETAIL), "made runnable by")
               ? row_cell(table, SLOT_DETAIL)->owner
               : 0;
}

/* Instruments counts a core as running while it runs the kernel's idle thread. */
static enum state cpu_state_of(const struct table *table, owner_id thread)
{
    const struct text state = row_text(table, SLOT_NAME);
    if (text_contains(state, TEXT("Interrupt")))
        return STATE_INTERRUPTED;
    const bool is_idle_thread =
        row_int(table, SLOT_PRIORITY, -1) == 0 && writer_pid(table->writer, thread) <= 0;
    return is_idle_thread || text_is(state, "Idle") ? STATE_IDLE : STATE_RUNNING;
}

static void add_interval(struct table *table)
{
    const enum placement placement = table->rule->placement;
    const struct text detail = row_text(table, SLOT_DETAIL);
    struct interval interval = {
        .start_ns = row_int(table, SLOT_TIME, 0),
        .duration_ns = row_int(table, SLOT_DURATION, NO_DURATION),
        .name = interval_name(table),
        .fields = other_fields(table),
        .owner = row_owner(table),
        .cpu = row_cpu(table),
        .stack = row_stack(table),
        .tint = placement == PLACE_HANGS ? TINT_RED : TINT_AUTO,
    };
    /* In an unknown table, a difference such as jitter can be typed as a duration, and be negative.
     */
    if (placement == PLACE_GENERIC && interval.duration_ns == INT64_MAX)
        interval.duration_ns = NO_DURATION;
    /* A call with no decoded arguments has its own name for a signature. */
    if (detail.length && !text_equal(detail, row_text(table, SLOT_NAME)))
        interval.detail = writer_text(table->writer, without_call_prefix(detail));
    if (placement == PLACE_THREAD_STATE)
        interval.waker = waker_of(table);
    if (placement == PLACE_CPU)
        interval.cpu_state = cpu_state_of(table, interval.owner);
    interval.is_open = placement != PLACE_GENERIC && table->slots[SLOT_DURATION] != NO_COLUMN &&
                       interval.duration_ns == NO_DURATION;
    writer_add_interval(table->writer, &table->kind, &interval);
}

static void bind_text(struct table *table, enum slot slot, const char *const *mnemonics,
                      size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t column = 0; column < table->column_count; column++)
            if (table->columns[column].type == CELL_TEXT && !table->has_slot[column] &&
                strcmp(table->columns[column].mnemonic, mnemonics[i]) == 0)
                table_bind(table, slot, mnemonics[i]);
}

void intervals_begin(struct table *table)
{
    static const char *const names[] = {"name", "state", "label"};
    static const char *const details[] = {"signature", "path",        "note",
                                          "narrative", "description", "narrative-description"};
    table_bind_type(table, SLOT_DURATION, CELL_DURATION);
    table_bind_type(table, SLOT_THREAD, CELL_THREAD);
    table_bind_type(table, SLOT_PROCESS, CELL_PROCESS);
    table_bind_type(table, SLOT_CORE, CELL_CORE);
    table_bind_type(table, SLOT_STACK, CELL_STACK);
    table_bind(table, SLOT_NAME, table->rule->name_column);
    bind_text(table, SLOT_NAME, names, COUNT_OF(names));
    table_bind_type(table, SLOT_NAME, CELL_TEXT);
    bind_text(table, SLOT_DETAIL, details, COUNT_OF(details));
    table_bind(table, SLOT_WAKER, "made-runnable-by-thread");

    table->field_keys = xcalloc(table->column_count, sizeof *table->field_keys);
    for (size_t i = 0; i < table->column_count; i++) {
        struct buffer key = {0};
        if (!table->has_slot[i]) {
            buffer_add_json_string(&key, text_of(table->columns[i].mnemonic));
            buffer_add_char(&key, ':');
        }
        table->field_keys[i] = key.data;
    }
    table_bind(table, SLOT_PRIORITY, "priority"); /* last, so that it stays among the fields */

    table->kind = (struct interval_kind){writer_name(table->writer, text_of(table->schema)),
                                         writer_name(table->writer, text_of(table->rule->title)),
                                         table->rule->placement};
    for (size_t i = 0; i < table->column_count; i++)
        if (table->field_keys[i] && table->columns[i].type >= CELL_REAL)
            writer_set_notation(table->writer, table->kind.name, table->columns[i].mnemonic,
                                cell_notation(table->columns[i].type));
    table->reads_all_columns = true;
    table->add_row = add_interval;
}
