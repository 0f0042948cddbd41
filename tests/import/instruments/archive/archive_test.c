/* The instruments other than Allocations, and how archives make up a bundle. */
#include "import/instruments/archive/run.h"
#include "tests/support/heap.h"

#include <unistd.h>

#define BUNDLE "a.trace"
#define ARCHIVE_OF(instrument) BUNDLE "/instrument_data/" instrument "/run_data/1.run.zip"
#define SAMPLES_FILE BUNDLE "/Trace1.run/SAMPLER-sampler.data"
#define WARNINGS "SELECT name FROM warnings WHERE severity <> 'note' ORDER BY 1"

static const char *ask(const char *sql)
{
    return SQL(sql, "--no-cache", BUNDLE);
}

static void put_fields(struct archiver *archiver)
{
    static const struct {
        const char *name;
        int index, type;
    } fields[] = {{"cpu", 3, 1},
                  {"tid", 4, 2},
                  {"timestamp", 1, 2},
                  {"threadState", 2, 1},
                  {"backtrace", 0, 3}};
    put_ns_string(archiver, "_fields");
    put_ns_array(archiver, COUNT_OF(fields));
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        put_object(archiver, "XRFieldDescriptor.0 NSObject.0");
        put_ns_dictionary(archiver, 3);
        put_string_entry(archiver, "_name", fields[i].name);
        put_integer_entry(archiver, "_index", fields[i].index);
        put_integer_entry(archiver, "_type", fields[i].type);
        put_end(archiver);
        put_end(archiver);
    }
    put_end(archiver);
}

static void put_main_thread(struct archiver *archiver)
{
    put_ns_string(archiver, "_threadsByTid");
    put_ns_dictionary(archiver, 1);
    put_ns_integer(archiver, 0xA0);
    put_object(archiver, "XRThread.1 NSObject.0");
    for (int i = 0; i < 4; i++)
        put_nil(archiver);
    put_ns_dictionary(archiver, 2);
    put_integer_entry(archiver, "pid", ARCHIVED_PID);
    put_string_entry(archiver, "overrideName", "Main Thread  0xa0");
    for (int i = 0; i < 3; i++)
        put_end(archiver);
}

static void save_sampler(const char *classes)
{
    struct archiver archiver = {0};
    put_run(&archiver, (struct run_header){classes, 1, 3, .has_pause = true, .flag = "Tapped"});
    put_ns_dictionary(&archiver, 4);
    put_integer_entry(&archiver, "XRSamplerRunSampleRateKey", 500);
    put_ns_string(&archiver, "XRSamplerRunMultipleRepositoryKey");
    put_repository(&archiver, ARCHIVED_PROCESS);
    put_main_thread(&archiver);
    put_ns_string(&archiver, "_eventDescriptor");
    put_object(&archiver, "XREventDescriptor.0 NSObject.0");
    put_ns_dictionary(&archiver, 3);
    put_fields(&archiver);
    put_backtraces_entry(&archiver, ARCHIVED_PROCESS);
    put_ns_string(&archiver, "_props");
    put_ns_dictionary(&archiver, 1);
    put_integer_entry(&archiver, "next_event_id", 3);
    for (int i = 0; i < 5; i++)
        put_end(&archiver);
    save_run(&archiver, BUNDLE, "SAMPLER", 1);
    save_symbols(BUNDLE);

    struct buffer records = {0};
    add_records_header(&records, 28);
    for (uint64_t i = 0; i < 4; i++) {
        add_le(&records, i, 4);
        add_le(&records, 1000 * (i + 1), 8);
        add_le(&records, 0xFFFC0003, 4);
        add_le(&records, 7 - i, 4);
        add_le(&records, 0xA0 + i / 2, 8);
    }
    write_file(SAMPLES_FILE, buffer_text(&records));
    buffer_clear(&records);
}

static void save_activity(const char *instrument)
{
    struct archiver archiver = {0};
    put_run(&archiver,
            (struct run_header){"XRActivityInstrumentRun.4 XRRun.10", 1, 3, true, "Tapped"});
    put_ns_array(&archiver, 2);
    for (int64_t i = 1; i <= 2; i++) {
        put_ns_dictionary(&archiver, 4);
        put_integer_entry(&archiver, "XRActivityClientTraceRelativeTimestamp", i * NS_PER_S);
        put_integer_entry(&archiver, "SampleNumber", i);
        put_string_entry(&archiver, "CPUTotalLoad", i == 1 ? "12.250000" : "100");
        put_ns_string(&archiver, "Processes");
        put_ns_array(&archiver, 1);
        put_ns_dictionary(&archiver, 4);
        put_integer_entry(&archiver, "ResidentSize", i << 20);
        put_integer_entry(&archiver, "PID", ARCHIVED_PID);
        put_string_entry(&archiver, "Command", "app");
        put_integer_entry(&archiver, "CPUUsage", 40 * i);
        for (int end = 0; end < 3; end++)
            put_end(&archiver);
    }
    put_end(&archiver);
    put_nil(&archiver);
    put_end(&archiver);
    save_run(&archiver, BUNDLE, instrument, 1);
}

static void put_graphics(struct archiver *archiver, int number)
{
    put_run(archiver, (struct run_header){"XRVideoCardRun.3 XRRun.10", number, number});
    put_ns_array(archiver, 1);
    put_ns_dictionary(archiver, 4);
    put_integer_entry(archiver, "XRVideoCardRunTimeStamp", 250);
    put_integer_entry(archiver, "FramesPerSecond", 50 + number);
    put_integer_entry(archiver, "Novel Utilization %", 9);
    put_string_entry(archiver, "IOGLBundleName", "Built-In");
    for (int i = 0; i < 3; i++)
        put_end(archiver);
}

static void save_graphics(int number)
{
    struct archiver archiver = {0};
    put_graphics(&archiver, number);
    save_run(&archiver, BUNDLE, "GRAPHICS", number);
}

static void save_bare_run(const char *classes, const char *instrument)
{
    struct archiver archiver = {0};
    put_run(&archiver, (struct run_header){classes, 1, 3});
    put_end(&archiver);
    save_run(&archiver, BUNDLE, instrument, 1);
}

TEST(samples_have_threads_and_symbols)
{
    remove_tree(BUNDLE);
    save_sampler("XRSamplerRun.6 XRRun.10");
    assert_string_equal(ask("SELECT time_ns, pid, tid, cpu, weight, ifnull(symbol, '?')"
                            " FROM samples JOIN stack_frames USING (stack_id) WHERE depth = 1"),
                        "1000|501|160|7|500000|load\n2000|501|160|6|500000|draw\n"
                        "3000|501|161|5|500000|main");
    assert_string_equal(ask("SELECT name, process FROM threads WHERE tid = 160"),
                        "Main Thread|app");
    assert_string_equal(ask("SELECT value FROM properties ORDER BY name"),
                        "iPhone7,2\nInstruments\n8.4 (12H143)");
    assert_string_equal(ask(WARNINGS), "");

    assert_int_equal(truncate(SAMPLES_FILE, 4096 + 60), 0);
    assert_string_equal(ask("SELECT count(*), (" WARNINGS ") FROM samples"), "2|samples-cut");
    remove_tree(BUNDLE "/shared_data");
    assert_string_equal(ask("SELECT count(*), count(symbol) FROM stack_frames"), "6|0");
}

TEST(what_instruments_share_is_loaded_once)
{
    remove_tree(BUNDLE);
    save_sampler("XRSamplerRun.6 XRRun.10");
    save_activity("ACTIVITY");
    save_activity("MEMORY");
    assert_string_equal(ask("SELECT kind, name, start_ns / 1000000, ifnull(duration_ns, '-')"
                            " FROM intervals ORDER BY 3"),
                        "run-segment|Recording|0|1000000000\nflag|Tapped|500|-\n"
                        "run-segment|Recording|2000|1000000000");
    assert_string_equal(
        ask("SELECT name, ifnull(pid, '-'), group_concat(value) FROM counters GROUP BY 1"),
        "CPUTotalLoad|-|12.25,100\nCPUUsage|501|40,80\nResidentSize|501|1048576,2097152");
}

TEST(a_process_shows_its_cpu_first)
{
    remove_tree(BUNDLE);
    save_activity("ACTIVITY");
    const char *screen = RUN("render", "--no-cache", BUNDLE).out;
    assert_contains(screen, "app (501)");
    assert_contains(strstr(screen, "80.0%"), "Real memory");
    assert_contains(screen, "2.00 MiB");
}

TEST(runs_are_listed_and_chosen)
{
    remove_tree(BUNDLE);
    save_graphics(2);
    save_graphics(10);
    assert_string_equal(ask("SELECT run, is_loaded, duration_ns / 1000000000 FROM runs"),
                        "2|0|2\n10|1|10");
    assert_string_equal(SQL("SELECT name, time_ns, value FROM counters", "--run=2", BUNDLE),
                        "FramesPerSecond|250000|52\nNovel Utilization %|250000|9");
    assert_contains(RUN("info", "--run=1", BUNDLE).err, "its runs are 2, 10");
}

TEST(a_lone_archive_opens)
{
    struct archiver archiver = {0};
    put_graphics(&archiver, 3);
    write_file("3.run", buffer_text(&archiver.bytes));
    save_archive(&archiver, "3.run.zip", "/Users/me/a.trace/instrument_data/X/run_data/3.run");
    assert_string_equal(SQL("SELECT run, max(value) FROM runs, counters", "3.run"), "3|53");
    assert_string_equal(SQL("SELECT run, max(value) FROM runs, counters", "3.run.zip"), "3|53");
    assert_contains(RUN("info", "--run=1", "3.run").err, "this is run 3");

    save_symbols(BUNDLE);
    assert_contains(RUN("info", "a.trace/shared_data/1.run/SYMBOLS.zip").err,
                    "holds PFTPersistentSymbols and not a run");
}

TEST(what_is_unknown_or_damaged_costs_only_itself)
{
    remove_tree(BUNDLE);
    write_file(ARCHIVE_OF("BROKEN"), TEXT("PK\3\4 and no more"));
    const struct outcome outcome = RUN("info", BUNDLE);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "BROKEN/run_data/1.run.zip: the zip is cut short");

    save_graphics(1);
    save_sampler("XRSamplerRun.99 XRRun.10");
    save_bare_run("XRNovelRun.2 XRRun.10", "NOVEL");
    save_bare_run("XRRun.11", "STUB");
    assert_string_equal(ask(WARNINGS), "archive-damaged\ninstrument-unknown:XRNovelRun\n"
                                       "instrument-unknown:XRSamplerRun");
    assert_string_equal(ask("SELECT name FROM warnings WHERE NOT is_loss"),
                        "instrument-unknown:XRNovelRun");
    assert_contains(ask("SELECT detail FROM warnings"), "XRSamplerRun version 99");
    assert_string_equal(ask("SELECT count(*), (SELECT count(*) FROM samples) FROM counters"),
                        "2|0");
}

TEST(network_counts_become_rates)
{
    remove_tree(BUNDLE);
    save_bare_run("XRStreamedPowerRun.0 XRRun.7", "NETWORK");
    save_bare_run("XRStreamedPowerRun.0 XRRun.7", "ENERGY");
    const double records[][26] = {
        {0}, {0.25, 1, 9e6, 9e6, 9e9, 9e9}, {1, 2, 10, 20, 3000, 4000, 0, 0, 1, 1, 600, 80}};
    struct buffer bytes = {0};
    for (size_t i = 0; i < COUNT_OF(records) * 26; i++) {
        uint64_t bits;
        memcpy(&bits, &records[i / 26][i % 26], sizeof bits);
        add_le(&bytes, __builtin_bswap64(bits), sizeof bits);
    }
    write_file(BUNDLE "/Trace1.run/network_activity.dat.archive", buffer_text(&bytes));
    write_file(BUNDLE "/Trace1.run/level.dat.archive", TEXT("\x3F\xF0\0\0\0\0\0\0"
                                                            "\0\0\0\0\0\0\0\0"
                                                            "\x40\x2E\0\0\0\0\0\0"));
    write_file(BUNDLE "/Trace1.run/gps.dat.archive", TEXT("?"));
    buffer_clear(&bytes);
    assert_string_equal(
        ask("SELECT name, time_ns, value FROM counters WHERE name NOT LIKE '%Packets%' AND value"),
        "WiFiBytesInPerSecond|1000000000|1500\nWiFiBytesOutPerSecond|1000000000|2000\n"
        "CellularBytesInPerSecond|1000000000|300\nCellularBytesOutPerSecond|1000000000|40\n"
        "EnergyLevel|1000000000|15");
    assert_string_equal(ask(WARNINGS), "series-unread");
}

TEST(automation_gives_logs)
{
    struct archiver archiver = {0};
    remove_tree(BUNDLE);
    put_run(&archiver, (struct run_header){"UIARun.1 XRRun.7", 1, 3});
    put_ns_array(&archiver, 1);
    put_ns_dictionary(&archiver, 3);
    put_string_entry(&archiver, "LogType", "Pass");
    put_string_entry(&archiver, "Message", "Logged in");
    put_ns_string(&archiver, "Timestamp");
    put_ns_date(&archiver, ARCHIVED_START_SECONDS + 1.5);
    for (int i = 0; i < 3; i++)
        put_end(&archiver);
    save_run(&archiver, BUNDLE, "AUTOMATION", 1);
    assert_string_equal(ask("SELECT time_ns, level, message FROM logs"),
                        "1500000000|Pass|Logged in");
}

TEST(repeats_by_reference_are_bounded)
{
    enum {
        REPEATS = 20000
    };
    struct archiver archiver = {0};
    remove_tree(BUNDLE);
    put_run(&archiver, (struct run_header){"XRActivityInstrumentRun.4 XRRun.10", 1, 3});
    put_ns_array(&archiver, REPEATS);
    const int64_t moment = put_ns_dictionary(&archiver, 3);
    put_integer_entry(&archiver, "XRActivityClientTraceRelativeTimestamp", 1);
    put_integer_entry(&archiver, "PID", 1);
    put_ns_string(&archiver, "Processes");
    put_ns_array(&archiver, REPEATS);
    for (int i = 0; i < 2 * REPEATS; i++) {
        put_reference(&archiver, moment);
        for (int end = 0; i % REPEATS == REPEATS - 1 && end < 2; end++)
            put_end(&archiver);
    }
    save_run(&archiver, BUNDLE, "ACTIVITY", 1);
    assert_string_equal(ask(WARNINGS), "measurements-repeated");
}

/* Archives are read unzipped too, so their bytes can be changed in place. */
static void mutate_and_load(const char *path, struct rng *rng)
{
    struct error error = {0};
    struct run_archive original;
    struct source *source = source_open(path, &error);
    archive_read(&original, source, &error);
    source_close(source);
    const size_t length = original.bytes.length;
    assert_true(length > 0);
    for (int round = 0; round < rounds(25); round++) {
        struct buffer copy = {0};
        buffer_add(&copy, buffer_text(&original.bytes));
        for (int64_t changes = 1 + rng_below(rng, 2); changes--;)
            copy.data[length - 1 - (size_t)rng_below(rng, length > 4096 ? 500 : (int64_t)length)] =
                (char)rng_below(rng, 256);
        write_file(path, buffer_text(&copy));
        buffer_clear(&copy);
        assert_int_equal(RUN("info", "--no-cache", BUNDLE).status, 0);
    }
    write_file(path, buffer_text(&original.bytes));
    archive_clear(&original);
}

TEST(damage_to_one_file_leaves_the_bundle_readable)
{
    static const char *const paths[] = {ARCHIVE_OF("SAMPLER"),
                                        ARCHIVE_OF("ACTIVITY"),
                                        ARCHIVE_OF("ALLOCATIONS"),
                                        BUNDLE "/shared_data/1.run/EVENTS.zip",
                                        BUNDLE "/shared_data/1.run/SYMBOLS.zip",
                                        BUNDLE "/" HEAP_EVENTS_FILE};
    struct rng rng = {11};
    struct heap heap = {0};
    remove_tree(BUNDLE);
    heap_churn(&heap, &rng, 20, NS_PER_MS, 60);
    heap_save(&heap, BUNDLE);
    heap_clear(&heap);
    save_sampler("XRSamplerRun.6 XRRun.10");
    save_activity("ACTIVITY");
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        mutate_and_load(paths[i], &rng);
}

TEST(an_inlined_symbol_points_to_its_host)
{
    remove_tree(BUNDLE);
    save_sampler("XRSamplerRun.6 XRRun.10");
    struct archiver archiver = {0};
    put_object(&archiver, "PFTPersistentSymbols.0 NSObject.0");
    /* Each is written within the one before, and the last has no host. */
    static const char *const names[] = {"leaf", "step", "load"};
    for (int64_t i = 0; i < 3; i++) {
        put_object(&archiver, "PFTSymbolData.6 NSObject.0");
        put_ns_string(&archiver, names[i]);
        put_ns_string(&archiver, "app.c");
        put_nil(&archiver);
        put_integer(&archiver, "I", i < 2 ? INT32_MIN : 0);
        put_integer(&archiver, "i", 1);
        put_integer(&archiver, "Q", 0x2010);
        put_integer(&archiver, "I", i + 1);
        put_integer(&archiver, "Q", 0);
        put_integer(&archiver, "Q", 0);
        put_ns_array(&archiver, 1);
        put_object(&archiver, "PFTInlinedInstance.0 NSObject.0");
        put_integer(&archiver, "Q", 0x2000);
        put_integer(&archiver, "Q", 0x20);
    }
    put_nil(&archiver);
    for (int end = 0; end < 3 * 3 + 1; end++)
        put_end(&archiver);
    save_shared(&archiver, BUNDLE, "SYMBOLS");
    assert_string_equal(ask("SELECT symbol, file, line, is_inlined FROM stack_frames"
                            " WHERE address = 0x2010 ORDER BY depth"),
                        "leaf||1|1\nstep||2|1\nload|app.c|3|0");
}

static const char *leaks_finding(int leak_count, int check_count)
{
    struct archiver archiver = {0};
    remove_tree(BUNDLE);
    put_run(&archiver, (struct run_header){"XRLeaksRun.0 XRRun.10", 1, 3});
    put_integer(&archiver, "i", 1);
    put_repository(&archiver, ARCHIVED_PROCESS);
    put_ns_array(&archiver, leak_count);
    for (int i = 0; i < leak_count; i++)
        put_ns_integer(&archiver, i);
    put_end(&archiver);
    put_ns_array(&archiver, check_count);
    for (int i = 0; i < check_count; i++) {
        put_object(&archiver, "XRLeakSnapshotInfo.0 NSObject.0");
        put_end(&archiver);
    }
    put_end(&archiver);
    put_end(&archiver);
    save_run(&archiver, BUNDLE, "LEAKS", 1);
    save_activity("ACTIVITY");
    save_symbols(BUNDLE);
    return ask("SELECT value FROM properties WHERE name = '" PROPERTY_LEAKS "'");
}

TEST(no_leaks_are_claimed_only_after_a_check)
{
    assert_string_equal(leaks_finding(0, 8), "no leaks in 8 checks");
    assert_string_equal(leaks_finding(0, 0), "none listed, and no check is on record");
    assert_string_equal(leaks_finding(2, 8), "2 leaks, which only `xctrace export` can list");
}

RUN_TESTS(cmocka_unit_test(no_leaks_are_claimed_only_after_a_check),
          cmocka_unit_test(an_inlined_symbol_points_to_its_host),
          cmocka_unit_test(samples_have_threads_and_symbols),
          cmocka_unit_test(what_instruments_share_is_loaded_once),
          cmocka_unit_test(a_process_shows_its_cpu_first),
          cmocka_unit_test(runs_are_listed_and_chosen), cmocka_unit_test(a_lone_archive_opens),
          cmocka_unit_test(what_is_unknown_or_damaged_costs_only_itself),
          cmocka_unit_test(network_counts_become_rates), cmocka_unit_test(automation_gives_logs),
          cmocka_unit_test(repeats_by_reference_are_bounded),
          cmocka_unit_test(damage_to_one_file_leaves_the_bundle_readable))
