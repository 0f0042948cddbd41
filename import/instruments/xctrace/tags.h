/* How each of xctrace's elements is read. A cell's tag is its engineering type. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_TAGS_H
#define IMPORT_INSTRUMENTS_XCTRACE_TAGS_H

#include "import/instruments/xctrace/items.h"

enum shape {
    SHAPE_UNKNOWN, /* a number if it reads as one; with children, its `fmt` */
    SHAPE_NUMBER,
    SHAPE_TEXT,
    SHAPE_WORD, /* the text is a code, and `fmt` says what it means */
    SHAPE_NULL,
    SHAPE_MESSAGE,
    SHAPE_PROCESS,
    SHAPE_THREAD,
    SHAPE_THREAD_NAME,
    SHAPE_STACK,
    SHAPE_ADDRESSES,
    SHAPE_FRAME,
    SHAPE_BINARY,
    SHAPE_SOURCE,
    SHAPE_STRUCTURE, /* a row, or what holds rows: never inside a value */
};

struct tag {
    enum shape shape;
    enum cell_type type; /* CELL_NULL if only a value can tell */
    enum item_role role;
};

struct tag tag_named(struct text name);

/* Whether digits in such an element are all that it has to say. */
static inline bool tag_is_integer(struct tag tag)
{
    return tag.shape == SHAPE_NUMBER && tag.type != CELL_REAL && tag.type != CELL_PERCENT &&
           tag.type != CELL_CORE;
}

static inline struct item integer_item(struct tag tag, uint64_t number)
{
    return (struct item){tag.role, tag.type ? tag.type : CELL_INTEGER, number};
}

#endif
