/* perf's text on a pipe, from the real perf where that is allowed. No test depends on timing. */
#include "tests/support/perf_recording.h"
#include "tests/support/pty.h"

#include <unistd.h>

#define DATABASE "recorded.db"

static bool import_recording(const char *options)
{
    FILE *text = record_workers(options, 10);
    if (!text)
        return false;
    dup2(fileno(text), STDIN_FILENO);
    assert_int_equal(RUN("import", "-o", DATABASE, "-").status, 0);
    assert_int_equal(pclose(text), 0);
    assert_string_equal(
        SQL("SELECT count(*) FROM warnings WHERE name LIKE '%unreadable'", DATABASE), "0");
    return true;
}

TEST(the_documented_pipeline_gives_samples_and_states)
{
    if (!import_recording("-F 999"))
        skip();
    assert_string_equal(
        SQL("SELECT name FROM threads WHERE name LIKE 'worker%' AND pid <> tid"
            " AND tid IN (SELECT tid FROM intervals WHERE name = 'Running' AND cpu NOT NULL)"
            " AND tid IN (SELECT tid FROM intervals WHERE name = 'Blocked') ORDER BY 1",
            DATABASE),
        "worker 1\nworker 2\nworker 3\nworker 4");
    assert_string_equal(SQL("SELECT count(*) > 0 FROM samples WHERE stack_id NOT NULL", DATABASE),
                        "1");
}

TEST(the_schedulers_tracepoints_add_wakers)
{
    if (!import_recording("-e cpu-clock/freq=999/ -e sched:sched_switch,sched:sched_waking,"
                          "sched:sched_wakeup_new"))
        skip();
    assert_string_equal(SQL("SELECT count(DISTINCT tid) FROM intervals"
                            " WHERE name = 'Runnable' AND waker_tid = pid",
                            DATABASE),
                        "4");
    assert_string_equal(SQL("SELECT count(DISTINCT pid), count(*) FROM threads", DATABASE), "1|5");
}

TEST(states_grow_on_screen_before_they_end)
{
    struct pty pty = PTY_START("exec \"$LANESCOPE\" -", .columns = 120, .pipes_stdin = true);
    pty_feed(&pty, TEXT("app 7/7 [000] 1.000: PERF_RECORD_SWITCH_CPU_WIDE IN\n"
                        "app 7/7 [000] 1.250: 1 cycles:\n"
                        "\t            11a0 spin (/bin/app)\n\n"));
    pty_await(&pty, "250 ms in app (7), exact");
    pty_await(&pty, "spin");
    pty_feed(&pty, TEXT("swapper 0/0 [001] 1.750: PERF_RECORD_SWITCH_CPU_WIDE IN\n"));
    pty_await(&pty, "750 ms in app (7), exact");
    pty_await(&pty, "none lost");
    pty_feed(&pty, TEXT("swapper 0/0 [001] 1.800: PERF_RECORD_LOST lost 3\n"));
    pty_await_gone(&pty, "none lost");
    pty_end_feed(&pty);
    pty_await(&pty, "Stream ended");
    pty_type(&pty, "q");
    pty_await(&pty, "not saved");
    pty_type(&pty, "q");
    assert_int_equal(pty_finish(&pty), 0);
}

int main(void)
{
    work_if_recorded();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_documented_pipeline_gives_samples_and_states),
        cmocka_unit_test(the_schedulers_tracepoints_add_wakers),
        cmocka_unit_test(states_grow_on_screen_before_they_end),
    };
    scratch_begin();
    return cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL) != 0;
}
