#include "tui/app/baseline.h"

#include "core/query/events/event_stacks.h"
#include "core/query/memory/scan.h"
#include "tui/app/app.h"

void baselines_clear(struct baselines *baselines)
{
    sides_clear(&baselines->sides);
    ARRAY_EACH (struct old_recording *, recording, &baselines->recordings) {
        trace_close(document_release((*recording)->document));
        free((*recording)->path);
        free(*recording);
    }
    ARRAY_CLEAR(&baselines->recordings);
}

const struct old_recording *baseline_recording(const struct app *app)
{
    ARRAY_EACH (struct old_recording *const, recording, &app->baselines.recordings)
        if ((*recording)->document->trace == app->place.baseline.trace)
            return *recording;
    return NULL;
}

struct document *baseline_document(const struct app *app)
{
    return baseline_recording(app) ? baseline_recording(app)->document : app->document;
}

struct baseline baseline_of(const struct app *app)
{
    struct baseline baseline = app->place.baseline;
    const lane_id lane = app->place.item.lane;
    if (baseline_recording(app) && !baseline.signpost &&
        ranges_are_equal(baseline.range, ALL_TIME) && app_range_is_item(app) &&
        app->place.item.shape == MARK_SPAN &&
        trace_lane(app_trace(app), lane)->kind == LANE_SIGNPOSTS &&
        lane_counterpart(baseline.trace, app_trace(app), lane))
        baseline.signpost = lane;
    return baseline;
}

/* A stock need not grow with time. So, as in `diff`, it is not made a rate but judged like the
 * totals of recordings that do not say how they ended. */
static void shun_rates(struct sides *sides)
{
    struct exposure *before = &sides->before.recording.exposure,
                    *after = &sides->after.recording.exposure;
    if (sides->wish || sides->footing.per != PER_SECOND)
        return;
    before->ending = after->ending = ENDING_UNKNOWN;
    sides->footing = footing_of(*before, *after, PER_DEFAULT);
}

const struct sides *baseline_sides(struct app *app, bool is_of_stock,
                                   const struct progress *progress, struct error *error)
{
    struct baselines *state = &app->baselines;
    const struct baseline baseline = baseline_of(app);
    if (!baselines_are_equal(state->selected, baseline) ||
        !ranges_are_equal(state->range, app_range(app)) ||
        state->edition != app->document->live.edition || state->is_of_stock != is_of_stock) {
        state->selected = (struct baseline){0};
        state->refusal = (struct error){0};
        state->range = app_range(app);
        state->edition = app->document->live.edition;
        state->is_of_stock = is_of_stock;
        if (!sides_select(&state->sides, baseline, app_trace(app), state->range, progress,
                          &state->refusal) &&
            !error_is_set(&state->refusal))
            return NULL;
        state->selected = baseline;
        if (is_of_stock)
            shun_rates(&state->sides);
    }
    *error = state->refusal;
    return error_is_set(error) ? NULL : &state->sides;
}

const struct sides *baseline_shown_sides(struct app *app, const struct progress *progress)
{
    const bool is_of_stock = app->place.view != VIEW_EVENTS && views[VIEW_TREE]->weighs_stock(app);
    return baseline_sides(app, is_of_stock, progress, &(struct error){0});
}

/* As in `diff`, the frames that have no names are one function, since they move in a build. */
void baseline_follow(struct app *app)
{
    stack_table_merge_unnamed(&app->document->stacks, baseline_recording(app) != NULL);
}

struct baseline baseline_kept_for(struct app *app, const struct trace *next)
{
    const struct old_recording *old = baseline_recording(app);
    const struct baseline baseline = app->place.baseline;
    app->baselines.selected = (struct baseline){0};
    if (!old ||
        (!old->path && trace_loaded_run(baseline.trace)->number == trace_loaded_run(next)->number))
        return (struct baseline){0};
    return (struct baseline){baseline.trace, baseline.range, .per = baseline.per};
}

/* ---- Other recordings ---- */

struct load_request baseline_request(const struct app *app, const char *const *path, int run)
{
    struct load_request request = app->document->request;
    request.run = run;
    request.feed = (struct feed){0};
    if (*path) {
        request.inputs = (struct path_list){path, 1};
        request.title = NULL;
    }
    return request;
}

/* Which counter fires first, and so is the default, can differ between two recordings alike. */
static bool agree_on_metric(struct app *app, struct trace *old, struct error *error)
{
    struct trace *trace = app_trace(app);
    const char *name = trace_metric(old, old->metric)->name;
    if (!name || !trace->metric)
        return true; /* they may have other things in common */
    if (!trace->metric_wish && trace_find_metric(trace, name)) {
        trace_choose_metric(trace, name);
        app->document->live.edition++;
    }
    struct sides sides = {0};
    const bool are_alike = sides_select(&sides, (struct baseline){old, ALL_TIME}, trace, ALL_TIME,
                                        &(struct progress){0}, error) &&
                           sides_have_like_samples(&sides, error);
    sides_clear(&sides);
    return are_alike;
}

bool baseline_take(struct app *app, struct trace *trace, const char *path, struct error *error)
{
    if (!agree_on_metric(app, trace, error)) {
        char *subject = string_printf("cannot compare with %s", trace->title);
        error_prefix(error, subject);
        free(subject);
        trace_close(trace);
        return false;
    }
    struct old_recording *recording = xcalloc(1, sizeof *recording);
    recording->input = recording->path = path ? xstrdup(path) : NULL;
    ARRAY_EACH (struct old_recording *const, other, &app->baselines.recordings)
        if (text_is(text_of((*other)->path), path ? path : "") &&
            trace_loaded_run((*other)->document->trace)->number == trace_loaded_run(trace)->number)
            recording->reading = (*other)->reading + 1;
    const struct load_request request =
        baseline_request(app, &recording->input, trace_loaded_run(trace)->number);
    recording->document = document_new(trace, app->document->loader, &request);
    ARRAY_PUSH(&app->baselines.recordings, recording);
    app->place.baseline = (struct baseline){trace, ALL_TIME};
    baseline_follow(app);
    return true;
}

bool baseline_can_be_run(const struct app *app, int run, struct error *error)
{
    if (run == trace_loaded_run(app_trace(app))->number)
        return FAIL(error, "run %d is the one shown; choose another as its baseline", run);
    return load_can_repeat(&app->document->request) ||
           FAIL(error, "only one run is here; open the original trace to compare runs");
}

static bool is_best_as_groups(struct trace *trace)
{
    if (trace->metric || !trace->has_clock || memory_has_blocks(memory_level(trace)))
        return false;
    return trace_has_lanes_of_kind(trace, LANE_SIGNPOSTS) ||
           (trace_has_lanes_of_kind(trace, LANE_INTERVALS) &&
            !event_source_for_tree(&(struct event_source){0}, trace, ROOT_LANE));
}

void baseline_show(struct app *app)
{
    struct trace *trace = app_trace(app);
    /* The timeline would select it, but may not have been drawn. */
    if (!app->place.lane && trace->has_clock)
        app->place.lane = trace_lane(trace, ROOT_LANE)->first_child;
    app->place.view = is_best_as_groups(trace) ? VIEW_EVENTS : VIEW_TREE;
}

bool baseline_load(struct app *app, const char *path, int run, struct error *error)
{
    struct load_request request = baseline_request(app, &path, run);
    request.progress = app_progress(app);
    const bool can_load = path ? !stream_suits(&request) || FAIL(error, "a baseline must be a file")
                               : baseline_can_be_run(app, run, error);
    struct trace *trace = can_load ? load_trace(app->document->loader, &request, error) : NULL;
    return trace && baseline_take(app, trace, path, error);
}

void baseline_open(struct app *app, const char *path, int run)
{
    struct error error = {0};
    app_remember(app);
    if (!baseline_load(app, path, run, &error)) {
        app->history.count--;
        app_say(app, STYLE_ERROR, "%s", error.message);
    } else if (!views[app->place.view]->compares) {
        baseline_show(app);
    }
}

/* ---- Actions ---- */

/* An event is a piece of work, so a longer one is slower. Any other range is just a stretch. */
void baseline_take_range(struct app *app, int unused)
{
    (void)unused;
    if (!app_trace(app)->has_clock) {
        app_say(app, STYLE_DIM, "This profile has no clock, so no ranges; :baseline takes a file");
        return;
    }
    app_remember(app);
    app->place.baseline = (struct baseline){app_trace(app), app_range(app),
                                            .per = app_range_is_item(app) ? PER_RUN : PER_DEFAULT};
    app_say(app, STYLE_PLAIN, "This range is the baseline; select another, and press 2, 3 or 4");
}

static bool is_comparing(struct app *app)
{
    if (!app->place.baseline.trace)
        app_say(app, STYLE_DIM, "Nothing is being compared; V makes the range a baseline");
    return app->place.baseline.trace;
}

void baseline_next_footing(struct app *app, int unused)
{
    (void)unused;
    const struct progress progress = app_progress(app);
    const struct sides *sides = is_comparing(app) ? baseline_shown_sides(app, &progress) : NULL;
    if (!sides)
        return;
    enum per per = sides->footing.per;
    do
        per = per == PER_INSTANCE ? PER_RUN : per + 1;
    while (footing_of(sides->before.recording.exposure, sides->after.recording.exposure, per).per !=
           per);
    if (per == sides->footing.per)
        app_say(app, STYLE_DIM, "A profile with no clock has only totals to compare");
    app->place.baseline.per = per;
}

void baseline_end(struct app *app, int unused)
{
    (void)unused;
    if (!is_comparing(app))
        return;
    app_remember(app);
    app->place.baseline = (struct baseline){0};
}
