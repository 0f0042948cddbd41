/* Matches the images that a trace ran with the files that have their symbols, and names its frames
 * from those. */
#ifndef IMPORT_SYMBOLS_SYMBOLICATE_H
#define IMPORT_SYMBOLS_SYMBOLICATE_H

#include "core/load/load.h"

/* Fails for a path of --symbols that holds no object at all. One that matches nothing gets a
 * warning. `found` is from nearby.h. */
bool symbolicate(const struct load_request *request, struct path_list found,
                 struct frame_namer *namer, struct error *error);

#endif
