/* What an event must be like to make a row, and which of its parts become variables. */
#ifndef IMPORT_PACKAGE_PATTERN_H
#define IMPORT_PACKAGE_PATTERN_H

#include "core/base/hash.h"
#include "import/package/operand.h"
#include "import/package/package_file.h"

/* The parts of a kdebug record or of a signpost. */
enum part {
    PART_CLASS,
    PART_SUBCLASS,
    PART_CODE,
    PART_FUNCTION,
    PART_CPU,
    PART_ARG1,
    PART_ARG2,
    PART_ARG3,
    PART_ARG4,
    PART_THREAD, /* from here on, signposts have them too */
    PART_PROCESS,
    PART_BACKTRACE,
    PART_SUBSYSTEM, /* from here on, only signposts have them */
    PART_CATEGORY,
    PART_NAME,
    PART_RAW_MESSAGE,
    PART_COUNT,
};

#define NO_VARIABLE SIZE_MAX

/* A value that must be equal, a variable to bind, or both. */
struct term {
    enum part part;
    struct operand wanted;
    size_t variable;
};

/* A zeroed pattern matches everything. */
struct pattern {
    ARRAY(struct term) terms;
    bool has_message;
    ARRAY(struct term) message;     /* literals and variables in turn */
    ARRAY(char *) sources;          /* which the terms' texts point into */
    uint64_t variables;             /* a bit for each that it binds */
    uint32_t debugid_mask, debugid; /* a quick first test of a record */
};

/* Adds the term that an element such as <class> or <message> states, or warns if it is no part of
 * that source's events. */
bool pattern_add(struct pattern *pattern, const struct package_file *file,
                 const struct element *element, bool is_for_signposts, struct interner *variables,
                 struct error *error);

/* What a part must equal, or no value. */
struct operand pattern_wanted(const struct pattern *pattern, enum part part);

/* `parts` is indexed by `enum part`. Variables that are already bound must keep their values. A
 * failed match may leave some bound. */
bool pattern_match(const struct pattern *pattern, const struct operand *parts,
                   const struct writer *writer, struct operand *bindings);

void pattern_clear(struct pattern *pattern);

#endif
