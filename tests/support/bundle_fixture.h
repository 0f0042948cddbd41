/* Writes small Instruments bundles, in the layouts of either era. */
#ifndef TESTS_SUPPORT_BUNDLE_FIXTURE_H
#define TESTS_SUPPORT_BUNDLE_FIXTURE_H

#include "tests/support/testing.h"

#define NULL_CELL UINT64_MAX

/* Expands to two arguments: an array of the given numbers, and their count. */
#define NUMBERS(...) \
    (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)

enum era {
    XCODE_8,  /* bit-packed heads, no descriptors, no compression, symbols in the form */
    XCODE_16, /* 64-bit heads, zlib, symbol archives, addresses one past */
};

struct fixture_uniquer {
    struct buffer index, data;
    uint64_t count;
};

/* Start with `path`, `era` and `run` set. */
struct bundle_fixture {
    const char *path;
    enum era era;
    int run;
    int store_count;
    struct interner strings, types;
    struct fixture_uniquer arrays, typed_arrays;
};

/* Each returns the cell that refers to what it adds. */
uint64_t fixture_string(struct bundle_fixture *fixture, const char *string);
uint64_t fixture_array(struct bundle_fixture *fixture, const uint64_t *numbers, size_t count);
uint64_t fixture_process(struct bundle_fixture *fixture, uint64_t pid);
uint64_t fixture_thread(struct bundle_fixture *fixture, uint64_t pid, uint64_t tid);
uint64_t fixture_backtrace(struct bundle_fixture *fixture, uint64_t pid, const uint64_t *addresses,
                           size_t count);

/* Of (fixture_type(), cell) pairs. */
uint64_t fixture_narrative(struct bundle_fixture *fixture, const uint64_t *pairs, size_t count);
uint64_t fixture_type(struct bundle_fixture *fixture, const char *name);

/* `columns` is "mnemonic:Type ...". A type ends in /8 if it is that wide, and in /T, /D or /C if it
 * is the head's time, duration or category. The cells come row after row. Stores are numbered from
 * 0 within a run. */
void fixture_store(struct bundle_fixture *fixture, const char *schema, const char *columns,
                   const uint64_t *cells, size_t count);

/* Writes the run's uniquers, and goes on to the next run. */
void fixture_end_run(struct bundle_fixture *fixture);

#define FIXTURE_PID 77
#define FIXTURE_TID 0x500
#define FIXTURE_IMAGE_ADDRESS UINT64_C(0x100000000)

/* form.template and symbols for the runs so far. The target is "App", with a thread "Main Thread".
 * Its image has `main` at 0x1000 and `work` at 0x1100 (app.c, line 7), each 0x100 long.
 * At 0x1190, `leaf` is inlined in `step`, and that in `work`.
 * CPU 6 is an efficiency core, and CPU 7 a performance core. */
void fixture_form(const struct bundle_fixture *fixture);

/* In place of that, a form whose one run has a flag, and lines of the console: one with a date, one
 * in ticks, and one from before the run. */
void fixture_form_of_remarks(const char *bundle);

/* Zips a folder, with the companions that macOS adds. */
void zip_folder(const char *folder, const char *zip_path);

#endif
