/* The command that a recording launches, and whose rights are used for what. The processes are
 * real, and the kernel is simulated. The tests of rights need root. */
#include "tests/support/simulated_mac.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define OUT "out.kdebug"
#define USER_ID 54321
#define GROUP_ID 54322

/* Valid until the next call. */
static const char *content_of(const char *path)
{
    static struct buffer content;
    buffer_truncate(&content, 0);
    read_file(path, &content);
    return buffer_string(&content);
}

/* Real processes take real time. */
static void slow_down(struct simulation *mac, enum kdebug_operation operation)
{
    (void)mac;
    if (operation == KDEBUG_WAIT)
        poll(NULL, 0, 1);
}

static void init_slow(struct simulation *mac)
{
    mac_init(mac);
    mac->before = slow_down;
}

static int await_pid(void)
{
    while (access("pid", F_OK) != 0 || !strchr(content_of("pid"), '\n'))
        poll(NULL, 0, 1);
    return (int)strtol(content_of("pid"), NULL, 10);
}

static void check_that_it_is_held(struct simulation *mac, enum kdebug_operation operation)
{
    slow_down(mac, operation);
    if (operation != KDEBUG_READ_THREADS)
        return;
    poll(NULL, 0, 100);
    assert_true(mac->is_on && mac->sampler.is_on);
    assert_int_equal(access("ran", F_OK), -1);
}

TEST(it_starts_after_tracing_and_its_end_ends_the_recording)
{
    struct simulation mac;
    mac_init(&mac);
    mac.before = check_that_it_is_held;
    const struct outcome outcome = RECORD(&mac, "-o", OUT, "--", "/bin/sh", "-c",
                                          "echo \"$@\" >ran; exit 3", "sh", "--help", "--", "-o");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "the command exited with status 3");
    assert_string_equal(content_of("ran"), "--help -- -o\n");
    assert_string_equal(SQL("SELECT target FROM runs", "--no-cache", OUT), "sh");
    simulation_clear(&mac);
}

static void add_thread(struct simulation *mac, uint64_t creator, uint64_t tid, int pid,
                       uint64_t serial)
{
    mac->script.tid = creator;
    EMIT(&mac->script, 0x07000004, tid, (uint64_t)pid, 0, serial);
    mac->script.tid = tid;
    mac_call(mac, 0);
}

static void raise_family(struct simulation *mac, enum kdebug_operation operation)
{
    if (operation != KDEBUG_WAIT || mac->script.records.count)
        return;
    const int pid = await_pid();
    capture_at(&mac->script, TICK_AT_MS(1), 300, 0);
    EMIT(&mac->script, 0x07000008, (uint64_t)pid);
    mac_call(mac, 0);
    add_thread(mac, IDLE_TID, 301, pid, 50);  /* its own, made by the kernel */
    add_thread(mac, 301, 302, 9000001, 51);   /* a child */
    add_thread(mac, 302, 303, 9000002, 52);   /* a grandchild */
    add_thread(mac, 300, 400, DAEMON_PID, 1); /* a worker that a message to a daemon called for */
    add_thread(mac, DAEMON_TID, 401, 9000003, 53); /* a stranger */
    add_thread(mac, DAEMON_TID, 402, 9000001, 54); /* a stranger with the child's old pid */
    add_thread(mac, 300, 304, 9000003, 55);        /* a child with the stranger's */
}

TEST(its_children_are_followed_and_it_is_ended_with_the_recording)
{
    struct simulation mac;
    mac_init(&mac);
    mac.before = raise_family;
    const struct outcome outcome = RECORD(&mac, "-o", OUT, "--duration=50ms", "--", "sh", "-c",
                                          "echo $$ >pid; exec sleep 100");
    assert_lacks(outcome.err, "the command");
    assert_int_equal(kill(await_pid(), 0), -1);
    assert_string_equal(
        SQL("SELECT tid FROM intervals WHERE kind = 'syscall' ORDER BY 1", "--no-cache", OUT),
        "300\n301\n302\n303\n304");
    unlink("pid");
    simulation_clear(&mac);
}

TEST(one_that_will_not_end_is_named)
{
    struct simulation mac;
    mac_init(&mac);
    mac.before = raise_family;
    const struct outcome outcome = RECORD(&mac, "-o", OUT, "--duration=50ms", "--", "sh", "-c",
                                          "trap '' TERM; echo $$ >pid; exec sleep 100");
    const int pid = await_pid();
    assert_true(kill(pid, SIGKILL) == 0 && waitpid(pid, NULL, 0) == pid);
    assert_contains(outcome.err, label_printf("(pid %d) was asked to end", pid).text);
    unlink("pid");
    simulation_clear(&mac);
}

static void reap(struct simulation *mac, enum kdebug_operation operation)
{
    if (operation == KDEBUG_WAIT && mac->now_tick == TICK_AT_MS(75)) {
        kill(mac->marked_pids.items[0], SIGKILL);
        waitpid(mac->marked_pids.items[0], NULL, 0);
    }
}

TEST(the_end_of_an_attached_process_ends_the_recording)
{
    struct simulation mac;
    mac_init(&mac);
    mac.before = reap;
    const pid_t child = fork();
    if (child == 0)
        _exit(poll(NULL, 0, 20000));
    assert_contains(RECORD(&mac, "-o", OUT, label_printf("--pid=%d", (int)child).text).err,
                    "in 100 ms");
    simulation_clear(&mac);
}

/* The stream is this process's real stdout, as it is over SSH. */
static void record_to_stdout(const char *path, const char *script)
{
    struct simulation mac;
    init_slow(&mac);
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO), file = open(OUT, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(file, STDOUT_FILENO);
    close(file);
    const struct outcome outcome = RECORD_TO(&mac, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "-o",
                                             path, "--", "sh", "-c", script);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    assert_int_equal(outcome.status, 0);
    simulation_clear(&mac);
}

TEST(it_prints_as_usual_unless_stdout_is_the_stream)
{
    static const char *const streams[] = {"-", "/dev/stdout"};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        struct stat status;
        record_to_stdout(streams[i], "echo noise; for d in 0 1 2; do [ /dev/fd/$d -ef /dev/null ] "
                                     "|| exit; done; echo quiet >verdict");
        assert_string_equal(content_of("verdict"), "quiet\n");
        assert_true(stat(OUT, &status) == 0 && status.st_size % 64 == 0);
        assert_string_equal(SQL("SELECT name FROM warnings", "--no-cache", OUT), "");
        unlink("verdict");
    }
    record_to_stdout("other.kdebug", "echo heard");
    assert_string_equal(content_of(OUT), "heard\n");
}

static void pretend_sudo(void)
{
    if (geteuid() != 0)
        skip();
    setenv("SUDO_UID", label_printf("%d", USER_ID).text, true);
    setenv("SUDO_GID", label_printf("%d", GROUP_ID).text, true);
    assert_int_equal(chmod(".", 0755), 0);
    mkdir("home", 0700);
    assert_int_equal(chown("home", USER_ID, GROUP_ID), 0);
}

static void check_root(struct simulation *mac, enum kdebug_operation operation)
{
    slow_down(mac, operation);
    assert_int_equal(geteuid(), 0);
}

TEST(the_command_and_the_file_are_the_invoking_users)
{
    struct simulation mac;
    struct stat status;
    pretend_sudo();
    mac_init(&mac);
    mac.before = check_root;
    RECORD(&mac, "-o", "home/out", "--", "sh", "-c",
           "echo $(id -u) $(id -ru) $(id -rg) $(id -G) >home/ids");
    assert_string_equal(content_of("home/ids"), "54321 54321 54322 54322\n");
    assert_int_equal(stat("home/out", &status), 0);
    assert_true(status.st_uid == USER_ID && status.st_gid == GROUP_ID);
    assert_int_equal(status.st_mode & 0777, 0600);
    simulation_clear(&mac);
}

TEST(roots_files_are_neither_written_nor_read)
{
    struct simulation mac;
    pretend_sudo();
    mac_init(&mac);
    write_file("roots", TEXT("<package/>"));
    assert_true(chmod("roots", 0660) == 0 && symlink("../roots", "home/link") == 0);
    assert_contains(RECORD(&mac, "-o", "roots", "--duration=1ms").err, "Permission denied");
    assert_contains(RECORD(&mac, "-o", "home/link", "--duration=1ms").err, "Permission denied");
    assert_contains(RECORD(&mac, "-o", "beside", "--duration=1ms").err, "Permission denied");
    assert_contains(RECORD(&mac, "-o", "home/out", "--duration=1ms", "--package=roots").err,
                    "Permission denied");
    assert_string_equal(content_of("roots"), "<package/>");

    setenv("SUDO_UID", "4294967295", true);
    assert_contains(RECORD(&mac, "-o", "beside", "--", "true").err, "not known who ran sudo");
    simulation_clear(&mac);
}

RUN_TESTS(cmocka_unit_test(it_starts_after_tracing_and_its_end_ends_the_recording),
          cmocka_unit_test(its_children_are_followed_and_it_is_ended_with_the_recording),
          cmocka_unit_test(one_that_will_not_end_is_named),
          cmocka_unit_test(the_end_of_an_attached_process_ends_the_recording),
          cmocka_unit_test(it_prints_as_usual_unless_stdout_is_the_stream),
          cmocka_unit_test(the_command_and_the_file_are_the_invoking_users),
          cmocka_unit_test(roots_files_are_neither_written_nor_read))
