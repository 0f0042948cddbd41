/* The kdebug records and strings that Instruments stored in tables.
 *
 * They lie in many tables, which can repeat each other. So those that some pattern wants are kept
 * until the last table has been read, and then played back in order. */
#ifndef IMPORT_PACKAGE_STORED_H
#define IMPORT_PACKAGE_STORED_H

#include "core/base/external_sort.h"
#include "import/common/repeats.h"
#include "import/instruments/tables/mapping.h"
#include "import/package/kdebug_rows.h"

struct stored_events {
    struct kdebug_rows *rows;
    struct repeats repeats;
    struct external_sort events;
};

void stored_init(struct stored_events *stored, struct kdebug_rows *rows);
struct table_watcher stored_watcher(struct stored_events *stored);
bool stored_play_back(struct stored_events *stored, struct error *error);
void stored_clear(struct stored_events *stored);

#endif
