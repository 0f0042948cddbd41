/* What form.template says about runs, processes and threads.
 *
 * It also holds user names, device names and the target's environment, which are left there. */
#ifndef IMPORT_INSTRUMENTS_METADATA_FORM_H
#define IMPORT_INSTRUMENTS_METADATA_FORM_H

#include "import/instruments/metadata/bundle.h"

/* The dictionary of a run, or NULL. */
plist_t form_run(const struct bundle *bundle, int number);

/* Adds a run to the database's list, with or without a form. */
void form_describe_run(const struct bundle *bundle, int number);

void form_name_owners(const struct bundle *bundle);

/* The runs that were saved, whether or not their files are there. */
void form_list_runs(const struct bundle *bundle, struct plist_nodes *numbers);

#endif
