/* `top` and `tree`: where the samples fell. */
#include "core/base/arith.h"
#include "core/query/calls/describe.h"
#include "core/query/overview.h"
#include "tui/reports/commands.h"
#include "tui/reports/report.h"

#define TOP_ROWS 20
#define NOTABLE_UNNAMED_PERCENT 10

static void print_title(const struct report *report)
{
    const struct tree_options *options = &report->tree.options;
    const struct tree_node *root = calltree_node(&report->tree, ROOT_NODE);
    const enum unit unit = report_trace(report)->weight_unit;
    struct buffer finding = {0};
    if (unit == UNIT_SAMPLES)
        buffer_add_string(
            &finding,
            format_counted(report_trace(report)->has_clock ? root->count : root->total, "sample")
                .text);
    else
        buffer_add_string(&finding, format_quantity((double)root->total, unit).text);
    if (unit != UNIT_SAMPLES && report_trace(report)->has_clock)
        buffer_printf(&finding, " in %s", format_counted(root->count, "sample").text);
    if (overview_is_wall_time(report_trace(report)))
        buffer_add_string(&finding, " of threads running or waiting");
    if (report->knows_states)
        buffer_add_string(&finding, options->all_states || options->by_state
                                        ? " of threads in any state"
                                        : " of running threads");
    report_print_title(report, buffer_string(&finding));
    buffer_clear(&finding);
}

/* A call tree with no clock tells how many samples it had only if they are what it weighs. */
static struct value count_value(const struct report *report, int64_t count, int64_t weight)
{
    if (report_trace(report)->has_clock)
        return int_value(count);
    return report_trace(report)->weight_unit == UNIT_SAMPLES ? int_value(weight) : NULL_VALUE;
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

static bool print_function(struct report *report, struct printout *printout,
                           const struct function_weight *weight)
{
    const struct function function =
        stack_table_function(&report->document->stacks, weight->function);
    const struct frame_info *frame = frames_get(&report->document->frames, weight->frame);
    struct buffer description = {0};
    report_describe_function(report, function, weight->frame, &description);
    const bool goes_on = PRINTOUT_ROW(
        printout, string_value(function.name), name_value(function.image), int_value(weight->self),
        real_value(calltree_percent(&report->tree, weight->self)), int_value(weight->total),
        real_value(calltree_percent(&report->tree, weight->total)),
        string_value(unit_name(printout->weight_unit)),
        count_value(report, weight->self_count, weight->self),
        count_value(report, weight->count, weight->total), name_value(frame->file),
        id_value(frame->line), text_value(buffer_text(&description)));
    buffer_clear(&description);
    return goes_on;
}

static bool print_top(struct report *report)
{
    static const struct column columns[] = {
        {"function"},
        {"image"},
        {"self", "Self", CELL_STYLE_WEIGHT},
        {"self_percent", "%", CELL_STYLE_PERCENT},
        {"total", "Total", CELL_STYLE_WEIGHT},
        {"total_percent", "%", CELL_STYLE_PERCENT},
        {"unit"},
        {"self_samples"},
        {"total_samples"},
        {"file"},
        {"line"},
        {NULL, "Function"},
    };
    if (!report_build_tree(report))
        return false;
    struct function_list functions = {0};
    calltree_functions(&report->tree, &functions);
    if (report_has_option(report, OPTION_BY_TOTAL))
        ARRAY_SORT(&functions, compare_totals);

    struct printout printout;
    print_title(report);
    printout_begin(&printout, report->invocation, columns, COUNT_OF(columns),
                   report_trace(report)->weight_unit);
    for (size_t i = 0; i < MIN(functions.count, report->settings.row_limit); i++)
        if (!print_function(report, &printout, &functions.items[i]))
            break;
    printout_end(&printout);
    report_note_limit(report, functions.count);
    note_missing_symbols(report);
    ARRAY_CLEAR(&functions);
    return true;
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
    struct printout printout;
    ARRAY(struct printed_level) levels;
    struct buffer guides, name, line;
    int64_t row_count;
    bool has_left_out_light_calls;
};

static void descend(struct tree_printer *outline, node_id parent)
{
    struct report *report = outline->report;
    struct calltree *tree = &report->tree;
    if (calltree_node(tree, parent)->depth >= report->settings.depth_limit)
        return;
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

static bool print_node(struct tree_printer *outline, node_id id, int64_t parent_row)
{
    static const char *const kinds[] = {
        [NODE_THREAD] = "thread", [NODE_STATE] = "state", [NODE_FUNCTION] = "function"};
    struct report *report = outline->report;
    const struct tree_node *node = calltree_node(&report->tree, id);
    const struct frame_info *frame = frames_get(&report->document->frames, node->frame);
    const struct function function = stack_table_function(
        &report->document->stacks, node->kind == NODE_FUNCTION ? node->function : 0);
    buffer_truncate(&outline->name, 0);
    calltree_describe(&report->tree, id, &outline->name);
    if (node->kind == NODE_FUNCTION)
        report_describe_function(report, function, node->frame, &outline->line);
    else
        buffer_add(&outline->line, buffer_text(&outline->name));
    return PRINTOUT_ROW(
        &outline->printout, int_value(++outline->row_count), int_or_null(parent_row, 0),
        int_value(node->depth - 1), string_value(kinds[node->kind]),
        text_value(buffer_text(&outline->name)), name_value(function.image), int_value(node->total),
        real_value(calltree_percent(&report->tree, node->total)), int_value(node->self),
        string_value(unit_name(outline->printout.weight_unit)),
        count_value(report, node->count, node->total),
        count_value(report, node->self_count, node->self), name_value(frame->file),
        id_value(frame->line), text_value(buffer_text(&outline->line)));
}

static void print_nodes(struct tree_printer *outline)
{
    descend(outline, ROOT_NODE);
    while (outline->levels.count) {
        struct printed_level *level = &outline->levels.items[outline->levels.count - 1];
        if (level->next == level->end) {
            outline->levels.count--;
            continue;
        }
        const node_id id = level->next++;
        const bool is_last = level->next == level->end;
        buffer_truncate(&outline->guides, level->guide_length);
        buffer_truncate(&outline->line, 0);
        buffer_add(&outline->line, buffer_text(&outline->guides));
        if (level->is_fork) {
            buffer_add_string(&outline->line, is_last ? "└ " : "├ ");
            buffer_add_string(&outline->guides, is_last ? "  " : "│ ");
        }
        if (!print_node(outline, id, level->parent_row))
            return;
        descend(outline, id);
    }
}

void report_print_tree(struct report *report, enum unit unit)
{
    static const struct column columns[] = {
        {"id"},
        {"parent"},
        {"depth"},
        {"kind"},
        {"name"},
        {"image"},
        {"total", "Total", CELL_STYLE_WEIGHT},
        {"total_percent", "%", CELL_STYLE_PERCENT},
        {"self", "Self", CELL_STYLE_WEIGHT},
        {"unit"},
        {"total_samples"},
        {"self_samples"},
        {"file"},
        {"line"},
        {NULL, "Function"},
    };
    struct tree_printer outline = {report};
    printout_begin(&outline.printout, report->invocation, columns, COUNT_OF(columns), unit);
    print_nodes(&outline);
    printout_end(&outline.printout);
    if (outline.has_left_out_light_calls)
        report_say(report, "Calls under %g%% are left out; --min-percent 0 shows all",
                   report->settings.least_percent);
    ARRAY_CLEAR(&outline.levels);
    buffer_clear(&outline.guides);
    buffer_clear(&outline.name);
    buffer_clear(&outline.line);
}

static bool print_tree(struct report *report)
{
    if (!report_build_tree(report))
        return false;
    print_title(report);
    report_print_tree(report, report_trace(report)->weight_unit);
    note_missing_symbols(report);
    return true;
}

static enum exit_status run_top(struct invocation *invocation)
{
    return report_run(invocation, (struct report_settings){TOP_ROWS}, print_top);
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
    .options = OPTION_LIST(REPORT_OPTIONS, STACK_OPTIONS, OPTION_BY_TOTAL, OPTION_LIMIT_ROWS),
    .run = run_top,
};

const struct command tree_command = {
    .name = "tree",
    .synopsis = "FILE...",
    .summary = "print the call tree",
    .options = OPTION_LIST(REPORT_OPTIONS, STACK_OPTIONS, OPTION_INVERT, OPTION_TOP_FUNCTIONS,
                           OPTION_BY_THREAD, OPTION_BY_STATE, OPTION_FLATTEN, OPTION_HEAVIEST,
                           OPTION_DEPTH, OPTION_MIN_PERCENT),
    .run = run_tree,
};
