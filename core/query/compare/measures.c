#include "core/query/compare/measures.h"

#include "core/base/arith.h"
#include "core/query/events/during.h"
#include "core/query/findings/findings.h"
#include "core/query/memory/during.h"

#include <math.h>

static struct spread spread_of_instances(const struct instance_list *instances)
{
    struct instance_list in_order = {0};
    ARRAY_EACH (const struct instance, instance, instances)
        ARRAY_PUSH(&in_order, *instance);
    instances_drop_repeats(&in_order);
    struct measurements lengths = {0};
    ARRAY_EACH (const struct instance, instance, &in_order)
        ARRAY_PUSH(&lengths, (double)instance->mark.duration_ns);
    const struct spread spread = spread_of_series(lengths.items, lengths.count);
    ARRAY_CLEAR(&lengths);
    ARRAY_CLEAR(&in_order);
    return spread;
}

struct recording recording_of(enum recording_side side, const struct selection *selection,
                              const struct instance_list *instances)
{
    return (struct recording){side, exposure_of(selection, (double)instances->count),
                              spread_of_instances(instances)};
}

/* ---- Instances ---- */

struct instance_series {
    const struct listed_event *first;
    struct measurements lengths; /* in time order */
    int64_t longest_ns;
    int64_t open_count, first_open_ns;
};

static struct figure_name name_of_series(struct trace *trace, const struct listed_event *event)
{
    const struct lane *lane = trace_lane(trace, event->lane);
    if (lane->kind != LANE_SIGNPOSTS)
        return (struct figure_name){FIGURE_EVENT, "mean",
                                    event->label ? trace_string(trace, event->label) : lane->title};
    const struct signpost_name name = signpost_name_of(trace, event->lane);
    return (struct figure_name){FIGURE_SIGNPOST, "mean", trace_string(trace, name.name),
                                .subsystem = trace_string(trace, name.subsystem),
                                .category = trace_string(trace, name.category)};
}

static void note_instance(struct instance_series *series, const struct listed_event *event)
{
    if (event->is_open || event->shape == MARK_STUB) {
        if (!series->open_count++)
            series->first_open_ns = event->start_ns;
    } else if (event->shape == MARK_SPAN) {
        ARRAY_PUSH(&series->lengths, (double)event->duration_ns);
        series->longest_ns = MAX(series->longest_ns, event->duration_ns);
    }
}

static struct reading read_unended(const struct comparison *comparison, const struct trace *trace,
                                   const struct instance_series *series)
{
    const int64_t open_ns = series->open_count ? trace->extent.end_ns - series->first_open_ns : 0;
    const bool is_certain =
        !series->lengths.count || comparison_latest(comparison)->exposure.ending == ENDING_EXITED;
    const bool is_overdue = is_certain || open_ns / OVERDUE_FACTOR > series->longest_ns;
    const double unended = is_overdue ? (double)series->open_count : 0;
    return (struct reading){
        .value = unended,
        .squares = unended,
        .instance_count = (double)series->lengths.count + (double)series->open_count,
        .longest_ns = is_overdue ? series->longest_ns : MAX(series->longest_ns, open_ns),
        .open_ns = is_certain ? INT64_MAX : open_ns};
}

static struct length_figures add_series(struct comparison *comparison, struct trace *trace,
                                        const struct instance_series *series,
                                        struct figure_name name)
{
    struct length_figures figures = {0};
    struct figure like = {name, MODEL_MEAN, UNIT_NS};
    const struct spread lengths = spread_of_series(series->lengths.items, series->lengths.count);
    if (series->lengths.count)
        figures.mean = comparison_add_reading(
            comparison, &like, (struct reading){.value = lengths.mean, .lengths = lengths});

    /* A thread that is parked in a system call at the end is not at fault. */
    if (like.name.kind == FIGURE_EVENT &&
        strcmp(lane_event_kind(trace, series->first->lane), "slice") != 0)
        return figures;
    like = (struct figure){like.name, MODEL_UNENDED, UNIT_COUNT};
    like.name.measure = "unended";
    const struct reading reading = read_unended(comparison, trace, series);
    figures.unended = comparison_add_reading(comparison, &like, reading);
    return figures;
}

static int compare_positions(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

struct length_figures measure_group(struct comparison *comparison, const struct grouping *grouping,
                                    const struct group *group, const char *name)
{
    struct trace *trace = grouping->listing->frames->trace;
    struct instance_series series = {group->example};
    struct positions in_order = {0};
    for (size_t i = 0; i < (size_t)group_count(group); i++)
        ARRAY_PUSH(&in_order, grouping->members.items[group->first_member + i]);
    ARRAY_SORT(&in_order, compare_positions);
    ARRAY_EACH (const uint32_t, position, &in_order)
        note_instance(&series, &grouping->listing->events.items[*position]);
    struct length_figures figures = {0};
    if (group->span_count || group->open_count)
        figures = add_series(
            comparison, trace, &series,
            (struct figure_name){name_of_series(trace, group->example).kind, "mean", name});
    ARRAY_CLEAR(&series.lengths);
    ARRAY_CLEAR(&in_order);
    return figures;
}

void measure_instances(struct comparison *comparison, struct listing *listing)
{
    struct trace *trace = listing->frames->trace;
    ARRAY(struct instance_series) all = {0};
    struct map positions = {0};
    listing_find_open(listing);
    ARRAY_EACH (const uint32_t, kept, &listing->kept) {
        const struct listed_event *event = &listing->events.items[*kept];
        const bool is_open = event->is_open || event->shape == MARK_STUB;
        if (!is_open && event->shape != MARK_SPAN)
            continue;
        const bool goes_by_lane = listing->source.kind == LANE_SIGNPOSTS || !event->label;
        const uint64_t key = goes_by_lane ? map_key(event->lane, 0) : event->label;
        note_instance(MAP_ITEM(&positions, key, &all, (struct instance_series){event}), event);
    }
    ARRAY_EACH (struct instance_series, series, &all) {
        add_series(comparison, trace, series, name_of_series(trace, series->first));
        ARRAY_CLEAR(&series->lengths);
    }
    ARRAY_CLEAR(&all);
    map_clear(&positions);
}

/* ---- Hangs, launches and memory ---- */

static void add_stalls(struct comparison *comparison, enum figure_kind kind, const char *name,
                       const struct instance_list *stalls)
{
    const double count = (double)stalls->count;
    struct reading total = {0}, longest = {0};
    ARRAY_EACH (const struct instance, stall, stalls) {
        const double length_ns = (double)stall->mark.duration_ns;
        total.value += length_ns;
        total.squares += length_ns * length_ns;
        longest.value = fmax(longest.value, length_ns);
    }
    comparison_add_reading(comparison,
                           &(struct figure){{kind, "count", name}, MODEL_SUM, UNIT_COUNT},
                           (struct reading){.value = count, .squares = count});
    comparison_add_reading(comparison, &(struct figure){{kind, "total", name}, MODEL_SUM, UNIT_NS},
                           total);
    if (!stalls->count)
        return;
    const struct spread lengths = spread_of_instances(stalls);
    comparison_add_reading(comparison, &(struct figure){{kind, "mean", name}, MODEL_MEAN, UNIT_NS},
                           (struct reading){.value = lengths.mean, .lengths = lengths});
    comparison_add_reading(
        comparison, &(struct figure){{kind, "longest", name}, MODEL_SINGLE, UNIT_NS}, longest);
}

/* The export of a program that never stalled has no rows, and so no lane. */
static bool has_empty_table(const struct trace *trace, const char *name)
{
    ARRAY_EACH (const struct warning_info, note, &trace->warnings)
        if (strcmp(note->name, "table-empty") == 0 && strstr(note->detail, name))
            return true;
    return false;
}

bool measure_stalls(struct comparison *comparison, const struct selection *selection,
                    const struct progress *progress)
{
    bool is_done = true;
    for (enum figure_kind kind = FIGURE_HANGS; is_done && kind <= FIGURE_HITCHES; kind++) {
        struct instance_list stalls = {0};
        struct error lack = {0};
        if (during_instances(&stalls, selection, figure_kind_name(kind), progress, &lack) ||
            (error_is_set(&lack) && has_empty_table(selection->trace, figure_kind_name(kind))))
            add_stalls(comparison, kind, kind == FIGURE_HANGS ? "Hangs" : "Hitches", &stalls);
        else
            is_done = error_is_set(&lack);
        ARRAY_CLEAR(&stalls);
    }
    return is_done;
}

static double number_of(const struct finding *finding)
{
    return finding->value.type == VALUE_REAL ? finding->value.real : (double)finding->value.integer;
}

bool measure_findings(struct comparison *comparison, const struct selection *selection,
                      struct stack_table *stacks, const struct progress *progress)
{
    /* With no name, the finding's detail gives one. A part follows its whole. */
    static const struct {
        enum topic topic;
        bool is_part;
        struct figure figure;
    } wanted[] = {
        {TOPIC_LAUNCH, false, {{FIGURE_LAUNCH, "total", "Launch"}, MODEL_SINGLE, UNIT_NS}},
        {TOPIC_LAUNCH, true, {{FIGURE_LAUNCH, "phase"}, MODEL_SINGLE, UNIT_NS}},
        {TOPIC_LAUNCH, false, {{FIGURE_LAUNCH, "dyld", "Launch"}, MODEL_SINGLE, UNIT_NS}},
        {TOPIC_LAUNCH, true, {{FIGURE_LAUNCH, "dyld_phase"}, MODEL_SINGLE, UNIT_NS}},
        {TOPIC_MEMORY, false, {{FIGURE_MEMORY, "peak", "Memory"}, MODEL_SINGLE, UNIT_BYTES}},
        {TOPIC_LEAKS, false, {{FIGURE_LEAKS, "count", "Leaks"}, MODEL_STOCK, UNIT_COUNT}},
        {TOPIC_LEAKS, false, {{FIGURE_LEAKS, "bytes", "Leaks"}, MODEL_SINGLE, UNIT_BYTES}},
    };
    struct findings findings = {0};
    const bool is_found = findings_find_measured(&findings, selection, stacks, progress);
    figure_id whole = 0;
    for (size_t i = 0; is_found && i < COUNT_OF(wanted); i++) {
        whole = wanted[i].is_part ? whole : 0;
        ARRAY_EACH (const struct finding, finding, &findings.all) {
            struct figure like = wanted[i].figure;
            if (finding->topic != wanted[i].topic || finding->value.type == VALUE_NULL ||
                strcmp(finding->measure, like.name.measure) != 0)
                continue;
            like.name.name = like.name.name ? like.name.name : finding->detail;
            like.whole = wanted[i].is_part ? whole : 0;
            const double value = number_of(finding);
            const figure_id id = comparison_add_reading(
                comparison, &like, (struct reading){.value = value, .squares = value});
            whole = wanted[i].is_part ? whole : id;
        }
    }
    findings_clear(&findings);
    return is_found;
}

/* The blocks of one category are taken to be of one size, as those of the heap are. */
static struct reading reading_of_blocks(struct memory_amount amount)
{
    const double bytes = (double)amount.bytes;
    return (struct reading){.value = bytes,
                            .squares = bytes * bytes / fmax(fabs((double)amount.count), 1)};
}

static void add_categories(struct comparison *comparison, const struct memory_categories *found,
                           enum lifespan lifespan)
{
    const struct memory_category *rows = found->rows.items;
    const bool is_stock = lifespan == LIFESPAN_PERSISTENT;
    struct figure like = {{FIGURE_MEMORY, is_stock ? "persistent" : "allocated", rows[0].name},
                          is_stock ? MODEL_STOCK : MODEL_SUM,
                          UNIT_BYTES};
    struct reading all = reading_of_blocks(rows[0].figures.of[lifespan]);
    if (found->rows.count > found->sum_count)
        all.squares = 0;
    for (size_t i = found->sum_count; i < found->rows.count; i++)
        all.squares += reading_of_blocks(rows[i].figures.of[lifespan]).squares;
    like.whole = comparison_add_reading(comparison, &like, all);
    like.is_share = true;
    for (size_t i = found->sum_count; i < found->rows.count; i++) {
        like.name.name = rows[i].name;
        if (rows[i].figures.of[lifespan].bytes)
            comparison_add_reading(comparison, &like,
                                   reading_of_blocks(rows[i].figures.of[lifespan]));
    }
}

bool measure_allocations(struct comparison *comparison, const struct selection *selection,
                         const struct progress *progress)
{
    if (memory_level(selection->trace) == LEVEL_NONE)
        return true;
    struct memory_categories found = {0};
    const struct memory_answer answer = memory_categories_during(
        selection->trace, &(struct memory_filter){ALL_TIME}, &selection->time, progress, &found);
    if (found.rows.count) {
        add_categories(comparison, &found, LIFESPAN_PERSISTENT);
        add_categories(comparison, &found, LIFESPAN_ALL);
    }
    memory_categories_clear(&found);
    return answer.status != MEMORY_CANCELLED;
}
