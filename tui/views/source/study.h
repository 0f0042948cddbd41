/* The function that the Source and Callers views both show, with all its calls merged.
 *
 * It weighs what the call tree weighs, so it follows the range, the metric, the lane and the cuts.
 * Which function it is, and the selected row, are in the app's place, so that Esc retraces them. */
#ifndef TUI_VIEWS_SOURCE_STUDY_H
#define TUI_VIEWS_SOURCE_STUDY_H

#include "tui/app/app.h"
#include "tui/views/source/columns.h"
#include "tui/widgets/list.h"

#define MIN_WIDTH_FOR_SIDEBAR 160

struct hot_line {
    const struct annotated_line *line;
};

struct study {
    struct calltree tree;
    int64_t tree_edition; /* of the Tree view's, when this one was built; 0 if it is not */
    struct breakdown breakdown;
    struct breakdown_table table;

    struct source_files files;
    struct annotation annotation;
    ARRAY(bool) starts_in_comment;    /* for each of its lines */
    ARRAY(struct hot_line) hot_lines; /* those that have weight, heaviest first */
    frame_id annotated_frame;         /* the subject that it was made for, or 0 */

    struct list lines;
    bool must_centre; /* on the selection, when the list is next drawn */
    int first_column;
    struct buffer search;
};

/* ---- study.c ---- */

/* The Source view owns it, and the Callers view borrows it. */
struct study *study_of(struct app *app);
void *study_new(struct app *app);
void study_free(void *untyped);

/* Brings the breakdown up to date. False if it was interrupted, or if there is no function. */
bool study_refresh(struct app *app, struct progress progress);

/* For `struct view`: opens a view at what the current one has chosen. */
void study_open(struct app *app, enum view_id view);

/* Goes to a frame, as a step that Esc takes back. */
void study_go_to(struct app *app, enum view_id view, struct frame_choice subject);

/* As in the call tree. An inlined function that it hides gives way to the real one. */
void study_toggle_inlined(struct app *app, int unused);

/* Refreshes, and draws the function's name, its weight and what was weighed. Returns the room that
 * is left, which is none if it has said why there is nothing to show. */
struct area study_draw_heading(struct app *app, struct area area);

/* A function's name, marked if it is inlined. Returns the x after it. */
int study_paint_name(struct app *app, frame_id frame, struct area cell, int x, enum style style);

/* The call tree's options that matter here, for the end of both views' tables. */
/* clang-format off */
#define STUDY_ACTIONS \
    {.help = "Options, shared with the call tree"}, \
    {"a", "all-states", "Count waiting threads too, or only Running", tree_toggle, \
     TOGGLE_ALL_STATES}, \
    {"H", "hide-system", "Hide system libraries, and charge their callers", tree_toggle, \
     TOGGLE_HIDE_SYSTEM}, \
    {"I", "inlined", "Hide inlined functions, or show them", study_toggle_inlined}
/* clang-format on */

/* ---- listing.c ---- */

/* After a refresh: brings the annotation and its list up to date, and selects the place's row. */
void study_list_lines(struct app *app);

/* ---- details.c: what goes with the selected line ---- */

void draw_line_summary(struct app *app, const struct annotated_line *line, struct area area);
void draw_line_sidebar(struct app *app, const struct annotated_line *line, struct area area);

#endif
