/* `signposts`: statistics by name, and what set the slowest instance apart. */
#include "core/base/arith.h"
#include "tui/reports/commands.h"
#include "tui/reports/comparison.h"

#define TABLE_ROWS 30

static bool print_signpost(struct report *report, struct printout *printout,
                           const struct signpost_stats *stats)
{
    struct trace *trace = report_trace(report);
    const char *subsystem = trace_string(trace, stats->name.subsystem);
    const char *category = trace_string(trace, stats->name.category);
    const char *name = trace_string(trace, stats->name.name);
    const enum unit cpu_unit = basis_unit(trace, stats->cpu_basis);
    const struct label cpu = label_printf("%s%s", stats->cpu_basis == BASIS_ESTIMATED ? "~" : "",
                                          format_quantity((double)stats->cpu, cpu_unit).text);
    const struct label slowest = format_time(stats->slowest.mark.start_ns, NS_PER_MS);
    const int64_t lengths_ns[] = {stats->total_ns, stats->min_ns, stats->median_ns,
                                  stats->p95_ns,   stats->max_ns, stats->slowest.mark.start_ns};
    struct value lengths[COUNT_OF(lengths_ns)];
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        lengths[i] = stats->count ? int_value(lengths_ns[i]) : NULL_VALUE;

    struct buffer description = {0};
    buffer_printf(&description, "%s  (%s:%s)", name, subsystem, category);
    if (stats->open_count)
        buffer_printf(&description, "  %s never ended", format_count(stats->open_count).text);
    const bool goes_on = PRINTOUT_ROW(
        printout, name_value(subsystem), name_value(category), name_value(name),
        int_value(stats->count + stats->point_count), int_value(stats->point_count),
        int_value(stats->open_count), lengths[0], lengths[1], lengths[2], lengths[3], lengths[4],
        lengths[5], stats->cpu_basis ? int_value(stats->cpu) : NULL_VALUE,
        string_value(stats->cpu_basis ? unit_name(cpu_unit) : NULL),
        string_value(basis_name(stats->cpu_basis)),
        string_value(stats->cpu_basis ? cpu.text : NULL),
        string_value(stats->count ? slowest.text : NULL), text_value(buffer_text(&description)));
    buffer_clear(&description);
    return goes_on;
}

static bool print_statistics(struct report *report, const struct signpost_list *signposts)
{
    bool has_cpu = false;
    ARRAY_EACH (const struct signpost_stats, stats, signposts)
        has_cpu |= stats->cpu_basis != BASIS_NONE;
    const struct column columns[] = {
        {"subsystem"},
        {"category"},
        {"name"},
        {"count", "Count", CELL_STYLE_COUNT},
        {"points"},
        {"open"},
        {"total_ns", "Total", CELL_STYLE_DURATION},
        {"min_ns", "Min", CELL_STYLE_DURATION},
        {"median_ns", "Median", CELL_STYLE_DURATION},
        {"p95_ns", "p95", CELL_STYLE_DURATION},
        {"max_ns", "Max", CELL_STYLE_DURATION},
        {"slowest_start_ns"},
        {"cpu"},
        {"cpu_unit"},
        {"cpu_basis"},
        {NULL, has_cpu ? "CPU" : NULL, CELL_STYLE_FIGURE},
        {NULL, "Slowest at", CELL_STYLE_FIGURE},
        {NULL, "Signpost"},
    };
    struct printout printout;
    report_print_title(report, format_counted((int64_t)signposts->count, "signpost").text);
    printout_begin(&printout, report->invocation, columns, COUNT_OF(columns), UNIT_NS);
    for (size_t i = 0; i < MIN(signposts->count, report->settings.row_limit); i++)
        if (!print_signpost(report, &printout, &signposts->items[i]))
            break;
    printout_end(&printout);
    report_note_limit(report, signposts->count);
    return true;
}

static void print_diff(struct report *report, const struct signpost_stats *stats,
                       const struct calltree *others, double other_count)
{
    struct function_changes changes = {0};
    struct comparison_list rows = {0};
    changes_of_functions(&changes, others, other_count, &report->tree);
    comparisons_add_functions(&rows, &changes, report_trace(report)->weight_unit);
    report_say(report, "%s: the slowest %s, at %s, took %s against a median of %s",
               report_trace(report)->title, trace_string(report_trace(report), stats->name.name),
               format_time(stats->slowest.mark.start_ns, NS_PER_US).text,
               format_duration(stats->max_ns).text, format_duration(stats->median_ns).text);
    comparisons_print(report, &rows, "Others", "Slowest");
    ARRAY_CLEAR(&rows);
    ARRAY_CLEAR(&changes.functions);
}

static bool print_slowest(struct report *report, const struct signpost_list *signposts)
{
    struct error *error = &report->invocation->error;
    if (!trace_has_lanes_of_kind(report_trace(report), LANE_SAMPLES))
        return report_lacks(report, "samples", LACK_SAMPLES);
    const struct signpost_stats *slowest = NULL;
    ARRAY_EACH (const struct signpost_stats, stats, signposts)
        if (stats->count && (!slowest || stats->max_ns > slowest->max_ns))
            slowest = stats;
    if (!slowest)
        return FAIL(error, "%s: no selected instance has a beginning and an end",
                    report_trace(report)->title);

    const struct tree_options options = report_tree_options(report);
    const struct progress *progress = &report->progress;
    struct instance_diff diff = {0};
    struct calltree others = {0};
    const bool is_done =
        signpost_diff_instance(&diff, report_trace(report), &slowest->slowest.mark, progress) &&
        (diff.other_count > 0 ||
         FAIL(error, "%s: '%s' has no other instance to compare with", report_trace(report)->title,
              trace_string(report_trace(report), slowest->name.name))) &&
        calltree_build(&others, &report->document->stacks, &diff.others, &options, progress) &&
        calltree_build(&report->tree, &report->document->stacks, &diff.instance, &options,
                       progress);
    if (is_done)
        print_diff(report, slowest, &others, diff.other_count);
    calltree_clear(&others);
    instance_diff_clear(&diff);
    return is_done;
}

static bool print_report(struct report *report)
{
    if (!trace_has_lanes_of_kind(report_trace(report), LANE_SIGNPOSTS))
        return report_lacks(report, "signposts", LACK_SIGNPOSTS);
    struct signpost_list signposts = {0};
    const bool is_done =
        report_measure_signposts(report, &signposts) &&
        (report_has_option(report, OPTION_SLOWEST) ? print_slowest(report, &signposts)
                                                   : print_statistics(report, &signposts));
    ARRAY_CLEAR(&signposts);
    return is_done;
}

static enum exit_status run_signposts(struct invocation *invocation)
{
    const struct arguments *arguments = &invocation->arguments;
    if (!option_value(arguments, OPTION_SLOWEST) &&
        options_given(arguments, OPTION_LIST(OPTION_ALL_STATES, OPTION_HIDE_SYSTEM)))
        return USAGE_ERROR(invocation, "--all-states and --hide-system need --slowest");
    return report_run(invocation, (struct report_settings){TABLE_ROWS, .lists_signposts = true},
                      print_report);
}

const struct command signposts_command = {
    .name = "signposts",
    .synopsis = "FILE...",
    .summary = "sum up the signposts by name: count, lengths and CPU time",
    .options = OPTION_LIST(REPORT_OPTIONS, OPTION_SLOWEST, OPTION_ALL_STATES, OPTION_HIDE_SYSTEM,
                           OPTION_LIMIT_ROWS),
    .run = run_signposts,
};
