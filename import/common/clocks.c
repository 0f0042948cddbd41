#include "import/common/clocks.h"

#include "core/base/arith.h"

/* Corrections move a wall clock by less than this, and a restart moves a machine's by more. */
#define MAX_DRIFT_NS (10 * NS_PER_S)

/* Inputs with a day of nothing between them are not one recording, or not on one clock. */
#define MAX_GAP_NS (24 * 3600 * NS_PER_S)

bool clocks_refuse(const char *first, const char *second, const char *reason, struct error *error)
{
    return FAIL(error,
                "%s and %s cannot be opened as one recording: %s. Open them apart, or compare "
                "them with `lanescope diff`",
                first, second, reason);
}

static bool has_times(const struct input_clock *clock)
{
    return clock->earliest_ns <= clock->latest_ns;
}

/* Such as a Chrome file of nothing but names, which fits anywhere. */
static bool is_empty(const struct input_clock *clock)
{
    return clock->kind >= ON_MACHINE_CLOCK && !has_times(clock);
}

static bool is_dated(const struct input_clock *clock)
{
    return clock->zero_unix_ns != NO_TIME;
}

static bool shares_clock(const struct input_clock *a, const struct input_clock *b)
{
    return a->kind == b->kind && a->kind != ON_WALL_CLOCK && a->format == b->format;
}

void clock_note_time(struct input_clock *clock, int64_t time_ns)
{
    clock->earliest_ns = MIN(clock->earliest_ns, time_ns);
    clock->latest_ns = MAX(clock->latest_ns, time_ns);
}

/* ---- What cannot be put together ---- */

static bool open_differently(const struct input_clock *a, const struct input_clock *b)
{
    return ((a->starts_at_zero && b->starts_at_zero) ||
            (a->opening.thread && a->opening.thread == b->opening.thread)) &&
           a->opening.fingerprint != b->opening.fingerprint;
}

static bool check_pair(const struct input_clock *a, const struct input_clock *b,
                       struct error *error)
{
    const char *reason = NULL;
    const int64_t drift_ns = a->kind == ON_RUN_CLOCK ? 0 : MAX_DRIFT_NS;
    if (is_empty(a) || is_empty(b))
        return true;
    if ((a->kind == ON_NO_CLOCK) != (b->kind == ON_NO_CLOCK))
        reason = "one is a call tree with no clock";
    else if (a->kind == ON_NO_CLOCK && a->format != b->format)
        reason = "they are call trees from different tools";
    else if (a->is_derived != b->is_derived)
        reason = "one is lanescope's export of a run, and may repeat the other";
    else if (a->is_whole && b->is_whole)
        reason = "each is a whole recording, with a clock of its own";
    else if ((a->is_whole && b->kind == ON_RUN_CLOCK) || (b->is_whole && a->kind == ON_RUN_CLOCK))
        reason = "a .trace holds all that its exports do, and needs none beside it";
    else if (shares_clock(a, b) && is_dated(a) && is_dated(b) &&
             llabs(a->zero_unix_ns - b->zero_unix_ns) > drift_ns)
        reason = "their clocks began at different dates";
    else if (shares_clock(a, b) && a->kind == ON_MACHINE_CLOCK && open_differently(a, b))
        reason = "each counts from its own start";
    if (reason)
        return clocks_refuse(a->name, b->name, reason, error);
    for (size_t i = 0; shares_clock(a, b) && i < COUNT_OF(a->sources); i++) {
        const char *first = a->sources[i].text, *second = b->sources[i].text;
        if (first[0] && second[0] && strcmp(first, second) != 0) {
            char *sources = string_printf("one is of %s, and one of %s", first, second);
            clocks_refuse(a->name, b->name, sources, error);
            free(sources);
            return false;
        }
    }
    return true;
}

bool clocks_add(struct clocks *clocks, const char *name, struct input_clock clock,
                struct error *error)
{
    clock.name = xstrdup(name);
    clock.zero_unix_ns = clock.kind == ON_WALL_CLOCK ? 0 : NO_TIME;
    clock.earliest_ns = INT64_MAX;
    clock.latest_ns = INT64_MIN;
    ARRAY_PUSH(&clocks->inputs, clock);
    for (size_t i = 0; i + 1 < clocks->inputs.count; i++)
        if (!check_pair(&clocks->inputs.items[i], &clock, error))
            return false;
    return true;
}

void report_repeated_input(struct writer *writer, struct text name)
{
    writer_report(writer, SEVERITY_NOTE, "input-repeated", 1,
                  "inputs that repeat another were loaded once, the first being %.*s",
                  TEXT_ARGS(name));
}

bool clocks_is_copy(const struct clocks *clocks, size_t input)
{
    const struct input_clock *clock = &clocks->inputs.items[input];
    for (size_t i = 0; clock->digest && i < input; i++) {
        if (clocks->inputs.items[i].digest == clock->digest) {
            report_repeated_input(clocks->writer, text_of(clock->name));
            return true;
        }
    }
    return false;
}

/* ---- Placing ---- */

/* One date serves all who share a clock, so that they line up exactly: that of the earliest. */
static int64_t zero_date_of(const struct clocks *clocks, const struct input_clock *clock)
{
    if (clock->kind == ON_RUN_CLOCK)
        return writer_start_date(clocks->writer);
    const struct input_clock *best = clock;
    ARRAY_EACH (const struct input_clock, other, &clocks->inputs)
        if (shares_clock(clock, other) && is_dated(other) &&
            (!is_dated(best) || other->earliest_ns < best->earliest_ns ||
             (other->earliest_ns == best->earliest_ns && other->zero_unix_ns < best->zero_unix_ns)))
            best = other;
    return best->zero_unix_ns <= TIME_LIMIT_NS ? best->zero_unix_ns : NO_TIME;
}

/* Where the input would start if it were opened alone, after its shift. */
static int64_t start_of(const struct input_clock *clock)
{
    return (clock->kind >= ON_MACHINE_CLOCK ? clock->earliest_ns : 0) + clock->shift_ns;
}

static int64_t end_of(const struct input_clock *clock)
{
    return has_times(clock) ? clock->latest_ns + clock->shift_ns : start_of(clock);
}

/* An input on another clock than this one, or NULL. */
static const struct input_clock *find_stranger(const struct clocks *clocks,
                                               const struct input_clock *clock)
{
    ARRAY_EACH (const struct input_clock, other, &clocks->inputs)
        if (other != clock && !is_empty(other) && !shares_clock(clock, other))
            return other;
    return NULL;
}

/* Shifts all onto one clock, which is the wall's unless they share another. */
static bool line_up(struct clocks *clocks, struct error *error)
{
    ARRAY_EACH (struct input_clock, clock, &clocks->inputs) {
        const struct input_clock *stranger = is_empty(clock) ? NULL : find_stranger(clocks, clock);
        clock->shift_ns = stranger ? zero_date_of(clocks, clock) : 0;
        if (stranger && clock->shift_ns == NO_TIME)
            return clocks_refuse(clock->name, stranger->name,
                                 "they are on different clocks, and the first has no date", error);
    }
    return true;
}

/* The input that the run starts with, or NULL if all are empty. */
static const struct input_clock *find_first(const struct clocks *clocks)
{
    const struct input_clock *first = NULL;
    ARRAY_EACH (const struct input_clock, clock, &clocks->inputs) {
        if (clock->kind == ON_RUN_CLOCK)
            return clock;
        if (!is_empty(clock) && (!first || start_of(clock) < start_of(first)))
            first = clock;
    }
    return first;
}

static bool check_distance(const struct clocks *clocks, const struct input_clock *first,
                           const struct input_clock *clock, struct error *error)
{
    if (end_of(clock) < 0)
        return clocks_refuse(clock->name, first->name, "the first ends before the second begins",
                             error);
    const struct input_clock *nearest = first;
    ARRAY_EACH (const struct input_clock, other, &clocks->inputs)
        if (!is_empty(other) && start_of(other) < start_of(clock) &&
            end_of(other) > end_of(nearest))
            nearest = other;
    if (first->starts_at_zero && start_of(clock) - MAX_DRIFT_NS > end_of(nearest))
        return clocks_refuse(first->name, clock->name, "the first counts from its own start",
                             error);
    return start_of(clock) - MAX_GAP_NS <= end_of(nearest) ||
           clocks_refuse(nearest->name, clock->name, "more than a day lies between them", error);
}

static const char *basis_of(const struct clocks *clocks, const struct input_clock *clock)
{
    return is_empty(clock)                ? "default, having no events"
           : clock->kind == ON_NO_CLOCK   ? "no clock"
           : clock->kind == ON_RUN_CLOCK  ? "the run's own clock"
           : find_stranger(clocks, clock) ? "its date"
                                          : "a shared clock";
}

bool clocks_settle(struct clocks *clocks, struct error *error)
{
    ARRAY_EACH (const struct input_clock, clock, &clocks->inputs)
        for (const struct input_clock *other = clocks->inputs.items; other < clock; other++)
            if (!check_pair(other, clock, error))
                return false;
    if (!line_up(clocks, error))
        return false;
    const struct input_clock *first = find_first(clocks);
    const int64_t origin_ns = first ? start_of(first) : 0;
    ARRAY_EACH (struct input_clock, clock, &clocks->inputs)
        clock->shift_ns -= origin_ns;
    if (first && first->kind >= ON_MACHINE_CLOCK && zero_date_of(clocks, first) != NO_TIME)
        writer_set_start_date(clocks->writer, zero_date_of(clocks, first) + first->earliest_ns);
    if (clocks->inputs.count == 1)
        return true;
    ARRAY_EACH (const struct input_clock, clock, &clocks->inputs) {
        if (first && !is_empty(clock) && !check_distance(clocks, first, clock, error))
            return false;
        writer_add_input(clocks->writer, clock->name, is_empty(clock) ? 0 : start_of(clock),
                         basis_of(clocks, clock));
    }
    return true;
}

void clocks_clear(struct clocks *clocks)
{
    ARRAY_EACH (struct input_clock, clock, &clocks->inputs)
        free(clock->name);
    ARRAY_CLEAR(&clocks->inputs);
}
