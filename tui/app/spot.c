#include "tui/app/spot.h"

#include "core/base/arith.h"
#include "core/query/event.h"
#include "core/state/typed_range.h"
#include "tui/app/app.h"

#include <ctype.h>
#include <limits.h>

/* ---- Words ---- */

/* What would mean something here, in a script of keys or to a shell is spelt as in a URL. */
void spot_add_word(struct buffer *words, const char *key, struct text value)
{
    buffer_printf(words, "%s%s%s", words->length ? "," : "", key, value.data ? "=" : "");
    for (size_t i = 0; i < value.length; i++) {
        const uint8_t c = (uint8_t)value.data[i];
        if (c < 0x80 && (isalnum(c) || (c && strchr("+-./:@_", c))))
            buffer_add_char(words, (char)c);
        else
            buffer_printf(words, "%%%02X", c);
    }
}

static bool read_word(struct text word, const char *key, struct buffer *value)
{
    const struct text rest = text_skip(word, strlen(key));
    if (!text_starts_with(word, key) || (rest.length && rest.data[0] != '='))
        return false;
    for (size_t i = 1; i < rest.length; i++) {
        char c = rest.data[i];
        if (c == '%' && i + 2 < rest.length && isxdigit((uint8_t)rest.data[i + 1]) &&
            isxdigit((uint8_t)rest.data[i + 2])) {
            c = (char)strtol((char[]){rest.data[i + 1], rest.data[i + 2], '\0'}, NULL, 16);
            i += 2;
        }
        buffer_add_char(value, c);
    }
    return true;
}

bool spot_take_word(struct buffer *words, const char *key, struct buffer *value)
{
    struct buffer others = {0};
    bool is_found = false;
    for (struct text rest = buffer_text(words); rest.length;) {
        const struct text word = text_take_until(&rest, ',');
        if (!is_found && read_word(word, key, value))
            is_found = true;
        else
            buffer_printf(&others, "%s%.*s", others.length ? "," : "", TEXT_ARGS(word));
    }
    buffer_clear(words);
    *words = others;
    return is_found;
}

/* ---- Values ---- */

static bool take(struct spot *spot, const char *key, struct buffer *value)
{
    buffer_truncate(value, 0);
    return spot_take_word(&spot->words, key, value);
}

void spot_refuse(struct spot *spot, const char *key, const struct buffer *value)
{
    error_set(&spot->error, "a place cannot have %s=%s", key, buffer_string(value));
}

bool spot_flag(struct spot *spot, const char *key, bool value)
{
    if (!spot->is_reading && value)
        spot_add_word(&spot->words, key, NO_TEXT);
    return spot->is_reading ? take(spot, key, &spot->value) : value;
}

uint32_t spot_number(struct spot *spot, const char *key, uint32_t value)
{
    if (!spot->is_reading) {
        if (value)
            spot_add_word(&spot->words, key, text_of(label_printf("%u", value).text));
        return value;
    }
    uint64_t number = 0;
    if (!take(spot, key, &spot->value) ||
        (text_to_uint(buffer_text(&spot->value), &number) && number <= INT_MAX))
        return (uint32_t)number;
    spot_refuse(spot, key, &spot->value);
    return 0;
}

void spot_text(struct spot *spot, const char *key, struct buffer *value)
{
    if (spot->is_reading)
        take(spot, key, value);
    else if (value->length)
        spot_add_word(&spot->words, key, buffer_text(value));
}

bool spot_range(struct spot *spot, const char *key, bool is_there, struct range *range)
{
    struct buffer *text = &spot->value;
    buffer_truncate(text, 0);
    if (!spot->is_reading && is_there)
        typed_range_write(text, *range);
    spot_text(spot, key, text);
    if (!spot->is_reading || !text->length)
        return text->length;
    struct range read;
    const struct document *document = spot->app->document;
    if (!typed_range_read(buffer_text(text), &document->bookmarks, &read, &spot->error) ||
        range_length(read) < 0 || read.start_ns > TIME_LIMIT_NS) {
        spot_refuse(spot, key, text);
        return false;
    }
    *range = read;
    return true;
}

bool spot_time(struct spot *spot, const char *key, bool is_there, int64_t *time_ns)
{
    struct range moment = {*time_ns, *time_ns};
    is_there = spot_range(spot, key, is_there, &moment);
    *time_ns = moment.start_ns;
    return is_there;
}

/* ---- The place ---- */

static void spell_view(struct spot *spot, struct place *place)
{
    struct buffer name = {0};
    for (const char *c = views[place->view]->name; place->view != VIEW_TIMELINE && *c; c++)
        buffer_add_char(&name, (char)tolower(*c));
    spot_text(spot, "view", &name);
    const enum view_id view = name.length ? view_named(name.data) : VIEW_TIMELINE;
    if (view == VIEW_LIMIT)
        spot_refuse(spot, "view", &name);
    else
        place->view = view;
    buffer_clear(&name);
}

static void spell_range(struct spot *spot, struct place *place, struct range extent)
{
    place->has_range = spot_range(spot, "range", place->has_range, &place->range);
    place->range_name = spot_number(spot, "name", place->has_range ? place->range_name : 0);
    if (!spot->is_reading || !place->has_range)
        return;
    if (place->range.start_ns >= extent.end_ns)
        error_set(&spot->error, "the range starts after the last event");
    place->range.start_ns = CLAMP(place->range.start_ns, extent.start_ns, extent.end_ns - 1);
    place->range.end_ns = CLAMP(place->range.end_ns, place->range.start_ns + 1, extent.end_ns);
}

/* Keys that page, and the mouse, mean what they do only at one size. */
static void spell_size(struct spot *spot, struct app *app)
{
    struct buffer size = {0};
    buffer_printf(&size, "%dx%d", app->width, app->height);
    spot_text(spot, "size", &size);
    if (spot->is_reading && size.length && !app_parse_size(size.data, &app->width, &app->height))
        spot_refuse(spot, "size", &size);
    buffer_clear(&size);
}

static void spell_viewport(struct spot *spot, struct place *place, struct range extent)
{
    struct range shown = cells_range(place->viewport);
    const bool has_zoom = spot_range(spot, "zoom", true, &shown);
    const uint32_t columns = spot_number(spot, "columns", (uint32_t)place->viewport.count);
    spot_time(spot, "cursor", true, &place->cursor_ns);
    if (!spot->is_reading)
        return;
    place->following = FOLLOWS_NOTHING;
    place->cursor_ns = CLAMP(place->cursor_ns, extent.start_ns, extent.end_ns - 1);
    if (has_zoom)
        place->viewport = viewport_restore(
            shown, columns ? (int)MIN(columns, MAX_SCREEN_SIDE) : place->viewport.count, extent);
}

static void spell_selection(struct spot *spot, struct place *place, struct trace *trace)
{
    const lane_id lane = spot_number(spot, "lane", place->lane);
    place->lane = lane ? trace_lane(trace, lane)->id : place->lane;
    place->finding_number = spot_number(spot, "finding", (uint32_t)place->finding_number);

    struct mark item = place->has_item ? place->item : (struct mark){0};
    place->has_item = spot_time(spot, "start", place->has_item, &item.start_ns);
    item.event = spot_number(spot, "event", item.event);
    item.lane = trace_lane(trace, spot_number(spot, "of", item.lane))->id;
    if (spot->is_reading && place->has_item) {
        item.duration_ns = NO_DURATION; /* unless it is found */
        place->item = mark_renewed(trace, &item);
        place->has_item = place->item.duration_ns != NO_DURATION;
    }
}

/* A frame that is only a name, as a slice's is, has no id that would outlast the visit. */
static frame_id spell_frame(struct spot *spot, struct frames *frames, frame_id frame)
{
    const bool is_name = frame >= FIRST_NAMED_FRAME;
    struct buffer name = {0};
    if (is_name)
        buffer_add_string(&name, frames_get(frames, frame)->name);
    spot_text(spot, "function", &name);
    const frame_id stored = spot_number(spot, "frame", is_name ? 0 : frame);
    if (spot->is_reading)
        frame = name.length ? frames_add_name(frames, buffer_text(&name)) : stored;
    buffer_clear(&name);
    return frame;
}

static void spell_subject(struct spot *spot, struct place *place)
{
    const bool is_shown = place->view == VIEW_SOURCE || place->view == VIEW_CALLERS;
    place->excerpt = spot_number(spot, "excerpt", place->excerpt);
    if (!is_shown)
        return;
    struct frame_choice *subject = &place->subject;
    subject->frame = spell_frame(spot, &spot->app->document->frames, subject->frame);
    subject->is_at_line = spot_flag(spot, "at-line", subject->is_at_line);
    subject->stack = spot_number(spot, "stack", subject->stack);
    subject->depth = spot_number(spot, "depth", subject->depth);
    place->row_number = spot_number(spot, "row", (uint32_t)place->row_number);
}

static void spell_weighing(struct spot *spot, struct document *document)
{
    struct trace *trace = document->trace;
    const metric_id metric = trace->metric;
    const bool hid_inlined = document->frames.hides_inlined;
    struct buffer name = {0};
    if (metric != trace->default_metric)
        buffer_add_string(&name, trace_metric(trace, metric)->name);
    spot_text(spot, "metric", &name);
    if (spot->is_reading)
        trace_choose_metric(trace, name.length ? name.data : NULL);
    buffer_clear(&name);
    document->frames.hides_inlined = spot_flag(spot, "no-inline", hid_inlined);
    document->live.edition +=
        trace->metric != metric || document->frames.hides_inlined != hid_inlined;
}

static void spell(struct spot *spot)
{
    struct app *app = spot->app;
    struct place *place = &app->place;
    spell_view(spot, place);
    spell_range(spot, place, app_trace(app)->extent);
    spell_weighing(spot, app->document);
    spot_baseline(spot);
    spell_size(spot, app);
    spell_viewport(spot, place, app_trace(app)->extent);
    spell_selection(spot, place, app_trace(app));
    spell_subject(spot, place);
    views[VIEW_TIMELINE]->spell(app, spot);
}

struct buffer spot_of(struct app *app)
{
    struct spot spot = {app};
    spell(&spot);
    buffer_clear(&spot.value);
    return spot.words;
}

bool spot_go(struct app *app, struct text words, struct error *error)
{
    struct spot spot = {app, .is_reading = true};
    buffer_add(&spot.words, words);
    trail_set_depth(app, spot_number(&spot, SPOT_STEPS, 0));
    spell(&spot);
    if (spot.words.length)
        error_set(&spot.error, "a place cannot have %s", spot.words.data);
    buffer_clear(&spot.words);
    buffer_clear(&spot.value);
    return !error_is_set(&spot.error) || FAIL(error, "%s", spot.error.message);
}
