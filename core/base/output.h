/* The one way in which a file that the user named is written.
 *
 * It is written as a temporary file and renamed, so a failure leaves an earlier file as it was. A
 * pipe, a device and the program's own stdout are written in place. */
#ifndef CORE_BASE_OUTPUT_H
#define CORE_BASE_OUTPUT_H

#include "core/base/temp_file.h"
#include "core/base/text.h"

#include <stdio.h>

struct output_kind {
    const char *name; /* "a saved database" */

    /* Whether a file that begins so is an earlier output of this kind. */
    bool (*recognizes)(struct text head);

    mode_t mode; /* of a new file, less the umask; one that is replaced keeps its own */
    bool needs_file;

    /* For a format with no place for a word of ours, in place of `recognizes`. The file gets a hash
     * of its content as an extended attribute, and is known for as long as the two agree. */
    bool is_stamped;
};

/* An empty file is always replaced. One that is read-only or in use never is. */
enum replacing {
    REPLACE_SAME_KIND,
    REPLACE_NOTHING,
    REPLACE_ANYTHING,
};

struct output_request {
    const char *path;
    enum replacing replacing;
};

struct output {
    struct output_request request;
    const struct output_kind *kind;
    char *final_path;      /* with links followed */
    struct temp_file temp; /* zeroed if it is written in place */
    int descriptor;
};

/* Where `path` leads, whether or not a file is there. The caller frees it. */
char *output_resolve(const char *path);

/* Whether the output could begin. For refusing before long work. */
bool output_check(struct output_request request, const struct output_kind *kind,
                  struct error *error);

/* Call output_end() whether or not this succeeds. */
bool output_begin(struct output *output, struct output_request request,
                  const struct output_kind *kind, struct error *error);

/* Sends the temporary file to disk, and gives it its name. The descriptor stays open. */
bool output_publish(struct output *output, struct error *error);

/* Throws away what was not published. */
void output_end(struct output *output);

/* All of the above, around a function that prints. That one sets its own error if it fails. */
bool output_print(struct output_request request, const struct output_kind *kind,
                  bool (*print)(void *context, FILE *file), void *context, struct error *error);

#endif
