/* Rows that last, or that mark a moment: states, system calls, hangs, and any unknown table. */
#include "import/instruments/tables/table.h"

#include <math.h>

#define MAX_NAME_BYTES 128       /* a longer one is prose, which is unlikely to repeat */
#define MAX_LANES_PER_TABLE 1000 /* the rows of any more share one */

/* In these, a row with no length is a point, and has not been left open. */
static bool is_loose(enum placement placement)
{
    return placement == PLACE_GENERIC || placement >= PLACE_FEATURED;
}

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
    if (table->rule->placement == PLACE_THREAD_STATE)
        preemption_add_fields(table, json);
    if (!json->length)
        return 0;
    if (table->rule->graphs.starts_with_totals &&
        row_int(table, SLOT_TIME, 0) == table->graphs.totals_ns)
        buffer_add_string(json, ",\"" KEY_COUNTS_FROM_BOOT "\":1");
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

static string_id interval_name(struct table *table)
{
    const struct text name =
        table->rule->name ? phrase_say(&table->name, table) : row_text(table, SLOT_NAME);
    if (is_loose(table->rule->placement) && name.length > MAX_NAME_BYTES)
        return writer_text(table->writer, name);
    return writer_name(table->writer, without_call_prefix(name));
}

static string_id interval_detail(struct table *table)
{
    struct text detail = row_text(table, SLOT_DETAIL);
    if (!detail.length)
        detail = phrase_say(&table->detail, table);
    /* A call with no decoded arguments has its own name for a signature. */
    if (!detail.length || text_equal(detail, row_text(table, SLOT_NAME)))
        return 0;
    return writer_text(table->writer, without_call_prefix(detail));
}

static string_id lane_title(struct table *table)
{
    struct text text = phrase_say(&table->title, table);
    if (row_text(table, SLOT_LANE).length) {
        buffer_truncate(&table->scratch, 0);
        buffer_printf(&table->scratch, "%s: %.*s", table->schema,
                      TEXT_ARGS(row_text(table, SLOT_LANE)));
        text = buffer_text(&table->scratch);
    }
    const string_id title = writer_name(table->writer, text);
    if (table->lane_titles.count < MAX_LANES_PER_TABLE)
        map_put(&table->lane_titles, title, true);
    return map_get(&table->lane_titles, title) ? title
                                               : writer_name(table->writer, TEXT("All others"));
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

void intervals_add_row(struct table *table)
{
    const enum placement placement = table->rule->placement;
    legend_add_row(table);
    graphs_add_row(table);
    struct interval interval = {
        .start_ns = row_int(table, SLOT_TIME, 0),
        .duration_ns = row_int(table, SLOT_DURATION, NO_DURATION),
        .owner = row_owner(table),
        .cpu = row_cpu(table),
        .stack = row_stack(table),
        .tint = tint_of_word(row_text(table, SLOT_TINT)),
    };
    interval.name = interval_name(table);
    interval.fields = other_fields(table);
    interval.detail = interval_detail(table);
    if (placement == PLACE_HANGS && !interval.tint)
        interval.tint = TINT_RED;
    /* A difference such as jitter can be typed as a duration, and be negative. */
    if (is_loose(placement) && interval.duration_ns == INT64_MAX)
        interval.duration_ns = NO_DURATION;
    if (is_loose(placement))
        table->kind.title = lane_title(table);
    if (placement == PLACE_THREAD_STATE)
        interval.waker = waker_of(table);
    if (placement == PLACE_CPU)
        interval.cpu_state = cpu_state_of(table, interval.owner);
    interval.is_open = !is_loose(placement) && table->slots[SLOT_DURATION] != NO_COLUMN &&
                       interval.duration_ns == NO_DURATION;
    if (placement == PLACE_THREAD_STATE && interval.name == STATE_BLOCKED && !interval.stack)
        blocked_states_add(&table->mapping->blocked, table->writer, &table->kind, &interval);
    else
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

/* The first column of text with that use, but for the details; or NO_COLUMN. */
static size_t column_for(const struct table *table, enum column_use use)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].type == CELL_TEXT && table->columns[i].use == use &&
            i != table->slots[SLOT_DETAIL])
            return i;
    return NO_COLUMN;
}

/* The first text is often a device, a colour or a sentence. If the types tell of a better name, the
 * two columns are both among the fields. */
static void improve_name(struct table *table)
{
    const size_t first = table->slots[SLOT_NAME];
    if (first == NO_COLUMN || table->columns[first].use == USE_ANY)
        return;
    size_t better = column_for(table, USE_NAME);
    if (better == NO_COLUMN)
        better = column_for(table, USE_ANY);
    if (better != first && (better != NO_COLUMN || table->columns[first].use == USE_TINT)) {
        table->has_slot[first] = false;
        table->slots[SLOT_NAME] = better;
    }
}

static void bind_words(struct table *table)
{
    static const char *const names[] = {"name", "state", "label"};
    static const char *const details[] = {"signature", "path",        "note",
                                          "narrative", "description", "narrative-description"};
    const struct schema_rule *rule = table->rule;
    bool is_guess = false;
    if (!rule->name) {
        table_bind(table, SLOT_NAME, rule->name_column);
        bind_text(table, SLOT_NAME, names, COUNT_OF(names));
        is_guess = table->slots[SLOT_NAME] == NO_COLUMN;
        table_bind_type(table, SLOT_NAME, CELL_TEXT);
    }
    bind_text(table, SLOT_DETAIL, details, COUNT_OF(details));
    if (is_guess)
        improve_name(table);

    /* These stay among the fields. */
    table->slots[SLOT_PRIORITY] = table_find_column(table, TEXT("priority"));
    if (rule->tint_column)
        table->slots[SLOT_TINT] = table_find_column(table, text_of(rule->tint_column));
    if (!schema_is_known(rule)) {
        table->slots[SLOT_TINT] = column_for(table, USE_TINT);
        table->slots[SLOT_LANE] = column_for(table, USE_LANE);
    }
    phrase_init(&table->title, table, rule->title);
    phrase_init(&table->name, table, rule->name);
    phrase_init(&table->detail, table, rule->detail);
    phrase_init(&table->legend, table, rule->legend.text);
}

static void describe_fields(struct table *table)
{
    table->field_keys = xcalloc(table->column_count, sizeof *table->field_keys);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct table_column *column = &table->columns[i];
        if (table->has_slot[i])
            continue;
        struct buffer key = {0};
        buffer_add_json_string(&key, text_of(column->mnemonic));
        buffer_add_char(&key, ':');
        table->field_keys[i] = key.data;
        if (column->type >= CELL_REAL)
            writer_set_notation(table->writer, table->kind.name, column->mnemonic,
                                cell_notation(column->type));
    }
}

void intervals_begin(struct table *table)
{
    const struct schema_rule *rule = table->rule;
    table->kind = (struct interval_kind){.name = writer_name(table->writer, text_of(table->schema)),
                                         .placement = rule->placement};
    table->kind.group = writer_name(table->writer, text_of(rule->group));
    if (!is_loose(rule->placement))
        table->kind.title = writer_name(table->writer, text_of(rule->title));

    table_bind_duration(table);
    table_bind_type(table, SLOT_THREAD, CELL_THREAD);
    table_bind_type(table, SLOT_PROCESS, CELL_PROCESS);
    table_bind_type(table, SLOT_CORE, CELL_CORE);
    table_bind_type(table, SLOT_STACK, CELL_STACK);
    table_bind(table, SLOT_WAKER, "made-runnable-by-thread");
    bind_words(table);
    describe_fields(table);
    graphs_begin(table);
    table->reads_all_columns = true;
    table->add_row = intervals_add_row;
}
