/* Small traces for tests of queries and reports, written in words. */
#ifndef TESTS_SUPPORT_SKETCH_H
#define TESTS_SUPPORT_SKETCH_H

#include "tests/support/testing.h"

#define MS NS_PER_MS

/* Begins a database whose samples are weighed in ns. */
struct writer *sketch_begin(const char *path);

owner_id sketch_thread(struct writer *writer, int64_t pid, int64_t tid, const char *name);

/* "main;load;sys`read": outermost first, and sys` marks a system library's function.
 * In "main;load|parse|sys`find", what follows a bar is inlined, and sys` marks a system header's.
 */
stack_id sketch_stack(struct writer *writer, const char *frames);

/* `count` samples of 1 ms each, 1 ms apart. */
void sketch_samples(struct writer *writer, owner_id thread, enum state state, int64_t start_ns,
                    int count, const char *frames);

void sketch_state(struct writer *writer, owner_id thread, enum state state, struct range range,
                  owner_id waker);
void sketch_system_call(struct writer *writer, owner_id thread, const char *name,
                        struct range range, const char *frames);

/* In the subsystem "app". An `end_ns` of NO_TIME makes one that never ended. */
void sketch_signpost(struct writer *writer, owner_id thread, const char *category, const char *name,
                     struct range range);

#endif
