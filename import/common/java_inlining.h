/* Agents that name a JVM's compiled code give its inlined methods within one symbol, outermost
 * first: "Lapp/Main;::run->Lapp/Table;::hash". */
#ifndef IMPORT_COMMON_JAVA_INLINING_H
#define IMPORT_COMMON_JAVA_INLINING_H

#include "core/write/writer.h"

/* As writer_frame(), but a symbol of that form becomes a chain. */
frame_id write_frame_unfolding_java(struct writer *writer, struct frame frame);

#endif
