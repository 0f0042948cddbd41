/* What all exports of one recording share, for the files of this folder alone. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_EXPORTS_H
#define IMPORT_INSTRUMENTS_XCTRACE_EXPORTS_H

#include "import/instruments/xctrace/details.h"
#include "import/instruments/xctrace/witnesses.h"

struct exports {
    struct writer *writer;
    struct table_loader loader;
    struct details details;
    struct toc toc;
    struct witnesses witnesses;

    /* An xpath gives a run's position, from 1. Only the table of contents knows its number. */
    int wanted_run;      /* a number, or LAST_RUN */
    int latest_position; /* that a look at the files' heads has found */
    int loaded_position; /* 0 until a node of the wanted run has come */
    struct map has_position;
    ARRAY(int) positions; /* of all runs that have nodes, as they came */

    size_t input_count, node_count;
};

/* Reads one file: its table of contents, its nodes, or several such documents in a row. Fails only
 * if the import must stop. */
bool export_read(struct exports *exports, const char *name, struct source *source,
                 struct error *error);

/* Looks ahead in a file, without consuming it, for what decides which run is loaded. */
void export_survey(struct exports *exports, struct source *source);

/* Whether a stream that begins so is an export. */
bool export_is_recognised(struct text head);

#endif
