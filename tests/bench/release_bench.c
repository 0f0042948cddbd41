/* Imports against those of the last release, which RELEASED names. A shared host's speed drifts,
 * so the two take turns, and the figure is the median ratio of a run to its neighbour.
 *
 * In each, the importing thread sets the pace. For samples, it mostly waits for memory as it looks
 * up frames and stacks, since each lookup needs the result of the one before. */
#include "core/base/arith.h"
#include "tests/support/bench.h"
#include "tests/support/large_traces.h"

#include <stdio.h>
#include <unistd.h>

#define PAIRS 5
#define TEXT_MB 300
#define INPUT "input"

static const char totals[] =
    "SELECT count(*), sum(weight), sum(time_ns % 1000003) FROM samples"
    " UNION ALL SELECT count(*), sum(duration_ns), sum(start_ns % 1000003) FROM intervals"
    " UNION ALL SELECT count(*), sum(duration_ns), sum(start_ns % 1000003) FROM signposts";

static struct cost import(const char *program, const char *path, const char *database)
{
    unlink(database);
    return MEASURE(1, program, "import", "--no-cache", "-o", database, path);
}

static void read_totals(const char *program, const char *database, struct buffer *answer)
{
    bench_measure(1, "answer.tsv",
                  (const char *const[]){program, "sql", "--format=tsv", totals, database, NULL});
    read_file("answer.tsv", answer);
}

static int compare_ratios(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* Returns the seconds of our best run. */
static double compare(const char *released, const char *what, const char *path, double most_ratio)
{
    double ratios[PAIRS];
    struct cost best = {0};
    for (size_t i = 0; i < PAIRS; i++) {
        const struct cost old = import(released, path, "old.db");
        const struct cost new = import("lanescope", path, "new.db");
        ratios[i] = new.seconds / old.seconds;
        best.seconds = i ? MIN(best.seconds, new.seconds) : new.seconds;
        best.peak_mb = MAX(best.peak_mb, new.peak_mb);
    }
    qsort(ratios, PAIRS, sizeof *ratios, compare_ratios);
    bench_at_most(label_printf("%s (%.2f s)", what, best.seconds).text, ratios[PAIRS / 2],
                  most_ratio, "x");
    bench_at_most("  peak memory", best.peak_mb, 150, "MB");

    struct buffer old = {0}, new = {0};
    read_totals(released, "old.db", &old);
    read_totals("lanescope", "new.db", &new);
    bench_at_most("  totals that differ from the release's",
                  !text_equal(buffer_text(&old), buffer_text(&new)), 0, "");
    buffer_clear(&old);
    buffer_clear(&new);
    return best.seconds;
}

static void compare_workloads(const char *released, const char *generator)
{
    struct workload profile = make_workload(generator, "time-profile", "1000000");
    const double seconds = compare(released, "time-profile, 1,000,000 rows", profile.path, 0.7);
    bench_at_most("  against xmlwf -r", seconds / MEASURE(2, "xmlwf", "-r", profile.path).seconds,
                  0.2, "x");
    clear_workload(&profile);

    struct workload states = make_workload(generator, "thread-state", "2000000");
    compare(released, "thread-state, 2,000,000 rows", states.path, 0.6);
    clear_workload(&states);

    struct workload capture = make_workload(generator, "kdebug", "5000000");
    compare(released, "kdebug, 5,000,000 records", capture.path, 0.65);
    clear_workload(&capture);
}

int main(void)
{
    bench_begin("Imports against the last release");
    const char *released = getenv("RELEASED");
    if (!released || access(released, X_OK) != 0) {
        puts("  skipped: the release could not be built; see its build.log");
        return bench_end();
    }
    write_large_chrome(INPUT, TEXT_MB, false);
    compare(released, "Chrome JSON, 300 MB", INPUT, 0.4);
    write_large_chrome(INPUT, TEXT_MB, true);
    compare(released, "the same with fractional times", INPUT, 0.35);
    write_large_perf(INPUT, TEXT_MB, true);
    compare(released, "perf text, 300 MB", INPUT, 0.75);

    char *generator = bench_shared_path("bin/make-trace");
    if (generator)
        compare_workloads(released, generator);
    free(generator);
    return bench_end();
}
