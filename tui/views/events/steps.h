/* The panes of view 4, and the steps between them: from rows to groups, into a group, and back. */
#ifndef TUI_VIEWS_EVENTS_STEPS_H
#define TUI_VIEWS_EVENTS_STEPS_H

#include "tui/views/events/column_list.h"
#include "tui/views/events/event_list.h"
#include "tui/views/events/group_list.h"
#include "tui/widgets/tab_strip.h"

struct events_page {
    struct event_source source;
    bool is_summary; /* it opens grouped: signposts by name, and all events by kind */
};

struct steps {
    struct events_page page;
    struct drill drill;
    struct event_pane *rows;
    struct group_pane *groups;
    struct column_pane *columns;
    bool is_choosing;
    struct baseline baseline; /* that the groups were last shown with */
    struct tab_strip strip;   /* in place of the pages', within a group */
};

/* The view's state must begin with it. */
void steps_init(struct steps *steps, struct app *app);
void steps_clear(struct steps *steps);

/* Does nothing if that is the page already. The grouping, the filter and the sort carry over to a
 * page of the same sort, such as another thread's. */
void steps_show(struct steps *steps, struct events_page page);

/* The same, and groups its rows by name if they are intervals. */
void steps_show_by_name(struct steps *steps, struct events_page page);

/* Call before showing a page. Another baseline means other columns, and other keys for groups. */
void steps_follow_baseline(struct steps *steps, struct baseline baseline);

/* Leaves any groups that were entered. */
void steps_leave_groups(struct steps *steps);

/* Lists the page's rows, with that one selected. */
void steps_select(struct steps *steps, const struct mark *mark);

struct pane *steps_pane(struct steps *steps);

/* Esc. Returns whether there was a step to take back. */
bool steps_back(struct steps *steps);

void steps_choose_column(struct steps *steps);
void steps_toggle_sum(struct steps *steps);

#endif
