/* Custom Instruments packages, run over whatever the inputs hold. */
#ifndef IMPORT_PACKAGE_PACKAGE_H
#define IMPORT_PACKAGE_PACKAGE_H

#include "import/importer.h"
#include "import/kdebug/decoder.h"

/* Before the first input: sets `import->packages`, if the request names any. */
bool packages_begin(struct import *import, struct error *error);

/* What shows them a raw capture. `packages` may be NULL. */
struct decoder_observer packages_observer(struct packages *packages);

/* After the last input. */
bool packages_finish(struct import *import, struct error *error);

void packages_free(struct packages *packages);

#endif
