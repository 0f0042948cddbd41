/* What json-c has parsed, as lanescope's types. Each function takes NULL, and any type of value. */
#ifndef IMPORT_COMMON_JSON_VALUES_H
#define IMPORT_COMMON_JSON_VALUES_H

#include "core/base/text.h"

#include <json-c/json.h>

/* For the caller to put. NULL if it is not valid, or is null. */
struct json_object *json_parse(struct json_tokener *tokener, struct text text);

/* Its `next` leads to the others, in order. */
const struct lh_entry *json_first_member(struct json_object *object);

static inline const char *member_key(const struct lh_entry *member)
{
    return lh_entry_k(member);
}

static inline struct json_object *member_value(const struct lh_entry *member)
{
    return lh_entry_v(member);
}

struct json_object *json_member(struct json_object *object, const char *key);
size_t json_length(struct json_object *array);
struct json_object *json_element(struct json_object *array, size_t position);

/* No text unless it is a string. */
struct text json_text(struct json_object *value);

static inline struct text json_member_text(struct json_object *object, const char *key)
{
    return json_text(json_member(object, key));
}

/* A string, or a number as it was written: ids come as both. */
struct text json_word(struct json_object *value);

/* Numbers are read from strings too, since some producers quote them. */
bool json_to_real(struct json_object *value, double *number);
int64_t json_int_or(struct json_object *value, int64_t otherwise);

/* Exact to the nanosecond, and within TIME_LIMIT_NS either way. */
bool json_microseconds(struct json_object *value, int64_t *ns);

/* As compact, strict JSON. */
void json_add_value(struct buffer *out, struct json_object *value);

/* Adds `"key":value` to an object that `out` has begun. */
void json_add_member(struct buffer *out, const char *key, struct json_object *value);

/* For people: "url=a.png, tries=2", or just "a.png" for a lone string. */
void json_describe(struct buffer *out, struct json_object *object);

/* Adds the object that has the members of both. Where they share a key, the second's stands. */
void json_add_merged(struct buffer *out, struct text first, struct text second);

#endif
