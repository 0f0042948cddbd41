/* Visits the files under a folder, as `find -L` would. Names that begin with a dot are left out. */
#ifndef CORE_BASE_FILE_TREE_H
#define CORE_BASE_FILE_TREE_H

#include "core/base/error.h"

#include <sys/stat.h>

#define MAX_TREE_ENTRIES 1000000
#define MAX_TREE_DEPTH 64

/* `path` starts from the folder. For a link that leads nowhere, `status` is the link's own. */
typedef bool file_visitor(void *context, const char *path, const struct stat *status,
                          struct error *error);

/* A link to a folder that holds it is not followed, which ends every loop. */
bool file_tree_walk(const char *folder, file_visitor *visit, void *context, struct error *error);

#endif
