/* The expressions of columns: the part of CLIPS that packages use. A zeroed one gives no value. */
#ifndef IMPORT_PACKAGE_EXPRESSION_H
#define IMPORT_PACKAGE_EXPRESSION_H

#include "core/base/hash.h"
#include "import/package/operand.h"

enum operation {
    OPERATION_CONSTANT,
    OPERATION_VARIABLE,
    OPERATION_UNKNOWN, /* a function or a variable; it gives no value */
    OPERATION_IF,      /* a condition, a value, and perhaps another */
    OPERATION_SWITCH,  /* a value, pairs of a key and a value, and perhaps a default */
    OPERATION_AND,
    OPERATION_OR,
    OPERATION_NOT,
    OPERATION_SAME,
    OPERATION_DIFFERENT,
    OPERATION_JOIN,
    OPERATION_EQUAL, /* from here on, numbers are compared */
    OPERATION_UNEQUAL,
    OPERATION_LESS,
    OPERATION_AT_MOST,
    OPERATION_GREATER,
    OPERATION_AT_LEAST,
    OPERATION_ADD, /* from here on, numbers are combined */
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_QUOTIENT,
    OPERATION_REMAINDER,
};

/* Nodes lie in prefix order: a call is followed by its arguments. */
struct expression_node {
    enum operation operation;
    size_t size; /* in nodes, with all its arguments */
    size_t variable;
    struct operand constant;
};

struct expression {
    char *source; /* the constants point into it */
    ARRAY(struct expression_node) nodes;
    struct error doubt; /* the first function or variable that is not known */
};

/* A variable's number in `variables`, less one, is its place among the bindings. Call
 * expression_clear() whether or not this succeeds. */
bool expression_parse(struct expression *expression, const char *source,
                      const struct interner *variables, struct error *error);
void expression_clear(struct expression *expression);

/* Holds the texts that evaluations make. A zeroed one is ready. */
struct evaluation {
    const struct operand *bindings;
    const char *problem; /* why there was no value, if that was the package's mistake */
    ARRAY(char *) texts;
};

struct operand expression_evaluate(const struct expression *expression,
                                   struct evaluation *evaluation);

/* Takes over the buffer's text. */
struct text evaluation_keep(struct evaluation *evaluation, struct buffer *buffer);

/* Ends the life of every text given so far. */
void evaluation_clear(struct evaluation *evaluation);

#endif
