#include "import/common/json/values.h"

#include "core/base/arith.h"
#include "core/model/model.h"

#include <math.h>

/* So many always fit in 63 bits, and so many in the 53 of a double. */
#define INTEGER_DIGITS 18
#define REAL_DIGITS 15

#define MAX_EXPONENT 100000000

struct json json_member(struct json object, const char *key)
{
    if (!json_has_members(object))
        return NO_JSON;
    const struct text wanted = text_of(key);
    JSON_EACH_MEMBER (member, object)
        if (text_equal(member.key, wanted))
            return member.value;
    return NO_JSON;
}

struct json json_element(struct json array, size_t position)
{
    JSON_EACH (element, array)
        if (!position--)
            return element;
    return NO_JSON;
}

size_t json_length(struct json array)
{
    size_t length = 0;
    JSON_EACH (element, array)
        length++;
    return length;
}

/* ---- Numbers ---- */

/* It stands for `digits` / 10^`places`. */
struct decimal {
    int64_t digits;
    int digit_count, places;
};

static const int64_t powers_of_ten[INTEGER_DIGITS + 1] = {
    1,
    10,
    100,
    1000,
    10000,
    100000,
    1000000,
    10000000,
    100000000,
    1000000000,
    10000000000,
    100000000000,
    1000000000000,
    10000000000000,
    100000000000000,
    1000000000000000,
    10000000000000000,
    100000000000000000,
    1000000000000000000,
};

/* Nearly all numbers are short and have no exponent, and then need no more than this. */
static inline bool read_short(struct text text, struct decimal *decimal)
{
    const bool is_negative = text.length && text.data[0] == '-';
    size_t point = 0; /* the position after it */
    uint64_t digits = 0;
    for (size_t i = is_negative; i < text.length; i++) {
        const unsigned digit = (unsigned)(text.data[i] - '0');
        if (digit <= 9 && digits < UINT64_MAX / 10 - 1)
            digits = digits * 10 + digit;
        else if (text.data[i] == '.' && !point)
            point = i + 1;
        else
            return false;
    }
    const size_t count = text.length - is_negative - (point > 0);
    if (!count || count > INTEGER_DIGITS)
        return false;
    *decimal = (struct decimal){is_negative ? -(int64_t)digits : (int64_t)digits, (int)count,
                                point ? (int)(text.length - point) : 0};
    return true;
}

bool json_to_real(struct json value, double *number)
{
    const struct text text = json_word(value);
    struct decimal decimal;
    if (read_short(text, &decimal) && decimal.digit_count <= REAL_DIGITS &&
        (decimal.digits || !text_starts_with(text, "-"))) {
        /* Both are exact, so their quotient is correctly rounded. */
        *number = (double)decimal.digits / (double)powers_of_ten[decimal.places];
        return true;
    }
    *number = 0;
    if (!text.length)
        return false;
    char *copy = text_copy(text), *end;
    *number = strtod(copy, &end);
    const bool is_whole = end == copy + text.length;
    free(copy);
    return is_whole && isfinite(*number);
}

int64_t json_int_or(struct json value, int64_t otherwise)
{
    const struct text text = json_word(value);
    if (!text.length)
        return otherwise;
    const bool is_negative = text.data[0] == '-';
    uint64_t size;
    if (text_to_uint(is_negative ? text_skip(text, 1) : text, &size) &&
        (!is_negative || size <= (uint64_t)INT64_MAX + 1))
        return (int64_t)(is_negative && size ? ~size + 1 : size);
    double real;
    return json_to_real(value, &real) && fabs(real) < 0x1p63 ? (int64_t)real : otherwise;
}

static size_t count_digits(struct text text)
{
    size_t count = 0;
    while (count < text.length && text.data[count] >= '0' && text.data[count] <= '9')
        count++;
    return count;
}

static bool read_exponent(struct text text, int64_t *exponent)
{
    *exponent = 0;
    if (!text.length)
        return true;
    const bool is_signed = text.length > 1 && (text.data[1] == '-' || text.data[1] == '+');
    uint64_t size;
    if ((text.data[0] | 0x20) != 'e' || !text_to_uint(text_skip(text, is_signed ? 2 : 1), &size))
        return false;
    *exponent = (int64_t)MIN(size, MAX_EXPONENT) * (text.data[1] == '-' ? -1 : 1);
    return true;
}

/* For a decimal of any length, with any exponent. */
static bool read_fixed(struct text text, int places, int64_t *number)
{
    const bool is_negative = text_starts_with(text, "-");
    text = text_skip(text, is_negative);
    const size_t whole = count_digits(text);
    const bool has_point = whole < text.length && text.data[whole] == '.';
    const size_t count = whole + (has_point ? count_digits(text_skip(text, whole + 1)) : 0);
    int64_t exponent, sum = 0;
    if (!count || !read_exponent(text_skip(text, count + has_point), &exponent))
        return false;
    int64_t digits_left = (int64_t)whole + exponent + places;
    for (size_t i = 0; digits_left >= 0 && (sum || i < count); i++, digits_left--) {
        const int digit = i < count ? text.data[i + (i >= whole)] - '0' : 0;
        if ((digits_left && __builtin_mul_overflow(sum, 10, &sum)) ||
            __builtin_add_overflow(sum, digits_left ? digit : digit >= 5, &sum))
            return false;
    }
    *number = is_negative ? -sum : sum;
    return true;
}

bool json_to_fixed(struct json value, int places, int64_t *number)
{
    struct decimal decimal;
    if (read_short(json_word(value), &decimal) && decimal.places <= places &&
        decimal.digit_count + places - decimal.places <= INTEGER_DIGITS) {
        *number = decimal.digits * powers_of_ten[places - decimal.places];
        return true;
    }
    if (read_fixed(json_word(value), places, number))
        return true;
    /* A string may hold what else strtod() reads, such as "0x1f". */
    double real;
    if (!json_to_real(value, &real) || !(fabs(real *= pow(10, places)) < 0x1p63))
        return false;
    *number = llround(real);
    return true;
}

bool json_microseconds(struct json value, int64_t *ns)
{
    const int64_t limit_ns = (TIME_LIMIT_NS / NS_PER_US - 1) * NS_PER_US;
    int64_t number;
    if (!json_to_fixed(value, 3, &number) || number > limit_ns || number < -limit_ns)
        return false;
    *ns = number;
    return true;
}

/* ---- Writing ---- */

/* Whether it is already as buffer_add_real() or buffer_add_int() would write it. */
static bool is_in_shortest_form(struct json number)
{
    struct decimal decimal;
    if (!read_short(json_word(number), &decimal) || !decimal.digits)
        return false;
    const char *digits = number.text + (decimal.digits < 0);
    if (number.type == JSON_INTEGER)
        return digits[0] != '0';
    return decimal.digit_count <= REAL_DIGITS && decimal.places && decimal.digits % 10 &&
           (digits[0] != '0' || (digits[1] == '.' && decimal.places <= 4));
}

static void add_number(struct buffer *out, struct json value)
{
    const struct text text = json_word(value);
    const bool is_negative = text_starts_with(text, "-");
    uint64_t size;
    double real;
    if (is_in_shortest_form(value)) {
        buffer_add(out, text);
    } else if (text_to_uint(text_skip(text, is_negative), &size)) {
        buffer_add_string(out, size && is_negative ? "-" : "");
        buffer_add_uint(out, size);
    } else if (json_to_real(value, &real)) {
        buffer_add_real(out, real);
    } else { /* JSON lacks NaN and Infinity */
        buffer_add_json_string(out, text);
    }
}

static void add_leaf(struct buffer *out, struct json value)
{
    if (value.type == JSON_STRING)
        buffer_add_json_string(out, json_text(value));
    else if (value.type == JSON_BOOLEAN)
        buffer_add_string(out, json_is_true(value) ? "true" : "false");
    else if (value.type == JSON_NULL)
        buffer_add_string(out, "null");
    else
        add_number(out, value);
}

static void add_separator(struct buffer *out)
{
    const char last = out->data[out->length - 1];
    if (last != '{' && last != '[')
        buffer_add_char(out, ',');
}

static void add_key(struct buffer *out, struct text key)
{
    add_separator(out);
    buffer_add_json_string(out, key);
    buffer_add_char(out, ':');
}

/* Adds what comes before the container's next value, or else closes it. */
static bool take_next(struct buffer *out, struct json *container, struct json *value)
{
    struct json_member member;
    if (json_take_member(container, &member)) {
        add_key(out, member.key);
        *value = member.value;
        return true;
    }
    if (json_take_element(container, value)) {
        add_separator(out);
        return true;
    }
    buffer_add_char(out, container->type == JSON_OBJECT ? '}' : ']');
    return false;
}

void json_add_value(struct buffer *out, struct json value)
{
    if (value.type < JSON_ARRAY) {
        add_leaf(out, value);
        return;
    }
    ARRAY(struct json) open = {0}; /* what is left of each container */
    do {
        if (value.type == JSON_OBJECT || value.type == JSON_ARRAY) {
            buffer_add_char(out, value.type == JSON_OBJECT ? '{' : '[');
            ARRAY_PUSH(&open, value);
        } else {
            add_leaf(out, value);
        }
        while (open.count && !take_next(out, &open.items[open.count - 1], &value))
            open.count--;
    } while (open.count);
    ARRAY_CLEAR(&open);
}

void json_add_member(struct buffer *out, struct json_member member)
{
    add_key(out, member.key);
    json_add_value(out, member.value);
}

void json_describe(struct buffer *out, struct json object)
{
    struct json_member member;
    for (bool is_first = true; json_take_member(&object, &member); is_first = false) {
        const struct text text = json_text(member.value);
        if (!is_first || json_has_members(object) || !text.data) {
            buffer_add(out, is_first ? TEXT("") : TEXT(", "));
            buffer_add(out, member.key);
            buffer_add_char(out, '=');
        }
        if (text.data)
            buffer_add(out, text);
        else
            json_add_value(out, member.value);
    }
}

void json_add_merged(struct buffer *out, struct json_parser *parser, struct text first,
                     struct text second)
{
    struct buffer both = {0};
    buffer_add(&both, (struct text){first.data, first.length - 1});
    buffer_add_char(&both, ',');
    buffer_add(&both, text_skip(second, 1));
    struct json merged;
    json_parse(parser, buffer_text(&both), &merged);
    json_add_value(out, merged);
    buffer_clear(&both);
}
