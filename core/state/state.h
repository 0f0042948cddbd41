/* What lasts between visits: one small database under $XDG_STATE_HOME, which all viewers share.
 *
 * It is open only for one transaction at a time, and each changes only the rows that it means to,
 * so no viewer undoes another's work. */
#ifndef CORE_STATE_STATE_H
#define CORE_STATE_STATE_H

#include "core/state/fingerprint.h"

struct state_store {
    struct db db;
    char *path;
    int64_t keys[3];   /* of the events, the files and the start */
    int64_t recording; /* after state_begin_writing(), what its rows are filed under */
};

/* A condition on the rows of a recording, and the first three arguments of its query. */
#define OF_RECORDING "recording IN (SELECT recording FROM alias WHERE key IN (?1, ?2, ?3))"
#define RECORDING_KEYS(store) \
    int_value((store).keys[0]), int_value((store).keys[1]), int_value((store).keys[2])

/* Call state_end() whatever these return. The first makes nothing, and is false also where nothing
 * has been kept yet, which is no error. */
bool state_begin_reading(struct state_store *store, struct fingerprint fingerprint);
bool state_begin_writing(struct state_store *store, struct fingerprint fingerprint);

/* Commits, or says what went wrong since the beginning. */
bool state_end(struct state_store *store, struct error *error);

/* The keys that lead to where the last visit ended, for the caller to free; or NULL. */
char *state_last_visit(struct fingerprint fingerprint);
bool state_keep_visit(struct fingerprint fingerprint, const char *keys, struct error *error);

#endif
