#include "import/instruments/xctrace/elements.h"

#define REFERENCES_AT_ONCE 128
#define ROW_TAG 1

static uint32_t tag_number(struct elements *elements, struct text name)
{
    bool is_new;
    const uint32_t number = interner_add(&elements->tag_names, name, &is_new);
    if (is_new)
        ARRAY_PUSH(&elements->tags, tag_named(name));
    return number;
}

void elements_init(struct elements *elements, struct xml *xml, struct writer *writer,
                   struct error *error)
{
    *elements = (struct elements){.xml = xml, .writer = writer};
    items_init(&elements->items, error);
    ARRAY_RESERVE(&elements->children, 1);
    tag_number(elements, TEXT("row")); /* the first, and so ROW_TAG */
}

void elements_clear(struct elements *elements)
{
    items_clear(&elements->items);
    interner_clear(&elements->tag_names);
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

/* All are scanned before any is looked up, so that the waits for memory overlap. */
static inline void add_references(struct elements *elements)
{
    uint64_t ids[REFERENCES_AT_ONCE];
    const size_t count = xml_take_references(elements->xml, ids, COUNT_OF(ids));
    struct item *added = add_children(elements, count);
    for (size_t i = 0; i < count; i++)
        added[i] = follow(elements, ids[i]);
}

static bool is_structure(const struct elements *elements, uint32_t tag)
{
    return elements->tags.items[tag - 1].shape == SHAPE_STRUCTURE;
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

static void read_children(struct elements *elements, uint32_t parent_tag, int depth);

/* With the scanner at the element's first tag. */
static struct item read_element(struct elements *elements, uint32_t tag, bool is_first, int depth)
{
    struct xml *xml = elements->xml;
    const size_t first_child = elements->children.count, label_start = elements->labels.length;
    const uint64_t faults_before = elements->fault_count;
    const struct text reference = xml_attribute(xml, "ref");
    uint64_t id = 0;
    const bool has_id = text_to_uint(reference.data ? reference : xml_attribute(xml, "id"), &id);
    struct row_element element = {elements->tags.items[tag - 1], .text = TEXT(""),
                                  .is_first = is_first};
    if (!reference.data)
        read_attributes(elements, &element);
    else if (!has_id)
        note_fault(elements, FAULT_MALFORMED);
    if (xml->kind == XML_OPEN) {
        read_children(elements, tag, depth + 1);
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
    if (is_structure(elements, tag_number(elements, elements->xml->name)))
        xml_hold(elements->xml);
    return depth > 0 || elements->xml->is_held;
}

static void read_children(struct elements *elements, uint32_t parent_tag, int depth)
{
    struct xml *xml = elements->xml;
    const size_t first_child = elements->children.count;
    for (;;) {
        add_references(elements);
        const enum xml_kind kind = xml_next(xml);
        if (kind == XML_CLOSE) {
            if (text_equal(xml->name, interner_key(&elements->tag_names, parent_tag)) ||
                recover_at_close(elements, depth))
                return;
            continue;
        }
        const uint32_t tag = kind <= XML_EMPTY ? tag_number(elements, xml->name) : 0;
        if (kind == XML_END || (tag && is_structure(elements, tag))) {
            note_fault(elements, FAULT_MALFORMED);
            xml_hold(xml);
            return;
        }
        if (!tag || depth == MAX_ROW_DEPTH) {
            note_fault(elements, tag ? FAULT_TOO_LARGE : FAULT_MALFORMED);
        } else {
            const struct item item =
                read_element(elements, tag, elements->children.count == first_child, depth);
            *add_children(elements, 1) = item;
        }
    }
}

enum fault elements_read_row(struct elements *elements)
{
    elements->fault = FAULT_NONE;
    elements->children.count = 0;
    if (elements->xml->kind == XML_OPEN || elements->xml->is_held)
        read_children(elements, ROW_TAG, 0);
    return elements->fault;
}
