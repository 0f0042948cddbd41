/* Why something took as long as it did: what the Why view shows, and the `why` report prints. */
#ifndef TUI_VIEWS_WHY_ANSWER_H
#define TUI_VIEWS_WHY_ANSWER_H

#include "core/query/threads/threads.h"
#include "core/query/why/causes.h"
#include "tui/cli/row.h"

struct why_answer {
    struct selection selection; /* all threads, over the subjects' time */
    struct frames *frames;
    struct buffer lead; /* "The hang took" */
    bool is_of_instances;
    struct path path;
    struct causes causes;
    bool is_estimated;             /* some of the path rests on samples alone */
    bool is_untimed;               /* and those do not measure time */
    struct thread_list bystanders; /* then, the other threads that ran, the busiest first */
};

/* ---- answer.c ---- */

void answer_init(struct why_answer *answer, struct frames *frames);

/* Say what to explain with one of these: instances, each from its own thread, or each thread of a
 * selection over its time. */
void answer_ask_instances(struct why_answer *answer, const struct instance_list *instances,
                          struct range within);
void answer_ask_threads(struct why_answer *answer, const struct selection *threads);

/* False if it was cancelled. */
bool answer_find(struct why_answer *answer, const struct progress *progress);

static inline struct trace *answer_trace(const struct why_answer *answer)
{
    return answer->selection.trace;
}

/* Whether there is a slowest instance to set against others. */
static inline bool answer_compares(const struct why_answer *answer)
{
    return answer->is_of_instances && answer->path.subjects.count > 1;
}

/* A cause's mean time in the instances other than the slowest. */
int64_t answer_usual_ns(const struct why_answer *answer, const struct cause *cause);

/* A step, as if it were all of its cause. */
struct cause answer_cause_of_step(const struct why_answer *answer,
                                  const struct critical_step *step);

void answer_clear(struct why_answer *answer);

/* ---- words.c ---- */

/* With its process, if that is not the one of `other`, and an id if names cannot tell them apart.
 */
void answer_add_thread(struct buffer *out, const struct why_answer *answer, owner_id thread,
                       owner_id other);

/* Nothing if there is no frame. */
void answer_add_function(struct buffer *out, const struct why_answer *answer, const char *before,
                         frame_id frame);

/* "The hang took 630 ms: 99% waiting for a mutex held by resizer, which was in lanczos()." */
void answer_add_sentence(struct buffer *out, const struct why_answer *answer);

/* "resizer in lanczos()", or "decoder blocked in read". */
void answer_add_cause(struct buffer *out, const struct why_answer *answer,
                      const struct cause *cause);

/* ---- notes.c ---- */

enum answer_note {
    NOTE_ESTIMATE,
    NOTE_SLOWEST,
    NOTE_INVERSION,
    NOTE_HANDOVER,
    NOTE_BYSTANDERS,
    NOTE_ADVICE,
    ANSWER_NOTE_LIMIT,
};

/* Adds a sentence, or nothing if the note does not apply. */
void answer_add_note(struct buffer *out, const struct why_answer *answer, enum answer_note note);

/* ---- tables.c ---- */

struct rows answer_cause_rows(struct why_answer *answer);
struct rows answer_step_rows(struct why_answer *answer);

/* ---- chart.c ---- */

/* A scale, and a row for each thread on the path of one subject. Returns how many rows it used.
 * `lit` may be NULL. */
int answer_draw_chart(const struct why_answer *answer, uint32_t subject,
                      const struct critical_step *lit, struct area area);

#endif
