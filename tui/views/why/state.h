/* The Why view's state, for the files of this folder alone. */
#ifndef TUI_VIEWS_WHY_STATE_H
#define TUI_VIEWS_WHY_STATE_H

#include "tui/views/why/question.h"
#include "tui/widgets/pane.h"

struct why {
    struct question question;
    bool wants_all;
    struct why_answer answer;
    bool has_answer;
    struct buffer sentence, notes[ANSWER_NOTE_LIMIT];

    struct pane *causes, *steps; /* two lists of the one answer */
    bool is_in_steps;
    struct area steps_area;
};

/* ---- panes.c ---- */

extern const struct pane_type causes_pane_type, steps_pane_type;

/* The state, without its answer if that was to another question. */
struct why *why_of(struct app *app);
void why_forget(struct why *why);

/* These act on the selected cause or step. */
void why_open_function(struct app *app, enum view_id view);
void why_show_path(struct app *app, int unused);
void why_go_to_rival(struct app *app, int unused);

static inline struct pane *why_focused_pane(struct app *app)
{
    struct why *why = why_of(app);
    return why->is_in_steps ? why->steps : why->causes;
}

#endif
