#include "import/common/json/values.h"

#include "core/base/arith.h"
#include "core/model/model.h"
#include "import/common/json/extent.h"

#include <math.h>
#include <stdlib.h>

/* Below this many microseconds, a double tells nanoseconds apart. */
#define EXACT_MICROSECONDS 1e12
#define MAX_NUMBER_BYTES 64

const struct lh_entry *json_first_member(struct json_object *object)
{
    const struct lh_table *members = json_object_get_object(object);
    return members ? members->head : NULL;
}

struct json_object *json_member(struct json_object *object, const char *key)
{
    struct json_object *value = NULL;
    json_object_object_get_ex(object, key, &value);
    return value;
}

size_t json_length(struct json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

struct json_object *json_element(struct json_object *array, size_t position)
{
    return position < json_length(array) ? json_object_array_get_idx(array, position) : NULL;
}

struct text json_text(struct json_object *value)
{
    if (!json_object_is_type(value, json_type_string))
        return NO_TEXT;
    return (struct text){json_object_get_string(value), (size_t)json_object_get_string_len(value)};
}

static bool is_number(struct json_object *value)
{
    const enum json_type type = json_object_get_type(value);
    return type == json_type_int || type == json_type_double;
}

struct text json_word(struct json_object *value)
{
    return is_number(value) ? text_of(json_object_get_string(value)) : json_text(value);
}

bool json_to_real(struct json_object *value, double *number)
{
    const struct text text = json_text(value);
    char *end = NULL;
    *number = text.length ? strtod(text.data, &end) : json_object_get_double(value);
    return (text.length ? end == text.data + text.length : is_number(value)) && isfinite(*number);
}

int64_t json_int_or(struct json_object *value, int64_t otherwise)
{
    if (json_object_is_type(value, json_type_int)) {
        /* An unsigned number keeps its bits. */
        const int64_t number = json_object_get_int64(value);
        return number == INT64_MAX ? (int64_t)json_object_get_uint64(value) : number;
    }
    uint64_t digits;
    if (text_to_uint(json_text(value), &digits))
        return (int64_t)digits;
    double real;
    return json_to_real(value, &real) && fabs(real) < 0x1p63 ? (int64_t)real : otherwise;
}

/* From the digits, which json-c keeps: a double cannot hold the nanoseconds of a Unix time. The
 * number is known to fit. */
static bool parse_microseconds(const char *text, int64_t *ns)
{
    if (!text)
        return false;
    const bool is_negative = *text == '-';
    text += is_negative;
    const size_t length = strspn(text, "0123456789."), whole_length = strspn(text, "0123456789");
    const bool has_exponent = text[length] == 'e' || text[length] == 'E';
    const long exponent = has_exponent ? CLAMP(strtol(text + length + 1, NULL, 10), -999, 999) : 0;
    long digits_left = (long)whole_length + exponent + 3; /* down to the nanosecond */
    *ns = 0;
    for (size_t i = 0; digits_left >= 0; i++) {
        if (i < length && text[i] == '.')
            continue;
        const int digit = i < length ? text[i] - '0' : 0;
        *ns = digits_left-- ? *ns * 10 + digit : *ns + (digit >= 5);
    }
    *ns = is_negative ? -*ns : *ns;
    return length && (has_exponent || !text[length]);
}

bool json_microseconds(struct json_object *value, int64_t *ns)
{
    const int64_t limit_us = TIME_LIMIT_NS / NS_PER_US - 1;
    double us;
    if (!json_to_real(value, &us) || fabs(us) > (double)limit_us)
        return false;
    if (json_object_is_type(value, json_type_int))
        *ns = json_object_get_int64(value) * NS_PER_US;
    else if (fabs(us) < EXACT_MICROSECONDS || json_word(value).length > MAX_NUMBER_BYTES ||
             !parse_microseconds(json_word(value).data, ns))
        *ns = llround(us * (double)NS_PER_US);
    return true;
}

static void add_separator(struct buffer *out)
{
    const char last = out->data[out->length - 1];
    if (last != '{' && last != '[')
        buffer_add_char(out, ',');
}

void json_add_member(struct buffer *out, const char *key, struct json_object *value)
{
    add_separator(out);
    buffer_add_json_string(out, text_of(key));
    buffer_add_char(out, ':');
    json_add_value(out, value);
}

static void add_number(struct buffer *out, struct json_object *value)
{
    const double real = json_object_get_double(value);
    if (!isfinite(real)) /* json-c reads NaN and Infinity, which JSON lacks */
        buffer_add_json_string(out, json_word(value));
    else if (json_object_is_type(value, json_type_double))
        buffer_add_real(out, real);
    else if (real < 0)
        buffer_add_int(out, json_object_get_int64(value));
    else
        buffer_add_uint(out, json_object_get_uint64(value));
}

/* The recursion is as deep as MAX_JSON_DEPTH. */
void json_add_value(struct buffer *out, struct json_object *value)
{
    switch (json_object_get_type(value)) {
    case json_type_string:
        buffer_add_json_string(out, json_text(value));
        break;
    case json_type_int:
    case json_type_double:
        add_number(out, value);
        break;
    case json_type_object:
        buffer_add_char(out, '{');
        for (const struct lh_entry *member = json_first_member(value); member;
             member = member->next)
            json_add_member(out, member_key(member), member_value(member));
        buffer_add_char(out, '}');
        break;
    case json_type_array:
        buffer_add_char(out, '[');
        for (size_t i = 0; i < json_length(value); i++) {
            add_separator(out);
            json_add_value(out, json_element(value, i));
        }
        buffer_add_char(out, ']');
        break;
    case json_type_boolean:
        buffer_add_string(out, json_object_get_boolean(value) ? "true" : "false");
        break;
    case json_type_null:
        buffer_add_string(out, "null");
        break;
    }
}

void json_describe(struct buffer *out, struct json_object *object)
{
    const struct lh_entry *first = json_first_member(object);
    for (const struct lh_entry *member = first; member; member = member->next) {
        const struct text text = json_text(member_value(member));
        if (first->next || !text.data) {
            buffer_add(out, member == first ? TEXT("") : TEXT(", "));
            buffer_add_string(out, member_key(member));
            buffer_add_char(out, '=');
        }
        if (text.data)
            buffer_add(out, text);
        else
            json_add_value(out, member_value(member));
    }
}

struct json_object *json_parse(struct json_tokener *tokener, struct text text)
{
    json_tokener_reset(tokener);
    return json_tokener_parse_ex(tokener, text.data, (int)text.length);
}

void json_add_merged(struct buffer *out, struct text first, struct text second)
{
    struct json_tokener *tokener = json_tokener_new_ex(MAX_JSON_DEPTH + 1);
    if (!tokener)
        return;
    struct json_object *older = json_parse(tokener, first), *newer = json_parse(tokener, second);
    buffer_add_char(out, '{');
    for (const struct lh_entry *member = json_first_member(older); member; member = member->next)
        if (!json_object_object_get_ex(newer, member_key(member), NULL))
            json_add_member(out, member_key(member), member_value(member));
    for (const struct lh_entry *member = json_first_member(newer); member; member = member->next)
        json_add_member(out, member_key(member), member_value(member));
    buffer_add_char(out, '}');
    json_object_put(older);
    json_object_put(newer);
    json_tokener_free(tokener);
}
