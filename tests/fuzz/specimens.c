#include "tests/fuzz/specimens.h"

#include "import/import.h"
#include "import/record/message.h"
#include "tests/support/bundle_fixture.h"
#include "tests/support/capture.h"
#include "tests/support/exports.h"
#include "tests/support/heap.h"
#include "tests/support/macho_writer.h"
#include "tests/support/simulated_app.h"

#include <unistd.h>
#include <zlib.h>

#define PACKAGE_PATH SPECIMEN_FOLDER "/package"
#define CODES_PATH SPECIMEN_FOLDER "/codes"
#define SYMBOLS_PATH SPECIMEN_FOLDER "/symbols"

#define APP FIXTURE_IMAGE_ADDRESS
#define EVENT_READ 0x040C000C
#define EVENT_POINT 0x2B010004

static void write_bundle(const struct specimen *specimen)
{
    struct bundle_fixture f = {SPECIMEN_INPUT, (enum era)specimen->variant, 1};
    const uint64_t thread = fixture_thread(&f, FIXTURE_PID, FIXTURE_TID);
    const uint64_t stack = fixture_backtrace(&f, FIXTURE_PID, NUMBERS(APP + 0x1110, APP + 0x1010));
    fixture_store(&f, "time-profile",
                  "time:SampleTimestamp/T thread:Thread/C thread-state:ThreadState stack:Backtrace",
                  NUMBERS(1, thread, fixture_string(&f, "Running"), stack, 2, thread,
                          fixture_string(&f, "Blocked"), stack));
    fixture_end_run(&f);
    fixture_form(&f);
}

static void write_remarks(const struct specimen *specimen)
{
    (void)specimen;
    struct bundle_fixture f = {SPECIMEN_INPUT, XCODE_16, 1};
    fixture_store(&f, "moments", "time:StartTime/T", NUMBERS(10));
    fixture_end_run(&f);
    fixture_form_of_remarks(SPECIMEN_INPUT);
}

static void write_allocations(const struct specimen *specimen)
{
    (void)specimen;
    struct heap heap = {0};
    const uint32_t block = heap_allocate(&heap, 1 * NS_PER_MS, HEAP_SMALL, 16, 0);
    heap_allocate(&heap, 3 * NS_PER_MS, HEAP_STRING, 100, 1);
    heap_free(&heap, 25 * NS_PER_MS, block);
    heap_save(&heap, SPECIMEN_INPUT);
    heap_clear(&heap);
}

static void write_capture(const struct specimen *specimen)
{
    struct capture capture = {0};
    struct buffer bytes = {0};
    capture_add_thread(&capture, 7, 42, "app");
    for (uint64_t tick = 100; tick <= 200; tick += 100) {
        capture_at(&capture, tick, 7, 1);
        EMIT(&capture, EVENT_READ | FUNCTION_START, 3);
        EMIT(&capture, EVENT_READ | FUNCTION_END, 0, 9, 0, 42);
        EMIT(&capture, EVENT_POINT, tick);
    }
    capture_encode(&capture, (enum capture_format)specimen->variant, &bytes);
    write_file(SPECIMEN_INPUT, buffer_text(&bytes));
    buffer_clear(&bytes);
    capture_clear(&capture);
}

static void write_recording(const struct specimen *specimen)
{
    (void)specimen;
    const struct recorder_message messages[] = {
        {EVENT_FOUND_IMAGE, {42, APP, true}, TEXT("\xA1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0/App")},
        {EVENT_FUNCTION, {0xA1, 0, 0x1000}, TEXT("a_name_that_takes_more_than_one_record")},
        {EVENT_INSTRUCTION, {0xA1, 0, map_key(0x1010, 0x1000)}},
        {EVENT_LOG, {110, 42, 7}, TEXT("begin\0process\0id\0load\0org\0io\0now")},
        {EVENT_LOG, {120, 42, 7}, TEXT("end\0process\0id\0load\0org\0io\0")},
        {EVENT_LOG, {130, 42, 7}, TEXT("line\0\0\0Error\0org\0io\0oh")},
    };
    struct capture capture = {0};
    struct buffer bytes = {0};
    capture_add_thread(&capture, 7, 42, "app");
    capture_at(&capture, 100, 7, 0);
    EMIT(&capture, EVENT_WAITS_SAMPLED, 1);
    capture_at(&capture, 200, 7, 0);
    EMIT(&capture, 0x01400000, 0, 8);
    capture_at(&capture, 300, 8, 0);
    EMIT(&capture, 0x01400000, 0, 7);
    capture.tid = 7;
    EMIT(&capture, 0x25090004, 100);
    EMIT(&capture, 0x25000000 | FUNCTION_START, 0x8, 1, 0, 0x11);
    EMIT(&capture, 0x25000000 | FUNCTION_END, 0x8);
    app_sample(&capture, 42, APP_STACK(APP + 0x1010, 0));
    capture_encode(&capture, CAPTURE_V2, &bytes);
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        message_add_records(&messages[i], 150, &bytes);
    write_file(SPECIMEN_INPUT, buffer_text(&bytes));
    buffer_clear(&bytes);
    capture_clear(&capture);
}

static void write_capture_and_package(const struct specimen *specimen)
{
    write_capture(specimen);
    write_file(PACKAGE_PATH, text_of(specimen->text));
    write_file(CODES_PATH, TEXT("0x1300008 First\n0x130000c Second\n"));
}

static void write_text(const struct specimen *specimen)
{
    write_file(SPECIMEN_INPUT, text_of(specimen->text));
}

static void write_gzip(const struct specimen *specimen)
{
    write_file(SPECIMEN_INPUT, TEXT(""));
    gzFile file = gzopen(SPECIMEN_INPUT, "wb");
    assert_true(gzputs(file, specimen->text) > 0);
    assert_int_equal(gzclose(file), Z_OK);
}

static void write_zip(const struct specimen *specimen)
{
    write_file(SPECIMEN_FOLDER "/loose/a.xml", text_of(specimen->text));
    zip_folder(SPECIMEN_FOLDER "/loose", SPECIMEN_INPUT);
    remove_tree(SPECIMEN_FOLDER "/loose");
}

static void write_utf16(const struct specimen *specimen)
{
    struct buffer wide = {0};
    add_le(&wide, 0xFEFF, 2);
    for (const char *c = specimen->text; *c; c++)
        add_le(&wide, (uint8_t)*c, 2);
    write_file(SPECIMEN_INPUT, buffer_text(&wide));
    buffer_clear(&wide);
}

static void write_text_and_symbols(const struct specimen *specimen)
{
    write_text(specimen);
    write_macho(SYMBOLS_PATH,
                &(struct fixture_image){.uuid = {0xA1},
                                        .symbols = {{"_main", 0x1000, FIXTURE_EXTERNAL}},
                                        .function_starts = {0x1000, 0x1100}});
}

static const char export_text[] = EXPORT(NODE(TIME_PROFILE SAMPLE(
    10, MAIN_THREAD, STACK_OF("first")) SAMPLE(20, SAME_THREAD, STACK_OF("second"))));

static const char unnamed_export_text[] = EXPORT(NODE(TIME_PROFILE SAMPLE(
    10, MAIN_THREAD,
    "<backtrace><frame name=\"0x5010\" addr=\"0x5010\"><binary name=\"App\" load-addr=\"0x4000\""
    " UUID=\"A1000000-0000-0000-0000-000000000000\"/></frame></backtrace>")));

static const char package_text[] =
    "<package><ktrace-point-schema><id>io</id>"
    "<event-pattern><class>0x2b</class><arg1>?size</arg1></event-pattern>"
    "<column><mnemonic>size</mnemonic><type>uint64</type><expression>(* ?size 2)</expression>"
    "</column></ktrace-point-schema></package>\n";

static const char chrome_text[] =
    "{\"traceEvents\":[{\"ph\":\"B\",\"name\":\"outer\",\"ts\":0,\"pid\":1,\"tid\":2},\n"
    "{\"ph\":\"X\",\"name\":\"inner\",\"ts\":10,\"dur\":5,\"pid\":1,\"tid\":2},\n"
    "{\"ph\":\"E\",\"ts\":20,\"pid\":1,\"tid\":2}]}\n";

#define LOG_LINE(second)                                                      \
    "{\"eventType\":\"logEvent\",\"eventMessage\":\"hello\",\"processID\":5," \
    "\"timestamp\":\"2024-02-29 03:04:0" #second ".000000+0100\"}\n"

static const char log_text[] = LOG_LINE(1) LOG_LINE(2);

static const char perf_text[] = "app 10/11 [000] 1.000000: 250 cpu-clock:\n"
                                "\t11a0 work+0x10 (/bin/app)\n"
                                "\t1100 main+0x4 (/bin/app)\n\n"
                                "app 10/11 [000] 1.500000: 250 cpu-clock:\n"
                                "\t1100 main+0x4 (/bin/app)\n\n";

static const char sample_text[] = "Analysis of sampling App (pid 501) every 1 millisecond\n"
                                  "Call graph:\n"
                                  "    9 Thread_4097\n"
                                  "    + 9 main  (in App) + 20  [0x1014]\n"
                                  "    +   5 work  (in App) + 8  [0x1108]\n\n"
                                  "Total number in stack (recursive counted multiple, when >=5):\n";

static const char spindump_text[] = "Date/Time: 2020-01-02 03:04:05 +0000\n"
                                    "Steps: 3 (10ms sampling interval)\n"
                                    "Heavy format: stacks are sorted by count\n"
                                    "Process: App [501]\n"
                                    "  Thread 0x10    3 samples (1-3)\n"
                                    "  3  main + 20 (App + 4116) [0x1014]\n"
                                    "    3  work + 8 (App + 4360) [0x1108] (running)\n\n"
                                    "  Binary Images:\n";

static const char metrickit_text[] =
    "{\"callStacks\":[{\"callStackRootFrames\":[{\"binaryName\":\"App\",\"sampleCount\":3,"
    "\"offsetIntoBinaryTextSegment\":4116,\"subFrames\":[{\"address\":8,\"sampleCount\":2}]}]}]}\n";

static const char samply_text[] =
    "{\"meta\":{\"preprocessedProfileVersion\":49,\"interval\":1},\"threads\":[{\"pid\":\"1\","
    "\"tid\":\"2\",\"stringArray\":[\"main\"],\"funcTable\":{\"name\":[0]},"
    "\"frameTable\":{\"func\":[0]},\"stackTable\":{\"frame\":[0],\"prefix\":[null]},\"samples\":"
    "{\"stack\":[0,0],\"time\":[1,4],\"weight\":[1,3],\"threadCPUDelta\":[9,0]}}]}\n";

static const char deep_copy_text[] = "Weight\tSelf Weight\t\tSymbol Name\n"
                                     "3.00 s  100.0%\t1.00 s\t \tmain\n"
                                     "2.00 s   66.6%\t2.00 s\t \t work\n";

static const char dtrace_text[] = "\n\n              App`work+0x1f\n"
                                  "              App`main+0x8\n"
                                  "                3\n\n"
                                  "              App`main+0x4\n"
                                  "                5\n";

static const char folded_text[] = "main;work 3\nmain;rest 5\nmain 1\n";

const struct specimen specimens[] = {
    {"a bundle of Xcode 8", write_bundle, NULL, XCODE_8, .record_bytes = 17},
    {"a bundle of Xcode 16", write_bundle, NULL, XCODE_16},
    {"flags and a console", write_remarks},
    {"Allocations", write_allocations},
    {"kdebug 0", write_capture, NULL, CAPTURE_V0, .record_bytes = 64},
    {"kdebug 1", write_capture, NULL, CAPTURE_V1, .record_bytes = 64},
    {"kdebug 2", write_capture, NULL, CAPTURE_V2, .record_bytes = 64},
    {"a recording", write_recording, .record_bytes = 64},
    {"kdebug 3", write_capture, NULL, CAPTURE_V3},
    {"kdebug 3 of the kernel", write_capture, NULL, CAPTURE_V3_KERNEL},
    {"NDJSON and a package", write_capture_and_package, package_text, CAPTURE_NDJSON, SEAMS_LINES},
    {"an export", write_text, export_text},
    {"an export in gzip", write_gzip, export_text},
    {"an export in a zip", write_zip, export_text},
    {"an export in UTF-16", write_utf16, export_text},
    {"an export and symbols", write_text_and_symbols, unnamed_export_text},
    {"Chrome's JSON", write_text, chrome_text},
    {"log show", write_text, log_text, .seams = SEAMS_LINES},
    {"perf", write_text, perf_text, .seams = SEAMS_ANYWHERE},
    {"sample", write_text, sample_text, .seams = SEAMS_ANYWHERE},
    {"spindump", write_text, spindump_text, .seams = SEAMS_ANYWHERE},
    {"MetricKit", write_text, metrickit_text},
    {"samply", write_text, samply_text},
    {"Deep Copy", write_text, deep_copy_text, .seams = SEAMS_ANYWHERE},
    {"DTrace", write_text, dtrace_text, .seams = SEAMS_ANYWHERE},
    {"folded stacks", write_text, folded_text, .seams = SEAMS_ANYWHERE},
    {"folded stacks in gzip", write_gzip, folded_text},
    {0},
};

static struct path_list list_if_there(const char *const *path)
{
    return (struct path_list){path, access(*path, F_OK) == 0};
}

struct load_request specimen_write(const struct specimen *specimen)
{
    static const char *const paths[] = {SPECIMEN_INPUT, PACKAGE_PATH, CODES_PATH, SYMBOLS_PATH};
    remove_tree(SPECIMEN_FOLDER);
    specimen->write(specimen);
    return (struct load_request){.inputs = {paths, 1},
                                 .options = {{{"package", list_if_there(&paths[1]), true},
                                              {"codes", list_if_there(&paths[2]), true}}},
                                 .symbols = list_if_there(&paths[3]),
                                 .skips_cache = true};
}

static void add_lines(struct buffer *out, struct db *db, const char *sql)
{
    buffer_add_char(out, '\n');
    for (sqlite3_stmt *row = DB_ROWS(db, sql); db_step(db, row);)
        buffer_printf(out, "%.*s\n", TEXT_ARGS(db_text(row, 0)));
}

void reading_take(struct reading *reading, const struct load_request *request)
{
    reading_clear(reading);
    struct trace *trace = load_trace(&import_loader, request, &reading->error);
    assert_int_equal(count_files("tmp"), trace && trace->temp.path);
    assert_int_equal(!trace, error_is_set(&reading->error));
    if (!trace)
        return;
    add_lines(&reading->rows, &trace->db,
              "SELECT printf('sample %d', time_ns) FROM samples"
              " UNION ALL SELECT printf('%s %d', kind, start_ns) FROM intervals"
              " UNION ALL SELECT printf('signpost %d %s', start_ns, name) FROM signposts"
              " UNION ALL SELECT printf('log %d %s', time_ns, message) FROM logs"
              " UNION ALL SELECT printf('block %d %d', start_ns, size) FROM allocations"
              " UNION ALL SELECT DISTINCT symbol FROM stack_frames WHERE symbol IS NOT NULL");
    add_lines(&reading->warnings, &trace->db,
              "SELECT name FROM warnings WHERE severity = 'warning'");
    assert_null(trace_error(trace));
    trace_close(trace);
}

void reading_clear(struct reading *reading)
{
    buffer_clear(&reading->rows);
    buffer_clear(&reading->warnings);
    reading->error = (struct error){0};
}

/* Each begins and ends with a newline. */
static int count_other_lines(const struct buffer *some, const struct buffer *known)
{
    int count = 0;
    for (const char *start = some->data, *end; (end = strchr(start + 1, '\n')); start = end)
        count +=
            !text_contains(buffer_text(known), (struct text){start, (size_t)(end - start) + 1});
    return count;
}

const char *reading_fault(const struct reading *part, const struct reading *whole,
                          enum excuse excuse)
{
    if (error_is_set(&part->error))
        return !strstr(part->error.message, SPECIMEN_FOLDER) ? "the error names no file"
               : strchr(part->error.message, '\n')           ? "the error is not one line"
                                                             : NULL;
    if (count_other_lines(&part->rows, &whole->rows) > (excuse == EXCUSE_LAST_LINE))
        return "there are rows that the whole file does not have";
    if (part->rows.length < whole->rows.length && excuse == EXCUSE_NONE &&
        !count_other_lines(&part->warnings, &whole->warnings))
        return "rows are lost with no warning";
    return NULL;
}
