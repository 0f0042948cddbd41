/* What the finders of this folder share. A new one is a function and a row in findings.c. */
#ifndef CORE_QUERY_FINDINGS_FINDER_H
#define CORE_QUERY_FINDINGS_FINDER_H

#include "core/base/arith.h"
#include "core/index/pyramid.h"
#include "core/query/event.h"
#include "core/query/findings/findings.h"

/* Ranks. Within a list, each line comes one later than the line before. */
enum {
    RANK_FIRST,
    RANK_SECOND,
    RANK_THIRD,
    RANK_BACKGROUND,
};

struct inquiry {
    struct findings *findings;
    const struct selection *selection;
    struct trace *trace;
    struct stack_table *stacks;
    struct pace pace;
    bool has_all_owners;
    bool is_whole; /* all time too, so that what is stored about the trace holds */
};

/* Each returns false if it was cancelled, and what it added is then dropped. */
bool find_hangs(struct inquiry *inquiry);
bool find_hitches(struct inquiry *inquiry);
bool find_launches(struct inquiry *inquiry);
bool find_dyld(struct inquiry *inquiry);
bool find_instruments(struct inquiry *inquiry);
bool find_signposts(struct inquiry *inquiry);
bool find_hot_code(struct inquiry *inquiry);
bool find_stored_cpu(struct inquiry *inquiry);
bool find_waits(struct inquiry *inquiry);
bool find_memory(struct inquiry *inquiry);
bool find_leaks(struct inquiry *inquiry);
bool find_lacks(struct inquiry *inquiry);
bool find_unnamed_images(struct inquiry *inquiry);
bool find_foreign_signposts(struct inquiry *inquiry);
bool find_recording(struct inquiry *inquiry);

/* The finding is valid until the next is added. `detail` is copied. */
struct finding *add_figure(struct inquiry *inquiry, enum topic topic, const char *measure,
                           struct value value, enum unit unit, const char *detail);

/* Makes it one that people see. Returns its sentence, to be written. */
struct buffer *tell(struct finding *finding, const char *heading, int rank);

void lead_to_mark(struct finding *finding, enum lead lead, const struct mark *mark);

/* To the millisecond, or finer in a trace that has few of them. */
struct label moment_of(const struct trace *trace, const struct mark *mark);

/* Everything of a lane that touches the selected time. */
struct tally tally_selected(struct inquiry *inquiry, lane_id lane);

#endif
