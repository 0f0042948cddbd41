/* Chrome's Trace Event JSON, as its many producers write it. */
#include "tests/support/json_text.h"

#define SLICES "SELECT name, start_ns, duration_ns, is_open FROM intervals ORDER BY start_ns, name"
#define WARNINGS "SELECT name, count FROM warnings ORDER BY 1"
#define STACKS                                                                           \
    "SELECT time_ns, tid, weight, (SELECT group_concat(symbol, '<') FROM stack_frames f" \
    " WHERE f.stack_id = s.stack_id) FROM samples s ORDER BY 1"

#define A "{'ph':'X','name':'a','pid':1,'tid':2,'ts':10,'dur':5}"
#define B "{'ph':'X','name':'b','pid':1,'tid':2,'ts':12,'dur':8,'args':{'k':[{'q':'}\\'{'}]}}"
#define A_AND_B "a|0|5000|0\nb|2000|8000|0"

TEST(every_form_gives_the_same)
{
    static const char *const forms[] = {
        "[" A "," B "]",
        "[\n" B ",\n" A ",\n",
        "[" A "," B,
        "[" A "," B ",{}]\n",
        A "\n" B "\n",
        "{'traceEvents':[" A "," B "]}",
        "{'displayTimeUnit':'ns','metadata':{'os':'x'},\n'traceEvents' : [" A "," B "]\n}",
        "{'traceEvents':[" A "]}\n{'traceEvents':[" B "]}",
        "\xEF\xBB\xBF\r\n[\r\n" A ",\r\n\r\n" B "\r\n]\r\n",
        "$ cat trace.json\n[info] it's {ready}\n[" A "," B "]",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_string_equal(SQL(SLICES, json_file(forms[i])), A_AND_B);
        assert_string_equal(SQL(WARNINGS, json_file(forms[i])), "");
    }
}

TEST(other_text_is_refused)
{
    static const char *const others[] = {
        "[]",
        "{'name':'x','version':'1'}",
        "[{'ph':7.2,'ts':1}]",
        "[{'a':{'ph':'X','ts':1}}]",
        "{'note':'traceEvents'}",
        "# Usage\n```\n[" A "]\n```\n",
        "events = [\n  " A "\n]\n",
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_contains(RUN("info", json_file(others[i])).err, "not a known format");
}

TEST(beginnings_meet_their_ends)
{
    const char *path = json_file(
        "[{'ph':'E','pid':1,'tid':1,'ts':0},"
        "{'ph':'B','name':'outer','cat':'c','pid':1,'tid':1,'ts':1,'args':{'x':1,'y':'z'}},"
        "{'ph':'E','pid':1,'tid':1,'ts':9,'args':{'x':2.5}},"
        "{'ph':'B','name':'inner','pid':1,'tid':1,'ts':2},{'ph':'E','pid':1,'tid':1,'ts':2},"
        "{'ph':'B','name':'p','pid':1,'tid':2,'ts':3},{'ph':'B','name':'q','pid':1,'tid':2,'ts':4},"
        "{'ph':'E','name':'p','pid':1,'tid':2,'ts':5},{'ph':'X','name':'r','tid':3,'ts':6},"
        "{'ph':'i','name':'s','pid':1,'tid':1,'ts':7.001}]");
    assert_string_equal(SQL(SLICES, path), "outer|1000|8000|0\ninner|2000|0|0\np|3000|2000|0\n"
                                           "q|4000|5000|1\nr|6000|3000|1\ns|7001||0");
    assert_string_equal(
        SQL("SELECT kind, detail, fields FROM intervals WHERE name = 'outer'", path),
        "slice|x=1, y=z|{\"cat\":\"c\",\"y\":\"z\",\"x\":2.5}");
    assert_string_equal(SQL(WARNINGS, path), "slice-end-unmatched|1");
}

TEST(times_are_exact)
{
    assert_string_equal(
        SQL(SLICES, json_file("[{'ph':'X','name':'a','ts':1798209266112209.001,'dur':'1e3'},"
                              "{'ph':'X','name':'b','ts':'1798209266112209.999','dur':0.007}]")),
        "a|0|1000000|0\nb|998|7|0");
    assert_string_equal(SQL(SLICES, json_file("[{'ph':'X','name':'b','ts':-8,'dur':1}," A "]")),
                        "b|0|1000|0\na|18000|5000|0");
}

TEST(several_files_share_a_clock)
{
    json_file_named("first.json", "[" A "]");
    assert_string_equal(SQL(SLICES, "first.json", json_file("[" B "]")),
                        "a|0|5000|0\nb|2000|8000|0");
}

TEST(async_events_are_signposts)
{
    const char *path = json_file(
        "[{'ph':'e','name':'get','cat':'net','id':'0x1','pid':1,'tid':2,'ts':4,'args':{'m':'ok'}},"
        "{'ph':'b','name':'get','cat':'net','id':'0x1','pid':1,'tid':1,'ts':0,'args':{'u':'a'}},"
        "{'ph':'b','name':'get','cat':'net','id':'0x2','pid':1,'tid':1,'ts':1},"
        "{'ph':'n','name':'hop','cat':'net','id':'0x2','pid':1,'tid':1,'ts':2},"
        "{'ph':'S','name':'old','id':7,'pid':1,'ts':3},{'ph':'F','name':'old','id':7,'pid':2,'ts':"
        "5},"
        "{'ph':'b','name':'mine','id2':{'local':1},'pid':1,'ts':6},"
        "{'ph':'e','name':'mine','id2':{'local':1},'pid':2,'ts':7},"
        "{'ph':'i','name':'vsync','s':'g','pid':1,'ts':8},{'ph':'s','id':1,'ts':1}]");
    assert_string_equal(SQL("SELECT name, category, duration_ns, is_open, message, end_message"
                            " FROM signposts ORDER BY start_ns",
                            path),
                        "get|net|4000|0|a|ok\nget|net|7000|1||\nhop|net||0||\nold||2000|0||\n"
                        "mine||2000|1||\nvsync|||0||");
    assert_string_equal(SQL(WARNINGS, path), "chrome-flows|1\nsignpost-end-unmatched|1");
}

TEST(counters_and_names)
{
    const char *path =
        json_file("[{'ph':'C','name':'heap','pid':1,'ts':0,'args':{'value':1}},"
                  "{'ph':'C','name':'heap','pid':1,'ts':0,'args':{'value':2}},"
                  "{'ph':'C','name':'pets','id':3,'pid':1,'ts':1,'args':{'cats':'4','dogs':0.5}},"
                  "{'ph':'X','pid':'GPU','tid':'stream 7','ts':1,'dur':1}," A ","
                  "{'ph':'M','name':'thread_name','pid':1,'tid':2,'args':{'name':'io'}},"
                  "{'ph':'M','name':'process_name','pid':1,'args':{'name':'App'}}]");
    assert_string_equal(SQL("SELECT * FROM counters ORDER BY 1", path),
                        "heap|0|2|1\npets[3] cats|1000|4|1\npets[3] dogs|1000|0.5|1");
    assert_string_equal(SQL("SELECT process, name FROM threads ORDER BY 1", path),
                        "App|io\nGPU|stream 7");
}

TEST(samples_find_their_frames)
{
    const char *path = json_file(
        "{'traceEvents':[{'ph':'P','tid':1,'ts':0,'sf':2},{'ph':'P','tid':1,'ts':1,'stack':['x','y'"
        "]}"
        "],'samples':[{'tid':1,'ts':'2','sf':'1','weight':'3'},{'tid':1,'ts':3,'sf':9}],"
        "'stackFrames':{'2':{'name':'leaf','parent':1},'1':{'name':'main','category':'App'},"
        "'9':{'name':'loop','parent':9}}}");
    assert_string_equal(SQL(STACKS, path),
                        "0|1|1|leaf<main\n1000|1|1|y<x\n2000|1|3|main\n3000|1|1|loop");
    assert_string_equal(SQL(WARNINGS, path), "chrome-frame-missing|1");
}

TEST(profiles_of_v8)
{
    assert_string_equal(
        SQL(STACKS,
            json_file(
                "[{'ph':'P','name':'ProfileChunk','id':'0x1','pid':1,'tid':9,'ts':200,'args':"
                "{'data':{'cpuProfile':{'samples':[2]},'timeDeltas':[7]}}},"
                "{'ph':'P','name':'ProfileChunk','id':'0x1','pid':1,'tid':9,'ts':150,'args':"
                "{'data':{'cpuProfile':{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'}"
                "},{'id':2,'parent':1,'callFrame':{'functionName':'f'}},{'id':3,'parent':2,"
                "'callFrame':{'functionName':''}}],'samples':[2,3]},'timeDeltas':[10,5]}}},"
                "{'ph':'P','name':'Profile','id':'0x1','pid':1,'tid':2,'ts':101,"
                "'args':{'data':{'startTime':100}}}]")),
        "10000|2|5000|f\n15000|2|7000|(anonymous)<f\n22000|2|7000|f");
    assert_string_equal(
        SQL(STACKS,
            json_file("[{'ph':'I','name':'CpuProfile','pid':1,'tid':2,'ts':9,'args':{'data':"
                      "{'cpuProfile':{'startTime':1,'nodes':[{'id':1,'children':[2],"
                      "'callFrame':{'functionName':'f'}},{'id':2,'callFrame':"
                      "{'functionName':'g'}}],'samples':[2],'timeDeltas':[3]}}}}]")),
        "3000|2|3000|g<f");
}

TEST(damage_costs_one_event)
{
    static const char *const damaged[] = {
        "{'ph':'X','name':'c,'ts':1,'dur':1}",
        "{'ph':'X','name':'c','ts':1,'dur':1",
        "{'ph':'X','ts':1,'args':{'list':[1,2}}",
        "{'ph':'X','ts':oops}",
        "'ph':'X','ts':1,'args':{'a':[1]}}",
        "{'ph':'X','dur':1}",
        "{'ph':'X','ts':1e300}",
        "{'ph':'X','ts':1,'dur':-7}",
        "{'ph':'?','ts':1}",
        "{'ph':'C','ts':1,'args':{'a':null}}",
        "null",
        "what is this",
    };
    static const char *const layouts[][2] = {{"[" A ",\n", ",\n" B "]"},
                                             {"{'traceEvents':[" A ",", "," B "],'otherData':{}}"}};
    for (size_t i = 0; i < COUNT_OF(damaged) * COUNT_OF(layouts); i++) {
        char *text = string_printf("%s%s%s", layouts[i % 2][0], damaged[i / 2], layouts[i % 2][1]);
        assert_string_equal(SQL(SLICES, json_file(text)), A_AND_B);
        assert_string_equal(SQL(WARNINGS, json_file(text)), "json-bad-event|1");
        assert_contains(RUN("info", json_file(text)).err,
                        i % 2 ? "item 2 at line 1" : "item 2 at line 2");
        free(text);
    }
}

TEST(a_frame_without_its_key_is_counted)
{
    const char *path = json_file("{'traceEvents':[" A "," B "],"
                                 "'stackFrames':{{'name':'lost'},'1':{'name':'main'}},"
                                 "'samples':[{'tid':2,'ts':10,'sf':1}]}");
    assert_string_equal(SQL(STACKS, path), "0|2|1|main");
    assert_string_equal(SQL(WARNINGS, path), "json-bad-event|1");
}

TEST(a_line_cut_anywhere_spares_the_next)
{
    for (int length = 1; length < (int)strlen(B); length += stride(20)) {
        char *text = string_printf("[" A ",\n%.*s\n" B "]", length, B);
        assert_string_equal(SQL(SLICES, json_file(text)), A_AND_B);
        assert_string_equal(SQL(WARNINGS, json_file(text)), "json-bad-event|1");
        free(text);
    }
}

TEST(a_cut_file_keeps_what_came_before)
{
    static const char start[] = "{'traceEvents':[" A "," B, rest[] = "," A "]";
    for (int length = 0; length < (int)strlen(rest); length += stride(20)) {
        char *text = string_printf("%s%.*s", start, length, rest);
        assert_contains(SQL(SLICES, json_file(text)), A_AND_B);
        const bool is_between = length < 2 || rest[length] == ']';
        assert_string_equal(SQL(WARNINGS, json_file(text)),
                            is_between ? "json-unclosed|1" : "json-cut-short|1");
        free(text);
    }
}

TEST(what_is_too_large_is_passed_over)
{
    struct buffer text = {0};
    buffer_add_string(&text, "[" A ",{'args':[");
    while (text.length < (size_t)17 << 20)
        buffer_add_string(&text, "{'a':'some words to fill the event'},");
    buffer_add_string(&text, "0]}," B "]");
    assert_string_equal(SQL(SLICES, json_file(text.data)), A_AND_B);
    assert_string_equal(SQL(WARNINGS, json_file(text.data)), "json-too-large|1");
    buffer_clear(&text);
}

TEST(a_unix_time_keeps_its_nanoseconds_in_any_notation)
{
    const char *path =
        json_file("[{'ph':'X','name':'a','pid':1,'ts':1.7000000000001545e+15,'dur':4.75},"
                  "{'ph':'X','name':'b','pid':1,'ts':1700000000000160.5,'dur':2.5e0},"
                  "{'ph':'X','name':'c','pid':1,'ts':17000000000001705016E-4,'dur':1}]");
    assert_string_equal(SQL(SLICES, path), "a|0|4750|0\nb|6000|2500|0\nc|16002|1000|0");
}

TEST(windows_paths_and_c_numbers_are_read_as_they_were_meant)
{
    const char *path = json_file(
        "[{'ph':'X','name':'pkg\\utils\\nn\\t.py','pid':1,'ts':1,'dur':1},\n"
        "{'ph':'X','name':'inf\\n','pid':1,'ts':2,'dur':1,'args':{'a':inf,'b':-inf,'c':-nan}}]");
    assert_string_equal(
        SQL("SELECT name = 'pkg\\utils\\nn\\t.py', name = 'inf' || char(10), fields FROM intervals",
            path),
        "1|0|\n0|1|{\"a\":\"Infinity\",\"b\":\"-Infinity\",\"c\":\"NaN\"}");
    assert_string_equal(SQL(WARNINGS, path), "json-repaired|2");
}

TEST(the_events_may_come_after_much_else)
{
    struct buffer text = {0};
    buffer_add_string(&text, "{'ranks':[0");
    while (text.length < 300000)
        buffer_add_string(&text, ",\n1234567");
    buffer_add_string(&text, "],'traceEvents':[" A "," B "]}");
    assert_string_equal(SQL(SLICES, json_file(text.data)), A_AND_B);
    buffer_clear(&text);
}

RUN_TESTS(cmocka_unit_test(every_form_gives_the_same), cmocka_unit_test(other_text_is_refused),
          cmocka_unit_test(beginnings_meet_their_ends), cmocka_unit_test(times_are_exact),
          cmocka_unit_test(several_files_share_a_clock),
          cmocka_unit_test(async_events_are_signposts), cmocka_unit_test(counters_and_names),
          cmocka_unit_test(samples_find_their_frames), cmocka_unit_test(profiles_of_v8),
          cmocka_unit_test(damage_costs_one_event),
          cmocka_unit_test(a_frame_without_its_key_is_counted),
          cmocka_unit_test(a_line_cut_anywhere_spares_the_next),
          cmocka_unit_test(a_cut_file_keeps_what_came_before),
          cmocka_unit_test(what_is_too_large_is_passed_over),
          cmocka_unit_test(a_unix_time_keeps_its_nanoseconds_in_any_notation),
          cmocka_unit_test(windows_paths_and_c_numbers_are_read_as_they_were_meant),
          cmocka_unit_test(the_events_may_come_after_much_else))
