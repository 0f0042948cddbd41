/* Each event becomes a row of its table, and a mark on the lane where it belongs. */
#include "core/base/arith.h"
#include "core/store/format.h"
#include "core/write/internal.h"

#include <inttypes.h>
#include <math.h>

#define FEW_THREADS 500

struct open_interval {
    struct interval_kind kind;
    struct interval interval;
};

struct late_stack {
    event_id interval;
    stack_id stack;
};

void events_init(struct writer *writer)
{
    struct event_tables *events = &writer->events;
    struct bulk *bulk = writer->bulk;
    events->samples = bulk_large_table(bulk, "ls_sample");
    events->intervals = bulk_large_table(bulk, "ls_interval");
    events->signposts = bulk_large_table(bulk, "ls_signpost");
    events->logs = bulk_large_table(bulk, "ls_log");
    events->counters = bulk_large_table(bulk, "ls_counter");
}

/* Checks an event's time, and notes what it refers to. */
static bool admit(struct writer *writer, int64_t start_ns, int64_t duration_ns, owner_id owner,
                  stack_id stack)
{
    if (start_ns < 0 || start_ns > TIME_LIMIT_NS || duration_ns < NO_DURATION ||
        duration_ns > TIME_LIMIT_NS - start_ns) {
        writer_warn_of_loss(
            writer, "impossible-time",
            "events with a time or length out of range were dropped, the first at %" PRId64 " ns",
            start_ns);
        return false;
    }
    writer->extent.start_ns = MIN(writer->extent.start_ns, start_ns);
    writer->extent.end_ns = MAX(writer->extent.end_ns, start_ns + MAX(duration_ns, 0));
    if (writer->is_adding_open_spans) {
        writer->owners.items[owner].has_open_spans = true;
    } else {
        writer->owners.items[owner].has_events = true;
        stacks_note_use(writer, stack);
    }
    return true;
}

static event_id give_id(struct writer *writer, event_id known, event_id *count)
{
    writer->events.has_shown_open_spans |= writer->is_adding_open_spans;
    return known ? known : ++*count;
}

static struct value row_id(const struct writer *writer, event_id id)
{
    if (writer->is_adding_open_spans)
        return int_value(id + OPEN_ROW_OFFSET);
    return writer->events.has_shown_open_spans ? id_value(id) : NEXT_ID;
}

static struct mark timed_mark(int64_t start_ns, int64_t duration_ns)
{
    return (struct mark){.start_ns = start_ns,
                         .duration_ns = MAX(duration_ns, 0),
                         .shape = duration_ns == NO_DURATION ? MARK_POINT : MARK_SPAN,
                         .weight = 1};
}

static void add_mark(struct writer *writer, const struct mark *mark, int64_t busy)
{
    struct lane *lane = &writer->lanes.items[mark->lane];
    lane->event_count++;
    lane->busy = saturating_add(lane->busy, busy);
    if (lane->role != ROLE_HIDDEN && !writer->is_adding_open_spans)
        mark_sort_add(&writer->sort, mark->lane, mark);
    if (writer->has_hooks)
        writer->watcher.see(writer->watcher.context, mark, busy);
}

int64_t events_sample_ns(const struct writer *writer)
{
    const struct event_tables *events = &writer->events;
    if (writer->facts.state_step_ns)
        return writer->facts.state_step_ns;
    return events->round_ns ? events->round_ns
                            : spacing_stated_ns(&default_metric(writer)->spacing);
}

void events_settle_spacing(struct writer *writer)
{
    struct event_tables *events = &writer->events;
    if (writer->facts.state_step_ns)
        return;
    events->round_ns =
        spacing_measured_ns(&default_metric(writer)->spacing, writer->facts.is_wall_time);
    if (!events->round_ns)
        return;
    const struct label real = format_duration(events->round_ns);
    writer_set_property(writer, PROPERTY_SPACING, text_of(real.text));
    writer_warn(writer, "samples-respaced",
                "samples of %s came %s apart, so times follow the real gaps, and differ from "
                "Instruments' and from the sum of `samples.weight`",
                format_duration(spacing_stated_ns(&default_metric(writer)->spacing)).text,
                real.text);
}

void writer_add_sample(struct writer *writer, const struct sample *sample)
{
    if (sample->weight < 0) {
        writer_warn_of_loss(writer, "impossible-weight",
                            "samples with a negative weight were dropped");
        return;
    }
    /* With no clock, its mark lies at 0, so that it is in every range that there is. */
    const int64_t time_ns = sample->time_ns == NO_TIME ? 0 : sample->time_ns;
    if (!admit(writer, time_ns, NO_DURATION, sample->owner, sample->stack))
        return;
    const metric_id id = metrics_note_sample(writer, sample);
    if (!id)
        return;
    struct metric_state *metric = &writer->metrics.states.items[id];
    facts_note_cpu(writer, sample->cpu);
    writer->events.has_untimed_samples |= sample->time_ns == NO_TIME;

    const struct lane_model model = {
        .parent = lanes_of_owner(writer, sample->owner, LANE_THREAD),
        .kind = LANE_SAMPLES,
        .role = ROLE_PLAIN,
        .owner = sample->owner,
        .metric = id,
    };
    struct mark mark = timed_mark(time_ns, NO_DURATION);
    mark.lane = lanes_find_or_add(writer, &model, id, TEXT("Samples"));
    spacing_note(&metric->spacing, &writer->homes.items[mark.lane].last_sample, sample,
                 metric->unit, writer->facts.is_wall_time);
    mark.weight = sample->weight;
    mark.label = sample->stack;
    mark.state = (uint8_t)state_named(sample->state);
    mark.event =
        BULK_ADD(writer->events.samples, NEXT_ID, int_or_null(sample->time_ns, NO_TIME),
                 id_value(sample->owner), int_or_null(sample->cpu, NO_CPU), id_value(sample->state),
                 int_value(sample->weight), id_value(sample->stack), id_value(id));
    const bool uses_cpu = state_uses_cpu(mark.state) && sample->weight;
    add_mark(writer, &mark, uses_cpu ? sample->weight : 0);
    if (uses_cpu)
        stacks_note_cpu(writer, sample, id);
}

static lane_id cpu_lane(struct writer *writer, const struct interval_kind *kind, int32_t cpu)
{
    const struct lane_model model = {
        .parent = lanes_only_heading(writer, LANE_LOAD, ROLE_CPUS, TEXT("CPUs")),
        .kind = LANE_CPU,
        .role = ROLE_PLAIN,
        .name = kind->name,
    };
    const lane_id lane = lanes_find_or_add(writer, &model, (uint32_t)cpu, TEXT(""));
    if (!writer->lanes.items[lane].title[0])
        lanes_set_title(writer, lane, "%s", cpu_title(cpu, facts_cpu_kind(writer, cpu)).text);
    return lane;
}

static lane_id grouped_lane(struct writer *writer, const struct interval_kind *kind)
{
    static const struct {
        enum lane_role role;
        const char *title;
    } groups[PLACE_LIMIT] = {
        [PLACE_GENERIC] = {ROLE_OTHER_TABLES, "Other tables"},
        [PLACE_FEATURED] = {ROLE_FEATURED},
        [PLACE_GROUPED] = {ROLE_GROUPED},
        [PLACE_PLUMBING] = {ROLE_PLUMBING, "Bookkeeping"},
    };
    const enum placement place = groups[kind->placement].role ? kind->placement : PLACE_GENERIC;
    const char *fixed_title = groups[place].title;
    const struct lane_model model = {
        .parent = lanes_heading(writer, ROOT_LANE, LANE_INTERVALS, groups[place].role,
                                fixed_title ? text_of(fixed_title)
                                            : writer_name_text(writer, kind->group)),
        .kind = LANE_INTERVALS,
        .role = fixed_title ? ROLE_PLAIN : ROLE_MEMBER,
        .name = kind->name,
    };
    const string_id key[] = {kind->name, kind->title};
    return lanes_find_or_add(writer, &model,
                             interner_add(&writer->heading_titles, KEY_OF(key), NULL),
                             writer_name_text(writer, kind->title));
}

static lane_id interval_lane(struct writer *writer, const struct interval_kind *kind,
                             const struct interval *interval)
{
    static const enum lane_role roles_at_top[PLACE_LIMIT] = {[PLACE_HANGS] = ROLE_HANGS,
                                                             [PLACE_FLAGS] = ROLE_FLAGS,
                                                             [PLACE_PACKAGE] = ROLE_PACKAGE,
                                                             [PLACE_STATUS] = ROLE_STATUS};
    struct lane_model model = {
        .parent = ROOT_LANE, .kind = LANE_INTERVALS, .role = ROLE_PLAIN, .name = kind->name};
    const bool has_thread = writer_tid(writer, interval->owner) != NO_TID;
    const enum placement placement = kind->placement;

    if (placement == PLACE_CPU && interval->cpu >= 0)
        return cpu_lane(writer, kind, interval->cpu);
    if (has_thread && (placement == PLACE_THREAD_STATE || placement == PLACE_IN_THREAD)) {
        model.parent = lanes_of_owner(writer, interval->owner, LANE_THREAD);
        model.kind = placement == PLACE_THREAD_STATE ? LANE_STATES : LANE_INTERVALS;
        model.owner = interval->owner;
    } else if (placement == PLACE_THREAD_STATE) {
        writer_report(writer, SEVERITY_NOTE, "state-without-thread", 1,
                      "thread states that name no thread are in `intervals` but have no lane");
        model.role = ROLE_HIDDEN;
    } else if (roles_at_top[placement]) {
        model.role = roles_at_top[placement];
    } else {
        return grouped_lane(writer, kind);
    }
    return lanes_find_or_add(writer, &model, kind->name, writer_name_text(writer, kind->title));
}

/* Nearly every thread of a machine waits in some call, and its state says which. */
static bool is_left_out_while_open(const struct writer *writer, const struct interval_kind *kind,
                                   owner_id owner)
{
    return kind->placement == PLACE_IN_THREAD && writer->owners.count > FEW_THREADS &&
           writer->owners.items[owner].process != writer->main_process;
}

event_id writer_add_interval(struct writer *writer, const struct interval_kind *kind,
                             const struct interval *interval)
{
    if ((writer->is_adding_open_spans && is_left_out_while_open(writer, kind, interval->owner)) ||
        !admit(writer, interval->start_ns, interval->duration_ns, interval->owner, interval->stack))
        return interval->id;
    struct event_tables *events = &writer->events;
    if (interval->is_open && interval->duration_ns == NO_DURATION) {
        struct open_interval open = {*kind, *interval};
        if (writer->is_adding_open_spans)
            open.interval.id = give_id(writer, interval->id, &events->interval_count);
        ARRAY_PUSH(&events->open_intervals, open);
        return open.interval.id;
    }
    struct mark mark = timed_mark(interval->start_ns, interval->duration_ns);
    facts_note_cpu(writer, interval->cpu);
    mark.lane = interval_lane(writer, kind, interval);
    mark.label = interval->name;
    mark.tint = (uint8_t)interval->tint;
    mark.event = give_id(writer, interval->id, &events->interval_count);
    BULK_ADD(events->intervals, row_id(writer, mark.event), id_value(mark.lane),
             int_value(interval->start_ns), int_or_null(interval->duration_ns, NO_DURATION),
             id_value(interval->name), id_value(interval->detail), id_value(interval->owner),
             int_or_null(interval->cpu, NO_CPU), id_value(interval->stack),
             int_value(interval->is_open), id_value(interval->waker), id_value(interval->fields));

    const enum lane_kind lane_kind = writer->lanes.items[mark.lane].kind;
    if (lane_kind == LANE_STATES) {
        mark.state = (uint8_t)(interval->name ? state_named(interval->name) : STATE_UNKNOWN);
    } else if (lane_kind == LANE_CPU) {
        mark.state = (uint8_t)interval->cpu_state;
        mark.label = interval->owner;
    }
    add_mark(writer, &mark, state_uses_cpu(mark.state) ? mark.duration_ns : 0);
    return mark.event;
}

void writer_set_interval_stack(struct writer *writer, event_id interval, stack_id stack)
{
    stacks_note_use(writer, stack);
    ARRAY_PUSH(&writer->events.late_stacks, (struct late_stack){interval, stack});
}

static void update_stacks(void *context)
{
    struct writer *writer = context;
    ARRAY_EACH (const struct late_stack, late, &writer->events.late_stacks)
        DB_RUN(&writer->db, "UPDATE ls_interval SET stack = ? WHERE id = ?", id_value(late->stack),
               id_value(late->interval));
}

void events_store_late_stacks(struct writer *writer)
{
    bulk_run(writer->bulk, update_stacks, writer);
}

static lane_id named_lane(struct writer *writer, lane_id parent, enum lane_kind kind,
                          string_id name, const char *if_unnamed)
{
    const struct lane_model model = {
        .parent = parent, .kind = kind, .role = ROLE_PLAIN, .name = name};
    const bool is_named = writer_name_text(writer, name).length > 0;
    return lanes_find_or_add(writer, &model, name, is_named ? NO_TEXT : text_of(if_unnamed));
}

event_id writer_add_signpost(struct writer *writer, const struct signpost *signpost)
{
    if (!admit(writer, signpost->start_ns, signpost->duration_ns, signpost->owner, signpost->stack))
        return signpost->id;
    struct event_tables *events = &writer->events;
    if (signpost->is_open && signpost->duration_ns == NO_DURATION) {
        struct signpost open = *signpost;
        if (writer->is_adding_open_spans)
            open.id = give_id(writer, signpost->id, &events->signpost_count);
        ARRAY_PUSH(&events->open_signposts, open);
        return open.id;
    }
    lane_id lane = lanes_only_heading(writer, LANE_SIGNPOSTS, ROLE_SIGNPOSTS, TEXT("Signposts"));
    lane = named_lane(writer, lane, LANE_SIGNPOSTS, signpost->subsystem, "(no subsystem)");
    lane = named_lane(writer, lane, LANE_SIGNPOSTS, signpost->category, "(no category)");
    lane = named_lane(writer, lane, LANE_SIGNPOSTS, signpost->name, "(no name)");

    struct mark mark = timed_mark(signpost->start_ns, signpost->duration_ns);
    if (signpost->is_open && !writer->is_adding_open_spans) {
        mark.shape = MARK_STUB;
        mark.duration_ns = 0;
    }
    mark.lane = lane;
    mark.label = signpost->name;
    mark.tint = (uint8_t)signpost->tint;
    mark.event = give_id(writer, signpost->id, &events->signpost_count);
    BULK_ADD(events->signposts, row_id(writer, mark.event), id_value(lane),
             int_value(signpost->start_ns), int_or_null(signpost->duration_ns, NO_DURATION),
             id_value(signpost->name), id_value(signpost->subsystem), id_value(signpost->category),
             id_value(signpost->message), id_value(signpost->end_message),
             id_value(signpost->owner), id_value(signpost->stack), int_value(signpost->is_open),
             id_value(signpost->end_owner == signpost->owner ? 0 : signpost->end_owner));
    add_mark(writer, &mark, mark.duration_ns);
    return mark.event;
}

void writer_add_log(struct writer *writer, const struct log_line *line)
{
    if (!admit(writer, line->time_ns, NO_DURATION, line->owner, line->stack))
        return;
    const lane_id logs = lanes_only_heading(writer, LANE_LOGS, ROLE_LOGS, TEXT("Logs"));
    const struct text level = writer_name_text(writer, line->level);
    struct mark mark = timed_mark(line->time_ns, NO_DURATION);
    mark.tint = text_is(level, "Fault")   ? TINT_RED
                : text_is(level, "Error") ? TINT_ORANGE
                                          : TINT_AUTO;
    mark.lane = named_lane(writer, logs, LANE_LOGS, line->subsystem, "(no subsystem)");
    mark.label = line->message;
    mark.event =
        BULK_ADD(writer->events.logs, NEXT_ID, id_value(mark.lane), int_value(line->time_ns),
                 id_value(line->level), id_value(line->subsystem), id_value(line->category),
                 id_value(line->message), id_value(line->owner), id_value(line->stack));
    add_mark(writer, &mark, 0);
}

lane_id writer_counter(struct writer *writer, const struct counter *counter)
{
    const bool is_memory = counter->role >= ROLE_MEMORY && counter->role <= ROLE_MEMORY_VM;
    struct lane_model model = {.kind = LANE_COUNTER,
                               .role = counter->role,
                               .name = counter->name,
                               .owner = counter->process,
                               .unit = counter->unit};
    if (counter->process && !is_memory)
        model.parent = lanes_of_owner(writer, counter->process, LANE_LOAD);
    else
        model.parent = lanes_heading(
            writer, ROOT_LANE, LANE_GROUP, is_memory ? ROLE_MEMORY : ROLE_COUNTERS,
            counter->heading ? writer_name_text(writer, counter->heading) : TEXT("Counters"));
    return lanes_find_or_add(writer, &model, counter->name,
                             writer_name_text(writer, counter->title));
}

void writer_add_value(struct writer *writer, lane_id counter, int64_t time_ns, int64_t duration_ns,
                      double value)
{
    if (!isfinite(value)) {
        writer_warn(writer, "impossible-value", "counter values that are not finite were dropped");
        return;
    }
    if (!admit(writer, time_ns, duration_ns, writer->lanes.items[counter].owner, 0))
        return;
    struct mark mark = timed_mark(time_ns, duration_ns);
    mark.shape = MARK_LEVEL;
    mark.level = value;
    mark.lane = counter;
    const bool is_whole = fabs(value) < 0x1p63 && value == trunc(value);
    mark.event = BULK_ADD(writer->events.counters, NEXT_ID, id_value(counter), int_value(time_ns),
                          is_whole ? int_value((int64_t)value) : real_value(value));
    add_mark(writer, &mark, 0);
}

static bool began_together(const struct open_interval *a, const struct open_interval *b)
{
    return a->kind.placement == PLACE_IN_THREAD && a->kind.name == b->kind.name &&
           a->interval.start_ns == b->interval.start_ns;
}

/* Slices that began together are written innermost first, as they would have ended. */
static void close_intervals(struct writer *writer, int64_t end_ns)
{
    struct open_interval *open = writer->events.open_intervals.items;
    const size_t count = writer->events.open_intervals.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        end++;
        while (end < count && began_together(&open[first], &open[end]))
            end++;
        for (size_t i = end; i-- > first;) {
            struct interval closed = open[i].interval;
            closed.duration_ns = end_ns - closed.start_ns;
            open[i].interval.id = writer_add_interval(writer, &open[i].kind, &closed);
        }
    }
}

void events_close_open(struct writer *writer, int64_t end_ns)
{
    close_intervals(writer, end_ns);
    ARRAY_EACH (struct signpost, open, &writer->events.open_signposts) {
        struct signpost closed = *open;
        closed.duration_ns = end_ns - closed.start_ns;
        open->id = writer_add_signpost(writer, &closed);
    }
}

void events_clear(struct writer *writer)
{
    ARRAY_CLEAR(&writer->events.open_intervals);
    ARRAY_CLEAR(&writer->events.open_signposts);
    ARRAY_CLEAR(&writer->events.late_stacks);
}
