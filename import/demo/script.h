/* The demo's events, which are made up thread by thread, and then written in the order in which a
 * tracer would have learnt of them. A zeroed script is empty. */
#ifndef IMPORT_DEMO_SCRIPT_H
#define IMPORT_DEMO_SCRIPT_H

#include "core/load/load.h"

struct script {
    ARRAY(struct cue) cues;
    size_t played_count;
    int64_t now_ns;
    struct writer *writer;
};

void script_add_sample(struct script *script, const struct sample *sample);
void script_add_interval(struct script *script, const struct interval_kind *kind,
                         const struct interval *interval);
void script_add_signpost(struct script *script, const struct signpost *signpost);
void script_add_log(struct script *script, const struct log_line *line);
void script_add_value(struct script *script, lane_id counter, int64_t time_ns, double value);

/* Writes the events and empties the script. If the feed is watched, that takes as long as they
 * did, and may be stopped: it returns how far it got. */
int64_t script_play(struct script *script, struct writer *writer, const struct feed *feed);

#endif
