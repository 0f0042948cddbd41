/* Parsed JSON as lanescope's types. Each function takes a value of any type, or a missing one. */
#ifndef IMPORT_COMMON_JSON_VALUES_H
#define IMPORT_COMMON_JSON_VALUES_H

#include "import/common/json/parser.h"

/* Neither missing nor null. */
static inline bool json_exists(struct json value)
{
    return value.type != JSON_NULL;
}

static inline bool json_has_members(struct json value)
{
    return value.type == JSON_OBJECT && value.length;
}

static inline bool json_is_true(struct json value)
{
    return value.type == JSON_BOOLEAN && value.text[0] == 't';
}

/* These three walk the container, so a loop over it should use JSON_EACH. */
struct json json_member(struct json object, const char *key);
struct json json_element(struct json array, size_t position);
size_t json_length(struct json array);

static inline bool json_has(struct json object, const char *key)
{
    return json_exists(json_member(object, key));
}

/* No text unless it is a string. It is not terminated, and may hold a NUL or bad UTF-8. */
static inline struct text json_text(struct json value)
{
    return value.type == JSON_STRING ? (struct text){value.text, value.length} : NO_TEXT;
}

static inline struct text json_member_text(struct json object, const char *key)
{
    return json_text(json_member(object, key));
}

/* A string, or a number as it was written: ids come as both. */
static inline struct text json_word(struct json value)
{
    const bool is_word = value.type >= JSON_INTEGER && value.type <= JSON_STRING;
    return is_word ? (struct text){value.text, value.length} : NO_TEXT;
}

/* Numbers are read from strings too, since some producers quote them. A real must be finite. An
 * integer from 2^63 up to 2^64 keeps its bits. */
bool json_to_real(struct json value, double *number);
int64_t json_int_or(struct json value, int64_t otherwise);

/* The number times 10^`places`, rounded. It comes from the digits, since a double cannot hold the
 * nanoseconds of a Unix time. False if it does not fit. */
bool json_to_fixed(struct json value, int places, int64_t *number);

/* Exact to the nanosecond, and within TIME_LIMIT_NS either way. */
bool json_microseconds(struct json value, int64_t *ns);

/* As compact, strict JSON. */
void json_add_value(struct buffer *out, struct json value);

/* Adds `"key":value` to an object that `out` has begun. */
void json_add_member(struct buffer *out, struct json_member member);

/* For people: "url=a.png, tries=2", or just "a.png" for a lone string. */
void json_describe(struct buffer *out, struct json object);

/* Adds the object that has the members of two that json_add_value() could have written, and that
 * are not empty. Where they share a key, the second's stands. */
void json_add_merged(struct buffer *out, struct json_parser *parser, struct text first,
                     struct text second);

#endif
