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

#define IS_INLINED (UINT64_C(1) << 32)
#define PC_KIND_SHIFT 33

#define LINK_BLOCK_BYTES 100000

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
    pool->frame_table = bulk_table(
        writer->bulk, "ls_frame (symbol, raw_symbol, image, image_offset, address, file, line,"
                      " inlined, is_inlined, pc_kind, function_address, file_offset)");
    pool->node_table = bulk_table(writer->bulk, "ls_node (id, caller, frame)");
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
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (text_starts_with(path, roots[i]))
            return true;
    return false;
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

/* `links` is the frame that is inlined in this one, or 0, and may have IS_INLINED set. */
static frame_id add_frame(struct writer *writer, const struct frame *frame,
                          const struct inlined_call *place, uint64_t links, struct text inlined)
{
    const string_id raw = place->raw_symbol.length ? writer_name(writer, place->raw_symbol) : 0;
    const string_id file = place->file.length ? writer_name(writer, place->file) : 0;
    const uint64_t key[] = {frame->address, frame->image_offset, map_key(raw, frame->image),
                            map_key(file, place->line),
                            links | (uint64_t)frame->pc_kind << PC_KIND_SHIFT};
    bool is_new;
    const frame_id id = interner_add(&writer->stacks.frames, KEY_OF(key), &is_new);
    if (is_new)
        BULK_ADD(writer->stacks.frame_table,
                 id_value(readable_symbol(writer, raw, place->raw_symbol)), id_value(raw),
                 id_value(frame->image),
                 frame->has_offset ? int_value((int64_t)frame->image_offset) : NULL_VALUE,
                 int_or_null((int64_t)frame->address, 0), id_value(file), id_value(place->line),
                 text_value(inlined), int_value((links & IS_INLINED) != 0),
                 int_value(frame->pc_kind), int_or_null((int64_t)frame->function_address, 0),
                 int_or_null((int64_t)frame->file_offset, 0));
    return id;
}

frame_id writer_frame(struct writer *writer, const struct frame *frame)
{
    struct buffer inlined = {0};
    frame_id inner = 0;
    if (frame->inlined_count > MAX_INLINE_DEPTH)
        writer_warn(writer, "inlining-too-deep",
                    "chains of inlined functions were cut to the limit of %d", MAX_INLINE_DEPTH);
    for (size_t i = MIN(frame->inlined_count, MAX_INLINE_DEPTH); i-- > 0;) {
        inner = add_frame(writer, frame, &frame->inlined[i], inner | IS_INLINED, NO_TEXT);
        buffer_printf(&inlined, "%s%" PRIu32, inlined.length ? "," : "", inner);
    }
    const struct inlined_call real = {frame->raw_symbol, frame->file, frame->line};
    const frame_id id =
        add_frame(writer, frame, &real, inner, inner ? buffer_text(&inlined) : NO_TEXT);
    buffer_clear(&inlined);
    return id;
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
        BULK_ADD(bulk_shared_table(writer->bulk, "ls_stack (id)"), id_value(stack));
    pool->is_used.items[stack] = true;
}

void stacks_note_cpu(struct writer *writer, const struct sample *sample, metric_id metric)
{
    const owner_id process = writer->owners.items[sample->owner].process;
    struct stack_pool *pool = &writer->stacks;
    const frame_id frame = pool->frame_of_node.items[sample->stack] & ~FOLLOWS_CALLER;
    const uint64_t key = map_key(process * (MAX_METRICS + 1) + metric, frame);
    uint32_t position = map_get(&pool->weight_positions, key);
    if (!position) {
        ARRAY_PUSH(&pool->weights, (struct frame_weight){process, metric, frame, 0});
        position = (uint32_t)pool->weights.count;
        map_put(&pool->weight_positions, key, position);
    }
    int64_t *sum = &pool->weights.items[position - 1].weight;
    *sum = saturating_add(*sum, sample->weight);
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
    map_clear(&pool->symbol_of_raw);
    map_clear(&pool->nodes);
    buffer_clear(&pool->links);
    ARRAY_CLEAR(&pool->frame_of_node);
    ARRAY_CLEAR(&pool->is_used);
    map_clear(&pool->weight_positions);
    ARRAY_CLEAR(&pool->weights);
}
