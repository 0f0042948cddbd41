/* The moments and ranges of a recording that the user has named.
 *
 * The list is the database's own bookmarks, then the changes in the state store, and then those
 * that have not reached the store yet. So an input is never written, and a change that cannot be
 * kept still holds until the program ends. */
#ifndef CORE_STATE_BOOKMARKS_H
#define CORE_STATE_BOOKMARKS_H

#include "core/state/fingerprint.h"

struct bookmark {
    char *name;
    struct range range; /* empty for a moment */
    char *given_name;   /* which `name` adds a number to, if another bookmark had it first */
};

struct bookmark_change {
    char *name;
    struct range range;
    bool is_removal;
};

/* A zeroed one is empty, and keeps its changes to itself until it is given a fingerprint. */
struct bookmarks {
    struct fingerprint fingerprint;
    ARRAY(struct bookmark) all; /* in time order; no two have one name */
    ARRAY(struct bookmark_change) unkept;
};

void bookmarks_clear(struct bookmarks *bookmarks);

/* Writes the changes to the store, and lists the bookmarks afresh, with those of other viewers. If
 * the store fails, the list still has all that could be had. */
bool bookmarks_sync(struct bookmarks *bookmarks, struct trace *trace, struct error *error);

/* These show in the list after the next sync. */
void bookmarks_add(struct bookmarks *bookmarks, const char *name, struct range range);
void bookmarks_remove(struct bookmarks *bookmarks, const struct bookmark *bookmark);

/* For a stream whose clock has been set anew. */
void bookmarks_shift(struct bookmarks *bookmarks, int64_t shift_ns);

/* Valid until the next sync; or NULL. */
const struct bookmark *bookmarks_find(const struct bookmarks *bookmarks, struct text name);

/* The name, with a number after it if a bookmark of another time has it. The caller frees it. */
char *bookmarks_free_name(const struct bookmarks *bookmarks, const char *name, struct range range);

/* Makes them the own bookmarks of a database that is being saved. */
bool bookmarks_save(const struct bookmarks *bookmarks, const char *path, struct error *error);

/* Makes the view `bookmarks` show them, on this connection alone. */
void bookmarks_show_to_sql(const struct bookmarks *bookmarks, struct trace *trace);

#endif
