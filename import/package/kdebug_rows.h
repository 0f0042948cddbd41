/* Runs the ktrace schemas over kdebug records and strings, which must come in time order. */
#ifndef IMPORT_PACKAGE_KDEBUG_ROWS_H
#define IMPORT_PACKAGE_KDEBUG_ROWS_H

#include "import/kdebug/record.h"
#include "import/kdebug/string_table.h"
#include "import/package/schema.h"

struct kdebug_rows {
    struct writer *writer;
    struct schemas schemas; /* borrowed from the packages */
    struct string_table strings;
};

/* False if no pattern could match such a record. */
bool kdebug_rows_want(const struct kdebug_rows *rows, uint32_t debugid);

void kdebug_rows_see(struct kdebug_rows *rows, int64_t time_ns, const struct record *record,
                     owner_id thread, stack_id stack);

/* Ends what is open, at a time or with NO_TIME at the end of the run. */
void kdebug_rows_break(struct kdebug_rows *rows, int64_t time_ns);

void kdebug_rows_clear(struct kdebug_rows *rows);

#endif
