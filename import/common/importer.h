/* What a format must provide. A new one is a folder here and a row of the table in input.c. */
#ifndef IMPORT_COMMON_IMPORTER_H
#define IMPORT_COMMON_IMPORTER_H

#include "core/load/load.h"
#include "import/common/clocks.h"
#include "import/common/io/folder.h"
#include "import/common/origins.h"

/* How much of a stream probe() may look at. */
#define PROBE_BYTES 65536
#define MAX_PROBE_BYTES ((size_t)64 << 20) /* for a format that may begin late */

/* So that opening some vast folder by mistake is refused soon. */
#define MAX_FILES_PROBED 2000

/* One thing that the user named, or one file found inside it. It has a folder or a source. */
struct input {
    const char *name; /* without the folders above it, since warnings are saved and shared */
    struct folder *folder;
    struct source *source; /* already through source_decode() */
    struct text head;      /* the start of the source, for probe() */
    bool is_packed;        /* so that another tool could not read it by its path */
};

/* Shared by all inputs, which are parts of one recording. */
struct import {
    const struct load_request *request;
    struct writer *writer;
    struct mapping *mapping; /* for formats that carry Instruments' tables */
    struct packages *packages;
    const struct decoder_observer *kdebug_observer; /* of the packages, or NULL */
    bool has_chosen_run;                            /* an importer has honoured `request->run` */
    bool is_restored;                               /* the input was a saved database */
    struct exports *exports;                        /* made by the first XML export */
    struct clocks clocks;
    void **gathered; /* for the importer at work to keep what its inputs share; at first NULL */
};

static inline bool import_is_alone(const struct import *import)
{
    return import->request->inputs.count <= 1;
}

struct importer {
    const char *description; /* plural, for "lanescope reads ..." */

    /* Whether the input is in this format, judged by content alone. */
    bool (*probe)(const struct input *input);

    /* Fails only if nothing sound can be shown; the caller puts the input's name before the
     * message. Lesser damage goes to writer_warn(). */
    bool (*load)(struct import *import, const struct input *input, struct error *error);

    /* Optional. Of several inputs, each that can be read twice is shown here before any is loaded.
     */
    void (*survey)(struct import *import, const struct input *input);

    /* To be browsed as it arrives, an importer writes each event at once and sets the writer's
     * stream hooks. On a pipe it is given the input as soon as probe() says so, however short the
     * head is. It may ask to read the input again, so a copy is kept. */
    bool streams;

    /* If no importer knows a head, this one is shown longer and longer ones. */
    bool may_begin_late;
    const struct origin *origin; /* or NULL, if many tools write the format */

    /* How an input's clock begins; load() adds what it learns to clocks_current(). */
    enum clock_kind clock;
    bool is_whole;

    /* For what load() has left in `gathered`. The first is called once the clocks are settled. */
    bool (*write_gathered)(void *gathered, struct error *error);
    void (*free_gathered)(void *gathered);
};

#endif
