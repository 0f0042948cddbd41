/* Instruments' .trace bundles. docs/formats/instruments.md says which parts are verified on real
 * files. */
#ifndef IMPORT_INSTRUMENTS_BUNDLE_IMPORTER_H
#define IMPORT_INSTRUMENTS_BUNDLE_IMPORTER_H

#include "import/common/importer.h"

extern const struct importer bundle_importer;

#endif
