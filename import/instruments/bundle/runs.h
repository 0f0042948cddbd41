/* Which runs a bundle holds, and why it holds none. */
#ifndef IMPORT_INSTRUMENTS_BUNDLE_RUNS_H
#define IMPORT_INSTRUMENTS_BUNDLE_RUNS_H

#include "import/instruments/metadata/bundle.h"

struct run_numbers {
    int *items;
    size_t count, capacity;
};

/* N for a terminated path that begins with TraceN.run/, and otherwise 0. */
int runs_number_of_folder(struct text path);

/* Lists them in order, and sets the bundle's run to the one that was asked for. */
bool runs_choose(struct bundle *bundle, struct run_numbers *runs, struct error *error);

bool runs_have_stores(const struct bundle *bundle, uint64_t run);
bool runs_refuse_if_unanalysed(const struct bundle *bundle, struct error *error);

#endif
