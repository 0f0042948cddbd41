/* JSON that is too long to parse whole, read one event at a time as it arrives. What is damaged is
 * passed over, and counted in `warnings`. */
#ifndef IMPORT_COMMON_JSON_READER_H
#define IMPORT_COMMON_JSON_READER_H

#include "core/write/writer.h"
#include "import/common/json/splitter.h"
#include "import/common/json/values.h"

#define MAX_JSON_BYTES ((size_t)16 << 20)

#define JSON_KEY(literal)            \
    {                                \
        literal, sizeof(literal) - 1 \
    }

struct json_item {
    const struct json_section *section; /* NULL for any other member of the outer object */

    struct json value;
    const struct json *members; /* of an event, by position in `wanted_keys` */
    const char *prepared;       /* for an event, what `prepare` added */
    struct text key;            /* of anything else */
};

typedef void json_preparer(void *context, const struct json_item *event, struct buffer *out);

/* Start with the first five members set, and perhaps those up to `context`. It must not move. */
struct json_reader {
    struct source *source;
    struct writer *writer;
    size_t preamble_bytes;
    const struct json_section *sections; /* ends with a null key; bare events are in the first */
    bool is_wrapped;                     /* there is an outer object */
    size_t max_value_bytes;              /* of one item; or 0 for MAX_JSON_BYTES */

    /* Lets another thread read and parse a file. Nothing else may then use the source until
     * json_finish(). */
    bool may_read_ahead;

    /* Is given each event before json_next() is, perhaps on that thread. May be NULL. */
    json_preparer *prepare;
    void *context;

    struct json_place place; /* of the latest item */
    struct error error;
    struct json_reading *reading;
};

/* The item is valid until the next call. */
bool json_next(struct json_reader *reader, struct json_item *item);

/* Counts the latest item in `warnings`, with its position and "it ..." */
void json_reject(struct json_reader *reader, const char *cause);

/* Frees the reader, and warns if the source broke. False if the import cannot go on. */
bool json_finish(struct json_reader *reader, struct error *error);

#endif
