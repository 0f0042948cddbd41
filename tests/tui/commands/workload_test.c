/* The self-test's workload, recorded from start to end. Given arguments, this program is lanescope
 * on a simulated Mac, whose kernel and `log` tell what the workload would have done. FLAW names a
 * part of that Mac that is not as the recorder expects. */
#include "tests/support/macho_writer.h"
#include "tests/support/pty.h"
#include "tests/support/simulated_app.h"
#include "tui/commands/dispatch.h"
#include "tui/screen/signals.h"

#include <locale.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define WORKLOAD_TID 300
#define KERNEL_ADDRESS UINT64_C(0x180000000)
#define KERNEL_PATH "/usr/lib/system/libsystem_kernel.dylib"
#define ROUND_COUNT 240
#define SPIN_MS 20

static const struct fixture_image program = {{0xA1},
                                             .symbols = {{"_workload_spin", 0x1000, FIXTURE_LOCAL},
                                                         {"_workload_run", 0x1800, FIXTURE_LOCAL}}};
static const struct fixture_image library = {{0xB1},
                                             .symbols = {{"_poll", 0x1000, FIXTURE_EXTERNAL}},
                                             .function_starts = {0x1000},
                                             .cached_address = KERNEL_ADDRESS};

static bool has_flaw(const char *name)
{
    return text_is(text_of(getenv("FLAW")), name);
}

static int await_workload(void)
{
    struct buffer content = {0};
    while (access("pid", F_OK) != 0)
        poll(NULL, 0, 1);
    read_file("pid", &content);
    unlink("pid");
    const int pid = (int)strtol(content.data, NULL, 10);
    buffer_clear(&content);
    return pid;
}

static void publish(const char *path, struct text content)
{
    write_file("next", content);
    rename("next", path);
}

static void add_rounds(struct capture *script, int pid)
{
    const uint64_t skew = has_flaw("clock") ? 40 * SIMULATED_TICKS_PER_MS : 0;
    struct buffer events = {0};
    for (int round = 0; round < ROUND_COUNT; round++) {
        const uint64_t began = script->tick;
        struct app_event event = {"begin", "spin", NULL, pid, WORKLOAD_TID, 1, began + skew};
        app_add_event(&events, event);
        for (uint64_t ms = 1; ms <= SPIN_MS; ms++) {
            script->tick = began + ms * SIMULATED_TICKS_PER_MS;
            app_sample(script, pid, APP_STACK(APP_ADDRESS + 0x1010, APP_ADDRESS + 0x1804, 0));
        }
        event.type = "end";
        event.tick = script->tick + skew;
        app_add_event(&events, event);
        app_wait(script, pid, (uint64_t)(10 + round * 7 % 23) * SIMULATED_TICKS_PER_MS,
                 APP_STACK(KERNEL_ADDRESS + 0x1008, APP_ADDRESS + 0x1810, 0));
    }
    publish("events", buffer_text(&events));
    buffer_clear(&events);
}

static void play_workload(struct simulation *mac)
{
    const int pid = await_workload();
    struct capture *script = &mac->script;
    struct stat status = {0};
    struct kernel_region region = {APP_ADDRESS, 0x2000, 0, true};
    assert_true(realpath("mac/lanescope", region.path) && stat(region.path, &status) == 0);
    region.inode = status.st_ino;
    ARRAY_PUSH(&mac->regions, region);
    ARRAY_PUSH(&mac->threads, (struct simulated_thread){WORKLOAD_TID, pid, "lanescope"});
    capture_at(script, TICK_AT_MS(1), WORKLOAD_TID, 0);
    if (mac->pid_mode != KDEBUG_ONLY_PID) {
        EMIT(script, 0x07000008, (uint64_t)pid);
        app_announce_image(script, region.path, program.uuid, APP_ADDRESS);
        app_announce_image(script, KERNEL_PATH, library.uuid, KERNEL_ADDRESS);
    }
    add_rounds(script, pid);
}

/* A launched workload is let go only after the threads have been listed. */
static void run_mac(struct simulation *mac, enum kdebug_operation operation)
{
    const bool is_there = operation == KDEBUG_WAIT ||
                          (operation == KDEBUG_ENABLE && mac->pid_mode == KDEBUG_ONLY_PID);
    if (is_there && !mac->script.records.count)
        play_workload(mac);
    if (has_flaw("lazy"))
        mac->sampler.wait_action = 0;
    if (operation == KDEBUG_WAIT && getenv("REAL_TIME"))
        poll(NULL, 0, 25);
}

static int be_lanescope(int argc, char **argv)
{
    static const char *const folders[] = {CACHE_FOLDER, NULL};
    struct simulation mac;
    mac_init(&mac);
    mac.before = run_mac;
    mac.own_path = getenv("SIMULATED");
    mac.is_unprivileged = has_flaw("root");
    mac.system_cache.uuid[0] = 0xC0;
    mac.kernel.cache_folders = has_flaw("cache") ? NULL : folders;
    mac.kernel.log_program = "./log";
    if (argc == 3 && strcmp(argv[2], "--workload") == 0)
        publish("pid", text_of(label_printf("%d", (int)getpid()).text));
    setlocale(LC_CTYPE, "");
    signals_catch();
    const int status =
        cli_run(argc, (const char *const *)argv, simulation_loader(&mac), stdout, stderr);
    fflush(NULL);
    _exit(status);
}

static void write_mac(void)
{
    struct simulation mac = {0};
    struct buffer file = {0};
    write_macho("mac/lanescope", &program);
    add_macho(&file, &library);
    app_write_cache(&mac, 0xC0, &(struct cache_member){KERNEL_PATH, buffer_text(&file)}, 1, false);
    app_write_log(&mac, LOG_LISTENS "until [ -e events ]; do sleep 0.01; done\n"
                                    "mv events taken; cat taken\n" LOG_GOES_ON);
    buffer_clear(&file);
}

/* The rows that are wrong, without what was seen. Valid until the next call. */
static const char *wrong_rows(const char *flaw, int status)
{
    static struct buffer rows;
    setenv("FLAW", flaw, true);
    /* NOLINTNEXTLINE(cert-env33-c): a constant */
    const int result = system("\"$SIMULATED\" record --self-test >said 2>&1; status=$?;"
                              " sed -n 's/  */ /g; s/ WRONG.*//p' said >wrong; exit $status");
    unsetenv("FLAW");
    assert_int_equal(WEXITSTATUS(result), status);
    buffer_truncate(&rows, 0);
    read_file("wrong", &rows);
    return buffer_string(&rows);
}

static void assert_said(const char *text)
{
    struct buffer said = {0};
    read_file("said", &said);
    assert_contains(buffer_string(&said), text);
    buffer_clear(&said);
}

TEST(the_self_test_says_what_came_out_right)
{
    assert_string_equal(wrong_rows("none", 0), "");
    assert_said("launched  states         ok");
    assert_said("attached  signposts      ok");
    assert_string_equal(wrong_rows("clock", 1), "launched signposts\nattached signposts\n");
    assert_string_equal(wrong_rows("cache", 1), "launched system names\nattached system names\n");
    assert_string_equal(wrong_rows("lazy", 1), "launched waits' stacks\nlaunched system names\n"
                                               "attached waits' stacks\nattached system names\n");
    assert_string_equal(wrong_rows("root", 1), "");
    assert_said("run this with sudo");
    assert_int_equal(RUN("record", "--self-test", "-o", "out").status, 2);
}

TEST(a_piped_recording_has_names_and_signposts_on_screen_before_it_ends)
{
    struct pty pty = PTY_START("REAL_TIME=1 \"$SIMULATED\" record -o - -- \"$SIMULATED\" record"
                               " --workload | \"$LANESCOPE\" -");
    pty_await(&pty, "LIVE");
    pty_await(&pty, "spin");
    assert_lacks(pty_screen(&pty), "Stream ended");
    pty_type(&pty, "2");
    pty_await(&pty, "workload_spin");
    assert_contains(pty_screen(&pty), "LIVE");
    pty_type(&pty, "qq");
    pty_finish(&pty);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return be_lanescope(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_self_test_says_what_came_out_right),
        cmocka_unit_test(a_piped_recording_has_names_and_signposts_on_screen_before_it_ends),
    };
    char *self = realpath(argv[0], NULL);
    setenv("SIMULATED", self ? self : argv[0], true);
    free(self);
    unsetenv("SUDO_UID");
    scratch_begin();
    write_mac();
    return cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL) != 0;
}
