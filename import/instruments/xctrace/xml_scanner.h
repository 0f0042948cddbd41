/* Cuts XML into blocks of tags. It knows nothing of the reader of those, so it can run ahead. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_XML_SCANNER_H
#define IMPORT_INSTRUMENTS_XCTRACE_XML_SCANNER_H

#include "core/base/hash.h"
#include "import/common/io/source.h"

#define XML_MAX_ATTRIBUTES 64
#define XML_MAX_TOKEN_BYTES ((size_t)16 << 20) /* of a tag and the text before it */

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

/* A tag, and the text before it. */
struct xml_token {
    struct text text, name;
    uint32_t name_number;     /* from 1, and the same for the same name */
    uint32_t reference_count; /* of those that follow it */
    uint32_t attribute_count;
    enum xml_kind kind;
};

/* Exactly <name ref="123"/>, which nine tags in ten are. */
struct xml_reference {
    uint32_t id, offset; /* in the window */
};

/* A zeroed block is empty. Its texts are decoded, and lie in its window. */
struct xml_block {
    struct buffer window;
    ARRAY(struct xml_token) tokens;
    ARRAY(struct xml_attribute) attributes; /* of all tokens, in order */
    ARRAY(struct xml_reference) references; /* likewise */
    double fraction;                        /* of the source, that had been read */
    bool is_last;
    bool is_too_long; /* it is the last because of the limit, and not of the source */
};

/* Start with `window_bytes`, and either `source` or `rest`. */
struct xml_scanner {
    struct source *source;
    size_t window_bytes; /* it grows if a token needs it to */
    struct text rest;    /* what is left of the previous block's window */
    bool has_whole_tokens_left, has_ended;
    struct interner names;
    uint32_t last_name, next_names[256];
    struct buffer character;
};

/* Replaces what the block held. The previous block must be another, and be as it was left. */
void xml_scan(struct xml_scanner *scanner, struct xml_block *block);

void xml_scanner_clear(struct xml_scanner *scanner);
void xml_block_clear(struct xml_block *block);

#endif
