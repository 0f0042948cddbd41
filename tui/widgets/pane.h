/* A query's rows in a list, with all that the user can do to them: move, sort, filter, search,
 * copy, enter a row and read its details. The Events, Threads, Memory and SQL views are panes. */
#ifndef TUI_WIDGETS_PANE_H
#define TUI_WIDGETS_PANE_H

#include "core/query/events/row_filter.h"
#include "tui/app/app.h"
#include "tui/widgets/list.h"

struct pane;

/* `noun`, `size`, `query` and `enter` must be given. */
struct pane_type {
    const char *noun; /* for one row */
    size_t size;      /* of the struct that begins with the pane */

    /* Answers for the pane's range, and sets its rows and words. False if it was cancelled. */
    bool (*query)(struct pane *pane, const struct progress *progress);
    void (*clear)(struct pane *pane); /* frees what the queries left */

    void (*enter)(struct pane *pane, const void *item);
    void (*write_details)(struct pane *pane, const void *item, struct sheet *sheet);

    /* Never 0. It keeps a row selected from one query to the next; without it, its position does.
     */
    uint64_t (*identify)(const void *item);

    void (*reorder)(struct pane *pane); /* what the sorting keys do where `has_fixed_order` */
    bool ignores_range;
    bool matches_first_column_only;

    /* For rows too many to describe one by one. The first filters and sorts `shown`, which begins
     * as all of them; the second selects the next or previous match. */
    bool (*arrange)(struct pane *pane, struct rows *shown, const struct progress *progress);
    bool (*find)(struct pane *pane, int direction, const struct progress *progress);
};

struct pane {
    const struct pane_type *type;
    struct app *app;
    struct list list; /* of the rows that pass the filter */

    struct range range;
    int64_t edition; /* see live.h */
    bool has_answer;

    /* Set by the query. */
    struct rows rows;
    const char *noun;    /* in place of the type's, or NULL */
    size_t pinned_count; /* the first rows, which no sort or filter moves */
    bool has_fixed_order;
    struct buffer scope;  /* follows the count; if empty, the range does */
    struct buffer caveat; /* what the count leaves out */
    struct buffer remark; /* ends the line */
    struct buffer note;   /* why there are no rows */

    struct buffer filter, search;
    ARRAY(uint32_t) order;
    bool is_arranged;
    uint64_t selected_identity;
    bool keeps_selection; /* through the next arranging; a new sort starts at the top instead */

    bool is_in_details;
    bool leaves_details; /* to its view, until they are entered */
    struct sheet details;
    struct area details_area;
};

/* Returns the struct that begins with the pane, and is otherwise zeroed. */
void *pane_new(const struct pane_type *type, struct app *app);
void pane_free(struct pane *pane);

/* Drops the rows, for the query to run again. The selected row stays so, if it is still there. */
void pane_reload(struct pane *pane);

/* Selects the row with an identity, or with 0 the first, when the rows are next prepared. */
void pane_select(struct pane *pane, uint64_t identity);

/* For after a change to the filter or the sort. */
void pane_rearrange(struct pane *pane, bool keeps_selection);

/* Brings the rows up to date with the range, the filter and the sort. False if it was cancelled. */
bool pane_prepare(struct pane *pane, const struct progress *progress);

/* For an action: waits for the rows, and returns the selected one's item, or NULL. */
const void *pane_selection(struct pane *pane);

/* Selects the next or previous match of the search among prepared rows, going round at the ends. */
bool pane_find(struct pane *pane, int direction, const struct progress *progress);

/* A line that counts the rows, the list, and if there is room the details. */
void pane_draw(struct pane *pane, struct area area);

/* With `leaves_details`, after pane_draw(): a divider, and the selected row's details. */
void pane_draw_details(struct pane *pane, struct area area);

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

/* For a `struct view` and its actions. They act on its `focused_pane`. */
void pane_act(struct app *app, int command);
void pane_mouse(struct app *app, const struct user_input *input);
const struct action *pane_mode_actions(struct app *app);
bool pane_back(struct app *app);
void pane_search(struct app *app, struct text text);
void pane_filter(struct app *app, struct text text);
struct frame_choice pane_chosen_frame(struct app *app);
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
