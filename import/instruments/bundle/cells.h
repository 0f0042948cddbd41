/* Turns the raw numbers of a store into typed cells, following their references. */
#ifndef IMPORT_INSTRUMENTS_BUNDLE_CELLS_H
#define IMPORT_INSTRUMENTS_BUNDLE_CELLS_H

#include "import/instruments/bundle/uniquing.h"
#include "import/instruments/metadata/symbols.h"

struct cell_decoder {
    struct writer *writer;
    struct uniquing uniquing;
    struct symbols *symbols;

    /* By position in the array uniquer, since most rows repeat a few threads and stacks. */
    owner_id *threads, *processes;
    struct map stacks, callers;

    ARRAY(struct located_address) addresses; /* of the stack being decoded, innermost first */
    int pieces_left;                         /* that the narrative being decoded may have */
};

void cell_decoder_init(struct cell_decoder *decoder, const struct bundle *bundle);
void cell_decoder_clear(struct cell_decoder *decoder);

/* Text that has to be put together is kept in `scratch`. A reference to nothing gives a null cell,
 * and a warning. */
struct cell cell_decode(struct cell_decoder *decoder, struct engineering_type type, uint64_t raw,
                        struct buffer *scratch);

int64_t cell_pid_of_thread(const struct cell_decoder *decoder, uint64_t raw);

/* The innermost address of a stack cell, or 0. */
uint64_t cell_innermost_address(struct cell_decoder *decoder, enum encoding encoding, uint64_t raw);

#endif
