/* What is known about each of Instruments' schemas by name. */
#ifndef IMPORT_INSTRUMENTS_TABLES_SCHEMAS_H
#define IMPORT_INSTRUMENTS_TABLES_SCHEMAS_H

#include "core/write/writer.h"

enum row_meaning {
    ROWS_INTERVALS, /* also the rule for a schema never seen before */
    ROWS_SAMPLES,
    ROWS_SIGNPOST_PARTS,
    ROWS_SIGNPOSTS, /* ready-made, and derived from the parts */
    ROWS_LOGS,
    ROWS_COUNTERS,       /* each numeric column is a counter */
    ROWS_NAMED_COUNTERS, /* each row names its counter */
    ROWS_NAMES,          /* of threads and processes */
    ROWS_CLOCK,
    ROWS_RESTATED, /* bookkeeping, or a layout of other tables */
};

struct schema_rule {
    const char *pattern; /* for fnmatch() */
    enum row_meaning meaning;
    enum placement placement;
    const char *title;       /* of its lane, or of the heading over its counters */
    const char *name_column; /* where the generic rule would pick the wrong one */
    const char *restates;    /* schemas, between spaces, any of which makes this one needless */
    const char *category;    /* of signposts that have no column for it */
};

/* Never NULL: the last rule matches any name. */
const struct schema_rule *schema_rule_for(const char *schema);

/* How a counter is shown. Returns NULL for one with no better title than its name. */
const char *schema_counter_title(struct text name, enum lane_role *role);

/* Whether a numeric column identifies something rather than measuring it. */
bool schema_is_identifier(const char *mnemonic);

#endif
