/* Brings perf's events to events.c in order of time, and each once.
 *
 * perf prints them so, and one file is therefore loaded as it is read. If it turns out to be pieces
 * that were run together, it is read again, and then joined as several files are. A pipe cannot be
 * read again, so its events wait for its end, or for the first preview. If it goes back in
 * time after that, the stream's copy is read again. */
#ifndef IMPORT_PERF_ORDER_H
#define IMPORT_PERF_ORDER_H

#include "import/common/importer.h"
#include "import/common/parts.h"
#include "import/perf/events.h"

struct perf_order {
    struct perf_events events;
    struct parts parts;
    bool is_waiting; /* events go to `parts` */
    bool may_start_over;
    bool must_start_over;
    int64_t previous_ns; /* on perf's clock */
    struct buffer texts;
};

/* The one that all of perf's inputs share. */
struct perf_order *perf_order_of(struct import *import);

void perf_order_add(struct perf_order *order, const struct perf_heading *heading,
                    struct perf_stack stack, int64_t line_number);

/* For a preview: writes what waits, and from then on each event as it comes. */
void perf_order_catch_up(struct perf_order *order);

/* For `struct importer`. */
bool perf_order_write(void *context, struct error *error);
void perf_order_free(void *context);

void perf_warn_unreadable(struct writer *writer, int64_t line_number);

#endif
