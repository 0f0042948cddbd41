/* Run archives: Allocations in every Xcode, and all instruments from Xcode 4 to 7.
 * docs/formats/instruments.md says which parts are verified on real files. */
#ifndef IMPORT_INSTRUMENTS_ARCHIVE_ARCHIVE_H
#define IMPORT_INSTRUMENTS_ARCHIVE_ARCHIVE_H

#include "import/instruments/metadata/bundle.h"

/* For a lone 1.run.zip or 1.run. */
extern const struct importer archive_importer;

/* The run whose archive a path within a bundle names, or 0. */
uint64_t archive_run_of_path(struct text path);

/* Adds a run that is not being loaded to the database's list. */
void archives_describe_run(const struct bundle *bundle, int number);

struct archives_outcome {
    size_t sound_count;
    size_t instrument_count; /* those that are more than a stub for data in the stores */
    struct error first_damage;
};

/* A damaged archive costs only its own instrument. Fails if the import is to stop. */
bool archives_load(const struct bundle *bundle, struct archives_outcome *outcome,
                   struct error *error);

#endif
