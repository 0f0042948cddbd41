#ifndef IMPORT_TEXT_FORMATS_H
#define IMPORT_TEXT_FORMATS_H

#include "import/importer.h"

extern const struct importer perf_importer;
extern const struct importer sample_importer;
extern const struct importer deep_copy_importer;
extern const struct importer dtrace_importer;
extern const struct importer folded_importer;

#define DTRACE_WITHOUT_STACKS                                                                  \
    "this DTrace output has no stacks; check that the program ran long enough, and aggregate " \
    "them as in `profile-997 { @[ustack()] = count(); }`"

#endif
