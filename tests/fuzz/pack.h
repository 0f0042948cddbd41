/* All the files of one import as one string of bytes, in a form that outlives random edits:
 *
 *   content             a plain input, if there is any
 *   \n==>PATH\ncontent  a file of a folder, which is a further input. "a.zip/b" is b in a zip.
 *
 * The paths "--package" and "--codes" stand for those options' files. Stores and captures are
 * padded with zeros, where edits would be wasted, so two bytes stand for each run of 128. */
#ifndef TESTS_FUZZ_PACK_H
#define TESTS_FUZZ_PACK_H

#include "import/common/io/folder.h"
#include "tests/support/testing.h"

struct packed_file {
    char *path; /* empty for the plain input */
    struct buffer content;
};

/* A zeroed pack is empty. */
struct pack {
    struct packed_file *items;
    size_t count, capacity;
};

void pack_add(struct pack *pack, const char *path, struct text content);

/* Adds a file or a folder, with all compression undone. Fails for a pipe or a large file. */
bool pack_add_input(struct pack *pack, const char *path);

void pack_encode(const struct pack *pack, struct buffer *out);
void pack_decode(struct pack *pack, struct text bytes);

/* Writes the files into the working directory, and returns the request that loads them. */
struct load_request pack_unpack(const struct pack *pack);

void pack_clear(struct pack *pack);

#endif
