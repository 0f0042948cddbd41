#include "tui/explorer/weights.h"

#include "core/query/involving.h"
#include "tui/screen/abridge.h"
#include "tui/timeline/timeline.h"

#define LANE_TITLE_COLUMNS 40

void weights_clear(struct weights *weights)
{
    profile_clear(&weights->profile);
}

static lane_id wanted_lane(const struct weights *weights, const struct app *app)
{
    return weights->keeps_to_lane && !weights->is_bytes ? app->place.lane : 0;
}

bool weights_are_current(const struct weights *weights, const struct app *app)
{
    const struct range range = app_range(app);
    return weights->is_gathered && weights->lane == wanted_lane(weights, app) &&
           weights->range.start_ns == range.start_ns && weights->range.end_ns == range.end_ns;
}

static bool gather_samples(struct weights *weights, struct trace *trace,
                           const struct progress *progress)
{
    struct selection selection;
    selection_init(&selection, trace, weights->range);
    if (weights->lane)
        selection_keep_lane(&selection, weights->lane);
    const bool is_done = profile_add_samples(&weights->profile, &selection, progress);
    selection_clear(&selection);
    weights->unit = trace->weight_unit;
    if (!trace_has_lanes_of_kind(trace, LANE_SAMPLES))
        weights->remark = "This trace has no samples. The Time Profiler instrument records them.";
    return is_done;
}

bool weights_gather(struct weights *weights, struct app *app, const struct progress *progress)
{
    profile_clear(&weights->profile);
    weights->range = app_range(app);
    weights->lane = wanted_lane(weights, app);
    weights->remark = NULL;
    weights->is_gathered = gather_samples(weights, app->trace, progress);
    return weights->is_gathered;
}

static void show_samples(const struct weights *weights, struct app *app, struct whereabouts *part,
                         char *title)
{
    struct selection selection;
    selection_init(&selection, app->trace, app->trace->extent);
    if (weights->lane)
        selection_keep_lane(&selection, weights->lane);
    if (part->thread)
        selection_keep_thread(&selection, part->thread);
    struct extra_lane extra;
    extra_lane_begin(&extra, app->trace);
    const struct progress progress = app_progress(app);
    const bool is_done =
        involving_samples(&extra, &selection, &part->test, part->states, &progress);
    const int64_t count = extra.mark_count;
    selection_clear(&selection);
    if (!is_done)
        extra_lane_discard(&extra);
    else if (timeline_show_lane(app, &extra, &(struct lane){.kind = LANE_MATCHES, .title = title}))
        app_say(app, STYLE_PLAIN, "%s in %s; n goes to the next, Esc back", title,
                format_counted(count, "sample").text);
    else if (!count)
        app_say(app, STYLE_DIM, "It has no samples with a place on the timeline");
}

void weights_show(const struct weights *weights, struct app *app, struct whereabouts *part)
{
    struct buffer title = {0};
    const struct function function = stack_table_function(part->test.stacks, part->test.function);
    abridge_name(&title, text_of(function.name), LANE_TITLE_COLUMNS);
    show_samples(weights, app, part, title.data);
    buffer_clear(&title);
}
