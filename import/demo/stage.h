/* A small machine for the demo's story to play on. Threads work and wait, each on its own clock,
 * and the stage writes what a tracer would have seen: states, samples, CPUs and system calls. */
#ifndef IMPORT_DEMO_STAGE_H
#define IMPORT_DEMO_STAGE_H

#include "import/demo/script.h"

#define DEMO_SOURCE "PhotoLab.swift"

struct stage {
    struct writer *writer; /* for names and stacks */
    struct script script;  /* for events */
    int64_t end_ns;
    uint64_t random_state;
    struct interval_kind states, cpus, system_calls;
};

struct actor {
    struct stage *stage;
    owner_id thread;
    int32_t cpu; /* its own, so that no two ever overlap on one */
    const char *outer_stack;
    int64_t now_ns;
    int64_t running_since_ns;
};

void stage_init(struct stage *stage, struct writer *writer, int64_t end_ns);

string_id stage_name(const struct stage *stage, const char *name);

/* The typical length, give or take a fifth. */
int64_t stage_about(struct stage *stage, int64_t typical_ns);

/* Stacks are written outermost first, as "main;UIKitCore`UIApplicationMain". A frame with no image
 * is the app's, and one after a bar is inlined. One that ends like "@12" is on that line of
 * DEMO_SOURCE. They go on from the actor's `outer_stack`. */
void actor_work(struct actor *actor, const char *stack, int64_t duration_ns);

/* Blocks in a system call until `until_ns`, and then is briefly runnable. `waker` may be NULL. */
void actor_wait(struct actor *actor, const char *stack, const char *call, int64_t until_ns,
                const struct actor *waker);

#endif
