/* A .trace bundle, as the readers of its stores and of its run archives both see it. */
#ifndef IMPORT_INSTRUMENTS_METADATA_BUNDLE_H
#define IMPORT_INSTRUMENTS_METADATA_BUNDLE_H

#include "import/common/importer.h"
#include "import/instruments/metadata/keyed.h"

/* Each run is looked for among all the others. */
#define MAX_BUNDLE_RUNS 1000

/* A bundle being read. */
struct bundle {
    struct import *import;
    struct writer *writer;
    struct folder *folder;
    char *root;        /* the path of the bundle within the folder: empty, or ending in a slash */
    int run;           /* the one being loaded */
    struct keyed form; /* form.template; empty if that is missing or damaged */
};

/* A file's path from the top of the bundle, which is terminated; no text if it lies outside. */
struct text bundle_path(const struct bundle *bundle, const struct folder_file *file);

/* Whether form.template gives a run's target and device, as it does from Xcode 8 on. */
bool bundle_form_describes(const struct bundle *bundle, int run);

/* Reads a keyed archive of the bundle. */
bool bundle_read_keyed(const struct bundle *bundle, const struct folder_file *file,
                       struct keyed *archive, struct error *error);

#endif
