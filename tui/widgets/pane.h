/* A list with all that the user can do to it: move, sort, filter, search, copy, enter a row and
 * read its details. The Events, Threads and SQL views are made of panes. */
#ifndef TUI_WIDGETS_PANE_H
#define TUI_WIDGETS_PANE_H

#include "core/query/events/row_filter.h"
#include "tui/app/app.h"
#include "tui/widgets/list.h"

struct pane;

struct pane_type {
    const char *noun; /* for one row */

    /* Brings the rows up to date with the range, and unless `is_arranged`, with the filter and the
     * sort. False if it was cancelled. */
    bool (*prepare)(struct pane *pane, const struct progress *progress);

    /* Selects the next or previous row that matches. */
    bool (*find)(struct pane *pane, struct text pattern, int direction,
                 const struct progress *progress);

    /* These two are about the selected row, and come only when there is one. */
    void (*enter)(struct pane *pane);
    void (*write_details)(struct pane *pane, struct sheet *sheet); /* or NULL */
};

/* It is the first member of its owner, and the context of its list. */
struct pane {
    const struct pane_type *type;
    struct app *app;
    struct list list;

    /* Set by `prepare`. */
    size_t unfiltered_count;
    struct buffer scope;  /* follows the count; if empty, the range does */
    struct buffer caveat; /* what the count leaves out */
    struct buffer remark; /* ends the line */
    struct buffer note;   /* why there are no rows */

    struct buffer filter, search;
    bool has_fixed_order;
    bool is_arranged;
    bool keeps_selection; /* through the next arranging; a new sort starts at the top instead */

    bool is_in_details;
    struct sheet details;
    struct area details_area;
};

void pane_init(struct pane *pane, const struct pane_type *type, struct app *app);
void pane_clear(struct pane *pane);

static inline bool ranges_are_equal(struct range a, struct range b)
{
    return a.start_ns == b.start_ns && a.end_ns == b.end_ns;
}

/* For an action: waits for the rows, and returns whether one is selected. */
bool pane_has_selection(struct pane *pane);

/* A line that counts the rows, the list, and if there is room the details. */
void pane_draw(struct pane *pane, struct area area);

/* The first member of the state of a view that uses the functions below. */
struct pane_holder {
    struct pane *(*focused)(struct app *app);
};

/* These go on from enum list_motion. */
enum pane_command {
    PANE_ENTER = LIST_RIGHT + 1,
    PANE_SORT_BY_NEXT,
    PANE_SORT_BY_PREVIOUS,
    PANE_REVERSE,
    PANE_NEXT_MATCH,
    PANE_PREVIOUS_MATCH,
    PANE_DETAILS,
};

void pane_act(struct app *app, int command);
void pane_mouse(struct app *app, const struct user_input *input);
const struct action *pane_mode_actions(struct app *app);
bool pane_back(struct app *app);
void pane_search(struct app *app, struct text text);
void pane_filter(struct app *app, struct text text);
void pane_copy(struct app *app, struct buffer *out);

/* clang-format off */
#define PANE_ACTIONS                                                                              \
    {.help = "Rows"},                                                                             \
    {"> s", "sort-next", "Sort by the next column", pane_act, PANE_SORT_BY_NEXT, ">/< sort"},     \
    {"<", "sort-previous", "Sort by the previous column", pane_act, PANE_SORT_BY_PREVIOUS},       \
    {"r", "reverse", "Reverse the order", pane_act, PANE_REVERSE, "& filter"},                    \
    {"n", "next-match", "Go to the next match of the search", pane_act, PANE_NEXT_MATCH,          \
     "/ search"},                                                                                 \
    {"N", "previous-match", "Go to the previous match", pane_act, PANE_PREVIOUS_MATCH},           \
    {"l <Right>", "right", "Scroll to the columns at the right", pane_act, LIST_RIGHT,            \
     "h/l columns"},                                                                              \
    {"h <Left>", "left", "Scroll back to the left", pane_act, LIST_LEFT},                         \
    LIST_ACTIONS(pane_act)

#define PANE_LEGEND                                                                               \
    "&read !fd:3", "Filter or search: rows with every word, and with none that follows a !"
/* clang-format on */

#endif
