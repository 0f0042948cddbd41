/* The symbols of --symbols, for an importer that must know where functions end. Nothing is read
 * until it is asked for, and what cannot be read is told of when frames are named. */
#ifndef IMPORT_MACHO_SHELF_H
#define IMPORT_MACHO_SHELF_H

#include "core/base/hash.h"
#include "core/load.h"

/* Start with `paths` set. */
struct shelf {
    struct path_list paths;
    bool is_surveyed;
    struct interner uuids;
    ARRAY(struct shelved_image) images; /* by the UUID's number, less one */
};

/* The symbol that holds an offset, or NULL. One symbol always has one address. */
const char *shelf_find(struct shelf *shelf, const uint8_t *uuid, uint64_t offset);

void shelf_clear(struct shelf *shelf);

#endif
