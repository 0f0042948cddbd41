/* A Swift name as a tree, between parsing and printing.
 *
 * The tree holds only what the simplified form shows, or what later operators need. Most nodes are
 * a format and the children that it mentions. Substitutions share nodes, so none ever changes. */
#ifndef IMPORT_SYMBOLS_DEMANGLE_SWIFT_TREE_H
#define IMPORT_SYMBOLS_DEMANGLE_SWIFT_TREE_H

#include "core/base/text.h"

/* One bit each, so that a set of kinds is a mask. */
enum swift_kind {
    /* Punctuation, which a later operator consumes. */
    EMPTY_LIST = 1 << 0,
    LIST_MARKER = 1 << 1, /* after a list's first item; also a parameter with no label */
    VARIADIC = 1 << 2,
    FILE_DISCRIMINATOR = 1 << 3,
    FUNCTION_ATTRIBUTE = 1 << 4,

    IDENTIFIER = 1 << 5,
    DECORATED_NAME = 1 << 6,
    LOCAL_NAME = 1 << 7,

    MODULE = 1 << 8,
    EXTENSION = 1 << 9, /* the extended type, a signature */

    /* Declarations, whose children are those of `enum declaration_part`. */
    CLASS = 1 << 10,
    NOMINAL = 1 << 11, /* a struct, enum, protocol or alias */
    FUNCTION = 1 << 12,
    STORAGE = 1 << 13, /* a variable or subscript; the format is its accessor, or empty */

    NAMELESS_ENTITY = 1 << 14, /* such as a closure; the first child is its context */

    SIMPLE_TYPE = 1 << 15,
    COMPOUND_TYPE = 1 << 16, /* needs parentheses before `?` or `.Type` */
    EXISTENTIAL = 1 << 17,   /* a list of protocols */
    TUPLE = 1 << 18,         /* a list of elements, each a type, a label and a VARIADIC */
    FUNCTION_TYPE = 1 << 19, /* its parameters, a list of attributes */
    GENERIC_TYPE = 1 << 20,  /* a type, a signature */

    SIGNATURE = 1 << 21,
    REQUIREMENT = 1 << 22,
    PARAMETER_MARKER = 1 << 23, /* the parameter, as it is declared */
    CONFORMANCE = 1 << 24,
    CONFORMANCE_REFERENCE = 1 << 25,
    RETROACTIVE_CONFORMANCE = 1 << 26,

    SYMBOL = 1 << 27, /* something made for an entity or a type, such as a thunk */
    LIST = 1 << 28,   /* the format is the separator */
    PHRASE = 1 << 29, /* any other part of a node */

    ANY_NAME = IDENTIFIER | DECORATED_NAME | LOCAL_NAME,
    ANY_NOMINAL = CLASS | NOMINAL,
    ANY_DECLARATION = ANY_NOMINAL | FUNCTION | STORAGE,
    ANY_ENTITY = ANY_DECLARATION | NAMELESS_ENTITY,
    ANY_TYPE = ANY_NOMINAL | SIMPLE_TYPE | COMPOUND_TYPE | EXISTENTIAL | TUPLE | FUNCTION_TYPE |
               GENERIC_TYPE,
    ANY_GLOBAL = ANY_ENTITY | ANY_TYPE | SYMBOL,
};

enum declaration_part {
    PART_CONTEXT,
    PART_NAME,
    PART_TYPE,   /* of a function that has one */
    PART_LABELS, /* a list, or none */
};

enum element_part {
    ELEMENT_TYPE,
    ELEMENT_LABEL,
};

/* In a format, %0 to %9 are children, and an absent one prints nothing. Besides:
 *   %t  the text
 *   %p  the first child, in parentheses if it is a compound type
 *   %m  the word for the first child's metatype
 *   %f  the parameters of this function type
 *   %s  "specialized ", the first time in a name */
struct swift_node {
    enum swift_kind kind;
    const char *format;
    struct text text;
    size_t count;
    const struct swift_node *children[];
};

typedef const struct swift_node *node_ref;

/* These two accept NULL, which stands for an optional part that is absent. */
static inline bool node_is(node_ref node, unsigned kinds)
{
    return node && (node->kind & kinds);
}

static inline node_ref node_child(node_ref node, size_t index)
{
    return node && index < node->count ? node->children[index] : NULL;
}

static inline node_ref node_without_signature(node_ref type)
{
    return node_is(type, GENERIC_TYPE) ? node_child(type, 0) : type;
}

/* False if the tree is too deep or too large. */
bool swift_print(node_ref root, struct buffer *out);

#endif
