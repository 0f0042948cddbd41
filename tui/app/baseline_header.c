/* The row that says what is compared with what. */
#include "core/base/arith.h"
#include "core/base/shell.h"
#include "core/query/compare/measures.h"
#include "tui/app/app.h"

#include <ctype.h>
#include <math.h>

#define LEAST_SHOWN_SCALING 0.005
#define MOST_SHARED_BYTES 6 /* of the word in which two names part */
#define MIN_NAME_COLUMNS 8
#define LABEL_COLUMNS 5 /* " Old " */

/* The name is cut first, since the rest tells the sides apart more often. */
struct caption {
    struct buffer name, rest;
};

static void caption_clear(struct caption *caption)
{
    buffer_clear(&caption->name);
    buffer_clear(&caption->rest);
}

static int caption_width(const struct caption *caption)
{
    return LABEL_COLUMNS + shown_width(buffer_text(&caption->name)) +
           shown_width(buffer_text(&caption->rest));
}

static struct buffer *next_clause(struct caption *caption)
{
    buffer_add_string(&caption->rest, caption->name.length || caption->rest.length ? ", " : "");
    return &caption->rest;
}

/* Files of one name are told apart by their paths, from the first folder in which those differ. */
static void add_distinct_part(struct buffer *out, const char *given, const char *other_given)
{
    char *path = shell_absolute_path(given), *other = shell_absolute_path(other_given);
    const char *part = path;
    for (size_t i = 0; path[i] && path[i] == other[i]; i++)
        if (path[i] == '/')
            part = path + i + 1;
    buffer_add_string(out, part);
    free(path);
    free(other);
}

/* What the sides share goes without saying. */
static void name_recording(const struct app *app, bool is_old, struct caption *caption)
{
    const struct old_recording *old = baseline_recording(app);
    if (!old)
        return;
    const struct trace *trace = is_old ? old->document->trace : app_trace(app);
    const struct path_list inputs = app->document->request.inputs;
    if (old->path && inputs.count &&
        strcmp(old->document->trace->title, app_trace(app)->title) == 0)
        add_distinct_part(&caption->name, is_old ? old->path : inputs.items[0],
                          is_old ? inputs.items[0] : old->path);
    else if (old->path)
        buffer_add_string(&caption->name, trace->title);
    if (trace->runs.count > 1 || !old->path)
        buffer_printf(next_clause(caption), "run %d", trace_loaded_run(trace)->number);
}

static void name_time(const struct trace *trace, struct range range, struct caption *caption)
{
    range = (struct range){MAX(range.start_ns, trace->extent.start_ns),
                           MIN(range.end_ns, trace->extent.end_ns)};
    const int64_t length_ns = MAX(range_length(range), 0);
    /* An extent is never empty, even if the trace has no times. */
    if (!trace->has_clock || range_length(trace->extent) == 1)
        return;
    struct buffer *out = next_clause(caption);
    if (length_ns < range_length(trace->extent))
        buffer_printf(out, "%s + ", format_time(range.start_ns, length_ns / 10).text);
    else if (!caption->name.length && !out->length)
        buffer_add_string(out, "all ");
    buffer_add_string(out, format_duration(length_ns).text);
}

static void name_instances(const struct app *app, bool is_old, struct caption *caption)
{
    const char *name = trace_lane(app_trace(app), baseline_of(app).signpost)->title;
    if (baseline_recording(app))
        buffer_printf(next_clause(caption), "each %s", name);
    else if (is_old)
        buffer_add_string(&caption->name, "the others");
    else
        buffer_printf(&caption->name, "each %s", name);
}

static struct caption caption_of(const struct app *app, bool is_old)
{
    const struct baseline baseline = baseline_of(app);
    const struct trace *trace = is_old ? baseline.trace : app_trace(app);
    const struct range range = is_old ? baseline.range : app_range(app);
    const bool is_whole =
        range.start_ns <= trace->extent.start_ns && range.end_ns >= trace->extent.end_ns;
    struct caption caption = {0};
    name_recording(app, is_old, &caption);
    if (baseline.signpost && (is_old || !app_range_is_item(app)))
        name_instances(app, is_old, &caption);
    else if (!is_old && app->place.has_range && app->place.range_name)
        buffer_add_string(baseline_recording(app) ? next_clause(&caption) : &caption.name,
                          trace_string(app_trace(app), app->place.range_name));
    if (!baseline.signpost || !is_whole)
        name_time(trace, range, &caption);
    if (baseline_recording(app) && trace_loss(trace))
        buffer_add_string(next_clause(&caption), "incomplete");
    return caption;
}

/* "rates, old×0.92". Empty in a view that does not compare, or that cannot. */
static struct label footing_label(struct app *app)
{
    const struct progress progress = app_yielding_progress(app);
    const struct sides *sides =
        views[app->place.view]->compares ? baseline_shown_sides(app, &progress) : NULL;
    if (!sides)
        return (struct label){0};
    const struct footing footing = sides->footing;
    if (fabs(footing.before_count - 1) < LEAST_SHOWN_SCALING)
        return label_printf("%s", per_name(footing.per));
    return footing.before_count >= 2
               ? label_printf(footing.before_count < 1000 ? "%s, old/%.4g" : "%s, old/%.0f",
                              per_name(footing.per), footing.before_count)
               : label_printf("%s, old×%.3g", per_name(footing.per), 1 / footing.before_count);
}

static void draw_caption(struct area area, const char *label, const struct caption *caption)
{
    int x = area_printf(area, 0, 0, STYLE_ACCENT, " %s ", label);
    const int room =
        MAX(area.width - x - shown_width(buffer_text(&caption->rest)), MIN_NAME_COLUMNS);
    x = area_text(area_part(area, 0, 0, x + room, 1), x, 0, buffer_text(&caption->name),
                  STYLE_PLAIN);
    area_text(area, x, 0, buffer_text(&caption->rest), STYLE_PLAIN);
}

static void drop_start(struct buffer *name, size_t length)
{
    struct buffer rest = {0};
    buffer_printf(&rest, "…%s", name->data + length);
    buffer_clear(name);
    *name = rest;
}

/* Names that are cut at their ends could look alike, so what they begin with goes first. */
static void drop_shared_start(struct buffer *a, struct buffer *b)
{
    size_t shared = 0;
    while (shared < MIN(a->length, b->length) && a->data[shared] == b->data[shared])
        shared++;
    if (shared == MIN(a->length, b->length))
        return;
    size_t start = shared;
    while (start && shared - start < MOST_SHARED_BYTES && isalnum((uint8_t)a->data[start - 1]))
        start--;
    while (start && ((uint8_t)a->data[start] & 0xC0) == 0x80)
        start--;
    if (start < 2)
        return;
    drop_start(a, start);
    drop_start(b, start);
}

void baseline_draw(struct app *app, struct area row)
{
    const struct label footing = footing_label(app);
    const bool has_footing = footing.text[0];
    const struct label words = has_footing                        ? footing
                               : views[app->place.view]->compares ? label_printf("ends")
                                                                  : label_printf("compare");
    const char *keys = has_footing ? "% " : views[app->place.view]->compares ? "U " : "2/3/4 ";
    int end = area_text_right(area_part(row, 0, 0, row.width - 1, 1), 0, text_of(words.text),
                              has_footing ? STYLE_PLAIN : STYLE_DIM);
    end = area_text_right(area_part(row, 0, 0, end, 1), 0, text_of(keys), STYLE_ACCENT) - 2;

    struct caption old = caption_of(app, true), new = caption_of(app, false);
    if (caption_width(&old) + caption_width(&new) >= end && baseline_recording(app))
        drop_shared_start(&old.name, &new.name);
    const int old_width = MIN(caption_width(&old), MAX(end / 2, end - 1 - caption_width(&new)));
    draw_caption(area_part(row, 0, 0, old_width, 1), "Old", &old);
    draw_caption(area_part(row, old_width + 1, 0, end - old_width - 1, 1), "New", &new);
    caption_clear(&old);
    caption_clear(&new);
}

void baseline_describe(struct app *app, struct buffer *out)
{
    struct caption old = caption_of(app, true), new = caption_of(app, false);
    buffer_printf(out, "Old: %s%s; new: %s%s", buffer_string(&old.name), buffer_string(&old.rest),
                  buffer_string(&new.name), buffer_string(&new.rest));
    if (footing_label(app).text[0])
        buffer_printf(out, "; %s", footing_label(app).text);
    caption_clear(&old);
    caption_clear(&new);
}

void baseline_explain(struct buffer *out, const struct error *refusal)
{
    buffer_truncate(out, 0);
    buffer_printf(out, "Cannot compare: %s. U ends the comparison.", refusal->message);
}
