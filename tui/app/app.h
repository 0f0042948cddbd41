/* The running program: a document, where the user is in it, and the views that show it.
 *
 * It takes inputs and paints a grid, and knows no terminal. So `render` and the tests drive the
 * very code that a user does. */
#ifndef TUI_APP_APP_H
#define TUI_APP_APP_H

#include "core/model/viewport.h"
#include "tui/app/baseline.h"
#include "tui/app/bookmarking.h"
#include "tui/app/document.h"
#include "tui/app/overlay.h"
#include "tui/app/prompt.h"
#include "tui/app/trail.h"
#include "tui/app/view.h"
#include "tui/cli/options.h"

#define MAX_HISTORY 1000
#define MAX_SCREEN_SIDE 2000

/* All that Esc restores. A member that shows on screen needs a word in spot.c too. */
struct place {
    enum view_id view;
    struct cells viewport;
    enum following following;
    int64_t cursor_ns;
    lane_id lane;
    bool has_range;
    struct range range;
    string_id range_name; /* of the event that the range was made from, or 0 */
    bool has_item;
    struct mark item;      /* the selected event */
    size_t finding_number; /* selected in the summary, from 1; or 0 while the lanes have the keys */
    uint32_t excerpt;      /* that the call tree weighs, or 0; see tree_weigh_excerpt() */
    struct baseline baseline; /* see baseline_of() */

    struct frame_choice subject; /* of the Source and Callers views */
    size_t row_number;           /* of their selection, from 1; 0 until they have chosen one */
};

/* What the app needs of whoever runs it. Any function may be NULL. */
struct host {
    /* Shows that work is going on. Returns false to stop it: on Esc or Ctrl-C, or if `yields`, on
     * any key, which then is handled as usual. */
    bool (*keep_working)(void *context, const char *stage, double fraction, bool yields);
    void (*copy)(void *context, struct text text);
    void *context;
    bool (*edit)(const char *path, uint32_t line, struct error *error);
};

struct app {
    struct host host;
    struct document *document;
    struct baselines baselines;
    const struct arguments *arguments; /* that it was started with, or NULL */
    struct place place;
    ARRAY(struct place) history;
    void *view_states[VIEW_LIMIT];
    struct trail trail;
    struct error detour; /* why a spot of the last script could not be reached */
    struct bookmarking bookmarking;
    ARRAY(char *) chosen_names; /* for the views to borrow */

    int width, height;  /* as last drawn, or as a spot has set them */
    struct grid unseen; /* for frames that nobody sees */

    struct prompt prompt;
    struct overlay overlay;
    struct buffer message; /* in the footer until the next key */
    enum style message_style;
    struct area tabs[TABBED_VIEW_LIMIT]; /* as last drawn, for the mouse */
    struct area warnings_badge;
    bool is_cancelled; /* the work of the last app_progress() */
    bool wants_to_quit;
};

/* Takes the document. */
void app_init(struct app *app, struct document *document);

/* Gives the document's trace back, for the caller to close. */
struct trace *app_finish(struct app *app);

static inline struct trace *app_trace(const struct app *app)
{
    return app->document->trace;
}

/* Inputs act on what was last drawn, so draw before the first. */
void app_draw(struct app *app, struct grid *grid, int width, int height);
void app_handle(struct app *app, const struct user_input *input);

/* For frames between the keys of a script. It is at the app's size, and has no colour. */
void app_draw_unseen(struct app *app);

/* Presses the keys of a script, until the user cancels. It never starts the editor. */
void app_press(struct app *app, struct text keys);

/* Reads "120x40". */
bool app_parse_size(const char *size, int *width, int *height);

/* Makes the views and the place as they were when the trace was opened. The history stays. */
void app_start_over(struct app *app);

/* Does what a frame left for later, until a key comes. Returns whether there is more to draw. */
bool app_work(struct app *app);

/* A view's state, made on first use. */
void *app_state(struct app *app, enum view_id view);

/* Frees a view's state, so that it starts afresh. */
void app_forget_view(struct app *app, enum view_id view);

/* The current view's actions, or those of the mode that it is in. */
const struct action *app_view_actions(struct app *app);

/* The range that every view answers for: the selected one, or else what the timeline shows. */
struct range app_range(const struct app *app);

/* Whether the selected range is just that of the selected event, as after Enter on it. */
bool app_range_is_item(const struct app *app);

/* "the whole trace, 7.14 s", or "processImage, 1.202 s + 31.4 ms". */
void app_describe_range(struct app *app, struct buffer *out);

/* Call before a step that Esc should take back. */
void app_remember(struct app *app);

/* Trees and tables follow; the timeline keeps the default. */
void app_next_metric(struct app *app, int unused);

/* Switches views, as such a step. */
void app_show_view(struct app *app, enum view_id view);

/* Takes another import of the same recording, and stays at the same moment of it. */
void app_renew_trace(struct app *app, struct trace *trace);

void app_load_run(struct app *app, int run);

void app_say(struct app *app, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);

/* For work that the user asked for: Esc or Ctrl-C cancels it. */
struct progress app_progress(struct app *app);

/* For work that drawing needs: any key interrupts it, so keys are answered meanwhile. Draw what
 * there is; the next draw can try again. */
struct progress app_yielding_progress(struct app *app);

#endif
