#include "core/query/describe.h"
#include "core/query/overview.h"
#include "tui/explorer/explorer.h"
#include "tui/screen/abridge.h"
#include "tui/screen/chip.h"
#include "tui/screen/sheet.h"

#define MIN_HEIGHT_FOR_DETAILS 14
#define MIN_HEIGHT_FOR_LONG_NAMES 30
#define MIN_WIDTH_FOR_WORDS 124
#define FOCUS_NAME_COLUMNS 40
#define LEAST_SHORTENED_TOTAL 10000000
#define LINE_NUMBER_COLUMNS 7
#define WRAPPING_SLACK_COLUMNS 8 /* rows break at spaces, short of the edge */

static const struct {
    char key;
    const char *word, *words;
} chips[EXPLORER_OPTION_LIMIT] = {
    [OPTION_INVERT] = {'i', "invert", "invert"},
    [OPTION_TOP_FUNCTIONS] = {'T', "top", "top functions"},
    [OPTION_BY_THREAD] = {'t', "threads", "by thread"},
    [OPTION_ALL_STATES] = {'a', "waits", "all states"},
    [OPTION_BY_STATE] = {'S', "states", "by state"},
    [OPTION_HIDE_SYSTEM] = {'H', "no system", "hide system"},
    [OPTION_FLATTEN_RECURSION] = {'r', "no recursion", "flatten recursion"},
    [OPTION_ONE_LANE] = {'L', "lane", "one lane"},
    [OPTION_BYTES] = {'b', "bytes", "bytes"},
};

struct function explorer_function(const struct explorer *explorer, node_id id)
{
    const struct tree_node *node = explorer_node(explorer, id);
    return stack_table_function(&explorer->stacks,
                                node->kind == NODE_FUNCTION ? node->function : 0);
}

bool explorer_matches(const struct explorer *explorer, node_id id)
{
    const struct buffer *text = explorer->search.length ? &explorer->search : &explorer->filter;
    return text->length &&
           text_contains(text_of(explorer_function(explorer, id).name), buffer_text(text));
}

struct label explorer_weight(const struct explorer *explorer, int64_t weight)
{
    const enum unit unit = explorer->weights.unit;
    if (unit == UNIT_NS || unit == UNIT_BYTES)
        return format_quantity((double)weight, unit);
    /* All of a tree's counts are shortened or none, so that a longer figure is never the less. */
    if (explorer_node(explorer, ROOT_NODE)->total < LEAST_SHORTENED_TOTAL || weight < 1000)
        return format_count(weight);
    return weight < 999950      ? label_printf("%.1f k", (double)weight / 1e3)
           : weight < 999950000 ? label_printf("%.1f M", (double)weight / 1e6)
                                : label_printf("%.1f G", (double)weight / 1e9);
}

void explorer_describe_source(struct explorer *explorer, node_id id, struct buffer *out)
{
    const frame_id frame = explorer_node(explorer, id)->frame;
    describe_source(out, frames_get(explorer->stacks.frames, frame));
}

/* "1.20 s Running, from 1,200 samples". */
static void describe_total(const struct explorer *explorer, struct buffer *out)
{
    struct trace *trace = explorer->stacks.frames->trace;
    const struct weights *weights = &explorer->weights;
    const struct tree_node *root = explorer_node(explorer, ROOT_NODE);
    buffer_add_string(out, explorer_weight(explorer, root->total).text);
    if (weights->unit != UNIT_NS && weights->unit != UNIT_BYTES)
        buffer_printf(out, " %s", unit_name(weights->unit));
    if (profile_knows_states(&weights->profile))
        buffer_add_string(out, explorer_has_option(explorer, OPTION_ALL_STATES) ? " in all states"
                                                                                : " Running");
    if (weights->is_bytes)
        buffer_printf(out, " allocated in %s", format_counted(root->count, "block").text);
    else if (overview_is_wall_time(trace))
        buffer_add_string(out, " running or waiting");
    else if (weights->unit == UNIT_NS && trace->has_clock)
        buffer_printf(out, ", from %s", format_counted(root->count, "sample").text);
}

static void draw_heading(struct app *app, struct area row, bool is_built)
{
    struct buffer text = {0};
    if (is_built && explorer_node(explorer_of(app), ROOT_NODE)->count)
        describe_total(explorer_of(app), &text);
    struct buffer range = {0};
    app_describe_range(app, &range);
    const int x = area_printf(row, 1, 0, STYLE_BOLD, "In %s", buffer_string(&range));
    area_text(row, x + 3, 0, buffer_text(&text), STYLE_PLAIN);
    buffer_clear(&range);
    buffer_clear(&text);
}

static bool is_worth_offering(const struct explorer *explorer, enum explorer_option option)
{
    const struct weights *weights = &explorer->weights;
    if (option == OPTION_ALL_STATES || option == OPTION_BY_STATE)
        return !weights->is_bytes &&
               (explorer_has_option(explorer, option) || profile_has_waits(&weights->profile));
    if (option == OPTION_BY_THREAD || option == OPTION_ONE_LANE)
        return !weights->is_bytes;
    return option != OPTION_BYTES || weights->is_bytes || weights->offers_bytes;
}

static void draw_chips(struct explorer *explorer, struct area row)
{
    int x = 0;
    for (enum explorer_option option = 0; option < EXPLORER_OPTION_LIMIT; option++) {
        const char *words =
            row.width >= MIN_WIDTH_FOR_WORDS ? chips[option].words : chips[option].word;
        const bool is_on = explorer_has_option(explorer, option);
        explorer->chips[option] = is_worth_offering(explorer, option)
                                      ? chip_draw(row, x, chips[option].key, words, is_on)
                                      : (struct area){0};
        x += explorer->chips[option].width;
    }
}

bool explorer_mouse(struct app *app, const struct user_input *input)
{
    for (int option = 0; input->key == MOUSE_PRESS && option < EXPLORER_OPTION_LIMIT; option++) {
        if (area_contains(explorer_of(app)->chips[option], input->x, input->y)) {
            explorer_toggle(app, option);
            return true;
        }
    }
    return false;
}

static void add_clause(struct buffer *out, const char *words, struct text name)
{
    buffer_printf(out, "%s%s", out->length ? " · " : "", words);
    abridge_name(out, name, FOCUS_NAME_COLUMNS);
}

/* All that keeps the tree from being the whole of the range, plainly drawn. */
static void describe_narrowing(struct app *app, bool is_built, struct buffer *out)
{
    const struct explorer *explorer = explorer_of(app);
    const struct weights *weights = &explorer->weights;
    if (weights->caption)
        buffer_add_string(out, weights->caption);
    if (weights->lane)
        add_clause(out, "Lane: ", text_of(trace_lane(app->trace, weights->lane)->title));
    if (explorer->filter.length)
        add_clause(out, "Stacks with: ", buffer_text(&explorer->filter));
    if (explorer->options.focus)
        add_clause(out, "All calls of: ",
                   text_of(stack_table_function(&explorer->stacks, explorer->options.focus).name));
    if (is_built && explorer->top != ROOT_NODE) {
        struct buffer name = {0};
        calltree_describe(&explorer->tree, explorer->top, &name);
        add_clause(out, "Zoomed to: ", buffer_text(&name));
        buffer_clear(&name);
    }
    if (explorer->search.length) {
        add_clause(out, "Search: ", buffer_text(&explorer->search));
        buffer_add_string(out, " (n next, 0 clears)");
    }
}

static void describe_weights(const struct explorer *explorer, struct buffer *out)
{
    const struct tree_node *node = explorer_node(explorer, explorer->cursor);
    const struct calltree *tree = &explorer->tree;
    buffer_printf(out, "%s (%s), self %s", explorer_weight(explorer, node->total).text,
                  format_percent(calltree_percent(tree, node->total)).text,
                  node->self ? explorer_weight(explorer, node->self).text : "0");
    /* Without a clock, a row stands for any number of samples. */
    if (explorer->stacks.frames->trace->has_clock)
        buffer_printf(
            out, ", %s",
            format_counted(node->count, explorer->weights.is_bytes ? "block" : "sample").text);
}

/* The image and the source, with the source's folder if there is room. */
static void draw_origin(struct explorer *explorer, struct area row)
{
    const frame_id frame = explorer_node(explorer, explorer->cursor)->frame;
    const struct frame_info *info = frames_get(explorer->stacks.frames, frame);
    const struct text path = text_of(info->file);
    struct buffer text = {0};
    buffer_printf(&text, "%s%s", info->image, info->image[0] ? "  " : "");
    if (shown_width(buffer_text(&text)) + shown_width(path) + LINE_NUMBER_COLUMNS <= row.width)
        buffer_add(&text, (struct text){path.data, path.length - text_basename(path).length});
    describe_source(&text, info);
    if (frame && frame_lacks_symbol(info))
        buffer_add_string(&text, info->image[0]
                                     ? "No symbol; --symbols takes its dSYM or binary"
                                     : "No symbol, and no image is known at this address");
    area_text(row, 1, 0, buffer_text(&text), STYLE_DIM);
    buffer_clear(&text);
}

/* The name is abridged only if it outgrows all the rows. Returns how many it took. */
static int draw_full_name(struct explorer *explorer, struct rung rung, struct area area)
{
    const int columns = (area.width - WRAPPING_SLACK_COLUMNS) * area.height;
    struct sheet sheet = {0};
    struct buffer name = {0}, *shown = sheet_add(&sheet, "", STYLE_PLAIN, STYLE_BOLD);
    calltree_describe(&explorer->tree, explorer->cursor, &name);
    if (rung.folded_count)
        chain_describe(explorer, rung, columns, shown);
    else
        abridge_name(shown, buffer_text(&name), columns);
    const int row_count = sheet_draw(&sheet, area_part(area, 0, 0, area.width, 0), 1, true);
    sheet_draw(&sheet, area, 1, true);
    sheet_clear(&sheet);
    buffer_clear(&name);
    return row_count;
}

static void draw_details(struct explorer *explorer, struct area area)
{
    struct buffer text = {0};
    area_fill(area_row(area, 0), U'─', STYLE_DIM);
    describe_weights(explorer, &text);
    const int x = area_printf(area, 2, 0, STYLE_PLAIN, " %s ", buffer_string(&text));

    const struct rung rung = chain_rung_of(explorer, explorer->cursor);
    const int y =
        1 + draw_full_name(explorer, rung, area_part(area, 0, 1, area.width, area.height));
    buffer_truncate(&text, 0);
    explorer_describe_source(explorer, explorer->cursor, &text);
    if (rung.folded_count)
        area_text(area, 1, y, TEXT("Each calls only the next; Enter unfolds them"), STYLE_DIM);
    else if (y < area.height)
        draw_origin(explorer, area_row(area, y));
    else if (text.length)
        area_printf(area, x + 2, 0, STYLE_DIM, " %s ", buffer_string(&text));
    buffer_clear(&text);
}

static const char *why_empty(const struct explorer *explorer)
{
    const struct weights *weights = &explorer->weights;
    if (!weights->profile.strands.count && weights->remark)
        return weights->remark;
    if (!weights->profile.strands.count)
        return weights->is_bytes ? "No such blocks were created in this range"
               : weights->lane   ? "This lane has no samples in this range; L shows every thread"
                                 : "There are no samples in this range";
    if (explorer->filter.length || explorer->options.focus)
        return "No stack in this range holds that; 0 shows the whole tree";
    return "Nothing was running in this range; a shows where the threads waited";
}

struct area explorer_draw_frame(struct app *app, struct area area)
{
    struct explorer *explorer = explorer_of(app);
    const bool is_built = explorer_refresh(app, app_yielding_progress(app));
    int y = 0;
    draw_heading(app, area_row(area, y++), is_built);
    draw_chips(explorer, area_row(area, y++));
    struct buffer narrowing = {0};
    describe_narrowing(app, is_built, &narrowing);
    if (narrowing.length)
        area_text(area, 1, y++, buffer_text(&narrowing), STYLE_ACCENT);
    buffer_clear(&narrowing);

    if (!is_built || !explorer_node(explorer, ROOT_NODE)->has_children) {
        struct sheet sheet = {0};
        buffer_add_string(sheet_add(&sheet, "", STYLE_PLAIN, STYLE_PLAIN),
                          is_built ? why_empty(explorer) : "Building the call tree…");
        sheet_draw(&sheet, area_part(area, 0, y + 1, area.width, area.height), 1, true);
        sheet_clear(&sheet);
        return area_part(area, 0, 0, 0, 0);
    }
    if (explorer->weights.remark)
        area_text(area, 1, y++, text_of(explorer->weights.remark), STYLE_WARNING);
    const int details = area.height < MIN_HEIGHT_FOR_DETAILS      ? 0
                        : area.height < MIN_HEIGHT_FOR_LONG_NAMES ? 3
                                                                  : 4;
    if (details)
        draw_details(explorer, area_part(area, 0, area.height - details, area.width, details));
    return area_part(area, 0, y, area.width, area.height - y - details);
}
