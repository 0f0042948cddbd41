/* A listing's events summed by the values in some of its columns, as SQL's GROUP BY would.
 *
 * An event that touches the range counts whole, since the median of clipped lengths would describe
 * the range and not the work. */
#ifndef CORE_QUERY_EVENTS_GROUPS_H
#define CORE_QUERY_EVENTS_GROUPS_H

#include "core/query/events/listing.h"
#include "core/query/thread_time.h"

struct group {
    /* The longest of its events, and of equals the first. It gives the group's values. */
    const struct listed_event *example;
    uint64_t identity; /* the same for those values in another listing; never 0 */

    int64_t point_count, open_count; /* the open ones never ended */
    int64_t span_count;              /* the lengths below are of these alone */
    int64_t total_ns, min_ns, median_ns, p95_ns, max_ns;
    double deviation_ns; /* the sample standard deviation; 0 for fewer than two */
    int64_t weight;      /* of samples */

    bool has_levels; /* its events are the values of one counter */
    double least_level, greatest_level, level_sum;

    /* For signposts: the running time of the threads that began them, with a thread's overlaps
     * counted once. */
    int64_t cpu;
    enum basis cpu_basis; /* see basis_unit() */

    /* Private. */
    uint32_t number;
    size_t first_member;
};

static inline int64_t group_count(const struct group *group)
{
    return group->point_count + group->open_count + group->span_count;
}

struct field_list {
    enum event_field *items;
    size_t count, capacity;
};

bool field_list_has(const struct field_list *list, enum event_field field);

/* Set the first three members. The groups last as long as the listing's events. */
struct grouping {
    struct listing *listing;
    struct field_list keys;
    struct field_list summed; /* own fields */

    ARRAY(struct group) groups;      /* by total, and then by weight or count */
    int64_t shortest_ns, longest_ns; /* of all their spans */

    /* Private. */
    struct positions members; /* group by group, and within each by length */
    ARRAY(struct value) sums;
};

/* Replaces the groups with those of the events that the listing keeps. The selection serves only to
 * find the threads' lanes. */
bool grouping_build(struct grouping *grouping, const struct selection *selection,
                    const struct progress *progress);
void grouping_clear(struct grouping *grouping);

/* Adds the own fields whose sums mean something, such as bytes, to those that are summed. */
void grouping_sum_amounts(struct grouping *grouping);

/* The sum of `summed.items[column]`; null if none of the group's events has a number there. */
struct value group_sum(const struct grouping *grouping, const struct group *group, size_t column);

/* Counts the group's spans in bins that each cover the same ratio of lengths. The first and the
 * last also take what lies beyond them. */
void group_histogram(const struct grouping *grouping, const struct group *group,
                     int64_t shortest_ns, int64_t longest_ns, int64_t *bins, size_t bin_count);

/* Keeps the events of one group. `key` is what listing_spell() gave for one of them. */
bool listing_keep_group(struct listing *listing, enum event_field field, struct text key,
                        const struct progress *progress);

#endif
