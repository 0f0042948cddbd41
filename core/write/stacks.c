/* Images, frames, and the prefix tree of stacks. Each is written when it is first seen. */
#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "core/index/varint.h"
#include "core/store/format.h"
#include "core/write/internal.h"

#include <inttypes.h>

/* A new stack adds a chain of nodes, each numbered right after its caller. Those are marked so in
 * `frame_of_node`, and found there; the map holds only the nodes where chains branch off. */
#define FOLLOWS_CALLER (UINT32_C(1) << 31)

#define LINK_BLOCK_BYTES 100000

/* What makes a frame. It has no padding. */
struct frame_key {
    uint64_t address, image_offset, function_address, file_offset;
    image_id image;
    string_id raw_symbol, symbol, file;
    uint32_t line;
    frame_id inner; /* the one that is inlined in it */
    uint32_t pc_kind;
    uint16_t has_offset, is_inlined;
};

struct frame_weight {
    owner_id process;
    metric_id metric;
    frame_id frame;
    int64_t weight;
};

void stacks_init(struct writer *writer)
{
    struct stack_pool *pool = &writer->stacks;
    pool->image_table = bulk_table(writer->bulk, "ls_image (name, uuid, is_system)");
    pool->frame_table = bulk_large_table(writer->bulk, "ls_frame");
    pool->node_table = bulk_large_table(writer->bulk, "ls_node");
    pool->stack_table = bulk_table(writer->bulk, "ls_stack (id)");
    pool->link_table = bulk_table(writer->bulk, "ls_node_block (links)");
    ARRAY_PUSH(&pool->frame_of_node, 0);
}

static bool is_system_path(struct text path)
{
    static const char *const roots[] = {"/System/",    "/usr/lib/", "/usr/libexec/",
                                        "/Developer/", "/lib/",     "/lib64/",
                                        "/usr/lib64/", "[kernel",   "[vdso]"};
    /* A simulator keeps a whole system below one of these. */
    if (text_contains(path, TEXT("/RuntimeRoot/")) || text_contains(path, TEXT(".sdk/")))
        return true;
    return TEXT_STARTS_WITH_ANY(path, roots);
}

image_id writer_image(struct writer *writer, const struct image *image)
{
    const struct label uuid = format_uuid(image->uuid);
    struct buffer key = {0};
    utf8_add_clean(&key, text_basename(image->path));
    const size_t name_length = key.length;
    buffer_add_string(&key, uuid.text);
    bool is_new;
    const image_id id = interner_add(&writer->stacks.images, buffer_text(&key), &is_new);
    if (is_new)
        BULK_ADD(writer->stacks.image_table,
                 text_value(name_length ? (struct text){key.data, name_length} : NO_TEXT),
                 string_value(image->uuid ? uuid.text : NULL),
                 int_value(is_system_path(image->path)));
    if (is_new && writer->options.see_image)
        writer->options.see_image(writer->options.image_context, image);
    buffer_clear(&key);
    return id;
}

static string_id readable_symbol(struct writer *writer, string_id raw_id, struct text raw)
{
    if (!raw_id || !writer->options.demangle)
        return raw_id;
    string_id symbol = map_get(&writer->stacks.symbol_of_raw, raw_id);
    if (!symbol) {
        struct buffer readable = {0};
        symbol = writer->options.demangle(raw, &readable)
                     ? writer_name(writer, buffer_text(&readable))
                     : raw_id;
        buffer_clear(&readable);
        map_put(&writer->stacks.symbol_of_raw, raw_id, symbol);
    }
    return symbol;
}

static void set_place(struct writer *writer, struct frame_key *key, struct inlined_call place)
{
    key->raw_symbol = place.raw_symbol.length ? writer_name(writer, place.raw_symbol) : 0;
    key->symbol = readable_symbol(writer, key->raw_symbol, place.raw_symbol);
    key->file = place.file.length ? writer_name(writer, place.file) : 0;
    key->line = place.line;
}

static struct frame_key key_of_frame(const struct stack_pool *pool, frame_id frame)
{
    struct frame_key key = {0};
    const struct text stored = interner_key(&pool->frames, frame);
    if (stored.data)
        memcpy(&key, stored.data, sizeof key);
    return key;
}

static frame_id add_frame(struct stack_pool *pool, const struct frame_key *key, struct text inlined)
{
    bool is_new;
    const frame_id id = interner_add(&pool->frames, KEY_OF(*key), &is_new);
    if (is_new)
        BULK_ADD(pool->frame_table, NEXT_ID, id_value(key->symbol), id_value(key->raw_symbol),
                 id_value(key->image),
                 key->has_offset ? int_value((int64_t)key->image_offset) : NULL_VALUE,
                 int_or_null((int64_t)key->address, 0), id_value(key->file), id_value(key->line),
                 text_value(inlined), int_value(key->is_inlined), int_value(key->pc_kind),
                 int_or_null((int64_t)key->function_address, 0),
                 int_or_null((int64_t)key->file_offset, 0));
    return id;
}

/* Writes `pool->chain`: a real function, and then those inlined in it, which take its address. */
static frame_id add_chain(struct writer *writer)
{
    struct stack_pool *pool = &writer->stacks;
    if (pool->chain.count > 1 + MAX_INLINE_DEPTH)
        writer_warn(writer, "inlining-too-deep",
                    "chains of inlined functions were cut to the limit of %d", MAX_INLINE_DEPTH);
    struct frame_key *real = &pool->chain.items[0];
    struct buffer list = {0};
    real->inner = 0;
    for (size_t i = MIN(pool->chain.count - 1, MAX_INLINE_DEPTH); i > 0; i--) {
        const struct frame_key *call = &pool->chain.items[i];
        struct frame_key key = *real;
        key.raw_symbol = call->raw_symbol;
        key.symbol = call->symbol;
        key.file = call->file;
        key.line = call->line;
        key.is_inlined = true;
        real->inner = add_frame(pool, &key, NO_TEXT);
        buffer_printf(&list, "%s%" PRIu32, list.length ? "," : "", real->inner);
    }
    const frame_id id = add_frame(pool, real, real->inner ? buffer_text(&list) : NO_TEXT);
    buffer_clear(&list);
    pool->chain.count = 0;
    return id;
}

frame_id writer_frame(struct writer *writer, const struct frame *frame)
{
    struct frame_key key = {frame->address,
                            frame->image_offset,
                            frame->function_address,
                            frame->file_offset,
                            frame->image,
                            .pc_kind = frame->pc_kind,
                            .has_offset = frame->has_offset};
    set_place(writer, &key, (struct inlined_call){frame->raw_symbol, frame->file, frame->line});
    ARRAY_PUSH(&writer->stacks.chain, key);
    for (size_t i = 0; i < frame->inlined_count; i++) {
        set_place(writer, &key, frame->inlined[i]);
        ARRAY_PUSH(&writer->stacks.chain, key);
    }
    return add_chain(writer);
}

frame_id writer_join_frames(struct writer *writer, const frame_id *outermost_first, size_t count)
{
    struct stack_pool *pool = &writer->stacks;
    if (count == 1)
        return outermost_first[0];
    bool is_new;
    const struct text ids = {(const char *)outermost_first, count * sizeof(frame_id)};
    const uint32_t number = interner_add(&pool->joins, ids, &is_new);
    if (is_new) {
        for (size_t i = 0; i < count; i++) {
            struct frame_key key = {.inner = outermost_first[i]};
            do {
                key = key_of_frame(pool, key.inner);
                ARRAY_PUSH(&pool->chain, key);
            } while (key.inner);
        }
        const frame_id joined = add_chain(writer);
        ARRAY_PUSH(&pool->frame_of_join, joined);
    }
    return pool->frame_of_join.items[number - 1];
}

uint64_t writer_frame_address(const struct writer *writer, frame_id frame)
{
    return key_of_frame(&writer->stacks, frame).address;
}

static void store_links(struct stack_pool *pool)
{
    if (pool->links.length)
        BULK_ADD(pool->link_table, blob_value(buffer_text(&pool->links)));
    buffer_truncate(&pool->links, 0);
}

/* The nodes again, packed: a call tree needs them all, and reads these ten times faster than rows.
 */
static void note_link(struct stack_pool *pool, uint32_t distance_to_caller, frame_id frame)
{
    char *const start = buffer_reserve(&pool->links, 2 * VARINT_MAX_BYTES);
    const char *end = varint_put(varint_put(start, distance_to_caller), frame);
    buffer_advance(&pool->links, (size_t)(end - start));
    if (pool->links.length >= LINK_BLOCK_BYTES)
        store_links(pool);
}

static stack_id add_node(struct stack_pool *pool, stack_id caller, frame_id frame)
{
    const stack_id stack = BULK_ADD(pool->node_table, NEXT_ID, id_value(caller), id_value(frame));
    note_link(pool, stack - caller, frame);
    const bool follows_caller = stack == caller + 1;
    ARRAY_PUSH(&pool->frame_of_node, follows_caller ? frame | FOLLOWS_CALLER : frame);
    if (!follows_caller)
        map_put(&pool->nodes, map_key(caller, frame), stack);
    return stack;
}

stack_id writer_stack_push(struct writer *writer, stack_id caller, frame_id frame)
{
    struct stack_pool *pool = &writer->stacks;
    const stack_id next = caller + 1;
    if (next == pool->frame_of_node.count)
        return add_node(pool, caller, frame);
    if (pool->frame_of_node.items[next] == (frame | FOLLOWS_CALLER))
        return next;
    const stack_id known = map_get(&pool->nodes, map_key(caller, frame));
    return known ? known : add_node(pool, caller, frame);
}

stack_id writer_stack(struct writer *writer, const frame_id *innermost_first, size_t depth)
{
    stack_id stack = 0;
    while (depth--)
        stack = writer_stack_push(writer, stack, innermost_first[depth]);
    return stack;
}

void stacks_note_use(struct writer *writer, stack_id stack)
{
    struct stack_pool *pool = &writer->stacks;
    if (stack >= pool->is_used.count)
        ARRAY_RESIZE(&pool->is_used, pool->frame_of_node.count + pool->frame_of_node.count / 8);
    if (stack && !pool->is_used.items[stack])
        BULK_ADD(pool->stack_table, id_value(stack));
    pool->is_used.items[stack] = true;
}

void stacks_note_cpu(struct writer *writer, const struct sample *sample, metric_id metric)
{
    const owner_id process = writer->owners.items[sample->owner].process;
    struct stack_pool *pool = &writer->stacks;
    const frame_id frame = pool->frame_of_node.items[sample->stack] & ~FOLLOWS_CALLER;
    const uint64_t key = map_key(process * (MAX_METRICS + 1) + metric, frame);
    struct frame_weight *sum = MAP_ITEM(&pool->weight_positions, key, &pool->weights,
                                        (struct frame_weight){process, metric, frame, 0});
    sum->weight = saturating_add(sum->weight, sample->weight);
}

void stacks_flush(struct writer *writer)
{
    store_links(&writer->stacks);
}

static void clear_weights(void *db)
{
    db_script(db, "DELETE FROM ls_frame_weight");
}

static void rank_functions(void *db)
{
    format_rank_functions(db);
}

void stacks_rank_functions(struct writer *writer)
{
    const struct stack_pool *pool = &writer->stacks;
    bulk_run(writer->bulk, clear_weights, &writer->db);
    struct bulk_table *weights = bulk_shared_table(writer->bulk, "ls_frame_weight (frame, weight)");
    ARRAY_EACH (const struct frame_weight, entry, &pool->weights)
        if (entry->process == writer->main_process && entry->metric == writer->metrics.default_id)
            BULK_ADD(weights, id_value(entry->frame), int_value(entry->weight));
    bulk_run(writer->bulk, rank_functions, &writer->db);
}

void stacks_clear(struct writer *writer)
{
    struct stack_pool *pool = &writer->stacks;
    interner_clear(&pool->images);
    interner_clear(&pool->frames);
    ARRAY_CLEAR(&pool->chain);
    interner_clear(&pool->joins);
    ARRAY_CLEAR(&pool->frame_of_join);
    map_clear(&pool->symbol_of_raw);
    map_clear(&pool->nodes);
    buffer_clear(&pool->links);
    ARRAY_CLEAR(&pool->frame_of_node);
    ARRAY_CLEAR(&pool->is_used);
    map_clear(&pool->weight_positions);
    ARRAY_CLEAR(&pool->weights);
}
