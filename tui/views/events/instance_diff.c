#include "tui/views/events/instance_diff.h"

#include "core/base/arith.h"
#include "core/query/calls/describe.h"
#include "core/query/calls/stack_search.h"
#include "tui/views/timeline/timeline.h"
#include "tui/widgets/wording.h"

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

static struct difference shown_difference(const struct diff_pane *diff, size_t row)
{
    const struct function_change *change = &diff->changes.items[row];
    return diff->shows_functions ? change->self : change->total;
}

static enum style style_of(struct difference difference)
{
    if (!difference_is_real(difference))
        return STYLE_DIM;
    return change_of(difference) > 0 ? STYLE_ERROR : STYLE_COUNTER;
}

static void paint_bar(void *context, size_t row, struct area cell)
{
    const struct diff_pane *diff = context;
    const struct difference difference = shown_difference(diff, diff->table.order.items[row]);
    const double share = (double)llabs(change_of(difference)) / (double)MAX(diff->largest, 1);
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

static void add_change(struct table_pane *table, struct difference difference)
{
    table_add_number(table, (double)change_of(difference),
                     format_change(difference, app_trace(table->pane.app)->weight_unit),
                     style_of(difference));
}

static void add_row(struct diff_pane *diff, uint64_t identity, const struct function_change *change,
                    struct text name)
{
    struct table_pane *table = &diff->table;
    const enum unit unit = app_trace(table->pane.app)->weight_unit;
    ARRAY_PUSH(&diff->changes, *change);
    const struct difference shown = shown_difference(diff, diff->changes.count - 1);
    diff->largest = MAX(diff->largest, llabs(change_of(shown)));
    table_begin_row(table, identity);
    add_change(table, shown);
    table_add_blank(table);
    table_add_amount(table, shown.after, unit, STYLE_PLAIN);
    table_add_amount(table, shown.before, unit, STYLE_PLAIN);
    table_add_text(table, name, change->function.is_system ? STYLE_DIM : STYLE_PLAIN);
    table_add_text(table, text_of(change->function.image), STYLE_DIM);
    if (diff->shows_functions)
        add_change(table, change->total);
}

/* A chain of single calls is not indented, so that deep stacks fit; a dot begins each branch. */
static void add_calls(struct diff_pane *diff)
{
    struct call_changes calls = {0};
    struct buffer name = {0};
    int64_t most = 0;
    changes_of_calls(&calls, &diff->others_tree, diff->samples.other_count, &diff->tree,
                     LEAST_SHARE);
    ARRAY_EACH (const struct call_change, call, &calls) {
        buffer_truncate(&name, 0);
        buffer_printf(&name, "%*s%s%s", 2 * (call->branch_depth - call->has_siblings), "",
                      call->has_siblings ? "• " : "", call->change.function.name);
        add_row(diff, diff->changes.count + 1, &call->change, buffer_text(&name));
        /* Open on the call whose own time grew most. */
        if (change_of(call->change.self) > most) {
            most = change_of(call->change.self);
            diff->table.selected_identity = diff->changes.count;
        }
    }
    buffer_clear(&name);
    ARRAY_CLEAR(&calls);
}

static void add_rows(struct diff_pane *diff)
{
    struct pane *pane = &diff->table.pane;
    const enum unit unit = app_trace(pane->app)->weight_unit;
    struct function_changes changes = {0};
    changes_of_functions(&changes, &diff->others_tree, diff->samples.other_count, &diff->tree);
    buffer_printf(&pane->scope, "%s: %s here, %s in the others on average",
                  diff->counts_waits ? "in any state" : "running",
                  format_quantity((double)changes.whole.after, unit).text,
                  format_quantity((double)changes.whole.before, unit).text);
    if (!diff->shows_functions)
        add_calls(diff);
    for (size_t i = 0; diff->shows_functions && i < changes.functions.count; i++)
        add_row(diff, 0, &changes.functions.items[i],
                text_of(changes.functions.items[i].function.name));
    ARRAY_CLEAR(&changes.functions);
}

static bool build_trees(struct diff_pane *diff, const struct progress *progress)
{
    if (!diff->has_samples) {
        instance_diff_clear(&diff->samples);
        diff->has_samples = signpost_diff_instance(&diff->samples, app_trace(diff->table.pane.app),
                                                   &diff->instance, progress);
    }
    const struct tree_options options = {.all_states = diff->counts_waits};
    return diff->has_samples &&
           calltree_build(&diff->tree, diff->stacks, &diff->samples.instance, &options, progress) &&
           calltree_build(&diff->others_tree, diff->stacks, &diff->samples.others, &options,
                          progress);
}

static bool fill(struct table_pane *table, const struct progress *progress)
{
    struct diff_pane *diff = (struct diff_pane *)table;
    struct pane *pane = &table->pane;
    diff->changes.count = 0;
    diff->largest = 0;
    table->selected_identity = 0;
    if (diff->shows_functions)
        table_set_columns(table, function_columns, COUNT_OF(function_columns), COLUMN_CHANGE);
    else
        table_set_columns(table, tree_columns, COUNT_OF(tree_columns), COLUMN_CHANGE);
    pane->list.is_sorted = diff->shows_functions;
    pane->has_fixed_order = !diff->shows_functions;
    if (!build_trees(diff, progress))
        return false;
    if (diff->samples.other_count > 0) {
        add_rows(diff);
        buffer_add_string(&pane->note, "No sample fell in this instance or in the others.");
    } else {
        buffer_add_string(&pane->scope, "to compare");
        buffer_add_string(&pane->note,
                          "No other instance of this signpost ended and ran at another "
                          "time, so there is nothing to compare it with.");
    }
    return true;
}

static const struct function_change *selected_change(const struct diff_pane *diff)
{
    return &diff->changes.items[table_selected(&diff->table)];
}

static void enter(struct pane *pane)
{
    struct diff_pane *diff = (struct diff_pane *)pane;
    struct app *app = pane->app;
    const struct function_change *change = selected_change(diff);
    if (!change->after_id) {
        app_say(app, STYLE_DIM, "It ran only in the other instances");
        return;
    }
    const struct progress progress = app_progress(app);
    const unsigned states = diff->counts_waits ? ~0U : 1U << STATE_NONE | 1U << STATE_RUNNING;
    struct stack_test test = {diff->stacks, change->after_id};
    struct selection selection;
    struct extra_lane lane;
    selection_init(&selection, app_trace(app), ALL_TIME);
    extra_lane_begin(&lane, app_trace(app));
    const struct lane model = {.kind = LANE_MATCHES, .title = xstrdup(change->function.name)};
    if (!stack_search_samples(&lane, &selection, &test, states, &progress))
        extra_lane_discard(&lane);
    else if (timeline_show_lane(app, &lane, &model))
        app->place.cursor_ns = diff->instance.start_ns;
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
    const struct function_change *change = selected_change((struct diff_pane *)pane);
    write_detail(sheet, "function", text_of(change->function.name));
    write_difference(sheet, "total", change->total, app_trace(pane->app)->weight_unit);
    write_difference(sheet, "self", change->self, app_trace(pane->app)->weight_unit);
    write_detail(sheet, "image", text_of(change->function.image));
    const struct frame_info *frame = frames_get(&pane->app->document->frames, change->after_frame);
    if (frame->file[0])
        describe_source(sheet_add(sheet, "source", STYLE_DIM, STYLE_PLAIN), frame);
}

void diff_pane_init(struct diff_pane *diff, struct app *app)
{
    static const struct pane_type type = {"function", table_prepare, table_find, enter,
                                          write_details};
    *diff = (struct diff_pane){.stacks = &app->document->stacks};
    table_init(&diff->table, &type, app, fill);
    diff->table.ignores_range = true;
}

void diff_pane_show(struct diff_pane *diff, const struct mark *instance)
{
    diff->instance = *instance;
    diff->has_samples = diff->table.is_filled = false;
    buffer_truncate(&diff->table.pane.filter, 0);
}

void diff_pane_set_shape(struct diff_pane *diff, bool shows_functions)
{
    diff->table.is_filled &= shows_functions == diff->shows_functions;
    diff->shows_functions = shows_functions;
}

void diff_pane_toggle_waits(struct diff_pane *diff)
{
    diff->counts_waits ^= true;
    diff->table.is_filled = false;
}

void diff_pane_clear(struct diff_pane *diff)
{
    calltree_clear(&diff->tree);
    calltree_clear(&diff->others_tree);
    instance_diff_clear(&diff->samples);
    ARRAY_CLEAR(&diff->changes);
    table_clear(&diff->table);
}
