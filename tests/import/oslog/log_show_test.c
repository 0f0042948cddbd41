/* The unified log's JSON. */
#include "tests/support/json_text.h"

#define SIGNPOST(type, id, scope, pid, tid, us)                                         \
    "{'eventType':'signpostEvent','signpostType':'" type                                \
    "','signpostName':'load','signpostID':" id ",'signpostScope':'" scope               \
    "','subsystem':'org.example','category':'io','processID':" #pid ",'threadID':" #tid \
    ",'source':null,'eventMessage':'" type "','processImagePath':'\\/a\\/App'"          \
    ",'timestamp':'2024-02-29 03:04:05.00000" #us "+0100'}"

#define BEGIN SIGNPOST("begin", "1", "process", 5, 6, 1)
#define END SIGNPOST("end", "1", "process", 5, 7, 4)
#define LENGTHS "SELECT start_ns, duration_ns, is_open FROM signposts ORDER BY 1"

TEST(both_styles_give_the_same)
{
    static const char *const styles[] = {
        "Filtering the log data using 'a == \\'b\\''\n" BEGIN "\n" END
        "\n{'count':2,'finished':1}\n",
        "[" BEGIN "," END "]",
        "Skipping info and debug messages.\r\n[" END ",\r\n" BEGIN,
    };
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        const char *path = json_file(styles[i]);
        assert_string_equal(SQL("SELECT * FROM signposts", path),
                            "0|3000|load|org.example|io|begin|end|5|6|0|");
        assert_string_equal(SQL("SELECT start_unix_ns, process, (SELECT count(*) FROM warnings)"
                                " FROM runs, threads",
                                path),
                            "1709172245000001000|App|0");
    }
}

TEST(identifiers_and_scopes_tell_instances_apart)
{
    static const char *const events[] = {
        SIGNPOST("begin", "17216892719917625070", "process", 5, 6, 0),
        SIGNPOST("begin", "17216892719917625071", "process", 5, 6, 1),
        SIGNPOST("end", "17216892719917625070", "process", 5, 6, 2),
        SIGNPOST("end", "17216892719917625071", "process", 8, 9, 3),
        SIGNPOST("begin", "2", "system", 5, 6, 4),
        SIGNPOST("end", "2", "system", 8, 9, 5),
        SIGNPOST("begin", "3", "thread", 5, 6, 6),
        SIGNPOST("end", "3", "thread", 5, 7, 7),
        SIGNPOST("event", "3", "process", 5, 7, 8),
    };
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(events); i++)
        buffer_printf(&text, "%s\n", events[i]);
    assert_string_equal(SQL(LENGTHS, json_file(text.data)),
                        "0|2000|0\n1000|7000|1\n4000|1000|0\n6000|2000|1\n8000||0");
    assert_string_equal(SQL("SELECT name, count FROM warnings", json_file(text.data)),
                        "signpost-end-unmatched|2");
    buffer_clear(&text);
}

TEST(other_events_are_log_lines)
{
    const char *path = json_file(
        "[{\n  'eventType' : "
        "'logEvent','messageType':'Error','eventMessage':'a\\nb','subsystem':'',"
        "'senderImagePath':'/usr/lib/libz.dylib','senderImageUUID':'00000000-0000-3000-8000-"
        "0000000000AB','backtrace':{'frames':[{'imageOffset':16,'imageUUID':'00000000-0000-3000-"
        "8000-0000000000AB'}]},'timestamp':'2026-11-01 01:59:59.5-0700'\n},{\n"
        "'eventType':'activityCreateEvent','timestamp':'2026-11-01 01:00:00-0800'},"
        "{'eventType':'timesyncEvent','timestamp':'1970-01-01 00:00:00+0000'}]");
    assert_string_equal(SQL("SELECT time_ns, level, message, subsystem IS NULL FROM logs", path),
                        "0|Error|a\\nb|1\n500000000|activityCreateEvent||1");
    assert_string_equal(SQL("SELECT image, image_uuid, image_offset FROM stack_frames", path),
                        "libz.dylib|00000000-0000-3000-8000-0000000000AB|16");
}

TEST(bad_lines_are_counted)
{
    const char *path =
        json_file("{'eventType':'logEv\n" BEGIN "\nzsh: suspended\n"
                  "{'eventType':'logEvent','timestamp':'2024-13-01 00:00:00'}\n" END);
    assert_string_equal(SQL(LENGTHS, path), "0|3000|0");
    assert_string_equal(SQL("SELECT name, count FROM warnings", path), "json-bad-event|3");
    assert_contains(RUN("info", json_file("{'eventType':'click','timestamp':1}")).err,
                    "not a known format");
}

TEST(an_end_prefers_its_own_thread_and_a_doubt_is_told)
{
    const char *path = json_file(
        SIGNPOST("begin", "1", "process", 5, 6, 1) SIGNPOST("begin", "1", "process", 5, 7, 2)
            SIGNPOST("end", "1", "process", 5, 6, 3) SIGNPOST("end", "1", "process", 5, 7, 9));
    assert_string_equal(SQL(LENGTHS, path), "0|2000|0\n1000|7000|0");
    assert_string_equal(SQL("SELECT name FROM warnings", path), "");
    path = json_file(BEGIN SIGNPOST("begin", "1", "process", 5, 6, 2)
                         END SIGNPOST("end", "1", "process", 5, 6, 9));
    assert_string_equal(SQL("SELECT name, count FROM warnings", path), "signposts-ambiguous|1");
}

RUN_TESTS(cmocka_unit_test(both_styles_give_the_same),
          cmocka_unit_test(identifiers_and_scopes_tell_instances_apart),
          cmocka_unit_test(other_events_are_log_lines), cmocka_unit_test(bad_lines_are_counted),
          cmocka_unit_test(an_end_prefers_its_own_thread_and_a_doubt_is_told))
