#include "import/instruments/xctrace/tags.h"

#include "import/instruments/tables/types.h"

/* Those that are no engineering type, or are only ever a part of one. */
static const struct {
    struct tag tag;
    const char *names;
} parts[] = {
    {{SHAPE_STRUCTURE, CELL_NULL, ITEM_VALUE}, "row schema node trace-query-result trace-toc"},
    {{SHAPE_NULL, CELL_NULL, ITEM_VALUE}, "sentinel"},
    {{SHAPE_NUMBER, CELL_INTEGER, ITEM_PID}, "pid"},
    {{SHAPE_NUMBER, CELL_INTEGER, ITEM_TID}, "tid"},
    {{SHAPE_NUMBER, CELL_HEX, ITEM_PC}, "text-address"},
    {{SHAPE_ADDRESSES, CELL_NULL, ITEM_VALUE}, "text-addresses"},
    {{SHAPE_FRAME, CELL_NULL, ITEM_VALUE}, "frame"},
    {{SHAPE_BINARY, CELL_NULL, ITEM_VALUE}, "binary"},
    {{SHAPE_SOURCE, CELL_NULL, ITEM_VALUE}, "source"},
};

static enum shape shape_of(enum encoding encoding)
{
    switch (encoding) {
    case ENCODED_NUMBER:
    case ENCODED_FIXED_POINT:
        return SHAPE_NUMBER;
    case ENCODED_STRING:
    case ENCODED_NUMBER_LIST:
        return SHAPE_TEXT;
    case ENCODED_CODE:
    case ENCODED_SOCKET_ADDRESS:
        return SHAPE_WORD;
    case ENCODED_NARRATIVE:
        return SHAPE_MESSAGE;
    case ENCODED_PROCESS:
        return SHAPE_PROCESS;
    case ENCODED_THREAD:
        return SHAPE_THREAD;
    case ENCODED_THREAD_NAME:
        return SHAPE_THREAD_NAME;
    case ENCODED_BACKTRACE:
    case ENCODED_RAW_CALLSTACK:
        return SHAPE_STACK;
    default:
        return SHAPE_UNKNOWN;
    }
}

struct tag tag_named(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (is_among(name, parts[i].names))
            return parts[i].tag;
    const struct engineering_type type = engineering_type_in_export(name);
    const enum shape shape = shape_of(type.encoding);
    return (struct tag){shape, shape == SHAPE_UNKNOWN ? CELL_NULL : type.cell_type, ITEM_VALUE};
}
