/* One store: the schema of a table, and its rows as raw numbers. */
#ifndef IMPORT_INSTRUMENTS_BUNDLE_STORE_H
#define IMPORT_INSTRUMENTS_BUNDLE_STORE_H

#include "import/instruments/metadata/bundle.h"
#include "import/instruments/tables/types.h"

/* Null is all ones in a cell's own width; raw values have it in all 64 bits. */
#define RAW_NULL UINT64_MAX

#define UNKNOWN_ROW_COUNT UINT64_MAX

/* A row begins with a head, which packs up to four columns. */
enum head_field {
    HEAD_TIME,
    HEAD_DURATION,
    HEAD_CATEGORY_1,
    HEAD_CATEGORY_2,
    NOT_IN_HEAD,
};

struct store_column {
    char *mnemonic;
    struct engineering_type type;
    struct label type_name;
    enum head_field head_field;
    uint32_t first_bit, bit_count; /* within the row */
};

struct store {
    char *folder; /* ends in a slash */
    char *schema;
    char *topology;
    ARRAY(struct store_column) columns;
    uint64_t row_count; /* UNKNOWN_ROW_COUNT without a descriptor */
    size_t row_bytes;
    uint64_t stored_bytes; /* of the rows' file, for progress */
};

/* Reads the schema and the descriptor. Call store_clear() whether or not this succeeds. */
bool store_init(struct store *store, const struct bundle *bundle, const struct folder_file *schema,
                struct error *error);
void store_clear(struct store *store);

struct store_reader {
    const struct store *store;
    struct source *source;
    struct buffer block;
    size_t block_taken;
    uint64_t rows_read;
    struct error error; /* why the rows ended early */
};

/* A failure to open shows as no rows, with `error` set. */
void store_reader_init(struct store_reader *reader, const struct bundle *bundle,
                       const struct store *store);

/* Fills one raw value for each column. */
bool store_reader_next(struct store_reader *reader, uint64_t *raw);
void store_reader_clear(struct store_reader *reader);

#endif
