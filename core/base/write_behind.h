/* Sends a file to disk bit by bit while it is being written. Otherwise it goes all at once, in the
 * last fsync() or whenever the system chooses, and everything stalls meanwhile. */
#ifndef CORE_BASE_WRITE_BEHIND_H
#define CORE_BASE_WRITE_BEHIND_H

#include <pthread.h>
#include <stdbool.h>

/* A zeroed one has not begun. */
struct write_behind {
    int descriptor;
    bool has_thread;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t ended;
    bool is_done;
};

/* The descriptor is copied. */
void write_behind_begin(struct write_behind *behind, int descriptor);

/* False if a write failed, which the system reports only once. */
bool write_behind_end(struct write_behind *behind);

#endif
