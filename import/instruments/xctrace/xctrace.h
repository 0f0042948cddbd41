/* The XML that `xctrace export` writes: tables, the details of tracks, and the table of contents.
 */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_XCTRACE_H
#define IMPORT_INSTRUMENTS_XCTRACE_XCTRACE_H

#include "import/common/importer.h"

extern const struct importer xctrace_importer;

/* After the last input: loads what had to wait until all exports were known. */
bool exports_finish(struct import *import, struct error *error);

void exports_free(struct exports *exports);

#endif
