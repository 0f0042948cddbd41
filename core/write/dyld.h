/* The writer's part for dyld. */
#ifndef CORE_WRITE_DYLD_H
#define CORE_WRITE_DYLD_H

#include "core/write/writer.h"

#define DYLD_TABLE "dyld_images"

/* Adds that table, which sums the intervals of kind `dyld` for each image. */
void writer_add_dyld_table(struct writer *writer);

#endif
