/* Property lists, read by libplist after a check that they are safe to give it. */
#ifndef IMPORT_INSTRUMENTS_METADATA_PLIST_H
#define IMPORT_INSTRUMENTS_METADATA_PLIST_H

#include "core/base/alloc.h"
#include "core/base/text.h"

#include <plist/plist.h>

struct plist_nodes {
    plist_t *items;
    size_t count, capacity;
};

/* Binary or XML. Free the result with plist_free(). */
plist_t plist_parse(struct text bytes, struct error *error);

/* These accept any node, and NULL, and give nothing where the type is another. */
struct text plist_text(plist_t node); /* of a string or data */
bool plist_number(plist_t node, uint64_t *number);
plist_t plist_member(plist_t dictionary, const char *key);

/* Adds an array's items to `into`, since libplist finds an item by walking to it. */
void plist_list_items(plist_t array, struct plist_nodes *into);

#endif
