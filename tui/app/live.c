#include "tui/app/live.h"

#include "core/query/event.h"
#include "tui/app/app.h"

#define HORIZON_STEP_NS NS_PER_S
#define NOTABLE_LAG_NS NS_PER_S

static void note_revision(struct document *document)
{
    document->live.edition += document->live.revision != document->trace->revision;
    document->live.revision = document->trace->revision;
}

static void move_horizon(struct document *document)
{
    document->live.horizon_ns = document->trace->extent.end_ns;
    note_revision(document);
}

void live_begin(struct app *app, struct stream *stream, bool is_only_copy)
{
    app->document->live = (struct live){stream, stream_status(stream), is_only_copy};
    views[VIEW_TIMELINE]->follow(app, FOLLOW_BEGIN);
    move_horizon(app->document);
}

void live_rest(struct document *document)
{
    struct live *live = &document->live;
    if (!live->stream || !document->trace->is_growing)
        return;
    /* Counted from after the draw, so that a slow view leaves time to read it. */
    if (!live->next_horizon_ns)
        live->next_horizon_ns = monotonic_ns() + HORIZON_STEP_NS;
    trace_pause(document->trace);
}

static void take_in_news(struct app *app)
{
    if (app->place.has_item)
        app->place.item = mark_renewed(app_trace(app), &app->place.item);
    for (enum view_id view = 0; view < VIEW_LIMIT; view++)
        if (app->view_states[view] && views[view]->refresh)
            views[view]->refresh(app);
}

/* Blocks and symbols come only at the end. */
static void take_in_the_end(struct app *app)
{
    struct error error = {0};
    struct trace *reread = app->document->live.status.is_reread
                               ? stream_open(app->document->live.stream, &error)
                               : NULL;
    if (reread) {
        app_renew_trace(app, reread);
        app->document->live.is_saved = false;
        move_horizon(app->document);
    } else if (error_is_set(&error)) {
        app_say(app, STYLE_ERROR, "%s", error.message);
    }
    app_trace(app)->is_growing = false;
    bookmarking_begin(app);
    note_revision(app->document);
    app_forget_view(app, VIEW_MEMORY);
    if (!app->document->request.symbols.count)
        return;
    for (enum view_id view = VIEW_TREE; view < VIEW_LIMIT; view++)
        if (view != VIEW_SQL)
            app_forget_view(app, view);
    document_forget_stacks(app->document);
}

void live_catch_up(struct app *app)
{
    struct live *live = &app->document->live;
    if (!live->stream)
        return;
    /* In this order, so that the status never runs ahead of the database. */
    live->status = stream_status(live->stream);
    /* A followed file has no end, unless it has been cut or can no longer be read. */
    if (!live_is_reading(live) && live->status.ending == ENDING_OF_INPUT)
        live->is_only_copy |= app->document->request.feed.follows;
    const bool has_news = trace_resume(app_trace(app));
    const bool has_just_ended = app_trace(app)->is_growing && live->status.phase >= STREAM_DONE;
    if (has_news)
        live->is_saved = false;
    if (has_just_ended)
        take_in_the_end(app);
    if (has_news || has_just_ended)
        take_in_news(app);

    const bool is_step_due = app->place.following && app->prompt.kind == PROMPT_NONE &&
                             live->next_horizon_ns && monotonic_ns() >= live->next_horizon_ns;
    if (app->place.view == VIEW_TIMELINE || is_step_due ||
        (has_just_ended && app->place.following)) {
        views[VIEW_TIMELINE]->follow(app, FOLLOW_ON);
        move_horizon(app->document);
        live->next_horizon_ns = 0;
        app->trail.is_on_leg = false; /* the range has moved with no key */
    }
}

bool live_is_reading(const struct live *live)
{
    return live->stream && live->status.phase <= STREAM_READING;
}

void live_follow(struct app *app, int unused)
{
    (void)unused;
    if (!app_trace(app)->is_growing) {
        app_say(app, STYLE_DIM, "Nothing is arriving, so there is nothing to follow");
        return;
    }
    views[VIEW_TIMELINE]->follow(app, FOLLOW_RESUME);
    trail_jump(app);
    move_horizon(app->document);
}

void live_stop(struct app *app, int unused)
{
    (void)unused;
    if (live_is_reading(&app->document->live))
        stream_stop(app->document->live.stream);
    else
        app_say(app, STYLE_DIM, "Nothing is arriving, so there is nothing to stop");
}

bool live_allows_quitting(struct app *app)
{
    struct live *live = &app->document->live;
    if (!live->is_only_copy && app_trace(app)->is_growing)
        return true; /* its bookmarks are kept on the way out */
    if (!live->is_only_copy || live->is_saved)
        return bookmarking_allows_leaving(app);
    if (live->has_warned_of_quitting)
        return true;
    live->has_warned_of_quitting = true;
    app_say(app, STYLE_WARNING, "%s: q again discards it, :save FILE keeps it",
            app->document->saved_path ? "More has come since the save"
                                      : "The capture is not saved");
    return false;
}

/* ---- The status line ---- */

/* Parts come in the order of their worth, and one that does not fit is left out. */
static int add_part(struct area row, int x, enum style style, struct label part)
{
    if (x + shown_width(text_of(part.text)) > row.width)
        return x;
    return area_text(row, x, 0, text_of(part.text), style) + 2;
}

static int64_t count_losses(struct trace *trace)
{
    EACH_CHILD_LANE (id, trace, ROOT_LANE) {
        const struct lane *lane = trace_lane(trace, id);
        if (lane->role == ROLE_HANGS && strcmp(trace_string(trace, lane->name), "lost-events") == 0)
            return lane->event_count;
    }
    return 0;
}

static int add_losses(struct document *document, struct area row, int x)
{
    const int64_t count = count_losses(document->trace),
                  late_count = document->live.status.late_count;
    if (late_count && !document->live.status.is_reread) {
        x = add_part(row, x, STYLE_WARNING,
                     label_printf("%s late, shown at the end", format_count(late_count).text));
        if (!count)
            return x;
    }
    return count ? add_part(row, x, STYLE_ERROR,
                            label_printf("events lost %s", format_counted(count, "time").text))
                 : add_part(row, x, STYLE_DIM, label_printf("none lost"));
}

static void draw_reading(struct app *app, struct area row)
{
    const struct stream_status *status = &app->document->live.status;
    int x = add_part(row, 1, STYLE_ERROR, label_printf("• LIVE"));
    if (!app->place.following)
        x = add_part(row, x, STYLE_WARNING, label_printf("$ follows"));
    x = add_part(
        row, x, STYLE_PLAIN,
        label_printf("%s events/s", format_rounded_count((int64_t)status->events_per_s).text));
    x = add_part(row, x, status->lag_ns > NOTABLE_LAG_NS ? STYLE_WARNING : STYLE_PLAIN,
                 label_printf("lag %s ms", format_count(status->lag_ns / NS_PER_MS).text));
    x = add_losses(app->document, row, x);
    const bool is_near_cap = status->disk_bytes > status->disk_cap_bytes / 10 * 8;
    if (!is_near_cap)
        x = add_part(row, x, STYLE_DIM, label_printf("X stops"));
    add_part(row, x, is_near_cap ? STYLE_WARNING : STYLE_DIM,
             label_printf("disk %s of %s", format_bytes((double)status->disk_bytes).text,
                          format_bytes((double)status->disk_cap_bytes).text));
}

static void draw_ended(struct document *document, struct area row)
{
    const struct live *live = &document->live;
    const struct stream_status *status = &live->status;
    int x = 1;
    if (status->ending == ENDING_DISK_CAP)
        x = add_part(row, x, STYLE_WARNING,
                     label_printf("Stopped at the %s cap (--max-disk)",
                                  format_bytes((double)status->disk_cap_bytes).text));
    else
        x = add_part(row, x, STYLE_BOLD,
                     label_printf(status->ending == ENDING_STOPPED ? "Stopped" : "Stream ended"));
    if (status->phase == STREAM_INDEXING)
        x = add_part(row, x, STYLE_ACCENT, label_printf("indexing %.0f%%", 100 * status->fraction));
    if (live->is_only_copy)
        x = add_part(row, x, live->is_saved ? STYLE_DIM : STYLE_PLAIN,
                     label_printf(live->is_saved ? "saved" : ":save FILE keeps it"));
    add_losses(document, row, x);
}

void live_draw_status(struct app *app, struct area row)
{
    const struct stream_status *status = &app->document->live.status;
    if (status->phase == STREAM_FAILED)
        area_printf(row, 1, 0, STYLE_ERROR, "Stopped; :save FILE keeps what came. %s",
                    status->error.message);
    else if (live_is_reading(&app->document->live))
        draw_reading(app, row);
    else
        draw_ended(app->document, row);
}
