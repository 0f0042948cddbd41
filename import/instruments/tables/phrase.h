/* Phrases: how a row of the table of schemas makes a name out of a row's cells.
 *
 *   {state}        a column's cell, as it reads in a message
 *   {@counter-id}  what a legend says that the column's number stands for
 *   {label<X}      the part before the first X, or all of it if there is none
 *   {label>X}      the part after the first X
 *   {label^X}      the part after the last X; these cuts can follow one another
 *   A|B            A if none of its parts is empty, and otherwise B */
#ifndef IMPORT_INSTRUMENTS_TABLES_PHRASE_H
#define IMPORT_INSTRUMENTS_TABLES_PHRASE_H

#include "core/base/alloc.h"
#include "core/base/units.h"

struct table;

/* A zeroed phrase says nothing. */
struct phrase {
    ARRAY(struct phrase_part) parts;
    struct buffer said, cell;
    enum unit unit; /* that a legend gave to what was last said, or 0 */
};

/* `source` is borrowed for good, and may be NULL. */
void phrase_init(struct phrase *phrase, const struct table *table, const char *source);
void phrase_clear(struct phrase *phrase);

/* Of the row being added, and valid until the next call. No text if no alternative fits. */
struct text phrase_say(struct phrase *phrase, const struct table *table);

#endif
