/* JSON for tests, written with ' in place of ". */
#ifndef TESTS_SUPPORT_JSON_TEXT_H
#define TESTS_SUPPORT_JSON_TEXT_H

#include "tests/support/testing.h"

/* Writes the file, and returns its path. */
const char *json_file_named(const char *path, const char *text);

/* The same, under a name that follows from the text, so that the cache never takes it for another.
 * The path is valid until the next call. */
const char *json_file(const char *text);

/* Whether it is strict JSON, in the view of a parser that is not ours. */
bool sqlite_accepts_json(struct text text);

#endif
