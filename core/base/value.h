/* One cell of a SQL row: a parameter, a column being written, or a result. */
#ifndef CORE_BASE_VALUE_H
#define CORE_BASE_VALUE_H

#include "core/base/text.h"

enum value_type {
    VALUE_NULL,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_BLOB,
};

struct value {
    enum value_type type;
    union {
        int64_t integer;
        double real;
        struct text text; /* borrowed; also a blob's bytes */
    };
};

#define NULL_VALUE ((struct value){.type = VALUE_NULL})

static inline struct value int_value(int64_t integer)
{
    return (struct value){.type = VALUE_INTEGER, .integer = integer};
}

/* NULL where the number is the one that stands for "not known". */
static inline struct value int_or_null(int64_t integer, int64_t unknown)
{
    return (struct value){.type = integer == unknown ? VALUE_NULL : VALUE_INTEGER,
                          .integer = integer};
}

static inline struct value id_value(uint32_t id)
{
    return int_or_null(id, 0);
}

static inline struct value real_value(double real)
{
    return (struct value){.type = VALUE_REAL, .real = real};
}

static inline struct value text_value(struct text text)
{
    return (struct value){.type = text.data ? VALUE_TEXT : VALUE_NULL, .text = text};
}

static inline struct value string_value(const char *string)
{
    return text_value(text_of(string));
}

static inline struct value blob_value(struct text bytes)
{
    return (struct value){.type = VALUE_BLOB, .text = bytes};
}

/* Expands to two arguments: an array of the given values, and their number. */
#define VALUES(...)                      \
    (const struct value[]){__VA_ARGS__}, \
        sizeof((const struct value[]){__VA_ARGS__}) / sizeof(struct value)

#endif
