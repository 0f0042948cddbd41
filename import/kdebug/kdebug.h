#ifndef IMPORT_KDEBUG_KDEBUG_H
#define IMPORT_KDEBUG_KDEBUG_H

#include "import/common/importer.h"
#include "import/kdebug/record.h"

extern const struct importer kdebug_importer;

/* --timebase. Zeros if it was not given. */
bool kdebug_read_timebase(const struct import_options *options, struct timebase *timebase,
                          struct error *error);

#endif
