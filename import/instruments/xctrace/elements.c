#include "import/instruments/xctrace/elements.h"

/* For the name of a parent that is the row, whose first tag may be missing. */
#define ROW_NAME UINT32_MAX

#define LEAVES_AHEAD 32 /* for prefetching what they refer to */

struct known_tag {
    struct tag is;
    bool is_known;
};

static inline struct tag current_tag(struct elements *elements)
{
    const uint32_t number = elements->xml->name_number;
    if (number >= elements->tags.count)
        ARRAY_RESIZE(&elements->tags, (size_t)number + 1);
    struct known_tag *tag = &elements->tags.items[number];
    if (!tag->is_known)
        *tag = (struct known_tag){tag_named(elements->xml->name), number != 0};
    return tag->is;
}

void elements_init(struct elements *elements, struct xml *xml, struct writer *writer,
                   struct error *error)
{
    *elements = (struct elements){.xml = xml, .writer = writer};
    items_init(&elements->items, error);
    ARRAY_RESERVE(&elements->children, 1);
}

void elements_clear(struct elements *elements)
{
    items_clear(&elements->items);
    ARRAY_CLEAR(&elements->tags);
    ARRAY_CLEAR(&elements->children);
    buffer_clear(&elements->labels);
    buffer_clear(&elements->piece);
    buffer_clear(&elements->joined);
    interner_clear(&elements->owner_labels);
    map_clear(&elements->label_of_owner);
    ARRAY_CLEAR(&elements->binaries);
    map_clear(&elements->frame_of_address);
    ARRAY_CLEAR(&elements->frames);
    for (size_t i = 0; i < RECENT_PATHS; i++)
        ARRAY_CLEAR(&elements->recent_paths[i]);
}

struct item element_child(const struct row_element *element, enum item_role role,
                          enum cell_type type)
{
    for (size_t i = 0; i < element->child_count; i++)
        if (element->children[i].role == role && element->children[i].type == type)
            return element->children[i];
    return (struct item){ITEM_UNDEFINED};
}

static void note_fault(struct elements *elements, enum fault fault)
{
    if (!elements->fault)
        elements->fault = fault;
    elements->fault_count++;
}

/* Returns where they go. Past the limit they are dropped, and so is the row. */
static inline struct item *add_children(struct elements *elements, size_t count)
{
    const size_t before = elements->children.count;
    ARRAY_RESERVE(&elements->children, before + count);
    if (before + count <= MAX_ROW_ELEMENTS)
        elements->children.count += count;
    else
        note_fault(elements, FAULT_TOO_LARGE);
    return elements->children.items + before;
}

static inline struct item follow(struct elements *elements, uint64_t id)
{
    const struct item item = items_find(&elements->items, id);
    if (!item.role) {
        if (!elements->fault)
            elements->unknown_id = id;
        note_fault(elements, FAULT_UNKNOWN_ID);
    }
    return item;
}

/* It stops at a number whose tag is new, or asks for more than its value. */
static inline void add_leaves(struct elements *elements)
{
    struct xml *xml = elements->xml;
    const size_t most = xml_count_leaves(xml), before = elements->children.count;
    const struct xml_leaf *leaves = xml->next_leaf;
    struct item *added = ARRAY_RESERVE(&elements->children, before + most) + before;
    size_t count = 0, number_count = 0;
    const size_t in_block = (size_t)(xml->block->leaves.items + xml->block->leaves.count - leaves);
    for (; count < most; count++) {
        if (count + LEAVES_AHEAD < in_block)
            items_prefetch(&elements->items, leaves[count + LEAVES_AHEAD].id);
        if (!leaves[count].is_number) {
            added[count] = follow(elements, leaves[count].id);
            continue;
        }
        const struct xml_number *number = &xml->next_number[number_count];
        if (number->name_number >= elements->tags.count)
            break;
        const struct tag tag = elements->tags.items[number->name_number].is;
        if (!tag_is_integer(tag))
            break;
        added[count] = integer_item(tag, number->value);
        items_define(&elements->items, leaves[count].id, added[count]);
        number_count++;
    }
    add_children(elements, count);
    xml_skip_leaves(xml, count, number_count);
}

/* Takes what the element needs of its attributes, which its children's will replace. */
static void read_attributes(struct elements *elements, struct row_element *element)
{
    const struct xml *xml = elements->xml;
    switch (element->tag.shape) {
    case SHAPE_NUMBER:
        if (element->tag.type == CELL_CORE)
            buffer_add(&elements->labels, xml_attribute(xml, "fmt"));
        break;
    case SHAPE_NULL:
    case SHAPE_ADDRESSES:
        break;
    case SHAPE_FRAME:
        buffer_add(&elements->labels, xml_attribute(xml, "name"));
        element->number = xml_address(xml_attribute(xml, "addr"));
        element->is_marked_inlined = text_is(xml_attribute(xml, "inlined"), "true");
        break;
    case SHAPE_BINARY:
        element->number = binary_add(elements);
        break;
    case SHAPE_SOURCE:
        text_to_uint(xml_attribute(xml, "line"), &element->number);
        break;
    default:
        buffer_add(&elements->labels, xml_attribute(xml, "fmt"));
    }
}

static struct item item_of(struct elements *elements, const struct row_element *element)
{
    switch (element->tag.shape) {
    case SHAPE_STACK:
        return stack_item(elements, element);
    case SHAPE_ADDRESSES:
        return addresses_item(elements, element);
    case SHAPE_FRAME:
        return frame_item(elements, element);
    case SHAPE_BINARY:
        return (struct item){ITEM_BINARY, CELL_NULL, element->number};
    case SHAPE_SOURCE:
        return source_item(elements, element);
    default:
        return value_item(elements, element);
    }
}

static void read_children(struct elements *elements, uint32_t parent_name, int depth);

/* With the scanner at the element's first tag. */
static struct item read_element(struct elements *elements, bool is_first, int depth)
{
    struct xml *xml = elements->xml;
    const size_t first_child = elements->children.count, label_start = elements->labels.length;
    const uint64_t faults_before = elements->fault_count;
    const struct text reference = xml_attribute(xml, "ref");
    uint64_t id = 0;
    const bool has_id = text_to_uint(reference.data ? reference : xml_attribute(xml, "id"), &id);
    struct row_element element = {current_tag(elements), .text = TEXT(""), .is_first = is_first};
    if (!reference.data)
        read_attributes(elements, &element);
    else if (!has_id)
        note_fault(elements, FAULT_MALFORMED);
    if (xml->kind == XML_OPEN) {
        read_children(elements, xml->name_number, depth + 1);
        element.text = xml->text;
    }
    element.label = text_skip(buffer_text(&elements->labels), label_start);
    element.children = elements->children.items + first_child;
    element.child_count = elements->children.count - first_child;

    struct item item = {ITEM_UNDEFINED};
    if (elements->fault_count == faults_before) {
        item = reference.data ? follow(elements, id) : item_of(elements, &element);
        if (!item.role)
            note_fault(elements, FAULT_MALFORMED);
    }
    if (has_id && !reference.data)
        items_define(&elements->items, id, item);
    elements->children.count = first_child;
    if (element.label.length)
        buffer_truncate(&elements->labels, label_start);
    return item;
}

/* A closing tag that is not the parent's. Returns whether the parent ends here all the same. */
static bool recover_at_close(struct elements *elements, int depth)
{
    note_fault(elements, FAULT_MALFORMED);
    if (current_tag(elements).shape == SHAPE_STRUCTURE)
        xml_hold(elements->xml);
    return depth > 0 || elements->xml->is_held;
}

static void read_children(struct elements *elements, uint32_t parent_name, int depth)
{
    struct xml *xml = elements->xml;
    const size_t first_child = elements->children.count;
    for (;;) {
        add_leaves(elements);
        const enum xml_kind kind = xml_next(xml);
        if (kind == XML_CLOSE) {
            if ((parent_name == ROW_NAME ? text_is(xml->name, "row")
                                         : xml->name_number == parent_name) ||
                recover_at_close(elements, depth))
                return;
            continue;
        }
        const bool is_tag = kind <= XML_EMPTY;
        if (kind == XML_END || (is_tag && current_tag(elements).shape == SHAPE_STRUCTURE)) {
            note_fault(elements, FAULT_MALFORMED);
            xml_hold(xml);
            return;
        }
        if (!is_tag || depth == MAX_ROW_DEPTH) {
            note_fault(elements, is_tag ? FAULT_TOO_LARGE : FAULT_MALFORMED);
        } else {
            const struct item item =
                read_element(elements, elements->children.count == first_child, depth);
            *add_children(elements, 1) = item;
        }
    }
}

enum fault elements_read_row(struct elements *elements)
{
    elements->fault = FAULT_NONE;
    elements->children.count = 0;
    if (elements->xml->kind == XML_OPEN || elements->xml->is_held)
        read_children(elements, ROW_NAME, 0);
    return elements->fault;
}
