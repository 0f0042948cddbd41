/* A simulated kernel with processes and work for them, and the program run against it. */
#ifndef TESTS_SUPPORT_SIMULATED_MAC_H
#define TESTS_SUPPORT_SIMULATED_MAC_H

#include "tests/support/simulated_kernel.h"

#include <stdio.h>
#include <unistd.h>

enum {
    IDLE_TID = 10,
    APP_TID = 100,
    WORKER_TID = 101,
    DAEMON_TID = 200,
    DAEMON_PID = 1,
};

#define APP_ADDRESS UINT64_C(0x100000000)
#define WORKER_NAME "com.example.a-name-that-takes-two-records"

/* Has kernel_task, launchd, and App, whose pid is that of this process's parent, so that it exists.
 */
void mac_init(struct simulation *mac);

/* Adds to the script, as the thread and at the time that it stands at. */
void mac_call(struct simulation *mac, uint64_t argument);
void mac_sample(struct simulation *mac, int pid);

/* One millisecond of everything that the importer shows, and of much that it has no use for. */
void mac_work(struct simulation *mac, int at_ms);

/* Runs `lanescope record ARGUMENTS...` with `output` as its stdout, closes that, and checks that
 * the kernel is left at rest, with no rule broken. */
struct outcome mac_record(struct simulation *mac, int output, const char *const *arguments);

#define RECORD(mac, ...) RECORD_TO(mac, dup(STDOUT_FILENO), __VA_ARGS__)
#define RECORD_TO(mac, output, ...) \
    mac_record(mac, output, (const char *const[]){__VA_ARGS__, NULL})

#endif
