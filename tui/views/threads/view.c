/* View 5: each thread's time by state, and below it the longest waits of the selected one. */
#include "core/base/arith.h"
#include "tui/views/threads/states.h"
#include "tui/views/threads/waits.h"
#include "tui/views/timeline/timeline.h"

#define ROWS_ABOVE_A_LIST 2 /* the count and the titles */

struct threads {
    struct states_pane *states;
    struct waits_pane *waits;
    lane_id lane; /* the timeline's, when last seen */
    bool is_in_waits, shows_all_waits, shows_parked;
    struct area waits_area;
};

/* The state, with the thread selected that was just selected on the timeline. */
static struct threads *threads_of(struct app *app)
{
    struct threads *threads = app_state(app, VIEW_THREADS);
    const struct lane *lane = trace_lane(app_trace(app), app->place.lane);
    if (lane->id != threads->lane && lane->kind == LANE_THREAD)
        pane_select(&threads->states->pane, lane->owner + UINT64_C(1));
    threads->lane = lane->id;
    return threads;
}

static struct pane *waits_pane(struct threads *threads)
{
    const struct thread_time *selected = list_selection(&threads->states->pane.list);
    waits_pane_show(threads->waits, selected ? selected->thread : 0, threads->shows_all_waits,
                    threads->shows_parked);
    return &threads->waits->pane;
}

static struct pane *focused(struct app *app)
{
    struct threads *threads = threads_of(app);
    struct pane *states = &threads->states->pane;
    return threads->is_in_waits && pane_selection(states) ? waits_pane(threads) : states;
}

static void *new_state(struct app *app)
{
    struct threads *threads = xcalloc(1, sizeof *threads);
    threads->states = pane_new(&states_pane_type, app);
    threads->waits = pane_new(&waits_pane_type, app);
    return threads;
}

static void free_state(void *state)
{
    struct threads *threads = state;
    pane_free(&threads->states->pane);
    pane_free(&threads->waits->pane);
    free(threads);
}

/* The threads take what they need of the upper part, and the waits get the rest. */
static int states_height(const struct threads *threads, int height)
{
    const struct pane *states = &threads->states->pane;
    if (!states->list.rows.count)
        return height;
    if (threads->is_in_waits && threads->waits->pane.is_in_details)
        return 0;
    const int most = threads->states->table.has_waits ? height * 11 / 20 : height - 5;
    return (int)MIN(states->rows.count + ROWS_ABOVE_A_LIST, (size_t)most);
}

static void draw(struct app *app, struct area area)
{
    struct threads *threads = threads_of(app);
    struct pane *states = &threads->states->pane;
    const struct progress progress = app_yielding_progress(app);
    pane_prepare(states, &progress);
    const int height = states_height(threads, area.height);
    states->list.is_unfocused = threads->is_in_waits && states->list.rows.count;
    pane_draw(states, area_part(area, 0, 0, area.width, height));

    threads->waits_area = area_part(area, 0, height, area.width, area.height);
    if (!threads->waits_area.height)
        return;
    struct pane *waits = waits_pane(threads);
    waits->list.is_unfocused = !threads->is_in_waits;
    area_fill(area_row(threads->waits_area, 0), U'─',
              threads->is_in_waits ? STYLE_ACCENT : STYLE_DIM);
    pane_draw(waits, area_part(threads->waits_area, 0, 1, area.width, area.height));
}

static void mouse(struct app *app, const struct user_input *input)
{
    struct threads *threads = threads_of(app);
    if (input->key == MOUSE_PRESS || input->key >= MOUSE_WHEEL_UP)
        threads->is_in_waits = area_contains(threads->waits_area, input->x, input->y);
    pane_mouse(app, input);
}

static void toggle_focus(struct app *app, int unused)
{
    (void)unused;
    threads_of(app)->is_in_waits ^= true;
}

static void show_details(struct app *app, int unused)
{
    (void)unused;
    threads_of(app)->is_in_waits = true;
    pane_act(app, PANE_DETAILS);
}

static bool back(struct app *app)
{
    struct threads *threads = threads_of(app);
    if (pane_back(app))
        return true;
    const bool was_in_waits = threads->is_in_waits;
    threads->is_in_waits = false;
    return was_in_waits;
}

static void toggle_all(struct app *app, int unused)
{
    (void)unused;
    threads_of(app)->shows_all_waits ^= true;
}

static void toggle_parked(struct app *app, int unused)
{
    (void)unused;
    threads_of(app)->shows_parked ^= true;
}

static void go_to_waker(struct app *app, int unused)
{
    (void)unused;
    struct threads *threads = threads_of(app);
    const struct thread_wait *wait =
        pane_selection(&threads->states->pane) ? pane_selection(waits_pane(threads)) : NULL;
    const lane_id rival =
        wait && wait->rival.thread ? trace_thread_lane(app_trace(app), wait->rival.thread) : 0;
    if (rival) {
        timeline_show_time(app, wait->mark.start_ns, rival);
        return;
    }
    const lane_id waker = wait ? trace_thread_lane(app_trace(app), wait->waker) : 0;
    if (!waker) {
        app_say(app, STYLE_DIM, "The trace does not say which thread ended this wait");
        return;
    }
    /* Just before the wake-up, when the waker was certainly still running. */
    const int64_t woken_ns =
        wait->state == STATE_RUNNABLE ? wait->mark.start_ns : mark_end(&wait->mark);
    timeline_show_time(app, woken_ns - 1, waker);
}

static const struct action actions[] = {
    {.help = "Threads"},
    {"<Enter>", "show", "Show the thread or the wait on the timeline", pane_act, PANE_ENTER,
     "Enter show"},
    {"<Tab>", "waits", "Go between the threads and the waits", toggle_focus, .hint = "Tab waits"},
    {"a", "all", "List the waits of all threads, or of the selected one", toggle_all,
     .hint = "a all threads"},
    {"i", "idle", "List the waits of threads parked with no work, or the other waits",
     toggle_parked, .hint = "i idle"},
    {"d", "details", "Enter the wait's details, for its whole stack", show_details,
     .hint = "d details"},
    {"o", "origin", "Show the thread that ended the wait, or took the CPU, on the timeline",
     go_to_waker},
    PANE_ACTIONS,
    {0},
};

static const char *const legend[] = {
    "▇▇▇ ░░░ ▒▒▒ ─── ···",
    "Running, runnable, preempted or interrupted, blocked, idle",
    "≈ 12.0 ms",
    "Estimated from samples",
    PANE_LEGEND,
    "&>1ms <2s",
    "Threads that ran, or waits that lasted, longer or less long",
    NULL,
};

static bool has_content(struct app *app)
{
    return trace_has_lanes_of_kind(app_trace(app), LANE_STATES) ||
           trace_has_lanes_of_kind(app_trace(app), LANE_SAMPLES);
}

const struct view threads_view = {
    .name = "Threads",
    .actions = actions,
    .legend = legend,
    .new_state = new_state,
    .has_content = has_content,
    .free_state = free_state,
    .draw = draw,
    .mouse = mouse,
    .focused_pane = focused,
    .mode_actions = pane_mode_actions,
    .back = back,
    .search = pane_search,
    .filter = pane_filter,
    .chosen_frame = pane_chosen_frame,
    .copy = pane_copy,
};
