/* How deep a stack may be. Each importer keeps the frames that its format lists first. */
#ifndef IMPORT_COMMON_STACK_LIMIT_H
#define IMPORT_COMMON_STACK_LIMIT_H

#include "core/write/writer.h"

#define MAX_STACK_DEPTH 16384

/* How many frames of a stack this deep are kept. Warns if that is not all. */
static inline size_t stack_depth_kept(struct writer *writer, uint64_t depth)
{
    if (depth <= MAX_STACK_DEPTH)
        return (size_t)depth;
    writer_warn(writer, "stack-too-deep", "stacks were cut to the limit of %d frames",
                MAX_STACK_DEPTH);
    return MAX_STACK_DEPTH;
}

/* The same for frames that come one at a time: whether one may follow `depth` others. */
static inline bool stack_has_room(struct writer *writer, size_t depth)
{
    return stack_depth_kept(writer, depth + 1) > depth;
}

#endif
