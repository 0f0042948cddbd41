/* A cell of Instruments' call tree, in any locale: "1.50 min  100.0%", "1 234,5ms", "96.08 Gc". */
#ifndef IMPORT_STACKS_QUANTITY_H
#define IMPORT_STACKS_QUANTITY_H

#include "core/base/units.h"

/* What one of a number is worth. */
struct measure {
    enum unit unit; /* UNIT_COUNT where nothing says */
    int64_t size;
};

struct quantity {
    int64_t amount;
    int64_t rounding; /* what the last digit is worth */
    enum unit unit;
    bool has_percentage;
};

/* `bare` is the measure of a number that has no unit. A dash is 0. */
bool parse_quantity(struct text cell, struct measure bare, struct quantity *quantity);

#endif
