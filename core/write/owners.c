/* Threads and processes. They stay in memory until the end, since names can come at any time. */
#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "core/write/internal.h"

#define MAX_OWNER_NAME_BYTES 1024

void owners_init(struct writer *writer)
{
    ARRAY_PUSH(&writer->owners, (struct owner){.pid = NO_PID, .tid = NO_TID});
}

owner_id writer_thread(struct writer *writer, int64_t pid, int64_t tid)
{
    if (pid == NO_PID && tid == NO_TID)
        return 0;
    const int64_t key[] = {pid, tid};
    bool is_new;
    const owner_id id = interner_add(&writer->owner_keys, KEY_OF(key), &is_new);
    if (is_new) {
        ARRAY_PUSH(&writer->owners, (struct owner){.pid = pid, .tid = tid});
        const owner_id process = writer_process(writer, pid);
        writer->owners.items[id].process = process;
    }
    return id;
}

owner_id writer_process(struct writer *writer, int64_t pid)
{
    return writer_thread(writer, pid, NO_TID);
}

int64_t writer_pid(const struct writer *writer, owner_id owner)
{
    return writer->owners.items[owner].pid;
}

int64_t writer_tid(const struct writer *writer, owner_id owner)
{
    return writer->owners.items[owner].tid;
}

void writer_name_owner(struct writer *writer, owner_id id, struct text name, enum name_rank rank)
{
    struct owner *owner = &writer->owners.items[id];
    if (!id || !name.length || rank < owner->name_rank)
        return;
    struct buffer cleaned = {0};
    utf8_add_clean(&cleaned, (struct text){name.data, MIN(name.length, MAX_OWNER_NAME_BYTES)});
    free(owner->name);
    owner->name = cleaned.data;
    owner->name_rank = rank;
    if (text_is(name, "Main Thread"))
        owner->is_main_thread = true;
}

struct text writer_owner_name(const struct writer *writer, owner_id owner)
{
    return text_of(writer->owners.items[owner].name);
}

struct text writer_process_name(const struct writer *writer, owner_id owner)
{
    return writer_owner_name(writer, writer->owners.items[owner].process);
}

void writer_set_main_thread(struct writer *writer, owner_id thread)
{
    writer_name_owner(writer, thread, TEXT("Main Thread"), NAME_FALLBACK);
    writer->owners.items[thread].is_main_thread = thread != 0;
}

/* Of all that can change in their rows. */
static uint64_t fingerprint(const struct writer *writer)
{
    uint64_t so_far = 0;
    ARRAY_EACH (const struct owner, owner, &writer->owners) {
        const uint64_t parts[] = {
            so_far, map_key(owner->process, owner->has_events || owner->has_open_spans),
            owner->name ? hash_text(text_of(owner->name)) : 0};
        so_far = hash_text(KEY_OF(parts));
    }
    return so_far;
}

static void empty_table(void *db)
{
    db_script(db, "DELETE FROM ls_owner");
}

/* Few of a stream's previews bring news of its threads. */
void owners_store(struct writer *writer)
{
    const uint64_t now = fingerprint(writer);
    if (writer->stored_owners == now)
        return;
    writer->stored_owners = now;
    bulk_run(writer->bulk, empty_table, &writer->db);
    struct bulk_table *table =
        bulk_shared_table(writer->bulk, "ls_owner (pid, tid, name, process, has_events)");
    for (owner_id id = 1; id < writer->owners.count; id++) {
        const struct owner *owner = &writer->owners.items[id];
        BULK_ADD(table, int_or_null(owner->pid, NO_PID), int_or_null(owner->tid, NO_TID),
                 string_value(owner->name), string_value(writer->owners.items[owner->process].name),
                 int_value(owner->has_events || owner->has_open_spans));
    }
}

void owners_clear(struct writer *writer)
{
    ARRAY_EACH (struct owner, owner, &writer->owners)
        free(owner->name);
    ARRAY_CLEAR(&writer->owners);
    interner_clear(&writer->owner_keys);
}

void writer_move_thread(struct writer *writer, owner_id thread, int64_t pid)
{
    const owner_id process = writer_process(writer, pid);
    struct owner *owner = &writer->owners.items[thread];
    owner->pid = pid;
    owner->process = process;
    if (owner->thread_lane) {
        const lane_id parent = lanes_of_owner(writer, thread, LANE_LOAD);
        writer->homes.items[owner->thread_lane].parent = parent;
    }
}
