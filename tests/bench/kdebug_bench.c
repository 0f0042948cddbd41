/* Importing a large kdebug capture, and agreeing with Instruments on a real one.
 *
 * Set BENCH_TRACES to a folder to keep the 640 MB that make-trace writes. */
#include "tests/support/bench.h"

#include <stdio.h>
#include <unistd.h>

#define RECORDS "10000000"
#define DATABASE "imported.db"

/* How many of the totals in ?1, which is make-trace's JSON, the database has otherwise. */
static const char wrong_totals[] =
    "WITH found (key, value) AS ("
    "  SELECT 'records', CAST(replace(substr(value, instr(value, 'bit, ') + 5), ',', '') AS INT)"
    "    FROM properties WHERE name = 'Capture'"
    "  UNION ALL SELECT 'syscalls', count(*) FROM intervals WHERE kind = 'syscall'"
    "  UNION ALL SELECT 'syscall_ns', sum(duration_ns) FROM intervals WHERE kind = 'syscall'"
    "  UNION ALL SELECT 'map_images', count(*) FROM dyld_images"
    "  UNION ALL SELECT 'map_image_ns', sum(map_ns) FROM dyld_images"
    "  UNION ALL SELECT 'signposts', count(*) FROM signposts"
    "  UNION ALL SELECT 'signpost_ns', sum(duration_ns) FROM signposts"
    "  UNION ALL SELECT 'running_ns', sum(duration_ns) FROM intervals"
    "    WHERE kind = 'thread-state' AND name = 'Running')"
    " SELECT count(*) FROM (SELECT key, value FROM json_each(?1) EXCEPT SELECT * FROM found)";

static const char wrong_paths[] =
    "SELECT json_extract(?1, '$.map_images') - count(DISTINCT id)"
    " FROM \"com-google-dyld-map-image-schema\""
    " WHERE path = printf('/opt/demo/lib/libplugin%06d.dylib', id - 1)";

/* ?1 holds Instruments' rows, whose clock is 352,500 ns ahead. Those cut by an end of its table
 * cannot be compared, and it calls a parked thread Idle. */
static const char percent_identical[] =
    "WITH theirs AS (SELECT json_extract(value, '$[0]') AS tid,"
    "    json_extract(value, '$[1]') AS start_ns, json_extract(value, '$[2]') AS duration_ns,"
    "    replace(json_extract(value, '$[3]'), 'Idle', 'Blocked') AS state FROM json_each(?1)),"
    "  ours AS (SELECT tid, start_ns + 352500, duration_ns, name FROM intervals"
    "    WHERE kind = 'thread-state'),"
    "  comparable AS (SELECT * FROM theirs WHERE state NOT IN ('Unknown', 'Terminated')"
    "    AND start_ns > 0 AND tid IN (SELECT tid FROM ours)"
    "    AND start_ns + duration_ns < (SELECT max(start_ns + duration_ns) FROM theirs))"
    " SELECT 100.0 * (SELECT count(*) FROM (SELECT * FROM comparable INTERSECT SELECT * FROM ours))"
    "   / count(*) FROM comparable";

static double ask(const char *query, const struct buffer *json)
{
    struct db db;
    db_open(&db, DATABASE, DB_READ);
    sqlite3_stmt *row = DB_QUERY(&db, query, text_value(buffer_text(json)));
    if (!db_step(&db, row) || db_value(row, 0).type == VALUE_NULL) {
        fprintf(stderr, "a check has no answer: %s\n", db.error.message);
        exit(EXIT_FAILURE);
    }
    const double answer = sqlite3_column_double(row, 0);
    db_close(&db);
    return answer;
}

static void measure_import(const char *generator, const char *package)
{
    struct workload workload = make_workload(generator, "kdebug", RECORDS);
    const char *capture = workload.path;
    const struct cost cost = MEASURE(3, "lanescope", "import", "-o", DATABASE, capture);
    bench_at_least("10,000,000 records: import",
                   ask("SELECT json_extract(?1, '$.records')", &workload.totals) / cost.seconds /
                       1e6,
                   2, "M/s");
    bench_at_most("  peak memory", cost.peak_mb, 300, "MB");
    bench_at_most("  totals that differ from make-trace's", ask(wrong_totals, &workload.totals), 0,
                  "");
    MEASURE(1, "lanescope", "import", "-o", DATABASE, "--package", package, capture);
    bench_at_most("  rows of the dyld package without their own path",
                  ask(wrong_paths, &workload.totals), 0, "");
    clear_workload(&workload);
}

static void compare_states(const char *capture, const char *states_path)
{
    struct buffer table = {0}, json = {0};
    read_file(states_path, &table);
    char tid[24], start[24], duration[24], state[24];
    for (const char *line = strchr(buffer_string(&table), '\n'); line;
         line = strchr(line + 1, '\n'))
        if (sscanf(line, "%23s %23s %23s %23s", tid, start, duration, state) == 4)
            buffer_printf(&json, "%c[%s,%s,%s,\"%s\"]", json.length ? ',' : '[', tid, start,
                          duration, state);
    buffer_add_char(&json, ']');
    MEASURE(1, "lanescope", "import", "-o", DATABASE, capture);
    bench_at_least("thread states identical to Instruments'", ask(percent_identical, &json), 99.5,
                   "%");
    buffer_clear(&table);
    buffer_clear(&json);
}

int main(void)
{
    bench_begin("kdebug captures");
    char *generator = bench_shared_path("bin/make-trace");
    char *package = bench_shared_path("corpus/kdebug/dyld-map-image.instrpkg");
    char *capture = bench_shared_path("corpus/kdebug/macos-arm64-sched.kdebug");
    char *states = bench_shared_path("corpus/kdebug/macos-arm64-sched.instruments-states.tsv");
    if (generator && package)
        measure_import(generator, package);
    if (capture && states)
        compare_states(capture, states);
    free(generator);
    free(package);
    free(capture);
    free(states);
    return bench_end();
}
