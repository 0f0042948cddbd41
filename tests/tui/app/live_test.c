/* The real program on a terminal, with a stream that is still arriving. */
#include "core/base/arith.h"
#include "tests/support/pty.h"
#include "tests/support/traffic.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define RECORDS_PER_SECOND 5000

/* A machine, and all that it has sent. */
struct sender {
    struct traffic traffic;
    struct buffer sent;
};

static struct sender new_sender(void)
{
    return (struct sender){{32, NS_PER_S / RECORDS_PER_SECOND}};
}

static struct text next_seconds(struct sender *sender, int64_t seconds)
{
    const size_t before = sender->sent.length;
    traffic_add(&sender->traffic, seconds * RECORDS_PER_SECOND, &sender->sent);
    return text_skip(buffer_text(&sender->sent), before);
}

static void free_sender(struct sender *sender)
{
    traffic_clear(&sender->traffic);
    buffer_clear(&sender->sent);
}

static struct pty start_piped(const char *command)
{
    return PTY_START(command, .columns = 120, .rows = 40, .pipes_stdin = true);
}

static void save_and_quit(struct pty *pty, const char *path)
{
    remove(path);
    pty_type(pty, label_printf(":save %s\r", path).text);
    pty_await(pty, "Saved");
    pty_type(pty, "q");
    assert_int_equal(pty_finish(pty), 0);
}

static void assert_same_tables(const char *path, const char *other_path)
{
    /* An event that was shown open has its row where it began, and not where it ended. */
    static const char *const tables[] = {"runs",
                                         "threads",
                                         "samples",
                                         "stack_frames",
                                         "intervals ORDER BY 1, 2, 3, 4, 5, 6, 7, 8",
                                         "signposts ORDER BY 1, 2, 3, 4, 5, 6, 7, 8",
                                         "logs",
                                         "properties",
                                         "warnings"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        char *query = string_printf("SELECT * FROM %s", tables[i]);
        char *rows = xstrdup(SQL(query, path));
        if (strcmp(rows, SQL(query, other_path)) != 0)
            fail_msg("the table %s differs", tables[i]);
        free(rows);
        free(query);
    }
}

TEST(lanes_grow_and_keys_are_answered_before_the_stream_ends)
{
    struct sender sender = new_sender();
    struct pty pty = start_piped("exec \"$LANESCOPE\" -");
    pty_feed(&pty, next_seconds(&sender, 1));
    pty_await(&pty, "LIVE");
    pty_await(&pty, "app (100)");
    pty_await(&pty, "1.00 s");
    pty_await(&pty, "none lost");
    pty_feed(&pty, next_seconds(&sender, 1));
    pty_await(&pty, "2.00 s");

    pty_type(&pty, "2");
    pty_await(&pty, "Running, from");
    pty_type(&pty, "5");
    pty_await(&pty, "32 threads");
    pty_type(&pty, "1w");
    pty_await(&pty, "at 1.999");
    pty_feed(&pty, next_seconds(&sender, 1));
    pty_await(&pty, "at 2.999");

    pty_type(&pty, ":goto 1s\r");
    pty_await(&pty, "$ follows");
    pty_feed(&pty, next_seconds(&sender, 1));
    pty_await(&pty, "4.00 s");
    assert_contains(pty_screen(&pty), "at 1.000");
    pty_type(&pty, "$");
    pty_await(&pty, "at 3.999");
    pty_await_gone(&pty, "$ follows");

    pty_end_feed(&pty);
    pty_await(&pty, "Stream ended  :save");
    pty_await(&pty, "4.00 s");
    pty_type(&pty, "q");
    pty_await(&pty, "not saved");
    pty_type(&pty, "q");
    assert_int_equal(pty_finish(&pty), 0);
    free_sender(&sender);
}

static void feed_in_pieces(struct pty *pty, struct text bytes, struct rng *rng, int64_t most)
{
    while (bytes.length) {
        const size_t wanted = 1 + (size_t)rng_below(rng, most);
        const struct text piece = {bytes.data, MIN(wanted, bytes.length)};
        pty_feed(pty, piece);
        bytes = text_skip(bytes, piece.length);
        if (!rng_below(rng, 1 + 100000 / most))
            pty_read(pty, 50); /* time for a preview, at any place in a record */
    }
}

TEST(the_database_is_that_of_the_file_however_the_bytes_are_split)
{
    struct sender sender = new_sender();
    const struct text all = next_seconds(&sender, 2);
    write_file("whole.kdebug", all);
    for (int64_t most = 40; most < 1000000; most *= 60) {
        struct rng rng = {(uint64_t)most};
        struct pty pty = start_piped("exec \"$LANESCOPE\" -");
        feed_in_pieces(&pty, (struct text){all.data, all.length / 2}, &rng, most);
        pty_await(&pty, "LIVE");
        feed_in_pieces(&pty, text_skip(all, all.length / 2), &rng, most);
        pty_end_feed(&pty);
        pty_await(&pty, "Stream ended  :save");
        save_and_quit(&pty, "streamed.db");
        assert_same_tables("streamed.db", "whole.kdebug");
    }
    char *screen = xstrdup(strchr(RUN("render", "streamed.db").out, '\n'));
    assert_string_equal(screen, strchr(RUN("render", "whole.kdebug").out, '\n'));
    free(screen);
    free_sender(&sender);
}

TEST(a_save_meanwhile_is_a_whole_database_and_a_break_keeps_what_came)
{
    struct sender sender = new_sender();
    struct pty pty = start_piped("exec \"$LANESCOPE\" -");
    pty_feed(&pty, next_seconds(&sender, 1));
    pty_await(&pty, "1.00 s");
    write_file("taken.db", TEXT("mine"));
    pty_type(&pty, ":save taken.db\r");
    pty_await(&pty, "is there already");
    pty_type(&pty, "q:save taken.db\rq");
    pty_await(&pty, "The capture is not saved");
    pty_type(&pty, ":save early.db\r");
    pty_await(&pty, "as far as it has come");
    assert_string_equal(
        SQL("SELECT count(*) > 16 FROM intervals WHERE kind = 'thread-state' AND is_open",
            "early.db"),
        "1");
    assert_int_equal(RUN("render", "early.db").status, 0);
    assert_int_not_equal(access("early.db-wal", F_OK), 0);

    struct text more = next_seconds(&sender, 1);
    more.length -= 10;
    pty_feed(&pty, more);
    pty_end_feed(&pty);
    pty_await(&pty, "Stream ended  :save");
    pty_type(&pty, "q");
    pty_await(&pty, "More has come since the save");
    save_and_quit(&pty, "early.db");
    write_file("cut.kdebug", (struct text){sender.sent.data, sender.sent.length - 10});
    assert_same_tables("early.db", "cut.kdebug");
    free_sender(&sender);
}

TEST(a_growing_file_is_followed_until_ctrl_c)
{
    struct sender sender = new_sender();
    write_file("growing.kdebug", TEXT(""));
    FILE *file = fopen("growing.kdebug", "ab");
    struct pty pty = PTY_START("exec \"$LANESCOPE\" --follow growing.kdebug");
    pty_await(&pty, "Waiting");
    for (const char *const *shown = (const char *const[]){"1.00 s", "2.00 s", NULL}; *shown;
         shown++) {
        const struct text bytes = next_seconds(&sender, 1);
        assert_int_equal(fwrite(bytes.data, 1, bytes.length, file), bytes.length);
        fflush(file);
        pty_await(&pty, *shown);
    }
    fclose(file);
    pty_type(&pty, "\003");
    pty_await(&pty, "Stopped");
    pty_await(&pty, "2.00 s");
    pty_type(&pty, "q"); /* the file is still there, so nothing is asked */
    assert_int_equal(pty_finish(&pty), 0);
    free_sender(&sender);
}

TEST(a_followed_file_that_is_cut_is_not_discarded_unasked)
{
    struct sender sender = new_sender();
    write_file("cut.kdebug", next_seconds(&sender, 1));
    struct pty pty = PTY_START("exec \"$LANESCOPE\" --follow cut.kdebug");
    pty_await(&pty, "LIVE");
    assert_int_equal(truncate("cut.kdebug", 0), 0);
    pty_await(&pty, "Stream ended  :save");
    pty_type(&pty, "q");
    pty_await(&pty, "The capture is not saved");
    pty_type(&pty, "q");
    assert_int_equal(pty_finish(&pty), 0);
    free_sender(&sender);
}

TEST(loading_stops_at_the_disk_cap)
{
    struct sender sender = new_sender();
    struct pty pty = start_piped("exec \"$LANESCOPE\" --max-disk 100K -");
    pty_feed(&pty, (struct text){next_seconds(&sender, 1).data, 60000});
    pty_await(&pty, "Stopped at the 100 KiB cap (--max-disk)  :save");
    assert_true(write(pty.feed, "", 1) < 0 && errno == EPIPE); /* which ends a recorder */
    save_and_quit(&pty, "capped.db");
    assert_contains(SQL("SELECT name FROM warnings", "capped.db"), "stream-disk-cap");
    assert_string_equal(SQL("SELECT count(*) > 300 FROM intervals", "capped.db"), "1");
    pty = PTY_START("yes 'main;work 1' | \"$LANESCOPE\" --max-disk 1M -");
    pty_await(&pty, "2 Tree");
    pty_type(&pty, "!");
    pty_await(&pty, "loading stopped at the cap");
    pty_type(&pty, "\003");
    pty_finish(&pty);
    assert_int_equal(RUN("--max-disk", "lots", "-").status, 2);
    free_sender(&sender);
}

static void feed_slice(struct pty *pty, int second)
{
    char *line = string_printf(
        "{\"ph\":\"X\",\"name\":\"step\",\"pid\":1,\"tid\":1,\"ts\":%d000000,\"dur\":5},\n",
        second);
    pty_feed(pty, text_of(line));
    free(line);
}

TEST(a_list_takes_in_events_that_came_late)
{
    struct pty pty = start_piped("exec \"$LANESCOPE\" -");
    pty_feed(&pty, TEXT("["));
    feed_slice(&pty, 1);
    feed_slice(&pty, 9);
    pty_await(&pty, "9.00 s");
    pty_type(&pty, "04j");
    pty_await(&pty, "2 events");
    feed_slice(&pty, 4);
    pty_end_feed(&pty);
    pty_await(&pty, "3 events");
    pty_type(&pty, "qq");
    assert_int_equal(pty_finish(&pty), 0);
}

TEST(a_full_disk_keeps_what_was_shown)
{
    struct sender sender = new_sender();
    struct pty pty = start_piped("ulimit -f 4000; exec \"$LANESCOPE\" -");
    pty_feed(&pty, next_seconds(&sender, 1));
    pty_await(&pty, "1.00 s");
    while (!strstr(pty_screen(&pty), "keeps what came")) {
        assert_true(sender.traffic.record_count < 10000000);
        /* A piece that a pipe takes whole or not at all, since its reader will stop. */
        buffer_truncate(&sender.sent, 0);
        traffic_add(&sender.traffic, PIPE_BUF / 64, &sender.sent);
        if (write(pty.feed, sender.sent.data, sender.sent.length) < 0)
            pty_read(&pty, 20);
    }
    pty_type(&pty, "5");
    pty_await(&pty, " threads in ");
    pty_type(&pty, "qq");
    assert_int_equal(pty_finish(&pty), 0);
    free_sender(&sender);
}

TEST(every_view_takes_any_key_while_lanes_come)
{
    static const char keys[] = "123456123456wsad0hljk][)(.,v$$$tioc> <pD\r\t";
    struct sender sender = {{1024, NS_PER_S / RECORDS_PER_SECOND}};
    struct rng rng = {11};
    struct pty pty = start_piped("exec \"$LANESCOPE\" -");
    pty_feed(&pty, next_seconds(&sender, 1));
    pty_await(&pty, "LIVE");
    pty_type(&pty, "/read\r");
    for (int round = 0; round < 25; round++) {
        pty_feed(&pty, next_seconds(&sender, 1));
        for (int i = 0; i < 12; i++)
            pty_type(&pty, (const char[]){keys[rng_below(&rng, sizeof keys - 1)], 0});
        pty_read(&pty, 40);
    }
    pty_end_feed(&pty);
    pty_await(&pty, "Stream ended  :save");
    save_and_quit(&pty, "pressed.db");
    write_file("pressed.kdebug", buffer_text(&sender.sent));
    assert_same_tables("pressed.db", "pressed.kdebug");
    free_sender(&sender);
}

TEST(lost_events_are_counted_and_kill_leaves_no_file)
{
    struct capture capture = {0};
    capture_add_thread(&capture, 7, 100, "app");
    for (uint64_t second = 1; second <= 4; second++) {
        capture_at(&capture, second * NS_PER_S, 7, 0);
        EMIT(&capture, 0x210A0004, 0);
        EMIT(&capture, second < 3 ? 0x07020008 : 0x210A0004, 0);
    }
    struct buffer bytes = {0};
    capture_encode(&capture, CAPTURE_V2, &bytes);
    write_file("private/.keep", TEXT(""));
    struct pty pty = start_piped("TMPDIR=private exec \"$LANESCOPE\" -");
    pty_feed(&pty, buffer_text(&bytes));
    pty_await(&pty, "events lost 2 times");
    kill(pty.child, SIGTERM);
    assert_int_equal(WTERMSIG(pty_finish(&pty)), SIGTERM);
    assert_int_equal(count_files("private"), 0);
    buffer_clear(&bytes);
    capture_clear(&capture);
}

TEST(a_pipe_that_ends_at_once_opens_like_a_file_and_a_bad_one_is_refused)
{
    struct pty pty = PTY_START("printf 'main;work 3\\n' | \"$LANESCOPE\" -");
    pty_await(&pty, "work");
    assert_lacks(pty_screen(&pty), "Stream");
    pty_type(&pty, "1");
    pty_await(&pty, "no clock");
    pty_type(&pty, "q");
    assert_int_equal(pty_finish(&pty), 0);

    pty = PTY_START("echo 'Dear reader,' | \"$LANESCOPE\" -");
    pty_await(&pty, "not a known format");
    assert_int_equal(WEXITSTATUS(pty_finish(&pty)), 1);
}

TEST(the_demo_plays)
{
    struct pty pty = PTY_START("exec \"$LANESCOPE\" demo --live");
    pty_await(&pty, "LIVE");
    pty_await(&pty, "Pipeline");
    pty_type(&pty, "X");
    pty_await(&pty, "Stopped");
    pty_type(&pty, "q");
    assert_int_equal(pty_finish(&pty), 0);
}

TEST(a_crash_of_the_importing_thread_restores_the_terminal)
{
#ifdef SYS_tgkill
    if (getenv("TSAN_OPTIONS"))
        skip(); /* ThreadSanitizer holds back a signal that was sent, and is no real fault */
    struct sender sender = new_sender();
    struct pty pty = start_piped("ulimit -c 0; exec \"$LANESCOPE\" -");
    pty_feed(&pty, next_seconds(&sender, 1));
    pty_await(&pty, "LIVE");
    glob_t threads;
    assert_int_equal(
        glob(label_printf("/proc/%d/task/*", pty.child).text, GLOB_NOSORT, NULL, &threads), 0);
    const long worker = strtol(strrchr(threads.gl_pathv[1], '/') + 1, NULL, 10);
    assert_int_not_equal(worker, pty.child);
    assert_int_equal(syscall(SYS_tgkill, pty.child, worker, SIGSEGV), 0);
    pty_await_bytes(&pty, "\033[?1049l");
    assert_int_equal(WTERMSIG(pty_finish(&pty)), SIGSEGV);
    globfree(&threads);
    free_sender(&sender);

    assert_int_not_equal(count_files("tmp"), 0);
    assert_int_equal(RUN("info", "missing").status, 1);
    assert_int_equal(count_files("tmp"), 0);
#else
    skip();
#endif
}

static void assert_ends_as_a_file(struct text first, struct text second, const char *meanwhile)
{
    struct buffer whole = {0};
    buffer_add(&whole, first);
    buffer_add(&whole, second);
    write_file("whole", buffer_text(&whole));
    struct pty pty = start_piped("exec \"$LANESCOPE\" -");
    pty_feed(&pty, first);
    pty_await(&pty, "LIVE");
    pty_feed(&pty, second);
    pty_await(&pty, meanwhile);
    pty_end_feed(&pty);
    pty_await(&pty, "Stream ended  :save FILE keeps it  none lost");
    save_and_quit(&pty, "streamed.db");
    assert_same_tables("streamed.db", "whole");
    buffer_clear(&whole);
}

TEST(records_that_come_late_are_counted_and_are_there_at_the_end)
{
    struct capture capture = {0};
    capture_add_thread(&capture, 7, 100, "app");
    for (uint64_t ms = 0; ms <= 1000; ms++) {
        capture_at(&capture, (ms < 1000 ? 10 * ms + 1 : 15) * NS_PER_MS, 7, 0);
        EMIT(&capture, 0x210A0004, ms);
    }
    struct buffer bytes = {0};
    capture_encode(&capture, CAPTURE_V2, &bytes);
    const size_t length = bytes.length - 64;
    assert_ends_as_a_file((struct text){bytes.data, length}, text_skip(buffer_text(&bytes), length),
                          "1 late");
    assert_string_equal(SQL("SELECT count(*) FROM signposts", "streamed.db"), "1001");
    buffer_clear(&bytes);
    capture_clear(&capture);
}

TEST(a_json_stream_ends_with_the_clock_and_the_order_of_its_file)
{
    assert_ends_as_a_file(
        TEXT("[{\"ph\":\"E\",\"pid\":1,\"ts\":5000900},\n"
             "{\"ph\":\"X\",\"name\":\"b\",\"pid\":1,\"ts\":5000100,\"dur\":5},\n"),
        TEXT("{\"ph\":\"B\",\"name\":\"a\",\"pid\":1,\"ts\":5000000},\n"), "LIVE");
    assert_string_equal(SQL("SELECT name, start_ns FROM intervals ORDER BY 1", "streamed.db"),
                        "a|0\nb|100000");
}

TEST(a_perf_stream_that_goes_back_ends_as_its_file_does)
{
#define PERF_SAMPLE(time) "app 7 " time ": 1000000 cpu-clock: 401000 work+0x1 (/opt/app)\n"
    assert_ends_as_a_file(
        TEXT(PERF_SAMPLE("5.100000") PERF_SAMPLE("5.200000") PERF_SAMPLE("5.300000")),
        TEXT(PERF_SAMPLE("5.000000")), "LIVE");
    assert_string_equal(SQL("SELECT time_ns / 100000000 FROM samples ORDER BY 1", "streamed.db"),
                        "0\n1\n2\n3");
}

RUN_TESTS(cmocka_unit_test(lanes_grow_and_keys_are_answered_before_the_stream_ends),
          cmocka_unit_test(the_database_is_that_of_the_file_however_the_bytes_are_split),
          cmocka_unit_test(a_save_meanwhile_is_a_whole_database_and_a_break_keeps_what_came),
          cmocka_unit_test(a_growing_file_is_followed_until_ctrl_c),
          cmocka_unit_test(a_followed_file_that_is_cut_is_not_discarded_unasked),
          cmocka_unit_test(loading_stops_at_the_disk_cap),
          cmocka_unit_test(a_list_takes_in_events_that_came_late),
          cmocka_unit_test(a_full_disk_keeps_what_was_shown),
          cmocka_unit_test(every_view_takes_any_key_while_lanes_come),
          cmocka_unit_test(lost_events_are_counted_and_kill_leaves_no_file),
          cmocka_unit_test(a_pipe_that_ends_at_once_opens_like_a_file_and_a_bad_one_is_refused),
          cmocka_unit_test(the_demo_plays),
          cmocka_unit_test(a_crash_of_the_importing_thread_restores_the_terminal),
          cmocka_unit_test(records_that_come_late_are_counted_and_are_there_at_the_end),
          cmocka_unit_test(a_json_stream_ends_with_the_clock_and_the_order_of_its_file),
          cmocka_unit_test(a_perf_stream_that_goes_back_ends_as_its_file_does))
