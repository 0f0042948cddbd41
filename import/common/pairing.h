/* Joins the beginnings and ends of signposts, and writes each signpost once.
 *
 * A recording repeats its signposts: raw in one or more tables, and ready-made in tables derived
 * from those. They all wait here until the last has been read. Names, subsystems and categories
 * must come from writer_name(), so that equal texts can be told by their ids. */
#ifndef IMPORT_COMMON_PAIRING_H
#define IMPORT_COMMON_PAIRING_H

#include "core/base/hash.h"
#include "core/write/writer.h"

enum signpost_part {
    EDGE_BEGIN,
    EDGE_END,
    EDGE_POINT,
};

/* Within what an identifier is unique. */
enum scope {
    SCOPE_PROCESS,
    SCOPE_THREAD,
    SCOPE_SYSTEM,
};

struct signpost_edge {
    int64_t time_ns;
    uint64_t identifier;
    string_id name, subsystem, category, message;
    owner_id owner;
    stack_id stack;
    enum signpost_part edge;
    enum scope scope;
    enum tint tint;
    uint32_t table; /* any number that tells its table from the others */
};

/* A zeroed pairing is empty. */
struct pairing {
    ARRAY(struct waiting_edge) edges;
    ARRAY(struct waiting_signpost) derived;
};

void pairing_add_edge(struct pairing *pairing, const struct signpost_edge *edge);

/* Dropped if edges have its subsystem and name, and go on until it starts. */
void pairing_add_derived(struct pairing *pairing, const struct signpost *signpost, uint32_t table);

/* Writes the signposts, and leaves the pairing empty. */
void pairing_finish(struct pairing *pairing, struct writer *writer);

/* For every importer that pairs: an end fitted several beginnings equally well. */
void pairing_warn_of_overlap(struct writer *writer, string_id name);

void pairing_clear(struct pairing *pairing);

#endif
