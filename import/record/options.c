#include "import/record/options.h"

#include "core/base/alloc.h"
#include "core/base/units.h"

#include <ctype.h>

#define DEFAULT_BUFFER_RECORDS 1000000
#define SHORTEST_SAMPLE_PERIOD_NS (50 * NS_PER_US) /* the kernel's own limit */
#define LONGEST_SAMPLE_PERIOD_NS (10 * NS_PER_S)

static const char *const kind_names[EVENT_KIND_LIMIT] = {
#define X(id, name) name,
    EVENT_KINDS(X)
#undef X
};

static bool read_kinds(const char *list, unsigned *kinds, struct error *error)
{
    *kinds = 0;
    do {
        const struct text name = {list, strcspn(list, ",")};
        unsigned kind = 0;
        while (kind < EVENT_KIND_LIMIT && !text_is(name, kind_names[kind]))
            kind++;
        if (kind == EVENT_KIND_LIMIT)
            return FAIL(
                error,
                "--events takes a list such as states,samples, and '%.*s' is no kind of event",
                TEXT_ARGS(name));
        *kinds |= 1U << kind;
        list += name.length;
    } while (*list++);
    return true;
}

/* In decimal, or in hexadecimal after 0x. */
static bool read_byte(const char **cursor, uint32_t *byte)
{
    const char *start = *cursor;
    char *end;
    const unsigned long number =
        strtoul(start, &end, text_starts_with(text_of(start), "0x") ? 16 : 10);
    *cursor = end;
    *byte = (uint32_t)number;
    return isdigit((unsigned char)*start) && number <= UINT8_MAX;
}

static bool read_class(const char *value, struct event_patterns *patterns, struct error *error)
{
    const char *cursor = value;
    uint32_t class, subclass = 0;
    bool is_sound = read_byte(&cursor, &class);
    const bool has_subclass = *cursor == '.';
    if (has_subclass) {
        cursor++;
        is_sound = is_sound && read_byte(&cursor, &subclass);
    }
    if (!is_sound || *cursor)
        return FAIL(error, "--class takes numbers up to 255, such as 43 or 0x2b.0x87, not '%s'",
                    value);
    ARRAY_PUSH(patterns, (struct event_pattern){has_subclass ? 0xFFFF0000 : 0xFF000000,
                                                class << 24 | subclass << 16});
    return true;
}

static bool read_events(const struct import_options *given, bool has_pid,
                        struct record_options *options, struct error *error)
{
    const struct path_list classes = import_option_values(given, "class");
    for (size_t i = 0; i < classes.count; i++)
        if (!read_class(classes.items[i], &options->other_events, error))
            return false;
    /* For disks the kernel must log every process, which --pid is there to spare it. */
    options->kinds = has_pid ? ALL_EVENTS & ~EVENTS_BIT(DISK) : ALL_EVENTS;
    const char *list = import_option_value(given, "events");
    if (list && !read_kinds(list, &options->kinds, error))
        return false;
    if (options->kinds & EVENTS_BIT(WAITS)) /* whose stacks go to them */
        options->kinds |= EVENTS_BIT(STATES);
    return true;
}

bool record_options_read(struct record_options *options, const struct import_options *given,
                         bool has_pid, struct error *error)
{
    *options = (struct record_options){.sample_period_ns = NS_PER_MS,
                                       .buffer_records = DEFAULT_BUFFER_RECORDS};
    const char *period = import_option_value(given, "sample-every");
    if (period && !(parse_time(text_of(period), &options->sample_period_ns) &&
                    options->sample_period_ns >= SHORTEST_SAMPLE_PERIOD_NS &&
                    options->sample_period_ns <= LONGEST_SAMPLE_PERIOD_NS))
        return FAIL(error, "--sample-every takes a time from 50us to 10s, not '%s'", period);

    const char *buffer = import_option_value(given, "buffer");
    if (buffer && !(text_to_positive(text_of(buffer), &options->buffer_records) &&
                    options->buffer_records >= MIN_BUFFER_RECORDS &&
                    options->buffer_records <= MAX_BUFFER_RECORDS))
        return FAIL(error, "--buffer takes a number of records from %d to %d, not '%s'",
                    MIN_BUFFER_RECORDS, MAX_BUFFER_RECORDS, buffer);
    return read_events(given, has_pid, options, error);
}
