/* Making a stream, from the kernel or from a file. import/record/ does it, and the commands reach
 * it through the loader. */
#ifndef CORE_LOAD_RECORDER_H
#define CORE_LOAD_RECORDER_H

#include "core/base/output.h"
#include "core/load/options.h"

#include <stdint.h>

#define WORKLOAD_SIGNPOST "spin" /* of the self-test */

struct record_request {
    struct output_request file; /* with no path, `output` is written to */
    int output;

    /* With neither, the whole system is recorded. */
    int pid;
    struct path_list command;

    struct import_options options;
    bool wants_logs, wants_all_signposts;
    int64_t duration_ns; /* or NO_DURATION */
    int viewer_pid;      /* a process whose calls are not worth recording, or 0 */

    bool (*should_stop)(void);
    void (*on_start)(void *context); /* once nothing can keep the stream from beginning */
    void *context;
};

struct record_result {
    int64_t duration_ns;
    int64_t record_count;
    int64_t dropped_count;  /* of records that the reader was too slow for */
    int64_t overflow_count; /* of times that the kernel lost some */
    int command_status;     /* as from wait(), if the command ended by itself; else 0 */
    int surviving_pid;      /* of a command that did not end when asked to, or 0 */

    /* What the recording went on without. */
    struct error trouble_with_names, trouble_with_log;
};

struct replay_request {
    const char *path; /* "-" is stdin */
    double speed;     /* 1 for the recorded pace */
    struct import_options options;
    bool (*should_stop)(void);
};

struct recorder_calls {
    const struct kernel *kernel; /* NULL on a system that cannot record */

    /* Writes a stream until it is told to stop, the time is up, the target ends or the
     * reader leaves. However it returns, tracing is off and the kernel has its buffers back. */
    bool (*record)(const struct kernel *kernel, const struct record_request *request,
                   struct record_result *result, struct error *error);

    /* Becomes, for good, the user who ran sudo. */
    bool (*give_up_root)(struct error *error);

    /* Copies a capture to `out`, each record when its time has come. */
    bool (*replay)(const struct replay_request *request, FILE *out, struct error *error);

    /* For the self-test. The caller frees the path of this program, which is NULL on failure. */
    char *(*find_program)(const struct kernel *kernel, struct error *error);
    void (*run_workload)(const struct kernel *kernel, bool (*should_stop)(void));
};

#endif
