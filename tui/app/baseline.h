/* Comparing on screen. The baseline is plain data in the app's place, so Esc retraces it and
 * options can express it. A view that compares asks here for the two sides. */
#ifndef TUI_APP_BASELINE_H
#define TUI_APP_BASELINE_H

#include "core/query/compare/sides.h"
#include "tui/app/document.h"
#include "tui/app/view.h"

/* A recording that has served as a baseline. It stays open, since the history may lead back. */
struct old_recording {
    uint32_t reading; /* how often its path had been loaded before; views start afresh on each */
    struct document *document;
    char *path; /* or NULL, for another run of the same inputs */
    const char *input;
};

struct baselines {
    ARRAY(struct old_recording *) recordings;

    /* The sides, and what they were selected for. */
    struct sides sides;
    struct error refusal;
    struct baseline selected; /* zeroed if they are not */
    struct range range;
    int64_t edition;
    bool is_of_stock;
};

void baselines_clear(struct baselines *baselines);

/* ---- baseline.c ---- */

/* The place's, or zeroed. While the range is one instance of a signpost, a whole other recording
 * gives way to its instances of that. */
struct baseline baseline_of(const struct app *app);

/* NULL unless the baseline is in another recording. */
const struct old_recording *baseline_recording(const struct app *app);

/* The one that the baseline is in, which may be the app's. */
struct document *baseline_document(const struct app *app);

/* Brings the sides up to date. NULL with a copy of the reason, or with none if it was cancelled.
 * A stock is what is left at the end, as persistent bytes are. */
const struct sides *baseline_sides(struct app *app, bool is_of_stock,
                                   const struct progress *progress, struct error *error);

/* As the view on screen has them; or NULL. */
const struct sides *baseline_shown_sides(struct app *app, const struct progress *progress);

/* How to load a run of a file, or with no path, of the app's inputs. It borrows `*path`. */
struct load_request baseline_request(const struct app *app, const char *const *path, int run);

/* Takes a trace that was so loaded, and makes all of it the baseline, unless the two are unlike. */
bool baseline_take(struct app *app, struct trace *trace, const char *path, struct error *error);

/* Whether that run of the app's inputs could be one. */
bool baseline_can_be_run(const struct app *app, int run, struct error *error);

/* Goes to the view in which a comparison opens. */
void baseline_show(struct app *app);

/* Both load and take it. The second does so as a step of the user's, and says what came of that. */
bool baseline_load(struct app *app, const char *path, int run, struct error *error);
void baseline_open(struct app *app, const char *path, int run);

/* Call when the place may have changed. */
void baseline_follow(struct app *app);

/* What is left of a baseline when the app's trace is about to give way to another. */
struct baseline baseline_kept_for(struct app *app, const struct trace *next);

/* Actions. */
void baseline_take_range(struct app *app, int unused);
void baseline_next_footing(struct app *app, int unused);
void baseline_end(struct app *app, int unused);

/* ---- baseline_header.c ---- */

/* What is compared with what, and on which footing. */
void baseline_draw(struct app *app, struct area row);
void baseline_describe(struct app *app, struct buffer *out);

/* Replaces the text with why a view shows no comparison, and what to do. */
void baseline_explain(struct buffer *out, const struct error *refusal);

#endif
