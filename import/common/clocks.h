/* The one place that decides where the run starts, and where each input lies in it.
 *
 * Each input describes its clock while it is read. Of several, none writes an event that is not on
 * the run's own clock until clocks_settle() has seen them all (see parts.h), so their order makes
 * no difference. An input that is alone need not wait: the run starts at its `earliest_ns`. */
#ifndef IMPORT_COMMON_CLOCKS_H
#define IMPORT_COMMON_CLOCKS_H

#include "core/base/alloc.h"
#include "core/write/writer.h"

enum clock_kind {
    ON_NO_CLOCK,      /* a call tree */
    ON_RUN_CLOCK,     /* 0 is the start of the run */
    ON_MACHINE_CLOCK, /* which the inputs of one format share, unless they say otherwise */
    ON_WALL_CLOCK,    /* from 1970, or from `zero_unix_ns` */
};

struct input_clock {
    const char *format; /* equal for inputs that may be parts of one file */
    enum clock_kind kind;
    bool is_whole;           /* it holds all that Instruments recorded */
    bool is_derived;         /* lanescope made it from other inputs, which it would repeat */
    struct label sources[3]; /* what all parts agree on, such as "host alpha"; or empty */
    uint64_t recording;      /* tells the recordings that share a clock apart, or 0 */
    bool starts_at_zero;     /* where its format's clock cannot, so that it was printed relative */
    int64_t zero_unix_ns;    /* the date at which it read 0, or NO_TIME */
    int64_t earliest_ns, latest_ns; /* of the events; the wrong way round if there are none */
    uint64_t digest;                /* of all that has no time, or 0 */

    /* Its first event at 0 exactly, where a clock that starts with its recording has one. */
    struct {
        owner_id thread; /* or 0 */
        uint64_t fingerprint;
    } opening;

    /* Set by this module. */
    char *name;
    int64_t shift_ns; /* makes a time of the run from a reading */
};

struct clocks {
    struct writer *writer;
    ARRAY(struct input_clock) inputs;
};

/* Begins the next input, which has no date or events yet. Fails if it plainly cannot join the
 * earlier ones, so that it need not be read. */
bool clocks_add(struct clocks *clocks, const char *name, struct input_clock clock,
                struct error *error);

/* Of the input being read. */
static inline struct input_clock *clocks_current(const struct clocks *clocks)
{
    return &clocks->inputs.items[clocks->inputs.count - 1];
}

void clock_note_time(struct input_clock *clock, int64_t time_ns);

/* Whether an earlier input has the same digest. If so, this says so in `warnings`. */
bool clocks_is_copy(const struct clocks *clocks, size_t input);

void report_repeated_input(struct writer *writer, struct text name);

/* Sets each `shift_ns` and the run's date. Fails if the inputs are not one recording. */
bool clocks_settle(struct clocks *clocks, struct error *error);

/* The refusal of two inputs, for whoever else finds a reason. Returns false. */
bool clocks_refuse(const char *first, const char *second, const char *reason, struct error *error);

void clocks_clear(struct clocks *clocks);

#endif
