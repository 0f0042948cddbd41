#include "import/spindump/header.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "import/common/slices.h"
#include "import/spindump/syntax.h"
#include "import/stacks/numerals.h"

#include <math.h>

#define MAX_STEP_NS (3600 * NS_PER_S)
#define MAX_STEP_BYTES 1e12

/* "10.49 MB/step", in powers of 1000. */
static int64_t parse_step_bytes(struct text amount, struct text unit)
{
    static const char *const units[] = {"B/step", "KB/step", "MB/step", "GB/step"};
    double bytes;
    if (!parse_decimal(amount, &bytes))
        return 0;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (text_starts_with(unit, units[i]) && bytes >= 1 && bytes <= MAX_STEP_BYTES)
            return llround(bytes);
        bytes *= 1000;
    }
    return 0;
}

/* "1000 (10ms sampling interval)", "81 ( (10.49 MB/step))" or "23". */
static void read_steps(struct spin_header *header, struct text value)
{
    struct scanner in = {value};
    header->step_count = scan_decimal(&in);
    scan_span(&in, " \t(");
    const struct text amount = take_word(&in.rest), unit = text_trim(in.rest);
    int64_t step_ns;
    if (text_starts_with(unit, "sampling") && parse_time(amount, &step_ns) && step_ns > 0 &&
        step_ns <= MAX_STEP_NS)
        header->step_ns = step_ns;
    else
        header->step_bytes = parse_step_bytes(amount, unit);
}

/* "2026-06-02 20:23:26.059 -0700" */
static int64_t parse_zoned_date(struct text value)
{
    const struct text zone = take_last_word(&value);
    const struct label date =
        label_printf("%.*s%.*s", TEXT_ARGS(text_trim(value)), TEXT_ARGS(zone));
    int64_t unix_ns;
    return parse_date(text_of(date.text), &unix_ns) ? unix_ns : 0;
}

/* "4.90s (process was unresponsive for 2 seconds before sampling)" */
static int64_t parse_duration(struct text value)
{
    int64_t ns;
    return parse_time(take_word(&value), &ns) ? CLAMP(ns, 0, TIME_LIMIT_NS) : 0;
}

void spin_header_read(struct spin_header *header, struct writer *writer, struct text line)
{
    static const char *const kept[] = {
        "Event", "Reason",  "Action taken", "CPU",          "Writes",         "Wakeups",
        "Steps", "Version", "OS Version",   "Architecture", "Hardware model", "Report Version"};
    struct text value;
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (spin_parse_key(line, kept[i], &value))
            writer_set_property(writer, kept[i], value);

    if (text_starts_with(line, TIMELINE_SIGN))
        header->is_timeline = true;
    else if (spin_parse_key(line, "Steps", &value))
        read_steps(header, value);
    else if (spin_parse_key(line, "Event", &value))
        header->is_hang = text_contains(value, TEXT("hang")) || text_is(value, "spin");
    else if (spin_parse_key(line, "Command", &value))
        header->command = writer_name(writer, value);
    else if (spin_parse_key(line, "PID", &value) && !parse_count(value, &header->target_pid))
        header->target_pid = NO_PID;
    else if (spin_parse_key(line, "Date/Time", &value))
        header->start_unix_ns = parse_zoned_date(value);
    else if (spin_parse_key(line, "End time", &value))
        header->end_unix_ns = parse_zoned_date(value);
    else if (spin_parse_key(line, "Duration", &value))
        header->duration_ns = parse_duration(value);
    else if (spin_parse_key(line, "Duration Sampled", &value))
        header->sampled_ns = parse_duration(value);
}

void spin_header_finish(struct spin_header *header, struct writer *writer)
{
    header->is_timeline &= header->step_ns > 0;
    writer_set_weight_unit(writer, header->step_ns      ? UNIT_NS
                                   : header->step_bytes ? UNIT_BYTES
                                                        : UNIT_SAMPLES);
    if (header->step_ns)
        writer_set_property(writer, PROPERTY_INTERVAL,
                            text_of(format_duration(header->step_ns).text));
    if (header->command)
        writer_name_target(writer, writer_name_text(writer, header->command));
    if (header->target_pid != NO_PID)
        writer_set_target(writer, header->target_pid);

    /* A hang is sampled only once it has been noticed, and the clock starts then. */
    const bool began_late = header->is_timeline && header->end_unix_ns && header->sampled_ns;
    const int64_t start_unix_ns =
        began_late ? header->end_unix_ns - header->sampled_ns : header->start_unix_ns;
    if (start_unix_ns > 0 && start_unix_ns <= TIME_LIMIT_NS)
        writer_set_start_date(writer, start_unix_ns);
    if (header->duration_ns)
        writer_set_property(writer, header->is_hang ? "Hang lasted" : "Event lasted",
                            text_of(format_duration(header->duration_ns).text));
}

void spin_header_add_hang(const struct spin_header *header, struct writer *writer, owner_id owner)
{
    if (!header->is_hang || !header->is_timeline || !header->step_count || !owner)
        return;
    const int64_t steps_ns = saturating_multiply(header->step_count, header->step_ns);
    const struct interval_kind kind = {writer_name(writer, TEXT("potential-hangs")),
                                       writer_name(writer, TEXT("Hangs")), PLACE_HANGS};
    struct interval hang = {
        .duration_ns = header->duration_ns ? MIN(header->duration_ns, steps_ns) : steps_ns,
        .name = writer_name(writer, TEXT("Hang")),
        .owner = owner,
        .cpu = NO_CPU,
        .tint = TINT_RED,
    };
    if (header->duration_ns - header->step_ns > steps_ns) {
        const struct label detail =
            label_printf("the sampled part of %s", format_duration(header->duration_ns).text);
        hang.detail = writer_name(writer, text_of(detail.text));
    }
    writer_add_interval(writer, &kind, &hang);
}
