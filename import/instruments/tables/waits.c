/* What the scheduler's tables say of a wait only in passing: the stack of a blocked thread, which
 * is in thread-narrative, and who preempted a thread, which is in a sentence. */
#include "import/instruments/tables/table.h"

#include <ctype.h>
#include <inttypes.h>

#define WRITTEN_CACHE_BYTES ((size_t)1 << 20)

struct written_state {
    uint64_t identity, id;
};

void blocked_states_init(struct blocked_states *states, struct writer *writer)
{
    *states = (struct blocked_states){0};
    spill_array_init(&states->written, WRITTEN_CACHE_BYTES, writer_spill_error(writer));
}

void blocked_states_clear(struct blocked_states *states)
{
    spill_array_clear(&states->written);
    map_clear(&states->ids);
    ARRAY_CLEAR(&states->unended);
    map_clear(&states->unended_positions);
}

/* With the length, since a system call can begin at the same moment. */
static uint64_t identity_of(const struct interval *wait)
{
    return hash_combine(hash_combine(wait->owner, (uint64_t)wait->start_ns),
                        (uint64_t)wait->duration_ns);
}

void blocked_states_add(struct blocked_states *states, struct writer *writer,
                        const struct interval_kind *kind, const struct interval *state)
{
    if (state->is_open) {
        states->kind = *kind;
        ARRAY_PUSH(&states->unended, *state);
        map_put(&states->unended_positions, identity_of(state), (uint32_t)states->unended.count);
        return;
    }
    const struct written_state written = {identity_of(state),
                                          writer_add_interval(writer, kind, state)};
    spill_array_append(&states->written, KEY_OF(written));
}

static void index_written(struct blocked_states *states)
{
    for (struct written_state state; states->taken_bytes < states->written.length;
         states->taken_bytes += sizeof state) {
        spill_array_read(&states->written, states->taken_bytes, &state, sizeof state);
        if (state.id)
            map_put(&states->ids, state.identity, (event_id)state.id);
    }
}

static void add_stack(struct table *table)
{
    struct blocked_states *states = &table->mapping->blocked;
    const struct interval wait = {.start_ns = row_int(table, SLOT_TIME, 0),
                                  .duration_ns = row_int(table, SLOT_DURATION, NO_DURATION),
                                  .owner = row_owner(table),
                                  .stack = row_stack(table)};
    if (!wait.stack)
        return;
    const event_id id = map_get(&states->ids, identity_of(&wait));
    const uint32_t position = map_get(&states->unended_positions, identity_of(&wait));
    if (id)
        writer_set_interval_stack(table->writer, id, wait.stack);
    else if (position)
        states->unended.items[position - 1].stack = wait.stack;
}

void wait_stacks_begin(struct table *table)
{
    if (!interner_find(&table->mapping->declared, text_of(table->rule->restates))) {
        intervals_begin(table);
        return;
    }
    index_written(&table->mapping->blocked);
    table_bind_type(table, SLOT_DURATION, CELL_DURATION);
    table_bind_type(table, SLOT_THREAD, CELL_THREAD);
    table_bind_type(table, SLOT_STACK, CELL_STACK);
    table->add_row = add_stack;
}

void blocked_states_write(struct blocked_states *states, struct writer *writer)
{
    ARRAY_EACH (const struct interval, state, &states->unended)
        writer_add_interval(writer, &states->kind, state);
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
