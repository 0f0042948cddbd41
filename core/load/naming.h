/* The last step of a load: frames get names from --symbols, and from the files that lie beside the
 * trace or where it says that its images were. */
#ifndef CORE_LOAD_NAMING_H
#define CORE_LOAD_NAMING_H

#include "core/load/load.h"

/* Start with `loader` and `request` set. */
struct naming {
    const struct loader *loader;
    const struct load_request *request;
    struct image_paths images;
    struct found_paths found;
    uint64_t identity; /* of the images and what was found for them; 0 if it has no lasting one */
};

/* For a writer that is to tell of its images. */
struct writer_options naming_writer_options(struct naming *naming, const char *title);

/* Fills `found` and `identity` from the images. */
void naming_search(struct naming *naming);

/* Searches, and names the frames of a finished database. */
bool naming_apply(struct naming *naming, const char *path, struct error *error);

/* Whether a file is there that could give lines to an image of a saved database that has none. */
bool naming_could_add(struct naming *naming, struct db *saved);

/* Leaves it as it started. */
void naming_clear(struct naming *naming);

#endif
