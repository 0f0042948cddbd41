/* os_signposts and log lines in a recording, with a script in the place of `log`. */
#include "tests/support/simulated_app.h"

#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define OUT "out.kdebug"
#define ROWS(query) SQL(query, "--no-cache", OUT)
#define SLEPT_TICKS TICK_AT_MS(3600000)
#define LOG_AT_MS(ms) (SLEPT_TICKS + TICK_AT_MS(ms))
#define ALL_SAID ": >all-said\n"
#define PLAIN_LOG "echo \"$@\" >arguments\n" LOG_LISTENS "cat events\n" ALL_SAID LOG_GOES_ON

static struct buffer events;

static void add_signpost(const char *type, const char *name, int tid, int at_ms)
{
    app_add_event(&events,
                  (struct app_event){type, name, NULL, getppid(), tid, 1, LOG_AT_MS(at_ms)});
}

static void await_file(const char *path)
{
    while (access(path, F_OK) != 0)
        poll(NULL, 0, 1);
}

/* A simulated recording takes no real time, so on a busy machine it could end before the script. */
static void await_script(struct simulation *mac, enum kdebug_operation operation)
{
    (void)mac;
    if (operation == KDEBUG_WAIT)
        await_file("all-said");
}

static void begin(struct simulation *mac, const char *script)
{
    mac_init(mac);
    mac_work(mac, 1);
    mac->slept_ticks = SLEPT_TICKS;
    app_write_log(mac, script);
    write_file("events", buffer_text(&events));
    buffer_clear(&events);
    unlink("arguments");
    unlink("all-said");
    if (strstr(script, ALL_SAID))
        mac->before = await_script;
}

/* Returns what it said, having checked that the kernel's part is whole. */
static const char *attach(struct simulation *mac, const char *option)
{
    const struct outcome outcome =
        RECORD(mac, "-o", OUT, "--duration=100ms", "--events=samples,signposts",
               label_printf("--pid=%d", (int)getppid()).text, option);
    assert_int_equal(outcome.status, 0);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_string_equal(ROWS("SELECT count(*) FROM samples"), "2");
    simulation_clear(mac);
    return outcome.err;
}

#define OWN_SIGNPOSTS                                                                           \
    "SELECT name, start_ns / 1000000, duration_ns / 1000000, is_open, tid FROM signposts WHERE" \
    " subsystem = 'org.example' ORDER BY start_ns"

static void assert_file_has(const char *path, const char *text)
{
    struct buffer content = {0};
    read_file(path, &content);
    assert_contains(buffer_string(&content), text);
    buffer_clear(&content);
}

TEST(signposts_pair_on_the_kernels_clock)
{
    struct simulation mac;
    struct buffer message = {0};
    while (message.length < 1000)
        buffer_add_string(&message, "a \"long\" one, é ");
    app_add_event(&events, (struct app_event){"begin", "load", message.data, getppid(), APP_TID, 7,
                                              LOG_AT_MS(10)});
    app_add_event(&events,
                  (struct app_event){"end", "load", "done", getppid(), APP_TID, 7, LOG_AT_MS(30)});
    add_signpost("end", "hop", WORKER_TID, 45); /* it overtook its beginning */
    add_signpost("begin", "hop", APP_TID, 40);
    add_signpost("begin", "last", APP_TID, 90);
    add_signpost("end", "last", APP_TID, 150); /* after the recording */
    add_signpost("event", "tick", APP_TID, 50);
    begin(&mac, PLAIN_LOG);
    assert_lacks(attach(&mac, NULL), "log stream");
    assert_string_equal(ROWS(OWN_SIGNPOSTS),
                        "load|10|20|0|100\nhop|40|5|0|100\ntick|50||0|100\nlast|90|10|1|100");
    assert_string_equal(ROWS("SELECT message FROM signposts WHERE name = 'load'"), message.data);
    assert_string_equal(ROWS("SELECT name FROM warnings WHERE name != 'recorder-names'"), "");
    assert_file_has("arguments", "stream --signpost --style ndjson --predicate (eventType == "
                                 "\"signpostEvent\" AND processIdentifier == ");
    buffer_clear(&message);
}

TEST(lines_and_other_processes_come_only_when_asked_for)
{
    static const struct {
        const char *option, *signposts, *lines;
    } cases[] = {
        {NULL, "own", ""}, {"--logs", "own", "Error|mine"}, {"--all-signposts", "own\nother", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct simulation mac;
        add_signpost("event", "own", APP_TID, 10);
        app_add_event(&events, (struct app_event){"event", "other", NULL, DAEMON_PID, DAEMON_TID, 1,
                                                  LOG_AT_MS(20)});
        app_add_event(&events, (struct app_event){NULL, "Error", "mine", getppid(), APP_TID, 0,
                                                  LOG_AT_MS(30)});
        app_add_event(&events, (struct app_event){NULL, "Error", "secret", DAEMON_PID, DAEMON_TID,
                                                  0, LOG_AT_MS(40)});
        begin(&mac, PLAIN_LOG);
        attach(&mac, cases[i].option);
        assert_string_equal(
            ROWS("SELECT name FROM signposts WHERE subsystem != 'kdebug' ORDER BY start_ns"),
            cases[i].signposts);
        assert_string_equal(ROWS("SELECT level, message FROM logs"), cases[i].lines);
    }
}

TEST(the_whole_system_runs_no_log_unless_asked_to)
{
    struct simulation mac;
    add_signpost("event", "own", APP_TID, 10);
    begin(&mac, PLAIN_LOG);
    mac.before = NULL;
    RECORD(&mac, "-o", OUT, "--duration=25ms");
    assert_int_equal(access("arguments", F_OK), -1);
    simulation_clear(&mac);
    add_signpost("event", "own", APP_TID, 10);
    begin(&mac, PLAIN_LOG);
    RECORD(&mac, "-o", OUT, "--duration=25ms", "--all-signposts");
    assert_string_equal(ROWS(OWN_SIGNPOSTS), "own|10||0|100");
    simulation_clear(&mac);
}

#define CHILD_PID 9000001

static void raise_child(struct simulation *mac, enum kdebug_operation operation)
{
    if (operation != KDEBUG_WAIT || mac->now_tick != SIMULATED_FIRST_TICK)
        return;
    struct buffer pid = {0};
    await_script(mac, operation);
    await_file("pid");
    read_file("pid", &pid);
    capture_at(&mac->script, TICK_AT_MS(2), 300, 0);
    EMIT(&mac->script, 0x07000008, strtoull(pid.data, NULL, 10));
    EMIT(&mac->script, 0x07000004, 301, CHILD_PID, 0, 51);
    buffer_clear(&pid);
}

TEST(a_launched_commands_children_have_their_signposts)
{
    struct simulation mac;
    app_add_event(&events,
                  (struct app_event){"event", "child", NULL, CHILD_PID, 301, 1, LOG_AT_MS(5)});
    add_signpost("event", "stranger", APP_TID, 10);
    begin(&mac, PLAIN_LOG);
    mac.before = raise_child;
    RECORD(&mac, "-o", OUT, "--duration=50ms", "--", "sh", "-c",
           "echo $$ >next; mv next pid; exec sleep 100");
    assert_string_equal(ROWS(OWN_SIGNPOSTS), "child|5||0|301");
    simulation_clear(&mac);
}

static void sleep_a_while(struct simulation *mac, enum kdebug_operation operation)
{
    if (operation == KDEBUG_WAIT && mac->now_tick == TICK_AT_MS(50)) {
        mac->slept_ticks += 500000 * (uint64_t)SIMULATED_TICKS_PER_MS;
        write_file("awake", TEXT(""));
        await_script(mac, operation);
    }
}

TEST(the_machine_may_sleep_between_a_signpost_and_its_arrival)
{
    struct simulation mac;
    add_signpost("begin", "night", APP_TID, 40);
    add_signpost("end", "night", APP_TID, 500070);
    begin(&mac,
          LOG_LISTENS "until [ -e awake ]; do sleep 0.01; done; cat events\n" ALL_SAID LOG_GOES_ON);
    mac.before = sleep_a_while;
    attach(&mac, NULL);
    assert_string_equal(ROWS(OWN_SIGNPOSTS), "night|40|30|0|100");
}

TEST(whatever_becomes_of_log_the_capture_goes_on_and_says_so)
{
    static const struct {
        const char *script, *said, *signposts;
    } cases[] = {
        {NULL, "cannot run ./missing: No such file", ""},
        {"echo \"log: Must be admin to run 'stream' command\" >&2; exit 64", "Must be admin", ""},
        {LOG_LISTENS "cat events\n" ALL_SAID "kill -9 $$", "ended early (signal 9)",
         "a|10|10|0|100"},
        {LOG_GOES_ON, "slow to start", ""},
        {"trap '' INT\n" PLAIN_LOG, "behind at the end", "a|10|10|0|100"},
        {LOG_LISTENS "head -1 events; echo '{\"cut'; tail -1 events\n" ALL_SAID LOG_GOES_ON,
         "could not be read", "a|10|0|1|100"},
        {LOG_LISTENS
         "head -1 events; echo '=== Messages dropped'; tail -1 events\n" ALL_SAID LOG_GOES_ON,
         "lost events", "a|10|0|1|100"},
        {LOG_LISTENS "sed 's/stamp\":/&9/' events\n" ALL_SAID LOG_GOES_ON, "do not fit", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct simulation mac;
        add_signpost("begin", "a", APP_TID, 10);
        add_signpost("end", "a", APP_TID, 20);
        begin(&mac, cases[i].script ? cases[i].script : "");
        if (!cases[i].script)
            mac.kernel.log_program = "./missing";
        assert_contains(attach(&mac, NULL), cases[i].said);
        assert_string_equal(ROWS(OWN_SIGNPOSTS), cases[i].signposts);
        assert_string_equal(ROWS("SELECT count(*) FROM warnings WHERE name = 'recorder-log'"), "1");
    }
}

TEST(log_is_run_as_the_invoking_user)
{
    struct simulation mac;
    if (geteuid() != 0)
        skip();
    begin(&mac, "echo $(id -u) $(id -ru) >ids\n" LOG_LISTENS LOG_GOES_ON);
    assert_int_equal(chmod(".", 0777), 0);
    unlink(OUT);
    setenv("SUDO_UID", "54321", true);
    setenv("SUDO_GID", "54321", true);
    attach(&mac, NULL);
    unsetenv("SUDO_UID");
    assert_file_has("ids", "54321 54321");
}

RUN_TESTS(cmocka_unit_test(signposts_pair_on_the_kernels_clock),
          cmocka_unit_test(lines_and_other_processes_come_only_when_asked_for),
          cmocka_unit_test(the_whole_system_runs_no_log_unless_asked_to),
          cmocka_unit_test(a_launched_commands_children_have_their_signposts),
          cmocka_unit_test(the_machine_may_sleep_between_a_signpost_and_its_arrival),
          cmocka_unit_test(whatever_becomes_of_log_the_capture_goes_on_and_says_so),
          cmocka_unit_test(log_is_run_as_the_invoking_user))
