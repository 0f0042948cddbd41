/* What an app does on a simulated Mac: it loads images, is sampled, waits and logs. */
#ifndef TESTS_SUPPORT_SIMULATED_APP_H
#define TESTS_SUPPORT_SIMULATED_APP_H

#include "tests/support/simulated_mac.h"

#define CACHE_FOLDER "dyld"
#define CACHE_PATH CACHE_FOLDER "/dyld_shared_cache_arm64e"

/* Innermost first, and then the link register. */
struct app_stack {
    uint64_t words[8];
    size_t count;
};

#define APP_STACK(...) \
    ((struct app_stack){{__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)})

/* These add to the script, as the thread and at the time that it stands at. */
void app_announce_image(struct capture *script, const char *path, const uint8_t *uuid,
                        uint64_t address);
void app_sample(struct capture *script, int pid, struct app_stack stack);

/* Blocks in poll() until a timer wakes it that much later, and returns to user mode. */
void app_wait(struct capture *script, int pid, uint64_t duration_ticks, struct app_stack stack);

struct cache_member {
    const char *path;
    struct text macho; /* thin, with a __LINKEDIT that leaves room for a header before it */
};

/* Writes CACHE_PATH, with a subcache for the tables of each image but the first, and shows the
 * folder to the kernel. An old one numbers its subcaches. */
void app_write_cache(struct simulation *mac, uint8_t uuid_byte, const struct cache_member *members,
                     size_t count, bool is_old);

/* Has a shell script stand in for `log`. */
void app_write_log(struct simulation *mac, const char *script);

/* For such a script: what `log` says first, and how it goes on until it is interrupted. */
#define LOG_LISTENS "echo 'Filtering the log data using \"...\"'\n"
#define LOG_GOES_ON "exec sleep 100\n"

struct app_event {
    const char *type; /* of a signpost; NULL for a line */
    const char *name, *message;
    int pid, tid, id;
    uint64_t tick;
};

/* As a line of `log stream`. */
void app_add_event(struct buffer *out, struct app_event event);

#endif
