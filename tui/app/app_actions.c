/* The keys that work in every view. */
#include "core/query/metrics.h"
#include "tui/app/app.h"
#include "tui/app/sharing.h"

static void show_view(struct app *app, int view)
{
    app_show_view(app, (enum view_id)view);
}

static void open_frame(struct app *app, int view)
{
    const struct view *current = views[app->place.view];
    (current->open_function ? current->open_function : views[view]->open)(app, (enum view_id)view);
}

static void go_back(struct app *app, int unused)
{
    (void)unused;
    const struct view *view = views[app->place.view];
    if (view->back && view->back(app))
        return;
    if (app->history.count)
        app->place = app->history.items[--app->history.count];
    else
        app_say(app, STYLE_DIM, "Nothing to go back to; q quits");
}

static void clear_range(struct app *app, int unused)
{
    (void)unused;
    if (app->place.has_range)
        app_remember(app);
    app->place.has_range = false;
}

void app_next_metric(struct app *app, int unused)
{
    (void)unused;
    struct trace *trace = app_trace(app);
    if (metrics_count(trace) < 2) {
        app_say(app, STYLE_DIM, "This trace has no other metric");
        return;
    }
    trace_choose_metric(trace, trace_metric(trace, metrics_next(trace))->name);
    app->document->live.edition++;
    app_say(app, STYLE_PLAIN, "Trees and tables now weigh %s; M goes on to %s",
            trace_metric(trace, trace->metric)->name,
            trace_metric(trace, metrics_next(trace))->name);
}

static void open_prompt(struct app *app, int kind)
{
    prompt_open(app, (enum prompt_kind)kind);
}

static void open_overlay(struct app *app, int kind)
{
    overlay_open(app, (enum overlay_kind)kind);
}

static void quit(struct app *app, int unused)
{
    (void)unused;
    app->wants_to_quit = live_allows_quitting(app);
    trail_leave_out(app);
}

const struct action app_actions[] = {
    {.help = "Everywhere"},
    {"1", "timeline", "Show the timeline", show_view, VIEW_TIMELINE},
    {"2", "tree", "Show the call tree of the range", show_view, VIEW_TREE},
    {"3", "flame", "Show the flame graph of the range", show_view, VIEW_FLAME},
    {"4", "events", "List the events in the range", show_view, VIEW_EVENTS},
    {"5", "threads", "Show where each thread's time went", show_view, VIEW_THREADS},
    {"6", "memory", "Show the allocations in the range", show_view, VIEW_MEMORY},
    {"7", "why", "Say what held up the selected event or thread", show_view, VIEW_WHY},
    {"u", "source", "Show the source of the selected function, or of the heaviest", open_frame,
     VIEW_SOURCE},
    {"B", "callers", "Show its callers and callees", open_frame, VIEW_CALLERS},
    {"<Esc> <Backspace>", "back", "Go back one step", go_back, .hint = "Esc back"},
    {"x", "clear-range", "Clear the range", clear_range},
    {"M", "metric", "Weigh samples by the next metric", app_next_metric},
    {"V", "versus", "Make the range the baseline that others are compared with",
     baseline_take_range},
    {"%", "footing", "Compare totals, rates or instances", baseline_next_footing},
    {"U", "end-comparison", "End the comparison", baseline_end},
    {"/", "search", "Search", open_prompt, PROMPT_SEARCH},
    {"&", "filter", "Filter lanes or rows; empty text shows all", open_prompt, PROMPT_FILTER},
    {":", "command", "Type a command, or the name of an action", open_prompt, PROMPT_COMMAND},
    {"@", "runs", "Pick a run", open_overlay, OVERLAY_RUNS},
    {"!", "warnings", "List what was dropped, guessed or cut short", open_overlay,
     OVERLAY_WARNINGS},
    {"m", "mark", "Name the range, or the cursor's time, as a bookmark", bookmarking_add},
    {"'", "bookmarks", "List the bookmarks, to go to one, rename or delete it",
     bookmarking_open_list},
    {"`", "last-visit", "Return to where the last visit ended", sharing_return,
     .hint = "` last visit", sharing_offers_return},
    {"y", "copy", "Copy the trace, the range and what is shown, as text", sharing_copy_report},
    {"Y", "copy-command", "Copy the command that opens this screen", sharing_copy_command},
    {"$", "follow", "Follow the newest event of a stream again", live_follow},
    {"X", "stop", "Stop reading a stream, and keep what came; Ctrl-C does too", live_stop},
    {"?", "help", "List the keys", open_overlay, OVERLAY_HELP, "? help"},
    {"q", "quit", "Quit; asks if a capture or a bookmark would be lost", quit},
    {0},
};
