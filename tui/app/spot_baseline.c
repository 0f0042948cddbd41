/* The baseline's part of a spot. */
#include "core/base/shell.h"
#include "tui/app/app.h"
#include "tui/app/spot.h"

/* With no path it is a run of the app's inputs. Returns NULL after setting the error. */
static struct trace *find_recording(struct spot *spot, const char *path, int run, uint32_t reading)
{
    struct app *app = spot->app;
    char *wanted = path ? shell_absolute_path(path) : NULL;
    struct trace *trace = NULL;
    ARRAY_EACH (struct old_recording *const, old, &app->baselines.recordings) {
        char *its_path = (*old)->path ? shell_absolute_path((*old)->path) : NULL;
        if (text_is(text_of(its_path), wanted) && (*old)->reading == reading &&
            (run == LAST_RUN || run == trace_loaded_run((*old)->document->trace)->number))
            trace = (*old)->document->trace;
        free(its_path);
    }
    free(wanted);
    if (trace)
        return trace;

    /* The spot has said which metric it is, so the baseline has no say in that. */
    trace_choose_metric(app_trace(app), trace_metric(app_trace(app), app_trace(app)->metric)->name);
    if (!baseline_load(app, path, run, &spot->error))
        return NULL;
    app->baselines.recordings.items[app->baselines.recordings.count - 1]->reading = reading;
    return app->place.baseline.trace;
}

static struct trace *spell_recording(struct spot *spot)
{
    struct app *app = spot->app;
    const struct old_recording *old = baseline_recording(app);
    struct trace *trace = app->place.baseline.trace;
    struct buffer path = {0};
    if (old && old->path) {
        char *whole = shell_absolute_path(old->path);
        buffer_add_string(&path, whole);
        free(whole);
    }
    spot_text(spot, "baseline", &path);
    const int run = (int)spot_number(
        spot, "baseline-run",
        old && trace->runs.count > 1 ? (uint32_t)trace_loaded_run(trace)->number : LAST_RUN);
    const uint32_t reading = spot_number(spot, "reading", old ? old->reading : 0);
    const bool is_itself = spot_flag(spot, "itself", trace && !old);
    if (spot->is_reading && (path.length || run))
        trace = find_recording(spot, path.length ? path.data : NULL, run, reading);
    else if (spot->is_reading)
        trace = is_itself ? app_trace(app) : NULL;
    buffer_clear(&path);
    return trace;
}

void spot_baseline(struct spot *spot)
{
    struct app *app = spot->app;
    struct baseline baseline = app->place.baseline;
    baseline.trace = spell_recording(spot);
    if (!spot_range(spot, "baseline-range",
                    baseline.trace && !ranges_are_equal(baseline.range, ALL_TIME), &baseline.range))
        baseline.range = ALL_TIME;
    else if (!baseline.trace)
        baseline.trace = app_trace(app);
    const struct lane *lane =
        trace_lane(app_trace(app), spot_number(spot, "instances", baseline.signpost));
    baseline.signpost = lane->kind == LANE_SIGNPOSTS ? lane->id : 0;
    const uint32_t per = spot_number(spot, "footing", baseline.per);
    baseline.per = per <= PER_INSTANCE ? (enum per)per : PER_DEFAULT;
    if (spot->is_reading)
        app->place.baseline = baseline.trace ? baseline : (struct baseline){0};
}
