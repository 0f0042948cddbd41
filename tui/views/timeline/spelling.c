/* The timeline's part of a spot: all that it shows and the place does not tell. */
#include "tui/app/spot.h"
#include "tui/views/timeline/internal.h"

#include <ctype.h>

/* Each lane that is not as it starts has its id and some letters, as in 5o+12ph3: opened or folded,
 * pinned, scaled to the view, and a height. */
static void write_settings(struct app *app, struct buffer *out)
{
    const struct timeline *timeline = timeline_of(app);
    for (lane_id id = ROOT_LANE; id < timeline->settings.count; id++) {
        const struct lane_setting *setting = &timeline->settings.items[id];
        const bool is_flipped = setting->is_folded != setting->started_folded;
        if (!(is_flipped || setting->is_pinned || setting->scales_to_view || setting->height) ||
            !trace_lane(app_trace(app), id)->parent)
            continue;
        buffer_printf(out, "%s%u", out->length ? "+" : "", id);
        if (is_flipped)
            buffer_add_char(out, setting->is_folded ? 'f' : 'o');
        if (setting->is_pinned)
            buffer_add_char(out, 'p');
        if (setting->scales_to_view)
            buffer_add_char(out, 's');
        if (setting->height)
            buffer_printf(out, "h%d", setting->height);
    }
}

static bool read_settings(struct app *app, const char *text)
{
    timeline_of(app)->settings.count = 0;
    for (char *end; *text; text = end + (*end == '+')) {
        if (!isdigit((uint8_t)*text))
            return false;
        struct lane_setting *setting = lane_setting(app, (lane_id)strtoul(text, &end, 10));
        for (; *end && strchr("fops", *end); end++) {
            setting->is_folded = *end == 'f' || (setting->is_folded && *end != 'o');
            setting->is_pinned |= *end == 'p';
            setting->scales_to_view |= *end == 's';
        }
        if (*end == 'h') {
            const long height = strtol(end + 1, &end, 10);
            setting->height = (int)CLAMP(height, 1, MAX_LANE_HEIGHT);
        }
    }
    return true;
}

static void spell_settings(struct app *app, struct spot *spot)
{
    struct buffer text = {0};
    if (!spot->is_reading)
        write_settings(app, &text);
    spot_text(spot, "lanes", &text);
    if (spot->is_reading && !read_settings(app, buffer_string(&text)))
        spot_refuse(spot, "lanes", &text);
    buffer_clear(&text);
}

static void spell_pane(struct app *app, struct spot *spot)
{
    struct timeline *timeline = timeline_of(app);
    struct summary_pane *summary = &timeline->summary;
    timeline->has_cursor = !spot_flag(spot, "summary", !timeline->has_cursor);
    timeline->is_in_details = spot_flag(spot, "details", timeline->is_in_details);
    timeline->sheet.scroll = (int)spot_number(
        spot, "scroll", timeline->is_in_details ? (uint32_t)timeline->sheet.scroll : 0);
    summary->first = spot_number(spot, "first-finding", (uint32_t)summary->first);
    if (spot->is_reading && app->place.finding_number)
        app->place.finding_number =
            MIN(app->place.finding_number, summary_findings(app)->told.count);
}

void timeline_spell(struct app *app, struct spot *spot)
{
    struct timeline *timeline = timeline_of(app);
    const struct trace *trace = app_trace(app);
    spell_settings(app, spot);
    timeline->was_drawn = !spot_flag(spot, "unseen", !timeline->was_drawn);
    spell_pane(app, spot);
    spot_text(spot, "filter", &timeline->filter);
    timeline->first_scrolled = spot_number(spot, "top", (uint32_t)timeline->first_scrolled);
    timeline->shows_letters = spot_flag(spot, "letters", timeline->shows_letters);
    timeline->is_cursor_exact = spot_flag(spot, "exact", timeline->is_cursor_exact);
    timeline->is_selecting =
        spot_time(spot, "anchor", timeline->is_selecting, &timeline->anchor_ns);
    timeline->hovered_lane =
        trace_lane(trace, spot_number(spot, "hover", timeline->hovered_lane))->id;
    const uint32_t row = spot_number(spot, "hover-row",
                                     timeline->hovered_lane ? (uint32_t)timeline->hovered_row : 0);
    timeline->hovered_row = (int)MIN(row, MAX_LANE_HEIGHT);
    if (!spot->is_reading)
        return;
    timeline->anchor_ns =
        CLAMP(timeline->anchor_ns, trace->extent.start_ns, trace->extent.end_ns - 1);
    timeline->walk_scope = 0;
}
