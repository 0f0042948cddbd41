/* Keeps an open database from being moved or removed, by this process or another: Apple's SQLite
 * fails all I/O on one that has been.
 *
 * A lease is a shared flock(). SQLite's own locks would not do, since they end with a transaction,
 * and whenever the process closes any descriptor of the file. */
#ifndef CORE_BASE_LEASE_H
#define CORE_BASE_LEASE_H

#include <stdbool.h>
#include <stdio.h>

/* Opens the file for reading. The lease lasts until it is closed. */
FILE *lease_take(const char *path);

/* Whether anyone has a lease on the file, or another program has a lock in it. */
bool lease_is_held(const char *path);

/* rename() and unlink(), which fail with EBUSY where they would end a file that is held. */
bool lease_replace(const char *from, const char *path);
bool lease_remove(const char *path);

#endif
