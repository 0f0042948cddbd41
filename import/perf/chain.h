/* The call chain of the event being read. Most of a file is the same frames again and again, so
 * each distinct line is taken apart once and then known by its text. */
#ifndef IMPORT_PERF_CHAIN_H
#define IMPORT_PERF_CHAIN_H

#include "core/base/hash.h"
#include "core/write/writer.h"
#include "import/perf/images.h"

/* What a frame follows in its chain, which tells whether its address is a return address. That of
 * the first frame is not, nor is the one at which the kernel was entered. */
enum callee {
    CALLEE_NONE,
    CALLEE_USER,
    CALLEE_KERNEL,
    CALLEE_LIMIT,
};

/* Start with `writer` set. */
struct perf_chain {
    struct writer *writer;
    ARRAY(uint32_t) links; /* places in `known`, innermost first */
    bool is_cut;
    ARRAY(frame_id) joined; /* a function, and those inlined in it */
    struct perf_images images;

    /* Each is followed by its key. An interner would cost two more cache misses for each line. */
    ARRAY(struct known_frame) known;
    struct map place_of_hash[CALLEE_LIMIT]; /* so that leaves evict no callers from the cache */
    ARRAY(struct known_place) place_of_id;  /* by a line's id, and then by callee */
    uint8_t next_callee;                    /* of the last link */
    struct buffer key;
};

struct perf_stack {
    stack_id id;
    string_id system_call; /* that the stack passes through, or 0 */
    bool has_callers;
    bool is_in_interrupt; /* or in a timer's handler, so that its task only happened to be there */
    bool names_kernel;    /* without which that cannot be told */
};

/* Both are false if the line is no such thing. `text_id` is that of lines.h, or 0. */
bool perf_chain_add_frame(struct perf_chain *chain, struct text line, uint32_t text_id);
bool perf_chain_add_source_line(struct perf_chain *chain, struct text line);

/* Writes the stack, and leaves the chain empty. */
struct perf_stack perf_chain_take(struct perf_chain *chain);

void perf_chain_clear(struct perf_chain *chain);

#endif
