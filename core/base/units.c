#include "core/base/units.h"

#include "core/base/alloc.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

const char *unit_name(enum unit unit)
{
    static const char *const names[UNIT_LIMIT] = {
        [UNIT_COUNT] = "count",     [UNIT_NS] = "ns",
        [UNIT_BYTES] = "bytes",     [UNIT_PERCENT] = "percent",
        [UNIT_CYCLES] = "cycles",   [UNIT_EVENTS] = "events",
        [UNIT_SAMPLES] = "samples", [UNIT_BYTES_PER_SECOND] = "bytes/s",
    };
    return names[unit];
}

struct label label_printf(const char *format, ...)
{
    struct label label;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    /* What is too long is cut between characters. */
    size_t end = sizeof label.text - 1;
    if (length > (int)end) {
        while (end && (label.text[end - 1] & 0xC0) == 0x80)
            end--;
        if (end && label.text[end - 1] & 0x80)
            label.text[end - 1] = '\0';
    }
    return label;
}

struct label format_count(int64_t count)
{
    const struct label digits = label_printf("%" PRId64, count);
    struct label label = {0};
    size_t length = 0;
    for (const char *digit = digits.text; *digit; digit++) {
        label.text[length++] = *digit;
        if (*digit != '-' && digit[1] && strlen(digit + 1) % 3 == 0)
            label.text[length++] = ',';
    }
    return label;
}

struct label format_counted(int64_t count, const char *singular)
{
    const char *ending = count == 1 ? "" : text_ends_with(text_of(singular), "s") ? "es" : "s";
    return label_printf("%s %s%s", format_count(count).text, singular, ending);
}

static struct label three_digits(double number, const char *unit)
{
    const int decimals = fabs(number) < 9.995 ? 2 : fabs(number) < 99.95 ? 1 : 0;
    return label_printf("%.*f %s", decimals, number, unit);
}

struct label format_rounded_count(int64_t count)
{
    static const char *const prefixes[] = {"k", "M", "G", "T", "P", "E"};
    double scaled = (double)count / 1000;
    size_t prefix = 0;
    for (; fabs(scaled) >= 999.5; prefix++)
        scaled /= 1000;
    return fabs((double)count) < 10000 ? format_count(count)
                                       : three_digits(scaled, prefixes[prefix]);
}

struct label format_duration(int64_t ns)
{
    const double size = fabs((double)ns);
    if (size < 1e3)
        return label_printf("%" PRId64 " ns", ns);
    if (size < 999.5e3)
        return three_digits((double)ns / 1e3, "µs");
    if (size < 999.5e6)
        return three_digits((double)ns / 1e6, "ms");
    if (size < 999.5e9)
        return three_digits((double)ns / 1e9, "s");
    return size < 36e12 ? three_digits((double)ns / 60e9, "min")
                        : three_digits((double)ns / 3600e9, "h");
}

struct label format_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t unit = 0;
    for (; fabs(bytes) >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return unit ? three_digits(bytes, units[unit]) : label_printf("%.0f B", bytes);
}

struct label format_percent(double percent)
{
    return label_printf("%.1f%%", percent);
}

struct label format_quantity(double quantity, enum unit unit)
{
    if (!(fabs(quantity) < 9e18))
        return label_printf("%.3g", quantity);
    switch (unit) {
    case UNIT_NS:
        return format_duration((int64_t)quantity);
    case UNIT_BYTES:
        return format_bytes(quantity);
    case UNIT_BYTES_PER_SECOND:
        return label_printf("%s/s", format_bytes(quantity).text);
    case UNIT_PERCENT:
        return format_percent(quantity);
    case UNIT_CYCLES:
        return format_counted((int64_t)quantity, "cycle");
    case UNIT_EVENTS:
        return format_counted((int64_t)quantity, "event");
    case UNIT_SAMPLES:
        return format_counted((int64_t)quantity, "sample");
    default:
        return quantity == floor(quantity) || fabs(quantity) >= 1000
                   ? format_count((int64_t)quantity)
                   : label_printf("%.3g", quantity);
    }
}

struct label format_time(int64_t ns, int64_t resolution_ns)
{
    const int64_t fraction = ns % NS_PER_S;
    struct label label = label_printf("%" PRId64, ns / NS_PER_S);
    for (int64_t group_ns = NS_PER_MS; group_ns; group_ns /= 1000) {
        label = label_printf("%s%c%03" PRId64, label.text, group_ns == NS_PER_MS ? '.' : ' ',
                             fraction / group_ns % 1000);
        if (group_ns <= resolution_ns)
            break;
    }
    return label_printf("%s s", label.text);
}

struct label format_date(int64_t unix_ns)
{
    struct label label = {""};
    struct tm date;
    if (gmtime_r(&(time_t){(time_t)(unix_ns / NS_PER_S)}, &date))
        strftime(label.text, sizeof label.text, "%Y-%m-%d %H:%M:%S UTC", &date);
    return label;
}

struct label format_uuid(const uint8_t *uuid)
{
    static const char digits[] = "0123456789ABCDEF";
    struct label label = {""};
    char *end = label.text;
    for (size_t i = 0; uuid && i < UUID_BYTES; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *end++ = '-';
        *end++ = digits[uuid[i] >> 4];
        *end++ = digits[uuid[i] & 0xF];
    }
    return label;
}

bool parse_uuid(struct text text, uint8_t uuid[UUID_BYTES])
{
    for (size_t i = 0; i < UUID_BYTES; i++, text = text_skip(text, 2)) {
        text = text_skip(text, text_starts_with(text, "-"));
        if (text.length < 2 || !isxdigit((uint8_t)text.data[0]) || !isxdigit((uint8_t)text.data[1]))
            return false;
        uuid[i] = (uint8_t)strtoul((char[]){text.data[0], text.data[1], 0}, NULL, 16);
    }
    return !text.length;
}

/* A decimal number times `unit_ns`, in integers, since a double would lose the nanoseconds. */
static bool parse_scaled(struct text text, int64_t unit_ns, int64_t *ns)
{
    bool has_digit = false;
    int64_t place_ns = -1; /* the worth of the last decimal, once there is a point */
    *ns = 0;
    for (size_t i = 0; i < text.length; i++) {
        const char c = text.data[i];
        if (c == '.' && place_ns < 0) {
            place_ns = unit_ns;
        } else if (c >= '0' && c <= '9') {
            has_digit = true;
            if (place_ns >= 0)
                place_ns /= 10;
            else if (__builtin_mul_overflow(*ns, 10, ns))
                return false;
            if (__builtin_add_overflow(*ns, (c - '0') * (place_ns < 0 ? unit_ns : place_ns), ns))
                return false;
        } else if (c != ' ') {
            return false;
        }
    }
    return has_digit;
}

bool parse_time(struct text text, int64_t *ns)
{
    static const struct {
        const char *suffix;
        int64_t ns;
    } units[] = {
        {"ns", 1},       {"us", NS_PER_US},      {"µs", NS_PER_US}, {"ms", NS_PER_MS},
        {"s", NS_PER_S}, {"min", 60 * NS_PER_S}, {"", NS_PER_S},
    };
    text = text_trim(text);
    int64_t minutes_ns = 0;
    const char *colon = text.length ? memchr(text.data, ':', text.length) : NULL;
    if (colon) {
        const struct text minutes = {text.data, (size_t)(colon - text.data)};
        if (!parse_scaled(minutes, 60 * NS_PER_S, &minutes_ns))
            return false;
        text = text_skip(text, minutes.length + 1);
    }
    size_t unit = 0;
    while (!text_ends_with(text, units[unit].suffix))
        unit++;
    text.length -= strlen(units[unit].suffix);
    return parse_scaled(text, units[unit].ns, ns) && !__builtin_add_overflow(*ns, minutes_ns, ns);
}

bool parse_size(struct text text, int64_t *bytes)
{
    static const char prefixes[] = "KMGT";
    size_t digit_count = 0;
    while (digit_count < text.length && isdigit((uint8_t)text.data[digit_count]))
        digit_count++;
    struct text unit = text_trim(text_skip(text, digit_count));
    const char *prefix =
        unit.length && unit.data[0] ? strchr(prefixes, toupper((uint8_t)unit.data[0])) : NULL;
    const int shift = prefix ? 10 * (int)(prefix - prefixes + 1) : 0;
    unit = text_skip(unit, prefix != NULL);
    uint64_t number;
    if (!text_to_uint((struct text){text.data, digit_count}, &number) ||
        number > (uint64_t)INT64_MAX >> shift ||
        !(!unit.length || text_is(unit, "B") || (prefix && text_is(unit, "iB"))))
        return false;
    *bytes = (int64_t)number << shift;
    return true;
}
