#include "tests/support/perf_recording.h"

#include "core/base/units.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS_VARIABLE "PERF_RECORDING_ROUNDS"
#define BURST_NS (3 * NS_PER_MS)

struct worker {
    pthread_t thread;
    int number;
    long rounds;
};

static int64_t cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* Through /proc, so that this compiles where perf does not exist. */
static void *work(void *context)
{
    const struct worker *worker = context;
    char self[64] = ""; /* "PID/task/TID" */
    FILE *comm = fopen("/proc/thread-self/comm", "w"), *clocks = fopen(CLOCKS_FILE, "a");
    if (!comm || !clocks || readlink("/proc/thread-self", self, sizeof self - 1) < 0)
        _exit(EXIT_FAILURE);
    fprintf(comm, "worker %d", worker->number);
    fclose(comm);
    for (long round = 0; round < worker->rounds; round++) {
        for (const int64_t end_ns = cpu_ns() + BURST_NS; cpu_ns() < end_ns;)
            for (volatile int i = 0; i < 10000; i = i + 1)
                continue;
        nanosleep(&(struct timespec){.tv_nsec = worker->number * NS_PER_MS}, NULL);
    }
    fprintf(clocks, "%s %" PRId64 "\n", text_basename(text_of(self)).data, cpu_ns());
    fclose(clocks);
    return NULL;
}

void work_if_recorded(void)
{
    const char *rounds = getenv(ROUNDS_VARIABLE);
    if (!rounds)
        return;
    struct worker workers[WORKER_COUNT];
    for (int i = 0; i < WORKER_COUNT; i++) {
        workers[i] = (struct worker){.number = i + 1, .rounds = strtol(rounds, NULL, 10)};
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            _exit(EXIT_FAILURE);
    }
    for (int i = 0; i < WORKER_COUNT; i++)
        pthread_join(workers[i].thread, NULL);
    _exit(EXIT_SUCCESS);
}

/* NOLINTBEGIN(cert-env33-c): what is tested is a line for the shell. */
FILE *record_workers(const char *options, int rounds)
{
    char *trial = string_printf("{ command -v stdbuf && perf record -q --switch-events %s -o - -- "
                                "true; } >/dev/null 2>&1",
                                options);
    char *pipeline = string_printf(
        "perf record -q -g --switch-events --sample-cpu --no-buffering %s -o - --"
        " env " ROUNDS_VARIABLE "=%d /proc/%ld/exe | stdbuf -oL perf script -i - --ns -F +pid"
        " --show-switch-events --show-task-events --show-lost-events",
        options, rounds, (long)getpid());
    remove(CLOCKS_FILE);
    FILE *text = system(trial) == 0 ? popen(pipeline, "r") : NULL;
    free(trial);
    free(pipeline);
    return text;
}
/* NOLINTEND(cert-env33-c) */
