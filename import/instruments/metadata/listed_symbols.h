/* PFTSymbolData, to Xcode 11: each symbol lists the addresses that were hit in it, with their
 * lines.
 *
 * An inlined function is a symbol too. Its instances point outwards: in this range of addresses, it
 * is inlined into that symbol. Every function of a chain lists the address, with its own line.
 * Keyed archives and typedstreams both carry these, so a symbol is known here by its object. */
#ifndef IMPORT_INSTRUMENTS_METADATA_LISTED_SYMBOLS_H
#define IMPORT_INSTRUMENTS_METADATA_LISTED_SYMBOLS_H

#include "core/base/hash.h"
#include "core/write/writer.h"
#include "import/instruments/metadata/keyed.h"

#define SYMBOL_IS_INLINED 0x80000000U

struct listed_symbol {
    const void *object;
    struct text name, file;
    struct text image_path; /* may be left empty */
    bool is_inlined;
};

/* A zeroed table is empty. Its texts are borrowed. */
struct listed_symbols {
    ARRAY(struct listed_symbol) symbols;
    struct map positions; /* object -> position in `symbols`, from 1 */
    ARRAY(struct symbol_listing) listings;
    struct map latest_listings; /* address -> position in `listings`, from 1 */
    ARRAY(struct inlined_instance) instances;
    bool is_sorted;
    uint64_t walk_count;
};

/* An object's position in `symbols`. A new one goes to the end, for the reader to fill in: hosts
 * need not be in any list of symbols, and are met only through instances. */
uint32_t listed_symbols_meet(struct listed_symbols *table, const void *object);

void listed_symbols_add_address(struct listed_symbols *table, uint32_t symbol, uint64_t address,
                                uint32_t line);
void listed_symbols_add_instance(struct listed_symbols *table, uint32_t symbol, uint64_t start,
                                 uint64_t length, const void *host);

/* Adds the symbols among the members of a keyed PFTPersistentSymbols. */
void listed_symbols_add_keyed(struct listed_symbols *table, const struct keyed *form,
                              const struct plist_nodes *members);

/* Names the frame by its address, and returns the real function, or NULL if none lists it.
 * Inlined calls go into `room`, which holds MAX_INLINE_DEPTH. */
const struct listed_symbol *listed_symbols_describe(struct listed_symbols *table,
                                                    struct frame *frame, struct inlined_call *room);

void listed_symbols_clear(struct listed_symbols *table);

#endif
