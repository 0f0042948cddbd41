/* The columns of groups, for view 4 and for the `events` and `signposts` reports. */
#ifndef TUI_VIEWS_EVENTS_GROUP_ROWS_H
#define TUI_VIEWS_EVENTS_GROUP_ROWS_H

#include "core/query/events/groups.h"
#include "tui/views/events/event_rows.h"

/* Start with only `grouping` set. */
struct group_table {
    const struct grouping *grouping;
    struct event_table events;
    struct map name_uses;       /* how many signposts have each name */
    ARRAY(char *) sum_headings; /* a field and a title for each sum */
};

/* Call it again whenever the groups have changed. */
struct rows group_rows(struct group_table *table);
void group_table_clear(struct group_table *table);

/* Whether each group is one signpost. */
bool grouping_is_of_signposts(const struct grouping *grouping);

/* Adds a group's value in one of its columns, as people see it. */
void group_add_value(struct buffer *out, struct group_table *table, const struct group *group,
                     enum event_field field);

/* Adds the one column that names a group on screen. */
void group_add_name(struct row *row, struct group_table *table, const struct group *group);

#define MAX_HISTOGRAM_BINS 40

/* Adds a character for each bin of the group's lengths. */
void group_add_histogram(struct buffer *out, const struct grouping *grouping,
                         const struct group *group, struct range lengths, size_t bin_count);

#endif
