#include "core/query/events/groups.h"

#include "core/base/arith.h"
#include "core/query/events/group_keys.h"

#include <math.h>

#define STEPS_PER_FIELD 16

static const struct listed_event *member(const struct grouping *grouping, size_t index)
{
    return &grouping->listing->events.items[grouping->members.items[index]];
}

static bool is_finished_span(const struct listed_event *event)
{
    return event->shape == MARK_SPAN && !event->is_open;
}

/* Its spans come after its other members. */
static size_t first_span(const struct group *group)
{
    return group->first_member + (size_t)(group->point_count + group->open_count);
}

/* ---- Finding each event's group ---- */

/* Splits the groups by one more column. `numbers` has each event's group, by its position. */
static void split(struct grouping *grouping, enum event_field field, uint64_t *numbers,
                  struct pace *pace)
{
    struct key_reader reader = key_reader_of(grouping->listing, field, pace);
    struct map parts = {0}; /* by the group and the value, from 1 */
    uint64_t *wholes = xcalloc(grouping->groups.count, sizeof *wholes); /* their identities */
    ARRAY_EACH (const struct group, group, &grouping->groups)
        wholes[group->number] = group->identity;
    grouping->groups.count = 0;
    for (size_t i = 0; i < grouping->members.count && pace_step(pace); i++) {
        uint64_t *number = &numbers[grouping->members.items[i]];
        const uint32_t value = key_reader_number(&reader, grouping->members.items[i]);
        const uint64_t key = map_key((uint32_t)*number, value);
        uint32_t part = map_get(&parts, key);
        if (!part) {
            const uint64_t identity =
                hash_combine(wholes[*number], hash_text(interner_key(&reader.spellings, value)));
            part = (uint32_t)grouping->groups.count + 1;
            ARRAY_PUSH(&grouping->groups,
                       (struct group){.identity = identity | 1, .number = part - 1});
            map_put(&parts, key, part);
        }
        *number = part - 1;
    }
    free(wholes);
    map_clear(&parts);
    key_reader_clear(&reader);
}

/* Counters differ in their units, so only the values of one are summed. */
static void add_level(struct group *group, const struct listed_event *event)
{
    const bool is_first = !group->example;
    group->has_levels = is_first || (group->has_levels && event->lane == group->example->lane);
    group->least_level = is_first ? event->level : MIN(group->least_level, event->level);
    group->greatest_level = is_first ? event->level : MAX(group->greatest_level, event->level);
    group->level_sum += event->level;
}

static void count_members(struct grouping *grouping, const uint64_t *numbers)
{
    const struct listing *listing = grouping->listing;
    const bool has_weights = is_kind_of_samples(listing->source.kind);
    ARRAY_EACH (const uint32_t, position, &grouping->members) {
        const struct listed_event *event = &listing->events.items[*position];
        struct group *group = &grouping->groups.items[numbers[*position]];
        const bool is_span = is_finished_span(event);
        const bool is_open = event->is_open || event->shape == MARK_STUB;
        const int64_t length_ns = is_span ? event->duration_ns : 0;
        group->span_count += is_span;
        group->open_count += is_open;
        group->point_count += !is_span && !is_open;
        group->total_ns = saturating_add(group->total_ns, length_ns);
        if (has_weights)
            group->weight = saturating_add(group->weight, event->weight);
        if (listing->source.kind == LANE_COUNTER)
            add_level(group, event);
        if (!group->example || (is_span && (group->span_count == 1 || length_ns > group->max_ns))) {
            group->example = event;
            group->max_ns = length_ns;
        }
    }
    size_t first_member = 0;
    ARRAY_EACH (struct group, group, &grouping->groups) {
        group->first_member = first_member;
        first_member += (size_t)group_count(group);
    }
}

static void sort_members(struct grouping *grouping, const uint64_t *numbers, struct pace *pace)
{
    const struct listing *listing = grouping->listing;
    uint64_t *lengths = xcalloc(listing->events.count, sizeof *lengths);
    ARRAY_EACH (const uint32_t, position, &grouping->members)
        if (is_finished_span(&listing->events.items[*position]))
            lengths[*position] = (uint64_t)listing->events.items[*position].duration_ns + 1;
    radix_sort(&grouping->members, lengths, pace);
    free(lengths);
    radix_sort(&grouping->members, numbers, pace);
}

/* ---- Measuring ---- */

static void measure_lengths(struct grouping *grouping, struct group *group)
{
    const size_t first = first_span(group), count = (size_t)group->span_count;
    group->min_ns = member(grouping, first)->duration_ns;
    group->median_ns = (member(grouping, first + (count - 1) / 2)->duration_ns +
                        member(grouping, first + count / 2)->duration_ns) /
                       2;
    group->p95_ns = member(grouping, first + (count * 95 + 99) / 100 - 1)->duration_ns;
    grouping->shortest_ns = MIN(grouping->shortest_ns, group->min_ns);
    grouping->longest_ns = MAX(grouping->longest_ns, group->max_ns);

    const double mean_ns = (double)group->total_ns / (double)count;
    double squares = 0;
    for (size_t i = first; i < first + count; i++) {
        const double distance_ns = (double)member(grouping, i)->duration_ns - mean_ns;
        squares += distance_ns * distance_ns;
    }
    group->deviation_ns = count > 1 ? sqrt(squares / (double)(count - 1)) : 0;
}

/* Times that are not in one unit cannot be summed, so then the exact ones stand alone. */
static void add_cpu(struct group *group, const struct trace *trace, const struct thread_time *time)
{
    if (!time->basis)
        return;
    if (group->cpu_basis && basis_unit(trace, group->cpu_basis) != basis_unit(trace, time->basis)) {
        if (time->basis == BASIS_ESTIMATED)
            return;
        group->cpu = 0;
        group->cpu_basis = BASIS_NONE;
    }
    group->cpu = saturating_add(group->cpu, time->in_state[STATE_RUNNING]);
    group->cpu_basis = MAX(group->cpu_basis, time->basis);
}

struct thread_share {
    owner_id thread;
    struct range_set time;
};

static void measure_cpu(const struct grouping *grouping, struct group *group,
                        const struct selection *selection, struct pace *pace)
{
    ARRAY(struct thread_share) shares = {0};
    struct map positions = {0};
    for (size_t i = 0; i < (size_t)group->span_count; i++) {
        const struct listed_event *span = member(grouping, first_span(group) + i);
        const owner_id thread = listing_facts(grouping->listing, span).owner;
        struct thread_share *share =
            MAP_ITEM(&positions, thread, &shares, (struct thread_share){thread});
        range_set_add(&share->time, listed_range(span));
    }
    ARRAY_EACH (struct thread_share, share, &shares) {
        range_set_tidy(&share->time);
        const struct thread_time time =
            thread_time_during(selection, share->thread, &share->time, pace);
        add_cpu(group, selection->trace, &time);
        ARRAY_CLEAR(&share->time);
    }
    ARRAY_CLEAR(&shares);
    map_clear(&positions);
}

static double real_of(struct value value)
{
    return value.type == VALUE_REAL ? value.real : (double)value.integer;
}

/* Whole numbers stay exact for as long as they fit. */
static struct value add_values(struct value sum, struct value term)
{
    int64_t whole;
    if (term.type != VALUE_INTEGER && term.type != VALUE_REAL)
        return sum;
    if (sum.type == VALUE_NULL)
        return term;
    if (sum.type == VALUE_INTEGER && term.type == VALUE_INTEGER &&
        !__builtin_add_overflow(sum.integer, term.integer, &whole))
        return int_value(whole);
    return real_value(real_of(sum) + real_of(term));
}

static void sum_fields(struct grouping *grouping, const uint64_t *numbers, struct pace *pace)
{
    struct listing *listing = grouping->listing;
    const size_t width = grouping->summed.count;
    struct buffer scratch = {0};
    ARRAY_RESIZE(&grouping->sums, grouping->groups.count * width);
    for (size_t i = 0; i < listing->kept.count && pace_steps(pace, STEPS_PER_FIELD); i++) {
        const uint32_t position = listing->kept.items[i];
        const struct event_facts facts = listing_facts(listing, &listing->events.items[position]);
        if (listing_holds_totals(listing, &facts))
            continue;
        struct value *sums = &grouping->sums.items[numbers[position] * width];
        for (size_t column = 0; column < width; column++)
            sums[column] =
                add_values(sums[column], listing_value(listing, &facts,
                                                       grouping->summed.items[column], &scratch));
    }
    buffer_clear(&scratch);
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    if (a->total_ns != b->total_ns)
        return COMPARE(b->total_ns, a->total_ns);
    if (a->weight != b->weight)
        return COMPARE(b->weight, a->weight);
    if (a->point_count != b->point_count)
        return COMPARE(b->point_count, a->point_count);
    const int order = COMPARE(a->example->lane, b->example->lane);
    return order ? order : COMPARE(a->number, b->number);
}

static void measure(struct grouping *grouping, const uint64_t *numbers,
                    const struct selection *selection, struct pace *pace)
{
    const bool has_cpu = grouping->listing->source.kind == LANE_SIGNPOSTS;
    listing_find_open(grouping->listing);
    count_members(grouping, numbers);
    sort_members(grouping, numbers, pace);
    if (has_cpu || grouping->summed.count)
        listing_load_facts(grouping->listing, pace);
    if (grouping->summed.count)
        sum_fields(grouping, numbers, pace);
    ARRAY_EACH (struct group, group, &grouping->groups) {
        if (!pace_step(pace))
            return;
        if (group->span_count)
            measure_lengths(grouping, group);
        if (has_cpu)
            measure_cpu(grouping, group, selection, pace);
    }
    ARRAY_SORT(&grouping->groups, compare_groups);
}

bool grouping_build(struct grouping *grouping, const struct selection *selection,
                    const struct progress *progress)
{
    const struct listing *listing = grouping->listing;
    struct pace pace = {progress, "Grouping"};
    grouping->groups.count = grouping->members.count = grouping->sums.count = 0;
    grouping->shortest_ns = TIME_LIMIT_NS;
    grouping->longest_ns = 0;
    if (!listing->kept.count)
        return true;
    ARRAY_RESIZE(&grouping->members, listing->kept.count);
    memcpy(grouping->members.items, listing->kept.items, listing->kept.count * sizeof(uint32_t));

    uint64_t *numbers = xcalloc(listing->events.count, sizeof *numbers);
    ARRAY_PUSH(&grouping->groups, (struct group){.identity = 1});
    for (size_t i = 0; i < grouping->keys.count && !pace.is_cancelled; i++)
        split(grouping, grouping->keys.items[i], numbers, &pace);
    if (!pace.is_cancelled)
        measure(grouping, numbers, selection, &pace);
    free(numbers);
    if (pace.is_cancelled)
        grouping->groups.count = 0;
    return !pace.is_cancelled;
}

void grouping_clear(struct grouping *grouping)
{
    ARRAY_CLEAR(&grouping->keys);
    ARRAY_CLEAR(&grouping->summed);
    ARRAY_CLEAR(&grouping->groups);
    ARRAY_CLEAR(&grouping->members);
    ARRAY_CLEAR(&grouping->sums);
}

bool field_list_has(const struct field_list *list, enum event_field field)
{
    ARRAY_EACH (const enum event_field, known, list)
        if (*known == field)
            return true;
    return false;
}

/* Most numbers in fields are ids, addresses, flags and rates, whose sums are nonsense. */
static bool is_amount(const struct own_field *field)
{
    static const char *const endings[] = {"bytes", "Bytes", "size", "count", "packets"};
    if (field->notation <= NOTATION_NUMBER && TEXT_ENDS_WITH_ANY(text_of(field->name), endings))
        return field->is_numeric;
    return field->notation == NOTATION_BYTES && field->is_numeric;
}

void grouping_sum_amounts(struct grouping *grouping)
{
    for (size_t i = 0; i < grouping->listing->own_fields.count; i++) {
        const enum event_field field = (enum event_field)(FIELD_OWN + i);
        if (is_amount(listing_own_field(grouping->listing, field)) &&
            !field_list_has(&grouping->summed, field))
            ARRAY_PUSH(&grouping->summed, field);
    }
}

struct value group_sum(const struct grouping *grouping, const struct group *group, size_t column)
{
    return group->example ? grouping->sums.items[group->number * grouping->summed.count + column]
                          : NULL_VALUE;
}

static size_t count_spans_under(const struct grouping *grouping, const struct group *group,
                                double length_ns)
{
    size_t low = 0;
    for (size_t high = (size_t)group->span_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if ((double)member(grouping, first_span(group) + middle)->duration_ns < length_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void group_histogram(const struct grouping *grouping, const struct group *group,
                     int64_t shortest_ns, int64_t longest_ns, int64_t *bins, size_t bin_count)
{
    const double low_ns = (double)MAX(shortest_ns, 1), high_ns = (double)MAX(longest_ns, 1);
    size_t counted = 0;
    for (size_t bin = 1; bin <= bin_count; bin++) {
        const double edge_ns = low_ns * pow(high_ns / low_ns, (double)bin / (double)bin_count);
        const size_t under =
            count_spans_under(grouping, group, bin < bin_count ? edge_ns : INFINITY);
        bins[bin - 1] = (int64_t)(under - counted);
        counted = under;
    }
}
