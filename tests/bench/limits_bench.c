/* Input past a limit is refused within 2 s and 500 MB. */
#include "tests/fuzz/excesses.h"
#include "tests/support/bench.h"

/* So that a compressed input inflates to gigabytes. */
#define SCALE 90

/* bench_measure() wants a command that succeeds. */
#define INFO(input)                                           \
    "\"$LANESCOPE\" info --no-cache $1 " input " >told 2>&1;" \
    " [ $? = $2 ] && grep -qF \"$3\" told || { cat told >&2; false; }"

static void measure(const char *what, const struct excess *excess, const char *script)
{
    const struct cost cost =
        MEASURE(1, "sh", "-c", script, "sh", excess->option ? excess->option : "",
                excess->status ? "1" : "0", excess->message);
    bench_at_most(what, cost.seconds, 2, "s");
    bench_at_most("  peak memory", cost.peak_mb, 500, "MB");
}

int main(void)
{
    bench_begin("Input past a limit");
    for (const struct excess *excess = excesses; excess->name; excess++) {
        excess_write(excess, SCALE);
        measure(excess->name, excess, INFO(EXCESS_INPUT));
        if (strstr(excess->name, "zip of"))
            measure("  from a pipe", excess, "cat " EXCESS_INPUT " | " INFO("-"));
    }
    return bench_end();
}
