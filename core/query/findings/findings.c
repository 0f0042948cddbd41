#include "core/query/findings/finder.h"

#define STAGE "Summing up"

/* Up to these, all the findings take less time than a frame may. */
#define FEW_EVENTS 50000
#define FEW_STACK_NODES 100000

/* More take too much of a frame's time to read. */
#define FEW_LANES 10000
#define FEW_STACK_FRAMES 10000

/* In the order that they are shown: what is wrong, where the time went, and then how far the
 * recording can be trusted. In a hurry, each may report its progress so many times, which is a few
 * milliseconds' work. A count, unlike a clock, gives the same frame every time. */
static const struct {
    bool (*find)(struct inquiry *inquiry);
    int reports;
    bool reads_all_lanes, reads_all_stack_frames;
} finders[] = {
    {find_hangs, 1, true},
    {find_hitches, 1, true},
    {find_launches, 1, true},
    {find_dyld, 1, true},
    {find_instruments, 4},
    {find_signposts, 64, true},
    {find_hot_code, 16, true, true},
    {find_stored_cpu, 4},
    {find_waits, 8, true},
    {find_memory, 1},
    {find_leaks, 1},
    {find_lacks, 1},
    {find_unnamed_images, 4},
    {find_foreign_signposts, 2},
    {find_recording, 1},
};

const char *topic_name(enum topic topic)
{
    static const char *const names[TOPIC_LIMIT] = {
        [TOPIC_HANGS] = "hangs",         [TOPIC_HITCHES] = "hitches",
        [TOPIC_LAUNCH] = "launch",       [TOPIC_INSTRUMENTS] = "instruments",
        [TOPIC_SIGNPOSTS] = "signposts", [TOPIC_CPU] = "cpu",
        [TOPIC_WAITS] = "waits",         [TOPIC_MEMORY] = "memory",
        [TOPIC_LEAKS] = "leaks",         [TOPIC_RECORDING] = "recording",
    };
    return names[topic];
}

struct finding *add_figure(struct inquiry *inquiry, enum topic topic, const char *measure,
                           struct value value, enum unit unit, const char *detail)
{
    struct findings *findings = inquiry->findings;
    ARRAY_PUSH(&findings->all, (struct finding){topic, measure, value, unit_name(unit),
                                                detail ? xstrdup(detail) : NULL});
    return &findings->all.items[findings->all.count - 1];
}

struct buffer *tell(struct finding *finding, const char *heading, int rank)
{
    finding->heading = label_printf("%s", heading);
    finding->rank = rank;
    return &finding->sentence;
}

void lead_to_mark(struct finding *finding, enum lead lead, const struct mark *mark)
{
    finding->lead = lead;
    finding->mark = *mark;
}

struct label moment_of(const struct trace *trace, const struct mark *mark)
{
    return format_time(mark->start_ns, CLAMP(range_length(trace->extent) / 100, 1, NS_PER_MS));
}

struct tally tally_selected(struct inquiry *inquiry, lane_id lane)
{
    const struct tracks tracks = trace_tracks(inquiry->trace, lane);
    struct tally sum = {0};
    ARRAY_EACH (const struct range, range, &inquiry->selection->time) {
        if (!pace_steps(&inquiry->pace, STEPS_PER_SEEK))
            break;
        const struct tally part = pyramid_sum(tracks, inquiry->is_whole ? ALL_TIME : *range);
        tally_add(&sum, &part);
    }
    return sum;
}

static void keep_first(struct findings *findings, size_t count)
{
    while (findings->all.count > count) {
        struct finding *last = &findings->all.items[--findings->all.count];
        free(last->detail);
        buffer_clear(&last->sentence);
    }
}

static bool spend_report(void *reports_left, const char *stage, double fraction)
{
    (void)stage;
    (void)fraction;
    return (*(int *)reports_left)-- > 0;
}

/* Reading them beforehand lets a key cut that short too. */
static bool read_lanes(const struct trace *trace, const struct progress *progress)
{
    if (!progress)
        return trace->is_watched || trace->stored_lane_limit <= FEW_LANES;
    struct pace pace = {progress, STAGE};
    for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit && pace_step(&pace); id++)
        trace_lane(trace, id);
    return !pace.is_cancelled;
}

static bool is_measured(bool (*find)(struct inquiry *inquiry))
{
    return find == find_launches || find == find_dyld || find == find_memory || find == find_leaks;
}

static bool has_few_stack_frames(struct trace *trace)
{
    return db_number(&trace->db, "SELECT max(id) FROM ls_frame") <= FEW_STACK_FRAMES;
}

/* With no progress, it is in a hurry. */
static bool run_finders(struct findings *findings, const struct selection *selection,
                        struct stack_table *stacks, const struct progress *progress,
                        bool only_measured)
{
    struct trace *trace = selection->trace;
    struct inquiry inquiry = {findings, selection, trace, stacks,
                              .has_all_owners = selection_has_all_owners(selection)};
    inquiry.is_whole =
        inquiry.has_all_owners &&
        range_set_overlap(&selection->time, trace->extent) == range_length(trace->extent);
    findings_clear(findings);
    findings->is_complete = true;
    const bool has_lanes = read_lanes(trace, progress);
    const bool may_read_frames = progress || trace->is_watched || has_few_stack_frames(trace);
    for (size_t i = 0; i < COUNT_OF(finders); i++) {
        if (only_measured && !is_measured(finders[i].find))
            continue;
        const size_t count = findings->all.count;
        int reports_left = finders[i].reports;
        const struct progress ration = {spend_report, &reports_left};
        inquiry.pace = (struct pace){progress ? progress : &ration, STAGE};
        const bool is_too_slow = (finders[i].reads_all_lanes && !has_lanes) ||
                                 (finders[i].reads_all_stack_frames && !may_read_frames);
        if (is_too_slow || !finders[i].find(&inquiry) || inquiry.pace.is_cancelled) {
            keep_first(findings, count);
            findings->is_complete = false;
        }
    }
    for (uint32_t i = 0; i < findings->all.count; i++)
        if (findings->all.items[i].sentence.length)
            ARRAY_PUSH(&findings->told, i);
    return findings->is_complete;
}

bool findings_find(struct findings *findings, const struct selection *selection,
                   struct stack_table *stacks, const struct progress *progress)
{
    return run_finders(findings, selection, stacks, progress, false);
}

bool findings_find_measured(struct findings *findings, const struct selection *selection,
                            struct stack_table *stacks, const struct progress *progress)
{
    return run_finders(findings, selection, stacks, progress, true);
}

void findings_find_quickly(struct findings *findings, const struct selection *selection,
                           struct stack_table *stacks)
{
    struct trace *trace = selection->trace;
    const bool is_small = !trace->is_growing && trace->stored_lane_limit <= FEW_LANES &&
                          trace_lane(trace, ROOT_LANE)->event_count <= FEW_EVENTS &&
                          db_number(&trace->db, "SELECT max(id) FROM ls_node") <= FEW_STACK_NODES &&
                          has_few_stack_frames(trace);
    run_finders(findings, selection, stacks, is_small ? &(struct progress){0} : NULL, false);
}

void findings_clear(struct findings *findings)
{
    keep_first(findings, 0);
    ARRAY_CLEAR(&findings->all);
    ARRAY_CLEAR(&findings->told);
    findings->is_complete = false;
}

const struct finding *findings_first(const struct findings *findings, enum topic topic,
                                     const char *measure)
{
    ARRAY_EACH (const struct finding, finding, &findings->all)
        if (finding->topic == topic && strcmp(finding->measure, measure) == 0)
            return finding;
    return NULL;
}
