/* A package's XML as a tree of elements, each with its text and its line. */
#ifndef IMPORT_PACKAGE_PACKAGE_FILE_H
#define IMPORT_PACKAGE_PACKAGE_FILE_H

#include "core/base/alloc.h"
#include "core/write/writer.h"

struct element {
    char *name;
    struct buffer text; /* trimmed */
    unsigned long line;
    struct element *parent, *first_child, *last_child, *next_sibling;
};

struct package_file {
    const char *path;
    struct element *root;
    struct writer *writer; /* for warnings */
};

/* Call package_file_clear() whether or not this succeeds. */
bool package_file_read(struct package_file *file, const char *path, struct writer *writer,
                       struct error *error);
void package_file_clear(struct package_file *file);

#define EACH_ELEMENT(child, parent)                                  \
    for (const struct element *child = (parent)->first_child; child; \
         (child) = (child)->next_sibling)

bool element_is(const struct element *element, const char *name);

/* Whether its name is in a list between spaces. */
bool element_is_among(const struct element *element, const char *names);

/* The first with that name. NULL if there is none, or no parent. */
const struct element *child_named(const struct element *parent, const char *name);

/* The empty string if there is no element. */
const char *element_text(const struct element *element);
const char *child_text(const struct element *parent, const char *name);

/* For a mistake that nothing can be made of. Returns false. */
bool element_fail(const struct element *element, struct error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* For one that leaves the rest usable. */
void package_file_warn(const struct package_file *file, const struct element *element,
                       const char *format, ...) PRINTF_LIKE(3, 4);
void package_file_warn_unsupported(const struct package_file *file, const struct element *element);

/* Warns of each child that is not in the list between spaces. */
void package_file_check_children(const struct package_file *file, const struct element *parent,
                                 const char *names);

#endif
