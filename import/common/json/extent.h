/* Finds the shape of text that cannot be parsed, because it is damaged or has not all arrived:
 * where the JSON starts, and where a value ends. */
#ifndef IMPORT_COMMON_JSON_EXTENT_H
#define IMPORT_COMMON_JSON_EXTENT_H

#include "import/common/json/parser.h"

#define MAX_JSON_DEPTH 128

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

    size_t forgotten_bytes;
    char previous; /* the last character outside strings that is not a space */
    bool is_in_string, is_escaped, is_at_line_start;
    bool is_indented; /* the first line holds only the brace, so members get lines of their own */
    bool is_too_deep; /* why it is JSON_BROKEN */
    int depth;
    char openers[MAX_JSON_DEPTH];
};

void json_extent_init(struct json_extent *extent);

/* Goes on through `text`, which begins where the value does. True once there is a verdict. */
bool json_extent_scan(struct json_extent *extent, struct text text);

/* Lets the next text begin after what has been scanned, whose length it returns. */
size_t json_extent_forget(struct json_extent *extent);

/* ---- For probes, which may see only a part ---- */

/* From the object or array of objects that follows any preamble, or no text. */
struct text json_after_preamble(struct text head);

/* From the first value of that key within `depth` brackets and braces, or no text. */
struct text json_glance(struct text json, int depth, const char *key);

/* Asks about the objects of an array, or that follow one another, whose keys are at `depth`. */
bool json_lists(struct text json, bool (*has_event)(struct text json, int depth));

#endif
