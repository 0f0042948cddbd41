/* In a run's dictionary:
 *
 *   flagList        XRTimeFlag: $0 has _name and _summary, and $1 _nanoTimestamp, from the start
 *   log             XRLogEvent: $0 has _logMessage, _pid and _nanoTimestamp, or is empty
 *   mach_time_info  for each device, its ticks at the start, and the numerator and denominator
 *
 * Despite its name, a line's time is Unix ns on a Mac, and mach ticks on iOS. */
#include "import/instruments/bundle/remarks.h"

#include "import/instruments/metadata/form.h"

#include <math.h>

#define EARLIEST_UNIX_NS UINT64_C(100000000000000000)
#define NO_NUMBER UINT64_MAX

struct console_clock {
    uint64_t start_unix_ns, start_ticks;
    double ns_per_tick; /* 0 if it is not known */
};

static uint64_t number_in(const struct keyed *form, plist_t object, const char *name)
{
    return keyed_number(form, keyed_get(form, object, name), NO_NUMBER);
}

static struct text text_in(const struct keyed *form, plist_t object, const char *name)
{
    return text_trim(keyed_text(form, keyed_get(form, object, name)));
}

static void add_flag(const struct bundle *bundle, plist_t flag)
{
    const struct keyed *form = &bundle->form;
    struct writer *writer = bundle->writer;
    const uint64_t time_ns = number_in(form, keyed_get(form, flag, "$1"), "_nanoTimestamp");
    if (time_ns > TIME_LIMIT_NS) {
        writer_warn(writer, "flag-without-time", "flags that have no time were left out");
        return;
    }
    const struct text name = text_in(form, keyed_get(form, flag, "$0"), "_name");
    const struct text summary = text_in(form, keyed_get(form, flag, "$0"), "_summary");
    const struct interval_kind kind = {writer_name(writer, TEXT("flag")),
                                       writer_name(writer, TEXT("Flags")), PLACE_FLAGS};
    const struct interval point = {
        .start_ns = (int64_t)time_ns,
        .duration_ns = NO_DURATION,
        .name = writer_name(writer, name.length ? name : TEXT("Flag")),
        .detail = summary.length ? writer_text(writer, summary) : 0,
        .cpu = NO_CPU,
    };
    writer_add_interval(writer, &kind, &point);
}

static struct console_clock clock_of(const struct keyed *form, plist_t run)
{
    struct console_clock clock = {.start_unix_ns = number_in(form, run, "startTime")};
    struct keyed_pairs devices = {0};
    struct plist_nodes numbers = {0};
    keyed_list_pairs(form, keyed_get(form, run, "mach_time_info"), &devices);
    keyed_list_items(form, devices.count == 1 ? devices.items[0].value : NULL, &numbers);
    clock.start_ticks = keyed_number(form, node_at(&numbers, 0), NO_NUMBER);
    const uint64_t denominator = keyed_number(form, node_at(&numbers, 2), 0);
    if (denominator)
        clock.ns_per_tick =
            (double)keyed_number(form, node_at(&numbers, 1), 0) / (double)denominator;
    ARRAY_CLEAR(&numbers);
    ARRAY_CLEAR(&devices);
    return clock;
}

/* NO_TIME if it cannot be told, or is before the run. */
static int64_t time_in_run(const struct console_clock *clock, uint64_t stamp)
{
    const bool is_date = stamp >= EARLIEST_UNIX_NS;
    const uint64_t start = is_date ? clock->start_unix_ns : clock->start_ticks;
    const double scale = is_date ? 1 : clock->ns_per_tick;
    if (stamp == NO_NUMBER || stamp < start || scale == 0)
        return NO_TIME;
    const double ns = (double)(stamp - start) * scale;
    return ns < (double)TIME_LIMIT_NS ? llround(ns) : NO_TIME;
}

static void add_line(const struct bundle *bundle, const struct console_clock *clock, plist_t event)
{
    const struct keyed *form = &bundle->form;
    struct writer *writer = bundle->writer;
    plist_t fields = keyed_get(form, event, "$0");
    const struct text message = text_in(form, fields, "_logMessage");
    const int64_t time_ns = time_in_run(clock, number_in(form, fields, "_nanoTimestamp"));
    if (!message.length || time_ns == NO_TIME) {
        writer_report(writer, SEVERITY_NOTE, "console-line-skipped", 1,
                      "lines of the console that are empty, or have no time in the run, were left "
                      "out");
        return;
    }
    const uint64_t pid = number_in(form, fields, "_pid");
    const struct log_line line = {
        .time_ns = time_ns,
        .subsystem = writer_name(writer, TEXT("Console")),
        .message = writer_text(writer, message),
        .owner = pid && pid <= INT32_MAX ? writer_process(writer, (int64_t)pid) : 0,
    };
    writer_add_log(writer, &line);
}

void remarks_load(const struct bundle *bundle)
{
    const struct keyed *form = &bundle->form;
    plist_t run = form_run(bundle, bundle->run);
    struct plist_nodes items = {0};
    keyed_list_items(form, keyed_get(form, run, "flagList"), &items);
    ARRAY_EACH (plist_t, flag, &items)
        add_flag(bundle, *flag);

    const struct console_clock clock = clock_of(form, run);
    keyed_list_items(form, keyed_get(form, run, "log"), &items);
    ARRAY_EACH (plist_t, event, &items)
        add_line(bundle, &clock, *event);
    ARRAY_CLEAR(&items);
}
