/* What the fuzzer drives, and what `make check` replays its findings through. A target takes any
 * bytes, and aborts if the program breaks a promise. It needs scratch_begin(). */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include "tests/support/testing.h"

struct fuzz_target {
    const char *name;
    void (*run)(struct text input);
};

/* Ends with a target that has no name. */
extern const struct fuzz_target fuzz_targets[];

/* Unlike assert(), it cannot be compiled out, and unlike cmocka's, it needs no running test. */
#define REQUIRE(promise) ((promise) ? (void)0 : fuzz_fail(#promise, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *promise, const char *file, int line);

/* parsers.c: one parser each, with no database behind it. */
void fuzz_demangle(struct text input);
void fuzz_dwarf(struct text input);
void fuzz_expression(struct text input);
void fuzz_json_value(struct text input);
void fuzz_object(struct text input);
void fuzz_plist(struct text input);
void fuzz_shared_cache(struct text input);
void fuzz_symbol_archive(struct text input);
void fuzz_typedstream(struct text input);

/* program.c. The first takes a pack; see pack.h. */
void fuzz_import(struct text input);

/* Runs the program, which must say why if it fails, and must print no control character. */
int fuzz_run(const char *const *arguments);

/* saved.c */
void fuzz_database(struct text input);
void fuzz_typed(struct text input);

#endif
