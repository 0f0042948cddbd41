/* Custom Instruments packages, run over whatever the inputs hold. */
#ifndef IMPORT_PACKAGE_PACKAGE_H
#define IMPORT_PACKAGE_PACKAGE_H

#include "import/common/importer.h"
#include "import/kdebug/decoder.h"

/* Before the first input: sets `import->packages`, if the request names any. */
bool packages_begin(struct import *import, struct error *error);

/* After the last input. */
bool packages_finish(struct import *import, struct error *error);

void packages_free(struct packages *packages);

/* Adds the kdebug events that the packages could match, for a recorder. */
bool packages_list_events(struct path_list paths, struct event_patterns *patterns,
                          struct error *error);

#endif
