/* Instruments' tables as typed rows, whichever file carried them. */
#ifndef IMPORT_INSTRUMENTS_TABLES_CELL_H
#define IMPORT_INSTRUMENTS_TABLES_CELL_H

#include "core/model/model.h"
#include "core/model/notation.h"

/* What the mapping needs to know of Instruments' some 280 engineering types. */
enum cell_type {
    CELL_NULL,
    CELL_TEXT,
    CELL_THREAD,
    CELL_PROCESS,
    CELL_STACK,
    CELL_REAL,
    CELL_PERCENT, /* a real */
    CELL_INTEGER, /* this and the rest are in `number` */
    CELL_HEX,     /* an address, argument or identifier */
    CELL_TIME,
    CELL_DURATION,
    CELL_CPU_TIME, /* also in ns, but never the length of the row itself */
    CELL_CYCLES,
    CELL_EVENTS,
    CELL_CORE,
    CELL_BYTES,
    CELL_BYTES_PER_SECOND,
    CELL_DATE,
};

/* What a column's engineering type makes its text good for. */
enum column_use {
    USE_ANY,
    USE_NAME,  /* a kind of event, an operation or a label */
    USE_LANE,  /* a device or a channel, which many events share */
    USE_PROSE, /* a sentence or a path */
    USE_TINT,
};

struct table_column {
    const char *mnemonic;
    enum cell_type type; /* CELL_NULL if it differs from row to row */
    enum column_use use;
};

struct cell {
    enum cell_type type;
    /* A thread or process. For a narrative, which is text, the first thread that it mentions. */
    owner_id owner;
    union {
        uint64_t number;
        double real;
        struct text text; /* borrowed until the row has been added */
        stack_id stack;
    };
};

static inline bool cell_is_integer(const struct cell *cell)
{
    return cell->type >= CELL_INTEGER;
}

enum notation cell_notation(enum cell_type type);

#endif
