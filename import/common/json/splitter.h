/* Cuts a long JSON text into items and parses them, for reader.c. It knows nothing of the writer,
 * and so may run on a thread of its own.
 *
 * Between events it asks little of the punctuation, so an array, an array with no end and one
 * object to a line are all the same to it, and after damage it finds the next event. */
#ifndef IMPORT_COMMON_JSON_SPLITTER_H
#define IMPORT_COMMON_JSON_SPLITTER_H

#include "import/common/io/source.h"
#include "import/common/json/parser.h"

/* A member of the outer object whose own items are given one by one. */
struct json_section {
    const char *key;
    const struct text *wanted_keys; /* of events: at most 32, then no text; NULL for an object */
};

struct json_place {
    int64_t item, line;          /* from 1 */
    uint64_t offset, end_offset; /* in the source */
};

enum json_finding {
    JSON_FOUND_EVENT,
    JSON_FOUND_MEMBER,
    JSON_FOUND_REPAIR,
    JSON_FOUND_INVALID,
    JSON_FOUND_NO_OBJECT,
    JSON_FOUND_TOO_LARGE,
    JSON_FOUND_TOO_DEEP,
    JSON_FOUND_CUT,
};

struct json_entry {
    enum json_finding finding;
    uint32_t node;                      /* of the value, in the batch's parser */
    uint32_t key_offset, key_length;    /* of a member, in the batch's keys */
    const struct json_section *section; /* or NULL, in the outer object */
    struct json_place place;
};

/* What was found, with all that it points to. */
struct json_batch {
    ARRAY(struct json_entry) entries;
    struct buffer block, keys;
    struct json_parser parser;
};

/* Start with the members up to `context` set. */
struct json_splitter {
    struct source *source;
    size_t preamble_bytes, max_value_bytes;
    const struct json_section *sections;
    bool is_wrapped;

    /* Must take the batch if it holds items, since its block is about to move. False to stop. */
    bool (*before_reading)(void *context);
    void *context;

    struct json_batch batch;
    size_t taken;          /* of the batch's block */
    uint64_t block_offset; /* in the source */
    int64_t lines_taken;
    struct json_place place;
    const struct json_section *section;
    bool is_in_section;
    bool is_lost; /* within what is left of a damaged event */
    bool has_stopped;
    uint32_t node; /* of the latest value */
    struct buffer key;
};

/* Goes through one item, and adds any entries for it to the batch. False at the end. */
bool json_split(struct json_splitter *splitter);

/* Between items or before reading, exchanges the batch for one that has been used or is zeroed. */
void json_splitter_swap(struct json_splitter *splitter, struct json_batch *other);

void json_splitter_clear(struct json_splitter *splitter);

/* Drops what was found, and keeps the block. */
void json_batch_reset(struct json_batch *batch);
void json_batch_clear(struct json_batch *batch);

#endif
