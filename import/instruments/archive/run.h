/* What the readers of single instruments share: the run being loaded, and its archives. */
#ifndef IMPORT_INSTRUMENTS_ARCHIVE_RUN_H
#define IMPORT_INSTRUMENTS_ARCHIVE_RUN_H

#include "import/instruments/archive/foundation.h"
#include "import/instruments/metadata/bundle.h"

#define ITEMS_PER_REPORT 4096

/* One file, unzipped and parsed. A zeroed archive is empty. */
struct run_archive {
    struct buffer bytes;
    struct typedstream stream;
    struct ts_value root;
};

/* Each takes a typedstream, or a zip of one. Call archive_clear() whether or not they succeed. */
bool archive_read(struct run_archive *archive, struct source *source, struct error *error);
bool archive_read_file(struct run_archive *archive, struct folder *folder,
                       const struct folder_file *file, struct error *error);
void archive_clear(struct run_archive *archive);

struct archived_run {
    const struct bundle *bundle; /* for a lone archive, one with no files */
    struct writer *writer;
    int64_t duration_ns;          /* or NO_DURATION */
    int64_t target_pid;           /* 0 until one is known */
    struct interner flags;        /* by time and name, since each instrument may list them */
    ARRAY(int64_t) next_value_ns; /* by counter: the earliest time that is not yet taken */
    bool has_segments, has_samples, has_power;

    /* Of the instrument being read. */
    struct text instrument_uuid;
    size_t archive_bytes;
};

void archived_run_clear(struct archived_run *run);

/* Each of these reads the root of a run archive. They fail only if the import is to stop. */
typedef bool instrument_reader(struct archived_run *run, struct ts_value root, struct error *error);

instrument_reader allocations_read, sampler_read, activity_read, graphics_read, power_read;

int run_number(struct ts_value root);

/* Adds a run to the database's list, from what any of its archives begins with. */
void run_describe(struct writer *writer, struct ts_value root, int number, bool is_loaded);

/* The device, the segments and the flags. */
void run_read_common(struct archived_run *run, struct ts_value root);

/* Warns of a class that is newer than any seen, and is read all the same. Accepts NULL. */
void run_check_version(struct writer *writer, const struct ts_class *class, int64_t last_version);

/* The root's array of dictionaries whose first has a key, or nothing. */
struct ts_value run_find_rows(struct ts_value root, const char *key);

void run_add_flag(struct archived_run *run, struct text name, int64_t time_ns);

/* Makes a process the target. The name may be missing. */
void run_set_target(struct archived_run *run, int64_t pid, struct text name);

/* Reads what an XRSharedArchiveObject leads to. False, with no error, if it leads to nothing. */
bool run_read_shared(const struct archived_run *run, struct ts_value reference,
                     struct run_archive *archive, struct error *error);

/* A file of the run's TraceN.run folder, or NULL. */
const struct folder_file *run_find_data(const struct archived_run *run, struct text name);

#endif
