#include "import/samply/stacks.h"

#include "core/base/arith.h"
#include "import/common/numbers.h"
#include "import/common/stack_limit.h"

#define NO_ROW (-1)

/* A shorter `codeId` is that of a Windows program. */
#define LEAST_BUILD_ID_DIGITS 16

struct samply_library {
    struct text path;
    bool has_uuid;
    uint8_t uuid[UUID_BYTES];
    image_id id; /* once a frame is in it */
};

struct samply_stack {
    stack_id id, callers;
    frame_id frame; /* the real function, with what is inlined in it so far */
    uint32_t depth;
};

typedef ARRAY(int64_t) column;

/* The columns that are looked up by row. */
struct tables {
    column function, address, line, inline_depth, frame_library; /* of frames */
    column name, resource, file, source;                         /* of functions */
    column resource_library, source_file;
    ARRAY(frame_id) frames; /* 0 until one is needed */
};

static column read_column(struct json table, const char *key)
{
    column values = {0};
    JSON_EACH (value, json_member(table, key))
        ARRAY_PUSH(&values, json_int_or(value, NO_ROW));
    return values;
}

static int64_t cell(const column *values, int64_t row)
{
    return (uint64_t)row < values->count ? values->items[row] : NO_ROW;
}

static struct text string_at(const struct samply_stacks *stacks, int64_t row)
{
    return (uint64_t)row < stacks->strings.count ? stacks->strings.items[row] : NO_TEXT;
}

static void warn_of_reference(struct writer *writer)
{
    writer_warn_of_loss(
        writer, "stack-missing",
        "rows refer to stacks or frames that the profile lacks, which were left out");
}

/* ---- Frames ---- */

/* `codeId` is a Mach-O file's UUID, or an ELF file's build id. Without one, `breakpadId` begins
 * with the same UUID where there is an `arch`, which only Mach-O files have. */
static struct samply_library read_library(struct json json)
{
    struct samply_library library = {json_member_text(json, "path")};
    if (!library.path.length)
        library.path = json_member_text(json, "name");
    struct text id = json_member_text(json, "codeId");
    if (!id.length && json_member_text(json, "arch").length)
        id = json_member_text(json, "breakpadId");
    library.has_uuid = id.length >= LEAST_BUILD_ID_DIGITS && parse_build_id(id, library.uuid);
    return library;
}

static image_id image_at(struct samply_stacks *stacks, int64_t row)
{
    if ((uint64_t)row >= stacks->libraries.count)
        return 0;
    struct samply_library *library = &stacks->libraries.items[row];
    if (!library->id)
        library->id =
            writer_image(stacks->writer,
                         &(struct image){library->path, library->has_uuid ? library->uuid : NULL});
    return library->id;
}

/* A caller's address is already within its call, and a function with no name is named by it. */
static frame_id write_frame(struct samply_stacks *stacks, const struct tables *tables, int64_t row)
{
    const int64_t function = cell(&tables->function, row), offset = cell(&tables->address, row);
    const int64_t library = tables->frame_library.count ? cell(&tables->frame_library, row)
                                                        : cell(&tables->resource_library,
                                                               cell(&tables->resource, function));
    const int64_t file = tables->source.count
                             ? cell(&tables->source_file, cell(&tables->source, function))
                             : cell(&tables->file, function);
    struct frame frame = {
        .raw_symbol = string_at(stacks, cell(&tables->name, function)),
        .image = image_at(stacks, library),
        .file = string_at(stacks, file),
        .line = (uint32_t)CLAMP(cell(&tables->line, row), 0, UINT32_MAX),
    };
    frame.has_offset = frame.image && offset >= 0;
    frame.image_offset = frame.has_offset ? (uint64_t)offset : 0;
    uint64_t address;
    if (parse_address(frame.raw_symbol, &address)) {
        frame.raw_symbol = NO_TEXT;
        frame.address = frame.has_offset ? 0 : address;
    }
    return writer_frame(stacks->writer, &frame);
}

/* ---- Stacks ---- */

static struct samply_stack push_frame(struct samply_stacks *stacks, struct tables *tables,
                                      struct samply_stack prefix, int64_t row)
{
    struct writer *writer = stacks->writer;
    if ((uint64_t)row >= tables->frames.count) {
        warn_of_reference(writer);
        return prefix;
    }
    if (!stack_has_room(writer, prefix.depth))
        return prefix;
    if (!tables->frames.items[row])
        tables->frames.items[row] = write_frame(stacks, tables, row);
    struct samply_stack stack = {0, prefix.id, tables->frames.items[row], prefix.depth + 1};
    if (prefix.frame && cell(&tables->inline_depth, row) > 0) {
        stack.callers = prefix.callers;
        stack.frame = writer_join_frames(writer, (const frame_id[]){prefix.frame, stack.frame}, 2);
    }
    stack.id = writer_stack_push(writer, stack.callers, stack.frame);
    return stack;
}

/* A stack's prefix comes before it. */
static void write_stacks(struct samply_stacks *stacks, struct tables *tables, struct json table)
{
    const bool has_offsets = json_has(table, "prefixOffset");
    struct json prefixes = json_member(table, has_offsets ? "prefixOffset" : "prefix"), prefix;
    stacks->rows.count = 0;
    JSON_EACH (frame, json_member(table, "frame")) {
        const int64_t row = (int64_t)stacks->rows.count;
        int64_t caller = json_take_element(&prefixes, &prefix) ? json_int_or(prefix, NO_ROW) : row;
        if (has_offsets)
            caller = caller == 0 ? NO_ROW : caller > 0 && caller <= row ? row - caller : row;
        struct samply_stack stack = {0};
        if (caller >= row)
            warn_of_reference(stacks->writer);
        else if (caller >= 0)
            stack = stacks->rows.items[caller];
        stack = push_frame(stacks, tables, stack, json_int_or(frame, NO_ROW));
        ARRAY_PUSH(&stacks->rows, stack);
    }
}

void samply_stacks_enter(struct samply_stacks *stacks, struct json holder)
{
    if (json_has(holder, "stringArray"))
        stacks->strings.count = 0;
    JSON_EACH (string, json_member(holder, "stringArray"))
        ARRAY_PUSH(&stacks->strings, json_text(string));
    if (!json_has(holder, "stackTable"))
        return;
    const struct json frames = json_member(holder, "frameTable");
    const struct json functions = json_member(holder, "funcTable");
    struct tables tables = {
        .function = read_column(frames, "func"),
        .address = read_column(frames, "address"),
        .line = read_column(frames, "line"),
        .inline_depth = read_column(frames, "inlineDepth"),
        .frame_library = read_column(frames, "lib"),
        .name = read_column(functions, "name"),
        .resource = read_column(functions, "resource"),
        .file = read_column(functions, "fileName"),
        .source = read_column(functions, "source"),
        .resource_library = read_column(json_member(holder, "resourceTable"), "lib"),
        .source_file = read_column(json_member(stacks->shared, "sources"), "filename"),
    };
    ARRAY_RESIZE(&tables.frames, tables.function.count);
    write_stacks(stacks, &tables, json_member(holder, "stackTable"));

    column *const all[] = {&tables.function,         &tables.address,       &tables.line,
                           &tables.inline_depth,     &tables.frame_library, &tables.name,
                           &tables.resource,         &tables.file,          &tables.source,
                           &tables.resource_library, &tables.source_file};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        ARRAY_CLEAR(all[i]);
    ARRAY_CLEAR(&tables.frames);
}

void samply_stacks_begin(struct samply_stacks *stacks, struct json profile)
{
    JSON_EACH (library, json_member(profile, "libs"))
        ARRAY_PUSH(&stacks->libraries, read_library(library));
    stacks->shared = json_member(profile, "shared");
    samply_stacks_enter(stacks, stacks->shared);
}

stack_id samply_stack(const struct samply_stacks *stacks, struct json row)
{
    const uint64_t position = (uint64_t)json_int_or(row, NO_ROW);
    if (position < stacks->rows.count)
        return stacks->rows.items[position].id;
    if (json_exists(row))
        warn_of_reference(stacks->writer);
    return 0;
}

void samply_stacks_clear(struct samply_stacks *stacks)
{
    ARRAY_CLEAR(&stacks->libraries);
    ARRAY_CLEAR(&stacks->strings);
    ARRAY_CLEAR(&stacks->rows);
}
