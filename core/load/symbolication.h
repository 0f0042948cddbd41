/* The last step of a load: frames get names from --symbols, and from the files that lie beside the
 * trace or where it says that its images were. */
#ifndef CORE_LOAD_SYMBOLICATION_H
#define CORE_LOAD_SYMBOLICATION_H

#include "core/load/load.h"

/* Start with `loader` and `request` set. */
struct symbolication {
    const struct loader *loader;
    const struct load_request *request;
    struct image_paths images;
    struct found_paths found;
    uint64_t identity; /* of the images and what was found for them; 0 if it has no lasting one */
};

/* For a writer that is to tell of its images. */
struct writer_options symbolication_writer_options(struct symbolication *symbolication,
                                                   const char *title);

/* Fills `found` and `identity` from the images. */
void symbolication_search(struct symbolication *symbolication);

/* Searches, and names the frames of a finished database. */
bool symbolication_apply(struct symbolication *symbolication, const char *path,
                         struct error *error);

/* Whether a file is there that could give lines to an image of a saved database that has none. */
bool symbolication_could_add(struct symbolication *symbolication, struct db *saved);

/* Leaves it as it started. */
void symbolication_clear(struct symbolication *symbolication);

#endif
