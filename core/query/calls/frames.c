#include "core/query/calls/frames.h"

#include <inttypes.h>
#include <stdlib.h>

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

/* The standard libraries of C, C++, Rust and Swift, and the headers of SDKs and compilers. */
static bool is_system_source(const char *path)
{
    static const char *const roots[] = {"/usr/include/", "/usr/lib/", "/usr/lib64/", "/rustc/",
                                        "/rust/deps/"};
    static const char *const parts[] = {".sdk/",       ".xctoolchain/",     "/include/c++/",
                                        "/lib/clang/", "/lib/gcc/",         "/sysroot/",
                                        "/lib/swift/", "/lib/rustlib/src/", "/stdlib/public/core/"};
    if (TEXT_STARTS_WITH_ANY(text_of(path), roots))
        return true;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(path, parts[i]))
            return true;
    /* Swift gives this for code that it takes from another module, as from its standard library. */
    return text_ends_with(text_of(path), "<compiler-generated>");
}

/* perf's source lines, which name a file without its folder, are those of the instruction even
 * where it tells of no inlining. One in a header is then likely not the function's own. */
static bool may_have_inlined_line(const struct frame_info *info)
{
    static const char *const endings[] = {".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp", ".tcc"};
    if (info->is_inlined || info->inlined.count || strchr(info->file, '/'))
        return false;
    return TEXT_ENDS_WITH_ANY(text_of(info->file), endings);
}

/* It borrows the strings. */
static struct frame_info *copy_without_line(const struct frame_info *info)
{
    struct frame_info *copy = xcalloc(1, sizeof *copy);
    *copy = *info;
    copy->file += strlen(copy->file);
    copy->line = 0;
    return copy;
}

static bool is_inlined_frame(struct db *db, frame_id frame)
{
    sqlite3_stmt *row =
        DB_QUERY(db, "SELECT is_inlined FROM ls_frame WHERE id = ?", id_value(frame));
    return db_step(db, row) && db_int(row, 0);
}

/* The list is like "12,11", innermost first. It counts as far as it names inlined frames, and
 * their own lists are never read, so no chain can loop. */
static struct inlined_frames read_inlined(struct db *db, const char *list)
{
    frame_id found[MAX_INLINE_DEPTH];
    size_t count = 0;
    for (char *end; count < MAX_INLINE_DEPTH; list = end + (*end == ',')) {
        const unsigned long long id = strtoull(list, &end, 10);
        if (!id || id > UINT32_MAX || !is_inlined_frame(db, (frame_id)id))
            break;
        found[count++] = (frame_id)id;
    }
    const struct inlined_frames inlined = {count ? xcalloc(count, sizeof *found) : NULL, count};
    for (size_t i = 0; i < count; i++)
        inlined.items[i] = found[count - 1 - i];
    return inlined;
}

static uint32_t number_function(struct frames *frames, const struct frame_info *info)
{
    char *key = string_printf("%s\n%s", info->name, info->image);
    const uint32_t number = interner_add(&frames->functions, text_of(key), NULL);
    free(key);
    return number;
}

static struct frame_info *read_frame(struct frames *frames, frame_id frame)
{
    struct db *db = &frames->trace->db;
    sqlite3_stmt *row = DB_QUERY(
        db,
        "SELECT symbol.text, i.name, f.image_offset, f.address, file.text, f.line, i.is_system,"
        " f.is_inlined, f.inlined"
        " FROM ls_frame f LEFT JOIN ls_image i ON i.id = f.image"
        " LEFT JOIN ls_string symbol ON symbol.id = f.symbol"
        " LEFT JOIN ls_string file ON file.id = f.file WHERE f.id = ?",
        id_value(frame));
    db_step(db, row); /* with no row, every column reads as null */
    struct frame_info *info = xcalloc(1, sizeof *info);
    const struct text symbol = frame < FIRST_NAMED_FRAME
                                   ? db_text(row, 0)
                                   : interner_key(&frames->names, frame - FIRST_NAMED_FRAME);
    info->name = name_of(symbol, db_text(row, 1), db_int_or(row, 2, -1), (uint64_t)db_int(row, 3));
    info->has_symbol = symbol.length || frame >= FIRST_NAMED_FRAME;
    info->image = text_copy(db_text(row, 1));
    info->file = text_copy(db_text(row, 4));
    info->line = db_id(row, 5);
    info->has_system_image = db_int(row, 6);
    info->is_in_kernel = db_int(row, 3) < 0;
    info->is_inlined = db_int(row, 7);
    info->is_system = info->has_system_image || (info->is_inlined && is_system_source(info->file));
    if (!info->is_inlined && db_text(row, 8).length) {
        char *list = text_copy(db_text(row, 8));
        info->inlined = read_inlined(db, list);
        frames->has_read_inlined = true;
        free(list);
    }

    info->function = number_function(frames, info);
    if (may_have_inlined_line(info))
        info->lineless = copy_without_line(info);
    return info;
}

static void keep_info(struct frames *frames, frame_id frame, struct frame_info *info)
{
    ARRAY_PUSH(&frames->infos, info);
    map_put(&frames->info_positions, frame, (uint32_t)frames->infos.count);
}

const struct frame_info *frames_get(struct frames *frames, frame_id frame)
{
    if (!map_get(&frames->info_positions, frame))
        keep_info(frames, frame, read_frame(frames, frame));
    const struct frame_info *info =
        frames->infos.items[map_get(&frames->info_positions, frame) - 1];
    return frames->hides_inlined && info->lineless ? info->lineless : info;
}

frame_id frames_add_name(struct frames *frames, struct text name)
{
    return FIRST_NAMED_FRAME + interner_add(&frames->names, name, NULL);
}

bool frames_have_name(const struct frames *frames, struct text name)
{
    return interner_find(&frames->names, name);
}

frame_id frames_copy_from(struct frames *frames, struct frames *other, frame_id frame)
{
    const struct frame_info *model = frames_get(other, frame);
    if (frame >= FIRST_NAMED_FRAME)
        return frames_add_name(frames, text_of(model->name));
    bool is_new;
    char *key = string_printf("%s\n%s\n%s\n%" PRIu32 " %d", model->name, model->image, model->file,
                              model->line, model->is_inlined);
    const frame_id id = FIRST_COPIED_FRAME + interner_add(&frames->copies, text_of(key), &is_new);
    free(key);
    if (is_new) {
        struct frame_info *info = xcalloc(1, sizeof *info);
        *info = *model;
        info->name = xstrdup(model->name);
        info->image = xstrdup(model->image);
        info->file = xstrdup(model->file);
        info->function = number_function(frames, info);
        info->inlined = (struct inlined_frames){0};
        info->lineless = NULL;
        keep_info(frames, id, info);
    }
    return id;
}

struct inlined_frames frames_inlined_in(struct frames *frames, frame_id frame)
{
    return frames->hides_inlined ? (struct inlined_frames){0} : frames_get(frames, frame)->inlined;
}

struct inlined_frames frames_hidden_in(struct frames *frames, frame_id frame)
{
    return frames->hides_inlined ? frames_get(frames, frame)->inlined : (struct inlined_frames){0};
}

frame_id frames_host_of(struct frames *frames, frame_id frame)
{
    if (!frames_get(frames, frame)->is_inlined)
        return frame;
    struct db *db = &frames->trace->db;
    sqlite3_stmt *row = DB_QUERY(
        db, "SELECT min(id) FROM ls_frame WHERE instr(',' || inlined || ',', ',' || ? || ',')",
        id_value(frame));
    return db_step(db, row) && db_id(row, 0) ? db_id(row, 0) : frame;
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
        const struct inlined_frames inlined = frames_inlined_in(frames, node.frame);
        for (size_t i = inlined.count; i-- > 0;)
            ARRAY_PUSH(list, inlined.items[i]);
        ARRAY_PUSH(list, node.frame);
        stack = node.caller;
    }
}

void frames_of_wait(struct frames *frames, stack_id stack, struct frame_list *list)
{
    stack_id call = stack;
    while (call && frames_get(frames, node_of(frames, call).frame)->is_in_kernel)
        call = node_of(frames, call).caller;
    const bool is_skipped = call && call != stack && frames->trace->traits & TRAIT_WAITS_IN_KERNEL;
    frames_of_stack(frames, is_skipped ? call : stack, list);
}

size_t frames_own_depth(struct frames *frames, const struct frame_list *stack)
{
    for (size_t depth = 0; depth < stack->count; depth++)
        if (!frames_get(frames, stack->items[depth])->is_system)
            return depth;
    return 0;
}

void frames_describe_stack(struct frames *frames, stack_id stack, size_t most_bytes,
                           struct buffer *out)
{
    for (const size_t start = out->length; stack && out->length - start <= most_bytes;) {
        const struct stack_node node = node_of(frames, stack);
        const struct inlined_frames inlined = frames_inlined_in(frames, node.frame);
        for (size_t i = inlined.count + 1; i-- > 0 && out->length - start <= most_bytes;)
            buffer_printf(out, "%s%s", out->length > start ? " < " : "",
                          frames_get(frames, i ? inlined.items[i - 1] : node.frame)->name);
        stack = node.caller;
    }
}

void frames_clear(struct frames *frames)
{
    ARRAY_EACH (struct frame_info *, info, &frames->infos) {
        free((*info)->name);
        free((*info)->image);
        free((*info)->file);
        free((*info)->inlined.items);
        free((*info)->lineless);
        free(*info);
    }
    ARRAY_CLEAR(&frames->infos);
    ARRAY_CLEAR(&frames->nodes);
    map_clear(&frames->info_positions);
    map_clear(&frames->node_positions);
    interner_clear(&frames->functions);
    interner_clear(&frames->names);
    interner_clear(&frames->copies);
}
