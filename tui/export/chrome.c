/* What each kind of lane becomes in a Chrome trace. A thread's samples and slices go on its own
 * track, its other intervals on tracks beside it, and those of no thread in a process that stands
 * for the trace. Signposts are async events, and log lines are instants named by their message. */
#include "core/base/arith.h"
#include "core/query/event.h"
#include "core/query/memory/memory.h"
#include "core/query/metrics.h"
#include "core/write/writer.h"
#include "tui/export/chrome_writer.h"
#include "tui/export/export.h"

#include <inttypes.h>
#include <math.h>

/* A day. Much beyond it, a double no longer holds tenths of a nanosecond. */
#define MAX_SHORTENED_NS (86400 * NS_PER_S)

/* A lane's events within the selection. */
struct lane_walk {
    struct json_export *export;
    const struct lane *lane;
    struct scan scan;
    struct merge in_order; /* in its place for intervals, whose order tells how ties nest */
    struct marks hidden;   /* in place of the scan, for a lane with no tracks */
    size_t hidden_taken;
    const struct mark *mark;
    struct event event;
    const struct range_set *time;      /* that counts for the event's owner */
    bool has_fractions, keeps_lengths; /* see write_length() */
};

/* The position of the first range that ends after a time. */
static size_t range_after(const struct range_set *set, int64_t time_ns)
{
    size_t first = 0;
    for (size_t count = set->count; count;) {
        const size_t half = count / 2;
        const bool is_earlier = set->items[first + half].end_ns <= time_ns;
        first += is_earlier ? half + 1 : 0;
        count = is_earlier ? count - half - 1 : half;
    }
    return first;
}

static const struct mark *next_mark(struct lane_walk *walk)
{
    if (walk->hidden_taken < walk->hidden.count)
        return &walk->hidden.items[walk->hidden_taken++];
    if (walk->lane->kind != LANE_INTERVALS)
        return scan_next(&walk->scan);
    return pace_step(&walk->export->pace) ? merge_next(&walk->in_order) : NULL;
}

static int row_of_mark(const struct lane_walk *walk)
{
    const struct merge *merge = &walk->in_order;
    return (merge->heap.count ? merge->heap.items[0] : &walk->scan.cursor)->track.row;
}

static bool walk_next(struct lane_walk *walk)
{
    const struct selection *selection = &walk->export->report->selection;
    while ((walk->mark = next_mark(walk))) {
        walk->event = event_of_mark(walk->export->trace, walk->mark);
        if (walk->lane->kind == LANE_COUNTER)
            walk->event.owner = walk->lane->owner;
        walk->time = selection_time_of(selection, walk->event.owner);
        const size_t first = range_after(walk->time, walk->mark->start_ns);
        if (selection_has_owner(selection, walk->event.owner) && first < walk->time->count &&
            mark_touches(walk->mark, walk->time->items[first]))
            return true;
    }
    return false;
}

static void write_tint(const struct lane_walk *walk)
{
    if (walk->mark->tint)
        export_int(walk->export, "tint", walk->mark->tint);
}

/* ---- Intervals ---- */

/* They came from a Chrome trace, and go back on their thread's own track. */
static bool holds_slices(struct trace *trace, const struct lane *lane)
{
    return lane->kind == LANE_INTERVALS && lane->owner &&
           strcmp(trace_string(trace, lane->name), "slice") == 0;
}

static enum placement placement_of(const struct lane *lane, const struct lane *parent)
{
    if (lane->kind != LANE_INTERVALS)
        return lane->kind == LANE_CPU ? PLACE_CPU : PLACE_THREAD_STATE;
    switch (lane->role) {
    case ROLE_HANGS:
        return PLACE_HANGS;
    case ROLE_FLAGS:
        return PLACE_FLAGS;
    case ROLE_PACKAGE:
        return PLACE_PACKAGE;
    case ROLE_HIDDEN:
        return PLACE_THREAD_STATE;
    case ROLE_STATUS:
        return PLACE_STATUS;
    case ROLE_MEMBER:
        return parent->role == ROLE_FEATURED ? PLACE_FEATURED : PLACE_GROUPED;
    default:
        if (parent->role == ROLE_PLUMBING)
            return PLACE_PLUMBING;
        return lane->owner ? PLACE_IN_THREAD : PLACE_GENERIC;
    }
}

static struct json_track track_of_row(struct json_export *export, const struct lane *lane, int row)
{
    if (holds_slices(export->trace, lane))
        return export_thread_track(export, lane->owner);
    struct buffer own = {0};
    const struct lane *parent = trace_lane(export->trace, lane->parent);
    buffer_printf(&own, "\"place\":%d,\"kind\":", (int)placement_of(lane, parent));
    buffer_add_json_string(&own, text_of(trace_string(export->trace, lane->name)));
    buffer_add_string(&own, ",\"title\":");
    buffer_add_json_string(&own, text_of(lane->title));
    if (lane->role == ROLE_MEMBER) {
        buffer_add_string(&own, ",\"group\":");
        buffer_add_json_string(&own, text_of(parent->title));
    }
    char *title = row ? string_printf("%s %d", lane->title, row + 1) : xstrdup(lane->title);
    const struct json_track track = export_lane_track(export, lane->owner, title, own.data);
    free(title);
    buffer_clear(&own);
    return track;
}

/* Viewers add `ts` and `dur` as doubles, and if the sum errs past the start of the next interval,
 * take the two to overlap. So where times are not whole µs, a length is 0.4 ns short. */
static void write_length(struct lane_walk *walk, struct range time)
{
    const int64_t short_ns = range_length(time) - 1;
    walk->has_fractions |= time.start_ns % NS_PER_US || time.end_ns % NS_PER_US;
    if (!walk->has_fractions || short_ns < 0 || short_ns >= MAX_SHORTENED_NS ||
        walk->keeps_lengths) {
        export_time(walk->export, "dur", range_length(time));
        return;
    }
    export_time(walk->export, "dur", short_ns);
    buffer_add_string(&walk->export->out, short_ns % NS_PER_US ? "6" : ".0006");
}

static void write_interval(struct lane_walk *walk, struct json_track track, struct range time)
{
    struct json_export *export = walk->export;
    const struct event *event = &walk->event;
    const bool is_point = event->duration_ns == NO_DURATION;
    export_event(export, is_point ? 'i' : 'X', track, time.start_ns);
    if (!is_point)
        write_length(walk, time);
    export_string(export, "cat", walk->lane->name);
    /* A CPU's lane is read for who ran. */
    const bool names_thread = walk->lane->kind == LANE_CPU && walk->mark->state == STATE_RUNNING;
    if (names_thread && event->owner)
        export_text(export, "name", owner_lookup(export->trace, event->owner).name.text);
    else
        export_text(export, "name", trace_string(export->trace, event->name));
    if (event->cpu != NO_CPU)
        export_int(export, "cpu", event->cpu);
    export_stack(export, event->stack);

    export_open(export, "args");
    if (event->fields)
        raw_events_add_fields(export->trace, event->fields, &export->out);
    export_string(export, "(detail)", event->message);
    export_close(export, "args");

    export_open(export, "lanescope");
    if (names_thread)
        export_text(export, "name", trace_string(export->trace, event->name));
    if (walk->lane->kind == LANE_CPU)
        export_int(export, "state", walk->mark->state);
    if (event->owner != track.owner)
        export_owner(export, "owner", event->owner);
    if (event->waker)
        export_owner(export, "waker", event->waker);
    export_flag(export, "open", event->is_open);
    write_tint(walk);
    export_close(export, "lanescope");
    export_end_event(export);
}

/* Each is cut to the selection, so that times add up as they do in a report. */
static void write_intervals(struct lane_walk *walk)
{
    struct json_track tracks[MAX_TRACKS_PER_LANE] = {0};
    walk->keeps_lengths = holds_slices(walk->export->trace, walk->lane); /* they nest as they are */
    while (walk_next(walk)) {
        const int row = MIN(row_of_mark(walk), MAX_TRACKS_PER_LANE - 1);
        if (!tracks[row].is_made)
            tracks[row] = track_of_row(walk->export, walk->lane, row);
        if (walk->event.owner)
            export_thread_track(walk->export, walk->event.owner); /* for its name */
        const struct range_set *time = walk->time;
        for (size_t i = range_after(time, walk->mark->start_ns);
             i < time->count && mark_touches(walk->mark, time->items[i]); i++)
            write_interval(walk, tracks[row],
                           (struct range){MAX(walk->mark->start_ns, time->items[i].start_ns),
                                          MIN(mark_end(walk->mark), time->items[i].end_ns)});
    }
}

/* ---- Signposts, logs and counters ---- */

static void write_edge(const struct lane_walk *walk, char phase, int64_t time_ns, string_id message)
{
    struct json_export *export = walk->export;
    const struct event *event = &walk->event;
    const char *subsystem = trace_string(export->trace, event->subsystem);
    const char *category = trace_string(export->trace, event->category);
    char *both =
        string_printf("%s%s%s", subsystem, subsystem[0] && category[0] ? "," : "", category);
    export_event(export, phase, export_thread_track(export, event->owner), time_ns);
    export_text(export, "cat", both[0] ? both : "signpost");
    export_text(export, "name", trace_string(export->trace, event->name));
    export_open(export, "id2");
    export_text(export, "local", label_printf("0x%" PRIx32, walk->mark->event).text);
    export_close(export, "id2");
    export_open(export, "args");
    export_string(export, phase == 'e' ? "end message" : "message", message);
    export_close(export, "args");
    if (phase != 'e') {
        export_stack(export, event->stack);
        export_open(export, "lanescope");
        export_string(export, "subsystem", event->subsystem);
        export_string(export, "category", event->category);
        export_flag(export, "open", event->is_open);
        write_tint(walk);
        export_close(export, "lanescope");
    }
    export_end_event(export);
    free(both);
}

/* They stay whole, since their lengths are what is measured. */
static void write_signposts(struct lane_walk *walk)
{
    const struct event *event = &walk->event;
    while (walk_next(walk)) {
        const bool is_point = event->duration_ns == NO_DURATION;
        write_edge(walk, is_point ? 'n' : 'b', event->start_ns, event->message);
        if (!is_point)
            write_edge(walk, 'e', event->start_ns + event->duration_ns, event->end_message);
    }
}

static void write_logs(struct lane_walk *walk)
{
    struct json_export *export = walk->export;
    const struct event *event = &walk->event;
    while (walk_next(walk)) {
        export_event(export, 'i', export_thread_track(export, event->owner), event->start_ns);
        export_text(export, "cat", "log");
        export_text(export, "name", trace_string(export->trace, event->message));
        export_stack(export, event->stack);
        export_open(export, "args");
        export_string(export, "level", event->name);
        export_string(export, "subsystem", event->subsystem);
        export_string(export, "category", event->category);
        export_close(export, "args");
        export_open(export, "lanescope");
        export_flag(export, "log", true);
        export_close(export, "lanescope");
        export_end_event(export);
    }
}

static void describe_counter(struct json_export *export, const struct lane *lane)
{
    const struct lane *heading = trace_lane(export->trace, lane->parent);
    if (heading->role == ROLE_PLAIN) /* the fold of lesser counters */
        heading = trace_lane(export->trace, heading->parent);
    export_open(export, "lanescope");
    export_text(export, "title", lane->title);
    if (heading->kind == LANE_GROUP)
        export_text(export, "heading", heading->title);
    export_int(export, "unit", lane->unit);
    export_int(export, "role", lane->role);
    export_close(export, "lanescope");
}

/* The value that holds when the selection starts is dated then. */
static void write_values(struct lane_walk *walk)
{
    struct json_export *export = walk->export;
    for (bool is_first = true; walk_next(walk); is_first = false) {
        const struct range range = walk->time->items[range_after(walk->time, walk->mark->start_ns)];
        export_event(export, 'C', export_thread_track(export, walk->event.owner),
                     MAX(walk->mark->start_ns, range.start_ns));
        export_text(export, "name", trace_string(export->trace, walk->lane->name));
        export_open(export, "args");
        export_key(export, "value");
        buffer_add_real(&export->out, isfinite(walk->mark->level) ? walk->mark->level : 0);
        export_close(export, "args");
        if (is_first)
            describe_counter(export, walk->lane);
        export_end_event(export);
    }
}

/* ---- Lanes ---- */

static bool has_sibling_of_slices(struct trace *trace, const struct lane *lane)
{
    EACH_CHILD_LANE (sibling, trace, lane->parent)
        if (holds_slices(trace, trace_lane(trace, sibling)))
            return true;
    return false;
}

static void write_lane(struct json_export *export, const struct lane *lane)
{
    const struct selection *selection = &export->report->selection;
    struct lane_walk walk = {
        export, lane, {trace_tracks(export->trace, lane->id), &selection->time, &export->pace}};
    if ((lane->owner || is_kind_of_samples(lane->kind)) &&
        !selection_has_owner(selection, lane->owner))
        return;
    if (lane->kind == LANE_INTERVALS)
        merge_add_tracks(&walk.in_order, trace_tracks(export->trace, lane->id),
                         range_set_hull(&selection->time));
    if (lane->role == ROLE_HIDDEN)
        raw_events_read_hidden(export->trace, lane->id, &walk.hidden);
    if (is_kind_of_samples(lane->kind) && lane->metric == selection->metric)
        export_samples(export, lane, has_sibling_of_slices(export->trace, lane));
    else if (is_kind_of_intervals(lane->kind))
        write_intervals(&walk);
    else if (lane->kind == LANE_SIGNPOSTS)
        write_signposts(&walk);
    else if (lane->kind == LANE_LOGS)
        write_logs(&walk);
    else if (lane->kind == LANE_COUNTER)
        write_values(&walk);
    scan_clear(&walk.scan);
    merge_clear(&walk.in_order);
    ARRAY_CLEAR(&walk.hidden);
}

bool export_chrome(struct report *report, FILE *file)
{
    struct trace *trace = report_trace(report);
    if (!stack_table_load(&report->document->stacks, &report->progress))
        return false;
    struct json_export export = {report, trace, file, {&report->progress, "Exporting"}};
    export_begin(&export);
    for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit; id++)
        if (!trace_lane(trace, id)->first_child)
            write_lane(&export, trace_lane(trace, id));
    export_finish(&export);
    command_hide_progress(report->invocation);
    if (!export.pace.is_cancelled && memory_level(trace) > LEVEL_CURVE)
        print_line(report->invocation->err,
                   "lanescope: left out the allocations, but for any curves of live bytes");
    if (!export.pace.is_cancelled && metrics_count(trace) > 1 &&
        !report_has_option(report, OPTION_METRIC))
        print_line(report->invocation->err,
                   "lanescope: wrote the samples of %s alone; --metric chooses another",
                   trace_metric(trace, trace->metric)->name);
    /* A failed write is for the file's owner to tell. */
    return !export.pace.is_cancelled || ferror(file);
}
