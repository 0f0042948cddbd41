/* Importing large XML exports, against expat merely reading them.
 *
 * make-trace takes minutes to write the 3.4 GB of input. Set BENCH_TRACES to a folder to keep it.
 */
#include "tests/support/bench.h"

#include <stdio.h>
#include <unistd.h>

#define RUNS 3

static struct cost import(const struct workload *workload, int runs)
{
    return MEASURE(runs, "lanescope", "import", "-o", "imported.db", workload->path);
}

/* `found` is SQL for the path and value of each total that the database holds. */
static void check_totals(const struct workload *workload, const char *found)
{
    char *query = string_printf(
        "WITH found (path, value) AS (%s), wanted AS"
        " (SELECT replace(fullkey, '\"', ''), atom FROM json_tree('%s') WHERE atom NOT NULL)"
        " SELECT (SELECT count(*) FROM (SELECT * FROM wanted EXCEPT SELECT * FROM found))"
        "      + (SELECT count(*) FROM (SELECT * FROM found EXCEPT SELECT * FROM wanted)) AS n",
        found, workload->totals.data);
    bench_measure(
        1, "answer.tsv",
        (const char *const[]){"lanescope", "sql", "--format=tsv", query, "imported.db", NULL});
    struct buffer answer = {0};
    read_file("answer.tsv", &answer);
    uint64_t differing = UINT32_MAX;
    text_to_uint(text_trim(text_skip(buffer_text(&answer), strlen("n\n"))), &differing);
    bench_at_most("  totals that differ from make-trace's", (double)differing, 0, "");
    buffer_clear(&answer);
    free(query);
}

/* Through the private tables, since `stack_frames` would unfold a million stacks for their leaves.
 */
static const char profile_totals[] =
    "WITH leaf AS (SELECT symbol.text AS name, count(*) AS n FROM samples"
    "  JOIN ls_node node ON node.id = stack_id JOIN ls_frame frame ON frame.id = node.frame"
    "  JOIN ls_string symbol ON symbol.id = frame.raw_symbol"
    "  WHERE state = 'Running' GROUP BY 1 ORDER BY 2 DESC LIMIT 1)"
    " SELECT '$.samples', count(*) FROM samples"
    " UNION ALL SELECT '$.samples_by_state.' || state, count(*) FROM samples GROUP BY state"
    " UNION ALL SELECT '$.hottest_running_leaf[0]', name FROM leaf"
    " UNION ALL SELECT '$.hottest_running_leaf[1]', n FROM leaf";

static const char state_totals[] =
    "SELECT '$.intervals', count(*) FROM intervals WHERE kind = 'thread-state'"
    " UNION ALL SELECT '$.ns_by_state.' || name, sum(duration_ns) FROM intervals GROUP BY name";

static void measure_profile(const char *generator)
{
    struct workload small = make_workload(generator, "time-profile", "200000");
    struct workload large = make_workload(generator, "time-profile", "2000000");
    const struct cost baseline = MEASURE(2, "xmlwf", "-r", large.path);
    const struct cost small_cost = import(&small, RUNS);
    const struct cost cost = import(&large, RUNS);
    bench_show("time-profile, 2,000,000 rows: xmlwf -r", baseline.seconds, "s");
    bench_show("  import", cost.seconds, "s");
    bench_at_most("  import against xmlwf -r", cost.seconds / baseline.seconds, 0.5, "x");
    bench_at_most("  peak memory", cost.peak_mb, 300, "MB");
    bench_at_most("  time against 200,000 rows", cost.seconds / small_cost.seconds, 11, "x");
    check_totals(&large, profile_totals);
    clear_workload(&small);
    clear_workload(&large);
}

static void measure_states(const char *generator)
{
    struct workload states = make_workload(generator, "thread-state", "10000000");
    const struct cost cost = import(&states, 1);
    bench_show("thread-state, 10,000,000 rows: import", cost.seconds, "s");
    bench_at_most("  peak memory", cost.peak_mb, 300, "MB");
    check_totals(&states, state_totals);
    clear_workload(&states);
}

int main(void)
{
    bench_begin("XML exports");
    char *generator = bench_shared_path("bin/make-trace");
    if (generator) {
        measure_profile(generator);
        measure_states(generator);
    }
    free(generator);
    return bench_end();
}
