/* `why` on real recordings. perf runs this very program again, in which a thread named "subject" is
 * held up by a known cause. All share one CPU with a busy bystander, so timers interrupt that. */
#include "tests/support/testing.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

#define PLOT_VARIABLE "PLANTED_CAUSE"
#define WORK_NS (60 * NS_PER_MS)
#define NAP_COUNT 30
#define CROWD_COUNT 3

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int pipes[2][2];

/* Through /proc, so that this compiles where perf does not exist. */
static void name_thread(const char *name)
{
    FILE *comm = fopen("/proc/thread-self/comm", "w");
    if (!comm || fputs(name, comm) < 0 || fclose(comm) != 0)
        _exit(EXIT_FAILURE);
}

static void work(void)
{
    for (struct timespec used = {0}; used.tv_nsec < WORK_NS && !used.tv_sec;) {
        for (volatile int i = 0; i < 10000; i = i + 1)
            continue;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
}

static void pass_byte(int from, int to)
{
    char byte = 0;
    if ((from >= 0 && read(from, &byte, 1) != 1) || (to >= 0 && write(to, &byte, 1) != 1))
        _exit(EXIT_FAILURE);
}

static void *stand_by(void *name)
{
    name_thread(name);
    for (volatile unsigned i = 0;; i = i + 1)
        continue;
    return NULL;
}

static void *hold_lock(void *name)
{
    name_thread(name);
    pthread_mutex_lock(&lock);
    pass_byte(-1, pipes[0][1]);
    work();
    pthread_mutex_unlock(&lock);
    pause();
    return NULL;
}

static void start(void *(*body)(void *), const char *name)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, xstrdup(name)) != 0)
        _exit(EXIT_FAILURE);
}

static void start_pipeline(void)
{
    if (fork() == 0) {
        name_thread("producer");
        work();
        pass_byte(-1, pipes[1][1]);
        _exit(EXIT_SUCCESS);
    }
    if (fork() == 0) {
        name_thread("relay");
        pass_byte(pipes[1][0], pipes[0][1]);
        _exit(EXIT_SUCCESS);
    }
}

static void act_out(const char *plot)
{
    name_thread("subject");
    if (pipe(pipes[0]) != 0 || pipe(pipes[1]) != 0)
        _exit(EXIT_FAILURE);
    if (strcmp(plot, "pipe") == 0)
        start_pipeline();
    start(stand_by, "bystander");
    if (strcmp(plot, "lock") == 0) {
        start(hold_lock, "holder");
        pass_byte(pipes[0][0], -1);
        pthread_mutex_lock(&lock);
    } else if (strcmp(plot, "pipe") == 0) {
        pass_byte(pipes[0][0], -1);
    } else if (strcmp(plot, "sleep") == 0) {
        for (int i = 0; i < NAP_COUNT; i++)
            nanosleep(&(struct timespec){.tv_nsec = 10 * NS_PER_MS}, NULL);
    } else {
        for (int i = 0; i < CROWD_COUNT; i++)
            start(stand_by, "crowd");
        work();
    }
    _exit(EXIT_SUCCESS);
}

/* The causes, without their header. The test is skipped where perf may not trace the scheduler. */
static const char *causes_of(const char *plot)
{
    char *command = string_printf(
        "exec >/dev/null 2>&1; perf record -q -N -g --switch-events --sample-cpu -e "
        "cpu-clock/freq=999/"
        " -e sched:sched_switch,sched:sched_waking,sched:sched_wakeup_new -o plot.data --"
        " taskset -c 0 env " PLOT_VARIABLE "=%s /proc/%ld/exe && perf script -i plot.data --ns"
        " -F +pid,+ip,+sym,+dso --show-switch-events --show-task-events >%s.txt && grep -q "
        "try_to_wake_up %s.txt",
        plot, (long)getpid(), plot, plot);
    const int status = system(command); /* NOLINT(cert-env33-c): it is a line for the shell */
    free(command);
    if (status != 0)
        skip();
    /* On a busy machine, starting the program can take longer than the plot. */
    const struct label path = label_printf("%s.txt", plot);
    const struct label range =
        label_printf("--range=%sns..", SQL("SELECT min(start_ns) FROM intervals WHERE tid IN"
                                           " (SELECT tid FROM threads WHERE name = 'bystander')",
                                           path.text));
    const struct outcome outcome = RUN("why", "--format=tsv", range.text, path.text);
    assert_int_equal(outcome.status, 0);
    assert_lacks(outcome.out, "\nbystander\t");
    return strchr(outcome.out, '\n') + 1;
}

static void assert_first(const char *causes, const char *part)
{
    char *first = text_copy((struct text){causes, strcspn(causes, "\n")});
    assert_contains(first, part);
    free(first);
}

/* On a busy machine, the planted thread may spend longer waiting for the CPU than using it. */
TEST(the_holder_of_a_lock_is_the_cause)
{
    const char *causes = causes_of("lock");
    assert_true(text_starts_with(text_of(causes), "holder\t"));
    assert_first(causes, "\tfutex\t");
}

TEST(a_chain_of_pipes_leads_to_another_process)
{
    const char *causes = causes_of("pipe");
    assert_first(causes, "producer\t");
    assert_first(causes, "relay\t");
}

TEST(a_sleep_is_not_put_down_to_the_thread_that_its_timer_interrupted)
{
    assert_contains(causes_of("sleep"), "\tBlocked\tclock_nanosleep\t");
}

TEST(a_crowd_preempts)
{
    const char *causes = causes_of("crowd");
    assert_first(causes, "\tPreempted\t");
    assert_first(causes, "\tby ");
}

int main(void)
{
    const char *plot = getenv(PLOT_VARIABLE);
    if (plot)
        act_out(plot);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_holder_of_a_lock_is_the_cause),
        cmocka_unit_test(a_chain_of_pipes_leads_to_another_process),
        cmocka_unit_test(a_sleep_is_not_put_down_to_the_thread_that_its_timer_interrupted),
        cmocka_unit_test(a_crowd_preempts),
    };
    scratch_begin();
    return cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL) != 0;
}
