/* Visits the files under a folder, following links. Names that begin with a dot are left out. */
#ifndef CORE_BASE_FILE_TREE_H
#define CORE_BASE_FILE_TREE_H

#include "core/base/error.h"
#include "core/base/hash.h"

#include <sys/stat.h>

#define MAX_TREE_ENTRIES 1000000
#define MAX_TREE_DEPTH 64

/* `path` starts from the folder. For a link that leads nowhere, `status` is the link's own. */
typedef bool file_visitor(void *context, const char *path, const struct stat *status,
                          struct error *error);

/* Each folder is visited once, by its real name if that is in the tree. A link that leads up, to a
 * folder that holds it or the tree, is not followed. */
bool file_tree_walk(const char *folder, file_visitor *visit, void *context, struct error *error);

int64_t file_modified_ns(const struct stat *status);

/* A number that all names of one file share. `is_new` may be NULL. */
uint32_t file_identity(struct interner *seen, const struct stat *status, bool *is_new);

#endif
