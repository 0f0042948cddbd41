/* Loads all the stores of a run, through the mapping that exports share. */
#ifndef IMPORT_INSTRUMENTS_BUNDLE_STORES_H
#define IMPORT_INSTRUMENTS_BUNDLE_STORES_H

#include "import/instruments/metadata/bundle.h"

/* A damaged store costs only its own rows. Fails if the import is to stop. */
/* Fails if damage leaves no row, unless the run has other data to show. */
bool stores_load(const struct bundle *bundle, bool has_other_data, struct error *error);

#endif
