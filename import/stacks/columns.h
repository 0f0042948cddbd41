/* The columns of a call tree from Instruments, which depend on the version, the instrument and what
 * the user chose to show:
 *
 *     Running Time | Self        |   | Symbol Name     Xcode 4 to 6; Export Track gives it as CSV
 *     Running Time | Self (ms)   |   | Symbol Name     Xcode 7
 *     Weight       | Self Weight |   | Symbol Name     later; time or cycles
 *     Weight       | Self Weight | Symbol Names        Xcode 16
 *     Bytes Used   | Count       |   | Symbol Name     Allocations; both include the children
 */
#ifndef IMPORT_STACKS_COLUMNS_H
#define IMPORT_STACKS_COLUMNS_H

#include "import/stacks/quantity.h"

#define NO_COLUMN (-1)

struct columns {
    char separator;
    int total, self, library, symbol;
    bool ends_in_symbol;
    struct measure bare; /* of a total that has no unit */
};

/* False, with nothing changed, if the line is no header. */
bool columns_from_header(struct text line, struct columns *columns);

/* For rows whose header was left behind. False, likewise, if the line is not surely such a row. */
bool columns_from_row(struct text line, struct columns *columns);

struct row_cells {
    struct quantity total, self;
    bool has_self;
    struct text library;
    struct text symbol; /* with its indent */
};

/* The cells point into `scratch`. */
bool columns_read_row(const struct columns *columns, struct text line, struct buffer *scratch,
                      struct row_cells *cells);

#endif
