#include "tests/support/bench.h"

#include "core/base/arith.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#define BYTES_PER_RSS_UNIT 1
#else
#define BYTES_PER_RSS_UNIT 1024
#endif

static bool has_missed;

void bench_begin(const char *title)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    scratch_begin();
    printf("\n%s\n", title);
}

int bench_end(void)
{
    return has_missed;
}

static struct cost measure_once(const char *output_path, const char *const *arguments)
{
    const char *built = getenv("LANESCOPE");
    const char *program = built && strcmp(arguments[0], "lanescope") == 0 ? built : arguments[0];
    const int64_t start_ns = monotonic_ns();
    const pid_t child = fork();
    if (child == 0) {
        dup2(open(output_path, O_WRONLY | O_CREAT | O_TRUNC, 0600), STDOUT_FILENO);
        dup2(open("stderr.txt", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
        execvp(program, (char *const *)arguments);
        perror(program);
        _exit(127);
    }
    int status = -1;
    struct rusage usage = {0};
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
        struct buffer complaint = {0};
        read_file("stderr.txt", &complaint);
        fprintf(stderr, "%s failed: %s\n", arguments[0], buffer_string(&complaint));
        exit(EXIT_FAILURE);
    }
    return (struct cost){(double)(monotonic_ns() - start_ns) / 1e9,
                         (double)usage.ru_maxrss * BYTES_PER_RSS_UNIT / 1e6};
}

struct cost bench_measure(int runs, const char *output_path, const char *const *arguments)
{
    struct cost best = measure_once(output_path, arguments);
    for (int run = 1; run < runs; run++) {
        const struct cost cost = measure_once(output_path, arguments);
        best = (struct cost){MIN(best.seconds, cost.seconds), MAX(best.peak_mb, cost.peak_mb)};
    }
    return best;
}

char *bench_shared_path(const char *path)
{
    const char *shared = getenv("SHARED");
    char *full = string_printf("%s/%s", shared ? shared : ".", path);
    if (access(full, R_OK) == 0)
        return full;
    printf("  skipped: there is no %s; set SHARED\n", full);
    free(full);
    return NULL;
}

struct workload make_workload(const char *generator, const char *kind, const char *rows)
{
    const char *folder = getenv("BENCH_TRACES") ? getenv("BENCH_TRACES") : ".";
    const char *extension = strcmp(kind, "kdebug") == 0 ? kind : "xml";
    struct workload workload = {string_printf("%s/%s-%s.%s", folder, kind, rows, extension)};
    char *totals_path = string_printf("%s/%s-%s.json", folder, kind, rows);
    /* The totals are printed last, so a file that was left unfinished has none. */
    if (access(workload.path, R_OK) == 0 && access(totals_path, R_OK) == 0)
        read_file(totals_path, &workload.totals);
    if (!workload.totals.length) {
        write_file(totals_path, TEXT(""));
        bench_measure(1, totals_path,
                      (const char *const[]){generator, kind, rows, workload.path, NULL});
        read_file(totals_path, &workload.totals);
    }
    free(totals_path);
    return workload;
}

void clear_workload(struct workload *workload)
{
    free(workload->path);
    buffer_clear(&workload->totals);
}

static void show(const char *what, double measured, const char *unit, const char *verdict)
{
    printf("  %-58s %9.*f %-7s %s\n", what, measured < 10 ? 2 : measured < 100, measured, unit,
           verdict);
}

static void judge(const char *what, double measured, double target, const char *unit, bool is_upper)
{
    const bool is_met = is_upper ? measured <= target : measured >= target;
    has_missed |= !is_met;
    show(
        what, measured, unit,
        label_printf("%s %g%s", is_upper ? "at most" : "at least", target, is_met ? "" : "  MISSED")
            .text);
}

void bench_at_most(const char *what, double measured, double target, const char *unit)
{
    judge(what, measured, target, unit, true);
}

void bench_at_least(const char *what, double measured, double target, const char *unit)
{
    judge(what, measured, target, unit, false);
}

void bench_show(const char *what, double measured, const char *unit)
{
    show(what, measured, unit, "");
}
