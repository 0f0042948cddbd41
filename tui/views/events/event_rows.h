/* The columns of events, for view 4 and the `events` report. */
#ifndef TUI_VIEWS_EVENTS_EVENT_ROWS_H
#define TUI_VIEWS_EVENTS_EVENT_ROWS_H

#include "core/query/events/listing.h"
#include "tui/cli/row.h"

/* Start with only `listing` set. */
struct event_table {
    struct listing *listing;
    uint32_t hidden_fields; /* a bit for each that would only repeat a heading */
    struct buffer scratch;
};

/* Those that the listing keeps. On screen, the position of a column is its enum event_field. */
struct rows event_rows(struct event_table *table);

/* Its `field` is NULL if these events have no such column for scripts. */
struct column event_column(const struct listing *listing, enum event_field field);

/* The field that scripts know by that name, or false. */
bool event_column_find(const struct listing *listing, const char *name, enum event_field *field);

/* Its text is valid until the table is next used. */
struct row_cell event_cell(struct event_table *table, const struct listed_event *event,
                           enum event_field field);

/* For samples that lie in that lane. */
struct row_cell sample_weight_cell(const struct trace *trace, lane_id lane, int64_t weight);

/* A value of an own field, or a sum of them. */
struct row_cell own_field_cell(const struct own_field *field, struct value value);

#endif
