#include "core/query/calls/frames.h"

#include <inttypes.h>

#define MAX_CACHED_NODES 500000

/* The outermost address of a stack that the kernel cut short. */
#define TRUNCATION_ADDRESS 1

struct stack_node {
    stack_id caller;
    frame_id frame;
};

static char *name_of(struct text symbol, struct text image, int64_t offset, uint64_t address)
{
    if (symbol.length)
        return text_copy(symbol);
    if (image.length && offset >= 0)
        return string_printf("%.*s + 0x%" PRIx64, TEXT_ARGS(image), (uint64_t)offset);
    if (address <= TRUNCATION_ADDRESS)
        return xstrdup(address ? "(truncated)" : "(unknown)");
    return string_printf("0x%" PRIx64, address);
}

static struct frame_info *read_frame(struct frames *frames, frame_id frame)
{
    struct db *db = &frames->trace->db;
    sqlite3_stmt *row = DB_QUERY(
        db,
        "SELECT symbol.text, i.name, f.image_offset, f.address, file.text, f.line, i.is_system"
        " FROM ls_frame f LEFT JOIN ls_image i ON i.id = f.image"
        " LEFT JOIN ls_string symbol ON symbol.id = f.symbol"
        " LEFT JOIN ls_string file ON file.id = f.file WHERE f.id = ?",
        id_value(frame));
    db_step(db, row); /* with no row, every column reads as null */
    struct frame_info *info = xcalloc(1, sizeof *info);
    info->name =
        name_of(db_text(row, 0), db_text(row, 1), db_int_or(row, 2, -1), (uint64_t)db_int(row, 3));
    info->image = text_copy(db_text(row, 1));
    info->file = text_copy(db_text(row, 4));
    info->line = db_id(row, 5);
    info->is_system = db_int(row, 6);

    char *key = string_printf("%s\n%s", info->name, info->image);
    info->function = interner_add(&frames->functions, text_of(key), NULL);
    free(key);
    return info;
}

const struct frame_info *frames_get(struct frames *frames, frame_id frame)
{
    if (!map_get(&frames->info_positions, frame)) {
        struct frame_info *info = read_frame(frames, frame);
        ARRAY_PUSH(&frames->infos, info);
        map_put(&frames->info_positions, frame, (uint32_t)frames->infos.count);
    }
    return frames->infos.items[map_get(&frames->info_positions, frame) - 1];
}

static struct stack_node node_of(struct frames *frames, stack_id stack)
{
    const uint32_t position = map_get(&frames->node_positions, stack);
    if (position)
        return frames->nodes.items[position - 1];
    if (frames->nodes.count == MAX_CACHED_NODES) {
        map_clear(&frames->node_positions);
        frames->nodes.count = 0;
    }
    struct db *db = &frames->trace->db;
    sqlite3_stmt *row =
        DB_QUERY(db, "SELECT caller, frame FROM ls_node WHERE id = ?", id_value(stack));
    db_step(db, row);
    /* Callers are written first, and insisting on that means that no walk can loop. */
    const struct stack_node node = {db_id(row, 0) < stack ? db_id(row, 0) : 0, db_id(row, 1)};
    ARRAY_PUSH(&frames->nodes, node);
    map_put(&frames->node_positions, stack, (uint32_t)frames->nodes.count);
    return node;
}

void frames_of_stack(struct frames *frames, stack_id stack, struct frame_list *list)
{
    list->count = 0;
    while (stack) {
        const struct stack_node node = node_of(frames, stack);
        ARRAY_PUSH(list, node.frame);
        stack = node.caller;
    }
}

void frames_describe_stack(struct frames *frames, stack_id stack, size_t most_bytes,
                           struct buffer *out)
{
    for (const size_t start = out->length; stack && out->length - start <= most_bytes;) {
        const struct stack_node node = node_of(frames, stack);
        buffer_printf(out, "%s%s", out->length > start ? " < " : "",
                      frames_get(frames, node.frame)->name);
        stack = node.caller;
    }
}

void frames_clear(struct frames *frames)
{
    ARRAY_EACH (struct frame_info *, info, &frames->infos) {
        free((*info)->name);
        free((*info)->image);
        free((*info)->file);
        free(*info);
    }
    ARRAY_CLEAR(&frames->infos);
    ARRAY_CLEAR(&frames->nodes);
    map_clear(&frames->info_positions);
    map_clear(&frames->node_positions);
    interner_clear(&frames->functions);
}
