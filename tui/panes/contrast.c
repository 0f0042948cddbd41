#include "tui/panes/contrast.h"

#include "core/base/arith.h"
#include "core/query/describe.h"
#include "core/query/involving.h"
#include "tui/panes/wording.h"
#include "tui/timeline/timeline.h"

#include <math.h>

/* The tree leaves out calls that are less than this share of the whole on both sides. */
#define LEAST_SHARE 0.01

#define BAR_WIDTH 8

enum {
    COLUMN_CHANGE
};

static void paint_bar(void *context, size_t row, struct area cell);

static const struct list_column tree_columns[] = {
    {"Change", .is_number = true},
    {"", .drop_order = 1, .paint = paint_bar, .paint_width = BAR_WIDTH},
    {"This", .is_number = true},
    {"Others", .is_number = true},
    {"Call tree", .cut_width = 36},
    {"Image", .cut_width = 16, .drop_order = 2},
};

static const struct list_column function_columns[] = {
    {"Self change", .is_number = true},
    {"", .drop_order = 1, .paint = paint_bar, .paint_width = BAR_WIDTH},
    {"This", .is_number = true},
    {"Others", .is_number = true},
    {"Function", .cut_width = 36},
    {"Image", .cut_width = 16, .drop_order = 3},
    {"Total change", .is_number = true, .drop_order = 2},
};

static int64_t change_of(struct difference difference)
{
    return difference.after - difference.before;
}

static struct difference shown_difference(const struct contrast_pane *contrast, size_t row)
{
    const struct function_change *change = &contrast->changes.items[row];
    return contrast->shows_functions ? change->self : change->total;
}

static enum style style_of(struct difference difference)
{
    if (!difference_is_real(difference))
        return STYLE_DIM;
    return change_of(difference) > 0 ? STYLE_ERROR : STYLE_COUNTER;
}

static void paint_bar(void *context, size_t row, struct area cell)
{
    const struct contrast_pane *contrast = context;
    const struct difference difference =
        shown_difference(contrast, contrast->table.order.items[row]);
    const double share = (double)llabs(change_of(difference)) / (double)MAX(contrast->largest, 1);
    const int halves = (int)lround(2 * share * cell.width);
    for (int x = 0; 2 * x < halves; x++)
        area_put(cell, x, 0,
                 change_of(difference) < 0 ? U'░'
                 : 2 * x + 1 < halves      ? U'▇'
                                           : U'▌',
                 style_of(difference));
}

static struct label format_change(struct difference difference, enum unit unit)
{
    const int64_t change = change_of(difference);
    return label_printf("%s%s",
                        change > 0   ? "+"
                        : change < 0 ? "-"
                                     : "",
                        format_quantity((double)llabs(change), unit).text);
}

static void add_change(struct table *table, struct difference difference)
{
    table_add_number(table, (double)change_of(difference),
                     format_change(difference, table->pane.app->trace->weight_unit),
                     style_of(difference));
}

static void add_row(struct contrast_pane *contrast, uint64_t identity,
                    const struct function_change *change, struct text name)
{
    struct table *table = &contrast->table;
    const enum unit unit = table->pane.app->trace->weight_unit;
    ARRAY_PUSH(&contrast->changes, *change);
    const struct difference shown = shown_difference(contrast, contrast->changes.count - 1);
    contrast->largest = MAX(contrast->largest, llabs(change_of(shown)));
    table_begin_row(table, identity);
    add_change(table, shown);
    table_add_blank(table);
    table_add_amount(table, shown.after, unit, STYLE_PLAIN);
    table_add_amount(table, shown.before, unit, STYLE_PLAIN);
    table_add_text(table, name, change->function.is_system ? STYLE_DIM : STYLE_PLAIN);
    table_add_text(table, text_of(change->function.image), STYLE_DIM);
    if (contrast->shows_functions)
        add_change(table, change->total);
}

/* A chain of single calls is not indented, so that deep stacks fit; a dot begins each branch. */
static void add_calls(struct contrast_pane *contrast)
{
    struct call_changes calls = {0};
    struct buffer name = {0};
    int64_t most = 0;
    changes_of_calls(&calls, &contrast->others_tree, contrast->samples.other_count, &contrast->tree,
                     LEAST_SHARE);
    ARRAY_EACH (const struct call_change, call, &calls) {
        buffer_truncate(&name, 0);
        buffer_printf(&name, "%*s%s%s", 2 * (call->branch_depth - call->has_siblings), "",
                      call->has_siblings ? "• " : "", call->change.function.name);
        add_row(contrast, contrast->changes.count + 1, &call->change, buffer_text(&name));
        /* Open on the call whose own time grew most. */
        if (change_of(call->change.self) > most) {
            most = change_of(call->change.self);
            contrast->table.selected_identity = contrast->changes.count;
        }
    }
    buffer_clear(&name);
    ARRAY_CLEAR(&calls);
}

static void add_rows(struct contrast_pane *contrast)
{
    struct pane *pane = &contrast->table.pane;
    const enum unit unit = pane->app->trace->weight_unit;
    struct function_changes changes = {0};
    changes_of_functions(&changes, &contrast->others_tree, contrast->samples.other_count,
                         &contrast->tree);
    buffer_printf(&pane->scope, "%s: %s here, %s in the others on average",
                  contrast->counts_waits ? "in any state" : "running",
                  format_quantity((double)changes.whole.after, unit).text,
                  format_quantity((double)changes.whole.before, unit).text);
    if (!contrast->shows_functions)
        add_calls(contrast);
    for (size_t i = 0; contrast->shows_functions && i < changes.functions.count; i++)
        add_row(contrast, 0, &changes.functions.items[i],
                text_of(changes.functions.items[i].function.name));
    ARRAY_CLEAR(&changes.functions);
}

static bool build_trees(struct contrast_pane *contrast, const struct progress *progress)
{
    if (!contrast->has_samples) {
        contrast_clear(&contrast->samples);
        contrast->has_samples = signpost_contrast(
            &contrast->samples, contrast->table.pane.app->trace, &contrast->instance, progress);
    }
    const struct tree_options options = {.all_states = contrast->counts_waits};
    return contrast->has_samples &&
           calltree_build(&contrast->tree, &contrast->stacks, &contrast->samples.instance, &options,
                          progress) &&
           calltree_build(&contrast->others_tree, &contrast->stacks, &contrast->samples.others,
                          &options, progress);
}

static bool fill(struct table *table, const struct progress *progress)
{
    struct contrast_pane *contrast = (struct contrast_pane *)table;
    struct pane *pane = &table->pane;
    contrast->changes.count = 0;
    contrast->largest = 0;
    table->selected_identity = 0;
    if (contrast->shows_functions)
        table_set_columns(table, function_columns, COUNT_OF(function_columns), COLUMN_CHANGE);
    else
        table_set_columns(table, tree_columns, COUNT_OF(tree_columns), COLUMN_CHANGE);
    pane->list.is_sorted = contrast->shows_functions;
    pane->has_fixed_order = !contrast->shows_functions;
    if (!build_trees(contrast, progress))
        return false;
    if (contrast->samples.other_count > 0) {
        add_rows(contrast);
        buffer_add_string(&pane->note, "No sample fell in this instance or in the others.");
    } else {
        buffer_add_string(&pane->scope, "to compare");
        buffer_add_string(&pane->note,
                          "No other instance of this signpost ended and ran at another "
                          "time, so there is nothing to compare it with.");
    }
    return true;
}

static const struct function_change *selected_change(const struct contrast_pane *contrast)
{
    return &contrast->changes.items[table_selected(&contrast->table)];
}

static void enter(struct pane *pane)
{
    struct contrast_pane *contrast = (struct contrast_pane *)pane;
    struct app *app = pane->app;
    const struct function_change *change = selected_change(contrast);
    if (!change->after_id) {
        app_say(app, STYLE_DIM, "It ran only in the other instances");
        return;
    }
    const struct progress progress = app_progress(app);
    const unsigned states = contrast->counts_waits ? ~0U : 1U << STATE_NONE | 1U << STATE_RUNNING;
    struct stack_test test = {&contrast->stacks, change->after_id};
    struct selection selection;
    struct extra_lane lane;
    selection_init(&selection, app->trace, ALL_TIME);
    extra_lane_begin(&lane, app->trace);
    const struct lane model = {.kind = LANE_MATCHES, .title = xstrdup(change->function.name)};
    if (!involving_samples(&lane, &selection, &test, states, &progress))
        extra_lane_discard(&lane);
    else if (timeline_show_lane(app, &lane, &model))
        app->place.cursor_ns = contrast->instance.start_ns;
    free(model.title);
    stack_test_clear(&test);
    selection_clear(&selection);
}

static void write_difference(struct sheet *sheet, const char *label, struct difference difference,
                             enum unit unit)
{
    struct buffer *text = sheet_add(sheet, label, STYLE_DIM, STYLE_PLAIN);
    buffer_printf(text, "%s here, %s in the others",
                  format_quantity((double)difference.after, unit).text,
                  format_quantity((double)difference.before, unit).text);
    if (change_of(difference))
        buffer_printf(text, "; %s the noise of ± %s",
                      difference_is_real(difference) ? "beyond" : "within",
                      format_quantity((double)difference.noise, unit).text);
}

static void write_details(struct pane *pane, struct sheet *sheet)
{
    const struct function_change *change = selected_change((struct contrast_pane *)pane);
    write_detail(sheet, "function", text_of(change->function.name));
    write_difference(sheet, "total", change->total, pane->app->trace->weight_unit);
    write_difference(sheet, "self", change->self, pane->app->trace->weight_unit);
    write_detail(sheet, "image", text_of(change->function.image));
    const struct frame_info *frame = frames_get(&pane->app->frames, change->after_frame);
    if (frame->file[0])
        describe_source(sheet_add(sheet, "source", STYLE_DIM, STYLE_PLAIN), frame);
}

void contrast_pane_init(struct contrast_pane *contrast, struct app *app)
{
    static const struct pane_type type = {"function", table_prepare, table_find, enter,
                                          write_details};
    *contrast = (struct contrast_pane){.stacks = {&app->frames}};
    table_init(&contrast->table, &type, app, fill);
    contrast->table.ignores_range = true;
}

void contrast_pane_show(struct contrast_pane *contrast, const struct mark *instance)
{
    contrast->instance = *instance;
    contrast->has_samples = contrast->table.is_filled = false;
    buffer_truncate(&contrast->table.pane.filter, 0);
}

void contrast_pane_set_shape(struct contrast_pane *contrast, bool shows_functions)
{
    contrast->table.is_filled &= shows_functions == contrast->shows_functions;
    contrast->shows_functions = shows_functions;
}

void contrast_pane_toggle_waits(struct contrast_pane *contrast)
{
    contrast->counts_waits ^= true;
    contrast->table.is_filled = false;
}

void contrast_pane_clear(struct contrast_pane *contrast)
{
    calltree_clear(&contrast->tree);
    calltree_clear(&contrast->others_tree);
    contrast_clear(&contrast->samples);
    stack_table_clear(&contrast->stacks);
    ARRAY_CLEAR(&contrast->changes);
    table_clear(&contrast->table);
}
