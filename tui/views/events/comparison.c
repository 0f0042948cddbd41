#include "tui/views/events/comparison.h"

#include "core/base/arith.h"
#include "core/query/calls/describe.h"
#include "core/query/calls/stack_search.h"
#include "tui/views/timeline/timeline.h"
#include "tui/widgets/wording.h"

#include <math.h>

/* The tree leaves out calls that are less than this share of the whole on both sides. */
#define LEAST_SHARE 0.01

#define BAR_WIDTH 8

static int64_t change_of(struct difference difference)
{
    return difference.after - difference.before;
}

static struct difference shown_difference(const struct comparison_pane *comparison,
                                          const struct call_change *call)
{
    return comparison->shows_functions ? call->change.self : call->change.total;
}

static enum style style_of(struct difference difference)
{
    if (!difference_is_real(difference))
        return STYLE_DIM;
    return change_of(difference) > 0 ? STYLE_ERROR : STYLE_COUNTER;
}

static void paint_bar(void *context, const void *item, struct area cell)
{
    const struct comparison_pane *comparison = context;
    const struct difference difference = shown_difference(comparison, item);
    const double share =
        (double)llabs(change_of(difference)) / (double)MAX(comparison->largest_change, 1);
    const int halves = (int)lround(2 * share * cell.width);
    for (int x = 0; 2 * x < halves; x++)
        area_put(cell, x, 0,
                 change_of(difference) < 0 ? U'░'
                 : 2 * x + 1 < halves      ? U'▇'
                                           : U'▌',
                 style_of(difference));
}

static void add_change(struct row *row, struct difference difference, enum unit unit,
                       struct column column)
{
    struct row_cell cell = quantity_cell(change_of(difference), unit);
    cell.is_change = true;
    column.style = style_of(difference);
    row_add(row, cell, &column);
}

static void describe(struct row *row, void *context, const void *item)
{
    const struct comparison_pane *comparison = context;
    const struct call_change *call = item;
    const struct function function = call->change.function;
    const struct difference shown = shown_difference(comparison, call);
    const enum unit unit = app_trace(comparison->pane.app)->weight_unit;
    const bool is_tree = !comparison->shows_functions;
    add_change(row, shown, unit,
               (struct column){.title = is_tree ? "Change" : "Self change", .is_main = true});
    ROW_ADD_TEXT(row, NULL, "", .drop_order = 1, .paint = paint_bar, .paint_width = BAR_WIDTH);
    ROW_ADD(row, cell_if(shown.after, quantity_cell(shown.after, unit)), NULL, "This");
    ROW_ADD(row, cell_if(shown.before, quantity_cell(shown.before, unit)), NULL, "Others");
    /* A chain of single calls is not indented, so that deep stacks fit; a dot begins each branch.
     */
    buffer_printf(ROW_ADD_TEXT(row, NULL, is_tree ? "Call tree" : "Function",
                               .style = function.is_system ? STYLE_DIM : STYLE_PLAIN,
                               .cut_width = 36),
                  "%*s%s%s", 2 * (call->branch_depth - call->has_siblings), "",
                  call->has_siblings ? "• " : "", function.name);
    ROW_ADD(row, text_cell(function.image), NULL, "Image", .style = STYLE_DIM, .cut_width = 16,
            .drop_order = is_tree ? 2 : 3);
    if (!is_tree)
        add_change(row, call->change.total, unit,
                   (struct column){.title = "Total change", .drop_order = 2});
}

static void list_changes(struct comparison_pane *comparison)
{
    struct pane *pane = &comparison->pane;
    struct call_changes *rows = &comparison->changes;
    const enum unit unit = app_trace(pane->app)->weight_unit;
    const double other_count = comparison->profiles.other_count;
    struct function_changes changes = {0};
    changes_of_functions(&changes, &comparison->others_tree, other_count, &comparison->tree);
    buffer_printf(&pane->scope, "%s: %s here, %s in the others on average",
                  comparison->counts_waits ? "in any state" : "running",
                  format_quantity((double)changes.whole.after, unit).text,
                  format_quantity((double)changes.whole.before, unit).text);
    if (comparison->shows_functions) {
        ARRAY_EACH (const struct function_change, change, &changes.functions)
            ARRAY_PUSH(rows, (struct call_change){*change});
    } else {
        changes_of_calls(rows, &comparison->others_tree, other_count, &comparison->tree,
                         LEAST_SHARE);
    }
    ARRAY_CLEAR(&changes.functions);
    pane->rows = ROWS(describe, comparison, rows);

    int64_t most_growth = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const int64_t change = change_of(shown_difference(comparison, &rows->items[i]));
        comparison->largest_change = MAX(comparison->largest_change, llabs(change));
        /* The tree opens on the call whose own time grew most. */
        if (!comparison->shows_functions && change_of(rows->items[i].change.self) > most_growth) {
            most_growth = change_of(rows->items[i].change.self);
            pane_select(pane, i + 1);
        }
    }
}

static bool build_trees(struct comparison_pane *comparison, const struct progress *progress)
{
    struct document *document = comparison->pane.app->document;
    struct instance_profiles *profiles = &comparison->profiles;
    if (!comparison->has_profiles) {
        instance_profiles_clear(profiles);
        comparison->has_profiles =
            signpost_profile_instance(profiles, document->trace, &comparison->instance, progress);
    }
    const struct tree_options options = {.all_states = comparison->counts_waits};
    return comparison->has_profiles &&
           calltree_build(&comparison->tree, &document->stacks, &profiles->instance, &options,
                          progress) &&
           calltree_build(&comparison->others_tree, &document->stacks, &profiles->others, &options,
                          progress);
}

static bool query(struct pane *pane, const struct progress *progress)
{
    struct comparison_pane *comparison = (struct comparison_pane *)pane;
    comparison->changes.count = pane->list.first_column = 0;
    comparison->largest_change = 0;
    pane->list.is_sorted = false;
    pane->has_fixed_order = !comparison->shows_functions;
    pane_select(pane, 0);
    if (!build_trees(comparison, progress))
        return false;
    if (comparison->profiles.other_count > 0) {
        list_changes(comparison);
        buffer_add_string(&pane->note, "No sample fell in this instance or in the others.");
    } else {
        buffer_add_string(&pane->scope, "to compare");
        buffer_add_string(&pane->note,
                          "No other instance of this signpost ended and ran at another "
                          "time, so there is nothing to compare it with.");
    }
    return true;
}

static void enter(struct pane *pane, const void *item)
{
    const struct comparison_pane *comparison = (struct comparison_pane *)pane;
    const struct function_change *change = &((const struct call_change *)item)->change;
    struct app *app = pane->app;
    if (!change->after_id) {
        app_say(app, STYLE_DIM, "It ran only in the other instances");
        return;
    }
    const struct progress progress = app_progress(app);
    const unsigned states = comparison->counts_waits ? ~0U : 1U << STATE_NONE | 1U << STATE_RUNNING;
    struct stack_test test = {&app->document->stacks, change->after_id};
    struct selection selection;
    struct extra_lane lane;
    selection_init(&selection, app_trace(app), ALL_TIME);
    extra_lane_begin(&lane, app_trace(app));
    const bool is_done = stack_search_samples(&lane, &selection, &test, states, &progress);
    if (timeline_show_lane(app, &lane, is_done, LANE_MATCHES, change->function.name, ""))
        app->place.cursor_ns = comparison->instance.start_ns;
    stack_test_clear(&test);
    selection_clear(&selection);
}

static void write_difference(struct sheet *sheet, const char *label, struct difference difference,
                             enum unit unit)
{
    struct buffer *text = sheet_add_detail(sheet, label);
    buffer_printf(text, "%s here, %s in the others",
                  format_quantity((double)difference.after, unit).text,
                  format_quantity((double)difference.before, unit).text);
    if (change_of(difference))
        buffer_printf(text, "; %s the noise of ± %s",
                      difference_is_real(difference) ? "beyond" : "within",
                      format_quantity((double)difference.noise, unit).text);
}

static void write_details(struct pane *pane, const void *item, struct sheet *sheet)
{
    const struct function_change *change = &((const struct call_change *)item)->change;
    write_detail(sheet, "function", text_of(change->function.name));
    write_difference(sheet, "total", change->total, app_trace(pane->app)->weight_unit);
    write_difference(sheet, "self", change->self, app_trace(pane->app)->weight_unit);
    write_detail(sheet, "image", text_of(change->function.image));
    const struct frame_info *frame = frames_get(&pane->app->document->frames, change->after_frame);
    sheet->frame = change->after_frame;
    if (frame->file[0])
        describe_source(sheet_add_detail(sheet, "source"), frame);
}

static void clear(struct pane *pane)
{
    struct comparison_pane *comparison = (struct comparison_pane *)pane;
    calltree_clear(&comparison->tree);
    calltree_clear(&comparison->others_tree);
    instance_profiles_clear(&comparison->profiles);
    ARRAY_CLEAR(&comparison->changes);
}

const struct pane_type comparison_pane_type = {
    "function",    sizeof(struct comparison_pane), query, clear, enter,
    write_details, .ignores_range = true};
