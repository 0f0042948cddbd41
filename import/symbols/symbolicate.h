/* --symbols: finds the Mach-O images that a trace ran, by UUID, and names its frames from them. */
#ifndef IMPORT_SYMBOLS_SYMBOLICATE_H
#define IMPORT_SYMBOLS_SYMBOLICATE_H

#include "core/load/load.h"

/* Fails for a path with no Mach-O image at all. One that matches nothing gets a warning. */
bool symbolicate(struct path_list paths, struct frame_namer *namer, struct error *error);

#endif
