/* What is odd about the recording itself. This is always of the whole trace. */
#include "core/query/advice.h"
#include "core/query/calls/profile.h"
#include "core/query/findings/finder.h"
#include "core/query/findings/opening.h"
#include "core/query/overview.h"

#define MOST_IMAGES 3

/* What it costs to step to a table's next row. */
#define STEPS_PER_ROW 2

static struct finding *add_oddity(struct inquiry *inquiry, const char *measure, int64_t count,
                                  const char *detail)
{
    struct finding *finding =
        add_figure(inquiry, TOPIC_RECORDING, measure, int_value(count), UNIT_COUNT, detail);
    finding->tone = TONE_WARNING;
    return finding;
}

static bool tells_of_loss(const struct warning_info *warning)
{
    return text_contains(text_of(warning->name), TEXT("lost")) ||
           (text_starts_with(text_of(warning->name), "recording-") &&
            text_contains(text_of(warning->detail), TEXT("lost")));
}

static void add_warnings(struct inquiry *inquiry, bool are_losses)
{
    const struct trace *trace = inquiry->trace;
    int rank = are_losses ? RANK_FIRST : RANK_THIRD;
    for (size_t i = 0; i < trace->warning_count; i++) {
        const struct warning_info *warning = &trace->warnings.items[i];
        if (tells_of_loss(warning) != are_losses)
            continue;
        struct finding *finding = add_oddity(inquiry, are_losses ? "lost_events" : "warning",
                                             warning->count, warning->detail);
        finding->lead = LEADS_TO_WARNINGS;
        buffer_add_string(tell(finding, are_losses ? "Lost events" : "Warning", rank++),
                          warning->detail);
    }
}

/* An export of one table was never meant to have samples. */
static bool should_have_samples(struct trace *trace)
{
    return !trace->is_growing &&
           (text_contains(text_of(overview_property(trace, "Template")), TEXT("profiler")) ||
            trace_has_lanes_of_kind(trace, LANE_STATES));
}

bool find_lacks(struct inquiry *inquiry)
{
    struct trace *trace = inquiry->trace;
    if (!trace->default_metric && should_have_samples(trace)) {
        struct buffer advice = {0};
        advice_add(&advice, trace, LACK_SAMPLES);
        buffer_printf(tell(add_oddity(inquiry, "no_samples", 0, buffer_string(&advice)),
                           "No samples", RANK_SECOND),
                      "so it cannot say what code ran; %s", buffer_string(&advice));
        buffer_clear(&advice);
    }
    if (!trace->is_growing && !trace_lane(trace, ROOT_LANE)->event_count &&
        !overview_has_allocations(trace))
        buffer_add_string(tell(add_oddity(inquiry, "no_events", 0, NULL), "No events", RANK_FIRST),
                          "nothing was recorded in this run");
    add_warnings(inquiry, true);
    add_warnings(inquiry, false);
    return true;
}

struct image_count {
    image_id image;
    int64_t unnamed, named;
};

static int compare_unnamed(const void *left, const void *right)
{
    const struct image_count *a = left, *b = right;
    return a->unnamed != b->unnamed ? COMPARE(b->unnamed, a->unnamed) : COMPARE(a->image, b->image);
}

static void add_image(struct inquiry *inquiry, const struct image_count *count, int rank)
{
    struct db *db = &inquiry->trace->db;
    sqlite3_stmt *row =
        DB_QUERY(db,
                 "SELECT coalesce(name, '(unknown)') || coalesce(' ' || nullif(uuid, name), '')"
                 " FROM ls_image WHERE id = ?",
                 id_value(count->image));
    char *image = text_copy(db_step(db, row) ? db_text(row, 0) : TEXT("no known image"));
    buffer_printf(
        tell(add_oddity(inquiry, "unnamed_frames", count->unnamed, image), "Unnamed frames", rank),
        "%s in %s%s", format_count(count->unnamed).text, image,
        count->image ? "; give its symbols to --symbols" : "");
    free(image);
}

static bool gather_frames(struct inquiry *inquiry, lane_id process, struct map *frames)
{
    struct selection selection;
    struct profile profile = {0};
    struct frame_list stack = {0};
    selection_init(&selection, inquiry->trace, ALL_TIME);
    selection_keep_lane(&selection, process);
    const bool is_done = profile_add_samples(&profile, &selection, inquiry->pace.progress);
    ARRAY_EACH (const struct strand, strand, &profile.strands) {
        ARRAY_EACH (const struct weighted_stack, weighted, &strand->stacks) {
            frames_of_stack(inquiry->stacks->frames, weighted->stack, &stack);
            ARRAY_EACH (const frame_id, frame, &stack)
                map_put(frames, *frame, true);
        }
    }
    ARRAY_CLEAR(&stack);
    profile_clear(&profile);
    selection_clear(&selection);
    return is_done;
}

/* The program's own images. `info` lists the system's too. Nobody needs the symbols of bystanders.
 */
bool find_unnamed_images(struct inquiry *inquiry)
{
    struct trace *trace = inquiry->trace;
    struct db *db = &trace->db;
    ARRAY(struct image_count) counts = {0};
    struct map positions = {0}, frames = {0};
    int64_t named_count = 0;
    const lane_id target = trace->traits & TRAIT_HAS_BYSTANDERS && trace_loaded_run(trace)->target
                               ? trace_child_with_role(trace, ROOT_LANE, ROLE_MAIN_PROCESS)
                               : 0;
    if (target && !gather_frames(inquiry, target, &frames)) {
        map_clear(&frames);
        return false;
    }
    sqlite3_stmt *row = DB_ROWS(db, "SELECT f.image, f.symbol ISNULL, i.is_system, f.id"
                                    " FROM ls_frame f LEFT JOIN ls_image i ON i.id = f.image");
    while (pace_steps(&inquiry->pace, STEPS_PER_ROW) && db_step(db, row)) {
        if (target && !map_get(&frames, db_id(row, 3)))
            continue;
        const image_id image = db_id(row, 0);
        named_count += !db_int(row, 1);
        if (db_int(row, 2))
            continue;
        struct image_count *count =
            MAP_ITEM(&positions, image, &counts, (struct image_count){image});
        *(db_int(row, 1) ? &count->unnamed : &count->named) += 1;
    }
    ARRAY_SORT(&counts, compare_unnamed);
    for (size_t i = 0; i < MIN(counts.count, MOST_IMAGES) && counts.items[i].unnamed; i++) {
        /* Most traces have a few stray addresses, which hide little. */
        const struct image_count *count = &counts.items[i];
        const bool is_stray = count->unnamed < (count->image ? count->named : named_count);
        add_image(inquiry, count,
                  is_stray ? RANK_BACKGROUND + MOST_IMAGES : RANK_FIRST + 2 * (int)i);
    }
    map_clear(&positions);
    map_clear(&frames);
    ARRAY_CLEAR(&counts);
    return true;
}

/* Instruments records some of the system's signposts whatever the target, and they are easily
 * taken for its own. */
bool find_foreign_signposts(struct inquiry *inquiry)
{
    struct trace *trace = inquiry->trace;
    const struct lane *process =
        trace_lane(trace, trace_child_with_role(trace, ROOT_LANE, ROLE_MAIN_PROCESS));
    const int64_t pid = owner_lookup(trace, process->owner).pid;
    if (!process->id || pid == NO_PID || !trace_loaded_run(trace)->target)
        return true;
    int64_t count = 0;
    sqlite3_stmt *row = DB_ROWS(
        &trace->db, "SELECT o.pid FROM ls_signpost e LEFT JOIN ls_owner o ON o.id = e.owner");
    for (; pace_steps(&inquiry->pace, STEPS_PER_ROW) && db_step(&trace->db, row); count++)
        if (db_int_or(row, 0, pid) == pid)
            return true;
    if (count)
        buffer_printf(tell(add_oddity(inquiry, "foreign_signposts", count, process->title),
                           "Whose signposts", RANK_FIRST),
                      "all are from other processes than %s", process->title);
    return true;
}

static void add_bunching(struct inquiry *inquiry)
{
    struct trace *trace = inquiry->trace;
    const struct range range = opening_range(trace);
    if (ranges_are_equal(range, trace->extent))
        return;
    struct finding *finding = add_figure(inquiry, TOPIC_RECORDING, "activity",
                                         int_value(range_length(range)), UNIT_NS, NULL);
    lead_to_mark(finding, LEADS_TO_TIME, &(struct mark){range.start_ns, range_length(range)});
    buffer_printf(tell(finding, "Activity", RANK_SECOND),
                  "only in about %s of %s; the key 0 shows it all",
                  format_duration(range_length(range)).text,
                  format_duration(range_length(trace->extent)).text);
}

bool find_recording(struct inquiry *inquiry)
{
    static const char *const properties[] = {"Source", "Template", "Device", "System"};
    struct trace *trace = inquiry->trace;
    const struct run_info *run = trace_loaded_run(trace);
    add_bunching(inquiry);
    struct buffer text = {0};
    overview_describe_run(run, &text);
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        const struct text value = text_of(overview_property(trace, properties[i]));
        if (value.length)
            buffer_printf(&text, "%s%.*s", text.length ? ", " : "", TEXT_ARGS(value));
    }
    const struct value duration =
        trace->has_clock && run->duration_ns > 0 ? int_value(run->duration_ns) : NULL_VALUE;
    buffer_add(tell(add_figure(inquiry, TOPIC_RECORDING, "duration", duration, UNIT_NS, text.data),
                    "Recording", RANK_BACKGROUND),
               buffer_text(&text));
    buffer_clear(&text);
    /* As in an export of leaks. */
    if (trace->has_clock && range_length(trace->extent) == 1 &&
        trace_lane(trace, ROOT_LANE)->event_count)
        buffer_add_string(
            tell(add_figure(inquiry, TOPIC_RECORDING, "no_times", NULL_VALUE, UNIT_COUNT, NULL),
                 "Times", RANK_SECOND),
            "all the same, so there is little to draw; 4 lists the events");
    return true;
}
