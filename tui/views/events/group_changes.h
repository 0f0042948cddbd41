/* The groups of a drill's step beside the baseline's, and their columns. */
#ifndef TUI_VIEWS_EVENTS_GROUP_CHANGES_H
#define TUI_VIEWS_EVENTS_GROUP_CHANGES_H

#include "core/query/compare/sides.h"
#include "tui/views/events/drill.h"
#include "tui/views/events/group_rows.h"
#include "tui/widgets/change_columns.h"

/* It begins with a group, so that it can stand for one as a pane's item. */
struct group_change {
    struct group after, before; /* one may have no example; `after` always has the identity */
    figure_id figure, unended;  /* either may be none */
};

enum group_measure {
    MEASURE_COUNT,
    MEASURE_MEAN,
    MEASURE_WEIGHT,
};

/* Zeroed, it is empty. It must stay where it is. */
struct group_changes {
    struct group_table *table; /* of the new side */
    struct listing old_listing;
    struct grouping old_grouping;
    struct group_table old_table;

    ARRAY(struct group_change) list;
    enum group_measure measure;
    struct comparison comparison;
    struct change_scale scale;
};

/* Groups the baseline's events as the table's are. False with no error if it was cancelled. */
bool group_changes_build(struct group_changes *changes, struct group_table *table,
                         const struct drill *drill, struct app *app, const struct sides *sides,
                         const struct progress *progress, struct error *error);
void group_changes_clear(struct group_changes *changes);

struct rows group_change_rows(struct group_changes *changes);
void group_change_write_details(struct sheet *sheet, struct group_changes *changes,
                                const struct group_change *change);

#endif
