/* Opens what the user named, takes off its wrappings, and finds its format by content. */
#ifndef IMPORT_INPUT_H
#define IMPORT_INPUT_H

#include "import/common/importer.h"

/* A zip of a tar of a zipped bundle. */
#define MAX_WRAPPINGS 3

struct opened_input {
    struct input input;
    const struct importer *importer; /* NULL for a saved database */

    ARRAY(struct folder *) wrappings; /* that it was found in */
    size_t passed_over_count;         /* of the other files in them */
    char *name;
    char *member_path; /* if it was found in a directory */
};

/* Call input_close() whether or not this succeeds. The feed may be NULL. */
bool input_open(struct opened_input *opened, const char *path, struct feed *feed,
                struct error *error);
void input_close(struct opened_input *opened);

#endif
