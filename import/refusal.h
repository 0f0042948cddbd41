/* Why an input cannot be read, and what to do next. */
#ifndef IMPORT_REFUSAL_H
#define IMPORT_REFUSAL_H

#include "import/common/importer.h"

/* For an input that no importer took. Sets the error if it is something that we know of. */
void refusal_explain(const struct input *input, const char *path, struct error *error);

/* Such a file is worth explaining, in a folder that holds no trace. */
bool refusal_is_perf_data(struct text head);

/* A file of the folder that is only a stand-in for content kept elsewhere, or NULL. `*remedy` says
 * what it is and how to fetch the content. */
const struct folder_file *refusal_find_stand_in(struct folder *folder, const char **remedy);

#endif
