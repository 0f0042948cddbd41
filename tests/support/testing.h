/* What every test needs: cmocka, a scratch folder, seeded randomness, and the program itself. */
#ifndef TESTS_SUPPORT_TESTING_H
#define TESTS_SUPPORT_TESTING_H

#include "core/load/load.h"
#include "tests/support/strict_vfs.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* Declares a test that needs no state. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* main() for a file's tests, given as cmocka_unit_test(name), ... */
#define RUN_TESTS(...)                                                        \
    int main(void)                                                            \
    {                                                                         \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                      \
        strict_vfs_install();                                                 \
        scratch_begin();                                                      \
        return cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL) != 0; \
    }

/* Makes a private folder the working directory, and puts the cache, the state and TMPDIR in it. It
 * is removed at exit. */
void scratch_begin(void);

/* Makes the folders on the way too. */
void write_file(const char *path, struct text content);
void read_file(const char *path, struct buffer *content);
void remove_tree(const char *path);

/* Of the files directly in a folder; 0 if there is no such folder. */
size_t count_files(const char *folder);

struct rng {
    uint64_t state; /* the seed */
};

/* From 0 up to, but not including, `limit`. */
int64_t rng_below(struct rng *rng, int64_t limit);

/* The step of a loop over very many cases: `quick`, a quarter of that with THOROUGH set, or 1 with
 * EXHAUSTIVE set. */
int stride(int quick);

/* How often a seeded loop goes round: a quarter of `all`, unless either of those is set. */
int rounds(int all);

/* Valid until the next run. */
struct outcome {
    int status;
    const char *out, *err;
};

/* Runs the program in this process. The list ends with NULL. */
struct outcome run_arguments(const char *const *arguments);

#define RUN(...) run_arguments((const char *const[]){__VA_ARGS__, NULL})

/* The rows of a query, without the header: cells between `|`, and rows between newlines. The
 * arguments after the query are files and options. Fails the test if the program does. */
#define SQL(...) query_rows((const char *const[]){"sql", "--format=tsv", __VA_ARGS__, NULL})
const char *query_rows(const char *const *arguments);

#define assert_contains(haystack, needle) check_contains(haystack, needle, true, __FILE__, __LINE__)
#define assert_lacks(haystack, needle) check_contains(haystack, needle, false, __FILE__, __LINE__)
void check_contains(const char *haystack, const char *needle, bool is_wanted, const char *file,
                    int line);

/* Compares with a file of the source tree, or with UPDATE_EXPECTED set, rewrites that file. */
void assert_as_saved(const char *path, const char *actual);

/* A database made straight through the writer. Finishing frees the writer and opens the result. */
struct writer *begin_database(const char *path);
struct trace *finish_database(struct writer *writer, const char *path);

/* The first is preview_new(), and the second is preview_show(), but returns when readers can see
 * the result. */
struct preview *preview_silently(struct writer *writer);
bool preview_and_wait(struct preview *preview);

#endif
