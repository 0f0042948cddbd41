#include "import/common/numbers.h"

#include "core/base/arith.h"
#include "core/base/units.h"

bool parse_hex(struct text digits, uint64_t *number)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < digits.length; i++) {
        const unsigned decimal = (unsigned)(digits.data[i] - '0');
        const unsigned letter = (unsigned)((digits.data[i] | 0x20) - 'a');
        if ((decimal > 9 && letter > 5) || sum >> 60)
            return false;
        sum = sum << 4 | (decimal <= 9 ? decimal : letter + 10);
    }
    *number = sum;
    return digits.length > 0;
}

bool parse_address(struct text text, uint64_t *address)
{
    return text_starts_with(text, "0x") && parse_hex(text_skip(text, 2), address);
}

bool parse_build_id(struct text digits, uint8_t uuid[UUID_BYTES])
{
    char padded[2 * UUID_BYTES];
    memset(padded, '0', sizeof padded);
    memcpy(padded, digits.data, MIN(digits.length, sizeof padded));
    return digits.length && parse_uuid((struct text){padded, sizeof padded}, uuid);
}

bool parse_decimal(struct text text, double *real)
{
    const bool is_negative = text_starts_with(text, "-");
    struct text whole = text_skip(text, is_negative), places = TEXT("0");
    const char *point = whole.length ? memchr(whole.data, '.', whole.length) : NULL;
    if (point) {
        places = text_skip(whole, (size_t)(point - whole.data) + 1);
        whole.length -= places.length + 1;
    }
    uint64_t units, fraction;
    if (!text_to_uint(whole, &units) || !text_to_uint(places, &fraction))
        return false;
    double scale = 1;
    for (size_t i = 0; i < places.length; i++)
        scale *= 10;
    const double size = ((double)units * scale + (double)fraction) / scale;
    *real = is_negative ? -size : size;
    return true;
}

/* ---- Dates ---- */

static bool take_char(struct text *text, const char *choices)
{
    const bool is_there = text->length && text->data[0] && strchr(choices, text->data[0]);
    *text = text_skip(*text, is_there);
    return is_there;
}

static bool take_number(struct text *text, size_t digits, int low, int high, int64_t *number)
{
    uint64_t read;
    if (text->length < digits || !text_to_uint((struct text){text->data, digits}, &read))
        return false;
    *text = text_skip(*text, digits);
    *number = (int64_t)read;
    return *number >= low && *number <= high;
}

static int64_t days_since_1970(int64_t year, int64_t month, int64_t day)
{
    /* In a year that starts in March, the leap day comes last. */
    year -= month < 3;
    const int64_t days_before_month = (153 * ((month + 9) % 12) + 2) / 5;
    return year * 365 + year / 4 - year / 100 + year / 400 + days_before_month + day - 719469;
}

static bool take_zone(struct text *text, int64_t *offset_s)
{
    const int64_t sign = text_starts_with(*text, "-") ? -1 : 1;
    int64_t hours = 0, minutes = 0;
    if (take_char(text, "+-")) {
        if (!take_number(text, 2, 0, 23, &hours))
            return false;
        take_char(text, ":");
        take_number(text, 2, 0, 59, &minutes);
    }
    take_char(text, "Z");
    *offset_s = sign * (hours * 60 + minutes) * 60;
    return !text->length;
}

bool parse_date(struct text text, int64_t *unix_ns)
{
    int64_t year, month, day, hour, minute, second, offset_s, ns = 0, digit;
    if (!(take_number(&text, 4, 1969, 2200, &year) && take_char(&text, "-") &&
          take_number(&text, 2, 1, 12, &month) && take_char(&text, "-") &&
          take_number(&text, 2, 1, 31, &day) && take_char(&text, " T") &&
          take_number(&text, 2, 0, 23, &hour) && take_char(&text, ":") &&
          take_number(&text, 2, 0, 59, &minute) && take_char(&text, ":") &&
          take_number(&text, 2, 0, 60, &second)))
        return false;
    if (take_char(&text, "."))
        for (int64_t worth_ns = NS_PER_S / 10; take_number(&text, 1, 0, 9, &digit); worth_ns /= 10)
            ns += digit * worth_ns;
    if (!take_zone(&text, &offset_s))
        return false;
    const int64_t minutes = (days_since_1970(year, month, day) * 24 + hour) * 60 + minute;
    *unix_ns = (minutes * 60 + second - offset_s) * NS_PER_S + ns;
    return true;
}
