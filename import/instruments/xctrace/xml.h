/* A scanner for the XML that xctrace writes, which runs to gigabytes and is not always well formed.
 *
 * It gives one tag at a time, with the text that came before it. On well-formed UTF-8 it agrees
 * with expat, except that it skips a DTD: an entity that XML does not predefine stays as it is
 * written, and nothing external is read. Whether tags match is the caller's business. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_XML_H
#define IMPORT_INSTRUMENTS_XCTRACE_XML_H

#include "import/common/io/source.h"
#include "import/common/numbers.h"

#define XML_MAX_ATTRIBUTES 64
#define XML_MAX_TOKEN_BYTES ((size_t)16 << 20) /* of a tag and the text before it */
#define XML_WINDOW_BYTES ((size_t)128 << 10)

enum xml_kind {
    XML_OPEN,
    XML_EMPTY, /* <name/> */
    XML_CLOSE,
    XML_BROKEN, /* began like a tag */
    XML_END,
};

struct xml_attribute {
    struct text name, value;
};

struct xml {
    /* The current tag. Its texts are decoded, and last until the scanner moves. */
    enum xml_kind kind;
    struct text name;
    struct text text;
    struct xml_attribute attributes[XML_MAX_ATTRIBUTES];
    size_t attribute_count;
    bool is_held;
    bool is_too_long; /* XML_END came from the limit, and not from the source */

    struct source *source;
    char *window; /* ends in NULs, which stop every scan */
    size_t window_bytes;
    char *next, *end;
    struct buffer character;
};

/* The window grows from `window_bytes` if a token needs it to. */
void xml_init(struct xml *xml, struct source *source, size_t window_bytes);

/* Scans a copy of the text. */
void xml_init_text(struct xml *xml, struct text text);

void xml_clear(struct xml *xml);

enum xml_kind xml_next(struct xml *xml);

/* Moves past as many tags as are exactly <name ref="123"/>, which nine in ten are, and returns
 * their number. Any other is left for xml_next(), which reads all forms. The current tag is not
 * set. */
size_t xml_take_references(struct xml *xml, uint64_t *ids, size_t most);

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
