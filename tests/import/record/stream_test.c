/* What the recorder writes, as the importer reads it. */
#include "core/base/bytes.h"
#include "tests/support/macho_writer.h"
#include "tests/support/simulated_mac.h"

#include <sys/stat.h>

#define OUT "out.kdebug"
#define ROWS(query) SQL(query, "--no-cache", OUT)

#define GAPS                                                                                     \
    "SELECT start_ns / 1000000, (start_ns + duration_ns) / 1000000 FROM intervals WHERE kind = " \
    "'lost-events'"
#define CALLERS "SELECT DISTINCT tid FROM intervals WHERE kind = 'syscall' ORDER BY 1"

static struct label app_pid(void)
{
    return label_printf("%d", (int)getppid());
}

static void init_busy(struct simulation *mac, int duration_ms)
{
    mac_init(mac);
    for (int ms = 0; ms < duration_ms; ms++)
        mac_work(mac, ms);
}

static void save_unthinned(const struct simulation *mac, const char *path)
{
    struct capture whole = {.is_apple_silicon = true};
    ARRAY_EACH (const struct simulated_thread, thread, &mac->threads)
        capture_add_thread(&whole, thread->tid, thread->pid ? thread->pid : 1, thread->process);
    ARRAY_EACH (const struct record, record, &mac->script.records)
        ARRAY_PUSH(&whole.records, *record);
    capture_save(&whole, path);
}

static void assert_same_rows(const char *query)
{
    char *expected = xstrdup(SQL(query, "--no-cache", "whole.kdebug"));
    assert_string_not_equal(expected, "");
    assert_string_equal(ROWS(query), expected);
    free(expected);
}

/* The rows that are open at the end last as long as the recording. */
static void assert_same_intervals(const char *kind, const char *condition)
{
    char *query = string_printf(
        "SELECT start_ns, iif(is_open, 0, duration_ns), name, detail, pid, tid, cpu, waker_tid, "
        "fields FROM intervals WHERE kind = '%s' AND %s AND start_ns < 59000000 ORDER BY 1, 6, 3",
        kind, condition);
    assert_same_rows(query);
    free(query);
}

static void assert_same_samples(const char *condition)
{
    char *query =
        string_printf("SELECT time_ns, pid, tid, cpu, state, weight, depth, address FROM samples "
                      "JOIN stack_frames USING (stack_id) WHERE %s ORDER BY 1, depth",
                      condition);
    assert_same_rows(query);
    free(query);
}

TEST(thinning_changes_nothing_that_is_shown)
{
    static const char *const kinds[] = {"thread-state", "cpu-state", "syscall", "virtual-memory",
                                        "interrupt",    "disk-io",   "dyld"};
    struct simulation mac;
    init_busy(&mac, 60);
    save_unthinned(&mac, "whole.kdebug");
    const struct outcome outcome = RECORD(&mac, "-o", OUT, "--duration", "100ms");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "Wrote out.kdebug: ");
    assert_lacks(outcome.err, "warning");

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_same_intervals(kinds[i], "true");
    assert_same_samples("true");
    assert_same_rows("SELECT * FROM signposts ORDER BY 1");
    assert_same_rows("SELECT pid, tid, process FROM threads WHERE tid != 10 ORDER BY 2");
    assert_string_equal(ROWS("SELECT count(DISTINCT kind) FROM intervals"), "7");
    assert_string_equal(ROWS("SELECT name FROM warnings"), "");
    simulation_clear(&mac);
}

TEST(names_weights_and_the_date_reach_the_database)
{
    struct simulation mac;
    init_busy(&mac, 3);
    RECORD(&mac, "-o", OUT, "--duration=50ms", "--sample-every=250us");
    assert_string_equal(ROWS("SELECT name, process FROM threads WHERE tid > 100 ORDER BY tid"),
                        WORKER_NAME "|App\nlistener|launchd");
    assert_string_equal(ROWS("SELECT DISTINCT weight_unit, weight FROM runs, samples"),
                        "ns|250000");
    assert_string_equal(
        ROWS("SELECT duration_ns, abs(start_unix_ns / 1e9 - strftime('%s')) < 600 FROM runs"),
        "50000000|1");
    simulation_clear(&mac);
}

TEST(a_target_has_its_own_calls_and_samples_among_everybodys_states)
{
    for (int has_disk = 0; has_disk <= 1; has_disk++) {
        struct simulation mac;
        init_busy(&mac, 60);
        save_unthinned(&mac, "whole.kdebug");
        RECORD(&mac, "-o", OUT, "--duration=100ms", "--pid", app_pid().text,
               has_disk ? "--events=states,samples,calls,disk" : NULL);
        assert_string_equal(ROWS("SELECT target FROM runs"), "App");
        assert_string_equal(ROWS(CALLERS), "100\n101");
        assert_string_equal(ROWS("SELECT count(*), max(tid) FROM samples"), "120|101");
        assert_same_intervals("thread-state", "tid < 200");
        assert_same_intervals("cpu-state", "true");
        assert_same_intervals("syscall", "tid < 200");
        assert_same_samples("tid < 200");
        assert_string_equal(
            ROWS("SELECT count(*) FROM intervals WHERE kind = 'disk-io' AND NOT is_open"),
            has_disk ? "180" : "0");
        simulation_clear(&mac);
    }
}

/* Of the processes, the target's lanes come first, though another ran longer. */
TEST(the_target_comes_first_on_the_screen)
{
    struct simulation mac;
    init_busy(&mac, 5);
    RECORD(&mac, "-o", OUT, "--duration=25ms", "--pid=1", "--events=states");
    const char *screen = RUN("render", "--no-cache", OUT).out;
    assert_contains(screen, "launchd (1)");
    assert_true(!strstr(screen, "App (") ||
                strstr(screen, "launchd (1)") < strstr(screen, "App ("));
    simulation_clear(&mac);
}

/* The second exec is still under way when the recorder reads of it. */
TEST(a_target_is_followed_through_an_exec)
{
    static const int exec_ms[] = {10, 24};
    for (size_t i = 0; i < COUNT_OF(exec_ms); i++) {
        struct simulation mac;
        mac_init(&mac);
        ARRAY_PUSH(&mac.threads,
                   (struct simulated_thread){102, getppid(), "Next", NULL, TICK_AT_MS(exec_ms[i])});
        capture_at(&mac.script, TICK_AT_MS(exec_ms[i]), 102, 0);
        EMIT(&mac.script, 0x07000008, (uint64_t)getppid());
        capture_at(&mac.script, TICK_AT_MS(60), 102, 0);
        mac_call(&mac, 1);
        RECORD(&mac, "-o", OUT, "--duration=100ms", "--pid", app_pid().text);
        assert_string_equal(ROWS(CALLERS), "102");
        simulation_clear(&mac);
    }
}

TEST(the_kernels_threads_are_not_launchds)
{
    struct simulation mac;
    mac_init(&mac);
    ARRAY_PUSH(&mac.threads, (struct simulated_thread){11, 0, "kernel_task"});
    capture_at(&mac.script, TICK_AT_MS(1), 11, 0);
    mac_sample(&mac, 0);
    capture_at(&mac.script, TICK_AT_MS(2), DAEMON_TID, 0);
    mac_sample(&mac, DAEMON_PID);
    RECORD(&mac, "-o", OUT, "--duration=25ms", "--pid=1", "--events=samples,disk");
    assert_string_equal(ROWS("SELECT tid FROM samples"), "200");
    simulation_clear(&mac);
}

TEST(the_images_of_a_running_target_let_its_frames_be_named)
{
    const struct fixture_image slices[] = {
        {{1}, .symbols = {{"_other", 0x1000, FIXTURE_EXTERNAL}}},
        {{2},
         .symbols = {{"_leaf", 0x1000, FIXTURE_EXTERNAL}, {"_main", 0x1800, FIXTURE_EXTERNAL}}}};
    struct buffer file = {0};
    add_universal(&file, slices, COUNT_OF(slices), false);
    write_file("Contents/MacOS/App", buffer_text(&file));
    struct bytes second_offset = bytes_at(buffer_text(&file), 8 + 20 + 8);
    const uint64_t offset = bytes_be(&second_offset, 4);
    struct stat status;
    assert_int_equal(stat("Contents/MacOS/App", &status), 0);
    const struct kernel_region regions[] = {
        {0x1000, 0x1000, 0, true, "gone"},
        {APP_ADDRESS, 0x1000, offset, true, "Contents/MacOS/App", status.st_ino},
        {APP_ADDRESS + 0x1000, 0x1000, offset + 0x1000, true, "Contents/MacOS/App"},
        {APP_ADDRESS + 0x2000, 0x1000, 0, false, "Contents/MacOS/App"},
    };
    struct simulation mac;
    init_busy(&mac, 1);
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        ARRAY_PUSH(&mac.regions, regions[i]);
    RECORD(&mac, "-o", OUT, "--duration=25ms", "--pid", app_pid().text);
    assert_string_equal(SQL("SELECT DISTINCT image, symbol FROM stack_frames ORDER BY depth",
                            "--no-cache", "--symbols", "Contents", OUT),
                        "App|leaf\nApp|main");
    simulation_clear(&mac);
    buffer_clear(&file);
}

TEST(packages_and_classes_bring_their_events)
{
    write_file("p.instrpkg",
               TEXT("<package><ktrace-point-schema><id>mine</id><event-pattern><class>0x2b</class>"
                    "<subclass>1</subclass><code>1</code><arg1>?who</arg1></event-pattern><column>"
                    "<mnemonic>who</mnemonic><type>uint64</type><expression>?who</expression>"
                    "</column></ktrace-point-schema></package>"));
    static const struct {
        const char *option, *count;
    } cases[] = {{"--class=43", "9"}, {"--class=0x2b.1", "6"}, {"--package=p.instrpkg", "3"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct simulation mac;
        init_busy(&mac, 1);
        RECORD(&mac, "-o", OUT, "--duration=25ms", "--events=signposts", cases[i].option);
        assert_string_equal(ROWS("SELECT count(*) FROM intervals"), cases[i].count);
        simulation_clear(&mac);
    }
    assert_string_equal(SQL("SELECT who FROM mine ORDER BY 1", "--package=p.instrpkg", OUT),
                        "100\n101\n200");
}

TEST(time_moves_on_when_nothing_happens)
{
    struct simulation mac;
    struct buffer bytes = {0};
    mac_init(&mac);
    assert_lacks(RECORD(&mac, "-o", OUT, "--duration=1s", "--events=calls").err, "warning");
    assert_true(mac.longest_wait_ms <= 50);
    read_file(OUT, &bytes);
    uint64_t last_tick = SIMULATED_FIRST_TICK;
    for (size_t offset = 4096; offset < bytes.length; offset += 64) {
        const uint64_t tick = load_le64(bytes.data + offset);
        assert_in_range(tick, last_tick, last_tick + 50 * SIMULATED_TICKS_PER_MS);
        last_tick = tick;
    }
    assert_int_equal(last_tick, TICK_AT_MS(1000));
    assert_string_equal(ROWS("SELECT duration_ns, (SELECT count(*) FROM intervals) FROM runs"),
                        "1000000000|0");
    buffer_clear(&bytes);
    simulation_clear(&mac);
}

TEST(a_wrap_is_a_gap_and_threads_born_in_it_are_found)
{
    struct simulation mac;
    mac_init(&mac);
    ARRAY_PUSH(&mac.threads,
               (struct simulated_thread){102, getppid(), "App", "late", TICK_AT_MS(30)});
    capture_at(&mac.script, TICK_AT_MS(30), APP_TID, 0);
    EMIT(&mac.script, 0x07000004, 102, (uint64_t)getppid());
    for (uint64_t i = 0; i < 20000; i++)
        mac_call(&mac, i);
    capture_at(&mac.script, TICK_AT_MS(700), 102, 0);
    mac_call(&mac, 0);
    const struct outcome outcome =
        RECORD(&mac, "-o", OUT, "--duration=1s", "--buffer=32768", "--pid", app_pid().text);
    assert_contains(outcome.err, "the kernel lost events 1 time");
    assert_string_equal(ROWS(GAPS " LIMIT 1"), "25|30");
    assert_string_equal(ROWS("SELECT name, process FROM threads WHERE tid = 102"), "late|App");
    simulation_clear(&mac);
}

TEST(tracing_that_an_overflow_switched_off_is_switched_on_again)
{
    struct simulation mac;
    init_busy(&mac, 200);
    mac.overflow_tick = TICK_AT_MS(50);
    assert_contains(RECORD(&mac, "-o", OUT, "--duration=200ms").err,
                    "the kernel lost events 1 time");
    assert_string_equal(ROWS(GAPS), "50|100");
    assert_string_equal(ROWS("SELECT count(*) FROM samples WHERE time_ns > 101e6"), "297");
    simulation_clear(&mac);
}

static void read_backlog_slowly(struct simulation *mac, enum kdebug_operation operation)
{
    if (operation == KDEBUG_READ && !mac->is_on && mac->logged.count)
        mac->now_tick += 20 * SIMULATED_TICKS_PER_MS;
}

TEST(the_gap_begins_when_tracing_went_off_however_long_the_backlog_takes)
{
    struct simulation mac;
    mac_init(&mac);
    capture_at(&mac.script, TICK_AT_MS(30), APP_TID, 0);
    for (uint64_t i = 0; i < 15000; i++)
        mac_call(&mac, i);
    mac.overflow_tick = TICK_AT_MS(50);
    mac.before = read_backlog_slowly;
    RECORD(&mac, "-o", OUT, "--duration=300ms");
    assert_string_equal(ROWS(GAPS), "50|160");
    simulation_clear(&mac);
}

TEST(tracing_that_is_still_off_at_the_end_is_a_gap)
{
    struct simulation mac;
    init_busy(&mac, 75);
    mac.overflow_tick = TICK_AT_MS(50);
    assert_contains(RECORD(&mac, "-o", OUT, "--duration=75ms").err,
                    "the kernel lost events 1 time");
    assert_string_equal(ROWS(GAPS), "50|75");
    simulation_clear(&mac);
}

TEST(more_threads_than_the_first_guess_are_all_listed)
{
    struct simulation mac;
    mac_init(&mac);
    for (uint64_t tid = 1000; tid < 8000; tid++)
        ARRAY_PUSH(&mac.threads, (struct simulated_thread){tid, 77, "a-process-with-a-long-name"});
    capture_at(&mac.script, TICK_AT_MS(1), 7999, 0);
    mac_call(&mac, 0);
    RECORD(&mac, "-o", OUT, "--duration=25ms");
    assert_string_equal(ROWS("SELECT pid, process FROM threads"), "77|a-process-with-a-lo");
    simulation_clear(&mac);
}

TEST(the_recorder_is_not_in_its_own_samples)
{
    enum {
        OWN_TID = 300,
        LATER_TID
    };
    struct simulation mac;
    mac_init(&mac);
    ARRAY_PUSH(&mac.threads, (struct simulated_thread){OWN_TID, getpid(), "lanescope"});
    capture_at(&mac.script, TICK_AT_MS(1), OWN_TID, 0);
    mac_sample(&mac, getpid());
    EMIT(&mac.script, 0x07000004, LATER_TID, (uint64_t)getpid());
    capture_at(&mac.script, TICK_AT_MS(2), LATER_TID, 0);
    mac_sample(&mac, getpid());
    capture_at(&mac.script, TICK_AT_MS(3), APP_TID, 0);
    mac_sample(&mac, getppid());
    RECORD(&mac, "-o", OUT, "--duration=25ms");
    assert_string_equal(ROWS("SELECT tid FROM samples"), "100");
    simulation_clear(&mac);
}

TEST(a_translated_build_refuses_to_record)
{
    struct simulation mac;
    mac_init(&mac);
    mac.is_translated = true;
    assert_contains(RECORD(&mac, "-o", "never.kdebug").err, "Rosetta");
    assert_int_not_equal(access("never.kdebug", F_OK), 0);
    simulation_clear(&mac);
}

RUN_TESTS(cmocka_unit_test(thinning_changes_nothing_that_is_shown),
          cmocka_unit_test(names_weights_and_the_date_reach_the_database),
          cmocka_unit_test(a_target_has_its_own_calls_and_samples_among_everybodys_states),
          cmocka_unit_test(the_target_comes_first_on_the_screen),
          cmocka_unit_test(a_target_is_followed_through_an_exec),
          cmocka_unit_test(the_kernels_threads_are_not_launchds),
          cmocka_unit_test(the_images_of_a_running_target_let_its_frames_be_named),
          cmocka_unit_test(packages_and_classes_bring_their_events),
          cmocka_unit_test(time_moves_on_when_nothing_happens),
          cmocka_unit_test(a_wrap_is_a_gap_and_threads_born_in_it_are_found),
          cmocka_unit_test(tracing_that_an_overflow_switched_off_is_switched_on_again),
          cmocka_unit_test(the_gap_begins_when_tracing_went_off_however_long_the_backlog_takes),
          cmocka_unit_test(tracing_that_is_still_off_at_the_end_is_a_gap),
          cmocka_unit_test(more_threads_than_the_first_guess_are_all_listed),
          cmocka_unit_test(the_recorder_is_not_in_its_own_samples),
          cmocka_unit_test(a_translated_build_refuses_to_record))
