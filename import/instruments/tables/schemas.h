/* What is known about each of Instruments' schemas by name: one row of data for each. */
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
    ROWS_RESTATED,    /* bookkeeping, or a layout of other tables */
    ROWS_RUN_LOOPS,   /* points, between which a thread is busy or waiting */
    ROWS_WAIT_STACKS, /* they restate other rows, but for the stacks of blocked threads */
};

/* The columns of a table of intervals that are counters too. */
struct graph_rule {
    const char *columns; /* between spaces; each counter has its column's mnemonic for a name */
    const char *heading; /* a phrase */
    const char *name;    /* a phrase, where each row says which counter its one value is of */

    /* The values are amounts within a row's time, or within this if it has none. So those of one
     * time add up, and where there is no row, there was nothing. 0 for levels. */
    int64_t period_ns;
    bool starts_with_totals; /* the first amounts are those since the device started */
};

/* A table that says what the numbers in a column of other tables stand for. */
struct legend_rule {
    const char *key;  /* the mnemonic, here and there */
    const char *text; /* a phrase */
    const char *unit_column;
};

/* For phrases, see phrase.h. The columns that they use stay in `fields`. */
struct schema_rule {
    const char *pattern; /* for fnmatch() */
    enum row_meaning meaning;
    enum placement placement;
    const char *group; /* the heading over its lanes */
    const char
        *title; /* of the heading over its counters; or a phrase, with a lane for each text */

    const char *name_column; /* where the generic rule would pick the wrong one */
    const char *name;        /* a phrase, in place of that */
    const char *detail;      /* a phrase, for rows that have no column of details */
    const char *tint_column; /* it holds a colour, a severity or a state */
    struct graph_rule graphs;
    struct legend_rule legend;

    const char *restates; /* schemas, between spaces, any of which makes this one needless */
    const char *category; /* of signposts that have no column for it */
};

/* Never NULL: the last rule matches any name. */
const struct schema_rule *schema_rule_for(const char *schema);

bool schema_is_known(const struct schema_rule *rule);

/* A table is to be read after those of an earlier turn, whose rows it needs. */
enum table_turn {
    TURN_FIRST,
    TURN_MIDDLE,
    TURN_LAST,
    TURN_LIMIT,
};

enum table_turn schema_turn(const struct schema_rule *rule);

/* How a counter is shown. Returns NULL for one with no better title than its name. */
const char *schema_counter_title(struct text name, enum lane_role *role);

/* Whether a numeric column identifies something rather than measuring it. */
bool schema_is_identifier(const char *mnemonic);

/* Whether a column of durations holds a figure about something else, as `min-rtt` does. */
bool schema_is_statistic(const char *mnemonic);

enum tint tint_of_word(struct text word);

#endif
