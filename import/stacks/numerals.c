#include "import/stacks/numerals.h"

#include <math.h>

bool parse_count(struct text text, int64_t *count)
{
    uint64_t number;
    if (!text_to_uint(text, &number) || number > MAX_WEIGHT)
        return false;
    *count = (int64_t)number;
    return true;
}

static double scan_fraction(struct scanner *in)
{
    const struct text digits = scan_span(in, DIGITS);
    double fraction = 0;
    for (size_t i = digits.length; i-- > 0;)
        fraction = (fraction + (digits.data[i] - '0')) / 10;
    return fraction;
}

bool parse_real_count(struct text text, struct real_count *count)
{
    *count = (struct real_count){0};
    if (parse_count(text, &count->whole))
        return true;
    struct scanner in = {text};
    if (!parse_count(scan_span(&in, DIGITS), &count->whole))
        return false;
    if (scan_accept(&in, "."))
        count->fraction = scan_fraction(&in);
    const bool is_small = scan_accept(&in, "e-");
    if (is_small || scan_accept(&in, "e+")) {
        const double exponent = scan_decimal(&in);
        const double number =
            ((double)count->whole + count->fraction) * pow(10, is_small ? -exponent : exponent);
        if (!(number < (double)MAX_WEIGHT))
            return false;
        const double whole = is_small ? floor(number) : round(number);
        *count = (struct real_count){(int64_t)whole, is_small ? number - whole : 0};
    }
    return !in.failed && !in.rest.length;
}
