/* Instruments' engineering types. The files name them, but do not say how a bundle stores any. */
#ifndef IMPORT_INSTRUMENTS_TABLES_TYPES_H
#define IMPORT_INSTRUMENTS_TABLES_TYPES_H

#include "import/instruments/tables/cell.h"

enum encoding {
    ENCODED_UNKNOWN, /* and read as a number */
    ENCODED_NUMBER,
    ENCODED_FIXED_POINT, /* in billionths, biased by 2^63 - 1 */
    ENCODED_DATE,        /* Unix ns with the same bias */
    ENCODED_STRING,
    ENCODED_THREAD_NAME, /* a string in the high half, and its thread in the low */
    ENCODED_PROCESS,
    ENCODED_THREAD,
    ENCODED_NARRATIVE, /* typed pieces, read as one text */
    ENCODED_ANY,       /* one typed piece, which keeps its type */
    ENCODED_BACKTRACE,
    ENCODED_TAGGED_BACKTRACE,
    ENCODED_RAW_CALLSTACK,
    ENCODED_UNKNOWN_STACK,
    ENCODED_TEXT_SYMBOL, /* an array of a process and an address */
    ENCODED_LOCATION,    /* an image in the high half, and an offset in the low */
    ENCODED_UUID,
    ENCODED_NUMBER_LIST,
    ENCODED_SOCKET_ADDRESS, /* an array that holds the bytes of a struct sockaddr */
    ENCODED_CODE,           /* only an export says what it means */
};

struct engineering_type {
    enum encoding encoding;
    enum cell_type cell_type;
    uint8_t width_bytes; /* used only for a store that has no descriptor */
};

/* These take names such as "XRDurationTypeID" and "duration". */
struct engineering_type engineering_type_in_bundle(struct text name);
struct engineering_type engineering_type_in_export(struct text name);

/* Takes a name of either form. */
enum column_use engineering_type_use(struct text name);

#endif
