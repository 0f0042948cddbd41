/* Upgrading a database of format 1: the released demo, with its samples and stacks multiplied. */
#include "tests/support/bench.h"

#define PATH "version-1.db"

static void write_large_database(void)
{
    char *packed =
        string_printf("%s/tests/core/store/formats/version-1.db.gz", getenv("SOURCE_DIR"));
    bench_measure(1, PATH, (const char *const[]){"gzip", "-dc", packed, NULL});
    free(packed);
    struct db db;
    db_open(&db, PATH, DB_WRITE);
    db_script(&db, "CREATE TEMP TABLE numbers AS WITH RECURSIVE n (i) AS"
                   " (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2000000) SELECT i FROM n;"
                   "INSERT INTO ls_node (caller, frame) SELECT i, 1 + i % 20"
                   " FROM numbers, (VALUES (1), (2));"
                   "INSERT INTO ls_sample (time_ns, owner, cpu, state, weight, stack)"
                   " SELECT i * 2000, 1, i % 8, 1, 1000000, i FROM numbers");
    db_commit(&db);
    assert_true(db_ok(&db));
    db_close(&db);
}

int main(void)
{
    bench_begin("A database of format 1");
    write_large_database();
    const struct cost cost = MEASURE(3, "lanescope", "import", "-o", "version-2.db", PATH);
    bench_at_most("2 million samples: upgraded and saved", cost.seconds, 5, "s");
    bench_at_most("  peak memory", cost.peak_mb, 300, "MB");
    return bench_end();
}
