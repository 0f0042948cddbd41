#include "tui/app/bookmarking.h"

#include "core/base/arith.h"
#include "core/state/state.h"
#include "core/state/typed_range.h"
#include "tui/app/app.h"

static struct bookmarks *bookmarks_of(struct app *app)
{
    return &app->document->bookmarks;
}

/* The one that is selected in the list; or NULL, as when the list is not shown. */
static const struct bookmark *chosen(struct app *app)
{
    const struct bookmarks *bookmarks = bookmarks_of(app);
    const size_t position = (size_t)app->overlay.chosen;
    return app->overlay.kind == OVERLAY_BOOKMARKS && position < bookmarks->all.count
               ? &bookmarks->all.items[position]
               : NULL;
}

static struct label describe_time(struct range range)
{
    const int64_t length_ns = range_length(range);
    if (!length_ns)
        return format_time(range.start_ns, NS_PER_US);
    return label_printf("%s + %s", format_time(range.start_ns, length_ns / 10).text,
                        format_duration(length_ns).text);
}

bool bookmarking_sync(struct app *app)
{
    struct error error = {0};
    if (app_trace(app)->is_growing)
        document_take_fingerprint(app->document); /* more of its start may have come */
    if (bookmarks_sync(bookmarks_of(app), app_trace(app), &error))
        return true;
    app_say(app, STYLE_ERROR, "%s: %s",
            bookmarks_of(app)->unkept.count ? "Not kept, unless you :save FILE"
                                            : "Cannot read the bookmarks",
            error.message);
    return false;
}

void bookmarking_begin(struct app *app)
{
    struct document *document = app->document;
    const struct fingerprint of_run = document_take_fingerprint(document);
    const struct fingerprint of_all = fingerprint_of_all_runs(document->trace, &document->request);
    document->of_visits = of_all.of_events ? of_all : of_run;
    free(document->last_visit);
    document->last_visit = of_run.of_events ? state_last_visit(document->of_visits) : NULL;
    bookmarking_sync(app);
}

bool bookmarking_allows_leaving(struct app *app)
{
    struct bookmarking *bookmarking = &app->bookmarking;
    if (bookmarks_of(app)->unkept.count)
        bookmarking_sync(app);
    if (!bookmarks_of(app)->unkept.count || !bookmarking->has_unsaved || bookmarking->has_warned)
        return true;
    bookmarking->has_warned = true;
    app_say(app, STYLE_WARNING, "Bookmarks would be lost: %s keeps them, the same key goes on",
            app_trace(app)->is_growing ? "X or :save FILE" : ":save FILE");
    return false;
}

/* Returns whether there is nothing to say about keeping it. */
static bool keep_change(struct app *app)
{
    app->bookmarking.has_warned = false;
    app->bookmarking.has_unsaved = true;
    return bookmarking_sync(app);
}

/* ---- Naming ---- */

void bookmarking_add(struct app *app, int unused)
{
    (void)unused;
    if (!app_trace(app)->has_clock) {
        app_say(app, STYLE_DIM, "This profile has no clock, so there is no time to name");
        return;
    }
    const struct view *view = views[app->place.view];
    app->bookmarking.range = view->pointed_time ? view->pointed_time(app) : app_range(app);
    prompt_open(app, PROMPT_NAME);
    app->prompt.caption = label_printf("Name %s:", describe_time(app->bookmarking.range).text);
}

void bookmarking_rename(struct app *app, int unused)
{
    (void)unused;
    if (!chosen(app))
        return;
    app->bookmarking.range = chosen(app)->range;
    prompt_open(app, PROMPT_NAME);
    app->prompt.caption = label_printf("New name:");
    buffer_add_string(&app->prompt.before, chosen(app)->name);
}

static struct text usual_name(struct app *app)
{
    const struct place *place = &app->place;
    const bool is_named = place->has_range && place->range_name &&
                          ranges_are_equal(place->range, app->bookmarking.range);
    return text_of(is_named ? trace_string(app_trace(app), place->range_name) : "mark");
}

void bookmarking_take_name(struct app *app, struct text typed)
{
    struct bookmarks *bookmarks = bookmarks_of(app);
    const struct bookmark *renamed = chosen(app);
    if (app->overlay.kind == OVERLAY_BOOKMARKS && !(renamed && typed.length))
        return;
    if (renamed)
        bookmarks_remove(bookmarks, renamed);
    else
        bookmarking_sync(app); /* another viewer may have taken the name */
    char *wanted = text_copy(typed.length ? typed : usual_name(app));
    char *name = bookmarks_free_name(bookmarks, wanted, app->bookmarking.range);
    bookmarks_add(bookmarks, name, app->bookmarking.range);
    if (keep_change(app)) {
        if (typed.length && strcmp(name, wanted) != 0)
            app_say(app, STYLE_WARNING, "The name %s is taken, so this is %s", wanted, name);
        else
            app_say(app, STYLE_PLAIN, "Named it %s%s", name,
                    app->overlay.kind == OVERLAY_BOOKMARKS ? "" : "; ' lists the bookmarks");
    }
    const struct bookmark *added = bookmarks_find(bookmarks, text_of(name));
    app->overlay.chosen = added ? (int)(added - bookmarks->all.items) : 0;
    free(name);
    free(wanted);
}

/* ---- The list ---- */

/* It opens on the last one that begins by the cursor. */
void bookmarking_open_list(struct app *app, int unused)
{
    (void)unused;
    const struct bookmarks *bookmarks = bookmarks_of(app);
    const bool is_synced = bookmarking_sync(app);
    if (!bookmarks->all.count) {
        trail_leave_out(app); /* another time, it might open and take the keys that follow */
        if (is_synced)
            app_say(app, STYLE_DIM, "No bookmarks yet; m names the cursor's time or the range");
        return;
    }
    overlay_open(app, OVERLAY_BOOKMARKS);
    app->overlay.chosen = 0;
    for (size_t i = 0; i < bookmarks->all.count; i++)
        if (bookmarks->all.items[i].range.start_ns <= app->place.cursor_ns)
            app->overlay.chosen = (int)i;
}

void bookmarking_write_list(struct app *app, struct sheet *sheet)
{
    ARRAY_EACH (const struct bookmark, bookmark, &bookmarks_of(app)->all) {
        const bool is_chosen = bookmark == chosen(app);
        char *label = string_printf("%c %s", is_chosen ? '>' : ' ', bookmark->name);
        struct buffer *text =
            sheet_add(sheet, label, is_chosen ? STYLE_SELECTED : STYLE_PLAIN, STYLE_PLAIN);
        buffer_add_string(text, describe_time(bookmark->range).text);
        free(label);
    }
}

void bookmarking_go(struct app *app, int unused)
{
    (void)unused;
    const struct bookmark *bookmark = chosen(app);
    overlay_close(&app->overlay);
    if (bookmark)
        views[VIEW_TIMELINE]->go_to(app, bookmark->range);
}

/* The message has all that it takes to make it again. */
void bookmarking_delete(struct app *app, int unused)
{
    (void)unused;
    struct bookmarks *bookmarks = bookmarks_of(app);
    if (!chosen(app))
        return;
    struct buffer time = {0};
    typed_range_write(&time, chosen(app)->range);
    app_say(app, STYLE_PLAIN, "Deleted %s, which was at %s", chosen(app)->name, time.data);
    buffer_clear(&time);
    bookmarks_remove(bookmarks, chosen(app));
    keep_change(app);
    app->overlay.chosen = MIN(app->overlay.chosen, (int)bookmarks->all.count - 1);
    if (!bookmarks->all.count)
        overlay_close(&app->overlay);
}
