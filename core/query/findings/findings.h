/* What stands out in a trace: the lines of the first screen's summary, and the rows of `summary`.
 *
 * A finding is one figure. Some have a sentence too, which speaks for those around it, so people
 * see only these, and scripts get them all. */
#ifndef CORE_QUERY_FINDINGS_FINDINGS_H
#define CORE_QUERY_FINDINGS_FINDINGS_H

#include "core/query/calls/stack_table.h"
#include "core/query/selection.h"

enum topic {
    TOPIC_HANGS,
    TOPIC_HITCHES,
    TOPIC_LAUNCH,
    TOPIC_INSTRUMENTS,
    TOPIC_SIGNPOSTS,
    TOPIC_CPU,
    TOPIC_WAITS,
    TOPIC_MEMORY,
    TOPIC_LEAKS,
    TOPIC_RECORDING,
    TOPIC_LIMIT,
};

const char *topic_name(enum topic topic);

/* Where there is more to learn about a finding. */
enum lead {
    LEADS_NOWHERE,
    LEADS_TO_EVENT,    /* `mark` */
    LEADS_TO_TIME,     /* that of `mark`, which is no event, in its lane */
    LEADS_TO_FUNCTION, /* `frame` */
    LEADS_TO_THREADS,
    LEADS_TO_MEMORY,
    LEADS_TO_LEAKS,
    LEADS_TO_WARNINGS,
};

enum tone {
    TONE_PLAIN,
    TONE_WARNING, /* the recording may mislead */
    TONE_ALARM,   /* the program is at fault */
};

struct finding {
    enum topic topic;
    const char *measure; /* a constant, like `unit` */
    struct value value;  /* a number, or NULL */
    const char *unit;
    char *detail; /* what it is a figure of, or NULL */

    enum lead lead;
    struct mark mark;
    frame_id frame;

    struct label heading;
    struct buffer sentence;
    enum tone tone;
    int rank; /* where room is short, the lowest are shown */
};

/* A zeroed one is empty. Only those with a sentence are in `told`, by their positions in `all`. */
struct findings {
    ARRAY(struct finding) all;
    ARRAY(uint32_t) told;
    bool is_complete;
};

/* Replaces the findings, and returns `is_complete`. A cancel leaves out whole topics, so what is
 * left is still right. */
bool findings_find(struct findings *findings, const struct selection *selection,
                   struct stack_table *stacks, const struct progress *progress);

/* The same for a comparison, which has a use only for launches, memory and leaks. */
bool findings_find_measured(struct findings *findings, const struct selection *selection,
                            struct stack_table *stacks, const struct progress *progress);

/* The same for a frame, which cannot wait: it leaves out the topics that need a long scan. */
void findings_find_quickly(struct findings *findings, const struct selection *selection,
                           struct stack_table *stacks);

void findings_clear(struct findings *findings);

/* The first of a topic with that measure, or NULL. */
const struct finding *findings_first(const struct findings *findings, enum topic topic,
                                     const char *measure);

#endif
