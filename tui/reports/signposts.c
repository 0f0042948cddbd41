/* `signposts`: statistics by name, and what set the slowest instance apart. */
#include "tui/reports/commands.h"
#include "tui/reports/comparison.h"
#include "tui/views/events/group_rows.h"

#define TABLE_ROWS 30

static const char *name_of(const struct report *report, const struct group *signpost)
{
    return trace_string(report_trace(report), signpost->example->label);
}

static bool measure(struct report *report, struct comparison *comparison, enum recording_side side,
                    const struct profile *profile, double instance_count)
{
    /* Only their number scales them, so any duration will do. */
    comparison_add_recording(comparison, (struct recording){side, {1, instance_count}});
    return report_build_tree_of(report, profile) &&
           measure_tree(
               comparison,
               (struct measured_tree){&report->tree, profile, report_trace(report)->weight_unit},
               &report->progress);
}

static bool print_changes(struct report *report, const struct group *group,
                          const struct instance_profiles *profiles)
{
    struct comparison comparison = {.is_of_one_run = true};
    const bool is_measured =
        measure(report, &comparison, SIDE_OLD, &profiles->others, profiles->other_count) &&
        measure(report, &comparison, SIDE_NEW, &profiles->instance, 1);
    if (is_measured) {
        comparison_judge(&comparison, PER_INSTANCE);
        report_say(report, "%s: the slowest %s, at %s, took %s against a median of %s",
                   report_trace(report)->title, name_of(report, group),
                   format_time(group->example->start_ns, NS_PER_US).text,
                   format_duration(group->max_ns).text, format_duration(group->median_ns).text);
        report_print_comparison(report, &comparison, "Others", "Slowest");
    }
    comparison_clear(&comparison);
    return is_measured;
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

    const struct progress *progress = &report->progress;
    const struct mark instance = listed_mark(slowest->example);
    struct instance_profiles profiles = {0};
    const bool is_done =
        signpost_profile_instance(&profiles, report_trace(report), &instance, progress) &&
        (profiles.other_count > 0 || FAIL(error, "%s: '%s' has no other instance to compare with",
                                          report_trace(report)->title, name_of(report, slowest))) &&
        print_changes(report, slowest, &profiles);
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
