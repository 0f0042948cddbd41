/* What the scheduler's tables say of a wait only in passing: the stack of a blocked thread, which
 * is in thread-narrative, and who preempted a thread, which is in a sentence. */
#include "import/instruments/tables/table.h"

#include <ctype.h>
#include <inttypes.h>

#define UNSORTED_CACHE_BYTES ((size_t)1 << 20)

void blocked_states_init(struct blocked_states *states, struct writer *writer)
{
    *states = (struct blocked_states){0};
    spill_array_init(&states->unsorted, UNSORTED_CACHE_BYTES, writer_spill_error(writer));
    external_sort_init(&states->waiting, sizeof(struct interval), writer_spill_error(writer));
}

void blocked_states_clear(struct blocked_states *states)
{
    spill_array_clear(&states->unsorted);
    external_sort_clear(&states->waiting);
    map_clear(&states->is_waiting);
}

/* With the length, since a system call can begin at the same moment. */
static uint64_t identity_of(const struct interval *wait)
{
    return hash_combine(hash_combine(wait->owner, (uint64_t)wait->start_ns),
                        (uint64_t)wait->duration_ns);
}

/* A stack is an interval with no name, and is sorted to just before its state. */
static void set_aside(struct blocked_states *states, const struct interval *wait)
{
    const struct order_key key = {wait->start_ns, map_key(wait->owner, wait->name)};
    external_sort_add(&states->waiting, key, wait, NO_TEXT);
}

void blocked_states_add(struct blocked_states *states, const struct interval_kind *kind,
                        const struct interval *state)
{
    states->kind = *kind;
    spill_array_append(&states->unsorted, KEY_OF(*state));
}

static bool take_unsorted(struct blocked_states *states, struct interval *state)
{
    if (states->taken_bytes == states->unsorted.length)
        return false;
    spill_array_read(&states->unsorted, states->taken_bytes, state, sizeof *state);
    states->taken_bytes += sizeof *state;
    return !error_is_set(states->unsorted.file.error);
}

static void add_stack(struct table *table)
{
    struct blocked_states *states = &table->mapping->blocked;
    const struct interval wait = {.start_ns = row_int(table, SLOT_TIME, 0),
                                  .duration_ns = row_int(table, SLOT_DURATION, NO_DURATION),
                                  .owner = row_owner(table),
                                  .stack = row_stack(table)};
    if (wait.stack && map_get(&states->is_waiting, identity_of(&wait)))
        set_aside(states, &wait);
}

void wait_stacks_begin(struct table *table)
{
    if (!interner_find(&table->mapping->declared, text_of(table->rule->restates))) {
        intervals_begin(table);
        return;
    }
    struct blocked_states *states = &table->mapping->blocked;
    for (struct interval state; take_unsorted(states, &state);) {
        map_put(&states->is_waiting, identity_of(&state), true);
        set_aside(states, &state);
    }
    table_bind_type(table, SLOT_DURATION, CELL_DURATION);
    table_bind_type(table, SLOT_THREAD, CELL_THREAD);
    table_bind_type(table, SLOT_STACK, CELL_STACK);
    table->add_row = add_stack;
}

void blocked_states_write(struct blocked_states *states, struct writer *writer)
{
    for (struct interval state; take_unsorted(states, &state);)
        writer_add_interval(writer, &states->kind, &state);
    struct interval stack = {0};
    for (struct interval wait; external_sort_take(&states->waiting, &wait, NULL);) {
        if (!wait.name) {
            stack = wait;
            continue;
        }
        if (identity_of(&stack) == identity_of(&wait))
            wait.stack = stack.stack;
        writer_add_interval(writer, &states->kind, &wait);
    }
}

/* Unless the row has a cell of that name. */
static void add_field(const struct table *table, const char *name, int64_t number,
                      struct buffer *json)
{
    const size_t column = table_find_column(table, text_of(name));
    if (column == NO_COLUMN || table->row[column].type == CELL_NULL)
        buffer_printf(json, "%c\"%s\":%" PRId64, json->length ? ',' : '{', name, number);
}

/* "forced off CPU 1 by THREAD with a priority of 93", or "yielding CPU 2 to THREAD with ...". */
void preemption_add_fields(const struct table *table, struct buffer *json)
{
    if (!text_is(row_text(table, SLOT_NAME), state_name(STATE_PREEMPTED)))
        return;
    const struct text note = text_trim(row_text(table, SLOT_DETAIL));
    const bool has_yielded = text_starts_with(note, "yielding");
    const owner_id thread = row_cell(table, SLOT_DETAIL)->owner;
    if (writer_tid(table->writer, thread) != NO_TID)
        add_field(table, has_yielded ? "yielded-to-thread" : "preempted-by-thread",
                  writer_tid(table->writer, thread), json);

    struct text words = note;
    while (words.length && isdigit((unsigned char)words.data[words.length - 1]))
        words.length--;
    uint64_t priority;
    if (text_ends_with(words, "priority of ") &&
        text_to_uint(text_skip(note, words.length), &priority) && priority <= INT32_MAX)
        add_field(table, has_yielded ? "yielded-to-priority" : "preempted-by-priority",
                  (int64_t)priority, json);
}
