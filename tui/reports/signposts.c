/* `signposts`: statistics by name, and what set the slowest instance apart. */
#include "tui/reports/commands.h"
#include "tui/reports/comparison.h"
#include "tui/views/events/group_rows.h"

#define TABLE_ROWS 30

static const char *name_of(const struct report *report, const struct group *signpost)
{
    return trace_string(report_trace(report), signpost->example->label);
}

static void print_changes(struct report *report, const struct group *group,
                          const struct calltree *others, double other_count)
{
    struct function_changes changes = {0};
    struct comparison_list rows = {0};
    changes_of_functions(&changes, others, other_count, &report->tree);
    comparisons_add_functions(&rows, &changes, report_trace(report)->weight_unit);
    report_say(report, "%s: the slowest %s, at %s, took %s against a median of %s",
               report_trace(report)->title, name_of(report, group),
               format_time(group->example->start_ns, NS_PER_US).text,
               format_duration(group->max_ns).text, format_duration(group->median_ns).text);
    comparisons_print(report, &rows, "Others", "Slowest");
    ARRAY_CLEAR(&rows);
    ARRAY_CLEAR(&changes.functions);
}

static bool print_slowest(struct report *report, const struct grouping *signposts)
{
    struct error *error = &report->invocation->error;
    if (!trace_has_lanes_of_kind(report_trace(report), LANE_SAMPLES))
        return report_lacks(report, "samples", LACK_SAMPLES);
    const struct group *slowest = NULL;
    ARRAY_EACH (const struct group, group, &signposts->groups)
        if (group->span_count && (!slowest || group->max_ns > slowest->max_ns))
            slowest = group;
    if (!slowest)
        return FAIL(error, "%s: no selected instance has a beginning and an end",
                    report_trace(report)->title);

    const struct tree_options options = report_tree_options(report);
    const struct progress *progress = &report->progress;
    const struct mark instance = listed_mark(slowest->example);
    struct instance_profiles profiles = {0};
    struct calltree others = {0};
    const bool is_done =
        signpost_profile_instance(&profiles, report_trace(report), &instance, progress) &&
        (profiles.other_count > 0 || FAIL(error, "%s: '%s' has no other instance to compare with",
                                          report_trace(report)->title, name_of(report, slowest))) &&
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
    struct signpost_summary summary;
    struct group_table table = {&summary.grouping};
    bool is_done = report_summarize_signposts(report, &summary);
    if (is_done && report_has_option(report, OPTION_SLOWEST)) {
        is_done = print_slowest(report, &summary.grouping);
    } else if (is_done) {
        report_print_title(report,
                           format_counted((int64_t)summary.grouping.groups.count, "signpost").text);
        report_print_rows(report, group_rows(&table));
    }
    group_table_clear(&table);
    signpost_summary_clear(&summary);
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
