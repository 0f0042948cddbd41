/* Keyed archives: graphs of objects, stored as a property list whose UIDs index `$objects`.
 *
 * Every function here follows UIDs, in what it is given and in what it returns, and accepts NULL.
 * So a chain of lookups needs one check, at its end. */
#ifndef IMPORT_INSTRUMENTS_METADATA_KEYED_H
#define IMPORT_INSTRUMENTS_METADATA_KEYED_H

#include "import/instruments/metadata/plist.h"

/* A zeroed archive is empty. */
struct keyed {
    plist_t root;
    struct plist_nodes objects;
};

struct keyed_pair {
    plist_t key, value;
};

struct keyed_pairs {
    struct keyed_pair *items;
    size_t count, capacity;
};

bool keyed_init(struct keyed *archive, struct text bytes, struct error *error);
void keyed_clear(struct keyed *archive);

plist_t keyed_top(const struct keyed *archive, const char *name);

/* A field of an object, or the value for a string key of an NSDictionary. */
plist_t keyed_get(const struct keyed *archive, plist_t object, const char *name);

/* The value for an integer key. */
plist_t keyed_get_numbered(const struct keyed *archive, plist_t dictionary, uint64_t key);

/* Of a string, data or UUID, plain or wrapped. */
struct text keyed_text(const struct keyed *archive, plist_t object);

uint64_t keyed_number(const struct keyed *archive, plist_t object, uint64_t otherwise);

/* These replace the contents of `into`. Positional fields are those named $0, $1 and so on. */
void keyed_list_items(const struct keyed *archive, plist_t array, struct plist_nodes *into);
void keyed_list_positional(const struct keyed *archive, plist_t object, struct plist_nodes *into);

/* Of an NSDictionary or an XRIntKeyedDictionary. */
void keyed_list_pairs(const struct keyed *archive, plist_t dictionary, struct keyed_pairs *into);

static inline plist_t node_at(const struct plist_nodes *nodes, uint64_t position)
{
    return position < nodes->count ? nodes->items[position] : NULL;
}

#endif
