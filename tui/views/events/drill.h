/* Where the user is within a page of view 4: which columns its events are grouped by, one within
 * another, and which groups have been entered. The page's panes share it, and its listing. */
#ifndef TUI_VIEWS_EVENTS_DRILL_H
#define TUI_VIEWS_EVENTS_DRILL_H

#include "core/query/events/groups.h"
#include "tui/widgets/pane.h"

struct drill_step {
    enum event_field field;
    char *own_name;       /* or NULL; own fields are numbered anew in each listing */
    struct buffer filter; /* that the rows had when they were grouped */

    /* Once a group is entered: its key, and its value as people see it. */
    struct buffer key, value;

    /* How the groups were shown then, for the way back. */
    uint64_t identity;
    struct buffer group_filter;
    size_t sort_column;
    bool is_descending;
};

/* A zeroed drill has no source. */
struct drill {
    struct event_source source;
    struct event_source entered_kind; /* if that is of every sort, and a group is entered */
    ARRAY(struct drill_step) steps;
    size_t depth;         /* how many of those are entered; past the last lie the rows */
    ARRAY(char *) summed; /* own fields that the user asked the sums of */

    struct listing listing;
    int64_t revision; /* of the trace, when that was begun */
};

void drill_clear(struct drill *drill);

static inline bool drill_shows_groups(const struct drill *drill)
{
    return drill->depth < drill->steps.count;
}

static inline struct event_source drill_source(const struct drill *drill)
{
    return drill->source.kind == LANE_GROUP && drill->depth ? drill->entered_kind : drill->source;
}

/* Drops the steps from the current one on. */
void drill_ungroup(struct drill *drill);

/* Groups what is shown by a field of the listing, in place of any other. */
void drill_group(struct drill *drill, enum event_field field, struct text filter);

/* Goes into one of the current step's groups, whose value the caller has noted. */
void drill_enter(struct drill *drill, const struct group *group);

/* The field that a step groups by, in the listing as it is now, or in another. */
enum event_field drill_field(struct drill *drill, size_t step);
enum event_field drill_field_in(const struct drill *drill, size_t step, struct listing *listing);

bool drill_sums(const struct drill *drill, const char *own_name);
void drill_toggle_sum(struct drill *drill, const char *own_name);

/* Makes a loaded listing keep what passes the filters and lies in the entered groups. */
bool drill_narrow(const struct drill *drill, struct listing *listing,
                  const struct progress *progress);

/* For a pane's query: makes the listing keep what the entered groups hold in the pane's range, and
 * tells the pane of any filters that this took. What other panes had of it is then stale. */
bool drill_prepare(struct drill *drill, struct pane *pane, const struct progress *progress);

#endif
