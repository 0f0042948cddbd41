/* Frames and stacks. Frames come innermost first, in one of five shapes:
 *
 *   Xcode 12 to 14.2   <backtrace> of <text-addresses>; only `fmt` names the innermost
 *   14.3 and later     <backtrace> or <text-backtrace> of <frame>
 *   26.4               <tagged-backtrace> around a <backtrace>
 *   27                 <tagged-backtrace> of <frame>
 *   raw tables         <kperf-bt> of <text-addresses>, and the PC in <text-address> */
#include "core/base/arith.h"
#include "import/common/stack_limit.h"
#include "import/instruments/xctrace/elements.h"

/* In a frame's item, above its id. */
#define MARKED_INLINED (UINT64_C(1) << 32)

struct binary {
    image_id image;
    uint64_t load_address;
    bool is_arm;
};

struct path_step {
    frame_id frame;
    stack_id stack; /* that ends in it */
};

uint64_t binary_add(struct elements *elements)
{
    const struct xml *xml = elements->xml;
    const struct text name = xml_attribute(xml, "name"), path = xml_attribute(xml, "path");
    uint8_t uuid[UUID_BYTES];
    const struct image image = {
        .path = !name.length || text_equal(text_basename(path), name) ? path : name,
        .uuid = parse_uuid(xml_attribute(xml, "UUID"), uuid) ? uuid : NULL,
    };
    const struct binary binary = {writer_image(elements->writer, &image),
                                  xml_address(xml_attribute(xml, "load-addr")),
                                  text_starts_with(xml_attribute(xml, "arch"), "arm64")};
    ARRAY_PUSH(&elements->binaries, binary);
    return elements->binaries.count - 1;
}

struct item source_item(struct elements *elements, const struct row_element *element)
{
    const struct item path = element_child(element, ITEM_VALUE, CELL_TEXT);
    const struct text file = path.role ? text_of_item(elements, path) : TEXT("");
    const uint32_t line = element->number <= UINT32_MAX ? (uint32_t)element->number : 0;
    return (struct item){ITEM_SOURCE, CELL_NULL, items_keep(&elements->items, file, line)};
}

/* An unnamed frame has an address for its name. */
static struct text symbol_in(struct text name)
{
    return xml_address(name) || text_is(name, "0x0") ? NO_TEXT : name;
}

/* `addr` is mostly one past its instruction: a return address, or a sampled PC plus one. On arm64,
 * whose instructions are aligned, the low bits give the exceptions away. */
static uint64_t instruction_of(const struct row_element *frame, const struct binary *binary)
{
    const uint64_t low_bits = frame->number % 4;
    const bool is_exact = binary->is_arm && (low_bits == 3 || (low_bits == 0 && frame->is_first));
    return frame->number - !is_exact;
}

struct item frame_item(struct elements *elements, const struct row_element *element)
{
    struct frame frame = {.raw_symbol = symbol_in(element->label),
                          .address =
                              element->number ? element->number : xml_address(element->label)};
    const struct item owner = element_child(element, ITEM_BINARY, CELL_NULL);
    if (owner.role) {
        const struct binary *binary = &elements->binaries.items[owner.number];
        frame.image = binary->image;
        frame.has_offset = binary->load_address && element->number > binary->load_address;
        if (frame.has_offset)
            frame.image_offset = instruction_of(element, binary) - binary->load_address;
    }
    const struct item source = element_child(element, ITEM_SOURCE, CELL_NULL);
    if (source.role) {
        frame.line = items_get(&elements->items, source, &elements->piece);
        frame.file = buffer_text(&elements->piece);
    }
    const uint64_t mark = element->is_marked_inlined ? MARKED_INLINED : 0;
    return (struct item){ITEM_FRAME, CELL_NULL, writer_frame(elements->writer, &frame) | mark};
}

struct item addresses_item(struct elements *elements, const struct row_element *element)
{
    struct buffer *list = &elements->joined;
    buffer_truncate(list, 0);
    for (struct text rest = text_trim(element->text); rest.length;) {
        struct text word = {rest.data, 0};
        while (word.length < rest.length && rest.data[word.length] > ' ')
            word.length++;
        uint64_t address;
        if (!text_to_uint(word, &address))
            return (struct item){ITEM_UNDEFINED};
        if (address &&
            list->length <= MAX_STACK_DEPTH * sizeof address) /* a 0 only ends the list */
            buffer_add(list, KEY_OF(address));
        rest = text_trim(text_skip(rest, word.length));
    }
    return (struct item){ITEM_ADDRESSES, CELL_NULL,
                         items_keep(&elements->items, buffer_text(list), 0)};
}

static frame_id unnamed_frame(struct elements *elements, uint64_t address)
{
    frame_id frame = map_get(&elements->frame_of_address, address);
    if (!frame) {
        frame = writer_frame(elements->writer, &(struct frame){.address = address});
        map_put(&elements->frame_of_address, address, frame);
    }
    return frame;
}

/* "work ← (2 other frames)" */
static struct text innermost_name(struct text label)
{
    for (size_t length = label.length; length-- > 0;)
        if (text_starts_with(text_skip(label, length), " \xE2\x86\x90 ("))
            return (struct text){label.data, length};
    return label;
}

static void list_addressed_frames(struct elements *elements, const struct row_element *element)
{
    const struct item pc = element_child(element, ITEM_PC, CELL_HEX);
    if (pc.number)
        ARRAY_PUSH(&elements->frames, unnamed_frame(elements, pc.number));
    for (size_t i = 0; i < element->child_count && elements->frames.count <= MAX_STACK_DEPTH; i++) {
        if (element->children[i].role != ITEM_ADDRESSES)
            continue;
        items_get(&elements->items, element->children[i], &elements->piece);
        for (size_t at = 0; at < elements->piece.length; at += sizeof(uint64_t)) {
            struct frame frame = {0};
            memcpy(&frame.address, elements->piece.data + at, sizeof frame.address);
            if (!pc.role && !elements->frames.count) {
                frame.raw_symbol = symbol_in(innermost_name(element->label));
                ARRAY_PUSH(&elements->frames, writer_frame(elements->writer, &frame));
            } else if (at || frame.address != pc.number) { /* the list may repeat the PC */
                ARRAY_PUSH(&elements->frames, unnamed_frame(elements, frame.address));
            }
        }
    }
}

/* The row's first, or 0. */
static owner_id thread_of_row(const struct elements *elements)
{
    const struct row_element row = {.children = elements->children.items,
                                    .child_count = elements->children.count};
    return (owner_id)element_child(&row, ITEM_VALUE, CELL_THREAD).number;
}

/* A thread's stack mostly begins as its last one did, and that part needs no lookups. */
static stack_id intern_frames(struct elements *elements, size_t depth)
{
    const size_t slot = thread_of_row(elements) % RECENT_PATHS;
    struct path_step *path = ARRAY_RESERVE(&elements->recent_paths[slot], depth);
    const frame_id *frames = elements->frames.items;
    const size_t known = MIN(depth, elements->recent_paths[slot].count);
    size_t step = 0;
    while (step < known && path[step].frame == frames[depth - 1 - step])
        step++;
    stack_id stack = step ? path[step - 1].stack : 0;
    for (; step < depth; step++) {
        stack = writer_stack_push(elements->writer, stack, frames[depth - 1 - step]);
        path[step] = (struct path_step){frames[depth - 1 - step], stack};
    }
    elements->recent_paths[slot].count = depth;
    return stack;
}

/* Frames at one address are one chain if any is marked: Xcode 27 marks the host, and not the
 * function that is inlined. Where the first of them comes again, the chain has called itself. */
static size_t list_joined_frames(struct writer *writer, const struct row_element *element,
                                 frame_id *frames)
{
    size_t depth = 0;
    for (size_t i = 0; i < element->child_count;) {
        const struct item *run = &element->children[i];
        if (run->role != ITEM_FRAME) {
            i++;
            continue;
        }
        const uint64_t address = writer_frame_address(writer, (frame_id)run->number);
        uint64_t marks = run->number;
        size_t length = 1;
        for (; address && i + length < element->child_count && length <= MAX_INLINE_DEPTH &&
               run[length].role == ITEM_FRAME && run[length].number != run->number &&
               writer_frame_address(writer, (frame_id)run[length].number) == address;
             length++)
            marks |= run[length].number;
        length = marks & MARKED_INLINED ? length : 1;
        frame_id chain[1 + MAX_INLINE_DEPTH];
        for (size_t at = 0; at < length; at++)
            chain[at] = (frame_id)run[length - 1 - at].number;
        frames[depth++] = writer_join_frames(writer, chain, length);
        i += length;
    }
    return depth;
}

struct item stack_item(struct elements *elements, const struct row_element *element)
{
    frame_id *frames = ARRAY_RESERVE(&elements->frames, element->child_count);
    size_t depth = 0;
    uint64_t marks = 0;
    for (size_t i = 0; i < element->child_count; i++)
        if (element->children[i].role == ITEM_FRAME) {
            frames[depth++] = (frame_id)element->children[i].number;
            marks |= element->children[i].number;
        }
    if (marks & MARKED_INLINED)
        depth = list_joined_frames(elements->writer, element, frames);
    elements->frames.count = depth;
    if (!depth) {
        const struct item wrapped = element_child(element, ITEM_VALUE, CELL_STACK);
        if (wrapped.role)
            return wrapped;
        list_addressed_frames(elements, element);
    }
    const stack_id stack =
        intern_frames(elements, stack_depth_kept(elements->writer, elements->frames.count));
    return (struct item){ITEM_VALUE, stack ? CELL_STACK : CELL_NULL, stack};
}
