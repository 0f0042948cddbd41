/* Parses JSON into views of its text.
 *
 * A value is a small struct that is passed by copy. It points into the text and into the parser, so
 * it lasts until either changes. A parser that is used again allocates nothing, and it does not
 * recurse, so any depth can be read. Passing over a value takes one step, whatever it holds.
 *
 * What programs write by mistake is read as it was meant: a comma before a closing bracket,
 * comments, single quotes, control characters other than newlines in strings, leading zeros, True
 * and NULL, NaN and Infinity. Of members that share a key, the last stands. */
#ifndef IMPORT_COMMON_JSON_PARSER_H
#define IMPORT_COMMON_JSON_PARSER_H

#include "core/base/hash.h"

enum json_type {
    JSON_NULL, /* or missing */
    JSON_BOOLEAN,
    JSON_INTEGER,
    JSON_REAL, /* it has a point or an exponent, or is not finite */
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
};

/* A zeroed one is null. values.h reads it; only `type` is for others. */
struct json {
    union {
        const char *text;         /* with escapes undone; of a flat array, from its first element */
        const struct json *nodes; /* of a container: all within it, keys too, in the text's order */
    };
    uint32_t length; /* of the text, or of the nodes */
    uint8_t type;    /* enum json_type */
    bool is_flat;    /* an array of only numbers and words, which takes no memory for them */
};

#define NO_JSON ((struct json){{NULL}})

/* A zeroed one is ready. */
struct json_parser {
    /* The latest value departs from JSON as PyTorch's profiler does, which leaves the backslashes
     * of Windows paths unescaped, and prints inf and nan as C does. */
    bool is_repaired;

    ARRAY(struct json) nodes;
    ARRAY(uint32_t) key_slots;
    struct buffer unescaped;
};

/* False unless the text is one value, of less than 4 GiB, with perhaps spaces around it. */
bool json_parse(struct json_parser *parser, struct text text, struct json *value);

/* For many values that are to last together, and whose texts come to no more than `text_bytes`. */
void json_parser_reset(struct json_parser *parser, size_t text_bytes);

/* Parses the value that the text begins with, into the nodes from `nodes.count` on. Returns its
 * length, or 0 if it is damaged, cut or too deep. The nodes move, so views are made once all are
 * parsed. */
size_t json_parse_another(struct json_parser *parser, struct text text, uint32_t max_depth);

void json_parser_clear(struct json_parser *parser);

static inline bool json_is_space(int c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/* Each takes the next item off a copy of its container, and is false for any other type. Arrays
 * that run side by side are walked so; for one, there are the macros below. */
bool json_take_element(struct json *array, struct json *element);

/* How many nodes follow it as its own. */
static inline uint32_t json_inner_count(const struct json *node)
{
    return node->type >= JSON_ARRAY && !node->is_flat ? node->length : 0;
}

static inline void json_view(const struct json *node, struct json *value)
{
    *value = *node;
    if (node->type >= JSON_ARRAY && !node->is_flat)
        value->nodes = node + 1;
}

static inline const struct json *json_take_node(struct json *container)
{
    const struct json *node = container->nodes;
    container->nodes += 1 + json_inner_count(node);
    container->length -= 1 + json_inner_count(node);
    return node;
}

static inline struct json json_value_at(const struct json_parser *parser, size_t node)
{
    struct json value;
    json_view(&parser->nodes.items[node], &value);
    return value;
}

struct json_member {
    struct text key;
    struct json value;
};

static inline bool json_take_member(struct json *object, struct json_member *member)
{
    while (object->type == JSON_OBJECT && object->length) {
        const struct json *key = json_take_node(object);
        member->key = (struct text){key->text, key->length};
        json_view(json_take_node(object), &member->value);
        if (key->type == JSON_STRING) /* or else a later member has replaced it */
            return true;
    }
    return false;
}

/* Each declares its first argument, as a struct json or a struct json_member. */
#define JSON_EACH(element, array)                       \
    for (struct json element##_rest = (array), element; \
         json_take_element(&element##_rest, &element);)

#define JSON_EACH_MEMBER(member, object)                                 \
    for (struct json_member member##_rest = {.value = (object)}, member; \
         json_take_member(&member##_rest.value, &member);)

#endif
