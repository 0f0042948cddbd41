/* One small input of each format, and what the program must make of one that it cannot read whole.
 */
#ifndef TESTS_FUZZ_SPECIMENS_H
#define TESTS_FUZZ_SPECIMENS_H

#include "tests/support/testing.h"

/* Every file of a specimen lies under this folder. */
#define SPECIMEN_FOLDER "specimen"
#define SPECIMEN_INPUT SPECIMEN_FOLDER "/input"

/* Where a cut leaves a sound, shorter file, of which nothing can warn. */
enum seams {
    SEAMS_NONE,
    SEAMS_LINES,
    SEAMS_ANYWHERE, /* text that people paste, whose last line need not end */
};

struct specimen {
    const char *name;
    void (*write)(const struct specimen *specimen);
    const char *text; /* or NULL */
    int variant;
    enum seams seams;
    size_t record_bytes; /* if nothing counts its records, so that there is a seam after each */
};

/* Ends with a specimen that has no name. */
extern const struct specimen specimens[];

/* Replaces the folder's content. The request loads it, with any package, codes and symbols. */
struct load_request specimen_write(const struct specimen *specimen);

/* What loading gave. */
struct reading {
    struct error error;
    struct buffer rows;     /* a line for each event, and for each function */
    struct buffer warnings; /* their names */
};

void reading_take(struct reading *reading, const struct load_request *request);
void reading_clear(struct reading *reading);

enum excuse {
    EXCUSE_NONE,
    EXCUSE_SHORTER,   /* rows may be lost with no warning */
    EXCUSE_LAST_LINE, /* and one may be of a part of a line */
};

/* NULL if `part` is one clear error, or all the rows of `whole`, or some of them with a warning.
 * Otherwise what is wrong. */
const char *reading_fault(const struct reading *part, const struct reading *whole,
                          enum excuse excuse);

#endif
