#include "tui/app/session.h"

#include "tui/app/editor.h"
#include "tui/app/opening.h"
#include "tui/screen/signals.h"

#include <time.h>

/* Keys that come faster than this are applied together and drawn once, so a held key neither
 * builds a backlog nor floods a slow link. */
#define FRAME_NS (NS_PER_S / 40)

#define POLL_NS (10 * NS_PER_MS)
#define BUSY_NOTICE_NS (100 * NS_PER_MS)

struct session {
    struct app *app;
    struct grid grid;
    ARRAY(struct user_input) typed_ahead; /* read while looking for Esc */
    int64_t next_poll_ns, next_notice_ns;
};

static void show_busy(struct session *session, const char *stage, double fraction, bool yields)
{
    /* A grid of its own, since the session's may be half drawn. */
    struct grid line = {.is_ascii = session->grid.is_ascii, .palette = session->grid.palette};
    const struct area footer = grid_reset(&line, session->grid.width, 1);
    int x = area_printf(footer, 1, 0, STYLE_BOLD, "%s…", stage);
    if (fraction >= 0)
        x = area_printf(footer, x, 0, STYLE_BOLD, " %.0f%%", 100 * fraction);
    if (!yields)
        area_text(footer, x + 2, 0, TEXT("Esc cancels"), STYLE_DIM);
    terminal_show(&line, session->grid.height - 1);
    grid_clear(&line);
}

static bool keep_working(void *context, const char *stage, double fraction, bool yields)
{
    struct session *session = context;
    const int64_t now_ns = monotonic_ns();
    if (now_ns < session->next_poll_ns)
        return true;
    session->next_poll_ns = now_ns + POLL_NS;
    if (signals_ending()) {
        /* Ctrl-C stops at the work that the user asked for; other work lets it end the program. */
        if (!yields)
            signals_take_interrupt();
        return false;
    }
    terminal_suspend_if_asked();
    if (terminal_has_gone())
        return false;
    for (struct user_input input; terminal_poll(&input);) {
        if (input.key == INPUT_ESCAPE && !yields) {
            session->typed_ahead.count = 0;
            return false;
        }
        if (input.key != MOUSE_MOVE)
            ARRAY_PUSH(&session->typed_ahead, input);
    }
    if (now_ns >= session->next_notice_ns) {
        session->next_notice_ns = now_ns + BUSY_NOTICE_NS;
        show_busy(session, stage, fraction, yields);
    }
    return !yields || !session->typed_ahead.count;
}

static void copy(void *context, struct text text)
{
    (void)context;
    terminal_copy(text);
}

static void restart_busy_clock(struct session *session)
{
    session->next_poll_ns = monotonic_ns() + POLL_NS;
    session->next_notice_ns = monotonic_ns() + BUSY_NOTICE_NS;
}

static void draw(struct session *session)
{
    int width, height;
    terminal_size(&width, &height);
    restart_busy_clock(session);
    app_draw(session->app, &session->grid, width, height);
    live_rest(session->app->document); /* before the terminal, which can keep us waiting */
    terminal_show(&session->grid, 0);
}

/* The notice that work is going on takes the footer's place, so that too calls for a new frame. */
static bool work(struct session *session)
{
    restart_busy_clock(session);
    const int64_t first_notice_ns = session->next_notice_ns;
    return app_work(session->app) || session->next_notice_ns != first_notice_ns;
}

static bool take_input(struct session *session, struct user_input *input, bool waits)
{
    if (!session->typed_ahead.count)
        return waits ? terminal_wait(input) : terminal_poll(input);
    *input = session->typed_ahead.items[0];
    memmove(session->typed_ahead.items, session->typed_ahead.items + 1,
            --session->typed_ahead.count * sizeof *input);
    return true;
}

static void sleep_until(int64_t time_ns)
{
    const int64_t left_ns = time_ns - monotonic_ns();
    if (left_ns > 0)
        nanosleep(&(struct timespec){.tv_nsec = (long)left_ns}, NULL);
}

/* Ctrl-C closes a prompt, as in a shell. It stops a stream, whose source in the same pipeline has
 * just been stopped by it too. Otherwise it ends the program, unless that would lose a capture. */
static bool wait_for_input(struct session *session, struct user_input *input)
{
    struct app *app = session->app;
    if (take_input(session, input, true))
        return true;
    const bool is_prompting = app->prompt.kind != PROMPT_NONE;
    const bool is_reading = live_is_reading(&app->document->live);
    *input = (struct user_input){.key = is_prompting ? INPUT_ESCAPE : INPUT_RESIZE};
    if (!(is_prompting || is_reading || !live_allows_quitting(app)) || !signals_take_interrupt())
        return false;
    if (is_reading && !is_prompting)
        live_stop(app, 0);
    return true;
}

static void run_loop(struct session *session)
{
    struct app *app = session->app;
    while (!app->wants_to_quit) {
        draw(session);
        if (!session->typed_ahead.count && work(session))
            draw(session);
        const int64_t next_frame_ns = monotonic_ns() + FRAME_NS;
        struct user_input input;

        if (!wait_for_input(session, &input))
            return;
        sleep_until(next_frame_ns);
        live_catch_up(app);
        const int64_t deadline_ns = monotonic_ns() + BUSY_NOTICE_NS;
        do {
            const enum view_id view = app->place.view;
            const struct trace *trace = app_trace(app);
            restart_busy_clock(session);
            app_handle(app, &input);
            /* The next key must find the new view laid out. */
            if (app->place.view != view || app_trace(app) != trace)
                break;
        } while (!app->wants_to_quit && monotonic_ns() < deadline_ns &&
                 take_input(session, &input, false));
    }
}

bool session_run(struct app *app, const struct terminal_options *options, bool forces_ascii,
                 struct error *error)
{
    bool is_open = terminal_open(options, error);
    if (is_open) {
        struct session session = {.app = app};
        session.grid.is_ascii = forces_ascii || !terminal_has_unicode();
        session.grid.palette = terminal_palette();
        app->host = (struct host){keep_working, copy, &session, editor_run};
        if (terminal_substitute())
            app_say(app, STYLE_WARNING, "TERM=%s is not known here, so %s stands in",
                    getenv("TERM"), terminal_substitute());
        terminal_wake_on(app->document->live.stream ? stream_descriptor(app->document->live.stream)
                                                    : -1);
        terminal_size(&app->width, &app->height);
        grid_reset(&session.grid, app->width, app->height);
        restart_busy_clock(&session);
        is_open = opening_go(app, error);
        if (is_open)
            run_loop(&session);
        app->host = (struct host){0};
        ARRAY_CLEAR(&session.typed_ahead);
        grid_clear(&session.grid);
    }
    terminal_close();
    return is_open;
}
