#ifndef IMPORT_STACKS_IMPORTERS_H
#define IMPORT_STACKS_IMPORTERS_H

#include "import/common/importer.h"

extern const struct importer sample_importer;
extern const struct importer deep_copy_importer;
extern const struct importer dtrace_importer;
extern const struct importer folded_importer;

#define DTRACE_WITHOUT_STACKS                                                                  \
    "this DTrace output has no stacks; check that the program ran long enough, and aggregate " \
    "them as in `profile-997 { @[ustack()] = count(); }`"

#endif
