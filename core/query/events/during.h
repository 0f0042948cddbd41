/* The events that --during names. */
#ifndef CORE_QUERY_EVENTS_DURING_H
#define CORE_QUERY_EVENTS_DURING_H

#include "core/query/selection.h"

/* Adds the events of KIND or KIND:NAME that last for some time and touch the selection. KIND is an
 * `intervals.kind`, or signposts, hangs, hitches or launch. The phases of a launch are one event,
 * unless NAME picks one. The error is left unset if it was cancelled. */
bool during_instances(struct instance_list *instances, const struct selection *selection,
                      const char *words, const struct progress *progress, struct error *error);

/* The longest of those that touch a range. Returns how many there are; 0 is a failure. */
size_t during_longest(struct mark *longest, struct trace *trace, struct range range,
                      const char *words, const struct progress *progress, struct error *error);

/* For a list that several kinds or names have added to. It ends up in time order. */
void instances_drop_repeats(struct instance_list *instances);

/* Adds all that are like one event: the instances of a signpost, every hang or every hitch, or the
 * other intervals of its lane with its name. */
bool instances_like(struct instance_list *instances, const struct selection *selection,
                    const struct mark *event, const struct progress *progress);

#endif
