/* Marks on the timeline where a part of the weights lies. */
#include "core/query/calls/stack_search.h"
#include "core/query/memory/profile.h"
#include "tui/screen/abridge.h"
#include "tui/views/calltree/weights.h"
#include "tui/views/timeline/timeline.h"

#define LANE_TITLE_COLUMNS 40

static void show_marks(const struct weights *weights, struct app *app, struct whereabouts *part,
                       const char *title)
{
    struct selection selection;
    selection_init(&selection, app_trace(app), app_trace(app)->extent);
    if (weights->lane)
        selection_keep_lane(&selection, weights->lane);
    if (part->thread)
        selection_keep_thread(&selection, part->thread);
    struct extra_lane extra;
    extra_lane_begin(&extra, app_trace(app));
    const struct progress progress = app_progress(app);
    const struct event_stacks events = {part->test.stacks, weights->events, &selection};
    const bool is_done =
        weights_are_events(weights)
            ? event_stacks_search(&extra, &events, &part->test, &progress)
            : stack_search_samples(&extra, &selection, &part->test, part->states, &progress);
    selection_clear(&selection);
    if (timeline_show_lane(app, &extra, is_done, LANE_MATCHES, title,
                           "It has no samples with a place on the timeline"))
        app_say(app, STYLE_PLAIN, "%s in %s; n goes to the next, Esc back", title,
                format_counted(extra.mark_count, weights_noun(weights)).text);
}

static void show_blocks(const struct weights *weights, struct app *app, struct whereabouts *part,
                        const char *title)
{
    struct memory_filter blocks = weights->blocks;
    blocks.range = ALL_TIME;
    struct extra_lane extra;
    extra_lane_begin(&extra, app_trace(app));
    const struct progress progress = app_progress(app);
    const bool is_done = memory_graph_stacks(&extra, &blocks, &part->test, &progress);
    if (timeline_show_lane(app, &extra, is_done, LANE_COUNTER, title,
                           "Its blocks have no place on the timeline"))
        app_say(app, STYLE_PLAIN, "Live bytes allocated in %s; D removes the lane", title);
}

void weights_show(const struct weights *weights, struct app *app, struct whereabouts *part)
{
    if (!app_trace(app)->has_clock) {
        app_say(app, STYLE_DIM, "This profile has no clock, so there is no timeline to mark");
        return;
    }
    struct buffer title = {0};
    const struct function function = stack_table_function(part->test.stacks, part->test.function);
    abridge_name(&title, text_of(function.name), LANE_TITLE_COLUMNS);
    (weights->is_bytes ? show_blocks : show_marks)(weights, app, part, buffer_string(&title));
    buffer_clear(&title);
}
