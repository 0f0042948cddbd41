/* How long the program took to start: by the phases of its life cycle, and by what dyld did. */
#include "core/query/findings/sums.h"

#define MOST_TOLD 5

/* As in the table `dyld_images`. The others, such as dlopen, hold these. */
static const char *const image_phases[] = {"map image", "apply fixups", "objc init",
                                           "static initializer", "add-image callback"};

#define WHOLE_OF_DYLD "launch executable"

/* The sums' keys are strings. */
static void add_parts(struct inquiry *inquiry, struct event_sums *parts, const char *measure,
                      const char *heading, size_t most_told)
{
    event_sums_sort(parts);
    for (size_t i = 0; i < parts->count; i++) {
        const struct event_sum *part = &parts->items[i];
        const char *name = trace_string(inquiry->trace, part->key);
        struct finding *finding =
            add_figure(inquiry, TOPIC_LAUNCH, measure, int_value(part->total_ns), UNIT_NS, name);
        lead_to_mark(finding, LEADS_TO_EVENT, &part->longest);
        if (i < most_told)
            buffer_printf(tell(finding, heading, RANK_SECOND + (int)i), "%7s  %s",
                          format_duration(part->total_ns).text,
                          name[0] == '/' ? text_basename(text_of(name)).data : name);
    }
}

static void add_total(struct inquiry *inquiry, const char *measure, const char *heading,
                      enum lead lead, const struct instance *launch)
{
    const struct mark *mark = &launch->mark;
    const struct label process = owner_lookup(inquiry->trace, launch->owner).process;
    struct finding *finding = add_figure(inquiry, TOPIC_LAUNCH, measure,
                                         int_value(mark->duration_ns), UNIT_NS, process.text);
    lead_to_mark(finding, lead, mark);
    buffer_printf(tell(finding, heading, RANK_FIRST), "%s from %s%s%s",
                  format_duration(mark->duration_ns).text, moment_of(inquiry->trace, mark).text,
                  process.text[0] ? ", in " : "", process.text);
}

/* Marks sorted out by process, so that each of many launches looks only at its own. */
struct process_marks {
    ARRAY(struct marks) lists;
    struct map positions; /* by pid, from 1 */
};

static struct marks *marks_of(struct process_marks *all, struct trace *trace, owner_id owner)
{
    const uint64_t pid = (uint64_t)owner_lookup(trace, owner).pid;
    return MAP_ITEM(&all->positions, pid, &all->lists, (struct marks){0});
}

static void add_mark(struct process_marks *all, struct trace *trace, owner_id owner,
                     const struct mark *mark)
{
    struct marks *marks = marks_of(all, trace, owner);
    ARRAY_PUSH(marks, *mark);
}

static void process_marks_clear(struct process_marks *all)
{
    ARRAY_EACH (struct marks, marks, &all->lists)
        ARRAY_CLEAR(marks);
    ARRAY_CLEAR(&all->lists);
    map_clear(&all->positions);
}

/* Whether they are selected or not. */
static void read_lives(struct process_marks *lives, struct inquiry *inquiry, lane_id lane)
{
    struct merge merge = {0};
    process_marks_clear(lives);
    merge_add_tracks(&merge, trace_tracks(inquiry->trace, lane), ALL_TIME);
    for (const struct mark *mark; pace_step(&inquiry->pace) && (mark = merge_next(&merge));)
        add_mark(lives, inquiry->trace, event_of_mark(inquiry->trace, mark).owner, mark);
    merge_clear(&merge);
}

/* A program with no interface, or whose recording failed, is Initializing to the very end. */
static bool only_initializes(struct trace *trace, const struct mark *launch,
                             const struct marks *life)
{
    string_id last = 0;
    ARRAY_EACH (const struct mark, mark, life)
        if (mark_touches(mark, (struct range){mark_end(launch) - 1, ALL_TIME.end_ns}))
            last = mark->label;
    return text_starts_with(text_of(trace_string(trace, last)), "Initializing");
}

static void add_phases(struct inquiry *inquiry, const struct instance *launch,
                       const struct marks *periods)
{
    struct event_sums phases = {0};
    struct range_set covered = {0};
    for (size_t i = 0; i < periods->count && pace_step(&inquiry->pace); i++) {
        const struct mark *mark = &periods->items[i];
        if (mark->start_ns < launch->mark.start_ns || mark_end(mark) > mark_end(&launch->mark))
            continue;
        event_sum_add(event_sums_at(&phases, mark->label), mark);
        range_set_add(&covered, mark_range(mark));
    }
    add_parts(inquiry, &phases, "phase", "  by phase", phases.count > 1 ? MOST_TOLD : 0);
    range_set_tidy(&covered);
    const int64_t rest_ns = launch->mark.duration_ns - range_set_length(&covered);
    if (inquiry->is_whole && rest_ns > 0) {
        struct finding *finding =
            add_figure(inquiry, TOPIC_LAUNCH, "between_phases", int_value(rest_ns), UNIT_NS, NULL);
        if (rest_ns > launch->mark.duration_ns / 100)
            buffer_printf(tell(finding, "  by phase", RANK_SECOND), "%7s  between the phases",
                          format_duration(rest_ns).text);
    }
    ARRAY_CLEAR(&covered);
    event_sums_clear(&phases);
}

bool find_launches(struct inquiry *inquiry)
{
    struct instance_list launches = {0}, periods = {0};
    const bool is_done = gather_events(inquiry, "launch", &launches) &&
                         (!launches.count || gather_events(inquiry, "life-cycle-period", &periods));
    struct trace *trace = inquiry->trace;
    struct process_marks selected = {0}, lives = {0};
    ARRAY_EACH (const struct instance, period, &periods)
        add_mark(&selected, trace, period->owner, &period->mark);
    for (size_t i = 0; is_done && i < launches.count; i++) {
        const struct instance *launch = &launches.items[i];
        if (!i || launch->mark.lane != launch[-1].mark.lane)
            read_lives(&lives, inquiry, launch->mark.lane);
        if (only_initializes(trace, &launch->mark, marks_of(&lives, trace, launch->owner)))
            continue;
        add_total(inquiry, "total", "Launch", LEADS_TO_TIME, launch);
        add_phases(inquiry, launch, marks_of(&selected, trace, launch->owner));
    }
    process_marks_clear(&selected);
    process_marks_clear(&lives);
    ARRAY_CLEAR(&launches);
    ARRAY_CLEAR(&periods);
    return is_done;
}

static int compare_by_owner(const void *left, const void *right)
{
    const struct instance *a = left, *b = right;
    return a->owner != b->owner ? COMPARE(a->owner, b->owner) : mark_compare(&a->mark, &b->mark);
}

/* An initializer may load a library, whose own initializers then run within it. `outermost` holds,
 * by key, the position from 1 of the last event that counted. */
static void add_unless_nested(struct event_sums *sums, struct map *outermost, uint32_t key,
                              const struct instance_list *events, size_t position)
{
    const struct instance *event = &events->items[position];
    const uint32_t last = map_get(outermost, key);
    if (last && events->items[last - 1].owner == event->owner &&
        mark_end(&event->mark) <= mark_end(&events->items[last - 1].mark))
        return;
    map_put(outermost, key, (uint32_t)position + 1);
    event_sum_add(event_sums_at(sums, key), &event->mark);
}

bool find_dyld(struct inquiry *inquiry)
{
    struct trace *trace = inquiry->trace;
    struct instance_list events = {0};
    struct event_sums phases = {0}, images = {0};
    struct map outer_phases = {0}, outer_images = {0};
    struct instance slowest = {0};
    const bool is_done = gather_events(inquiry, "dyld", &events);
    ARRAY_SORT(&events, compare_by_owner);
    for (size_t i = 0; is_done && i < events.count && pace_step(&inquiry->pace); i++) {
        const struct event event = event_of_mark(trace, &events.items[i].mark);
        const char *phase = trace_string(trace, event.name);
        if (event.is_open)
            continue;
        if (strcmp(phase, WHOLE_OF_DYLD) != 0)
            add_unless_nested(&phases, &outer_phases, event.name, &events, i);
        else if (event.duration_ns > slowest.mark.duration_ns)
            slowest = events.items[i];
        if (event.message && TEXT_IS_ANY(text_of(phase), image_phases))
            add_unless_nested(&images, &outer_images, event.message, &events, i);
    }
    if (slowest.mark.duration_ns)
        add_total(inquiry, "dyld", "Launch in dyld", LEADS_TO_EVENT, &slowest);
    add_parts(inquiry, &phases, "dyld_phase", "dyld by phase", MOST_TOLD);
    add_parts(inquiry, &images, "dyld_image", "dyld by image", MOST_TOLD);
    map_clear(&outer_phases);
    map_clear(&outer_images);
    event_sums_clear(&phases);
    event_sums_clear(&images);
    ARRAY_CLEAR(&events);
    return is_done;
}
