/* Going to an event, a thread or a process by its name. */
#include "core/query/events/during.h"
#include "core/query/filter.h"
#include "tui/views/timeline/internal.h"

/* The screen has one range, so of several events it takes the one most worth asking about. */
static bool show_longest(struct app *app, enum choice choice, const char *name, struct error *error)
{
    const struct progress progress = app_progress(app);
    const struct range range = app->place.has_range ? app->place.range : ALL_TIME;
    char *words = string_printf("%s%s", choice == CHOOSE_SIGNPOST ? "signposts:" : "", name);
    struct mark longest;
    const size_t count = during_longest(&longest, app_trace(app), range, words, &progress, error);
    free(words);
    if (!count)
        return false;
    timeline_show_event(app, &longest);
    /* A launch is many events, and so not one that can be selected. */
    app->place.has_item = mark_renewed(app_trace(app), &longest).duration_ns == longest.duration_ns;
    if (count > 1)
        app_say(app, STYLE_PLAIN, "The longest of %s; } and { go to the others",
                format_count((int64_t)count).text);
    return true;
}

/* Of several with one name, the busiest. */
static bool select_owner(struct app *app, enum choice choice, const char *name, struct error *error)
{
    struct trace *trace = app_trace(app);
    struct selection selection;
    selection_init(&selection, trace, ALL_TIME);
    const bool is_known =
        (choice == CHOOSE_THREAD ? filter_threads : filter_processes)(&selection, &name, 1, error);
    const struct lane *busiest = NULL;
    for (owner_id owner = 1; is_known && owner < selection.owners.count; owner++) {
        const struct lane *lane = trace_lane(trace, selection_lane_of(&selection, owner));
        if (selection_has_owner(&selection, owner) && lane->id &&
            (!busiest || lane->busy > busiest->busy))
            busiest = lane;
    }
    selection_clear(&selection);
    if (!busiest)
        return FAIL(error, "'%s' has no lane", name);
    app_remember(app);
    layout_select(app, choice == CHOOSE_THREAD ? busiest->id : busiest->parent);
    return true;
}

bool timeline_choose(struct app *app, enum choice choice, const char *name, struct error *error)
{
    if (choice == CHOOSE_THREAD || choice == CHOOSE_PROCESS)
        return select_owner(app, choice, name, error);
    return show_longest(app, choice, name, error);
}
