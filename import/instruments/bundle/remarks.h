/* What form.template keeps of a run for people to read: its flags, and the target's console. */
#ifndef IMPORT_INSTRUMENTS_BUNDLE_REMARKS_H
#define IMPORT_INSTRUMENTS_BUNDLE_REMARKS_H

#include "import/instruments/metadata/bundle.h"

void remarks_load(const struct bundle *bundle);

#endif
