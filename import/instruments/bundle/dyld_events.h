/* The images of a run's processes, from what dyld told the kernel as it loaded them. This stands in
 * for the signatures of form.template, and is there if the run launched its target. */
#ifndef IMPORT_INSTRUMENTS_BUNDLE_DYLD_EVENTS_H
#define IMPORT_INSTRUMENTS_BUNDLE_DYLD_EVENTS_H

#include "import/instruments/bundle/cells.h"
#include "import/instruments/bundle/store.h"

/* Gives the images to the decoder's symbols. Fails only if it is cancelled. */
bool dyld_events_read(const struct bundle *bundle, const struct store *stores, size_t store_count,
                      struct cell_decoder *decoder, struct error *error);

#endif
