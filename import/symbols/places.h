/* Where in a build the frames of an image lie. */
#ifndef IMPORT_SYMBOLS_PLACES_H
#define IMPORT_SYMBOLS_PLACES_H

#include "core/load/frame_namer.h"
#include "import/symbols/build.h"

struct frame_place {
    uint64_t offset; /* from the load address; of a return address, within its call */
    struct stored_frame *frame;
};

struct frame_places {
    struct frame_place *items; /* by rising offset */
    size_t count, capacity;
    name_number misplaced; /* a function that is not where the recording saw it, or 0 */
    bool is_proven;        /* the build is the one that ran, by its UUID */
};

/* Leaves out the frames that cannot be placed for certain. */
void places_find(struct frame_places *places, struct frame_namer *namer,
                 const struct stored_image *image, const struct build *build);

#endif
