/* The words of patterns and expressions, which are those of CLIPS. */
#ifndef IMPORT_PACKAGE_TOKEN_H
#define IMPORT_PACKAGE_TOKEN_H

#include "core/base/text.h"

enum token_type {
    TOKEN_END,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_AND,      /* the & of `?name&2` */
    TOKEN_STRING,   /* its text has no quotes or escapes */
    TOKEN_VARIABLE, /* its text has no question mark */
    TOKEN_WORD,     /* a number or a symbol */
    TOKEN_UNENDED_STRING,
};

struct token {
    enum token_type type;
    struct text text; /* within the source */
};

/* Takes the next token off the source. Undoes a string's escapes in place, so the source can be
 * read only once. */
struct token token_next(char **source);

#endif
