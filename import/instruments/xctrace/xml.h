/* A reader for the XML that xctrace writes, which runs to gigabytes and is not always well formed.
 *
 * It gives one tag at a time, with the text that came before it. On well-formed UTF-8 it agrees
 * with expat, except that it skips a DTD: an entity that XML does not predefine stays as it is
 * written, and nothing external is read. Whether tags match is the caller's business. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_XML_H
#define IMPORT_INSTRUMENTS_XCTRACE_XML_H

#include "core/base/worker.h"
#include "import/common/numbers.h"
#include "import/instruments/xctrace/xml_scanner.h"

#define XML_WINDOW_BYTES ((size_t)512 << 10)
#define XML_BLOCK_COUNT 8

/* It must not move. */
struct xml {
    /* The current tag. Its texts are decoded, and last until xml_next() is called. */
    enum xml_kind kind;
    struct text name;
    uint32_t name_number; /* or 0, for a reference that was not taken as a leaf */
    struct text text;
    const struct xml_attribute *attributes;
    size_t attribute_count;
    bool is_held;

    const struct xml_block *block; /* that it is in */
    size_t token_count;            /* that have been given of it */
    const struct xml_attribute *next_attribute;
    const struct xml_leaf *next_leaf;
    const struct xml_number *next_number;
    size_t leaf_count;   /* before the next token */
    size_t close_offset; /* of the rest of the leaf that the current tag opens; or 0 */
    struct xml_attribute leaf_attributes[2];

    struct worker worker;
    struct xml_block blocks[XML_BLOCK_COUNT];
    WORKER_GAP;
    struct xml_scanner scanner; /* the worker's */
};

/* Until xml_clear(), another thread may be reading the source. */
void xml_init(struct xml *xml, struct source *source, size_t window_bytes);

/* Scans a copy of the text. */
void xml_init_text(struct xml *xml, struct text text);

void xml_clear(struct xml *xml);

enum xml_kind xml_next(struct xml *xml);

/* Why the source ended early, once it has; or NULL. */
const char *xml_failure(const struct xml *xml);

static inline bool xml_is_too_long(const struct xml *xml)
{
    return xml->kind == XML_END && xml->block->is_too_long;
}

/* How many leaves come next. They are at `next_leaf`, and their numbers at `next_number`. This is
 * only a short cut: xml_next() gives them too. */
static inline size_t xml_count_leaves(const struct xml *xml)
{
    return xml->is_held || xml->close_offset ? 0 : xml->leaf_count;
}

/* The current tag is not set. */
static inline void xml_skip_leaves(struct xml *xml, size_t count, size_t number_count)
{
    xml->next_leaf += count;
    xml->leaf_count -= count;
    xml->next_number += number_count;
}

/* Makes xml_next() give the current tag again. */
static inline void xml_hold(struct xml *xml)
{
    xml->is_held = true;
}

static inline bool xml_begins(const struct xml *xml, const char *name)
{
    return xml->kind <= XML_EMPTY && text_is(xml->name, name);
}

static inline bool xml_closes(const struct xml *xml, const char *name)
{
    return xml->kind == XML_CLOSE && text_is(xml->name, name);
}

/* No text if the current tag has no such attribute. */
static inline struct text xml_attribute(const struct xml *xml, const char *name)
{
    for (size_t i = 0; i < xml->attribute_count; i++)
        if (text_is(xml->attributes[i].name, name))
            return xml->attributes[i].value;
    return NO_TEXT;
}

/* The value of an attribute such as addr="0x1f", or 0. */
static inline uint64_t xml_address(struct text value)
{
    uint64_t address;
    return parse_address(value, &address) ? address : 0;
}

#endif
