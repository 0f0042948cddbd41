/* Writes typedstreams, as NSArchiver would, and the parts that Instruments' run archives share. */
#ifndef TESTS_SUPPORT_ARCHIVING_H
#define TESTS_SUPPORT_ARCHIVING_H

#include "core/base/hash.h"

#define ARCHIVED_PID 501
#define ARCHIVED_START_SECONDS 1500000000

/* A zeroed archiver is ready. */
struct archiver {
    struct buffer bytes;
    struct interner strings;
    struct interner shared_names; /* of classes and C strings */
    ARRAY(int64_t) place_of_name;
    int64_t shared_count;
};

/* Begins a group. The two after it write a bare value, and the rest a whole group. */
void put_type(struct archiver *archiver, const char *encoding);
void put_bare_integer(struct archiver *archiver, int64_t integer);
void put_bare_bytes(struct archiver *archiver, struct text bytes);

void put_integer(struct archiver *archiver, const char *type, int64_t integer);
void put_nil(struct archiver *archiver);

/* `classes` is a chain such as "XRVMRun.0 XRRun.10". Returns a number for put_reference(). */
int64_t put_object(struct archiver *archiver, const char *classes);
void put_end(struct archiver *archiver);
void put_reference(struct archiver *archiver, int64_t object);

void put_ns_string(struct archiver *archiver, const char *string);
void put_ns_integer(struct archiver *archiver, int64_t integer);
void put_ns_real(struct archiver *archiver, double real);
void put_ns_date(struct archiver *archiver, double unix_seconds);
void put_ns_data(struct archiver *archiver, struct text bytes);

/* Follow these with the items, or the keys and values, and then put_end(). */
int64_t put_ns_array(struct archiver *archiver, int64_t count);
int64_t put_ns_dictionary(struct archiver *archiver, int64_t count);

void put_integer_entry(struct archiver *archiver, const char *key, int64_t integer);
void put_string_entry(struct archiver *archiver, const char *key, const char *string);

struct run_header {
    const char *classes;
    int number;
    double seconds;
    bool has_pause;   /* during its second second */
    const char *flag; /* the name of one at half a second, or NULL */
};

/* Begins a root, with the values of XRRun. */
void put_run(struct archiver *archiver, struct run_header header);

void put_shared_reference(struct archiver *archiver, const char *uuid);

/* With an image address, the process has no archived symbols, and relies on its bundle's. */
struct archived_process {
    int64_t pid;
    int64_t image_address;
};

/* Its symbols are those that save_symbols() writes. */
#define ARCHIVED_PROCESS ((struct archived_process){ARCHIVED_PID})

/* The process is called "app". */
void put_repository(struct archiver *archiver, struct archived_process process);

/* Takes an archiver that holds a count, and then pairs of object and id. */
void put_substitutions(struct archiver *archiver, struct archiver *table);

/* The entry of a descriptor. Backtrace 0 is main > load > malloc, 1 is main > draw > malloc, and 2
 * is main > an address with no name. */
void put_backtraces_entry(struct archiver *archiver, struct archived_process process);

/* Each clears the archiver. save_archive() zips it under the member's name. */
void save_archive(struct archiver *archiver, const char *path, const char *member);
void save_run(struct archiver *archiver, const char *bundle, const char *instrument, int number);
void save_shared(struct archiver *archiver, const char *bundle, const char *uuid);
void archiver_clear(struct archiver *archiver);

void save_symbols(const char *bundle);

void add_le(struct buffer *out, uint64_t number, size_t width);
void add_records_header(struct buffer *out, uint32_t record_bytes);

#endif
