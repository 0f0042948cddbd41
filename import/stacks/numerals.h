/* Numbers in the text of call trees, whatever the locale of the program or of their writer. */
#ifndef IMPORT_STACKS_NUMERALS_H
#define IMPORT_STACKS_NUMERALS_H

#include "core/base/units.h"
#include "import/common/numbers.h"
#include "import/common/scanner.h"

/* Of one weight, and of all in a file: sums of them cannot overflow. */
#define MAX_WEIGHT (INT64_C(1) << 62)

/* Digits and nothing else, up to MAX_WEIGHT. */
bool parse_count(struct text text, int64_t *count);

/* A count as a script may print it: 12, 12.5 or 1.25e+06. */
struct real_count {
    int64_t whole;
    double fraction;
};

bool parse_real_count(struct text text, struct real_count *count);

#endif
