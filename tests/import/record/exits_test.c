/* Every way for a recording to be refused or to end. RECORD() itself checks that each leaves the
 * kernel at rest. */
#include "core/base/arith.h"
#include "core/load/recorder.h"
#include "import/import.h"
#include "import/record/options.h"
#include "import/record/output_queue.h"
#include "tests/support/simulated_mac.h"
#include "tui/commands/dispatch.h"
#include "tui/screen/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define OUT "out.kdebug"
#define FLOOD_CALLS 100000

static bool never(void)
{
    return false;
}

static void assert_fails(struct outcome outcome, int status, const char *message)
{
    assert_contains(outcome.err, message);
    assert_int_equal(outcome.status, status);
}

TEST(other_systems_refuse_and_show_the_ssh_line)
{
    if (import_loader.recorder.kernel)
        skip();
    const char *line = "ssh mac sudo lanescope record -o - | lanescope -";
    assert_fails(RUN("record", "-o", "never"), 1, line);
    assert_fails(RUN("live", "--", "touch", "never"), 1, line);
    assert_int_equal(access("never", F_OK), -1);
}

TEST(wrong_usage_touches_no_kernel)
{
    static const char *const options[] = {"--pid=0",
                                          "--pid=x",
                                          "--duration=0",
                                          "--duration=soon",
                                          "--events=",
                                          "--events=calls,",
                                          "--events=call",
                                          "--class=256",
                                          "--class=1.",
                                          "--class=-1",
                                          "--class=1.2.3",
                                          "--class=",
                                          "--sample-every=1us",
                                          "--sample-every=1min",
                                          "--buffer=100",
                                          "--buffer=999999999",
                                          "--=x",
                                          "./app"};
    struct simulation mac;
    mac_init(&mac);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        assert_int_equal(RECORD(&mac, "-o", OUT, options[i]).status, 2);
    assert_fails(RECORD(&mac, "--duration=1s"), 2, "needs -o OUT");
    assert_fails(RECORD(&mac, "-o", OUT, "--pid=1", "--", "true"), 2, "not both");
    assert_int_equal(mac.call_count, 0);
    simulation_clear(&mac);
}

TEST(each_refusal_has_its_message_and_spares_the_file)
{
    struct simulation mac;
    struct buffer kept = {0};
    mac_init(&mac);
    write_file("old", TEXT("precious"));
    mac.is_unprivileged = true;
    assert_fails(RECORD(&mac, "--force", "-o", "old"), 1, "run this with sudo");
    mac.is_unprivileged = false;
    mac.rival_pid = 4242;
    assert_fails(RECORD(&mac, "--force", "-o", "old"), 1,
                 "fs_usage (pid 4242) is tracing the kernel");
    assert_int_equal(mac.call_count, 2);
    mac.rival_pid = 0;
    assert_fails(RECORD(&mac, "--force", "-o", "old", "--pid=2147483647"), 1,
                 "there is no process 2147483647");
    assert_fails(RECORD(&mac, "--force", "-o", "old", "--", "./missing"), 1,
                 "cannot run ./missing: No such file");
    assert_fails(RECORD(&mac, "-o", "new", "--", "./missing"), 1, "cannot run");
    assert_fails(RECORD(&mac, "--force", "-o", "old", "--package=none"), 1, "none: No such file");
    assert_fails(RECORD(&mac, "-o", "no/folder"), 1, "cannot write no/folder");
    read_file("old", &kept);
    assert_string_equal(kept.data, "precious");
    assert_int_equal(access("new", F_OK), -1);

    mac.lacks_sampler = true;
    assert_fails(RECORD(&mac, "-o", OUT), 1, "leave samples and waits out of --events");
    assert_int_equal(RECORD(&mac, "-o", OUT, "--events=states", "--duration=1ms").status, 0);
    buffer_clear(&kept);
    simulation_clear(&mac);
}

TEST(a_terminal_is_refused)
{
    struct simulation mac;
    mac_init(&mac);
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    assert_fails(RECORD_TO(&mac, open(ptsname(master), O_RDWR | O_NOCTTY), "-o", "-"), 1,
                 "leave out -t");
    close(master);
    simulation_clear(&mac);
}

TEST(what_a_dead_owner_left_running_is_cleared)
{
    struct simulation mac;
    mac_init(&mac);
    mac_work(&mac, 1);
    mac.is_on = true;
    mac.capacity = 8192;
    mac.pid_mode = KDEBUG_ONLY_PID;
    mac.sampler = (struct simulated_sampler){5, 2, 1, 3, 99999, 4242, true};
    assert_int_equal(RECORD(&mac, "-o", OUT, "--duration=25ms").status, 0);
    assert_string_equal(SQL("SELECT count(*) FROM samples", "--no-cache", OUT), "3");
    simulation_clear(&mac);
}

/* The script has an exec and an overflow, so that every kind of call is made. */
static int record_with_failure(int call, int count, int code, bool launches)
{
    struct simulation mac;
    mac_init(&mac);
    mac_work(&mac, 1);
    EMIT(&mac.script, 0x07000008, (uint64_t)getppid());
    mac.overflow_tick = TICK_AT_MS(450);
    mac.failing_call = call;
    mac.failure_count = count;
    mac.failure_code = code;
    const struct outcome outcome =
        launches ? RECORD(&mac, "-o", OUT, "--duration=1ms", "--", "sleep", "100")
                 : RECORD(&mac, "-o", OUT, "--duration=600ms",
                          label_printf("--pid=%d", (int)getppid()).text);
    /* The last two calls are the release, which tries again. */
    if (outcome.status == 0)
        assert_true(call > mac.call_count - 2 - 2 * count);
    else
        assert_fails(outcome, 1, strerror(code));
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    simulation_clear(&mac);
    return mac.call_count;
}

TEST(a_failure_of_any_call_leaves_the_kernel_at_rest)
{
    for (int launches = 0; launches <= 1; launches++) {
        const int call_count = record_with_failure(INT_MAX, 0, 0, launches);
        assert_true(call_count > 20);
        for (int call = 1; call <= call_count; call += stride(3)) {
            record_with_failure(call, 1, ENOMEM, launches);
            record_with_failure(call, 3, EIO, launches);
        }
    }
}

static void fail_for_good(struct simulation *mac, enum kdebug_operation operation)
{
    if (operation == KDEBUG_WAIT) {
        mac->failure_count = INT_MAX;
        mac->failure_code = EIO;
    }
}

TEST(a_kernel_that_cannot_be_reset_is_owned_up_to)
{
    struct simulation mac;
    mac_init(&mac);
    mac.before = fail_for_good;
    const struct record_request request = {{OUT}, .duration_ns = NO_DURATION, .should_stop = never};
    struct error error = {0};
    assert_false(
        import_loader.recorder.record(&mac.kernel, &request, &(struct record_result){0}, &error));
    assert_contains(error.message, "would not wait for events");
    assert_contains(error.message, "may still be on");
    simulation_clear(&mac);
}

#define EXIT_AT_REST 42

static void run_out_of_memory(struct simulation *mac, enum kdebug_operation operation)
{
    if (operation == KDEBUG_WAIT)
        free(xrealloc(NULL, SIZE_MAX, 2));
    if (operation == KDEBUG_REMOVE && mac->is_on && !mac->sampler.is_on)
        _exit(EXIT_AT_REST);
}

TEST(running_out_of_memory_turns_tracing_off)
{
    int status;
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        struct simulation mac;
        mac_init(&mac);
        mac.before = run_out_of_memory;
        dup2(open("said", O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
        _exit(RECORD(&mac, "-o", OUT).status);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(WEXITSTATUS(status), EXIT_AT_REST);
    unlink(OUT); /* it may be cut before the part by which `record` knows its own files */
}

static int signal_to_raise;

static void raise_at_100_ms(struct simulation *mac, enum kdebug_operation operation)
{
    if (operation == KDEBUG_WAIT && mac->now_tick == TICK_AT_MS(100))
        raise(signal_to_raise);
}

/* As main() would. It runs in a child, since most of these signals are not taken back. */
static _Noreturn void record_until_signal(int number, int output, const char *path)
{
    struct simulation mac;
    mac_init(&mac);
    for (int ms = 0; ms < 200; ms++)
        mac_work(&mac, ms);
    mac.before = raise_at_100_ms;
    signal_to_raise = number;
    signal(number, SIG_DFL);
    signals_catch();
    setenv("CMOCKA_TEST_ABORT", "1", true);
    const struct outcome outcome = RECORD_TO(&mac, output, "-o", path);
    write_file("said", text_of(outcome.err));
    signals_reraise();
    _exit(outcome.status);
}

static int status_after_signal(int number, int output, const char *path)
{
    int status;
    const pid_t child = fork();
    if (child == 0)
        record_until_signal(number, output, path);
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

TEST(a_signal_ends_it_with_all_that_was_logged)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGUSR1, SIGALRM, SIGPROF};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const int status = status_after_signal(numbers[i], STDOUT_FILENO, OUT);
        assert_int_equal(status, numbers[i] == SIGINT ? 0 : numbers[i]);
        assert_string_equal(SQL("SELECT count(*) FROM samples", "--no-cache", OUT), "375");
    }
}

static void raise_and_fail_for_good(struct simulation *mac, enum kdebug_operation operation)
{
    if (operation == KDEBUG_WAIT)
        raise(SIGTERM);
    fail_for_good(mac, operation);
}

TEST(a_signal_does_not_hide_that_tracing_is_left_on)
{
    int status;
    const pid_t child = fork();
    if (child == 0) {
        struct simulation mac;
        mac_init(&mac);
        mac.before = raise_and_fail_for_good;
        signals_catch();
        FILE *said = fopen("said", "w");
        const char *const argv[] = {"lanescope", "record", "-o", OUT};
        const int result = cli_run(COUNT_OF(argv), argv, simulation_loader(&mac), stdout, said);
        fclose(said);
        _exit(result);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(WEXITSTATUS(status), 1);
    struct buffer said = {0};
    read_file("said", &said);
    assert_contains(buffer_string(&said), "may still be on");
    buffer_clear(&said);
}

TEST(a_signal_ends_it_though_the_pipe_is_stuck)
{
    int ends[2];
    struct buffer said = {0};
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(status_after_signal(SIGINT, ends[1], "-"), 0);
    read_file("said", &said);
    assert_contains(said.data, "that the reader was too slow for");
    close(ends[0]);
    close(ends[1]);
    buffer_clear(&said);
}

TEST(a_reader_that_leaves_ends_it_and_a_full_disk_fails_it)
{
    struct simulation mac;
    int ends[2];
    mac_init(&mac);
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    signal(SIGPIPE, SIG_IGN);
    assert_int_equal(RECORD_TO(&mac, ends[1], "-o", "-").status, 0);
    if (access("/dev/full", W_OK) == 0)
        assert_fails(RECORD(&mac, "-o", "/dev/full"), 1, "cannot write /dev/full: No space");
    simulation_clear(&mac);
}

/* Copies the pipe to OUT, but only once something has been written to `go`. */
static pid_t start_late_reader(int ends[2], int go[2])
{
    assert_true(pipe(ends) == 0 && pipe(go) == 0);
    const pid_t reader = fork();
    if (reader == 0) {
        close(ends[1]);
        close(go[1]);
        if (read(go[0], &(char){0}, 1) == 1 && dup2(ends[0], STDIN_FILENO) >= 0)
            execlp("sh", "sh", "-c", "cat >" OUT, (char *)NULL);
        _exit(1);
    }
    close(ends[0]);
    close(go[0]);
    return reader;
}

static int go_descriptor;
static bool reads_before_the_end;

static void wake_reader(struct simulation *mac, enum kdebug_operation operation)
{
    const bool is_flood_over = mac->next_in_script >= 2 * FLOOD_CALLS;
    if (is_flood_over && go_descriptor >= 0 &&
        (reads_before_the_end || operation == KDEBUG_REMOVE)) {
        assert_int_equal(write(go_descriptor, "", 1), 1);
        close(go_descriptor);
        go_descriptor = -1;
    }
    /* Holds the clock until the reader has had the queue. */
    struct stat copy;
    while (go_descriptor < 0 && operation == KDEBUG_WAIT &&
           (stat(OUT, &copy) != 0 || copy.st_size < MIN_BUFFER_RECORDS * 64 * 3 / 4))
        poll(NULL, 0, 1);
}

/* A gap can part a call's START from its END, so the database cannot tell this. */
static int64_t count_call_records(void)
{
    struct buffer bytes = {0};
    struct kernel_record record;
    int64_t count = 0;
    read_file(OUT, &bytes);
    for (size_t offset = 4096; offset + sizeof record <= bytes.length; offset += sizeof record) {
        memcpy(&record, bytes.data + offset, sizeof record);
        count += debugid_family(record.debugid) == 0x040C;
    }
    buffer_clear(&bytes);
    return count;
}

/* The pipe takes nothing until the kernel has been read to the end of a flood, so a recorder that
 * waited for it would hang. */
TEST(a_stuck_pipe_costs_records_and_never_time)
{
    for (int recovers = 0; recovers <= 1; recovers++) {
        struct simulation mac;
        int ends[2], go[2];
        mac_init(&mac);
        for (uint64_t i = 0; i < FLOOD_CALLS; i++) {
            capture_at(&mac.script, TICK_AT_MS(1) + 100 * i, APP_TID, 0);
            mac_call(&mac, 0);
        }
        capture_at(&mac.script, TICK_AT_MS(900), WORKER_TID, 0);
        mac_call(&mac, 0);
        unlink(OUT);
        const pid_t reader = start_late_reader(ends, go);
        go_descriptor = go[1];
        reads_before_the_end = recovers;
        mac.before = wake_reader;
        const struct outcome outcome =
            RECORD_TO(&mac, ends[1], "-o", "-", "--duration=1s", "--buffer=32768");
        assert_int_equal(waitpid(reader, NULL, 0), reader);
        assert_fails(outcome, 0, "that the reader was too slow for");
        assert_lacks(outcome.err, "the kernel lost");

        const int64_t kept = count_call_records();
        assert_contains(outcome.err, format_count(2 * (FLOOD_CALLS + 1) - kept).text);
        assert_string_equal(SQL("SELECT sum(kind = 'lost-events'), sum(tid = 101) FROM intervals",
                                "--no-cache", OUT),
                            recovers ? "1|1" : "1|0");
        simulation_clear(&mac);
    }
}

TEST(the_queue_keeps_order_round_its_ring_into_a_descriptor_that_does_not_block)
{
    int ends[2];
    struct rng rng = {7};
    struct buffer sent = {0}, received = {0};
    assert_true(pipe(ends) == 0 && fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0);
    struct output_queue *queue =
        output_queue_new(ends[1], 10007, (struct queue_stage){0}, &(struct error){0});
    while (sent.length < 1000000)
        buffer_add_char(&sent, (char)rng_below(&rng, 256));
    for (size_t offered = 0; received.length < sent.length;) {
        struct text piece = text_skip(buffer_text(&sent), offered);
        const size_t most = 1 + (size_t)rng_below(&rng, 3000);
        piece.length = MIN(piece.length, most);
        if (piece.length && output_queue_offer(queue, piece))
            offered += piece.length;
        else if (poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 1) > 0)
            buffer_advance(&received, (size_t)read(ends[0], buffer_reserve(&received, most), most));
    }
    assert_true(text_equal(buffer_text(&sent), buffer_text(&received)));
    output_queue_drain(queue, never);
    output_queue_free(queue);
    close(ends[0]);
    close(ends[1]);
    buffer_clear(&sent);
    buffer_clear(&received);
}

RUN_TESTS(
    cmocka_unit_test(other_systems_refuse_and_show_the_ssh_line),
    cmocka_unit_test(wrong_usage_touches_no_kernel),
    cmocka_unit_test(each_refusal_has_its_message_and_spares_the_file),
    cmocka_unit_test(a_terminal_is_refused),
    cmocka_unit_test(what_a_dead_owner_left_running_is_cleared),
    cmocka_unit_test(a_failure_of_any_call_leaves_the_kernel_at_rest),
    cmocka_unit_test(a_kernel_that_cannot_be_reset_is_owned_up_to),
    cmocka_unit_test(running_out_of_memory_turns_tracing_off),
    cmocka_unit_test(a_signal_ends_it_with_all_that_was_logged),
    cmocka_unit_test(a_signal_does_not_hide_that_tracing_is_left_on),
    cmocka_unit_test(a_signal_ends_it_though_the_pipe_is_stuck),
    cmocka_unit_test(a_reader_that_leaves_ends_it_and_a_full_disk_fails_it),
    cmocka_unit_test(a_stuck_pipe_costs_records_and_never_time),
    cmocka_unit_test(the_queue_keeps_order_round_its_ring_into_a_descriptor_that_does_not_block))
