/* JSON that is too long to parse whole, read one event at a time as it arrives.
 *
 * Between events the reader asks little of the punctuation, so an array, an array with no end and
 * one object to a line are all the same to it, and after damage it finds the next event. */
#ifndef IMPORT_COMMON_JSON_READER_H
#define IMPORT_COMMON_JSON_READER_H

#include "core/write/writer.h"
#include "import/common/io/source.h"
#include "import/common/json/values.h"

#define MAX_JSON_BYTES ((size_t)16 << 20)
#define MAX_WANTED_KEYS 32

#define JSON_KEY(literal)            \
    {                                \
        literal, sizeof(literal) - 1 \
    }

/* A member of the outer object whose own items are given one by one. */
struct json_section {
    const char *key;
    const struct text *wanted_keys; /* of an array's events, up to no text; NULL for an object */
};

struct json_item {
    const struct json_section *section; /* NULL for any other member of the outer object */

    struct json value;
    const struct json *members; /* of an event, by position in `wanted_keys` */
    struct text key;            /* of anything else */
};

/* Start with the first five members set, and perhaps the sixth. */
struct json_reader {
    struct source *source;
    struct writer *writer;
    size_t preamble_bytes;
    const struct json_section *sections; /* ends with a null key; bare events are in the first */
    bool is_wrapped;                     /* there is an outer object */
    size_t max_value_bytes;              /* of one item; or 0 for MAX_JSON_BYTES */

    struct buffer block, key;
    size_t taken;                       /* of the block */
    uint64_t block_offset, item_offset; /* in the source */
    int64_t lines_taken, item_line, item_count;
    const struct json_section *section;
    bool is_in_section;
    bool is_lost; /* within what is left of a damaged event */
    struct json_parser parser;
    struct json value, members[MAX_WANTED_KEYS];
    size_t key_count;
    uint32_t keys_by_initial[256]; /* a bit for each of the section's that begins with the byte */
    struct error error;
};

/* The item is valid until the next call. */
bool json_next(struct json_reader *reader, struct json_item *item);

/* Counts the latest item in `warnings`, with its position and "it ..." */
void json_reject(struct json_reader *reader, const char *cause);

/* Frees the reader, and warns if the source broke. False if the import cannot go on. */
bool json_finish(struct json_reader *reader, struct error *error);

#endif
