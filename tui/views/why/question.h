/* What the user's place asks the Why view to explain. */
#ifndef TUI_VIEWS_WHY_QUESTION_H
#define TUI_VIEWS_WHY_QUESTION_H

#include "tui/app/app.h"
#include "tui/views/why/answer.h"

struct question {
    enum {
        ASKS_THREAD, /* over `range` */
        ASKS_EVENT,
        ASKS_ALL, /* that are like `event`, within `range` */
    } kind;
    struct mark event;
    struct range range;
    lane_id lane;    /* which holds the thread */
    int64_t edition; /* see live.h */
};

/* The selected event, or the one that the range was made from; else the events of the selected
 * lane; else its thread, or the main one. With `wants_all`, an event stands for all like it. */
struct question question_of(struct app *app, bool wants_all);

bool questions_are_equal(const struct question *a, const struct question *b);

/* Fills a zeroed answer. False if it was cancelled. */
bool question_answer(const struct question *question, struct why_answer *answer,
                     struct frames *frames, const struct progress *progress);

#endif
