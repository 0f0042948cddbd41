#include "tui/commands/browse_baseline.h"

#include "core/index/pyramid.h"
#include "core/query/events/during.h"
#include "core/query/events/signposts.h"
#include "tui/views/timeline/timeline.h"

struct baseline_options {
    const char *path, *signpost;
    int run;
    struct range range;
    enum per per;
};

static bool read_range(const char *text, const struct bookmarks *bookmarks, struct range *range,
                       struct error *error)
{
    return (typed_range_read(text_of(text), bookmarks, range, error) && range_length(*range) > 0) ||
           FAIL(error, "--baseline-range takes two times such as 1.2s..1.5s, not '%s'", text);
}

/* They are the old side's own. */
static bool find_bookmarks(struct document *old, const char *text, struct range *range,
                           struct error *error)
{
    if (!text || !strchr(text, BOOKMARK_SIGN))
        return true;
    document_take_fingerprint(old);
    if (bookmarks_sync(&old->bookmarks, old->trace, error) &&
        read_range(text, &old->bookmarks, range, error))
        return true;
    error_prefix(error, old->trace->title);
    return false;
}

static bool read_options(struct invocation *invocation, struct baseline_options *options)
{
    const struct arguments *arguments = &invocation->arguments;
    struct error *error = &invocation->error;
    const char *run = option_value(arguments, OPTION_BASELINE_RUN);
    const char *range = option_value(arguments, OPTION_BASELINE_RANGE);
    *options = (struct baseline_options){option_value(arguments, OPTION_BASELINE),
                                         option_value(arguments, OPTION_BASELINE_SIGNPOST),
                                         LAST_RUN, ALL_TIME};
    if (option_values(arguments, OPTION_BASELINE).count > 1)
        return FAIL(error, "the screen compares with one --baseline; `diff` takes several");
    if (options->path && strcmp(options->path, "-") == 0)
        return FAIL(error, "--baseline takes a file; save stdin to one first");
    if (run && !text_to_positive(text_of(run), &options->run))
        return FAIL(error, "--baseline-run takes the number of a run, not '%s'", run);
    if (range && !strchr(range, BOOKMARK_SIGN) && !read_range(range, NULL, &options->range, error))
        return false;
    if (!option_is_given(arguments, OPTION_PER))
        return true;
    const size_t choice = option_choice(arguments, OPTION_PER, per_words);
    options->per = (enum per)(PER_RUN + choice);
    if (!options->path && !run && !range && !options->signpost)
        return FAIL(error, "--per needs a baseline");
    return per_words[choice] || FAIL(error, "--per takes run, second or instance");
}

bool browse_check_baseline(struct invocation *invocation)
{
    struct baseline_options options;
    return read_options(invocation, &options);
}

static bool open_recording(struct invocation *invocation, struct app *app,
                           const struct baseline_options *options)
{
    const struct load_request request = baseline_request(app, &options->path, options->run);
    if (!options->path && !baseline_can_be_run(app, options->run, &invocation->error))
        return false;
    struct trace *trace = command_load(invocation, &request, NULL);
    return trace && baseline_take(app, trace, options->path, &invocation->error);
}

static bool find_signpost(struct trace *trace, const char *name, lane_id *lane, struct error *error)
{
    struct lane_list lanes = {0};
    const bool is_found =
        signposts_find(&lanes, trace, name, error) &&
        (lanes.count == 1 ||
         FAIL(error, "several signposts are named '%s'; give SUBSYSTEM:CATEGORY:NAME", name));
    *lane = is_found ? lanes.items[0] : 0;
    ARRAY_CLEAR(&lanes);
    return is_found;
}

/* All the instances would leave no others to be their baseline. */
static void select_slowest(struct app *app, lane_id signpost)
{
    const struct tally all =
        pyramid_sum(trace_tracks(app_trace(app), signpost), app_trace(app)->extent);
    if (all.top.shape == MARK_SPAN && all.top.duration_ns)
        timeline_show_event(app, &all.top);
}

/* As in `diff`, the options that choose a time choose it in another recording too. One that lacks
 * it, as a sound build lacks a hang, stays whole. So it does for a signpost, since baseline_of()
 * finds the instances. */
static void choose_like_time(const struct arguments *arguments, struct app *app,
                             struct baseline_options *options)
{
    struct document *old = baseline_document(app);
    const char *during = option_value(arguments, OPTION_DURING);
    if (old == app->document || !old->trace->has_clock ||
        text_starts_with(text_of(during), "signposts") ||
        options_given(arguments, OPTION_LIST(OPTION_BASELINE_RANGE, OPTION_BASELINE_SIGNPOST,
                                             OPTION_SIGNPOST, OPTION_AT)))
        return;
    struct error lack = {0};
    struct range range = ALL_TIME;
    struct mark event;
    if (!option_read_range(arguments, NULL, &range, &lack) ||
        !find_bookmarks(old, option_value(arguments, OPTION_RANGE), &range, &lack) ||
        range.start_ns >= old->trace->extent.end_ns ||
        (during &&
         !during_longest(&event, old->trace, range, during, &(struct progress){0}, &lack)))
        return;
    options->range = during ? mark_range(&event) : range;
    if (during && !options->per)
        options->per = PER_INSTANCE;
}

bool browse_open_baseline(struct invocation *invocation, struct app *app)
{
    struct baseline_options options;
    struct baseline *baseline = &app->place.baseline;
    if (!options_given(&invocation->arguments, OPTION_LIST(BASELINE_OPTIONS)))
        return true;
    *baseline = (struct baseline){app_trace(app)};
    if (!read_options(invocation, &options) ||
        ((options.path || options.run) && !open_recording(invocation, app, &options)) ||
        !find_bookmarks(baseline_document(app),
                        option_value(&invocation->arguments, OPTION_BASELINE_RANGE), &options.range,
                        &invocation->error) ||
        (options.signpost &&
         !find_signpost(app_trace(app), options.signpost, &baseline->signpost, &invocation->error)))
        return false;
    choose_like_time(&invocation->arguments, app, &options);
    const struct trace *old = baseline->trace;
    if (!ranges_are_equal(options.range, ALL_TIME) && !old->has_clock)
        return FAIL(&invocation->error, "%s has no clock, so no --baseline-range", old->title);
    if (options.range.start_ns >= old->extent.end_ns && !old->is_growing)
        return FAIL(&invocation->error, "--baseline-range starts after %s ends, at %s", old->title,
                    format_time(old->extent.end_ns, NS_PER_MS).text);
    baseline->range = options.range;
    baseline->per = options.per;
    if (baseline->signpost && old == app_trace(app) &&
        !options_given(&invocation->arguments, OPTION_LIST(OPTION_BASELINE_RANGE, OPTION_RANGE,
                                                           OPTION_SIGNPOST, OPTION_DURING)))
        select_slowest(app, baseline->signpost);
    baseline_show(app);
    return true;
}
