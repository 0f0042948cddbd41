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
    uint32_t name_number; /* from 1, and the same for the same name */
    uint32_t leaf_count;  /* of those that follow it */
    uint32_t attribute_count;
    enum xml_kind kind;
};

/* A childless element in one of two exact forms, which nine in ten have: <name ref="1"/>, or a
 * number, <name id="1" fmt="...">2</name>. A token is six times as much to pass between cores. */
struct xml_leaf {
    uint32_t id;
    uint32_t offset : 31; /* in the window */
    uint32_t is_number : 1;
};

struct xml_number {
    uint64_t value;
    uint32_t name_number;
};

/* A zeroed block is empty. Its texts are decoded, and lie in its window. */
struct xml_block {
    struct buffer window;
    ARRAY(struct xml_token) tokens;
    ARRAY(struct xml_attribute) attributes; /* of all tokens, in order */
    ARRAY(struct xml_leaf) leaves;          /* likewise */
    ARRAY(struct xml_number) numbers;       /* of the leaves that have one */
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

/* Scans a tag of a leaf after all, from `offset`. Returns the offset of what follows. */
size_t xml_scan_leaf(const struct xml_block *block, size_t offset, struct xml_token *token,
                     struct xml_attribute attributes[static 2]);

void xml_scanner_clear(struct xml_scanner *scanner);
void xml_block_clear(struct xml_block *block);

#endif
