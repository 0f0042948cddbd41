#include "tui/reports/side_by_side.h"

#include "tui/views/calltree/columns.h"

enum side_measure {
    MEASURE_SELF,
    MEASURE_SELF_PERCENT,
    MEASURE_TOTAL,
    MEASURE_TOTAL_PERCENT,
    MEASURE_LIMIT,
};

struct metric_side {
    metric_id metric;
    char *fields[MEASURE_LIMIT];
    int64_t whole;
    struct function_list functions;
    struct map positions; /* function -> position in `functions`, from 1 */
};

struct metric_columns {
    struct report *report;
    struct rows plain; /* as `top` has them for the first metric */
    ARRAY(struct metric_side) list;
};

static struct path_list metric_names(const struct report *report)
{
    return option_values(&report->invocation->arguments, OPTION_METRIC);
}

bool side_by_side_is_asked_for(const struct report *report)
{
    const struct path_list names = metric_names(report);
    return names.count > 1 || (names.count && strcmp(names.items[0], EVERY_METRIC) == 0);
}

static void add_side(struct metric_columns *sides, metric_id metric)
{
    static const char *const prefixes[MEASURE_LIMIT] = {"self", "self_percent", "total",
                                                        "total_percent"};
    const char *name = trace_metric(report_trace(sides->report), metric)->name;
    ARRAY_EACH (const struct metric_side, known, &sides->list)
        if (known->metric == metric)
            return;
    struct metric_side side = {metric};
    for (size_t i = 0; i < MEASURE_LIMIT; i++)
        side.fields[i] = string_printf("%s:%s", prefixes[i], name);
    ARRAY_PUSH(&sides->list, side);
}

static bool choose_sides(struct metric_columns *sides)
{
    const struct report *report = sides->report;
    const struct trace *trace = report_trace(report);
    const struct path_list names = metric_names(report);
    add_side(sides, report->selection.metric);
    for (size_t i = 0; i < names.count; i++) {
        const bool is_every = strcmp(names.items[i], EVERY_METRIC) == 0;
        const metric_id named =
            is_every ? 0 : metrics_find(trace, names.items[i], &report->invocation->error);
        if (!is_every && !named)
            return false;
        for (metric_id id = 1; id < trace->metrics.count; id++)
            if (trace_metric(trace, id)->name && (is_every || id == named))
                add_side(sides, id);
    }
    return true;
}

static bool measure(struct metric_side *side, struct report *report)
{
    struct selection selection = report->selection; /* borrows all but the metric */
    selection.metric = side->metric;
    struct profile profile = {0};
    struct calltree tree = {0};
    const bool is_built = profile_add_samples(&profile, &selection, &report->progress) &&
                          calltree_build(&tree, &report->document->stacks, &profile,
                                         &report->tree.options, &report->progress);
    if (is_built) {
        side->whole = calltree_node(&tree, ROOT_NODE)->total;
        calltree_functions(&tree, &side->functions);
    }
    for (uint32_t i = 0; i < side->functions.count; i++)
        map_put(&side->positions, side->functions.items[i].function, i + 1);
    calltree_clear(&tree);
    profile_clear(&profile);
    return is_built;
}

static void add_missing_functions(const struct metric_columns *sides,
                                  struct function_list *functions)
{
    struct map is_listed = {0};
    ARRAY_EACH (const struct function_weight, weight, functions)
        map_put(&is_listed, weight->function, true);
    ARRAY_EACH (const struct metric_side, side, &sides->list) {
        ARRAY_EACH (const struct function_weight, weight, &side->functions) {
            if (!map_get(&is_listed, weight->function))
                ARRAY_PUSH(functions, (struct function_weight){weight->function, weight->frame});
            map_put(&is_listed, weight->function, true);
        }
    }
    map_clear(&is_listed);
}

static void add_columns(struct row *row, const struct report *report,
                        const struct metric_side *side, function_id function)
{
    const struct metric_info *metric = trace_metric(report_trace(report), side->metric);
    const uint32_t position = map_get(&side->positions, function);
    const struct function_weight weight =
        position ? side->functions.items[position - 1] : (struct function_weight){0};
    const enum side_measure shown =
        report_has_option(report, OPTION_BY_TOTAL) ? MEASURE_TOTAL : MEASURE_SELF;
    for (size_t i = MEASURE_SELF; i < MEASURE_LIMIT; i += 2) {
        const int64_t amount = i == MEASURE_SELF ? weight.self : weight.total;
        const double percent = side->whole ? 100 * (double)amount / (double)side->whole : 0;
        ROW_ADD(row, weight_cell(amount, metric->unit), side->fields[i],
                i == shown ? metric->name : NULL);
        ROW_ADD(row, percent_cell(percent), side->fields[i + 1], i == shown ? "%" : NULL);
    }
}

static void describe(struct row *row, void *context, const void *item)
{
    const struct metric_columns *sides = context;
    const struct function_weight *weight = item;
    if (row->medium == FOR_SCRIPTS)
        sides->plain.describe(row, sides->plain.context, item);
    ARRAY_EACH (const struct metric_side, side, &sides->list)
        add_columns(row, sides->report, side, weight->function);
    add_function_column(row, &sides->report->tree, weight);
}

static void print_title(const struct metric_columns *sides)
{
    struct buffer finding = {0};
    buffer_printf(&finding, "%s weights, out of",
                  report_has_option(sides->report, OPTION_BY_TOTAL) ? "total" : "self");
    ARRAY_EACH (const struct metric_side, side, &sides->list) {
        buffer_add_string(&finding, side == sides->list.items ? " " : "; ");
        metric_describe(report_trace(sides->report), side->metric, side->whole, &finding);
    }
    report_print_title(sides->report, buffer_string(&finding));
    buffer_clear(&finding);
}

bool side_by_side_print(struct report *report, struct function_list *functions)
{
    struct function_table table = {&report->tree, report->unit};
    struct metric_columns sides = {report, function_rows(&table, functions)};
    bool is_measured = choose_sides(&sides);
    ARRAY_EACH (struct metric_side, side, &sides.list)
        is_measured = is_measured && measure(side, report);
    if (is_measured) {
        add_missing_functions(&sides, functions);
        print_title(&sides);
        report_print_rows(report, ROWS(describe, &sides, functions));
    }
    ARRAY_EACH (struct metric_side, side, &sides.list) {
        for (size_t i = 0; i < MEASURE_LIMIT; i++)
            free(side->fields[i]);
        ARRAY_CLEAR(&side->functions);
        map_clear(&side->positions);
    }
    ARRAY_CLEAR(&sides.list);
    return is_measured;
}
