/* `signposts`: statistics by name, and what set the slowest instance apart. */
#include "tui/reports/commands.h"
#include "tui/reports/comparison.h"
#include "tui/views/events/signpost_list.h"

#define TABLE_ROWS 30

static void print_changes(struct report *report, const struct signpost_stats *stats,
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
    struct instance_profiles profiles = {0};
    struct calltree others = {0};
    const bool is_done =
        signpost_profile_instance(&profiles, report_trace(report), &slowest->slowest.mark,
                                  progress) &&
        (profiles.other_count > 0 ||
         FAIL(error, "%s: '%s' has no other instance to compare with", report_trace(report)->title,
              trace_string(report_trace(report), slowest->name.name))) &&
        calltree_build(&others, &report->document->stacks, &profiles.others, &options, progress) &&
        calltree_build(&report->tree, &report->document->stacks, &profiles.instance, &options,
                       progress);
    if (is_done)
        print_changes(report, slowest, &others, profiles.other_count);
    calltree_clear(&others);
    instance_profiles_clear(&profiles);
    return is_done;
}

static bool print_report(struct report *report)
{
    if (!trace_has_lanes_of_kind(report_trace(report), LANE_SIGNPOSTS))
        return report_lacks(report, "signposts", LACK_SIGNPOSTS);
    struct signpost_table table = {report_trace(report)};
    bool is_done = report_measure_signposts(report, &table.signposts);
    if (is_done && report_has_option(report, OPTION_SLOWEST)) {
        is_done = print_slowest(report, &table.signposts);
    } else if (is_done) {
        report_print_title(report, format_counted((int64_t)table.signposts.count, "signpost").text);
        report_print_rows(report, signpost_rows(&table));
    }
    ARRAY_CLEAR(&table.signposts);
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
    .options = OPTION_LIST(REPORT_OPTIONS, OPTION_METRIC, OPTION_SLOWEST, OPTION_ALL_STATES,
                           OPTION_HIDE_SYSTEM, OPTION_LIMIT_ROWS),
    .run = run_signposts,
};
