/* Finds the shape of JSON text without parsing it: where it starts, and where a value ends. */
#ifndef IMPORT_COMMON_JSON_EXTENT_H
#define IMPORT_COMMON_JSON_EXTENT_H

#include "core/base/text.h"

#define MAX_JSON_DEPTH 128
#define MAX_JSON_DIVIDERS 64
#define MAX_JSON_BYTES ((size_t)16 << 20)

/* Of the memory that json-c would take for a value. */
#define MAX_JSON_COST_BYTES ((size_t)160 << 20)

static inline bool json_is_space(int c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

enum json_verdict {
    JSON_INCOMPLETE,
    JSON_WHOLE,
    JSON_BROKEN,
    JSON_INTERRUPTED, /* it was cut off, and another object begins at `length` */
};

struct json_extent {
    enum json_verdict verdict;
    size_t length; /* scanned so far */

    /* Where a line within it begins with a brace, or 0. If the value proves damaged, that is likely
     * to be the next event, swallowed. */
    size_t restart;

    size_t forgotten_bytes, cost_bytes;
    char previous; /* the last character outside strings that is not a space */
    bool is_in_string, is_escaped, is_at_line_start;
    bool is_indented; /* the first line holds only the brace, so members get lines of their own */
    bool has_escaped_key;
    bool is_too_deep; /* why it is JSON_BROKEN */
    int depth, divider_count;
    char openers[MAX_JSON_DEPTH];
    uint32_t dividers[MAX_JSON_DIVIDERS]; /* where the first colons and commas of its own are */
};

void json_extent_init(struct json_extent *extent);

/* Goes on through `text`, which begins where the value does. True once there is a verdict. */
bool json_extent_scan(struct json_extent *extent, struct text text);

/* Lets the next text begin after what has been scanned, whose length it returns. */
size_t json_extent_forget(struct json_extent *extent);

static inline bool json_extent_is_too_large(const struct json_extent *extent)
{
    return extent->forgotten_bytes + extent->length > MAX_JSON_BYTES ||
           extent->cost_bytes > MAX_JSON_COST_BYTES;
}

/* ---- For probes, which may see only a part ---- */

/* From the object or array of objects that follows any preamble, or no text. */
struct text json_after_preamble(struct text head);

/* From the first value of that key within `depth` brackets and braces, or no text. */
struct text json_glance(struct text json, int depth, const char *key);

/* Asks about the objects of an array, or that follow one another, whose keys are at `depth`. */
bool json_lists(struct text json, bool (*has_event)(struct text json, int depth));

#endif
