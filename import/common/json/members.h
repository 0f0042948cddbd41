/* Has json-c parse just the wanted members of an object.
 *
 * Half of json-c's time goes to keys: each is lexed, copied and hashed into a new table. So it is
 * given the wanted values alone, as an array. And most of those repeat, such as names and threads,
 * so what it made of a recent one is used again. */
#ifndef IMPORT_COMMON_JSON_MEMBERS_H
#define IMPORT_COMMON_JSON_MEMBERS_H

#include "import/common/json/extent.h"
#include "import/common/json/values.h"

#define MAX_WANTED_KEYS 24

#define JSON_KEY(literal)            \
    {                                \
        literal, sizeof(literal) - 1 \
    }

/* A zeroed one is ready. */
struct json_members {
    struct json_object
        *values_by_key[MAX_WANTED_KEYS]; /* by position of the key; NULL if missing */
    bool is_empty;                       /* the object had no members at all */
    struct buffer values;
    struct recent_values *recent; /* by position of the key */
};

/* `keys` ends with no text, and `object` is what `extent` found whole. The members last until the
 * next call, and until the caller puts the result. The tokener tells if the JSON was valid. */
struct json_object *json_members_parse(struct json_members *members, struct json_tokener *tokener,
                                       const struct text *keys, const char *object,
                                       const struct json_extent *extent);

void json_members_clear(struct json_members *members);

#endif
