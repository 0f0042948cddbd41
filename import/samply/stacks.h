/* The tables that lead from a sample to its functions:
 *
 *     stackTable.frame -> frameTable.func -> funcTable.name -> stringArray
 *                                            funcTable.resource -> resourceTable.lib -> libs
 *
 * Each is an object of parallel arrays. Over the versions they have moved from each thread to
 * "shared", `prefixOffset` has replaced `prefix`, and `lib` has moved to the frames. */
#ifndef IMPORT_SAMPLY_STACKS_H
#define IMPORT_SAMPLY_STACKS_H

#include "core/base/alloc.h"
#include "core/write/writer.h"
#include "import/common/json/values.h"

/* Start with `writer` set. */
struct samply_stacks {
    struct writer *writer;
    struct json shared;
    ARRAY(struct samply_library) libraries;
    ARRAY(struct text) strings;
    ARRAY(struct samply_stack) rows;
};

void samply_stacks_begin(struct samply_stacks *stacks, struct json profile);

/* Reads the tables that a thread, or "shared", has of its own. */
void samply_stacks_enter(struct samply_stacks *stacks, struct json holder);

/* Of a row of the stack table. A null gives 0, and so does a missing row, with a warning. */
stack_id samply_stack(const struct samply_stacks *stacks, struct json row);

void samply_stacks_clear(struct samply_stacks *stacks);

#endif
