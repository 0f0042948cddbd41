/* What a variable is bound to, and what an expression gives. A zeroed operand is no value. */
#ifndef IMPORT_PACKAGE_OPERAND_H
#define IMPORT_PACKAGE_OPERAND_H

#include "core/base/text.h"

#define MAX_VARIABLES 64 /* in a schema */

enum operand_type {
    OPERAND_NONE,
    OPERAND_BOOLEAN,
    OPERAND_INTEGER,
    OPERAND_REAL,
    OPERAND_TEXT,
    OPERAND_THREAD, /* `integer` is its owner_id */
    OPERAND_PROCESS,
    OPERAND_STACK,
};

/* The texts are borrowed. */
struct operand {
    enum operand_type type;
    int64_t integer;
    double real;
    struct text text;   /* also of a number, if it was read from text */
    struct text string; /* the kdebug string with this id, at the moment it was bound */
};

static inline struct operand integer_operand(int64_t integer)
{
    return (struct operand){OPERAND_INTEGER, .integer = integer};
}

static inline struct operand text_operand(struct text text)
{
    return (struct operand){OPERAND_TEXT, .text = text};
}

static inline bool operand_is_number(const struct operand *operand)
{
    return operand->type == OPERAND_INTEGER || operand->type == OPERAND_REAL;
}

static inline double operand_real(const struct operand *operand)
{
    return operand->type == OPERAND_REAL ? operand->real : (double)operand->integer;
}

/* A number if it looks like one, in decimal or hexadecimal, and otherwise the text. Integers up to
 * 2^64 are kept as their bit pattern, as kdebug's arguments are. */
struct operand operand_parse(struct text text);

/* The same type and the same value. */
bool operand_equal(const struct operand *a, const struct operand *b);

void operand_render(const struct operand *operand, struct buffer *out);

#endif
