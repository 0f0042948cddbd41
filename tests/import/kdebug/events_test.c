/* What each family of records becomes. */
#include "tests/support/capture.h"
#include "tests/support/macho_writer.h"

enum {
    START = FUNCTION_START,
    END = FUNCTION_END,
    SWITCH = 0x01400000,
    WAKE = 0x01400018,
    IDLE = 0x01400024,
    BLOCK = 0x0140003C,
    DISPATCH = 0x01400080,
    INTERRUPT = 0x01050000,
    FAULT = 0x01300008,
    CVWAIT = 0x040C04C4,
    RENAME = 0x040C0200,
    PATH = 0x03010090,
    LOST = 0x07020008,
    MAP_IMAGE = 0x1F070008,
    INITIALIZER = 0x1F070000,
    SIGNPOST = 0x210A0014,
    SAMPLE = 0x25000000,
    SAMPLED_THREAD = 0x25010004,
};

enum {
    MAIN = 10,
    WORKER = 11,
    IDLER = 99
};

static const char *states_of(int tid, const char *path)
{
    char *query = string_printf("SELECT start_ns, duration_ns, name, coalesce(detail, '-'), "
                                "coalesce(waker_tid, '-') FROM intervals "
                                "WHERE kind = 'thread-state' AND tid = %d ORDER BY 1",
                                tid);
    const char *rows = SQL(query, path);
    free(query);
    return rows;
}

/* Its first record is at tick 0, so ticks are times. */
static struct capture new_capture(void)
{
    struct capture capture = {.tid = IDLER};
    capture_add_thread(&capture, MAIN, 42, "app");
    capture_add_thread(&capture, WORKER, 42, "app");
    capture_add_thread(&capture, IDLER, 1, "kernel_task");
    EMIT(&capture, IDLE | START, IDLER);
    return capture;
}

static void switch_at(struct capture *capture, uint64_t tick, uint64_t from, uint64_t to,
                      uint64_t reason)
{
    capture_at(capture, tick, from, 0);
    EMIT(capture, SWITCH, reason, to, 31, 31);
}

TEST(a_wait_names_its_call_and_its_waker)
{
    struct capture capture = new_capture();
    switch_at(&capture, 10, IDLER, MAIN, 0);
    capture_at(&capture, 15, MAIN, 0);
    EMIT(&capture, CVWAIT | START, 0);
    EMIT(&capture, BLOCK, 0);
    switch_at(&capture, 20, MAIN, WORKER, 0);
    capture_at(&capture, 30, WORKER, 0);
    EMIT(&capture, WAKE, MAIN);
    switch_at(&capture, 40, WORKER, MAIN, 1);
    switch_at(&capture, 50, MAIN, IDLER, 0);
    capture_at(&capture, 51, IDLER, 0);
    EMIT(&capture, DISPATCH, MAIN, 0, 0x10);
    capture_at(&capture, 60, IDLER, 0);
    EMIT(&capture, IDLE | END, IDLER);
    capture_save(&capture, "wait");
    assert_string_equal(states_of(MAIN, "wait"),
                        "10|10|Running|-|-\n20|10|Blocked|psynch_cvwait|-\n30|10|Runnable|-|11\n"
                        "40|10|Running|-|-\n50|1|Blocked|psynch_cvwait|-\n51|9|Terminated|-|-");
    assert_string_equal(states_of(WORKER, "wait"), "20|20|Running|-|-\n40|20|Preempted|-|-");
    assert_string_equal(
        SQL("SELECT fields ->> 'preempted-by-thread', fields ->> 'preempted-by-priority' > 0"
            " FROM intervals WHERE name = 'Preempted'",
            "wait"),
        label_printf("%d|1", MAIN).text);
    assert_string_equal(states_of(IDLER, "wait"), "");
    assert_string_equal(
        SQL("SELECT start_ns, duration_ns, tid, cpu FROM intervals WHERE kind = 'cpu-state'",
            "wait"),
        "10|10|10|0\n20|20|11|0\n40|10|10|0");
}

TEST(a_thread_woken_before_it_leaves_never_blocks)
{
    struct capture capture = new_capture();
    switch_at(&capture, 10, IDLER, MAIN, 0);
    capture_at(&capture, 15, MAIN, 0);
    EMIT(&capture, BLOCK, 0);
    capture_at(&capture, 17, WORKER, 1);
    EMIT(&capture, WAKE, MAIN);
    switch_at(&capture, 20, MAIN, IDLER, 0);
    switch_at(&capture, 30, IDLER, MAIN, 0);
    capture_save(&capture, "early");
    assert_string_equal(states_of(MAIN, "early"), "10|10|Running|-|-\n20|10|Runnable|-|11");
}

TEST(the_thread_under_an_interrupt_is_not_the_waker)
{
    struct capture capture = new_capture();
    switch_at(&capture, 10, IDLER, MAIN, 0);
    capture_at(&capture, 20, MAIN, 0);
    EMIT(&capture, INTERRUPT | START, 0, 0xABC, 1, 2);
    EMIT(&capture, WAKE, WORKER);
    EMIT(&capture, INTERRUPT | END, 0);
    switch_at(&capture, 30, MAIN, WORKER, 0);
    capture_save(&capture, "timer");
    assert_string_equal(states_of(MAIN, "timer"),
                        "10|10|Running|-|-\n20|2|Interrupted|-|-\n22|8|Running|-|-");
    assert_string_equal(states_of(WORKER, "timer"),
                        "21|9|Runnable|made runnable by an interrupt|-");
    assert_string_equal(
        SQL("SELECT name, duration_ns, detail FROM intervals WHERE kind = 'interrupt'", "timer"),
        "Timer|2|at 0xabc");
}

TEST(calls_have_their_paths_errors_and_faults)
{
    struct capture capture = new_capture();
    capture_at(&capture, 10, MAIN, 0);
    EMIT(&capture, RENAME | START, 1, 2);
    capture_emit_text(&capture, PATH, (const uint64_t[]){5}, 1, "/exactly/twenty/four/byt");
    EMIT(&capture, FAULT | START, 0, 0x4000, 1);
    EMIT(&capture, 0x01320010, 0x4321);
    EMIT(&capture, FAULT | END, 0, 0, 0, 7);
    capture_emit_text(&capture, PATH, (const uint64_t[]){5}, 1, "/missing>>>>");
    EMIT(&capture, RENAME | END, 2, 0, 0, 42);
    EMIT(&capture, CVWAIT | START, 0);
    EMIT(&capture, CVWAIT | END, UINT64_MAX, 0, 0, 42);
    EMIT(&capture, CVWAIT | END, 0);
    capture_save(&capture, "calls");
    assert_string_equal(
        SQL("SELECT kind, name, detail FROM intervals ORDER BY start_ns", "calls"),
        "syscall|rename|/exactly/twenty/four/byt, /missing (0x1, 0x2, 0x0, 0x0) failed: ENOENT\n"
        "virtual-memory|File Backed Page In|0x4321\n"
        "syscall|psynch_cvwait|(0x0, 0x0, 0x0, 0x0) = 0");
    assert_string_equal(
        SQL("SELECT json_extract(fields, '$.errno') FROM intervals WHERE kind = 'syscall'",
            "calls"),
        "2\n-1");
    assert_string_equal(SQL("SELECT name, count FROM warnings", "calls"), "kdebug-end-unmatched|1");
}

TEST(calls_that_are_nearly_alike_keep_their_own_results)
{
    struct capture capture = new_capture();
    capture_at(&capture, 10, MAIN, 0);
    for (uint64_t i = 0; i < 2000; i++) {
        EMIT(&capture, CVWAIT | START, i % 2);
        EMIT(&capture, CVWAIT | END, 0, i % 500);
    }
    capture_save(&capture, "loop");
    const char *right =
        "SELECT count(*) FROM (SELECT detail, (start_ns - 10) / 2 AS i FROM intervals) "
        "WHERE detail = printf('(0x%x, 0x0, 0x0, 0x0) = %d', i % 2, i % 500)";
    assert_string_equal(SQL(right, "loop"), "2000");
}

TEST(disk_io_pairs_by_buffer)
{
    struct capture capture = new_capture();
    capture_at(&capture, 10, MAIN, 0);
    EMIT(&capture, 0x03020008, 0xA, 1, 77, 4096);
    EMIT(&capture, 0x03020020, 0xB, 1, 78, 512);
    capture_at(&capture, 50, WORKER, 1);
    EMIT(&capture, 0x03020024, 0xB, 0, 0, 5);
    EMIT(&capture, 0x0302000C, 0xA);
    capture_save(&capture, "disk");
    assert_string_equal(
        SQL("SELECT name, duration_ns, tid, detail FROM intervals ORDER BY start_ns", "disk"),
        "Read|41|10|4.00 KiB at block 77\nMetadata Write|39|10|512 B at block 78 failed: EIO");
}

TEST(threads_and_processes_take_their_last_names)
{
    struct capture capture = new_capture();
    capture_at(&capture, 10, MAIN, 0);
    EMIT(&capture, 0x07000004, 20, 43);
    capture_emit_text(&capture, 0x07010004, NULL, 0, "app");
    capture_at(&capture, 20, 20, 0);
    EMIT(&capture, 0x07000008, 43);
    capture_emit_text(&capture, 0x07010008, NULL, 0, "a-name-of-just-thirty-two-bytes.");
    capture_at(&capture, 30, WORKER, 0);
    capture_emit_text(&capture, 0x07010010, NULL, 0, "first");
    capture_emit_text(&capture, 0x07010010, NULL, 0, "a name that is long enough for two records");
    capture_at(&capture, 40, 30, 0);
    EMIT(&capture, CVWAIT | START, 0);
    EMIT(&capture, CVWAIT | END, 0, 0, 0, 42);
    capture_save(&capture, "names");
    assert_string_equal(SQL("SELECT pid, tid, coalesce(name, '-'), process FROM threads", "names"),
                        "42|11|a name that is long enough for two records|app\n"
                        "43|20|Main Thread|a-name-of-just-thirty-two-bytes.\n42|30|-|app");
    assert_string_equal(SQL("SELECT name FROM intervals WHERE kind = 'lifecycle'", "names"),
                        "thread created\nexec\nthread named\nthread named");
}

static void announce_image(struct capture *capture, uint64_t address, const char *path)
{
    capture_emit_string(capture, 0x70AC1, path);
    EMIT(capture, 0x1F050000, 0x0807060504030201, 0x100F0E0D0C0B0A09, address);
    EMIT(capture, 0x1F050004, 0, 0x70AC1);
    capture_emit_string(capture, 0x70AC1, "");
}

TEST(dyld_keeps_each_path_though_its_id_is_reused)
{
    static const char *const paths[] = {"/usr/lib/libone.dylib", "/opt/a/longer/path/libtwo.dylib"};
    struct capture capture = new_capture();
    for (uint64_t i = 0; i < 2; i++) {
        capture_at(&capture, 100 + 100 * i, MAIN, 0);
        capture_emit_string(&capture, 0x70AC1, paths[i]);
        capture.tick = 110 + 100 * i;
        EMIT(&capture, MAP_IMAGE | START, i, 0x70AC1);
        capture_emit_string(&capture, 0x70AC1, "");
        capture.tick = 120 + 105 * i;
        EMIT(&capture, MAP_IMAGE | END, i);
        announce_image(&capture, UINT64_C(0x10000) << i, paths[i]);
    }
    capture.tick = 300;
    EMIT(&capture, INITIALIZER | START, 7, 0x10000, 0x10040);
    capture.tick = 350;
    EMIT(&capture, INITIALIZER | END, 7);
    capture_save(&capture, "dyld");
    assert_string_equal(
        SQL("SELECT image, total_ns, map_ns, initializer_ns FROM dyld_images", "dyld"),
        "/usr/lib/libone.dylib|60|10|50\n/opt/a/longer/path/libtwo.dylib|15|15|0");
}

static void emit_sample(struct capture *capture, uint64_t flags, uint64_t kernel_address)
{
    EMIT(capture, SAMPLE | START, 0xD, 1, 0, flags);
    EMIT(capture, SAMPLED_THREAD, 42, MAIN, 0, 0xFFFC0003);
    if (kernel_address) {
        EMIT(capture, 0x25020014, 0xD, 2);
        EMIT(capture, 0x2502000C, kernel_address, 0);
    }
    EMIT(capture, SAMPLE | END, 0xD);
}

TEST(samples_wait_for_their_user_stack_and_only_timers_weigh)
{
    struct capture capture = new_capture();
    capture_at(&capture, 10, MAIN, 0);
    announce_image(&capture, 0x10000, "/bin/app");
    EMIT(&capture, 0x25030000, 0, 0, 1000000);
    capture.tick = 100;
    emit_sample(&capture, 0x01, 0xF00);
    capture.tick = 200;
    emit_sample(&capture, 0x11, 0);
    EMIT(&capture, SAMPLE | START, 0xD, 1);
    EMIT(&capture, 0x25020018, 5, 3);
    EMIT(&capture, 0x25020010, 0x10010, 0x10024, 0xBAD);
    EMIT(&capture, SAMPLED_THREAD, 42, MAIN, 0, 0xFFFC0003);
    EMIT(&capture, SAMPLE | END, 0xD);
    EMIT(&capture, SAMPLE | START, 0);
    EMIT(&capture, SAMPLE | END, 0);
    capture_save(&capture, "samples");
    const char *samples = "SELECT time_ns, state, weight, (SELECT group_concat(printf('%x', "
                          "address), ' ') FROM stack_frames f WHERE f.stack_id = s.stack_id) "
                          "FROM samples s";
    assert_string_equal(SQL(samples, "samples"),
                        "100|Running|1000000|f00 10010 10024\n200|Running|0|10010 10024");
    const char *caller = "SELECT DISTINCT image, image_uuid, image_offset FROM stack_frames "
                         "WHERE address = 0x10024";
    assert_string_equal(SQL(caller, "samples"), "app|01020304-0506-0708-090A-0B0C0D0E0F10|35");
}

TEST(a_sample_from_before_the_first_firing_weighs_the_period_too)
{
    struct capture capture = new_capture();
    capture_at(&capture, 10, MAIN, 0);
    emit_sample(&capture, 0, 0xF00);
    EMIT(&capture, 0x25030000, 0, 0, 1000000);
    emit_sample(&capture, 0, 0xF00);
    capture_save(&capture, "late-timer");
    assert_string_equal(SQL("SELECT weight FROM samples", "late-timer"), "1000000\n1000000");
}

TEST(signposts_pair_across_threads_and_take_given_names)
{
    const char *query =
        "SELECT name, start_ns, coalesce(duration_ns, '-') FROM signposts ORDER BY 2";
    struct capture capture = new_capture();
    capture_at(&capture, 10, MAIN, 0);
    EMIT(&capture, SIGNPOST | START, 1);
    EMIT(&capture, SIGNPOST | START, 2);
    EMIT(&capture, SIGNPOST + 4, 0, 0, 0, 4);
    capture_at(&capture, 20, WORKER, 1);
    EMIT(&capture, SIGNPOST | END, 1);
    capture.tick = 40;
    EMIT(&capture, SIGNPOST | END, 2);
    capture_save(&capture, "signposts");
    assert_string_equal(SQL(query, "signposts"), "Code 5|10|10\nCode 5|11|29\nCode 6|12|-");

    write_file("my.codes", TEXT("# mine\r\n0X210A0014\tdecode  #Params: id\r\n"));
    assert_string_equal(SQL(query, "--codes", "my.codes", "signposts"),
                        "decode|10|10\ndecode|11|29\nCode 6|12|-");
    write_file("bad.codes", TEXT("nothing here\n"));
    assert_contains(RUN("info", "--codes", "bad.codes", "signposts").err, "bad.codes: no line");
}

TEST(other_events_get_generic_lanes_and_coprocessors_no_threads)
{
    struct capture capture = new_capture();
    capture_at(&capture, 10, MAIN, 0);
    EMIT(&capture, 0x05010004 | START, 1);
    EMIT(&capture, 0x05010004 | END, 2);
    capture_at(&capture, 20, 3, 11);
    EMIT(&capture, 0x85000000, 0);
    capture_save(&capture, "other");
    assert_string_equal(
        SQL("SELECT kind, name, coalesce(tid, '-'), detail FROM intervals", "other"),
        "kdebug-iokit|0x05010004|10|(0x1, 0x0, 0x0, 0x0) to (0x2, 0x0, 0x0, 0x0)\n"
        "kdebug-133|0x85000000|-|(0x0, 0x0, 0x0, 0x0)");
}

TEST(scheduler_events_that_do_not_pair_by_thread_are_not_left_open)
{
    struct capture capture = new_capture();
    capture_at(&capture, 10, MAIN, 0);
    EMIT(&capture, 0x0140011C | START, 1);
    EMIT(&capture, 0x014000BC | START, 0);
    capture_at(&capture, 20, WORKER, 1);
    EMIT(&capture, 0x0140011C | END, 1);
    capture_save(&capture, "ast");
    assert_string_equal(
        SQL("SELECT name, coalesce(duration_ns, '-'), is_open FROM intervals", "ast"),
        "quantum-expired|-|0\nurgent-ast-pending|10|0");
}

TEST(an_entry_to_the_kernel_ends_one_that_logged_no_return)
{
    struct capture capture = new_capture();
    for (uint64_t tick = 10; tick <= 30; tick += 10) {
        capture_at(&capture, tick, MAIN, 0);
        EMIT(&capture, 0x01030454 | START, 0);
    }
    EMIT(&capture, 0x01030454 | END, 0);
    capture_save(&capture, "entries");
    assert_string_equal(SQL("SELECT duration_ns, is_open FROM intervals", "entries"),
                        "10|1\n10|1\n1|0");
}

TEST(lost_events_end_what_was_open_and_leave_a_gap)
{
    struct capture capture = new_capture();
    switch_at(&capture, 10, IDLER, MAIN, 0);
    capture_at(&capture, 20, MAIN, 0);
    EMIT(&capture, SIGNPOST | START, 0);
    EMIT(&capture, CVWAIT | START, 0);
    capture_at(&capture, 30, WORKER, 1);
    EMIT(&capture, BLOCK, 0);
    capture_at(&capture, 100, 0, 0);
    EMIT(&capture, LOST, 1);
    capture_at(&capture, 110, MAIN, 0);
    EMIT(&capture, CVWAIT | END, 0);
    capture_save(&capture, "lost");
    assert_string_equal(
        SQL("SELECT kind, start_ns, duration_ns, is_open FROM intervals ORDER BY 2, 1", "lost"),
        "cpu-state|10|20|1\nthread-state|10|20|1\nsyscall|21|9|1\nlost-events|30|70|0");
    assert_string_equal(SQL("SELECT duration_ns, is_open FROM signposts", "lost"), "10|1");
    assert_string_equal(SQL("SELECT name FROM warnings", "lost"),
                        "kdebug-events-lost\nkdebug-end-unmatched");
}

TEST(starts_that_never_end_do_not_push_out_a_call)
{
    struct capture capture = new_capture();
    capture_at(&capture, 10, MAIN, 0);
    EMIT(&capture, CVWAIT | START, 0);
    for (int i = 0; i < 1000; i++)
        EMIT(&capture, 0x05010004 | START, 0);
    EMIT(&capture, CVWAIT | END, 0);
    capture_save(&capture, "deep");
    assert_string_equal(
        SQL("SELECT kind, count(*), sum(is_open) FROM intervals GROUP BY 1", "deep"),
        "kdebug-iokit|1000|1000\nsyscall|1|0");
}

TEST(signposts_that_nothing_tells_apart_are_told_of)
{
    struct capture capture = new_capture();
    capture_at(&capture, 10, MAIN, 0);
    for (int i = 0; i < 4; i++)
        EMIT(&capture, SIGNPOST | (i < 2 ? START : END), 1);
    capture_save(&capture, "twins");
    assert_string_equal(SQL("SELECT name, count FROM warnings", "twins"), "signposts-ambiguous|1");
}

TEST(a_result_has_two_halves_only_where_the_call_returns_both)
{
    static const uint64_t calls[][3] = {
        {197, 0xFFFFFFFF8454C000, 1},             /* mmap */
        {199, 0xFFFFFFFFC0000000, 0},             /* lseek */
        {199, 0xFFFFFFFFC0000000, 2}, {42, 3, 4}, /* pipe */
        {100, 0xFFFFFFFB, 0},                     /* getpriority */
    };
    struct capture capture = new_capture();
    capture_at(&capture, 10, MAIN, 0);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        const uint32_t event = 0x040C0000 | (uint32_t)calls[i][0] << 2;
        EMIT(&capture, event | START, 0);
        EMIT(&capture, event | END, 0, calls[i][1], calls[i][2], 42);
    }
    capture_save(&capture, "results");
    assert_string_equal(
        SQL("SELECT json_extract(fields, '$.result') FROM intervals WHERE kind = 'syscall'",
            "results"),
        "6515113984\n3221225472\n11811160064\n3\n-5");
}

#define APP UINT64_C(0x100000000)
#define OFFSETS                                                                               \
    "SELECT (SELECT group_concat(printf('%x', image_offset), ' ') FROM stack_frames f WHERE " \
    "f.stack_id = s.stack_id) FROM samples s ORDER BY time_ns"

/* A leaf at 0x1100, whose frame pointer leads to 0x1F00. */
static void emit_user_sample(struct capture *capture, uint64_t pid, uint64_t link)
{
    EMIT(capture, SAMPLE | START, 0x9, 1);
    EMIT(capture, SAMPLED_THREAD, pid, capture->tid, 0, 0x3);
    EMIT(capture, 0x25020018, 5, 3);
    EMIT(capture, 0x25020010, APP + 0x1100, APP + 0x1F00, link);
    EMIT(capture, SAMPLE | END, 0x9);
}

TEST(the_link_register_names_the_caller_of_a_leaf_without_a_frame)
{
    static const uint64_t links[] = {APP + 0x1800, 0x5A3B800000000000 | (APP + 0x1800),
                                     APP + 0x1F00, APP + 0x1120,
                                     APP + 0x10F0, 0x41};
    for (int is_arm = 0; is_arm <= 1; is_arm++) {
        struct capture capture = new_capture();
        capture.is_apple_silicon = is_arm;
        capture_at(&capture, 10, MAIN, 0);
        announce_image(&capture, APP, "/bin/app");
        for (size_t i = 0; i < COUNT_OF(links); i++)
            emit_user_sample(&capture, 42, links[i]);
        capture_save(&capture, is_arm ? "arm" : "intel");
    }
    assert_lacks(SQL(OFFSETS, "intel"), "17ff");
    assert_string_equal(
        SQL(OFFSETS, "arm"),
        "1100 17ff 1eff\n1100 17ff 1eff\n1100 1eff\n1100 1eff\n1100 1eff\n1100 1eff");

    /* Symbols show that what is far lies in the leaf, and what is near does not. */
    write_macho("app", &(struct fixture_image){
                           .uuid = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
                           .symbols = {{"_near", 0x1000, FIXTURE_EXTERNAL},
                                       {"_leaf", 0x1100, FIXTURE_EXTERNAL},
                                       {"_main", 0x1E00, FIXTURE_EXTERNAL}}});
    assert_string_equal(SQL(OFFSETS, "--symbols=app", "arm"),
                        "1100 1eff\n1100 1eff\n1100 1eff\n1100 1eff\n1100 10ef 1eff\n1100 1eff");
}

TEST(a_forked_child_has_its_parents_images_until_it_execs)
{
    enum {
        CHILD = 20,
        OTHERS = 21
    };
    struct capture capture = new_capture();
    capture_add_thread(&capture, OTHERS + 1, 44, "other");
    capture_at(&capture, 10, MAIN, 0);
    announce_image(&capture, APP, "/bin/app");
    EMIT(&capture, 0x07000004, CHILD, 43, 0, 7);
    EMIT(&capture, 0x07000004, OTHERS, 44, 0, 8);
    capture.tid = CHILD;
    emit_user_sample(&capture, 43, 0);
    EMIT(&capture, 0x07000008, 43);
    emit_user_sample(&capture, 43, 0);
    capture.tid = OTHERS;
    emit_user_sample(&capture, 44, 0);
    capture_save(&capture, "fork");
    assert_string_equal(SQL("SELECT pid, count(image) FROM samples JOIN stack_frames USING "
                            "(stack_id) GROUP BY time_ns",
                            "fork"),
                        "43|2\n43|0\n44|0");
}

RUN_TESTS(cmocka_unit_test(a_wait_names_its_call_and_its_waker),
          cmocka_unit_test(a_thread_woken_before_it_leaves_never_blocks),
          cmocka_unit_test(the_thread_under_an_interrupt_is_not_the_waker),
          cmocka_unit_test(calls_have_their_paths_errors_and_faults),
          cmocka_unit_test(calls_that_are_nearly_alike_keep_their_own_results),
          cmocka_unit_test(disk_io_pairs_by_buffer),
          cmocka_unit_test(threads_and_processes_take_their_last_names),
          cmocka_unit_test(dyld_keeps_each_path_though_its_id_is_reused),
          cmocka_unit_test(samples_wait_for_their_user_stack_and_only_timers_weigh),
          cmocka_unit_test(a_sample_from_before_the_first_firing_weighs_the_period_too),
          cmocka_unit_test(signposts_pair_across_threads_and_take_given_names),
          cmocka_unit_test(other_events_get_generic_lanes_and_coprocessors_no_threads),
          cmocka_unit_test(scheduler_events_that_do_not_pair_by_thread_are_not_left_open),
          cmocka_unit_test(an_entry_to_the_kernel_ends_one_that_logged_no_return),
          cmocka_unit_test(lost_events_end_what_was_open_and_leave_a_gap),
          cmocka_unit_test(starts_that_never_end_do_not_push_out_a_call),
          cmocka_unit_test(signposts_that_nothing_tells_apart_are_told_of),
          cmocka_unit_test(a_result_has_two_halves_only_where_the_call_returns_both),
          cmocka_unit_test(the_link_register_names_the_caller_of_a_leaf_without_a_frame),
          cmocka_unit_test(a_forked_child_has_its_parents_images_until_it_execs))
