#include "import/stacks/quantity.h"

#include "core/base/alloc.h"
#include "core/base/utf8.h"
#include "import/common/slices.h"
#include "import/stacks/numerals.h"

#include <math.h>

#define MAX_CELL_BYTES 96
#define GROUP_DIGITS 3

#define KILO INT64_C(1000)
#define KIBI INT64_C(1024)

static const struct {
    const char *words;
    struct measure measure;
} units[] = {
    {"ns", {UNIT_NS, 1}},
    {"µs μs us", {UNIT_NS, NS_PER_US}},
    {"ms", {UNIT_NS, NS_PER_MS}},
    {"s sec", {UNIT_NS, NS_PER_S}},
    {"min", {UNIT_NS, 60 * NS_PER_S}},
    {"h hr", {UNIT_NS, 3600 * NS_PER_S}},
    {"cycles cycle", {UNIT_CYCLES, 1}},
    {"Kc kc", {UNIT_CYCLES, KILO}},
    {"Mc", {UNIT_CYCLES, 1000000}},
    {"Gc", {UNIT_CYCLES, 1000000000}},
    {"Tc", {UNIT_CYCLES, 1000000000000}},
    {"Bytes Byte bytes byte B octets octet Б", {UNIT_BYTES, 1}},
    {"KB kB KiB Ko ko КБ", {UNIT_BYTES, KIBI}},
    {"MB MiB Mo МБ", {UNIT_BYTES, KIBI << 10}},
    {"GB GiB Go ГБ", {UNIT_BYTES, KIBI << 20}},
    {"TB TiB To ТБ", {UNIT_BYTES, KIBI << 30}},
    {"K k", {UNIT_COUNT, KILO}},
    {"M", {UNIT_COUNT, 1000000}},
    {"G", {UNIT_COUNT, 1000000000}},
    {"T", {UNIT_COUNT, 1000000000000}},
};

static bool find_measure(struct text word, struct measure *measure)
{
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (is_among(word, units[i].words)) {
            measure->size = units[i].measure.size;
            if (units[i].measure.unit != UNIT_COUNT)
                measure->unit = units[i].measure.unit;
            return true;
        }
    return !word.length;
}

/* The ASCII for another script's digit, mark or space, or 0. */
static char plain_form(uint32_t code)
{
    /* Arabic, Persian, Devanagari, Bengali, Thai, Burmese and full-width. */
    static const uint32_t zeros[] = {0x660, 0x6F0, 0x966, 0x9E6, 0xE50, 0x1040, 0xFF10};
    for (size_t i = 0; i < COUNT_OF(zeros); i++)
        if (code - zeros[i] < 10)
            return (char)('0' + code - zeros[i]);
    if (code == 0xA0 || code == 0x202F || (code >= 0x2002 && code <= 0x200A))
        return ' ';
    switch (code) {
    case 0x66A:
        return '%';
    case 0x66B:
        return '.';
    case 0x66C:
    case 0x2019:
        return '\'';
    case 0x2013:
    case 0x2014:
        return '-';
    default:
        return 0;
    }
}

/* The result is no longer than the cell. */
static struct text to_plain(struct text cell, char *plain)
{
    size_t length = 0;
    while (cell.length) {
        const char *start = cell.data;
        const uint32_t code = utf8_next(&cell);
        const bool is_direction_mark = code == 0x200E || code == 0x200F || code == 0x61C;
        if (code > 0x7F && plain_form(code))
            plain[length++] = plain_form(code);
        else if (!is_direction_mark)
            while (start < cell.data)
                plain[length++] = *start++;
    }
    return text_trim((struct text){plain, length});
}

/* Turkish puts the sign first. */
static struct text take_percentage(struct text *cell)
{
    if (!has_byte(*cell, '%'))
        return NO_TEXT;
    const struct text word = take_last_word(cell);
    return text_is(word, "%") ? take_last_word(cell) : word;
}

struct numeral {
    double digits;    /* all of them, as one whole number */
    int whole_digits; /* before the first separator */
    int last_digits;  /* after the last */
    int separator_count;
    char last_separator;
    bool repeats_separator;
};

static bool scan_numeral(struct scanner *in, struct numeral *numeral)
{
    *numeral = (struct numeral){0};
    for (;;) {
        const struct text digits = scan_span(in, DIGITS);
        for (size_t i = 0; i < digits.length; i++)
            numeral->digits = numeral->digits * 10 + (digits.data[i] - '0');
        *(numeral->separator_count ? &numeral->last_digits : &numeral->whole_digits) =
            (int)digits.length;
        if (in->rest.length < 2 || !is_one_of(in->rest.data[0], ".,' ") ||
            !is_digit(in->rest.data[1]))
            return numeral->whole_digits > 0;
        const char separator = scan_next(in);
        numeral->repeats_separator = separator == numeral->last_separator;
        numeral->last_separator = separator;
        numeral->separator_count++;
    }
}

/* Only a lone mark before three digits is in doubt, as in 1,234. What is counted whole has no
 * decimals; otherwise the percentage, which always has, shows the decimal mark. */
static bool ends_in_decimals(const struct numeral *numeral, bool is_whole, struct text percentage)
{
    const char mark = numeral->last_separator;
    if (!is_one_of(mark, ".,") || numeral->repeats_separator)
        return false;
    if (numeral->separator_count > 1 || numeral->last_digits != GROUP_DIGITS ||
        numeral->whole_digits > GROUP_DIGITS || numeral->digits < (double)KILO)
        return true;
    return !is_whole && !has_byte(percentage, mark == '.' ? ',' : '.');
}

bool parse_quantity(struct text cell, struct measure bare, struct quantity *quantity)
{
    char plain[MAX_CELL_BYTES];
    cell = text_trim(cell);
    if (cell.length > sizeof plain)
        return false;
    cell = to_plain(cell, plain);
    const struct text percentage = take_percentage(&cell);
    *quantity = (struct quantity){.unit = bare.unit, .has_percentage = percentage.length > 0};
    if (text_is(text_trim(cell), "-"))
        return true;

    struct scanner in = {cell};
    struct numeral numeral;
    struct measure measure = bare;
    if (!scan_numeral(&in, &numeral) || !find_measure(text_trim(in.rest), &measure))
        return false;
    const bool is_whole = measure.size == 1 || !text_trim(in.rest).length;
    const bool has_decimals = ends_in_decimals(&numeral, is_whole, percentage);
    if (numeral.separator_count && !has_decimals && numeral.last_digits != GROUP_DIGITS)
        return false;
    const double step = (double)measure.size / pow(10, has_decimals ? numeral.last_digits : 0);
    if (numeral.digits * step >= (double)MAX_WEIGHT)
        return false;
    quantity->amount = llround(numeral.digits * step);
    quantity->rounding = quantity->amount ? llround(step) : 0;
    quantity->unit = measure.unit;
    return true;
}
