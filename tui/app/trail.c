#include "tui/app/trail.h"

#include "core/base/arith.h"
#include "tui/app/app.h"
#include "tui/app/spot.h"

/* Each leg may build a tree again, and the command must fit the clipboard. */
#define MAX_ROUTE_LEGS 50
#define MAX_ROUTE_BYTES 30000

void trail_restart(struct app *app)
{
    struct trail *trail = &app->trail;
    ARRAY_EACH (struct leg, leg, &trail->legs) {
        buffer_clear(&leg->spot);
        buffer_clear(&leg->keys);
    }
    ARRAY_CLEAR(&trail->legs);
    buffer_clear(&trail->typed);
    *trail = (struct trail){.floor = app->history.count, .is_left_out = true};
}

void trail_leave_out(struct app *app)
{
    app->trail.is_left_out = true;
}

void trail_jump(struct app *app)
{
    app->trail.is_left_out = true;
    app->trail.is_on_leg = false;
    app->trail.has_moved = true;
}

void trail_set_depth(struct app *app, size_t depth)
{
    const size_t count = MIN(app->trail.floor + depth, MAX_HISTORY);
    while (app->history.count < count)
        app_remember(app);
    app->history.count = count;
}

/* The views of one tree share their state, and the timeline's is in the spot. */
static uint32_t bit_of(enum view_id view)
{
    const bool is_of_tree = view == VIEW_FLAME || view == VIEW_SOURCE || view == VIEW_CALLERS;
    return view == VIEW_TIMELINE ? 0 : 1U << (is_of_tree ? VIEW_TREE : view);
}

/* Changes with what no spot tells and no one view owns. */
static uint64_t lasting_state(const struct app *app)
{
    const struct trace *trace = app_trace(app);
    uint64_t hash = 0;
    for (lane_id id = trace->stored_lane_limit; id < trace_lane_limit(trace); id++)
        hash = hash_combine(hash, trace_lane(trace, id)->parent);
    return hash;
}

static struct leg leg_from_here(struct app *app)
{
    return (struct leg){spot_of(app), .depth = app->history.count,
                        .views = bit_of(app->place.view)};
}

static void begin_leg(struct app *app, struct leg leg)
{
    struct trail *trail = &app->trail;
    ARRAY_PUSH(&trail->legs, leg);
    trail->is_on_leg = true;
    trail->width = app->width;
    trail->height = app->height;
}

/* Away from the timeline there is always a leg, and it is all at one size. */
static void be_on_leg(struct app *app)
{
    const struct trail *trail = &app->trail;
    if (app->place.view != VIEW_TIMELINE &&
        !(trail->is_on_leg && trail->width == app->width && trail->height == app->height))
        begin_leg(app, leg_from_here(app));
}

/* Whether the input only moved the place, to where a spot tells as well as the input would. */
static bool is_jump(const struct app *app, const struct user_input *input, enum view_id from,
                    size_t depth)
{
    const struct trail *trail = &app->trail;
    const bool is_by_tab = !trail->typed.length && input->key == '1' + (uint32_t)app->place.view;
    if (from == VIEW_TIMELINE)
        return is_by_tab || app->place.view == VIEW_TIMELINE || app->history.count < depth;
    return (is_by_tab && app->place.view == VIEW_TIMELINE) ||
           app->history.count < trail->legs.items[trail->legs.count - 1].depth;
}

static void note_input(struct app *app, const struct user_input *input, bool is_lasting)
{
    struct trail *trail = &app->trail;
    struct leg *leg = &trail->legs.items[trail->legs.count - 1];
    if (trail->typed.length)
        buffer_add(&leg->keys, buffer_text(&trail->typed));
    else
        input_spell(&leg->keys, input);
    leg->views |= bit_of(app->place.view);
    leg->is_lasting |= is_lasting;
    trail->is_on_leg = app->place.view != VIEW_TIMELINE;
}

void trail_follow(struct app *app, const struct user_input *input,
                  void (*handle)(struct app *app, const struct user_input *input))
{
    struct trail *trail = &app->trail;
    const enum view_id from = app->place.view;
    const size_t depth = app->history.count;
    const uint64_t state = lasting_state(app);
    const bool was_covered = app->overlay.kind != OVERLAY_NONE;
    be_on_leg(app);
    struct leg departure = from == VIEW_TIMELINE ? leg_from_here(app) : (struct leg){0};
    trail->is_left_out = input->key == MOUSE_MOVE;
    buffer_truncate(&trail->typed, 0);

    handle(app, input);

    /* A prompt counts once it has ended, and a page that covers the view only if it leads away. */
    const bool counts = !trail->is_left_out && !was_covered && app->prompt.kind == PROMPT_NONE &&
                        app->overlay.kind == OVERLAY_NONE;
    const bool is_lasting = lasting_state(app) != state;
    const bool has_led_away = was_covered && app->history.count != depth;
    trail->has_moved |= counts || has_led_away;
    if (has_led_away || (counts && !is_lasting && is_jump(app, input, from, depth))) {
        trail->is_on_leg = false;
    } else if (counts) {
        if (from == VIEW_TIMELINE)
            begin_leg(app, departure);
        departure = (struct leg){0};
        note_input(app, input, is_lasting);
    }
    buffer_clear(&departure.spot);
}

/* ---- The route ---- */

struct leg_list {
    const struct leg **items;
    size_t count, capacity;
};

/* Lists the legs that the last one depends on, from that one back. False if not all fit. */
static bool list_needed_legs(const struct trail *trail, struct leg_list *legs)
{
    const struct leg *last = legs->items[0];
    uint32_t needed = last->views;
    size_t bytes = last->keys.length;
    for (size_t i = trail->legs.count; i-- > 0;) {
        const struct leg *leg = &trail->legs.items[i];
        if (leg == last || !(leg->is_lasting || leg->views & needed))
            continue;
        bytes += leg->spot.length + leg->keys.length;
        if (legs->count == MAX_ROUTE_LEGS || bytes > MAX_ROUTE_BYTES)
            return false;
        needed |= leg->views;
        ARRAY_PUSH(legs, leg);
    }
    return true;
}

struct route trail_route(struct app *app)
{
    const struct trail *trail = &app->trail;
    be_on_leg(app);
    struct leg here = leg_from_here(app);
    const struct leg *last =
        app->place.view == VIEW_TIMELINE ? &here : &trail->legs.items[trail->legs.count - 1];
    const bool fits = last->keys.length <= MAX_ROUTE_BYTES;
    struct leg_list legs = {0};
    ARRAY_PUSH(&legs, fits ? last : &here);
    struct route route = {.is_exact = fits && list_needed_legs(trail, &legs)};

    size_t least_depth = SIZE_MAX;
    ARRAY_EACH (const struct leg *, leg, &legs)
        least_depth = MIN(least_depth, (*leg)->depth);
    for (size_t i = legs.count; i-- > 0;) {
        const struct leg *leg = legs.items[i];
        struct buffer spot = {0};
        buffer_add(&spot, buffer_text(&leg->spot));
        if (leg->depth > least_depth)
            buffer_printf(&spot, "," SPOT_STEPS "=%zu", leg->depth - least_depth);
        if (route.spot.length)
            input_spell_command(&route.keys, "at", spot.data);
        else
            buffer_add(&route.spot, buffer_text(&spot));
        buffer_add(&route.keys, buffer_text(&leg->keys));
        buffer_clear(&spot);
    }
    ARRAY_CLEAR(&legs);
    buffer_clear(&here.spot);
    return route;
}

void route_clear(struct route *route)
{
    buffer_clear(&route->spot);
    buffer_clear(&route->keys);
}
