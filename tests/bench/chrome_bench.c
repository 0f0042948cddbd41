/* Importing 1 GB of Chrome's JSON, and exporting it again. BENCH_CHROME_MB sets another size. */
#include "tests/support/bench.h"
#include "tests/support/large_traces.h"

#include <inttypes.h>

static void check_totals(struct chrome_totals totals, const char *database)
{
    char *wanted = string_printf("%" PRId64 "|%" PRId64 "|%" PRId64, totals.slice_count,
                                 totals.slice_us * NS_PER_US, totals.signpost_count);
    const char *found = SQL("SELECT count(*), sum(duration_ns), (SELECT count(*) FROM signposts"
                            " WHERE duration_ns = 900000) FROM intervals",
                            database);
    bench_at_most("  totals that differ from those written", strcmp(found, wanted) != 0, 0, "");
    free(wanted);
}

int main(void)
{
    bench_begin("Chrome JSON");
    const char *size = getenv("BENCH_CHROME_MB");
    const int64_t size_mb = size ? strtol(size, NULL, 10) : 1000;
    const struct chrome_totals totals = write_large_chrome("trace.json", size_mb, false);
    const struct cost import = MEASURE(1, "lanescope", "import", "-o", "trace.db", "trace.json");
    bench_show("input", (double)size_mb, "MB");
    bench_at_least("  import", (double)size_mb / import.seconds, 40, "MB/s");
    bench_at_most("  peak memory", import.peak_mb, 300, "MB");

    const struct cost export = MEASURE(1, "lanescope", "export", "--to=chrome", "trace.db");
    bench_show("  export", export.seconds, "s");
    bench_at_most("  peak memory of the export", export.peak_mb, 300, "MB");
    check_totals(totals, "trace.db");
    return bench_end();
}
