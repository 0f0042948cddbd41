/* Files of fixed-size records (.oa and sampler.data), and the XREventDescriptor that explains one.
 */
#ifndef IMPORT_INSTRUMENTS_ARCHIVE_RECORDS_H
#define IMPORT_INSTRUMENTS_ARCHIVE_RECORDS_H

#include "import/instruments/archive/run.h"

#define NO_RECORD UINT32_MAX

/* A setting of an XREventDescriptor, and one from its `_props`. */
struct ts_value descriptor_get(struct ts_value descriptor, const char *key);
struct ts_value descriptor_property(struct ts_value descriptor, const char *key);

/* XRDescriptorSubstitutions: the objects that records refer to by id. */
struct substitutions {
    struct typedstream stream;
    size_t count;
};

/* Borrows from the object. On failure the table is empty, and must still be cleared. */
bool substitutions_init(struct substitutions *table, struct ts_value object, struct error *error);
uint32_t substitutions_id(const struct substitutions *table, size_t position);
struct ts_value substitutions_object(const struct substitutions *table, size_t position);
void substitutions_clear(struct substitutions *table);

struct records {
    struct source *source;
    size_t record_bytes;
    uint32_t count; /* as the descriptor states it */
    uint32_t read_count;
    struct buffer batch;
    struct bytes unread;
};

/* Fails unless records have at least `least_bytes`. Call records_close() in either case. */
bool records_open(struct records *records, const struct archived_run *run,
                  const struct folder_file *file, struct ts_value descriptor, size_t least_bytes,
                  struct error *error);

/* The next record, valid until the next call, or NULL. */
const uint8_t *records_next(struct records *records);

double records_fraction(const struct records *records);

/* After the last record: warns if the file ended early, and says whether it did. */
bool records_warn_if_cut(const struct records *records, struct writer *writer, const char *warning,
                         const struct folder_file *file);

void records_close(struct records *records);

#endif
