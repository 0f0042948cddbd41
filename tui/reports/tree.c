/* `top` and `tree`: where the samples fell. */
#include "core/base/arith.h"
#include "core/query/calls/describe.h"
#include "core/query/overview.h"
#include "tui/reports/commands.h"
#include "tui/reports/report.h"
#include "tui/reports/side_by_side.h"
#include "tui/views/calltree/columns.h"

#define TOP_ROWS 20
#define NOTABLE_UNNAMED_PERCENT 10

/* Among top functions, a call is printed once for each function above it. So where a stack holds
 * more functions than any usual one does, only a few levels are printed unasked. */
#define USUAL_STACK_FUNCTIONS 512
#define FEW_LEVELS 32

static void describe_samples(const struct report *report, struct buffer *out)
{
    const struct tree_options *options = &report->tree.options;
    const struct tree_node *root = calltree_node(&report->tree, ROOT_NODE);
    const enum unit unit = report_trace(report)->weight_unit;
    if (unit == UNIT_SAMPLES)
        buffer_add_string(
            out,
            format_counted(report_trace(report)->has_clock ? root->count : root->total, "sample")
                .text);
    else
        metric_describe(report_trace(report), report->selection.metric, root->total, out);
    if (unit != UNIT_SAMPLES && report_trace(report)->has_clock)
        buffer_printf(out, " in %s", format_counted(root->count, "sample").text);
    if (overview_is_wall_time(report_trace(report)))
        buffer_add_string(out, " of threads running or waiting");
    if (report->knows_states)
        buffer_add_string(out, options->all_states || options->by_state ? " of threads in any state"
                                                                        : " of running threads");
}

static void print_title(const struct report *report)
{
    const struct tree_node *root = calltree_node(&report->tree, ROOT_NODE);
    struct buffer finding = {0};
    if (report->events.lane) {
        if (report->unit == UNIT_NS)
            buffer_printf(&finding, "%s in ", format_duration(root->total).text);
        buffer_printf(&finding, "%s of %s", format_counted(root->count, "event").text,
                      event_source_kind(report->events, report_trace(report)));
    } else {
        describe_samples(report, &finding);
    }
    report_print_title(report, buffer_string(&finding));
    buffer_clear(&finding);
}

/* One frame in a stack often has no name, so this goes by the frames that the samples ended in. */
static void note_missing_symbols(struct report *report)
{
    struct function_list functions = {0};
    if (report_is_table(report))
        calltree_functions(&report->tree, &functions);
    double percent = 0;
    bool can_be_named = false;
    ARRAY_EACH (const struct function_weight, weight, &functions) {
        const struct frame_info *frame = frames_get(&report->document->frames, weight->frame);
        if (weight->frame && frame_lacks_symbol(frame)) {
            percent += calltree_percent(&report->tree, weight->self);
            can_be_named |= weight->self && frame->image[0];
        }
    }
    if (percent >= NOTABLE_UNNAMED_PERCENT)
        report_say(report, "%s is in code without symbols%s", format_percent(percent).text,
                   can_be_named ? "; --symbols takes its dSYM or binary" : "");
    ARRAY_CLEAR(&functions);
}

static int compare_totals(const void *left, const void *right)
{
    const struct function_weight *a = left, *b = right;
    if (a->total != b->total)
        return COMPARE(b->total, a->total);
    return a->self != b->self ? COMPARE(a->self, b->self) : COMPARE(a->function, b->function);
}

static bool print_top(struct report *report)
{
    if (!report_build_tree(report))
        return false;
    struct function_list functions = {0};
    calltree_functions(&report->tree, &functions);
    if (report_has_option(report, OPTION_BY_TOTAL))
        ARRAY_SORT(&functions, compare_totals);
    bool is_printed = true;
    if (!report->events.lane && side_by_side_is_asked_for(report)) {
        is_printed = side_by_side_print(report, &functions);
    } else {
        print_title(report);
        report_print_rows(
            report,
            function_rows(&(struct function_table){&report->tree, report->unit}, &functions));
    }
    if (is_printed)
        note_missing_symbols(report);
    ARRAY_CLEAR(&functions);
    return is_printed;
}

/* The siblings that are still to be printed at one depth. */
struct printed_level {
    node_id next, end;
    bool is_fork;        /* only forks indent, or a deep stack would walk off the page */
    size_t guide_length; /* of the guides to their left */
    int64_t parent_row;
};

struct tree_printer {
    struct report *report;
    enum unit unit;
    uint32_t depth_limit;
    ARRAY(struct printed_level) levels;
    struct buffer guides;
    int64_t row_count;
    bool has_left_out_light_calls, has_left_out_deep_calls;
};

static void descend(struct tree_printer *outline, node_id parent)
{
    struct report *report = outline->report;
    struct calltree *tree = &report->tree;
    if (calltree_node(tree, parent)->depth >= outline->depth_limit) {
        outline->has_left_out_deep_calls |= calltree_node(tree, parent)->has_children;
        return;
    }
    const struct node_span children = calltree_children(tree, parent);
    uint32_t count = 0;
    if (report_has_option(report, OPTION_HEAVIEST)) {
        count = MIN(children.count, 1);
    } else {
        while (count < children.count &&
               calltree_percent(tree, calltree_node(tree, children.first + count)->total) >=
                   report->settings.least_percent)
            count++;
        outline->has_left_out_light_calls |= count < children.count;
    }
    ARRAY_PUSH(&outline->levels,
               (struct printed_level){children.first, children.first + count, count > 1,
                                      outline->guides.length, outline->row_count});
}

struct printed_node {
    node_id id;
    int64_t parent_row;
    const char *branch; /* follows the guides */
};

static void describe_line(struct row *row, void *context, const void *item)
{
    const struct tree_printer *outline = context;
    const struct printed_node *node = item;
    ROW_ADD(row, count_cell(outline->row_count), "id");
    ROW_ADD(row, cell_if(node->parent_row, count_cell(node->parent_row)), "parent");
    add_node_columns(row, &outline->report->tree, node->id, outline->unit, STYLE_PLAIN);
    if (row->medium == FOR_SCRIPTS)
        return; /* they have no use for the drawing, which is slow to make */
    struct buffer *line = ROW_ADD(row, text_cell(outline->guides.data), NULL, "Function");
    buffer_add(line, text_of(node->branch));
    describe_node(line, &outline->report->tree, node->id);
}

/* A whole tree can be huge, so its rows are printed as they are found. */
static void print_nodes(struct tree_printer *outline, struct printer *printer)
{
    struct printed_node node = {0};
    printer_add_rows(printer, (struct rows){describe_line, outline, &node, sizeof node, 0});
    descend(outline, ROOT_NODE);
    while (outline->levels.count) {
        struct printed_level *level = &outline->levels.items[outline->levels.count - 1];
        if (level->next == level->end) {
            outline->levels.count--;
            continue;
        }
        const bool is_last = level->next + 1 == level->end;
        node = (struct printed_node){level->next++, level->parent_row,
                                     !level->is_fork ? ""
                                     : is_last       ? "└ "
                                                     : "├ "};
        outline->row_count++;
        buffer_truncate(&outline->guides, level->guide_length);
        if (!printer_add_rows(printer,
                              (struct rows){describe_line, outline, &node, sizeof node, 1}))
            return;
        if (level->is_fork)
            buffer_add_string(&outline->guides, is_last ? "  " : "│ ");
        descend(outline, node.id);
    }
}

static bool repeats_too_much(const struct report *report)
{
    return report->tree.options.shape == TREE_TOP_FUNCTIONS &&
           !report_has_option(report, OPTION_DEPTH) &&
           !report_has_option(report, OPTION_HEAVIEST) &&
           calltree_most_functions_in_a_stack(&report->tree) > USUAL_STACK_FUNCTIONS;
}

void report_print_tree(struct report *report, enum unit unit)
{
    const bool is_cut = repeats_too_much(report);
    struct tree_printer outline = {report, unit,
                                   is_cut ? FEW_LEVELS : report->settings.depth_limit};
    struct printer printer = report_printer(report);
    print_nodes(&outline, &printer);
    printer_finish(&printer);
    if (is_cut && outline.has_left_out_deep_calls)
        report_warn(report, "the stacks are very deep, so only the first levels of each function "
                            "are printed; --depth 0 prints all");
    if (outline.has_left_out_light_calls)
        report_say(report, "Calls under %g%% are left out; --min-percent 0 shows all",
                   report->settings.least_percent);
    ARRAY_CLEAR(&outline.levels);
    buffer_clear(&outline.guides);
}

static bool print_tree(struct report *report)
{
    if (!report_build_tree(report))
        return false;
    print_title(report);
    report_print_tree(report, report->unit);
    note_missing_symbols(report);
    return true;
}

static enum exit_status run_top(struct invocation *invocation)
{
    return report_run(invocation,
                      (struct report_settings){TOP_ROWS, .lists_metrics = true, .is_flat = true},
                      print_top);
}

static enum exit_status run_tree(struct invocation *invocation)
{
    if (options_given(&invocation->arguments, OPTION_LIST(OPTION_INVERT, OPTION_TOP_FUNCTIONS)) > 1)
        return USAGE_ERROR(invocation, "choose one of --invert and --top-functions");
    return report_run(invocation, (struct report_settings){0}, print_tree);
}

const struct command top_command = {
    .name = "top",
    .synopsis = "FILE...",
    .summary = "list the functions that took the most time",
    .options = OPTION_LIST(REPORT_OPTIONS, STACK_OPTIONS, OPTION_BY_TOTAL, OPTION_BY_IMAGE,
                           OPTION_FOLD_RECURSION, OPTION_LIMIT_ROWS),
    .run = run_top,
};

const struct command tree_command = {
    .name = "tree",
    .synopsis = "FILE...",
    .summary = "print the call tree",
    .options = OPTION_LIST(REPORT_OPTIONS, STACK_OPTIONS, OPTION_INVERT, OPTION_TOP_FUNCTIONS,
                           OPTION_BY_THREAD, OPTION_BY_STATE, OPTION_FLATTEN, OPTION_FOLD_RECURSION,
                           OPTION_BY_IMAGE, OPTION_HEAVIEST, OPTION_DEPTH, OPTION_MIN_PERCENT),
    .run = run_tree,
};
